/** Guarantees 9 and 10: work is bounded and ends, and a backlog delays nobody else. */
import { HOUR, MINUTE, SECOND } from '../../../shared/clock.ts';
import { spotWarning } from '../world/cloud.ts';
import { deployment } from '../world/stack.ts';
import { NO_FAULTS } from '../world/world.ts';
import type { Scenario } from './stage.ts';

const ONE_A_SECOND = deployment({ budgets: { service: { nudges: 1 } } });
const ONE_IN_FIVE_SECONDS = deployment({ budgets: { service: { nudges: 1, per: '5s' } } });
const SHORT_OF_PATIENCE = deployment({ timing: { retryFor: '20m', holdFor: '15m' } });

/** However slow the API server, a backlog drains and costs one patch for each object. So it does after queues have lagged. */
export const slowCluster: Scenario = async (stage) => {
  const { random, world, stack } = stage;
  stack.deploy(ONE_A_SECOND);
  const east = stage.cluster('east');
  const crowd = stage.objects(random.between(8, 14), east, 'securityGroup');
  await stage.sync();

  east.distance = random.pick([700, 6 * SECOND, 14 * SECOND]);
  const queue = east.worker?.inbox ?? stack.nudges;
  queue.lag = random.pick([0, 8 * SECOND, MINUTE]);
  // A worker sees no pause, so it must not patch for a nudge that reaches it late. The hub's own function may.
  if (east.worker) world.after(random.between(1, 10) * MINUTE, () => Object.assign(queue, { lag: 0 }));
  if (random.chance(0.2) && east.worker) world.after(random.pick([30 * SECOND, 10 * MINUTE]), east.worker.stop());
  stage.changeAll(crowd);
  await world.settle();
  for (const object of crowd) stage.expectPatches(9, object, 1);
};

/** Targets that change again while they wait still wait only once. */
export const repeats: Scenario = async (stage) => {
  const { random, world, stack } = stage;
  stack.deploy(ONE_IN_FIVE_SECONDS);
  const crowd = stage.objects(
    random.between(21, 24),
    stage.cluster('east'),
    random.pick(['securityGroup', 'instance']),
  );
  await stage.sync();

  for (const at of [0, 8 * SECOND, 16 * SECOND]) world.after(at, () => stage.changeAll(crowd));
  await world.settle();
  stage.expect(9, world.history.mostWakeUps <= 1, 'changes piled up for one target');
};

/** While one caller's backlog drains, a warning, a manual nudge and another caller's change overtake it. */
export const overtaking: Scenario = async (stage) => {
  const { random, world, stack } = stage;
  stack.deploy(ONE_A_SECOND);
  const east = stage.cluster('east');
  const crowd = stage.objects(random.between(30, 36), east, 'securityGroup');
  const instance = stage.object(east, 'instance');
  await stage.sync();

  if (random.chance(0.5)) stage.changeAll(crowd);
  else for (const { state } of crowd) stage.change(state.resource);
  // The last of the crowd is likely to be waiting itself.
  const object = random.pick([instance, crowd.at(-1)]);
  const { resource } = object.state;
  const [what, ask] = random.pick([
    ['a manual nudge', () => stage.nudgeByHand(object)],
    ["another caller's change", () => stage.changeAs('colleague', resource)],
    ['a warning', () => stage.send((id) => spotWarning(id, resource), [resource])],
  ]);
  // By then the first gap is over, so only a budget can make the nudge wait.
  world.after(random.between(13 * SECOND, 16 * SECOND), () => {
    world.history.prompt.push({ object, what, at: world.now });
    ask();
  });
  await world.settle();
};

