/** What the reading of a feed's history can be relied on for. No I/O: the time is a parameter. */
import { MINUTE } from '../clock.ts';
import type { Timing } from '../config/schema.ts';
import { type FeedStatus, isInGap } from './state.ts';

/** How long after it was due a read may take to move the cursor. */
const GRACE = 5 * MINUTE;

/** The longest wait between two reads of a feed that is in a gap. */
const WAIT_IN_GAP = 5 * MINUTE;

export interface HistoryCover {
  /** Whether history is keeping up, so that a call whose event is lost now will be recovered in time. */
  readonly makesUp: boolean;
  /**
   * Every call that was recorded in this span has been routed. It stays true when history stops keeping up. A gap that
   * begins before `from` is not made up for, whatever `makesUp` says.
   */
  readonly routed?: { readonly from: number; readonly until: number };
}

/** It goes by the cursor, which stands still if reads fail or fall behind, or if `route` is dead. One failure is forgiven. */
export function historyCover(feed: FeedStatus, now: number, { historyEvery, historyLag }: Timing): HistoryCover {
  const { state, since, routedUntil, setbacks = 0 } = feed.history ?? {};
  if (since === undefined || routedUntil === undefined) return { makesUp: false };
  const wait = isInGap(feed) ? Math.min(historyEvery, WAIT_IN_GAP) : historyEvery;
  const keepsUp = now - routedUntil <= historyLag + wait + GRACE;
  const works = state === 'read' || (state === 'failing' && setbacks < 2);
  return {
    makesUp: works && keepsUp,
    routed: { from: since, until: routedUntil },
  };
}
