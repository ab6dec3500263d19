/** Guarantee 11 where history can be read: a lost event is recovered, and wakes only its targets. */
import { HOUR, MINUTE, SECOND } from '../../../shared/clock.ts';
import { REGION } from '../../fixtures/events/builders.ts';
import { changeEvent, type Resource } from '../world/cloud.ts';
import type { Managed } from '../world/managed.ts';
import { deployment } from '../world/stack.ts';
import { stamp } from '../world/world.ts';
import { gap, run } from './feeds.ts';
import type { Scenario, Stage } from './stage.ts';

/** The settings that users get. */
export const WITH_HISTORY = deployment({ timing: { historyEvery: '15m' } });

/** A change whose event never comes. History keeps its call, and shows it after `delay`, by default up to 15 minutes. */
export function lose({ world, stack }: Stage, resource: Resource, delay?: number): void {
  const id = `lost-${world.history.changes.length}`;
  world.trace?.(`${id} changes ${resource.id}, and its event is lost`);
  world.history.changes.push({ resource, at: world.now });
  stack.cloudTrail.record(changeEvent(id, [resource]), delay);
}

/** Loses a change to each object at some time in a span. Returns the check that each then got one nudge, in time. */
function loseEach(stage: Stage, objects: readonly Managed[], from: number, until: number, within: number) {
  const { world, random } = stage;
  const losses = objects.map((object) => {
    const after = random.between(from, until);
    // The extremes are where a protocol breaks.
    const delay = random.pick([0, 15 * MINUTE - 5 * SECOND, undefined]);
    world.after(after, () => lose(stage, object.state.resource, delay));
    return { object, at: world.now + after };
  });
  return () => {
    for (const { object, at } of losses) {
      const inTime = object.patches.some(({ startedAt }) => startedAt >= at && startedAt <= at + within);
      stage.expect(11, inTime, `${object.id} was not nudged by ${stamp(at + within)} for its lost change`);
      stage.expectPatches(11, object, 1);
    }
  };
}

async function fleet(stage: Stage) {
  stage.stack.deploy(WITH_HISTORY);
  const east = stage.cluster('east');
  const [lost, heard, quiet] = [4, 2, 2].map((count) => stage.objects(count, east, 'queue'));
  await stage.sync();
  return { east, lost, heard, quiet };
}

/** A live feed loses single events. The other feed's history cannot be read, which delays nothing. */
export const lostEvent: Scenario = async (stage) => {
  const { world, stack, random } = stage;
  const { east, lost, heard, quiet } = await fleet(stage);
  const record = stage.object(east, 'record');
  stack.cloudTrail.faults.set('us-east-1', random.pick(['no-role', 'throttled', 'hung']));
  const check = loseEach(stage, lost, 7 * MINUTE, 40 * MINUTE, 35 * MINUTE);
  for (const { state } of heard) stage.scatter(1, 40 * MINUTE, () => stage.change(state.resource));
  run(stage, 76 * MINUTE);
  await world.settle();
  check();
  for (const object of heard) stage.expectPatches(11, object, 1);
  for (const object of [...quiet, record]) stage.expectPatches(11, object, 0);
};

/** A feed loses all its events for a while. History is read up to the present, and no sweep follows. */
export const recoveredGap: Scenario = async (stage) => {
  const { world, random } = stage;
  const { lost, heard, quiet } = await fleet(stage);
  const [from, span] = [25 * MINUTE, random.between(10 * MINUTE, 0.5 * HOUR)];
  gap(stage, random.pick(['forwarding', 'trail']), REGION, from, span);
  world.history.feedGaps.at(-1).hasHistory = true;
  const check = loseEach(stage, lost, from, from + span, 20 * MINUTE);
  run(stage, from + span + 30 * MINUTE);
  await world.settle();
  check();
  for (const object of [...heard, ...quiet]) stage.expectPatches(11, object, 0);
};
