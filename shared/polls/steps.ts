/**
 * A review's steps for some entries. An entry alone can mislead: a patch may land and be undone between two syncs, or
 * land where discovery can no longer look. So the backlog is asked whether each change that is under way still waits.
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

/** A long poll that this stack finds, as after a restore, stays its own even if the settings later leave the object out. */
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
  // A whole sync has not seen it, so it was undone or never made. With the decision dropped, it is asked for afresh.
  if (sync.error === undefined && situation.syncedAt > endedBy)
    return { ...entry, decided: { ...decided, interval: longPollOf(entry), endedBy: undefined } };
  // It is too late to call this grant off, so it counts as landed until discovery says otherwise.
  if (interval !== undefined && stepFor(situation, sync, entry).callsOff)
    return { ...entry, poll: formatOwnPoll(interval), decided: { ...decided, endedBy: undefined } };
  return decided.endedBy === undefined ? { ...entry, decided: { ...decided, endedBy } } : entry;
}
