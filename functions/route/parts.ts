/**
 * An event's targets, in sorted order, are cut into parts that each fill one entry of the journal. A part is scheduled,
 * passed on and written down only as a whole, so every delivery makes the same entries, wherever its time runs out.
 */
import { chunk, partition } from 'es-toolkit';
import { groupBy } from '../../shared/collections.ts';
import { LIMITS } from '../../shared/limits.ts';
import type { Hit } from '../../shared/model/hit.ts';
import { targetId } from '../../shared/model/target.ts';

/** The items of one event, as its parts. Only the last part is short, so any whole parts are cut the same way again. */
export function partsOf<T>(items: readonly T[], hitOf: (item: T) => Hit): [T, ...T[]][][] {
  const byTarget = [...groupBy(items, (item) => targetId(hitOf(item).target))].sort(([a], [b]) => (a < b ? -1 : 1));
  return chunk(
    byTarget.map(([, same]) => same),
    LIMITS.journalEntryItems,
  );
}

/** Splits off the first part, with all others that fit beside it. Parts that share their targets share their writes. */
export function takeStep<T extends Hit>(parts: readonly T[][]): [step: T[][], rest: T[][]] {
  const taken = new Set<string>();
  return partition(parts, (part) => {
    const added = new Set(part.map(({ target }) => targetId(target)).filter((id) => !taken.has(id)));
    if (taken.size + added.size > LIMITS.journalEntryItems) return false;
    for (const id of added) taken.add(id);
    return true;
  });
}
