/** Guarantee 10, and the hard cases of a backlog: a shared budget, a slow webhook, and a drain that crashes. */
import { MINUTE, SECOND } from '../../../shared/clock.ts';
import { spotWarning } from '../world/cloud.ts';
import type { Managed } from '../world/managed.ts';
import { deployment } from '../world/stack.ts';
import type { Scenario, Stage } from './stage.ts';

const TWO_A_SECOND = deployment({ budgets: { service: { nudges: 2 } } });
const ONE_A_SECOND = deployment({ budgets: { service: { nudges: 1 } } });
const OWNERS_TURN = 10 * SECOND;
const SLOW_OWNER = deployment({ budgets: { owner: { nudges: 1, per: '10s' } } });

/** One window in so many is open to any class. */
const OPEN_TURN_EVERY = 31;

const firstPatchOf = ({ patches }: Managed): number => patches[0]?.startedAt ?? Number.POSITIVE_INFINITY;

/** Asks for one object in one of the three ways that no backlog may delay. */
function askPromptly(stage: Stage, object: Managed, within?: number): void {
  const { resource } = object.state;
  const [what, ask] = stage.random.pick([
    ['a manual nudge', () => stage.nudgeByHand(object)],
    ["another caller's change", () => stage.changeAs('colleague', resource)],
    ...(object.type === 'instance'
      ? [['a warning', () => stage.send((id) => spotWarning(id, resource), [resource])]]
      : []),
  ]);
  stage.world.history.prompt.push({ object, what, within, at: stage.world.now });
  ask();
}

/** A change comes during a sweep, under a service's budget or a composite's. It goes first, and its patch is its sweep. */
export const classes: Scenario = async (stage) => {
  const { random, world, stack } = stage;
  const owner = random.pick([undefined, 'composite']);
  const turn = owner ? OWNERS_TURN : SECOND;
  stack.deploy(owner ? SLOW_OWNER : ONE_A_SECOND);
  const crowd = stage.objects(random.between(4, 7), stage.cluster('east'), 'securityGroup', { owner });
  await stage.sync();

  await stage.sweep();
  let [changed, askedAt] = [[], 0];
  world.after(random.between(0, turn), () => {
    changed = crowd.filter(({ patches }) => patches.length === 0).slice(-2);
    askedAt = world.now;
    stage.changeAll(changed);
  });
  await world.settle();

  // The drain takes a moment to learn of the change, and what it has handed out by then still lands.
  const [from, until] = [askedAt + 3 * SECOND + world.skew, Math.max(...changed.map(firstPatchOf))];
  const first = crowd.filter(
    (each) => !changed.includes(each) && firstPatchOf(each) > from && firstPatchOf(each) < until,
  );
  const openTurns = Math.ceil((until - from) / turn / OPEN_TURN_EVERY);
  stage.expect(10, first.length <= Math.max(openTurns, 0), `${first.length} nudges of a sweep went before a change`);
  for (const object of crowd) stage.expect(11, object.patches.length > 0, `${object.id} was not swept`);
};

/** A composite's children wait for its budget. A lone change to one of them takes the composite's next turn. */
export const composite: Scenario = async (stage) => {
  const { random, world, stack } = stage;
  stack.deploy(SLOW_OWNER);
  const crowd = stage.objects(random.between(4, 5), stage.cluster('east'), 'securityGroup', { owner: 'composite' });
  await stage.sync();

  if (random.chance(0.5)) await stage.sweep();
  else stage.changeAll(crowd.slice(1));
  // One that comes in the last seconds before a turn gets the turn after.
  world.after(random.between(3 * SECOND, 12 * SECOND), () => askPromptly(stage, crowd[0], OWNERS_TURN + 5 * SECOND));
  await world.settle();
};

/** Two clusters share a service's budget. A backlog in one does not keep a lone change in the other waiting. */
export const sharedBudget: Scenario = async (stage) => {
  const { random, world, stack } = stage;
  stack.deploy(ONE_A_SECOND);
  const [east, west] = [stage.cluster('east'), stage.cluster('west')];
  const crowd = stage.objects(random.pick([4, 6, 16]), east, 'securityGroup');
  const others = stage.objects(random.pick([0, 3]), west, 'securityGroup');
  const lone = stage.object(west, 'securityGroup');
  await stage.sync();

  stage.changeAll([...crowd, ...others]);
  world.after(random.between(SECOND, 3 * SECOND), () => askPromptly(stage, lone));
  await world.settle();
  for (const object of [...crowd, ...others]) stage.expectPatches(9, object, 1);
};

/** A small backlog meets faults, and its targets change again meanwhile. */
export const troubledBacklog: Scenario = async (stage) => {
  const { random, world, stack } = stage;
  stack.deploy(TWO_A_SECOND);
  const east = stage.cluster('east');
  const crowd = stage.objects(random.between(3, 5), east, random.pick(['securityGroup', 'securityGroup', 'instance']));
  await stage.sync();

  stage.injectFaults(MINUTE);
  stage.changeAll(crowd);
  stage.scatter(random.between(0, 2), 4 * SECOND, () => {
    const { resource } = random.pick(crowd).state;
    stage.changeAs(random.pick(['colleague', 'pipeline']), resource);
  });
  stage.scatter(random.pick([0, 0, 1]), 3 * SECOND, () => stage.pause(east, 10 * SECOND));
  await world.settle();
};

