/**
 * A stray event has a key that leads to objects only in other accounts or regions than its own, so it wakes none of
 * them.
 */
import * as z from 'zod/mini';
import { hashOf } from '../digest.ts';
import { scopedKey } from '../model/key.ts';
import { RETENTION, readItems, toItem } from './items.ts';
import { PARTITIONS } from './partitions.ts';
import type { Table } from './table.ts';

/** The key of a stray event, in the event's account and region. It is one item, however many objects have that key. */
const stray = z.extend(scopedKey, { action: z.string(), at: z.number() });

export type Stray = z.infer<typeof stray>;

/** The id is a hash, since a key can fill a sort key by itself. */
export const strayId = ({ key, account, region }: Stray): string => hashOf(`${account} ${region} ${key}`, 16);

export const putStrays = (table: Table, strays: readonly Stray[]): Promise<void> =>
  table.putMany(strays.map((each) => toItem({ pk: PARTITIONS.strays, sk: strayId(each) }, each, each.at + RETENTION)));

/** Those of the last seven days, in no useful order. */
export async function* readStrays(table: Table, now: number): AsyncGenerator<Stray> {
  for await (const each of readItems(table, stray, PARTITIONS.strays)) if (now - each.at < RETENTION) yield each;
}
