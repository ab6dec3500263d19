/** What a change of an object does to the decision on its poll. */

import type { Entry } from '../table/inventory.ts';
import { comingPollOf, hasOrGetsLongPoll, isLeftOut, longPollOf } from './entries.ts';

/** An object's entry as it is stored, and as discovery has just seen it. */
interface Comparison {
  readonly before?: Entry;
  readonly after?: Entry;
}

/** The decision stays with the object. A new annotation settles it, whether that is our patch or someone else's. */
export function withDecision(before: Entry | undefined, after: Entry): Entry {
  if (!before?.decided) return after;
  // A restore makes a new object with the same annotation, which is still this stack's to take back.
  if (before.target.uid !== after.target.uid)
    return hasOrGetsLongPoll(after) ? { ...after, decided: { interval: longPollOf(after), at: 0 } } : after;
  const interval = before.poll === after.poll ? before.decided.interval : longPollOf(after);
  const asDecided = interval === before.decided.interval;
  // Once an object that is left out has its poll back, any long poll that it gets later is another stack's.
  if (isLeftOut(after) && interval === undefined && longPollOf(after) === undefined) return after;
  return { ...after, decided: asDecided ? before.decided : { ...before.decided, interval } };
}

const differsInCover = ({ before, after }: Comparison): boolean =>
  before?.ownCover !== after?.ownCover ||
  before?.gap !== after?.gap ||
  before?.readySince !== after?.readySince ||
  before?.frozen !== after?.frozen;

export const differsInPollFacts = (compared: Comparison): boolean =>
  differsInCover(compared) || compared.before?.poll !== compared.after?.poll;

/** Whether a change may have cost an object its right to a long poll. A patch of ours that lands as decided has not. */
export function needsReview(compared: Comparison, hasOtherRoutes: boolean): boolean {
  const { before, after } = compared;
  if (!hasOrGetsLongPoll(after)) return false;
  const surprising = before?.poll !== after?.poll && longPollOf(after) !== comingPollOf(before);
  return surprising || hasOtherRoutes || differsInCover(compared);
}
