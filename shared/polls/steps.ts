/**
 * Works out a review's steps for some entries. An entry alone can mislead: a patch may land and be undone between two
 * syncs, or land while its kind cannot be listed. So for each grant or withdrawal that is under way, this asks the
 * backlog whether it still waits there.
 */
import { MINUTE } from '../clock.ts';
import { formatOwnPoll } from '../controllers/poll-interval.ts';
import { changesPoll } from '../model/nudge.ts';
import type { Entry } from '../table/inventory.ts';
import { readWaiting, rowId } from '../table/rows.ts';
import type { KindSync } from '../table/syncs.ts';
import type { Table } from '../table/table.ts';
import { isOursToTakeBack } from './desired.ts';
import { comingPollOf, longPollOf } from './entries.ts';
import { type Step, stepFor } from './plan.ts';
import type { Situation } from './situation.ts';

/** A change that ends with no effect leaves discovery nothing to report, so its kind is reviewed again after this. */
const LOOK_AGAIN_AFTER = 5 * MINUTE;

const isUnderWay = (entry: Entry): boolean => comingPollOf(entry) !== longPollOf(entry);

export async function stepsFor(
  table: Table,
  situation: Situation,
  sync: KindSync,
  entries: readonly Entry[],
): Promise<Step[]> {
  const underWay = entries.filter(isUnderWay).map(({ target }) => target);
  const waiting = underWay.length > 0 ? await readWaiting(table, underWay) : [];
  const stillWaits = new Set(waiting.filter(changesPoll).map(({ target }) => rowId(target)));

  return entries.map((stored) => {
    const hasEnded = isUnderWay(stored) && !stillWaits.has(rowId(stored.target));
    const entry = hasEnded ? afterChange(situation, sync, stored) : adopted(situation, stored);
    const step = stepFor(situation, sync, entry);
    const updated = step.updated ?? (entry === stored ? undefined : entry);
    if (!isUnderWay(updated ?? entry)) return { ...step, updated };
    return { ...step, updated, changesAt: Math.min(step.changesAt ?? Infinity, situation.now + LOOK_AGAIN_AFTER) };
  });
}

/**
 * Records a decision for a long poll that this stack finds, as after a restore from a backup. The stack then still
 * takes that poll back if its settings later leave the object out.
 */
function adopted({ cluster }: Situation, entry: Entry): Entry {
  const interval = longPollOf(entry);
  const isFound = interval !== undefined && !entry.decided && isOursToTakeBack(cluster, entry);
  return isFound ? { ...entry, decided: { interval, at: 0 } } : entry;
}

/** The entry of an object whose change has left the backlog, and has not shown in discovery. */
function afterChange(situation: Situation, sync: KindSync, entry: Entry): Entry {
  const { decided } = entry;
  if (!decided) return entry;
  const { interval, endedBy = situation.now } = decided;
  // A complete sync since then has not seen the change, so it was undone or never made. Resetting the decision has the
  // change queued again.
  if (sync.error === undefined && situation.syncedAt > endedBy)
    return { ...entry, decided: { ...decided, interval: longPollOf(entry), endedBy: undefined } };
  // The grant is no longer wanted, but it may have landed. It counts as landed, and so is withdrawn.
  if (interval !== undefined && stepFor(situation, sync, entry).callsOff)
    return { ...entry, poll: formatOwnPoll(interval), decided: { ...decided, endedBy: undefined } };
  return decided.endedBy === undefined ? { ...entry, decided: { ...decided, endedBy } } : entry;
}
