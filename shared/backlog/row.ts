/**
 * A row is all the work that waits for one target. These functions say how a row changes, and do no I/O.
 *
 * A row can hold:
 * - one change of the poll interval, which is a grant or a withdrawal;
 * - a few wake-ups that are due, one for each caller. A wake-up is a nudge that writes a token and follows no other;
 * - wake-ups that are not due yet;
 * - the next steps of the last patch: its check, follow-up and confirmation.
 *
 * Say that Alice changes a queue at 12:00 and again at 12:05, while its budget is full. Her second nudge replaces the
 * first, and keeps the place in the backlog that the first had. Bob's change at 12:06 is kept beside hers, because
 * callers take turns and his turn may come sooner. Whichever nudge is patched first ends both.
 */
import { traitsOf } from '../clouds/index.ts';
import { LIMITS } from '../limits.ts';
import {
  CATCH_UP,
  changesPoll,
  expectsToPatch,
  isSameWork,
  type Nudge,
  openedAt,
  type Result,
  readyAt,
  withAttempt,
} from '../model/nudge.ts';
import { isRefresh, PURPOSES } from '../model/purposes.ts';

export type Row = readonly Nudge[];

const isWakeUp = (nudge: Nudge): boolean => !nudge.earlier && !changesPoll(nudge);

/**
 * Whether only one of the two is needed. A wake-up that is not due yet never replaces one that is, which it would
 * delay.
 */
function areRivals(a: Nudge, b: Nudge, now: number): boolean {
  if (changesPoll(a) || changesPoll(b)) return changesPoll(a) && changesPoll(b);
  const isAlike = a.purpose === b.purpose || (isRefresh(a) && isRefresh(b));
  if (!isAlike || a.class !== b.class || a.caller !== b.caller) return false;
  return isSameWork(a, b) || (isWakeUp(a) && Math.max(a.due, b.due) <= now);
}

/**
 * The time by which a nudge has its place in line. A stand-in may be put off to a later turn, but has waited since it
 * was due.
 */
const placeOf = (nudge: Nudge): number =>
  nudge.purpose === 'stand-in' ? Math.min(nudge.due, readyAt(nudge)) : readyAt(nudge);

/** The newer nudge, moved up to the older one's place in line if both wait only for room in their budgets. */
function inPlaceOf(older: Nudge | undefined, newer: Nudge): Nudge {
  const inherits = older && isWakeUp(older) && expectsToPatch(older) && expectsToPatch(newer);
  return inherits && placeOf(older) < readyAt(newer)
    ? withAttempt(newer, { ...newer.attempt, notBefore: placeOf(older) })
    : newer;
}

/**
 * A new withdrawal takes the place in line of its target's sweep or stand-in, whose work it will do. Withdrawals are
 * served first, so in any other order the target that was next could become the last, and wait for a second pass.
 */
const inTurn = (row: Row, added: Nudge): Nudge =>
  added.purpose === 'withdrawal' && added.attempt.notBefore === undefined && !added.attempt.parkedBy
    ? inPlaceOf(row.find(isRefresh), added)
    : added;

/** A wake-up goes on counting the failures of the one that it replaces, or a busy target would never be unreached. */
function withFailuresOf(older: Nudge, newer: Nudge): Nudge {
  const [before, own] = [older.attempt.failure, newer.attempt.failure];
  if (!before || !isWakeUp(newer) || (own && own.count > before.count)) return newer;
  const failure = own ? { ...own, count: before.count + 1 } : { ...before, since: Math.max(before.since, newer.due) };
  return withAttempt(newer, { ...newer.attempt, failure });
}

/** The one of two rivals that stays. `waiting` was in the row first. */
function survivorOf(waiting: Nudge, arriving: Nudge): Nudge {
  if (isSameWork(waiting, arriving)) return waiting;
  const [older, newer] = waiting.due <= arriving.due ? [waiting, arriving] : [arriving, waiting];
  return withFailuresOf(older, inPlaceOf(older, newer));
}

/**
 * Bounds the wake-ups that are due. The oldest has the best place in line and the newest cover every change, so those
 * in between can go.
 */
function trimmed(row: Row, now: number): Row {
  const due = row.filter((each) => isWakeUp(each) && each.due <= now && each.class !== 'urgent');
  const surplus = due.sort((a, b) => a.due - b.due).slice(1, 1 - LIMITS.wakeUpsPerTarget);
  return row.filter((each) => !surplus.includes(each));
}

/**
 * The row with more work. Adding the same work again changes nothing, so a caller that may have crashed can repeat it.
 */
export function withWork(row: Row, added: readonly Nudge[], now: number): Row {
  const kept: Nudge[] = [];
  for (const nudge of [...row, ...added.map((each) => inTurn(row, each))]) {
    const index = kept.findIndex((each) => areRivals(each, nudge, now));
    const rival = kept[index];
    if (rival) kept[index] = survivorOf(rival, nudge);
    else kept.push(nudge);
  }
  return trimmed(kept, now);
}

/**
 * Whether the patch of `sent` leaves nothing for `waiting` to do. That patch is known to have started after `sent` was
 * ready.
 */
function isDoneBy(sent: Nudge, waiting: Nudge, clockMargin: number): boolean {
  const { patches, awaited } = PURPOSES[waiting.purpose];
  if (awaited || patches === 'never' || patches === 'interval') return false;
  // A new poll interval wakes the controller, but no check follows it. That is enough for a sweep or a stand-in. It is
  // not enough for discovery's catch-up, which may be there to start the checks.
  if (changesPoll(sent) && (!isRefresh(waiting) || waiting.cause === CATCH_UP)) return false;
  // A change in a service whose reads lag needs a follow-up, and only the patch for a change brings one.
  if (waiting.purpose === 'change' && sent.purpose !== 'change' && traitsOf(waiting.service).readsLag) return false;
  const since = openedAt(waiting);
  return since + clockMargin <= Math.max(readyAt(sent), changesPoll(sent) ? sent.due : 0);
}

/**
 * The row once an attempt has its result. A result that only puts the work off is applied only while the row still
 * holds that attempt's ticket, so a result that comes twice or late adds nothing.
 */
export function afterResult(row: Row, nudge: Nudge, result: Result, now: number, clockMargin: number): Row {
  const { outcome, next, steps = [] } = result;
  if (next && outcome !== 'dead-letter') {
    const others = row.filter(({ ticket }) => ticket !== nudge.ticket);
    return nudge.ticket !== undefined && others.length === row.length ? row : withWork(others, [next], now);
  }
  const isOver = (each: Nudge): boolean =>
    (outcome !== 'waiting' && isSameWork(each, nudge)) || (outcome === 'sent' && isDoneBy(nudge, each, clockMargin));
  return withWork(
    row.filter((each) => !isOver(each)),
    steps,
    now,
  );
}
