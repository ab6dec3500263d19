/**
 * Decides when a feed's history is read, and where its cursor goes. No I/O: the time is a parameter.
 *
 * History is the cloud's own record of API calls, which for AWS is CloudTrail's event history. `route` writes a receipt
 * for each call that reached a target. So a call in history that had a target but has no receipt has lost its event.
 *
 *   since          cursor            historyLag ago         now
 *     |-- routed ----|-- read, and passed --|-- read if hurried --|
 *
 * Calls show in history late and out of order, so the cursor never passes `historyLag` ago. Nor does it pass a call
 * that has no receipt. That call is sent to `route`, and a later read finds its receipt and goes on. The cursor is thus
 * evidence of what has been routed, whatever order the queue keeps.
 *
 * One read goes through its span backwards, and may take several runs, one for each tick. A feed that is missing
 * signals is hurried: it is read more often, and up to the present.
 */
import { HOUR, MINUTE } from '../clock.ts';
import type { Timing } from '../config/schema.ts';
import { endOf, missedAfter } from '../feeds/arrivals.ts';
import type { FeedStatus } from '../feeds/state.ts';
import type { HistoryOrder } from '../model/history.ts';
import type { FeedHistory } from '../table/history.ts';

/** With a tick each minute, a hurried feed is read every three. */
const HURRIED_WAIT = 2.5 * MINUTE;

/** How far back a first read goes. A feed's first route may be this old by the time that a tick sees it. */
const FIRST_LOOK_BACK = 2 * MINUTE;

/**
 * If the cursor is further behind than this, the calls since then are skipped, and only a sweep makes up for a gap
 * there.
 */
const LONGEST_CATCH_UP = 6 * HOUR;

/**
 * A read that needs more runs than this would leave a lost event waiting for too long, so its feed is `too-busy`. At 50
 * calls a second and 50 seconds a run, that is about 25,000 calls.
 */
const MOST_RUNS = 10;

/** How long a feed that was too busy is left alone. */
const REST = HOUR;

export const cursorOf = (history?: FeedHistory): number | undefined => history?.routedUntil ?? history?.since;

const hurriedWaitOf = ({ historyEvery }: Timing): number => Math.min(historyEvery, HURRIED_WAIT);

/** A feed is hurried from the first signal that it misses until the cursor has passed the gap. */
function isHurried(feed: FeedStatus, now: number, timing: Timing): boolean {
  const { state, heardAt = now, canaryAt = now, gaps, history } = feed;
  const hasMissedOne = now - Math.min(heardAt, canaryAt) > missedAfter(timing.silentAfter);
  return state !== 'live' || hasMissedOne || gaps.some((gap) => endOf(gap) > (cursorOf(history) ?? now));
}

function isDue(history: FeedHistory, hurried: boolean, now: number, timing: Timing): boolean {
  const { state, since, routedUntil, triedAt, notBefore = 0, took = 0, unfinished } = history;
  if (now < notBefore) return false;
  if (state !== 'read' || unfinished || since === undefined) return true;
  if (hurried) return now - triedAt >= hurriedWaitOf(timing);
  // The oldest calls are read last, so a read that takes long begins that much earlier.
  const nextAt = routedUntil === undefined ? since : routedUntil + timing.historyEvery - took;
  return now - timing.historyLag > nextAt;
}

/** What to read of a feed now, if anything. A first read goes no further back than `route` has written receipts. */
export function orderFor(feed: FeedStatus, now: number, timing: Timing): HistoryOrder | undefined {
  const { account, region, state, history, receiptsSince = state === 'unheard' ? 0 : now } = feed;
  const hurried = isHurried(feed, now, timing);
  if (history && !isDue(history, hurried, now, timing)) return undefined;
  // A feed that was too busy has to get through a read of the usual length before it counts as read again.
  const lookBack = history?.state === 'too-busy' ? timing.historyLag + timing.historyEvery : FIRST_LOOK_BACK;
  return { account, region, revision: history?.revision ?? 0, hurried, start: Math.max(receiptsSince, now - lookBack) };
}

