/** A kind that the settings no longer want stays in the inventory, with no routes, until its long polls are taken back. */

import { kindId } from '../model/target.ts';
import { hasOrGetsLongPoll } from '../polls/entries.ts';
import type { Ports } from '../runtime/ports.ts';
import { entriesOf } from '../table/inventory.ts';
import type { KindSync } from '../table/syncs.ts';
import type { Table } from '../table/table.ts';
import { retireKind } from './apply.ts';

/**
 * Whether a kind has long polls for this stack to take back. One on which it has never decided belongs to another
 * stack.
 */
export async function holdsLongPolls(table: Table, sync: KindSync): Promise<boolean> {
  for await (const entry of entriesOf(table, sync.cluster, kindId(sync.kind)))
    if (entry.decided && hasOrGetsLongPoll(entry)) return true;
  return false;
}

/** Resolves to whether the kind was retired. An uninstalled kind always is, since its objects are gone. */
export async function retireIfDone(ports: Ports, sync: KindSync, isUninstalled: boolean): Promise<boolean> {
  if (!isUninstalled && (await holdsLongPolls(ports.table, sync))) return false;
  await retireKind(ports, sync);
  return true;
}
