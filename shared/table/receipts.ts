/**
 * A receipt says that `route` has finished with an event. A call in history that had a route but has no receipt was
 * lost.
 */
import * as z from 'zod/mini';
import { DAY } from '../clock.ts';
import { fromItem, toItem } from './items.ts';
import { PARTITIONS } from './partitions.ts';
import type { Item, ItemKey, Table } from './table.ts';

/** Longer than history is read back, and than an entry of the journal stays open. */
const KEPT_FOR = 2 * DAY;

const receipt = z.object({
  id: z.string(),
  /** Only history's copy of the event has come. */
  recovered: z.optional(z.literal(true)),
});

export type Receipt = z.infer<typeof receipt>;

const locate = (id: string): ItemKey => ({ pk: PARTITIONS.receipt(id), sk: 'receipt' });

const itemOf = (value: Receipt, now: number): Item => toItem(locate(value.id), value, now + KEPT_FOR);

/** These replace the receipts of recovered copies, since those events have turned out to be only late. */
export const putReceipts = (table: Table, ids: readonly string[], now: number): Promise<void> =>
  table.putMany([...new Set(ids)].map((id) => itemOf({ id }, now)));

/** It does not replace the receipt of an event that has arrived by itself meanwhile. */
export const putRecoveredReceipt = (table: Table, id: string, now: number): Promise<boolean> =>
  table.put(itemOf({ id, recovered: true }, now), { field: 'id', equals: undefined });

/** The receipts that exist, by id. */
export async function readReceipts(table: Table, ids: readonly string[]): Promise<Map<string, Receipt>> {
  const items = ids.length > 0 ? await table.getMany([...new Set(ids)].map(locate)) : [];
  return new Map(items.map((item) => fromItem(receipt, item)).map((each) => [each.id, each]));
}
