import * as z from 'zod/mini';
import { collect } from '../collections.ts';
import type { WorkId } from '../model/nudge.ts';
import { NUDGE_OUTCOMES, type NudgeOutcome } from '../model/outcomes.ts';
import { PURPOSE_NAMES } from '../model/purposes.ts';
import { type Target, targetId } from '../model/target.ts';
import { RETENTION, readItem, readItems, sortableTime, toItem } from './items.ts';
import { PARTITIONS } from './partitions.ts';
import type { ItemKey, Table } from './table.ts';

/** What has become of one nudge so far, which `explain` shows. Delivery does not depend on it. */
const deliveryRecord = z.object({
  purpose: z.enum(PURPOSE_NAMES),
  due: z.number(),
  cause: z.string(),
  outcome: z.enum(NUDGE_OUTCOMES),
  reason: z.optional(z.string()),
  at: z.number(),
  /** The earliest time at which it is tried again. */
  nextAt: z.optional(z.number()),
  token: z.optional(z.string()),
  synced: z.optional(z.boolean()),
});

export type DeliveryRecord = z.infer<typeof deliveryRecord>;

const NOT_FINAL: readonly NudgeOutcome[] = ['waiting', 'held', 'paced', 'retrying', 'parked', 'dead-letter'];

export const isFinal = (outcome: NudgeOutcome): boolean => !NOT_FINAL.includes(outcome);

const TOP_RANK = 2;

/**
 * A late copy of a nudge must not hide what the first achieved, so a record is never replaced by one of a lower rank.
 */
function rankOf(outcome: NudgeOutcome): number {
  if (!isFinal(outcome)) return 0;
  return outcome === 'sent' || outcome === 'confirmed' ? TOP_RANK : 1;
}

const dueKey = (due: number): string => `nudge#${sortableTime(due)}`;

function recordKey(target: Target, { due, purpose, cause }: WorkId): ItemKey {
  return { pk: PARTITIONS.target(targetId(target)), sk: `${dueKey(due)}#${purpose}#${cause}` };
}

export const readDelivery = (
  table: Table,
  work: WorkId & { readonly target: Target },
): Promise<DeliveryRecord | undefined> => readItem(table, deliveryRecord, recordKey(work.target, work));

export async function putDelivery(table: Table, target: Target, record: DeliveryRecord): Promise<void> {
  const key = recordKey(target, record);
  const rank = rankOf(record.outcome);
  const item = toItem(key, { ...record, rank }, record.at + RETENTION);
  // The top rank needs no condition, and only a write without one can share a call with others.
  await (rank === TOP_RANK ? table.putMany([item]) : table.put(item, { field: 'rank', below: rank + 1 }));
}

/** In the order in which they were due, from `dueSince` on. */
export const readDeliveries = (table: Table, target: Target, dueSince = 0): Promise<DeliveryRecord[]> =>
  collect(
    readItems(table, deliveryRecord, PARTITIONS.target(targetId(target)), {
      prefix: 'nudge#',
      after: dueKey(dueSince),
    }),
  );
