/**
 * Peers are the targets that one change has reached in one cluster. A write to a queue's policy, for example, reaches
 * both the QueuePolicy and the Queue, and its event does not say which of them it was made for.
 */
import { memoize, uniqBy } from 'es-toolkit';
import { groupBy } from '../../shared/collections.ts';
import { lastEditOf } from '../../shared/model/activity.ts';
import type { Hit } from '../../shared/model/hit.ts';
import { targetId } from '../../shared/model/target.ts';
import { readEntries } from '../../shared/table/inventory.ts';
import type { Table } from '../../shared/table/table.ts';

export interface Peers {
  readonly count: number;
  /** When any of them was last edited. */
  readonly editedAt: number;
}

export type ReadPeers = (hit: Hit) => Promise<Peers>;

const keyOf = ({ change, target }: Hit): string => `${target.cluster}#${change.id}`;

/** Make one for each batch: it reads the objects of a change once, and only if it is asked. */
export function createPeerReader(table: Table, hits: readonly Hit[]): ReadPeers {
  const byChange = groupBy(
    hits.filter(({ sideEffect }) => !sideEffect),
    keyOf,
  );
  const read = memoize(async (key: string): Promise<Peers> => {
    const targets = uniqBy(byChange.get(key)?.map(({ target }) => target) ?? [], targetId);
    return { count: targets.length, editedAt: Math.max(0, ...(await readEntries(table, targets)).map(lastEditOf)) };
  });
  return (hit) => read(keyOf(hit));
}
