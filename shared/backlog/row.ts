/**
 * A target's row: all that waits to be done for it. These functions say how a row changes. No I/O.
 *
 * A row holds one change of the poll interval, one wake-up for each caller, and the next steps of the last patch. A
 * newer cause takes the place of the older one that it covers, and inherits its position in the backlog. One patch ends
 * all the wake-ups that were due before it.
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

/** Whether only one of the two is needed. A wake-up that is not due yet would delay one that is, so it stays beside it. */
function areRivals(a: Nudge, b: Nudge, now: number): boolean {
  if (changesPoll(a) || changesPoll(b)) return changesPoll(a) && changesPoll(b);
  const isAlike = a.purpose === b.purpose || (isRefresh(a) && isRefresh(b));
  if (!isAlike || a.class !== b.class || a.caller !== b.caller) return false;
  return isSameWork(a, b) || (isWakeUp(a) && Math.max(a.due, b.due) <= now);
}

/** A nudge of standing in may wait for a later turn, but its target has been in line since it was due. */
const placeOf = (nudge: Nudge): number =>
  nudge.purpose === 'stand-in' ? Math.min(nudge.due, readyAt(nudge)) : readyAt(nudge);

function inPlaceOf(older: Nudge | undefined, newer: Nudge): Nudge {
  const inherits = older && isWakeUp(older) && expectsToPatch(older) && expectsToPatch(newer);
  return inherits && placeOf(older) < readyAt(newer)
    ? withAttempt(newer, { ...newer.attempt, notBefore: placeOf(older) })
    : newer;
}

/** A new withdrawal goes ahead of standing in, so it keeps its order. Otherwise a target could wait for two passes. */
const inTurn = (row: Row, added: Nudge): Nudge =>
  added.purpose === 'withdrawal' && added.attempt.notBefore === undefined && !added.attempt.parkedBy
    ? inPlaceOf(row.find(isRefresh), added)
    : added;

/** The one of two rivals that stays. `waiting` was in the row first. */
function survivorOf(waiting: Nudge, arriving: Nudge): Nudge {
  if (isSameWork(waiting, arriving)) return waiting;
  const [older, newer] = waiting.due <= arriving.due ? [waiting, arriving] : [arriving, waiting];
  return inPlaceOf(older, newer);
}

/** The oldest wake-up has the best position and the newest ones cover the rest, so those in between can go. */
function trimmed(row: Row, now: number): Row {
  const due = row.filter((each) => isWakeUp(each) && each.due <= now && each.class !== 'urgent');
  const surplus = due.sort((a, b) => a.due - b.due).slice(1, 1 - LIMITS.wakeUpsPerTarget);
  return row.filter((each) => !surplus.includes(each));
}

/** Adding the same work again changes nothing, so whoever may have crashed can repeat it. */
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

/** Whether the patch of `sent`, which started after that nudge was ready, leaves nothing for `waiting` to do. */
function isDoneBy(sent: Nudge, waiting: Nudge, clockMargin: number): boolean {
  const { patches, awaited } = PURPOSES[waiting.purpose];
  if (awaited || patches === 'never' || patches === 'interval') return false;
  // A new interval wakes the controller and brings no next steps. That does for a sweep, but discovery may want a check.
  if (changesPoll(sent) && (!isRefresh(waiting) || waiting.cause === CATCH_UP)) return false;
  // Only the patch for a change brings the follow-up that lagging reads call for.
  if (waiting.purpose === 'change' && sent.purpose !== 'change' && traitsOf(waiting.service).readsLag) return false;
  const since = openedAt(waiting);
  return since + clockMargin <= Math.max(readyAt(sent), changesPoll(sent) ? sent.due : 0);
}

/**
 * The row once an attempt has its result. A result that only puts the work off counts if the row still has that very
 * attempt, so a result that comes twice or late adds nothing.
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
