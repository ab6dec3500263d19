/**
 * What a stack has learnt of a cluster's guard by renewing its Lease. It is kept in the partition of the Lease as a
 * target.
 */
import * as z from 'zod/mini';
import { leaseOf, leaseReport } from '../model/lease.ts';
import { span } from '../model/observation.ts';
import { targetId } from '../model/target.ts';
import { readItem, toItem } from './items.ts';
import { PARTITIONS } from './partitions.ts';
import type { ItemKey, Table } from './table.ts';

const guardRecord = z.extend(leaseReport, {
  /** When the first renewal ended. */
  since: z.number(),
  /** The time of the sync that the last renewal followed. */
  triedFor: z.number(),
  /** Why the last renewal failed. */
  error: z.optional(z.string()),
  /** The last renewal that arrived: the time that it vouches for, and for how long. */
  renewed: z.optional(z.object({ at: z.number(), lasts: z.number() })),
  /**
   * A break in the renewals: the last one before it, and when the next arrived. It is dropped once the break is made up
   * for.
   */
  interruption: z.optional(span),
  /** When the guard last checked in, by the stack's clock. */
  checkedInAt: z.optional(z.number()),
});

export type GuardRecord = z.infer<typeof guardRecord>;

const keyOf = (cluster: string): ItemKey => ({ pk: PARTITIONS.target(targetId(leaseOf(cluster))), sk: 'guard' });

export const readGuardRecord = (table: Table, cluster: string): Promise<GuardRecord | undefined> =>
  readItem(table, guardRecord, keyOf(cluster));

/** A result that comes late changes nothing. */
export const putGuardRecord = (table: Table, cluster: string, record: GuardRecord): Promise<boolean> =>
  table.put(toItem(keyOf(cluster), record), { field: 'triedFor', below: record.triedFor });

export const deleteGuardRecord = (table: Table, cluster: string): Promise<void> => table.deleteMany([keyOf(cluster)]);