/** A nudge is held for a quarter of an hour, while the table takes no writes or while calls fail and processes die. */
export const troubledHold: Scenario = async (stage) => {
  const { random, world, stack } = stage;
  stack.deploy(SHORT_OF_PATIENCE);
  const object = stage.object(stage.cluster('east'), 'queue', { creating: true });
  await stage.sync();

  const tableIsDown = random.chance(0.5);
  stage.change(object.state.resource);
  world.after(3 * SECOND, () => {
    for (const queue of stack.queues()) queue.visibilityTimeout = 5 * SECOND;
    stage.suffer(tableIsDown ? { tableWrites: 1 } : { error: 0.08, crash: 0.02, repeat: 0.1 }, 14 * MINUTE);
  });
  world.after(14 * MINUTE, () => object.update({ creating: false }));
  await world.settle();
};

/** Dry runs pass and patches fail. The nudge backs off all the same, and ends as a dead letter. */
export const failingPatches: Scenario = async (stage) => {
  const { world, stack } = stage;
  stack.deploy(SHORT_OF_PATIENCE);
  const object = stage.object(stage.cluster('east'), 'queue');
  await stage.sync();

  stage.outage(object.cluster, { fault: 'unreachable', only: 'real patches' }, HOUR);
  stage.change(object.state.resource);
  await world.settle();
  const tries = world.history.metrics.get('nudge.retrying');
  stage.expect(9, tries <= 20, `a failing patch was tried ${tries} times in 20 minutes`);
  stage.expect(9, world.history.deadLetters.length === 1, 'a patch that kept failing left no dead letter');
};

/** A provider's upgrade retires the version that a parked nudge and a manual route name, or a proxy answers 404. */
export const retiredVersion: Scenario = async (stage) => {
  const { random, world } = stage;
  const east = stage.cluster('east');
  const object = stage.object(east, 'queue');
  const byHand = stage.routeByHand(object);
  await stage.sync();

  if (random.chance(0.5)) stage.pause(east, MINUTE);
  stage.scatter(1, 5 * SECOND, () => stage.change(object.state.resource));
  stage.scatter(1, 5 * MINUTE, () => stage.change(byHand));
  if (random.chance(0.5)) world.after(SECOND, () => east.upgrade());
  else stage.outage(east, { fault: 'not-served' }, random.pick([4 * SECOND, 2 * MINUTE]));
  await world.settle();
  await stage.sync();
};

/** An object is written between every read and every patch, and now and then enters its create window. */
export const busyObject: Scenario = async (stage) => {
  const { random, world } = stage;
  const object = stage.object(stage.cluster('east'), 'queue');
  await stage.sync();

  world.faults = { ...NO_FAULTS, conflict: 1 };
  const event = stage.change(object.state.resource);
  const creates = random.chance(0.5);
  if (creates) stage.scatter(1, 200, () => object.update({ creating: true }));
  world.after(5 * SECOND, () => object.update({ creating: false }));
  await world.settle();
  if (!creates) stage.expectAtOnce(9, object, event);
};

/** An event comes again after its nudge was sent, and the copy meets a long outage and a queue that repeats itself. */
export const lateCopy: Scenario = async (stage) => {
  const { world, stack } = stage;
  const object = stage.object(stage.cluster('east'), 'queue');
  await stage.sync();

  const event = stage.change(object.state.resource);
  await world.settle();
  stage.outage(object.cluster, { fault: 'unreachable' }, 90 * MINUTE);
  for (let copy = 0; copy < 3; copy++) stack.events.send(event.body);
  stage.suffer({ repeat: 0.15 }, 90 * MINUTE);
  await world.settle();
};

/** A worker's cluster is down, and the hub keeps crashing, so the worker's reports come late and more than once. */
export const lateReports: Scenario = async (stage) => {
  const { world, stack } = stage;
  const object = stage.object(stage.cluster('east', { worker: true }), 'queue');
  await stage.sync();

  stage.outage(object.cluster, { fault: 'unauthenticated' }, 10 * MINUTE);
  stage.change(object.state.resource);
  for (const queue of stack.queues()) queue.visibilityTimeout = 5 * SECOND;
  stage.suffer({ crash: 0.1, repeat: 0.2 }, 10 * MINUTE);
  await world.settle();
};
