/**
 * A finding says that a target changed with no event to announce it, or that it never converges. Either costs the
 * target its cover.
 */
import * as z from 'zod/mini';
import { collect, groupBy } from '../collections.ts';
import { type Target, targetId } from '../model/target.ts';
import { RETENTION, readItems, toItem } from './items.ts';
import { PARTITIONS } from './partitions.ts';
import { FORGIVE_AFTER } from './schedules.ts';
import type { Table } from './table.ts';

/** Each is also the reason that is given for why the target is not covered. */
const FINDING_SORTS = ['never-converges', 'unannounced-correction', 'unannounced-change'] as const;

export type FindingSort = (typeof FINDING_SORTS)[number];

const LASTS: Readonly<Record<FindingSort, number>> = {
  'never-converges': FORGIVE_AFTER,
  'unannounced-correction': RETENTION,
  'unannounced-change': RETENTION,
};

/** A target's latest finding of one sort. It goes by name, so recreating the object does not clear it. */
const finding = z.object({
  id: z.string(),
  of: z._default(z.enum(FINDING_SORTS), 'unannounced-correction'),
  action: z.string(),
  at: z.number(),
});

export type Finding = z.infer<typeof finding>;

/** By `targetId`. */
export type Findings = ReadonlyMap<string, readonly Finding[]>;

export async function putUnannounced(
  table: Table,
  target: Target,
  action: string,
  at: number,
  of: FindingSort = 'unannounced-correction',
): Promise<void> {
  const id = targetId(target);
  const key = { pk: PARTITIONS.unannounced(target.cluster), sk: of === 'unannounced-correction' ? id : `${id}#${of}` };
  await table.put(toItem(key, { id, of, action, at }, at + LASTS[of]), { field: 'at', below: at });
}

/** A cluster's findings that have not lapsed. It is one query. */
export async function readUnannounced(table: Table, cluster: string, now: number): Promise<Findings> {
  const all = await collect(readItems(table, finding, PARTITIONS.unannounced(cluster)));
  return groupBy(
    all.filter(({ of, at }) => now - at < LASTS[of]),
    ({ id }) => id,
  );
}