/** Gives up on the calls after the cursor. The next read starts afresh. */
function skip(history: FeedHistory, now: number): FeedHistory {
  const from = history.routedUntil ?? history.skipped?.from ?? history.since ?? now;
  return { ...history, since: undefined, routedUntil: undefined, unfinished: undefined, skipped: { from, until: now } };
}

/** The item as an attempt begins. No other attempt begins before `endsAt`, even if this one crashes. */
export function begun(stored: FeedHistory | undefined, order: HistoryOrder, now: number, endsAt: number): FeedHistory {
  const { account, region } = order;
  const history = stored ?? { account, region, revision: 0, state: 'failing', error: 'the first read has not ended' };
  const tried: FeedHistory = { ...history, triedAt: now, notBefore: endsAt };
  return now - (cursorOf(tried) ?? now) > LONGEST_CATCH_UP ? skip(tried, now) : tried;
}

export interface Span {
  readonly from: number;
  readonly until: number;
  /** Where the cursor goes if every call in the span has a receipt. */
  readonly settles: number;
}

export function spanOf(history: FeedHistory, { hurried, start }: HistoryOrder, { historyLag }: Timing): Span {
  const { triedAt, unfinished } = history;
  const from = cursorOf(history) ?? Math.min(start, triedAt);
  if (unfinished) return { from, until: unfinished.before, settles: unfinished.settles };
  const settles = triedAt - historyLag;
  // A first read has nothing that old to look at. It only finds out whether the history can be read.
  return { from, until: hurried || settles < from ? triedAt : settles, settles };
}

/** How far one run got through its span. */
export interface Progress {
  readonly isDone: boolean;
  /** The time of the oldest call that it read. */
  readonly oldest?: number;
  /** The time of the oldest call that it sent to `route`. */
  readonly oldestSent?: number;
}

/** The item after a run that read at least one page. */
export function afterRun(history: FeedHistory, span: Span, progress: Progress, now: number): FeedHistory {
  const { since = span.from, skipped } = history;
  const settles = Math.min(span.settles, progress.oldestSent ?? span.settles);
  const runs = (history.unfinished?.runs ?? 0) + 1;
  const next: FeedHistory = {
    ...history,
    since,
    skipped: skipped && history.since === undefined ? { ...skipped, until: Math.max(skipped.until, since) } : skipped,
    error: undefined,
    notBefore: undefined,
    setbacks: undefined,
  };
  if (progress.isDone) {
    const routedUntil = settles > span.from ? settles : history.routedUntil;
    return { ...next, state: 'read', routedUntil, took: (runs - 1) * MINUTE, unfinished: undefined };
  }
  if (runs >= MOST_RUNS) return { ...skip(next, now), state: 'too-busy', notBefore: now + REST };
  const state = history.state === 'too-busy' ? 'too-busy' : 'read';
  return { ...next, state, unfinished: { runs, before: progress.oldest ?? span.until, settles } };
}

/** Whether a run had to send the call at the cursor once more, which shows that `route` has failed on it. */
export const isHeldUp = ({ routedUntil }: FeedHistory, { oldestSent }: Progress): boolean =>
  oldestSent !== undefined && routedUntil !== undefined && oldestSent <= routedUntil;

/** The item after an attempt that failed. Each failure in a row doubles the wait, up to that of a hurried feed. */
export function afterSetback(
  history: FeedHistory,
  { state, error }: Pick<FeedHistory, 'state' | 'error'>,
  timing: Timing,
): FeedHistory {
  const setbacks = (history.setbacks ?? 0) + 1;
  const backOff = Math.min((MINUTE / 2) * 2 ** (setbacks - 1), hurriedWaitOf(timing));
  const notBefore = history.triedAt + (state === 'no-role' ? timing.historyEvery : backOff);
  return { ...history, state, error, setbacks, notBefore };
}
