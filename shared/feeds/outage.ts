/** For how long a feed has been out. No I/O: the time is a parameter. */
import { HOUR } from '../clock.ts';
import type { Gap } from '../model/feed.ts';
import { endOf, joinOverlapping } from './arrivals.ts';
import type { FeedStatus } from './state.ts';

/** An outage is over once its feed has been live for this long. So a feed that flaps does not start afresh each time. */
const CALM = HOUR;

/** Whether changes may be going unreported now, because of the feed or of the hub. */
export const isOut = ({ state, liveSince }: FeedStatus): boolean => state !== 'live' || liveSince === undefined;

/**
 * For how long a feed has been out in its present outage, which is the sum of gaps that are less than `CALM` apart. A
 * feed that has never been proven counts as out since `watchedSince`.
 *
 * Once a feed is back, its last gap is left out. So a feed that returns after seven hours may have long polls again. If
 * it fails again within the hour, the seven hours count once more.
 */
export function outageLength(feed: FeedStatus | undefined, watchedSince: number, now: number): number {
  if (!feed) return now - watchedSince;
  const open: Gap[] = isOut(feed) ? [{ from: feed.provenAt ?? watchedSince }] : [];
  let total = 0;
  let next = now;
  for (const gap of joinOverlapping([...feed.gaps, ...open]).toReversed()) {
    if (next - endOf(gap) >= CALM) break;
    if (next < now || isOut(feed)) total += Math.min(endOf(gap), now) - gap.from;
    next = gap.from;
  }
  return total;
}
