/** The spans of time in which a cluster was watched. Savings are claimed for no other time. No I/O. */
import { sumBy } from 'es-toolkit';
import { MINUTE } from '../clock.ts';
import type { Span } from '../model/observation.ts';
import { RETENTION } from '../table/items.ts';

/** A cluster that has gone longer between two metered syncs may have lost its long polls to its guard. */
export const LONGEST_UNSEEN = 30 * MINUTE;

/** The watched spans, extended by a good sync that began `at`. Spans that are older than any report are dropped. */
export function withSync(watched: readonly Span[], at: number): Span[] {
  const last = watched.at(-1);
  if (last && at <= last.until) return [...watched];
  const goesOn = last && at - last.until <= LONGEST_UNSEEN;
  const earlier = (goesOn ? watched.slice(0, -1) : watched).filter(({ until }) => until > at - RETENTION);
  return [...earlier, { from: goesOn ? last.from : at, until: at }];
}

/** How much of the time between `from` and `until` was watched. */
export const watchedIn = (watched: readonly Span[], from: number, until = Number.POSITIVE_INFINITY): number =>
  sumBy(watched, (span) => Math.max(Math.min(span.until, until) - Math.max(span.from, from), 0));
