import { expect, test } from 'vitest';
import { HOUR, MINUTE, SECOND } from '../../../shared/clock.ts';
import { collect } from '../../../shared/collections.ts';
import { configSchema } from '../../../shared/config/schema.ts';
import { formatOwnPoll, POLL_BOUNDS, spreadInterval } from '../../../shared/controllers/poll-interval.ts';
import { applyReport } from '../../../shared/discovery/apply.ts';
import { reviewPolls } from '../../../shared/polls/review.ts';
import { stopPollChange } from '../../../shared/polls/wanted.ts';
import { WORKER_PROTOCOL } from '../../../shared/queues/workers.ts';
import { putCluster, readControl } from '../../../shared/table/control.ts';
import { putGuardRecord } from '../../../shared/table/guards.ts';
import { readEntries } from '../../../shared/table/inventory.ts';
import { readReviews } from '../../../shared/table/polls.ts';
import { readWaiting } from '../../../shared/table/rows.ts';
import { putClusterSync, putKindSync, readKindSync, unsynced } from '../../../shared/table/syncs.ts';
import { ticketsOf } from '../../../shared/table/tickets.ts';
import { putUnannounced } from '../../../shared/table/unannounced.ts';
import { memoryTable } from '../../simulation/world/table.ts';
import { World } from '../../simulation/world/world.ts';
import { hearFeed } from '../../support/feeds.ts';
import { KINDS, targetOfKind } from '../../support/kinds.ts';
import { times } from '../../support/objects.ts';

const FEED = { account: '123456789012', region: 'us-east-1' };

const covered = (name, more = {}) => ({
  name,
  uid: name,
  keys: [{ key: `aws:sqs:${name}`, ...FEED }],
  ownCover: 'covered',
  readySince: 0,
  ...more,
});
const long = (name, more = {}) => covered(name, { poll: formatOwnPoll(spreadInterval(12 * HOUR, { name })), ...more });

/** A managed cluster whose feed has been live for two hours, on a table in memory. */
async function start(found, { type = 'secret' } = {}) {
  const world = new World(1);
  const seen = { queued: [], entriesRead: 0 };
  const onPut = ({ waiting = [] }) => seen.queued.push(...waiting.filter(({ purpose }) => purpose !== 'renewal'));
  const memory = memoryTable(world, new Map(), async (_, effect) => effect(), { onPut });
  const table = {
    ...memory,
    async *query(pk, range) {
      for await (const item of memory.query(pk, range)) {
        if (pk.startsWith('kind#')) seen.entriesRead++;
        yield item;
      }
    },
  };
  const context = {
    table,
    region: FEED.region,
    environment: { KUBENUDGE_QUEUE_PREFIX: 'queues/' },
    config: configSchema.parse({}),
    clock: { now: () => world.now, random: () => world.random.next() },
    queues: { send: async () => {} },
    telemetry: {
      log: (level, message, { error }) => level === 'error' && expect.fail(`${message}: ${error}`),
      count() {},
    },
  };
  const connection = { type, secretId: 'test' };
  const cluster = { name: 'test', connection, controllerRoles: [], shadow: false, addedBy: '', addedAt: 0 };
  await putCluster(table, { ...cluster, managePolls: true });
  await hearFeed(context, FEED, 2 * HOUR);

  let version = 0;
  const kindSync = async () => (await readKindSync(table, 'test', KINDS.queue)) ?? unsynced('test', KINDS.queue);
  async function report(objects) {
    const cursor = {
      rules: '',
      apiVersion: '',
      resourceVersion: `${++version}`,
      listedAt: world.now,
      honoursPoll: true,
    };
    const sync = await kindSync();
    await applyReport(context, sync, { kind: sync.kind, found: objects, deleted: [], cursor });
  }
  // Their long polls come in a second report, since an object that is first seen with one gets a catch-up.
  await report(found.map((each) => ({ ...each, poll: undefined })));
  await report(found);

  /** One invocation's review, and what it queued and read. */
  async function review() {
    Object.assign(seen, { queued: [], entriesRead: 0 });
    const { now } = world;
    await putGuardRecord(table, 'test', {
      since: 0,
      triedFor: now,
      checkedInAt: now,
      renewed: { at: now, lasts: HOUR },
    });
    const unfinished = await reviewPolls(context, 'test', { at: world.now + 5 * MINUTE, signal: AbortSignal.any([]) });
    return { ...seen, unfinished, changes: seen.queued.map(({ cause, target }) => `${cause} ${target.name}`) };
  }
  return { world, context, table, seen, report, review, kindSync };
}

test('one object that loses its cover is withdrawn without reading the rest of its kind', async () => {
  const { world, report, review } = await start(times(1000, (n) => long(`queue-${n}`)));
  expect(await review()).toMatchObject({ changes: [] });
  expect(await review()).toMatchObject({ changes: [], entriesRead: 0 });

  world.now += MINUTE;
  await report([long('queue-7', { ownCover: 'secret-reference' })]);
  expect(await review()).toMatchObject({ changes: ['poll-withdrawal queue-7'], entriesRead: 0 });
  world.now += 3 * MINUTE;
  expect(await review()).toMatchObject({ changes: [], entriesRead: 1000 });
});

