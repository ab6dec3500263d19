/** The Lease and the guard, on the virtual clock. */
import { describe, expect, test } from 'vitest';
import { HOUR, MINUTE, SECOND } from '../../shared/clock.ts';
import { formatOwnPoll, spreadInterval } from '../../shared/controllers/poll-interval.ts';
import { lastRenewalOf, renewalPatch, renewalsOf } from '../../shared/lease/contents.ts';
import { isGuardPresent } from '../../shared/lease/presence.ts';
import { LIMITS } from '../../shared/limits.ts';
import { unreachedName } from '../../shared/model/lease.ts';
import { gap, run } from './scenarios/feeds.ts';
import { Stage } from './scenarios/stage.ts';
import { deployment } from './world/stack.ts';
import { World } from './world/world.ts';

const QUICK = deployment({ polls: { after: '1m' } });
const SLOW = deployment({ polls: { after: '1m' }, budgets: { cluster: { nudges: 1, per: '1m' } } });

/** A managed cluster of covered queues. With `upgraded` they have their long polls from the start. */
function fleet({ worker = false, guard = true, upgraded = false, count = 3, deployed = QUICK } = {}) {
  const stage = new Stage(new World(1));
  const { world, stack } = stage;
  world.mostSteps = Number.POSITIVE_INFINITY;
  stack.deploy(deployed);
  const cluster = stage.cluster('east', { worker });
  const start = world.now;
  const objects = stage.objects(count, cluster, 'queue', { ready: { status: true, since: 0 } });
  const at = (minutes: number, action: () => unknown) => world.after(minutes * MINUTE, action);
  // The feeds are live by then.
  at(10, () => {
    for (const object of upgraded ? objects : [])
      object.update({ poll: { value: formatOwnPoll(spreadInterval(12 * HOUR, object.target)), by: 'kubenudge' } });
    stage.managePolls(cluster, true, { guard });
  });
  /** Plays some minutes, and returns how many objects had a long poll at each of the given ones. */
  async function longPollsAt(...minutes: number[]) {
    const counts = [];
    for (const each of minutes) at(each, () => counts.push(objects.filter(({ state }) => state.poll).length));
    run(stage, Math.max(...minutes) * MINUTE);
    await world.settle();
    return counts;
  }
  const released = () => cluster.guard.runs.reduce((sum, each) => sum + each.released, 0);
  const counted = (metric: string) => world.history.metrics.get(metric) ?? 0;
  return { stage, world, stack, cluster, objects, start, at, longPollsAt, released, counted };
}

describe.for([{ worker: false }, { worker: true }])('worker: $worker', ({ worker }) => {
  test("a dead stack's polls are back within the hour, and its return is no loop", async () => {
    const { stage, longPollsAt, released, counted } = fleet({ worker });
    gap(stage, 'hub', undefined, 20 * MINUTE, 70 * MINUTE);
    expect(await longPollsAt(19, 55, 72, 110)).toEqual([3, 3, 0, 3]);
    expect([released(), counted('target.looping')]).toEqual([3, 0]);
  });

  test('a cluster with no Lease loses its long polls, and gets its nudges with no failure', async () => {
    const { stage, world, objects, at, longPollsAt, counted } = fleet({ worker, guard: false, upgraded: true });
    at(20, () => stage.change(objects[0].state.resource));
    expect(await longPollsAt(15, 30)).toEqual([0, 0]);
    expect(objects[0].patches.at(-1).token).toContain('event-');
    expect(world.history.deadLetters).toEqual([]);
    expect(['nudge.retrying', 'nudge.expired', 'cluster.unreachable'].map(counted)).toEqual([0, 0, 0]);
  });

  test('an object that refuses its nudge loses its long poll to the guard, alone, until it takes nudges again', async () => {
    const { stage, cluster, objects, at, longPollsAt, released, counted } = fleet({ worker });
    at(20, () => stage.outage(cluster, { fault: 'forbidden', type: 'queue', only: 'patches' }, 40 * MINUTE));
    at(21, () => stage.change(objects[0].state.resource));
    expect(await longPollsAt(20, 32, 59, 80)).toEqual([3, 2, 2, 3]);
    expect([released(), counted('polls.granted'), objects[0].patches[1].byGuard]).toEqual([1, 4, true]);
    expect(cluster.guard.runs.filter(({ stale }) => stale)).toEqual([]);
  });

  test('an object that changes every few minutes loses its long poll if its patches keep timing out', async () => {
    const { stage, cluster, objects, at, longPollsAt } = fleet({ worker });
    const timeouts = { fault: 'unreachable', type: 'queue', only: 'patches', takes: 10 * SECOND };
    at(20, () => stage.outage(cluster, timeouts, 40 * MINUTE));
    for (let minute = 21; minute < 50; minute += 3) at(minute, () => stage.change(objects[0].state.resource));
    expect(await longPollsAt(25, 48)).toEqual([3, 2]);
  });

  test('an upgrade withdraws nothing, even if the guard first runs half an hour after it', async () => {
    const { cluster, at, longPollsAt, counted, released } = fleet({ worker, upgraded: true });
    at(10, () => Object.assign(cluster.guard, { suspended: true }));
    at(40, () => Object.assign(cluster.guard, { suspended: false }));
    expect(await longPollsAt(85)).toEqual([3]);
    expect([counted('polls.withdrawn'), released()]).toEqual([0, 0]);
  });
});

