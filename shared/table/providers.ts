import * as z from 'zod/mini';
import { type ProviderFacts, providerFacts } from '../model/providers.ts';
import { readItem, toItem } from './items.ts';
import { PARTITIONS } from './partitions.ts';
import type { ItemKey, Table } from './table.ts';

const storedFacts = z.object({ facts: providerFacts });

export const providersKey = (cluster: string): ItemKey => ({ pk: PARTITIONS.sync(cluster), sk: 'providers' });

/** What discovery last read of a cluster's providers. Undefined before it has, and for a cluster that has none. */
export const readProviderFacts = async (table: Table, cluster: string): Promise<ProviderFacts | undefined> =>
  (await readItem(table, storedFacts, providersKey(cluster)))?.facts;

/** It writes only what has changed, since a write costs several times what a read does. */
export async function updateProviderFacts(table: Table, cluster: string, facts: ProviderFacts): Promise<void> {
  // Comparing the JSON is safe, since parsing puts the fields of both in the schema's order.
  const [stored, next] = [await readProviderFacts(table, cluster), providerFacts.parse(facts)];
  if (JSON.stringify(stored) !== JSON.stringify(next)) await table.put(toItem(providersKey(cluster), { facts }));
}
