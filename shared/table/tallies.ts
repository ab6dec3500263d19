/** The sums of the journal, one item for each stretch of it, and how far they go. */
import * as z from 'zod/mini';
import { tally } from '../model/tally.ts';
import { RETENTION, readItem, readItemsTolerantly, type TolerantReader, toItem } from './items.ts';
import { timeOf } from './journal.ts';
import { PARTITIONS } from './partitions.ts';
import type { ItemKey, Table } from './table.ts';

/** The tally of a stretch of consecutive entries. `first` and `last` are the positions of its first and last entry. */
const stretch = z.extend(tally, { first: z.string(), last: z.string() });

export type Stretch = z.infer<typeof stretch>;

const progress = z.object({ last: z.string() });

const PROGRESS: ItemKey = { pk: PARTITIONS.hub, sk: 'tallied' };

/** The position of the last entry that is in a stored tally. */
export const readTallied = async (table: Table): Promise<string | undefined> =>
  (await readItem(table, progress, PROGRESS))?.last;

/** A stretch counts once `readTallied` is past it. After a crash before that, it is made again under the same key. */
export async function putStretch(table: Table, value: Stretch): Promise<void> {
  await table.put(toItem({ pk: PARTITIONS.tallies, sk: value.first }, value, timeOf(value.last) + RETENTION));
  await table.put(toItem(PROGRESS, { last: value.last }));
}

/** Those that begin past a position, oldest first. */
export const readStretches = (reader: TolerantReader, after: string): AsyncIterable<Stretch> =>
  readItemsTolerantly(reader, stretch, PARTITIONS.tallies, { after });
