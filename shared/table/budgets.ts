/** How much of each budget's window has been used, and how long the backlogs under the budgets will take. */
import * as z from 'zod/mini';
import { DAY, HOUR } from '../clock.ts';
import { collect } from '../collections.ts';
import type { Control } from './control.ts';
import { readItem, readItems, toItem } from './items.ts';
import { PARTITIONS } from './partitions.ts';
import type { ItemKey, Table } from './table.ts';

const usage = z.object({ count: z.number() });

const windowKey = (budget: string, start: number): ItemKey => ({ pk: PARTITIONS.budget(budget), sk: `used#${start}` });

/** Charges nudges to the budget's window that begins at `start`, and returns how many it has been charged in all. */
export const chargeWindow = (table: Table, budget: string, start: number, nudges: number): Promise<number> =>
  table.increment(toItem(windowKey(budget, start), {}, start + DAY), nudges);

export const readCharged = async (table: Table, budget: string, start: number): Promise<number> =>
  (await readItem(table, usage, windowKey(budget, start)))?.count ?? 0;

/** The work that waits for one service's budget in one account and cluster, as it was last counted. */
const backlog = z.object({
  cluster: z.string(),
  account: z.optional(z.string()),
  service: z.string(),
  endsAt: z.number(),
  /** A stored item may lack these two, and is then counted again at once. */
  nudges: z.optional(z.number()),
  countedAt: z.optional(z.number()),
});

export type Backlog = z.infer<typeof backlog>;

const backlogKey = ({ cluster, account = '', service }: Backlog): ItemKey => ({
  pk: PARTITIONS.backlogs,
  sk: `${cluster}/${account}/${service}`,
});

/** The backlogs of every cluster, or of one, as they were last counted. Some may have ended since. */
export const readCountedBacklogs = (table: Table, cluster?: string): Promise<Backlog[]> =>
  collect(readItems(table, backlog, PARTITIONS.backlogs, { prefix: cluster && `${cluster}/` }));

export async function replaceBacklogs(table: Table, old: readonly Backlog[], next: readonly Backlog[]): Promise<void> {
  const kept = new Set(next.map((each) => backlogKey(each).sk));
  await table.putMany(next.map((each) => toItem(backlogKey(each), each, each.endsAt + HOUR)));
  await table.deleteMany(old.map(backlogKey).filter(({ sk }) => !kept.has(sk)));
}

/**
 * The backlogs that have not ended, the longest first. A removed cluster's items stay until they expire, and are left
 * out.
 */
export const readBacklogs = async (table: Table, { clusters }: Control, now: number): Promise<Backlog[]> =>
  (await readCountedBacklogs(table))
    .filter(({ cluster, endsAt }) => clusters.has(cluster) && endsAt > now)
    .sort((a, b) => b.endsAt - a.endsAt);