test.for(['nudge', 'discover', 'table writes', 'queues'])('the guard takes over while %s is down', async (part) => {
  const { stack, at, longPollsAt, released } = fleet();
  at(20, () => stack.down.add(part));
  at(73, () => stack.down.clear());
  expect([await longPollsAt(19, 72), released()]).toEqual([[3, 0], 3]);
});

test('a guard that stops costs the cluster its long polls after an hour', async () => {
  const { stack, cluster, at, longPollsAt } = fleet();
  at(20, () => Object.assign(cluster.guard, { suspended: true }));
  expect(await longPollsAt(70, 83)).toEqual([3, 0]);
  expect(await isGuardPresent(stack.operator, 'east')).toBe(false);
});

test("an operator's pause does not make the guard wake anything, even once polls are no longer managed", async () => {
  const { stage, cluster, at, longPollsAt, released } = fleet();
  at(20, () => stage.pause(cluster, 65 * MINUTE));
  at(22, () => stage.managePolls(cluster, false));
  expect([await longPollsAt(84, 90), released()]).toEqual([[3, 0], 0]);
});

test('one kind that cannot be listed does not cost the others their long polls', async () => {
  const { stage, cluster, longPollsAt } = fleet();
  stage.object(cluster, 'record');
  cluster.outage = { fault: 'forbidden', type: 'record' };
  expect(await longPollsAt(19, 80)).toEqual([3, 3]);
});

test('past the limit of unreached objects their whole kind is released, and no other', async () => {
  const { stage, cluster, objects, at, longPollsAt } = fleet({ count: LIMITS.unreachedObjects + 20 });
  const [other] = stage.objects(1, cluster, 'record', { ready: { status: true, since: 0 } });
  at(18, () => stage.outage(cluster, { fault: 'forbidden', type: 'queue' }, 20 * MINUTE));
  for (const { state } of objects.slice(10)) at(18, () => stage.change(state.resource));
  let seen: unknown;
  at(33, () => {
    seen = [[...renewalsOf(cluster.guard.lease).values()][0].unreached, other.state.poll?.by];
  });
  expect(await longPollsAt(17, 33)).toEqual([objects.length, 0]);
  expect(seen).toEqual([['Queue.sqs.aws.upbound.io'], 'kubenudge']);
});

test('an object counts once towards that limit, although its withdrawal is refused too', async () => {
  const { stage, cluster, objects, at, longPollsAt } = fleet({ count: LIMITS.unreachedObjects });
  at(18, () => stage.outage(cluster, { fault: 'denied', type: 'queue', only: 'patches' }, 20 * MINUTE));
  at(18, () => Object.assign(cluster.guard, { suspended: true }));
  for (const { state } of objects.slice(10)) at(18, () => stage.change(state.resource));
  at(30, () => Object.assign(cluster.guard, { suspended: false }));
  expect(await longPollsAt(37)).toEqual([10]);
});

test('a release of unreached objects ends soon after nudges reach them again', async () => {
  const { stage, cluster, objects, at, longPollsAt, released } = fleet({ count: 40, upgraded: true, deployed: SLOW });
  at(20, () => stage.outage(cluster, { fault: 'forbidden', type: 'queue', only: 'patches' }, 8 * MINUTE));
  for (const { state } of objects) at(20, () => stage.change(state.resource));
  await longPollsAt(70);
  expect(released()).toBeGreaterThan(0);
  expect(released()).toBeLessThan(20);
});