test('a review that runs out of time goes on where it stopped, and queues each grant once', async () => {
  const { world, context, table, review } = await start(times(1200, (n) => covered(`queue-${n}`)));
  const { send } = context.queues;
  context.queues.send = (...args) => {
    world.now += 30 * SECOND;
    return send(...args);
  };
  const reviews = [await review(), await review(), await review()];
  expect(reviews.map(({ unfinished }) => unfinished)).toEqual([true, true, false]);
  expect(new Set(reviews.flatMap(({ changes }) => changes)).size).toBe(1200);
  expect(reviews.flatMap(({ changes }) => changes)).toHaveLength(1200);
  expect((await readReviews(table, 'test'))[0].counts.granting).toBe(1200);
});

test.each(['unannounced-correction', 'never-converges'])('%s costs its object the long poll', async (finding) => {
  const { world, table, review } = await start([long('missed'), long('heard')]);
  await review();
  await putUnannounced(table, targetOfKind(KINDS.queue, 'missed'), 'SetQueueAttributes', world.now, finding);
  expect((await review()).changes).toEqual(['poll-withdrawal missed']);
});

test('a kind that has not been listed for two hours loses its long polls', async () => {
  const { world, table, context, review, kindSync } = await start([long('unseen')]);
  await putKindSync(table, { ...(await kindSync()), error: 'forbidden' });
  expect((await review()).changes).toEqual([]);
  world.now += 2 * HOUR + MINUTE;
  await hearFeed(context, FEED, 2 * HOUR + MINUTE);
  expect((await review()).changes).toEqual(['poll-withdrawal unseen']);
});

test('a silent feed costs no long poll for six hours, and gets no new one', async () => {
  const { world, table, review } = await start([
    long('kept'),
    long('secret', { ownCover: 'secret-reference' }),
    covered('new'),
  ]);
  async function changesAfter(time) {
    world.now += time;
    await putClusterSync(table, { cluster: 'test', startedAt: world.now, syncedAt: world.now, failingKinds: 0 });
    return (await review()).changes;
  }
  expect(await changesAfter(20 * MINUTE)).toEqual(['poll-withdrawal secret']);
  expect(await changesAfter(5.5 * HOUR)).toEqual([]);
  expect(await changesAfter(11 * MINUTE)).toEqual(['poll-withdrawal kept']);
});

test('a grant that waits is called off when its object loses cover', async () => {
  const { table, report, review } = await start([covered('orders')]);
  const [{ target }] = (await review()).queued;
  await report([covered('orders', { ownCover: 'secret-reference' })]);
  expect((await review()).changes).toEqual([]);
  expect([await readWaiting(table, [target]), await collect(ticketsOf(table, 'test'))]).toEqual([[], []]);
});

test('a grant whose review crashed before it stored its decision is never patched', async () => {
  const { world, table, review } = await start([covered('orders')]);
  const [grant] = (await review()).queued;
  const [entry] = await readEntries(table, [grant.target]);
  const cluster = (await readControl(table)).clusters.get('test');
  const outcomeAfter = (wait, stored) => stopPollChange(cluster, stored, grant, world.now + wait)?.outcome;
  const undecided = { ...entry, decided: undefined };
  expect([outcomeAfter(0, entry), outcomeAfter(0, undecided), outcomeAfter(HOUR, undecided)]).toEqual([
    undefined,
    'held',
    'superseded',
  ]);
});

test('a grant is held once discovery has seen its object lose cover, although no review has called it off yet', async () => {
  const { world, table, review } = await start([covered('orders')]);
  const [grant] = (await review()).queued;
  const [entry] = await readEntries(table, [grant.target]);
  const cluster = (await readControl(table)).clusters.get('test');
  expect(stopPollChange(cluster, { ...entry, ownCover: 'secret-reference' }, grant, world.now)?.outcome).toBe('held');
});

test('a worker whose syncs have not counted for two hours, as when its key rules differ, loses its long polls', async () => {
  const { world, table, review } = await start([long('orders')], { type: 'worker' });
  const lastGoodSync = (ago) =>
    putClusterSync(table, {
      cluster: 'test',
      startedAt: world.now,
      syncedAt: world.now - ago,
      failingKinds: 0,
      workerProtocol: WORKER_PROTOCOL,
    });
  await lastGoodSync(HOUR);
  expect((await review()).changes).toEqual([]);
  await lastGoodSync(3 * HOUR);
  expect((await review()).changes).toEqual(['poll-withdrawal orders']);
});

test('polls.interval admits no value whose spread the admission policy would refuse', () => {
  const takes = (interval) => configSchema.safeParse({ polls: { interval } }).success;
  expect(['59m', '1h', '24h', '1d', '25h'].filter(takes)).toEqual(['1h', '24h', '1d']);
  const shares = times(500, (n) => spreadInterval(HOUR, { name: `queue-${n}` }));
  expect(Math.min(...shares)).toBeGreaterThanOrEqual(POLL_BOUNDS.shortest);
});
