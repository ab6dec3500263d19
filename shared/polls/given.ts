import { coversKind } from '../delivery/pauses.ts';
import { kindId } from '../model/target.ts';
import type { Cluster, PauseScope } from '../table/control.ts';
import { type Entry, entriesOf } from '../table/inventory.ts';
import { readPollWork } from '../table/polls.ts';
import { mayHaveObjects, readKindSyncs } from '../table/syncs.ts';
import type { Table } from '../table/table.ts';
import { isOursToTakeBack } from './desired.ts';
import { hasOrGetsLongPoll } from './entries.ts';

/**
 * The objects that have a long poll from this stack, or are about to get one. The reviews' counts may lag, so this reads
 * the objects themselves.
 */
export async function* entriesWithLongPolls(
  table: Table,
  cluster: Cluster,
  { kind, namespace }: PauseScope = {},
): AsyncGenerator<Entry> {
  const { name } = cluster;
  const { reviews, marks } = await readPollWork(table, name, 1);
  if (reviews.length + marks.length === 0) return;
  const range = namespace === undefined ? undefined : { prefix: `${namespace}/` };
  for (const sync of (await readKindSyncs(table, name)).filter(mayHaveObjects)) {
    if (kind !== undefined && !coversKind(kind, sync.kind)) continue;
    for await (const entry of entriesOf(table, name, kindId(sync.kind), range))
      if (hasOrGetsLongPoll(entry) && isOursToTakeBack(cluster, entry)) yield entry;
  }
}
