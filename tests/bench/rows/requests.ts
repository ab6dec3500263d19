import { setTimeout as sleep } from 'node:timers/promises';
import { chunk, mapValues } from 'es-toolkit';
import { costOf, GIGABYTES } from '../../../cli/commands/report/prices.ts';
import { apiCall, instanceTagged, queueChanged, queueObject } from '../../../cli/local/sample.ts';
import { healthyMember } from '../../../cli/local/signals.ts';
import { SECOND } from '../../../shared/clock.ts';
import { configFrom } from '../../../shared/config/load.ts';
import { LOCAL } from '../../../shared/runtime/local.ts';
import { readTallied } from '../../../shared/table/tallies.ts';
import { instanceIdOf } from '../../support/fake-cloud.ts';
import { KINDS } from '../../support/kinds.ts';
import { startStandIn } from '../../support/stand-in.ts';
import { dollars, exactly, figure, table, whole } from '../report/format.ts';
import { instance, record } from '../rig/fleet.ts';
import { startStack } from '../rig/stack.ts';

const BATCH = 10;
const TALLIED_AFTER = 20 * SECOND;
export const WAITING = 'Nudged after a wait in the backlog';
const UNANSWERED = 'Nudged and checked, with no sign of a look';
const roomy = { nudges: 1000 };

/** Budgets are charged but never fill up. The long gap lets events merge. The short waits bring checks and tallies into the run. */
const SETTINGS = {
  budgets: { cluster: roomy, service: roomy, services: { route53: roomy } },
  timing: { firstGap: '9m', firstCheck: '1s', explainsFor: `${TALLIED_AFTER}ms` },
};

/**
 * These two times have the same ratio as their defaults, so a check reads its object five times, as it would by default.
 * The reads are far enough apart for the drain to end between them.
 */
const FIVE_LOOKS = { budgets: SETTINGS.budgets, timing: { firstCheck: '4s', confirmWithin: '40s' } };

const ignored = () => apiCall('ec2', 'DescribeInstances', {}, { readOnly: true });
const unrouted = (index: number) => instanceTagged(instanceIdOf(1e9 + index));
const signalsOf = healthyMember(LOCAL.stage, configFrom({}).config);
const signals = (index: number) =>
  signalsOf({ account: String(1e11 + index), region: LOCAL.region }, Date.now()).map(({ event }) => event);
const heartbeat = (index: number) => signals(index)[0];
const canary = (index: number) => signals(index)[1];
const times = (count: number, make) => Array.from({ length: count }, (_, index) => make(index));
const changes = (members) => members.map(({ change }) => change());

const queue = (index: number) => ({
  kind: KINDS.queue,
  object: queueObject(`queue-${index}`),
  change: () => queueChanged(`queue-${index}`),
});

const recordsOf = (events) => ({
  Records: events.map((event) => ({ messageId: event.id, body: JSON.stringify(event), eventSourceARN: '' })),
});

/** What `work` costs for each of its `events`. */
async function billEach(stack, events: number, work: () => Promise<unknown>) {
  const { sqsSends = 0, groupedSends = 0, ...counted } = await stack.metered(work);
  // EventBridge sends each event by itself, and Lambda receives and deletes once for each invocation.
  const sqsRequests = events + sqsSends + 2 * counted.invocations;
  // Only nudges have a message group, and so pay for fair queuing. Each batch is taken to be sent, received and deleted whole.
  const fairRequests = 3 * groupedSends;
  return mapValues({ ...counted, sqsRequests, fairRequests }, (amount) => amount / events);
}

/** Bills one event for each member on a stack of its own, whose controller leaves every status as it is. */
async function billApart(programs, members, batch: number, outcome: string, settings?: object) {
  const standIn = await startStandIn();
  await using _ = { [Symbol.asyncDispose]: standIn.close };
  standIn.install(members[0].kind);
  for (const { object } of members) standIn.apply(object);
  await using stack = await startStack(programs, standIn, settings);
  await stack.sync();
  const billed = await billEach(stack, members.length, async () => {
    for (const some of chunk(changes(members), batch)) await stack.route.invoke(recordsOf(some));
    await stack.reach(outcome, members.length);
    await stack.settle();
  });
  return { ...billed, waited: stack.count('nudge.paced') / members.length };
}

/** Bills the two cases that mostly wait. In the first, events come faster than the default budgets allow, so a backlog forms. */
async function billSlow(programs, events: number, batch: number) {
  const [waiting, unanswered] = await Promise.all([
    billApart(programs, times(events, queue), batch, 'nudge.sent'),
    billApart(programs, times(batch, instance), batch, 'nudge.unconfirmable', FIVE_LOOKS),
  ]);
  return { [WAITING]: waiting, [UNANSWERED]: unanswered };
}

