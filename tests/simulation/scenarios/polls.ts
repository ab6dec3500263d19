/** Guarantee 12: objects get long polls, and lose their cover in every way. */
import { MINUTE, SECOND } from '../../../shared/clock.ts';
import { ACCOUNT, REGION } from '../../fixtures/events/builders.ts';
import { regionOf } from '../world/cloud.ts';
import type { Managed, State } from '../world/managed.ts';
import { deployment } from '../world/stack.ts';
import { NO_FAULTS } from '../world/world.ts';
import { gap, run } from './feeds.ts';
import type { Scenario, Stage } from './stage.ts';

const polls = { after: '3m' };
const SMALL_BUDGETS = deployment({ polls, budgets: { cluster: { nudges: 2, per: '10s' } } });
const SOON_WITHDRAWN = deployment({ polls: { ...polls, withdrawAfter: '40m' } });
const SLOW_BUDGET = deployment({ polls, budgets: { owner: { nudges: 1, per: '1m' } } });

/** Covered objects in a managed cluster. Route 53 reports in us-east-1, so they depend on two feeds. */
async function fleet(stage: Stage, deployed: typeof SLOW_BUDGET, { queues, records, owner = undefined }) {
  stage.stack.deploy(deployed);
  const cluster = stage.cluster('east');
  const state = { owner, ready: { status: true, since: stage.world.now } };
  const objects = [
    ...stage.objects(queues, cluster, 'queue', state),
    ...stage.objects(records, cluster, 'record', state),
  ];
  await stage.sync();
  await stage.managePolls(cluster, true);
  return { cluster, objects };
}

/** Does something to one of the objects, and most things it undoes a little later. */
function disturb(stage: Stage, objects: Managed[]): void {
  const { world, random } = stage;
  const object = random.pick(objects);
  function forAWhile(change: State, undo: () => State): void {
    object.update(change);
    world.after(random.between(5 * SECOND, 8 * MINUTE), () => {
      object.update(undo());
      object.wake();
    });
  }
  /** A change in the cloud has its event. Without one it would be unannounced, and rightly end the object's cover. */
  function announced(change: State): State {
    stage.change(object.state.resource);
    return change;
  }
  const ready = (status: boolean) => announced({ ready: { status, since: world.now } });
  random.pick([
    () => object.update({ readsSecret: true }),
    () => forAWhile({ readsSecret: true }, () => ({ readsSecret: false })),
    () => forAWhile(ready(false), () => ready(true)),
    () => forAWhile({ paused: true }, () => ({ paused: false })),
    () => forAWhile(announced({ creating: true }), () => ({ creating: false })),
    () => object.update({ poll: { value: random.pick(['5m', '12h']), by: 'user' } }),
    () => stage.pause(object.cluster, random.between(5 * SECOND, 5 * MINUTE)),
    // A restore from backup makes a new object with the same annotations.
    () => {
      const { cluster, type, state, target } = object;
      object.update({ deleted: true });
      const restored = { ...state, paused: false, creating: false, readsSecret: random.chance(0.5) };
      objects[objects.indexOf(object)] = stage.object(cluster, type, restored, target.name);
    },
  ])();
}

/** Once all is quiet again, every object that is covered must have its long poll. */
function expectLongPolls(stage: Stage, objects: readonly Managed[]): void {
  for (const { id, state } of objects) {
    const isOwed = state.ready.status && !state.readsSecret;
    stage.expect(12, !isOwed || state.poll !== undefined, `${id} is covered, and has no long poll`);
  }
}

/** A feed is silent for an hour and a half. Its objects keep their long polls, and are nudged every ten minutes. */
export const lostFeed: Scenario = async (stage) => {
  const { random, world } = stage;
  const { objects } = await fleet(stage, SMALL_BUDGETS, { queues: 3, records: 2 });
  gap(stage, random.pick(['forwarding', 'trail']), REGION, 12 * MINUTE, 85 * MINUTE);
  world.after(11 * MINUTE, () => expectLongPolls(stage, objects));
  run(stage, 112 * MINUTE);
  await world.settle();
  const [{ from, until }] = world.history.feedGaps;
  for (const object of objects) {
    if (regionOf(object.type) !== REGION) {
      stage.expectPatches(12, object, 1);
      continue;
    }
    const [, ...nudges] = object.patches;
    const times = [from + 8 * MINUTE, ...nudges.map(({ startedAt }) => startedAt)];
    const isRegular = nudges.every((_, index) => times[index + 1] - times[index] < 12 * MINUTE) && times.at(-1) > until;
    stage.expect(12, isRegular, `${object.id} was not nudged every ten minutes until its feed returned`);
    stage.expect(12, nudges.length <= 10, `${object.id} was nudged ${nudges.length} times`);
    stage.expect(
      12,
      nudges.every(({ token }) => token),
      `${object.id} lost its long poll in a short outage`,
    );
  }
};

/** A feed is out for longer than `polls.withdrawAfter`, at a stretch or with short returns. Then standing in ends. */
export const abandonedFeed: Scenario = async (stage) => {
  const { random, world } = stage;
  const { objects } = await fleet(stage, SOON_WITHDRAWN, { queues: 3, records: 0 });
  const flaps = random.chance(0.5);
  if (!flaps) gap(stage, 'forwarding', REGION, 12 * MINUTE, 78 * MINUTE);
  else for (const start of [12, 55]) gap(stage, 'forwarding', REGION, start * MINUTE, 26 * MINUTE);
  const start = world.now;
  run(stage, (flaps ? 80 : 90) * MINUTE);
  await world.settle();
  for (const { id, state, patches } of objects) {
    const withdrawnAt = patches.find(({ token }) => !token)?.startedAt;
    stage.expect(12, !state.poll, `${id} has kept its long poll`);
    stage.expect(12, withdrawnAt > start + 46 * MINUTE, `${id} lost its long poll too soon`);
    const later = patches.filter(
      ({ startedAt, token }) => startedAt > withdrawnAt + 3 * MINUTE && /stand-in/.test(token),
    );
    stage.expect(12, later.length === 0, `${id} was stood in for after its withdrawal`);
  }
};