test("what another stack's renewal names gets no long poll for the guard to take back again", async () => {
  const { cluster, objects, world, at, longPollsAt, released, counted } = fleet();
  const unreached = [unreachedName(objects[0].target)];
  for (let minute = 20; minute < 60; minute += 5)
    at(minute, () => cluster.guard.merge(renewalPatch(cluster.guard.lease, 'other', world.now, HOUR, unreached)));
  expect([await longPollsAt(19, 35, 59), counted('target.looping')]).toEqual([[3, 2, 2], 0]);
  expect(released()).toBeLessThanOrEqual(2);
});

test.for([6, 9, 12, 15])('a cluster that refuses all patches for %i minutes loses no long poll', async (minutes) => {
  const { stage, cluster, objects, at, longPollsAt, released, counted } = fleet();
  at(20, () => stage.outage(cluster, { fault: 'denied', only: 'patches' }, minutes * MINUTE));
  for (const { state } of objects) at(20, () => stage.change(state.resource));
  expect([await longPollsAt(55), released(), counted('polls.withdrawn')]).toEqual([[3], 0, 0]);
});

test('a refused grant is not named to the guard, and lands once the cluster takes it', async () => {
  const { stage, cluster, at, longPollsAt } = fleet();
  at(9, () => stage.outage(cluster, { fault: 'denied', type: 'queue', only: 'patches' }, 25 * MINUTE));
  const named = [];
  for (let minute = 15; minute < 34; minute++)
    at(minute, () => named.push([...renewalsOf(cluster.guard.lease).values()][0].unreached));
  expect([await longPollsAt(33, 40), named.filter(Boolean)]).toEqual([[0, 3], []]);
});

test('the Lease is renewed about every five minutes while changes and withdrawals have used up the budget', async () => {
  const { stage, world, cluster, objects, at, longPollsAt, released } = fleet({
    upgraded: true,
    count: 40,
    deployed: SLOW,
  });
  const ages = [];
  at(15, () => stage.managePolls(cluster, false));
  for (let minute = 15; minute < 45; minute++) {
    at(minute, () => stage.change(objects[minute % 40].state.resource));
    at(minute, () => ages.push(world.now - lastRenewalOf(cluster.guard.lease).renewTime));
  }
  expect((await longPollsAt(45))[0]).toBeGreaterThan(20);
  expect(Math.max(...ages)).toBeLessThan(6 * MINUTE);
  expect(Math.max(...ages)).toBeGreaterThan(4 * MINUTE);
  expect(released()).toBe(0);
});

test('grants that still wait when discovery dies end once the Lease has lapsed', async () => {
  const { stack, at, objects, longPollsAt, world } = fleet({ count: 70, deployed: SLOW });
  at(20, () => stack.down.add('discover'));
  await longPollsAt(150);
  expect(objects.filter(({ state }) => state.poll)).toEqual([]);
  expect(world.history.patches.filter(({ byGuard }) => byGuard).length).toBeLessThan(60);
});

test('a Lease that is replaced by its manifest costs no long poll', async () => {
  const { cluster, at, longPollsAt, counted, released } = fleet();
  at(70, () => {
    const { lease } = cluster.guard;
    cluster.guard.lease = { ...lease, metadata: { ...lease.metadata, annotations: undefined }, spec: undefined };
    cluster.guard.run();
  });
  expect([await longPollsAt(90), counted('polls.withdrawn'), released()]).toEqual([[3], 0, 0]);
});

test("a guard whose clock is hours behind still has a dead stack's polls back within the hour", async () => {
  const { stage, cluster, at, longPollsAt } = fleet();
  at(10, () => Object.assign(cluster.guard, { clockError: -3 * HOUR }));
  gap(stage, 'hub', undefined, 90 * MINUTE, 2 * HOUR);
  expect(await longPollsAt(89, 148)).toEqual([3, 0]);
});

test('a guard whose clock is hours ahead gets no grants to undo', async () => {
  const { cluster, at, longPollsAt, counted } = fleet();
  at(10, () => Object.assign(cluster.guard, { clockError: 3 * HOUR }));
  await longPollsAt(40);
  expect(counted('polls.granted')).toBe(0);
});
