/** Guarantee 11: events are lost for a while, and sweeps make up for them. */
import { HOUR, MINUTE } from '../../../shared/clock.ts';
import { SIGNAL_INTERVAL } from '../../../shared/model/feed.ts';
import { ACCOUNT, REGION } from '../../fixtures/events/builders.ts';
import { regionOf } from '../world/cloud.ts';
import { deployment } from '../world/stack.ts';
import type { Scenario, Stage } from './stage.ts';

/** Small, so that a sweep of a few objects has to wait for its budgets. */
const SMALL_BUDGETS = deployment({ budgets: { cluster: { nudges: 2, per: '10s' } } });

const SLOW_BUDGET = deployment({ budgets: { service: { nudges: 1, per: '4m' } } });

const REGIONS = [REGION, 'us-east-1'];

/** Objects on two feeds, since Route 53 reports in us-east-1. */
async function fleet(stage: Stage) {
  stage.stack.deploy(SMALL_BUDGETS);
  const clusters = [stage.cluster('east'), stage.cluster('west')];
  const objects = clusters.flatMap((cluster) =>
    (['queue', 'securityGroup', 'record'] as const).flatMap((type) =>
      stage.objects(stage.random.between(1, 4), cluster, type),
    ),
  );
  await stage.sync();
  return objects;
}

/** Runs the hub's schedule and the feeds' signals for a while, except in their gaps. Returns the way to stop sooner. */
export function run(stage: Stage, span: number, regions = REGIONS): () => void {
  const { world, stack, random } = stage;
  const endsAt = world.now + span;
  const cancels = new Map<() => void, () => void>();
  const lost = (cause: string, region?: string) =>
    world.history.feedGaps.some(
      (gap) =>
        gap.cause === cause && (gap.region ?? region) === region && gap.from <= world.now && world.now < gap.until,
    );
  function every(period: number, action: () => void, delay = random.between(0, period)): void {
    if (world.now + delay >= endsAt) return;
    const cancel = world.after(delay, () => {
      every(period, action, period);
      action();
    });
    cancels.set(action, cancel);
  }
  every(MINUTE, () => lost('hub') || stack.sync());
  for (const region of regions) {
    const signalsNow = () => stack.deployed.member({ account: ACCOUNT, region }, world.now);
    const rules = signalsNow().map(({ rule }) => rule);
    const disabled = random.pick(rules.filter((rule) => rule !== 'heartbeat'));
    for (const [index, rule] of rules.entries()) {
      const causes = ['hub', 'forwarding', rule !== 'heartbeat' && 'trail', rule === disabled && 'rule'];
      const isLost = () => causes.some((cause) => lost(cause, region));
      every(SIGNAL_INTERVAL, () => isLost() || stage.send((id) => ({ ...signalsNow()[index].event, id })));
    }
  }
  return () => {
    for (const cancel of cancels.values()) cancel();
  };
}

export function gap(
  { world }: Stage,
  cause: 'forwarding' | 'trail' | 'rule' | 'hub',
  region: string | undefined,
  delay: number,
  span: number,
) {
  const from = world.now + delay;
  world.history.feedGaps.push({ cause, region, from, until: from + span });
}

/** One feed drops its events, or those of one rule, for three hours. Its targets are swept hourly and once more, and no others are. */
export const silence: Scenario = async (stage) => {
  const { random, world } = stage;
  const objects = await fleet(stage);
  const [cause, region] = [random.pick(['forwarding', 'trail', 'rule']), random.pick(REGIONS)];
  gap(stage, cause, region, 10 * MINUTE, 3 * HOUR);
  run(stage, 3.75 * HOUR);
  await world.settle();
  for (const object of objects) stage.expectPatches(11, object, regionOf(object.type) === region ? 3 : 0);
};

/** A feed drops its events for too short a time to turn silent, but for long enough to lose a signal. */
export const briefLoss: Scenario = async (stage) => {
  const { random, world } = stage;
  const objects = await fleet(stage);
  const [cause, region] = [random.pick(['forwarding', 'trail', 'rule']), random.pick(REGIONS)];
  gap(stage, cause, region, 6 * MINUTE, random.between(5 * MINUTE, 10 * MINUTE));
  run(stage, 35 * MINUTE);
  await world.settle();
  for (const object of objects.filter(({ type }) => regionOf(type) !== region)) stage.expectPatches(11, object, 0);
};

/** A feed returns while functions crash and calls fail. */
export const troubledReturn: Scenario = async (stage) => {
  const { random, world } = stage;
  const east = stage.cluster('east');
  for (const type of ['queue', 'securityGroup'] as const) stage.objects(2, east, type);
  await stage.sync();
  // With one rule off, a single signal has to ask for the sweep, and no other makes up for its failure.
  gap(stage, 'rule', REGION, 5 * MINUTE, 18 * MINUTE);
  world.after(23 * MINUTE, () => stage.injectFaults(random.between(5, 8) * MINUTE));
  run(stage, 45 * MINUTE);
  await world.settle();
};

/** The hub stops, and with it every feed. One sweep makes up for all of them. */
export const hubGap: Scenario = async (stage) => {
  const { random, world } = stage;
  const objects = await fleet(stage);
  const span = random.between(20 * MINUTE, 3 * HOUR);
  gap(stage, 'hub', undefined, 6 * MINUTE, span);
  run(stage, span + 30 * MINUTE);
  await world.settle();
  for (const object of objects) stage.expectPatches(11, object, 1);
  const sweeps = world.history.logs.filter(({ message }) => message === 'sweep started').length;
  stage.expect(11, sweeps === 1, `one gap in the hub started ${sweeps} sweeps`);
};

/** A feed returns again and again, faster than its budget lets a sweep through. Each target waits once. */
export const flapping: Scenario = async (stage) => {
  const { world, stack } = stage;
  stack.deploy(SLOW_BUDGET);
  stage.objects(12, stage.cluster('east'), 'queue');
  await stage.sync();
  for (let round = 0; round < 5; round++) gap(stage, 'forwarding', REGION, (6 + 25 * round) * MINUTE, 19 * MINUTE);
  run(stage, 140 * MINUTE);
  await world.settle();
  stage.expect(9, world.history.mostWakeUps <= 1, 'sweeps piled up for one target');
};
