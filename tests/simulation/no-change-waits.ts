/**
 * The oracle of guarantee 12. It knows the cloud's changes, when controllers look, and the patches. It reads no log, no
 * item and no message, and does not know what has failed, so no fault can excuse anything.
 */
import { HOUR } from '../../shared/clock.ts';
import type { Stage } from './scenarios/stage.ts';
import type { Change } from './world/history.ts';
import { type Managed, POLL_ANNOTATION } from './world/managed.ts';
import { stamp } from './world/world.ts';

/** The time that the tightest budget takes to nudge each object once. Route 53 and IAM allow two a second. */
function passOf({ world, stack }: Stage): number {
  const { cluster, service, owner, services } = stack.deployed.config.budgets;
  const { objects } = world.history;
  const timeFor = (count: number, { nudges, per }) => Math.ceil(count / nudges) * per;
  return Math.max(
    ...[cluster, service, { nudges: 2, per: 1000 }, ...Object.values(services)].map((budget) =>
      timeFor(objects.length, budget),
    ),
    timeFor(objects.filter(({ state }) => state.owner).length, owner),
  );
}

/** The spans in which nobody is meant to wake an object: an operator's pause, its own, and its creation. */
function pausesOf({ states, cluster, world }: Managed) {
  const own = states.flatMap(({ at, state }, index) =>
    state.paused || state.creating ? { from: at, until: states[index + 1]?.at ?? Number.POSITIVE_INFINITY } : [],
  );
  const byOperator = world.history.operatorPauses.filter((pause) => pause.cluster === cluster.name);
  return [...own, ...byOperator].sort((a, b) => a.from - b.from);
}

/** A pause that comes before the time is up starts it afresh when it ends. */
function deadlineOf(stage: Stage, object: Managed, { at }: Change): number {
  const allowed = HOUR + passOf(stage);
  return pausesOf(object).reduce(
    (deadline, { from, until }) => (from <= deadline ? Math.max(deadline, until + allowed) : deadline),
    at + allowed,
  );
}

/** Each change to an object that kubenudge has given a long poll, with when its controller looks at it. */
export function* changesUnderLongPolls(stage: Stage) {
  const { objects, changes } = stage.world.history;
  for (const object of objects) {
    const grantedAt = object.states.find(({ state }) => state.poll?.by === 'kubenudge')?.at;
    if (grantedAt === undefined || object.state.deleted) continue;
    for (const change of changes) {
      if (change.at < grantedAt || change.resource !== object.state.resource) continue;
      yield { object, change, seenAt: object.firstLookAfter(change.at), deadline: deadlineOf(stage, object, change) };
    }
  }
}

export function* noChangeWaitsForALongPoll(stage: Stage): Iterable<string> {
  for (const { object, change, seenAt, deadline } of changesUnderLongPolls(stage)) {
    if (seenAt <= deadline) continue;
    yield `${object.id} changed at ${stamp(change.at)}, and was reconciled at ${stamp(seenAt)}, not by ${stamp(deadline)}`;
  }
  for (const { object, annotation, found, startedAt } of stage.world.history.patches) {
    if (annotation === POLL_ANNOTATION && found.poll?.by === 'user')
      yield `a user's interval on ${object.id} was changed at ${stamp(startedAt)}`;
  }
}
