import type { Hit, Rank } from '../../shared/model/hit.ts';
import { kindId, targetId } from '../../shared/model/target.ts';
import type { Control } from '../../shared/table/control.ts';
import { isOwnWrite } from './schedule.ts';

/**
 * Marks the hits by which `kubenudge report` counts an event only once, although its targets may be spread over several
 * invocations and entries of the journal. An event can be a correction in one cluster and a change in another, so
 * corrections and changes each have a first hit.
 */
export function rankHits(hits: readonly Hit[], control: Control): Hit[] {
  const seen = new Set<string>();
  const isNew = (key: string): boolean => !seen.has(key) && Boolean(seen.add(key));
  function rankOf(hit: Hit): Rank {
    const sort = isOwnWrite(control, hit) ? 'correction' : 'change';
    const isFirstOfKind = isNew(`${sort}#${kindId(hit.target)}`);
    if (isNew(sort)) return 'first';
    return isFirstOfKind ? 'first-of-kind' : 'other';
  }
  // In a fixed order, so that a redelivery marks the same hits.
  const ordered = hits.toSorted((a, b) => (targetId(a.target) < targetId(b.target) ? -1 : 1));
  const ranks = new Map(ordered.map((hit) => [hit, rankOf(hit)]));
  return hits.map((hit) => ({ ...hit, rank: ranks.get(hit) }));
}