export async function run({ programs, size: { billedEvents: events } }) {
  const standIn = await startStandIn();
  await using _ = { [Symbol.asyncDispose]: standIn.close };
  const [queues, records, instances] = [
    times(2 * events, queue),
    times(2 * events, record),
    times(2 * BATCH, instance),
  ];
  for (const members of [queues, records, instances]) {
    standIn.install(members[0].kind);
    for (const { object } of members) standIn.apply(object);
  }
  // The controller acts as upjet does after a tag has changed: it records the tag in the status, and echoes no token.
  standIn.onPatch(({ object }) => {
    const atProvider = { ...object.status.atProvider, tags: { changedAt: object.metadata.resourceVersion } };
    standIn.apply({ ...object, status: { ...object.status, atProvider } });
  });
  await using stack = await startStack(programs, standIn, SETTINGS);
  await stack.sync();

  /**
   * Invokes `route` with `batch` events at a time, and counts what one costs by the time it has come to its outcome.
   * With `alone`, nothing of one batch is left when the next begins, so batches share no drain.
   */
  function bill(all: readonly object[], batch: number, outcome: string, { alone = false } = {}) {
    const before = stack.count(outcome);
    return billEach(stack, all.length, async () => {
      for (const [index, some] of [...chunk(all, batch)].entries()) {
        await stack.route.invoke(recordsOf(some));
        await stack.reach(outcome, before + index * batch + some.length);
        if (alone) await stack.settle();
      }
    });
  }

  const part = (members, batch: number) => chunk(members, members.length / 2)[batch === 1 ? 0 : 1];

  const billUnrouted = async (batch: number) => ({
    Heartbeat: await bill(times(events, heartbeat), batch, 'event.heartbeat'),
    Canary: await bill(times(events, canary), batch, 'event.heartbeat'),
    Ignored: await bill(times(events, ignored), batch, 'event.ignored'),
    Unrouted: await bill(times(events, unrouted), batch, 'event.unrouted'),
  });

  const billNudged = async (batch: number) => ({
    Nudged: await bill(changes(part(queues, batch)), batch, 'nudge.sent'),
    'Nudged, a Route 53 record': await bill(changes(part(records, batch)), batch, 'nudge.sent'),
    'Nudged and checked': await bill(changes(part(instances, batch)), batch, 'nudge.settled', { alone: true }),
  });

  /** A target's second event schedules its trailing nudge, and the third merges into that. */
  async function billMerged(batch: number) {
    await bill(changes(part(queues, batch)), BATCH, 'route.scheduled');
    return { Merged: await bill(changes(part(queues, batch)), batch, 'route.merged') };
  }

  /** What `discover` later spends on each routed change for `report`. That is a tick that tallies, less an idle tick. */
  async function billTally(routedAt: number) {
    const tick = () => stack.metered(() => stack.discover.invoke({}));
    const routed = stack.count('event.routed');
    await sleep(routedAt + TALLIED_AFTER - Date.now());
    const [busy, idle] = [await tick(), await tick()];
    if (!(await readTallied(stack.table))) throw new Error('the tick tallied nothing');
    return mapValues(busy, (amount, name) => Math.max(amount - (idle[name] ?? 0), 0) / routed);
  }

  const nudged = { [BATCH]: await billNudged(BATCH), 1: await billNudged(1) };
  const routedAt = Date.now();
  // A feed's first signals are not typical of its later ones, so they are sent once and left out of the figures.
  await bill(times(events, signals).flat(), BATCH, 'event.heartbeat');
  const others = { [BATCH]: await billUnrouted(BATCH), 1: await billUnrouted(1) };
  const sameKey = times(BATCH, () => unrouted(0));
  const { lookups } = await bill(sameKey, BATCH, 'event.unrouted');
  const [alone, inBursts] = await Promise.all([1, BATCH].map((batch) => billSlow(programs, events, batch)));
  const slow = { 1: alone, [BATCH]: inBursts };
  const tally = await billTally(routedAt);

  const withTally = (billed) => mapValues(billed, (amount, name) => amount + (tally[name] ?? 0));
  const billAll = async (batch: number) => ({
    ...others[batch],
    ...mapValues({ ...nudged[batch], ...slow[batch], ...(await billMerged(batch)) }, withTally),
  });
  return { batched: await billAll(BATCH), single: await billAll(1), lookups: lookups * BATCH, tally };
}

export const perMillion = (billed) => costOf(billed, GIGABYTES.route) * 1e6;

export const findings = ({ single, lookups }) => [
  { measure: 'DynamoDB calls for an ignored event', ...exactly(0, single.Ignored.dynamoCalls) },
  { measure: 'DynamoDB writes for an unrouted event', ...exactly(0, single.Unrouted.writeUnits) },
  { measure: `Lookups of a key that ${BATCH} events of a batch name`, ...exactly(1, lookups) },
  {
    measure: 'Cost of a million nudged events, one at a time (computed)',
    ours: dollars(perMillion(single.Nudged)),
    target: 'under $7',
    met: perMillion(single.Nudged) < 7,
    isHeadline: true,
  },
];

const COUNTED = {
  sqsRequests: 'SQS requests',
  fairRequests: 'Of those, fair',
  readUnits: 'Read units',
  writeUnits: 'Write units',
  invocations: 'Invocations',
  lambdaMs: 'Lambda, ms',
  logBytes: 'Log bytes',
};

const NAMES = [
  'Heartbeat',
  'Canary',
  'Ignored',
  'Unrouted',
  'Merged',
  'Nudged',
  'Nudged, a Route 53 record',
  'Nudged and checked',
  UNANSWERED,
  WAITING,
];

export const details = ({ single, batched }) =>
  [
    table(
      ['One event', ...Object.values(COUNTED), 'A million (computed)', `In bursts of ${BATCH}`],
      NAMES.map((name) => [
        name,
        ...Object.keys(COUNTED).map((counter) => figure(single[name][counter] ?? 0)),
        dollars(perMillion(single[name])),
        dollars(perMillion(batched[name])),
      ]),
    ),
    `In the last line, ${whole(100 * single[WAITING].waited)}% of the nudges had to wait. The others found room at once.`,
  ].join('\n\n');
