/**
 * Decides what explains a change in an object's status. No I/O.
 *
 * The hard case is a controller whose role is not registered. Its poll finds drift, and its correction is then an event
 * like any other, made in the same second as the status changed:
 *
 *   unannounced    drift (no event) ... poll, correction ... the correction's event
 *   announced      drift ... poll, correction ... the drift's event, late ... the correction's event
 *
 * So where the change has been undone, the events of one caller are taken to be the controller's, and explain nothing.
 */
import { SECOND } from '../clock.ts';
import type { Timing } from '../config/schema.ts';
import type { CorrectionCause } from '../model/activity.ts';
import type { StatusChange } from '../model/observation.ts';
import type { Entry } from '../table/inventory.ts';
import type { Cause } from '../table/schedules.ts';
import { wasUndone } from './digests.ts';
import { LONGEST_POLL } from './judge.ts';

/**
 * A woken controller may be busy, or its update slow. So its first change of status may come this many times
 * `timing.explainsFor` after the waking.
 */
const PATIENCE = 6;

/** What is known of the object. */
export interface StatusEvidence {
  readonly entry: Entry;
  /** Its recent outside events. */
  readonly events: readonly Cause[];
  /** The last write by a registered controller role. */
  readonly ownWrite?: Cause;
  readonly hasControllerRole: boolean;
}

const madeAt = ({ changedAt, arrivedAt }: Cause): number => Math.min(changedAt ?? arrivedAt, arrivedAt);

/** Whether the change can be the controller's response to being woken at this time. */
function mayAnswer({ from, previous }: StatusChange, wokenAt: number, { explainsFor }: Timing): boolean {
  const hasShownNothing = (previous?.until ?? 0) < wokenAt;
  return from - wokenAt <= explainsFor * (hasShownNothing ? PATIENCE : 1);
}

/**
 * Whether an event from before the last sync can still explain the change. If no nudge followed the event, as in shadow
 * mode, the status shows it only at the next poll.
 */
function isStillDue(change: StatusChange, { arrivedAt }: Cause, timing: Timing): boolean {
  const { from, previous, nudgedAt = 0 } = change;
  if (from - arrivedAt <= timing.explainsFor) return true;
  if (from - arrivedAt > LONGEST_POLL || (previous?.from ?? 0) > arrivedAt) return false;
  return nudgedAt < arrivedAt || mayAnswer(change, nudgedAt, timing);
}

function byEvent(change: StatusChange, known: StatusEvidence, timing: Timing): boolean {
  const { entry, events, ownWrite, hasControllerRole } = known;
  // CloudTrail gives whole seconds, so a call that was made after the last sync began can seem to be from before it.
  const isEarlier = (cause: Cause): boolean => madeAt(cause) + SECOND + timing.clockMargin < change.from;
  const causes = [...events, ...(ownWrite ? [ownWrite] : [])].filter(
    (cause) => madeAt(cause) <= change.until + timing.clockMargin,
  );
  if (causes.some((cause) => isEarlier(cause) && isStillDue(change, cause, timing))) return true;

  const meanwhile = causes.filter((cause) => !isEarlier(cause));
  if (!wasUndone(change, entry.observed?.digests ?? '')) return meanwhile.length > 0;
  const outside = meanwhile.filter((cause) => cause !== ownWrite);
  // A service's own events name no caller, and are never the controller's.
  if (hasControllerRole || outside.some(({ principal }) => principal === undefined)) return outside.length > 0;
  // The correction may have been made after this sync, so every caller since the last one counts.
  const callers = new Set(events.filter((cause) => !isEarlier(cause)).map(({ principal }) => principal));
  return outside.length > 0 && callers.size > 1;
}

export function explainStatus(
  change: StatusChange,
  known: StatusEvidence,
  timing: Timing,
): CorrectionCause | undefined {
  const { from, nudgedAt } = change;
  const { createdAt, edits = [], frozen } = known.entry;
  const isRecent = (at: number | undefined): boolean => at !== undefined && from - at <= timing.explainsFor;
  if (byEvent(change, known, timing)) return 'event';
  // `nudgedAt` comes from the version of the object that showed the change. A later nudge explains nothing, since the
  // controller's own correction may have caused it.
  if (isRecent(nudgedAt)) return 'nudge';
  const earlier = edits.filter((edit) => edit.from <= from);
  if (earlier.some((edit) => edit.of === 'spec' && mayAnswer(change, edit.until, timing))) return 'spec-change';
  if (earlier.some((edit) => isRecent(edit.until))) return 'poll-change';
  if (isRecent(createdAt)) return 'creation';
  return frozen === 'deleting' ? 'deletion' : undefined;
}
