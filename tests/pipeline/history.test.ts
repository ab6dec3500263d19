import { describe, expect, it } from 'vitest';
import { queueChanged } from '../../cli/local/sample.ts';
import { MINUTE, systemClock } from '../../shared/clock.ts';
import { patched } from '../support/pipeline.ts';
import { ACCOUNT, queueIn, startAdmin } from './admin/support.ts';

const MEMBER = '444455556666';
const REGION = 'us-east-1';

/** A stack with the default times for history, whose clock a test moves on. Its feeds stay live. */
async function start(objects, accounts = [ACCOUNT], clusterSettings = {}) {
  let ahead = 0;
  const clock = { ...systemClock, now: () => Date.now() + ahead };
  const admin = await startAdmin({ clock, settings: { timing: { silentAfter: '24h' } } });
  const prod = await admin.cluster('prod', objects, clusterSettings);
  /** Lets some minutes pass, and then has the feeds' signals arrive and the schedule run. */
  async function after(minutes) {
    ahead += minutes * MINUTE;
    await admin.send(...accounts.flatMap((account) => admin.signalsOf({ account, region: REGION }, minutes * MINUTE)));
    await admin.settle();
    await admin.invoke('discover', {});
    await admin.settle();
  }
  function change(queue, account = ACCOUNT, more = {}, age = 0) {
    const event = queueChanged(queue, { eventTime: new Date(clock.now() - age).toISOString(), ...more });
    return JSON.parse(JSON.stringify(event).replaceAll(ACCOUNT, account));
  }
  const lose = (...events) =>
    fetch(`${admin.url}/history`, { method: 'POST', body: JSON.stringify(events) }).then((answer) => answer.json());
  return { ...admin, prod, after, change, lose };
}

describe('history', () => {
  it("recovers a lost event in the hub's account and in a member's, and replays nothing that came or is old", async () => {
    const objects = [...['lost', 'heard', 'old'].map((name) => queueIn(ACCOUNT, name)), queueIn(MEMBER, 'far')];
    const stack = await start(objects, [ACCOUNT, MEMBER]);
    const { prod, after, change, lose, send } = stack;
    await lose(change('old', ACCOUNT, {}, MINUTE));
    await after(0);

    await send(change('heard'), change('new'));
    expect(await lose(change('lost'), change('far', MEMBER), { not: 'a call' })).toEqual({ recorded: 2 });
    await stack.settle();
    // Its call came before its route, as a controller's own Create does.
    await prod.apply(queueIn(ACCOUNT, 'new'));
    await after(16);
    await after(16);
    const recovered = stack.logs.filter(({ message, fields }) => message === 'event' && fields.recovered);
    expect(recovered.map(({ fields }) => fields.keys).sort()).toEqual([['aws:sqs:far'], ['aws:sqs:lost']]);
    expect(patched(prod)).toEqual(expect.arrayContaining(['far', 'heard', 'lost']));
    expect(patched(prod)).not.toContain('old');
    const roleCalls = stack.calls.filter(({ command }) => command === 'AssumeRoleCommand');
    expect(new Set(roleCalls.map(({ input }) => input.RoleArn))).toEqual(
      new Set([`arn:aws:iam::${MEMBER}:role/kubenudge-local-history-${REGION}`]),
    );
  });
});