/** Objects change, a feed falls silent and functions crash. In the end the operator may take all long polls back. */
export const lostCover: Scenario = async (stage) => {
  const { random, world } = stage;
  const { cluster, objects } = await fleet(stage, SMALL_BUDGETS, { queues: 4, records: 2 });
  if (random.chance(0.5)) gap(stage, 'forwarding', REGION, 6 * MINUTE, random.between(18, 26) * MINUTE);
  if (random.chance(0.6))
    world.after(random.between(3, 25) * MINUTE, () => stage.injectFaults(random.between(1, 6) * MINUTE));
  stage.scatter(random.between(2, 10), 30 * MINUTE, () => disturb(stage, objects));
  const ends = random.chance(0.3);
  if (ends) world.after(random.between(5, 40) * MINUTE, () => stage.managePolls(cluster, false));
  run(stage, 55 * MINUTE);
  await world.settle();
  if (!ends) expectLongPolls(stage, objects);
};

/** Objects change while their grants and withdrawals wait for their budget, and outside events come in between. */
export const slowPolls: Scenario = async (stage) => {
  const { random, world } = stage;
  const { objects } = await fleet(stage, SLOW_BUDGET, { queues: 8, records: 0, owner: 'composite' });
  world.after(4 * MINUTE, () => {
    stage.scatter(8, 12 * MINUTE, () => disturb(stage, objects));
    stage.scatter(4, 12 * MINUTE, () => stage.change(random.pick(objects).state.resource));
  });
  run(stage, 70 * MINUTE);
  await world.settle();
  expectLongPolls(stage, objects);
};

/** A kind is so large that its routine reviews are minutes apart. Few of its objects are covered, which keeps this quick. */
export const largeKind: Scenario = async (stage) => {
  const { cluster, objects } = await fleet(stage, SMALL_BUDGETS, { queues: 4, records: 0 });
  stage.objects(1500, cluster, 'queue', { resource: undefined });
  for (const [index, object] of objects.entries())
    stage.world.after((16 + 1.5 * index) * MINUTE, () => object.update({ readsSecret: true }));
  run(stage, 25 * MINUTE);
  await stage.world.settle();
  for (const object of objects) stage.expectPatches(12, object, 2);
};

/** Objects lose their cover one by one while functions crash and calls fail. */
export const troubledWithdrawal: Scenario = async (stage) => {
  const { world } = stage;
  const { objects } = await fleet(stage, SMALL_BUDGETS, { queues: 6, records: 6 });
  world.after(10 * MINUTE, () => {
    stage.injectFaults(12 * MINUTE);
    // With more faults than this, few syncs get as far as their review.
    world.faults = { ...NO_FAULTS, error: 0.02, crash: stage.random.pick([0, 0.002]) };
    for (const object of objects) stage.scatter(1, 11 * MINUTE, () => object.update({ readsSecret: true }));
  });
  run(stage, 32 * MINUTE);
  await world.settle();
};

const AT_ONCE = deployment({ polls: { after: '1ms' }, budgets: { cluster: { nudges: 1, per: '10s' } } });

/** Objects lose their cover while their grants wait or are out, with or without faults. It is short, so it can be played often. */
export const changedMind: Scenario = async (stage) => {
  const { random, world, stack } = stage;
  for (const { event } of AT_ONCE.member({ account: ACCOUNT, region: REGION }, world.now))
    stage.send((id) => ({ ...event, id }));
  stack.sync();
  const { cluster, objects } = await fleet(stage, AT_ONCE, { queues: random.between(2, 3), records: 0 });
  const syncAfter = (delay: number) => world.after(delay, () => stack.sync({ cluster: cluster.name }));
  const isFaulty = random.chance(0.4);
  if (isFaulty) stage.injectFaults(MINUTE);
  syncAfter(3 * SECOND);

  const at = random.between(3 * SECOND, 20 * SECOND);
  world.after(at, () => {
    const object = random.pick(objects);
    random.pick([
      () => object.update({ readsSecret: true }),
      () => object.update({ ready: { status: false, since: world.now } }),
      () => object.update({ poll: { value: '5m', by: 'user' } }),
      () => stage.managePolls(cluster, false),
    ])();
    if (random.chance(0.3)) stage.change(random.pick(objects).state.resource);
  });
  syncAfter(at + random.between(0, 5 * SECOND));
  // A grant that was already out shows only at the next sync, and a worker's sync is reviewed at the tick after it.
  // A crash keeps syncs out for as long as their lease lasts.
  for (const minutes of isFaulty ? [6.5, 7.5, 8.5] : [1, 2]) syncAfter(minutes * MINUTE);
  await world.settle();

  const isManaged = cluster.managed.at(-1).on;
  if (isManaged) expectLongPolls(stage, objects);
  for (const { id, state } of objects) {
    const isCovered = isManaged && state.ready.status && !state.readsSecret;
    stage.expect(12, isCovered || state.poll?.by !== 'kubenudge', `${id} was left with a long poll and no cover`);
  }
};