/** Each patch of one kind takes 35 s. Another kind's backlog and a lone change go on beside it. */
export const slowWebhook: Scenario = async (stage) => {
  const { random, world } = stage;
  const east = stage.cluster('east');
  const slow = stage.objects(random.pick([25, 120]), east, 'securityGroup');
  const others = stage.objects(21, east, 'queue');
  const lone = stage.object(east, 'instance');
  await stage.sync();

  east.webhook = { type: 'securityGroup', takes: 35 * SECOND };
  stage.changeAll(slow);
  world.after(random.between(SECOND, 25 * SECOND), () => {
    askPromptly(stage, lone);
    for (const object of others) {
      stage.nudgeByHand(object);
      world.history.prompt.push({ object, what: 'a nudge beside a slow webhook', at: world.now });
    }
  });
  await world.settle();
  for (const object of slow) stage.expectPatches(6, object, 1);
};

/** Each patch of one kind takes 35 s, and its objects change one by one. Another cluster is not kept waiting. */
export const slowTrickle: Scenario = async (stage) => {
  const { random, world } = stage;
  const east = stage.cluster('east', { worker: false });
  const slow = stage.objects(40, east, 'securityGroup');
  const lone = stage.object(stage.cluster('west', { worker: false }), 'instance');
  await stage.sync();

  east.webhook = { type: 'securityGroup', takes: 35 * SECOND };
  const callers = random.pick([1, slow.length]);
  for (const [index, { state }] of slow.entries())
    world.after(index * 700, () => stage.changeAs(`caller-${index % callers}`, state.resource));
  world.after(random.between(14 * SECOND, 24 * SECOND), () => askPromptly(stage, lone, 5 * SECOND));
  await world.settle();
  for (const object of slow) stage.expectPatches(6, object, 1);
};

/** The drain dies with its lease. The next tick starts another. */
export const crashedHolder: Scenario = async (stage) => {
  const { random, world, stack } = stage;
  stack.deploy(ONE_A_SECOND);
  const crowd = stage.objects(random.between(5, 7), stage.cluster('east'), 'securityGroup');
  await stage.sync();

  await stage.sweep();
  const crashesIn = random.between(500, 2500);
  world.after(crashesIn, () => {
    stage.suffer({}, 0);
    stack.crash('nudge');
  });
  const firstTick = random.between(0, MINUTE);
  for (const minute of [0, 1, 2]) world.after(firstTick + minute * MINUTE, () => stack.tend('east'));
  const crashedAt = world.now + crashesIn;
  await world.settle();

  const wentOn = Math.min(...crowd.map(firstPatchOf).filter((at) => at > crashedAt + 2 * SECOND));
  stage.expect(9, wentOn <= crashedAt + 80 * SECOND, `the backlog stood still for ${(wentOn - crashedAt) / SECOND} s`);
  for (const object of crowd) stage.expectPatches(9, object, 1);
};

/** Work is added just as the drain finishes. It does not wait for the next tick. */
export const lastMoment: Scenario = async (stage) => {
  const { random, world } = stage;
  const pair = stage.objects(2, stage.cluster('east'), 'securityGroup');
  await stage.sync();

  const begun = world.now;
  stage.catchUpOn(pair[0]);
  world.after(random.between(0, 15 * world.latency), () => stage.catchUpOn(pair[1]));
  await world.settle();
  for (const object of pair)
    stage.expect(9, firstPatchOf(object) <= begun + 10 * SECOND, `${object.id} was left waiting`);
};

/** A target changes while its last patch is on its way through a webhook. That patch must not end the new change. */
export const changeInFlight: Scenario = async (stage) => {
  const { random, world } = stage;
  const east = stage.cluster('east');
  const { state } = stage.object(east, 'securityGroup');
  await stage.sync();

  east.webhook = { type: 'securityGroup', takes: random.between(SECOND, 5 * SECOND) };
  // The second change waits out its gap in the backlog, and the third comes about when that ends.
  for (const at of [0, 3 * SECOND, random.between(9 * SECOND, 18 * SECOND)])
    world.after(at, () => stage.change(state.resource));
  await world.settle();
};

/** A nudge reaches a worker late, and an operator has paused its cluster meanwhile. */
export const lateWorker: Scenario = async (stage) => {
  const { random, world } = stage;
  const east = stage.cluster('east', { worker: true });
  const object = stage.object(east, 'queue');
  await stage.sync();

  world.after(random.between(2 * SECOND, 40 * SECOND), east.worker.stop());
  stage.change(object.state.resource);
  world.after(random.between(0, 3 * SECOND), () => stage.pause(east, MINUTE));
  await world.settle();
  stage.expectPatches(9, object, 1);
};
