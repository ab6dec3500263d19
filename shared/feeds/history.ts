/** What the reading of a feed's history can be relied on for. No I/O: the time is a parameter. */
import { MINUTE } from '../clock.ts';
import type { Timing } from '../config/schema.ts';
import { HISTORY_STATES } from '../table/history.ts';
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

/**
 * History is judged by its cursor, which stands still if reads fail or fall behind, or if `route` is dead. A single
 * failed read does not count against it.
 */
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

export const HISTORY_STANDINGS = [...HISTORY_STATES, 'behind'] as const;

export type HistoryStanding = (typeof HISTORY_STANDINGS)[number];

/** What `status` and `doctor` say of a feed's history. It is `read` only while its cursor keeps up. */
export function standingOf(feed: FeedStatus, now: number, timing: Timing): HistoryStanding | undefined {
  const { state, since = 0, routedUntil = since } = feed.history ?? {};
  return state === 'read' && now - routedUntil > recoveryTime(timing) ? 'behind' : state;
}

const recoveryTime = ({ historyLag, historyEvery }: Timing): number => historyLag + historyEvery + GRACE;

/** Whether an event that was lost at this time has been recovered, or is going to be. */
export function isWatched(feed: FeedStatus | undefined, time: number, now: number, timing: Timing): boolean {
  const { state, since = Number.POSITIVE_INFINITY, routedUntil = since } = feed?.history ?? {};
  const isComing = (state === 'read' || state === 'failing') && now - routedUntil <= recoveryTime(timing);
  return since <= time && (time < routedUntil || isComing);
}

/**
 * Whether history may yet recover the event that explains what happened at this time. A verdict waits for that, but for
 * no longer than four times `explainsFor`, since an object whose events are being missed keeps its long poll meanwhile.
 */
export function mayYetExplain(feed: FeedStatus | undefined, time: number, now: number, timing: Timing): boolean {
  const isUnread = (feed?.history?.routedUntil ?? 0) <= time;
  const hasTime = Math.max(now - time, timing.historyLag) < 4 * timing.explainsFor;
  return isUnread && hasTime && isWatched(feed, time, now, timing);
}
