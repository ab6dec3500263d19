import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { apiCall, calledBy, queueChanged, queueObject, roleArnOf } from '../../../cli/local/sample.ts';
import { HOUR, MINUTE, systemClock } from '../../../shared/clock.ts';
import { formatOwnPoll, POLL_ANNOTATION } from '../../../shared/controllers/poll-interval.ts';
import { readClusterSync } from '../../../shared/table/syncs.ts';
import { readUnannounced } from '../../../shared/table/unannounced.ts';
import { ackQueue, annotated, withMetadata } from '../../support/objects.ts';
import { eventually } from '../../support/pipeline.ts';
import { registerWorker, startWorker } from '../../support/worker.ts';
import { ACCOUNT, startAdmin } from './support.ts';

const KIND = 'Queue.sqs.aws.upbound.io';
const ROLE = { controllerRoles: [roleArnOf('provider-*')] };

/** A stack whose clock a test moves on. No sweep starts, since a nudge would explain a correction. */
async function start(objects, { worker = false, ...registration } = {}) {
  let ahead = 0;
  // A worker has no clock but the system's.
  const clock = systemClock;
  const spy = vi.spyOn(clock, 'now').mockImplementation(() => Date.now() + ahead);
  onTestFinished(() => spy.mockRestore());
  const settings = { workers: ['prod'], timing: { firstGap: '1ms', silentAfter: '2d' } };
  const admin = await startAdmin({ settings });
  const prod = await admin.context('prod');
  for (const object of objects) await prod.apply(object);
  let sync = () => admin.sync('prod');
  if (worker) {
    await registerWorker(admin, 'prod', { ...ROLE, ...registration });
    await startWorker(admin, 'prod', prod.access);
    sync = (since = clock.now()) =>
      eventually(async () => expect((await readClusterSync(admin.table, 'prod')).syncedAt).toBeGreaterThan(since));
    await sync();
  } else await admin.register('prod', { ...ROLE, ...registration });

  async function send(...events) {
    await admin.send(...events);
    await admin.settle();
  }
  const at = (earlier = 0) => ({ eventTime: new Date(clock.now() - earlier).toISOString() });
  return {
    ...admin,
    prod,
    send,
    sync,
    drift: (name, earlier?) => send(queueChanged(name, at(earlier))),
    correct: (name, earlier?) => send(queueChanged(name, { ...calledBy('provider-aws'), ...at(earlier) })),
    /** Lets time pass, and then has discovery and the schedule run. */
    async after(span, { synced = true } = {}) {
      ahead += span;
      if (synced) await sync();
      await admin.invoke('discover', {});
      await admin.settle();
    },
    totals: async () => (await admin.json('report')).totals,
    marked: async () => [...(await readUnannounced(admin.table, 'prod', clock.now())).keys()],
    now: clock.now,
  };
}

const explanations = ({ examples }) =>
  Object.fromEntries(examples.announced.map(({ target, explainedBy }) => [target.split('/').at(-1), explainedBy]));

describe.each([{ worker: false }, { worker: true }])('corrections, with %j', (options) => {
  it('are unannounced only if no event, nudge, edit, creation or deletion explains them', async () => {
    const names = ['missed', 'heard', 'heard-late', 'nudged', 'edited', 'polled', 'deleted'];
    const stack = await start(names.map(queueObject), options);
    const { prod, drift, correct, after, json, cli, totals, marked, count } = stack;
    await drift('missed');
    await after(11 * MINUTE);

    await drift('heard');
    await cli('nudge', 'nudged');
    await prod.apply({ ...queueObject('edited'), spec: { forProvider: { region: 'us-east-1', delaySeconds: 9 } } });
    await prod.apply(annotated(queueObject('polled'), { [POLL_ANNOTATION]: formatOwnPoll(12 * HOUR) }));
    await stack.settle();
    for (const name of names) await correct(name);
    await drift('heard-late', MINUTE);
    await prod.remove(queueObject('deleted'));
    await prod.apply(withMetadata(queueObject('new'), { creationTimestamp: new Date(stack.now()).toISOString() }));
    await stack.sync();
    await correct('new');
    await after(5 * MINUTE);
    expect(await totals()).toMatchObject({ corrections: 8, unannounced: 0, unjudged: 1 });
    expect(await marked()).toEqual([]);

    await after(6 * MINUTE);
    await after(11 * MINUTE);
    const report = await json('report');
    expect(report.totals).toMatchObject({ changes: 3, corrections: 8, announced: 7, unannounced: 1, unjudged: 0 });
    expect(explanations(report)).toEqual({
      heard: 'event',
      'heard-late': 'event',
      nudged: 'nudge',
      edited: 'spec-change',
      polled: 'poll-change',
      deleted: 'deletion',
      new: 'creation',
    });
    expect(report.examples.unannounced).toMatchObject([{ target: `prod/${KIND}/missed` }]);
    expect([await marked(), count('correction.unannounced')]).toEqual([[`prod/${KIND}/missed`], 1]);
  });
});

