/** Guarantee 12: objects with long polls change while parts fail, for a while or for good. */

import { HOUR, MINUTE, SECOND } from '../../../shared/clock.ts';
import { ACCOUNT, REGION } from '../../fixtures/events/builders.ts';
import { changesUnderLongPolls } from '../no-change-waits.ts';
import { changeEvent } from '../world/cloud.ts';
import { type Cluster, OUTAGES } from '../world/cluster.ts';
import type { Managed } from '../world/managed.ts';
import { deployment } from '../world/stack.ts';
import { EPOCH } from '../world/world.ts';
import { run } from './feeds.ts';
import type { Scenario, Stage } from './stage.ts';

/** Apart from the wait for a first long poll, these are the defaults. */
const polls = { after: '1ms' };
const WITH_HISTORY = deployment({ polls, timing: { historyEvery: '15m' } });
const WITHOUT_HISTORY = deployment({ polls });

/**
 * The signals that start a schedule off are sent out of turn, so the loss of the very next one can pass for a delay.
 * That would be a loss between two signals, which the guarantee excepts. So no gap ends before a signal is plainly overdue.
 */
const FIRST_SIGNAL_OVERDUE = EPOCH + 8 * MINUTE;

const FOR_GOOD = Number.POSITIVE_INFINITY;

/** Breaks something, and returns the way to mend it. */
type Failure = (stage: Stage, cluster: Cluster) => () => void;

const losesEvents =
  (cause: 'rule' | 'trail' | 'forwarding' | 'hub'): Failure =>
  ({ world }) => {
    const region = cause === 'hub' ? undefined : REGION;
    const gap = { cause, region, from: world.now, until: FOR_GOOD, isAmongFailures: true };
    world.history.feedGaps.push(gap);
    return () => {
      gap.until = world.now;
    };
  };

const stops =
  (...parts): Failure =>
  ({ stack }) => {
    for (const part of parts) {
      stack.down.add(part);
      stack.crash(part);
    }
    return () => {
      for (const part of parts) stack.down.delete(part);
    };
  };

const both =
  (...failures: Failure[]): Failure =>
  (stage, cluster) => {
    const mends = failures.map((failure) => failure(stage, cluster));
    return () => {
      for (const mend of mends) mend();
    };
  };

const blocksTheWay: Failure = ({ random }, cluster) => {
  cluster.outage = random.pick(OUTAGES);
  return () => {
    cluster.outage = undefined;
  };
};

/** The stack's calls for the queues are refused or fail. It still reaches another kind, and the Lease. */
const blocksAKind: Failure = ({ random }, cluster) => {
  cluster.types.add('record');
  const refusal = random.pick([
    { fault: 'forbidden' },
    { fault: 'forbidden', only: 'patches' },
    { fault: 'denied', only: 'patches' },
    { fault: 'unreachable', only: 'patches' },
  ] as const);
  cluster.outage = { ...refusal, type: 'queue' };
  return () => {
    cluster.outage = undefined;
  };
};

const stopsTheWorker: Failure = (stage, cluster) => cluster.worker?.stop() ?? blocksTheWay(stage, cluster);

const hidesHistory: Failure = ({ stack, random }) => {
  stack.cloudTrail.faults.set(REGION, random.pick(['no-role', 'throttled', 'hung'] as const));
  return () => stack.cloudTrail.faults.clear();
};

const stopsEverything = stops('route', 'nudge', 'discover', 'report', 'table', 'queues');

/** Every part that the guarantee names. */
const FAILURES: Record<string, Failure> = {
  'a rule': losesEvents('rule'),
  'a trail': losesEvents('trail'),
  'a feed': losesEvents('forwarding'),
  'a feed and its history': both(losesEvents('forwarding'), hidesHistory),
  route: stops('route'),
  nudge: stops('nudge'),
  discover: stops('discover'),
  report: stops('report'),
  'the table': stops('table'),
  "the table's writes": stops('table writes'),
  'the queues': stops('queues'),
  'the worker': stopsTheWorker,
  'the way to the cluster': blocksTheWay,
  'the way to a kind': blocksAKind,
  'the whole stack': both(stopsEverything, losesEvents('hub')),
};

