/**
 * Keeps the times of one regular signal, such as a feed's heartbeat or the hub's tick, and the gaps between them. A gap
 * is a time in which events may have been lost. Heartbeats at 10:00 and 10:10 leave a gap although the feed never
 * turned silent, since whatever lost the heartbeat of 10:05 may have lost events too. No I/O.
 */
import { DAY, MINUTE } from '../clock.ts';
import { LIMITS } from '../limits.ts';
import { type Gap, SIGNAL_INTERVAL } from '../model/feed.ts';
import type { Arrivals } from '../table/signals.ts';

/** How long a gap is remembered after it ends. */
export const GAP_HISTORY = 7 * DAY;

/** Two heartbeats or canaries that are further apart than this had another between them, which was lost. */
export const missedAfter = (silentAfter: number): number => Math.min(silentAfter, 1.5 * SIGNAL_INTERVAL);

/** How long the hub may go without a tick. Ticks are a minute apart, so this is at least three minutes. */
export const hubSilentAfter = (silentAfter: number): number => Math.max(silentAfter, 3 * MINUTE);

export const isOverdue = (arrivals: Pick<Arrivals, 'at'> | undefined, now: number, longestWait: number): boolean =>
  arrivals !== undefined && now - arrivals.at > longestWait;

/**
 * Adds a signal that was sent at `time`, and with it the gap that it ends, if any. Signals can overtake each other in
 * a queue. So one that falls into a gap splits it, and what is left on either side may be too short to be a gap.
 */
export function withArrival(last: Arrivals | undefined, time: number, longestWait: number): Arrivals {
  if (!last) return { at: time, firstAt: time };
  const gapBetween = (from: number, until: number): Required<Gap>[] =>
    until - from > longestWait ? [{ from, until }] : [];
  const earlier = (last.gaps ?? []).flatMap(({ from, until }) =>
    from < time && time < until ? [...gapBetween(from, time), ...gapBetween(time, until)] : { from, until },
  );
  const all = [...earlier, ...gapBetween(last.at, time)];
  // The latest gap stays however old it is, because it says since when the signal has been regular.
  const gaps = all.filter(({ until }, index) => time - until < GAP_HISTORY || index === all.length - 1);
  // Past the limit, the two oldest gaps are joined. That overstates what was missed, but hides nothing.
  const [first, second, ...rest] = gaps;
  const tooMany = first && second && gaps.length > LIMITS.gapsPerSignal;
  return {
    at: Math.max(last.at, time),
    firstAt: last.firstAt ?? last.at,
    gaps: tooMany ? [{ from: first.from, until: second.until }, ...rest] : gaps,
  };
}

/** The gaps that have ended, and the one that lasts if the signal is overdue. */
export function gapsOf(arrivals: Arrivals | undefined, now: number, silentAfter: number): Gap[] {
  if (!arrivals) return [];
  return [...(arrivals.gaps ?? []), ...(isOverdue(arrivals, now, silentAfter) ? [{ from: arrivals.at }] : [])];
}

export const endOf = (gap: Gap): number => gap.until ?? Number.POSITIVE_INFINITY;

export function joinOverlapping(gaps: readonly Gap[]): Gap[] {
  const joined: Gap[] = [];
  for (const gap of gaps.toSorted((a, b) => a.from - b.from)) {
    const previous = joined.at(-1);
    if (!previous || endOf(previous) < gap.from) joined.push(gap);
    else if (endOf(previous) < endOf(gap)) joined[joined.length - 1] = { ...gap, from: previous.from };
  }
  return joined;
}
