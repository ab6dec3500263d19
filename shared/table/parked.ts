/**
 * A table may still hold parked nudges of format 1, in a partition of their own. They are only read and deleted here.
 */

import type { Nudge } from '../model/nudge.ts';
import { nudgeOfFormat1 } from '../model/nudge-format.ts';
import { kindId, objectName } from '../model/target.ts';
import { readItems } from './items.ts';
import { PARTITIONS } from './partitions.ts';
import type { ItemKey, Table } from './table.ts';

const parkedKey = ({ target, account = '' }: Nudge): ItemKey => ({
  pk: PARTITIONS.parked(target.cluster),
  sk: `${kindId(target)}/${objectName(target)}#${target.uid ?? ''}#${account}`,
});

export const readParked = (table: Table, cluster: string): AsyncIterable<Nudge> =>
  readItems(table, nudgeOfFormat1, PARTITIONS.parked(cluster));

export const deleteParked = (table: Table, parked: readonly Nudge[]): Promise<void> =>
  table.deleteMany(parked.map(parkedKey));