/** Queues with long polls in a cluster with a guard, and a way to change them and to break things. */
async function fleet(stage: Stage, hasHistory: boolean) {
  const { world, stack, random } = stage;
  const { history } = world;
  stack.deploy(hasHistory ? WITH_HISTORY : WITHOUT_HISTORY);
  const cluster = stage.cluster('east');
  const objects = stage.objects(random.between(1, 2), cluster, 'queue', { ready: { status: true, since: 0 } });
  for (const { event } of stack.deployed.member({ account: ACCOUNT, region: REGION }, world.now))
    stage.send((id) => ({ ...event, id }));
  stack.sync();
  await stage.managePolls(cluster, true);
  await world.settle();
  while (objects.some(({ state }) => !state.poll) && world.now < EPOCH + 10 * MINUTE) await stage.sync(SECOND);

  const mends = new Set<() => void>();
  let planned = 0;
  const plan = (delay: number, action: () => void) => {
    planned++;
    world.after(delay, () => {
      planned--;
      action();
    });
  };

  /** Its event comes unless a gap swallows it, or it is lost by itself. History has the call either way. */
  function change({ state: { resource } }: Managed, isLost: boolean): void {
    if (!isLost && !history.feedGaps.some(({ until }) => until > world.now)) return void stage.change(resource);
    world.trace?.(`${resource.id} changes, and its event is lost`);
    history.changes.push({ resource, at: world.now });
    if (hasHistory) stack.cloudTrail.record(changeEvent(`lost-${history.changes.length}`, [resource]));
  }

  /** Parts that fail at the same time are mended together. */
  function fail(name: string, span: number): void {
    world.trace?.(`${name} fails for ${span / SECOND} s`);
    const faulty = { from: world.now, until: FOR_GOOD };
    history.faultySpans.push(faulty);
    const undo = FAILURES[name](stage, cluster);
    const mend = () => {
      cancel?.();
      mends.delete(mend);
      faulty.until = world.now;
      undo();
    };
    const isGap = history.feedGaps.some(({ from }) => from === world.now);
    const lasts = isGap ? Math.max(span, FIRST_SIGNAL_OVERDUE - world.now) : span;
    const cancel = span === FOR_GOOD ? undefined : world.after(lasts, mend);
    mends.add(mend);
  }

  const isDecided = () =>
    planned === 0 &&
    [...changesUnderLongPolls(stage)].every(({ seenAt, deadline }) => Math.min(seenAt, deadline) < world.now);

  return {
    guard: cluster.guard,
    changeAt: (delay: number, { isLost = false } = {}) => plan(delay, () => change(random.pick(objects), isLost)),
    failAt: (delay: number, name: string, span: number) => plan(delay, () => fail(name, span)),

    /** Nothing that has failed for good is mended before each change has been seen or is overdue. */
    async play(): Promise<void> {
      const stop = run(stage, 5 * HOUR, [REGION]);
      (function watch() {
        if (!isDecided()) return void world.after(MINUTE, watch);
        stop();
        for (const mend of mends) mend();
      })();
      await world.settle();
      const judged = [...changesUnderLongPolls(stage)].length;
      stage.expect(12, judged === history.changes.length, 'an object changed before it had its long poll');
    },
  };
}

/** Most last for about as long as one of the product's waits, since that is where one remedy hands over to the next. */
const spanOf = ({ random }: Stage): number =>
  random.pick([FOR_GOOD, random.between(5 * MINUTE, 20 * MINUTE), random.between(20 * MINUTE, 55 * MINUTE)]);

const anyPart = ({ random }: Stage): string => random.pick(Object.keys(FAILURES));

/** The whole stack goes and never returns, perhaps with a change on its way through it. */
export const deadStack: Scenario = async (stage) => {
  const { random } = stage;
  const { changeAt, failAt, play } = await fleet(stage, false);
  const diesAt = random.between(SECOND, MINUTE);
  failAt(diesAt, 'the whole stack', FOR_GOOD);
  changeAt(diesAt + random.between(-200, 200));
  changeAt(diesAt + random.between(0, 55 * MINUTE));
  await play();
};

/** One part fails, in a feed with history or without. The guard stays out of it unless the stack cannot help itself. */
export const oneFailure: Scenario = async (stage) => {
  const { random } = stage;
  const { guard, changeAt, failAt, play } = await fleet(stage, random.chance(0.4));
  const [part, from, span] = [anyPart(stage), random.between(SECOND, 5 * MINUTE), spanOf(stage)];
  failAt(from, part, span);
  changeAt(from + random.between(-200, 200));
  if (random.chance(0.5)) changeAt(from + random.between(0, Math.min(span, 30 * MINUTE)));
  await play();
  const isStoodInFor = part.startsWith('a ') || part === 'route' || part === 'the way to a kind';
  // Only the guard can reach an object that the stack cannot, but that must not make the Lease lapse.
  const hasReleased = guard.runs.some(({ stale, released }) => released > 0 && (stale || part !== 'the way to a kind'));
  stage.expect(12, !hasReleased || (!isStoodInFor && span > 20 * MINUTE), `the guard took over because ${part} failed`);
};

/** A second part fails while the first is being made up for, or the same one fails again. Calls may fail all the while. */
export const twoFailures: Scenario = async (stage) => {
  const { random, world } = stage;
  const { changeAt, failAt, play } = await fleet(stage, random.chance(0.4));
  const [first, from, span] = [anyPart(stage), random.between(SECOND, 5 * MINUTE), spanOf(stage)];
  const second = random.pick([first, 'the whole stack', anyPart(stage)]);
  const afterFirst = span !== FOR_GOOD && random.chance(0.5);
  const between = afterFirst ? span + random.between(SECOND, 6 * MINUTE) : random.between(0, 25 * MINUTE);
  failAt(from, first, span);
  failAt(from + between, second, spanOf(stage));
  changeAt(from + random.between(0, 2 * MINUTE));
  changeAt(from + random.between(0, between));
  if (random.chance(0.3)) world.after(from + between, () => stage.suffer({ crash: 0.005, error: 0.02 }, 8 * MINUTE));
  await play();
};

/** A single event is lost in a feed with history, and some part may fail before history has been read that far. */
export const lostThenFailure: Scenario = async (stage) => {
  const { random } = stage;
  const { changeAt, failAt, play } = await fleet(stage, true);
  const lostAt = random.between(2 * MINUTE, 17 * MINUTE);
  changeAt(lostAt, { isLost: true });
  const part = random.pick(['the whole stack', anyPart(stage)]);
  failAt(lostAt + random.between(-MINUTE, 30 * MINUTE), part, spanOf(stage));
  await play();
};

/** The way to the cluster comes back for just long enough to renew the Lease, and then the stack goes for good. */
export const briefReturn: Scenario = async (stage) => {
  const { random } = stage;
  const { changeAt, failAt, play } = await fleet(stage, false);
  const span = random.between(15 * MINUTE, 44 * MINUTE);
  failAt(SECOND, random.pick(['nudge', 'the way to the cluster', 'the worker', 'the table']), span);
  changeAt(random.between(SECOND, 5 * MINUTE));
  failAt(span + random.between(30 * SECOND, 4 * MINUTE), 'the whole stack', FOR_GOOD);
  await play();
};
