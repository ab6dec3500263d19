/** Guarantees 4 and 6: much work in one place, and a bystander in another. */
import { sumBy } from 'es-toolkit';
import { HOUR, MINUTE, SECOND } from '../../../shared/clock.ts';
import { OUTAGES } from '../world/cluster.ts';
import type { Managed } from '../world/managed.ts';
import { deployment } from '../world/stack.ts';
import type { Scenario, Stage } from './stage.ts';

/** Small budgets, so that a small backlog outlasts a permit many times over. */
const SMALL_BUDGETS = deployment({
  budgets: { cluster: { nudges: 2 }, owner: { nudges: 1, per: '30s' }, services: { route53: { nudges: 1 } } },
});

const ONE_AT_A_TIME = deployment({ budgets: { service: { nudges: 1 } } });
const BRIEF_CHECKS = deployment({ budgets: { owner: { nudges: 1, per: '1m' } }, timing: { checkFor: '1m' } });

/** Changes a quiet object some time from now, and returns the check that it was nudged at once. */
function bystander(stage: Stage, object: Managed, from: number, until: number) {
  let event;
  stage.world.after(stage.random.between(from, until), () => {
    event = stage.change(object.state.resource);
  });
  return (guarantee: number, allowance?: number) => stage.expectAtOnce(guarantee, object, event, allowance);
}

/** A backlog in one service or under one owner drains within its budget and delays no one else. */
export const backlog: Scenario = async (stage) => {
  const { random, world, stack } = stage;
  stack.deploy(SMALL_BUDGETS);
  const east = stage.cluster('east');
  const crowd = random.chance(0.5)
    ? stage.objects(random.between(12, 20), east, 'record')
    : stage.objects(random.pick([5, 5, 35]), east, 'securityGroup', { owner: 'composite' });
  const instance = stage.object(east, 'instance');
  await stage.sync();

  stage.changeAll(crowd);
  const expectAtOnce = bystander(stage, instance, SECOND, 8 * SECOND);
  await world.settle();
  expectAtOnce(4);
  for (const object of crowd) stage.expectPatches(4, object, 1);
  stage.expect(4, !world.history.tally.has('redeliveries'), 'waiting for a budget used up a delivery');
};

/** Checks that wait for their budget until past their time bound still get their nudge. */
export const lateChecks: Scenario = async (stage) => {
  const { random, world, stack } = stage;
  stack.deploy(BRIEF_CHECKS);
  const crowd = stage.objects(random.between(2, 4), stage.cluster('east'), 'instance', { owner: 'composite' });
  await stage.sync();

  for (const { state } of crowd) state.resource.busyUntil = world.now + random.between(1, 5) * MINUTE;
  stage.changeAll(crowd);
  await world.settle();

  const last = new Map();
  for (const { message, fields } of world.history.logs) {
    if (message !== 'nudge') continue;
    const expiredWaiting = fields.outcome === 'expired' && last.get(fields.target) === 'paced';
    stage.expect(4, !expiredWaiting, `a check of ${fields.target} expired while it waited for a budget`);
    last.set(fields.target, fields.outcome);
  }
};

/** Backlogs that compete for all three budgets, under faults, and that an outage or a pause bunches up. */
export const contention: Scenario = async (stage) => {
  const { random, world, stack } = stage;
  stack.deploy(SMALL_BUDGETS);
  const east = stage.cluster('east');
  const crowds = [
    stage.objects(random.between(2, 14), east, 'record'),
    stage.objects(random.between(2, 22), east, 'securityGroup'),
    stage.objects(4, east, random.pick(['record', 'securityGroup']), { owner: 'composite' }),
  ];
  await stage.sync();

  if (random.chance(0.5)) stage.injectFaults(MINUTE);
  for (const crowd of crowds) stage.scatter(1, SECOND, () => stage.changeAll(crowd));
  stage.scatter(random.between(0, 1), 5 * SECOND, () => stage.outage(east, random.pick(OUTAGES), 15 * SECOND));
  stage.scatter(random.between(0, 1), 5 * SECOND, () => stage.pause(east, 15 * SECOND));
  await world.settle();
  await stage.sync(6 * MINUTE);
};

/** A cluster or one kind fails with work queued. The rest share its budget and carry on, and it drains by itself. */
export const outage: Scenario = async (stage) => {
  const { random, world, stack } = stage;
  stack.deploy(ONE_AT_A_TIME);
  const east = stage.cluster('east');
  const type = random.pick([undefined, 'securityGroup']);
  const crowd = stage.objects(random.between(3, 8), east, 'securityGroup');
  const healthy = stage.object(type ? east : stage.cluster('west'), 'instance');
  await stage.sync();

  // Throttling and credentials concern a whole cluster, never one kind.
  const how = random.pick(OUTAGES.filter(({ fault }) => !type || fault === 'unreachable' || fault === 'denied'));
  // The hub learns from a worker's next round that its cluster is failing.
  const noticed = east.worker ? 35 * SECOND : 0;
  stage.outage(east, { ...how, type }, noticed + MINUTE);
  east.worker?.sync();
  stack.nudges.send('not a nudge');
  world.after(noticed, () => stage.changeAll(crowd));
  if (random.chance(0.5)) world.after(noticed + random.between(0, 5 * SECOND), () => stage.changeAll(crowd));
  // Only a patch shows that patches are refused, so each nudge's first attempt is charged.
  const expectAtOnce = bystander(stage, healthy, noticed + (how.only ? 40 * SECOND : SECOND), noticed + 50 * SECOND);
  world.after(noticed + 55 * SECOND, () => {
    const windows = stack.items().filter(({ pk }) => pk.startsWith('budget#service/'));
    const spent = sumBy(windows, ({ count }) => count);
    stage.expect(6, !!how.only || spent <= 1, `nudges that could not be read spent ${spent - 1} of a shared budget`);
  });
  await world.settle();
  expectAtOnce(6);
  for (const object of crowd) stage.expectPatches(6, object, 1);
};

/** An outage of hours needs no operator. One of more than a day ends in the dead-letter queue. */
export const longOutage: Scenario = async (stage) => {
  const { random, world } = stage;
  const object = stage.object(stage.cluster('east'), 'queue');
  await stage.sync();

  const hours = random.pick([2, 2, 2, 23.9, 24.5]);
  // It may be found in the create window both before the outage and after it.
  object.update({ creating: random.chance(0.5) });
  stage.change(object.state.resource);
  world.after(object.state.creating ? 5 * SECOND : 0, () => {
    stage.outage(object.cluster, random.pick(OUTAGES.filter(({ only }) => !only)), hours * HOUR);
    world.after(SECOND, () => object.update({ creating: false }));
    world.after(hours * HOUR, () => object.update({ creating: true }));
    world.after(hours * HOUR + 6 * MINUTE, () => object.update({ creating: false }));
  });
  await world.settle();
  stage.expectPatches(6, object, hours < 24 ? 1 : 0);
  stage.expect(6, world.history.deadLetters.length === (hours < 24 ? 0 : 1), `wrong dead letters after ${hours} h`);
};
