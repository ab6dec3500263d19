/** What a change of an object does to the decision on its poll. */

import type { Entry } from '../table/inventory.ts';
import { comingPollOf, hasOrGetsLongPoll, isLeftOut, longPollOf } from './entries.ts';

/** An object's entry as it is stored, and as discovery has just seen it. */
interface EntryChange {
  readonly before?: Entry;
  readonly after?: Entry;
}

/**
 * Carries the stored decision over to an object's new entry. If the annotation has changed, whether by our patch or by
 * someone else's, the decision takes on its value, so that no change counts as under way.
 */
export function withDecision(before: Entry | undefined, after: Entry): Entry {
  if (!before?.decided) return after;
  // A restore makes a new object with the same annotation, which is still this stack's to take back.
  if (before.target.uid !== after.target.uid)
    return hasOrGetsLongPoll(after) ? { ...after, decided: { interval: longPollOf(after), at: 0 } } : after;
  const interval = before.poll === after.poll ? before.decided.interval : longPollOf(after);
  const asDecided = interval === before.decided.interval;
  // Once an object that the settings leave out has its short poll back, its decision is dropped. Any later long poll is
  // then another stack's, which lets one stack hand objects over to another.
  if (isLeftOut(after) && interval === undefined && longPollOf(after) === undefined) return after;
  return { ...after, decided: asDecided ? before.decided : { ...before.decided, interval } };
}

const differsInCover = ({ before, after }: EntryChange): boolean =>
  before?.ownCover !== after?.ownCover ||
  before?.gap !== after?.gap ||
  before?.readySince !== after?.readySince ||
  before?.frozen !== after?.frozen;

export const differsInPollFacts = (change: EntryChange): boolean =>
  differsInCover(change) || change.before?.poll !== change.after?.poll;

/**
 * Whether a change may have cost an object its right to a long poll, so that discovery has to mark it for the review.
 * Our own patch, landing as it was decided, is no such change.
 */
export function needsReview(change: EntryChange, hasOtherRoutes: boolean): boolean {
  const { before, after } = change;
  if (!hasOrGetsLongPoll(after)) return false;
  const surprising = before?.poll !== after?.poll && longPollOf(after) !== comingPollOf(before);
  return surprising || hasOtherRoutes || differsInCover(change);
}
