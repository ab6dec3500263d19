/**
 * An event's targets are sorted and cut into parts, each of which fills one entry of the journal. An event with 250
 * targets has parts of 100, 100 and 50. A part is scheduled, put back on the queue and journalled only as a whole. So
 * every delivery of the event makes the same entries, wherever its invocation runs out of time.
 */
import { chunk, partition } from 'es-toolkit';
import { groupBy } from '../../shared/collections.ts';
import { LIMITS } from '../../shared/limits.ts';
import type { Hit } from '../../shared/model/hit.ts';
import { targetId } from '../../shared/model/target.ts';

/**
 * Cuts the items of one event into parts, each grouped by target. Only the last part is short, so parts that were put
 * back on the queue are cut in the same places when they return.
 */
export function partsOf<T>(items: readonly T[], hitOf: (item: T) => Hit): [T, ...T[]][][] {
  const byTarget = [...groupBy(items, (item) => targetId(hitOf(item).target))].sort(([a], [b]) => (a < b ? -1 : 1));
  return chunk(
    byTarget.map(([, same]) => same),
    LIMITS.journalEntryItems,
  );
}

/**
 * Takes the parts that are scheduled together: the first, and all others that fit with it into one part's number of
 * targets. Events that have the same targets then share the writes of those targets' schedules.
 */
export function takeStep<T extends Hit>(parts: readonly T[][]): [step: T[][], rest: T[][]] {
  const taken = new Set<string>();
  return partition(parts, (part) => {
    const added = new Set(part.map(({ target }) => targetId(target)).filter((id) => !taken.has(id)));
    if (taken.size + added.size > LIMITS.journalEntryItems) return false;
    for (const id of added) taken.add(id);
    return true;
  });
}