describe('report', () => {
  it('says in shadow mode how much earlier events came, and one event explains one poll', async () => {
    const { drift, correct, after, cli, totals } = await start(['a', 'b'].map(queueObject), { shadow: true });
    await drift('a');
    await after(48 * MINUTE);
    await correct('a');
    await correct('a');
    await correct('b');
    await after(2 * HOUR);
    await correct('a');
    await after(11 * MINUTE);
    expect((await cli('report')).stdout).toMatch(
      /Of 4 corrections, 2 were announced, a median of 4[789]\.\d minutes earlier; 2 were not, all of kind Queue.sqs.aws/,
    );
    expect((await totals()).nudges).toBe(0);
  });

  it('withholds a verdict until discovery has looked, and counts a redelivered or late write once', async () => {
    const { prod, send, after, totals, now, count } = await start([ackQueue('a')]);
    const write = (earlier) =>
      queueChanged('a', { ...calledBy('provider-ack'), eventTime: new Date(now() - earlier).toISOString() });
    const [first, second] = [write(0), write(0)];
    await send(first, second);
    await send(first);
    await prod.close();
    await after(11 * MINUTE);
    expect(await totals()).toMatchObject({ corrections: 2, unjudged: 2 });
    const late = write(HOUR);
    await send(late);
    await send(late);
    await after(11 * MINUTE);
    // The last sync came after the late one was made.
    expect(await totals()).toMatchObject({ corrections: 3, unjudged: 2, unannounced: 1 });
    expect(count('correction.unannounced')).toBe(1);
  });

  it('gives the same figures before and after they are stored, and counts a nudge that had to wait', async () => {
    const { signalsOf, drift, send, after, json, cli, totals, settle } = await start(['a', 'b'].map(queueObject), {
      controllerRoles: [],
    });
    await cli('pause', 'b');
    await drift('a', 4000);
    await drift('b', 4000);
    await send(apiCall('sqs', 'SetQueueAttributes', null));
    await send(...signalsOf({ account: ACCOUNT, region: 'us-east-1' }));
    const figures = { changes: 2, nudges: 1, arrivalDelay: { count: 2, medianSeconds: expect.closeTo(4.4, 0) } };
    for (const wait of [0, 11 * MINUTE, 11 * MINUTE]) {
      await after(wait);
      expect(await json('report')).toMatchObject({
        totals: { ...figures, corrections: 0, unannounced: 0, unnamed: 1 },
        kinds: [{ kind: KIND, ...figures }],
        feeds: [{ feed: `${ACCOUNT}/us-east-1`, state: 'live', ...figures, unnamed: 1, gaps: 0 }],
        unnamed: [{ service: 'sqs', writes: 1 }],
      });
    }
    await cli('resume', 'b');
    await settle();
    await after(HOUR);
    expect(await totals()).toMatchObject({ changes: 2, nudges: 2 });
    expect((await json('report', '--since', '5m')).totals.changes).toBe(0);
    expect((await cli('report')).stdout).toContain('No controller role is registered for prod');
    expect((await cli('report', '--cluster', 'prod', '--since', '5m')).stdout).toMatch(
      /`kubenudge report --cluster prod --since 5m --check --endpoint \S+` says why/,
    );

    await after(49 * HOUR);
    expect((await json('report')).feeds).toMatchObject([{ state: 'silent', gaps: 1 }]);
  });
});
