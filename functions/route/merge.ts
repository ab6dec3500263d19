/**
 * The protocol that turns a target's events into few nudges, and never loses the last change:
 *
 *   events   x  x x  x        x                 (quiet)      x
 *   nudges   |-- gap --|---- 2 gaps ----|                    |
 *
 * Each target has a schedule, which holds when its last nudge is due, the gap to the next, and its recent events (the
 * causes). An event either merges into a nudge that is certain to start after it, or schedules one and has to queue it.
 * An event that is among the causes already is a duplicate.
 */

import type { Timing } from '../../shared/config/schema.ts';
import { NO_GAP, nextGap } from '../../shared/delivery/gap.ts';
import { LIMITS } from '../../shared/limits.ts';
import type { Hit } from '../../shared/model/hit.ts';
import type { RouteOutcome } from '../../shared/model/outcomes.ts';
import type { Cause, Schedule } from '../../shared/table/schedules.ts';

export const UNSCHEDULED: Schedule = { revision: 0, ...NO_GAP, causes: [] };

export interface Merge {
  readonly outcome: Exclude<RouteOutcome, 'own-write'>;
  /** If there is nothing to record, this is the same object that was passed in. */
  readonly schedule: Schedule;
  /** The cause whose nudge must be queued, once the schedule is recorded. */
  readonly send?: Cause;
  readonly looping?: boolean;
}

export const causeOf = ({ change, via }: Hit, outcome: RouteOutcome, now: number, due?: number): Cause => ({
  id: change.id,
  action: change.action,
  principal: change.principal,
  session: change.session,
  changedAt: change.time,
  arrivedAt: now,
  outcome,
  due,
  via,
});

export function merge(schedule: Schedule, hit: Hit, now: number, timing: Timing): Merge {
  const { change } = hit;
  const scheduler = schedule.causes.find(({ id }) => id === schedule.scheduledBy);
  const known = schedule.causes.find(({ id }) => id === change.id);
  if (known) {
    // Its first delivery may have crashed between recording and sending. The token makes a second message harmless.
    const send = known.urgent ? known : scheduler;
    return { outcome: 'duplicate', schedule, send };
  }

  if (change.urgent) {
    const send = { ...causeOf(hit, 'scheduled', now, now), urgent: true };
    return { outcome: 'scheduled', schedule: withCause(schedule, send), send };
  }

  // Without the margin, a faster clock than ours could already have sent the nudge that we count on.
  if (schedule.dueAt > now + timing.clockMargin) {
    // The first event by another key or caller queues that nudge again. The scheduling event may have crashed and then
    // lose its route, or its caller may have a backlog that this caller must not wait behind.
    const isNew = !schedule.causes.some(({ due, via, urgent }) => due === schedule.dueAt && via === hit.via && !urgent);
    const merged = withCause(schedule, causeOf(hit, 'merged', now, schedule.dueAt));
    return { outcome: 'merged', schedule: merged, send: isNew ? scheduler : undefined };
  }

  const { dueAt, gap, looping } = nextGap(schedule, now, timing);
  const send = causeOf(hit, 'scheduled', now, dueAt);
  return {
    outcome: 'scheduled',
    schedule: withCause({ ...schedule, dueAt, gap, scheduledBy: change.id }, send),
    send,
    looping,
  };
}

/** The scheduling event is never dropped: its redelivery would merge, and no one would queue the nudge. */
function withCause(schedule: Schedule, cause: Cause): Schedule {
  const causes = [...schedule.causes, cause];
  if (causes.length <= LIMITS.causesPerTarget) return { ...schedule, causes };
  const oldest = causes.findIndex(({ id }) => id !== schedule.scheduledBy);
  return { ...schedule, causes: causes.toSpliced(oldest, 1) };
}
