import { describe, expect, it } from 'vitest';
import { calledBy, queueChanged, roleArnOf } from '../../cli/local/sample.ts';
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
  const check = async () => (await admin.call('doctor.stack', {})).checks.find(({ stage }) => stage === 'history');
  return { ...admin, prod, after, change, lose, check };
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
    await stack.sync('prod');
    await after(16);
    await after(16);
    const recovered = stack.logs.filter(({ message, fields }) => message === 'event' && fields.recovered);
    expect(recovered.map(({ fields }) => fields.keys).sort()).toEqual([['aws:sqs:far'], ['aws:sqs:lost']]);
    expect(patched(prod)).toEqual(expect.arrayContaining(['far', 'heard', 'lost']));
    expect(patched(prod)).not.toContain('old');
    const changes = await stack.json('changes', '--since', '2h');
    const marked = changes.filter((each) => each.recovered).map(({ target }) => target.name);
    expect(marked.sort()).toEqual(['far', 'lost']);
    const report = await stack.json('report');
    expect(report.totals).toMatchObject({ changes: 3, recovered: 2 });
    expect(report.feeds.map(({ feed, lossRate }) => [feed, lossRate]).sort()).toEqual([
      [`${ACCOUNT}/${REGION}`, 0.5],
      [`${MEMBER}/${REGION}`, 1],
    ]);
    expect(await stack.check()).toMatchObject({ result: 'passed' });
    const roleCalls = stack.calls.filter(({ command }) => command === 'AssumeRoleCommand');
    expect(new Set(roleCalls.map(({ input }) => input.RoleArn))).toEqual(
      new Set([`arn:aws:iam::${MEMBER}:role/kubenudge-local-history-${REGION}`]),
    );
  });

  it('says which feed has no role, whose events still get their nudges, and reads it once it has one', async () => {
    const stack = await start([queueIn(ACCOUNT, 'near'), queueIn(MEMBER, 'far')], [ACCOUNT, MEMBER]);
    const states = async () => (await stack.json('status')).feeds.map(({ history }) => history.state);
    stack.cloudTrail.withoutRole.add(MEMBER);
    await stack.after(0);
    await stack.send(stack.change('far', MEMBER));
    await stack.settle();
    expect(patched(stack.prod)).toEqual(['far']);
    expect(await states()).toEqual(['read', 'no-role']);
    expect(await stack.check()).toMatchObject({
      result: 'warning',
      detail: expect.stringContaining(`${MEMBER}/${REGION} has no role`),
    });
    stack.cloudTrail.withoutRole.clear();
    await stack.after(16);
    expect(await states()).toEqual(['read', 'read']);
  });

  it('is read for a feed that has never been heard', async () => {
    const { prod, after, change, lose, json } = await start([queueIn(ACCOUNT, 'lost')], []);
    await lose(change('lost'));
    for (const minutes of [0, 16]) await after(minutes);
    expect(patched(prod)).toEqual(['lost']);
    expect((await json('status')).feeds).toMatchObject([{ state: 'unheard', history: { state: 'read' } }]);
  });

  it('has its dead letters replayed by `redrive`', async () => {
    const { prod, change, queues, cli, settle } = await start([queueIn(ACCOUNT, 'lost')]);
    await queues.send('events-dead', [{ body: JSON.stringify({ v: 1, recovered: change('lost') }) }]);
    expect(await cli('redrive')).toMatchObject({ code: 0 });
    await settle();
    expect(patched(prod)).toEqual(['lost']);
  });

  it('counts no event as lost that was only late, and nudges once for it', async () => {
    const { prod, after, change, lose, send, json } = await start([queueIn(ACCOUNT, 'late')]);
    await after(0);
    const event = change('late');
    await lose(event);
    await after(16);
    await send(event);
    await after(11);
    expect(patched(prod)).toEqual(['late']);
    expect((await json('report')).totals).toMatchObject({ changes: 1, checked: 1, recovered: 0 });
  });

  it('lets a recovered event explain the correction that came before it', async () => {
    const roles = { controllerRoles: [roleArnOf('crossplane')] };
    const objects = ['lost', 'unheard'].map((name) => queueIn(ACCOUNT, name));
    const { after, change, lose, send, json, settle } = await start(objects, [ACCOUNT], roles);
    for (const minutes of [0, 16]) await after(minutes);
    await lose(change('lost'));
    await send(...['lost', 'unheard'].map((name) => change(name, ACCOUNT, calledBy('crossplane'))));
    await settle();
    for (const minutes of [11, 11, 11, 11, 11]) await after(minutes);
    const { totals, examples } = await json('report');
    expect(totals).toMatchObject({ corrections: 2, announced: 1, unannounced: 1 });
    expect(examples.unannounced.map(({ target }) => target)).toEqual([expect.stringContaining('unheard')]);
  });
});
