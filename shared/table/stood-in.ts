/** How many nudges standing in has queued. Each wakes a controller, so it counts against what long polls save. */
import * as z from 'zod/mini';
import { type Clock, uniqueId } from '../clock.ts';
import { collect, groupBy } from '../collections.ts';
import type { Nudge } from '../model/nudge.ts';
import { kindId } from '../model/target.ts';
import { readItems, toItem } from './items.ts';
import { PARTITIONS } from './partitions.ts';
import { HISTORY } from './schedules.ts';
import type { Table } from './table.ts';

const count = z.object({
  cluster: z.string(),
  kindId: z.string(),
  namespace: z.optional(z.string()),
  account: z.optional(z.string()),
  nudges: z.number(),
});

/** One page of one round. */
const stoodIn = z.object({ at: z.number(), counts: z.array(count) });

export type StoodIn = z.infer<typeof stoodIn>;

const PREFIX = 'stood-in#';

const keyAt = (time: number): string => PREFIX + String(Math.max(Math.floor(time), 0)).padStart(15, '0');

export async function putStoodIn(table: Table, clock: Clock, nudges: readonly Nudge[]): Promise<void> {
  if (nudges.length === 0) return;
  const each = nudges.map(({ target, account }) => {
    const { cluster, namespace } = target;
    return { cluster, kindId: kindId(target), namespace, account };
  });
  const counts = [...groupBy(each, (one) => JSON.stringify(one)).values()].map((same) => ({
    ...same[0],
    nudges: same.length,
  }));
  const at = clock.now();
  await table.put(toItem({ pk: PARTITIONS.hub, sk: `${keyAt(at)}#${uniqueId(clock)}` }, { at, counts }, at + HISTORY));
}

/** Oldest first. */
export const readStoodIn = (table: Table, since: number): Promise<StoodIn[]> =>
  collect(readItems(table, stoodIn, PARTITIONS.hub, { prefix: PREFIX, after: keyAt(since) }));
