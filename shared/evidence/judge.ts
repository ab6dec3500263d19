/**
 * Decides what explains a correction, which is a write to the cloud by a controller's registered role. No I/O.
 *
 * Say that a controller writes to a queue at 10:00. If an outside event, a nudge or an edit of the object came within
 * `timing.explainsFor` before that, the write is explained. If nothing did, a poll has found drift that events missed.
 * Discovery dates an edit only to between two syncs, so an edit can hide a correction that came just before it.
 */
import { DAY, SECOND } from '../clock.ts';
import type { Timing } from '../config/schema.ts';
import type { Activity, CorrectionCause } from '../model/activity.ts';
import { parseToken } from '../model/token.ts';
import type { DeliveryRecord } from '../table/deliveries.ts';
import type { ChangeEntry, Verdict } from '../table/journal.ts';
import type { Cause } from '../table/schedules.ts';

/** The longest that a controller is taken to go without a poll. ACK's default is ten hours. */
export const LONGEST_POLL = DAY;

/** CloudTrail and Kubernetes give their times in whole seconds. */
const RESOLUTION = SECOND;

export type Correction = Pick<ChangeEntry, 'changedAt' | 'arrivedAt'>;

/** What is known of one of a correction's targets. */
export interface Evidence {
  readonly shadow: boolean;
  readonly priorWriteAt?: number;
  /** Its recent outside events, oldest first. */
  readonly events: readonly Cause[];
  /** Older events than these have been dropped. */
  readonly eventsCutShort: boolean;
  readonly deliveries: readonly DeliveryRecord[];
  /** It is gone, or is being deleted. */
  readonly deleted: boolean;
  readonly activity?: Activity;
}

/** The latest that something can have happened and still have caused the write. */
export const latestCause = ({ changedAt, arrivedAt }: Correction, { clockMargin }: Timing): number =>
  Math.min(changedAt + RESOLUTION + clockMargin, arrivedAt);

/**
 * The earliest arrival of an event that can explain the write. In shadow mode nothing is nudged, so a controller acts
 * only at its next poll, up to a day later. An event from before the controller's previous write has been acted on
 * already.
 */
function earliestEvent({ changedAt }: Correction, { shadow, priorWriteAt = 0 }: Evidence, timing: Timing): number {
  const recent = changedAt - timing.explainsFor;
  return shadow ? Math.min(recent, Math.max(changedAt - LONGEST_POLL, priorWriteAt)) : recent;
}

function byEvent(write: Correction, known: Evidence, timing: Timing): Verdict | undefined {
  const earliest = earliestEvent(write, known, timing);
  // An event may arrive after the write that it caused, so it goes by when its change was made.
  const latest = write.changedAt + RESOLUTION + timing.clockMargin;
  const event = known.events.find(
    ({ arrivedAt, changedAt = arrivedAt }) => arrivedAt >= earliest && changedAt <= latest,
  );
  return event && { by: 'event', lead: Math.max(write.changedAt - event.arrivedAt, 0) };
}

function byOther(
  write: Correction,
  { deliveries, deleted, activity }: Evidence,
  timing: Timing,
): CorrectionCause | undefined {
  const latest = latestCause(write, timing);
  const overlaps = (from: number, until = from): boolean =>
    from <= latest && until >= write.changedAt - timing.explainsFor;
  if (deleted) return 'deletion';
  if (activity?.createdAt !== undefined && overlaps(activity.createdAt, activity.createdAt + RESOLUTION))
    return 'creation';
  const edit = activity?.edits?.find(({ from, until }) => overlaps(from, until));
  if (edit) return edit.of === 'spec' ? 'spec-change' : 'poll-change';
  const sent = deliveries.filter(({ outcome }) => outcome === 'sent');
  return sent.some(({ token, at }) => overlaps(parseToken(token)?.writtenAt ?? at)) ? 'nudge' : undefined;
}

/**
 * What explains the write for any of its targets. An event is preferred, since its lead over the write is the time that
 * a nudge saves.
 */
export function explain(write: Correction, targets: readonly Evidence[], timing: Timing): Verdict | undefined {
  const [event] = targets.flatMap((known) => byEvent(write, known, timing) ?? []);
  const [by] = targets.flatMap((known) => byOther(write, known, timing) ?? []);
  return event ?? (by && { by });
}

/** Whether so many events have come since the write that one which explained it may have been dropped. */
export const hasForgotten = (
  { changedAt }: Pick<Correction, 'changedAt'>,
  { events, eventsCutShort }: Pick<Evidence, 'events' | 'eventsCutShort'>,
): boolean =>
  // The event that scheduled the last nudge is kept however old it is, so the second tells how far back they go.
  eventsCutShort && (events[1]?.arrivedAt ?? 0) > changedAt;
