/** The rows of the backlog, one for each target with waiting work. shared/backlog/row.ts says what a row holds. */
import { difference, uniqBy } from 'es-toolkit';
import pMap from 'p-map';
import * as z from 'zod/mini';
import { type Clock, uniqueId } from '../clock.ts';
import type { Nudge } from '../model/nudge.ts';
import { type Target, targetId } from '../model/target.ts';
import { untilUncontended } from './contention.ts';
import { fromItem, readAhead, readItem, toItem } from './items.ts';
import { PARTITIONS } from './partitions.ts';
import { type ItemKey, itemId, type Table } from './table.ts';
import { deleteTickets, putTickets, type Ticket, ticket } from './tickets.ts';

const ROWS_AT_ONCE = 16;

const row = z.object({
  /** Each write sets a new random value, on condition that the one it read is still there. */
  revision: z.string(),
  waiting: z.array(ticket),
});

/** The key holds the uid, because a nudge for an object does nothing for a new object of the same name. */
const rowKey = (target: Target): ItemKey => ({
  pk: PARTITIONS.target(targetId(target)),
  sk: `backlog#${target.uid ?? ''}`,
});

/** Identifies a target's row, for use in sets and maps. */
export const rowId = (target: Target): string => `${targetId(target)}#${target.uid ?? ''}`;

/** All that waits for these targets. */
export async function readWaiting(table: Table, targets: readonly Target[]): Promise<Ticket[]> {
  const items = await table.getMany(uniqBy(targets.map(rowKey), itemId));
  return items.flatMap((item) => fromItem(row, item).waiting);
}

export interface RowChange {
  readonly target: Target;
  /**
   * Returns what is to wait from now on. A nudge that has no ticket then gets one. After a lost race it is called
   * again.
   */
  apply(waiting: readonly Nudge[]): readonly Nudge[];
}

export interface ChangedRow {
  /** What has left the row. */
  readonly removed: readonly Ticket[];
  readonly waiting: readonly Ticket[];
}

const hasTicket = (nudge: Nudge): nudge is Ticket => nudge.ticket !== undefined;

/** The id is random, so that tickets of the same moment mix and the children of one composite do not stand together. */
const newTicket = (clock: Clock): string => clock.random().toString(36).slice(2);

async function changeRow(table: Table, clock: Clock, { target, apply }: RowChange): Promise<ChangedRow> {
  const key = rowKey(target);
  // If a write succeeds and its answer is lost, the SDK's retry looks like a lost race. The next read then lacks what
  // that write removed, so every ticket that was seen is remembered.
  const seen = new Map<string, Ticket>();
  return untilUncontended(clock, `the row of ${targetId(target)}`, async () => {
    const { revision, waiting: before = [] } = (await readItem(table, row, key)) ?? {};
    for (const each of before) seen.set(each.ticket, each);
    const waiting = apply(before).map((each) => (hasTicket(each) ? each : { ...each, ticket: newTicket(clock) }));
    const unchanged = { field: 'revision', equals: revision };
    if (waiting.length !== before.length || difference(waiting, before).length > 0) {
      const item = toItem(key, { revision: uniqueId(clock), waiting });
      if (!(await (waiting.length > 0 ? table.put(item, unchanged) : table.delete(key, unchanged)))) return undefined;
    }
    return {
      waiting,
      removed: [...seen.values()].filter((old) => !waiting.some((each) => each.ticket === old.ticket)),
    };
  });
}

/**
 * Changes the rows of distinct targets, and updates their tickets to match. This order makes a crash harmless:
 * 1. The row is written. It alone says what waits.
 * 2. All its tickets are written, new or not, so that a repeat makes up for a crash after step 1.
 * 3. The old tickets are deleted. If a crash leaves one, the drain finds that its row does not hold it, and calls this
 *    again with that ticket in `leftOver`.
 */
export async function changeRows(
  { table, clock }: { readonly table: Table; readonly clock: Clock },
  changes: readonly RowChange[],
  leftOver: readonly Ticket[] = [],
): Promise<ChangedRow[]> {
  const keys = changes.map(({ target }) => rowKey(target));
  const ahead = keys.length > 1 ? await readAhead(table, keys) : table;
  const rows = await pMap(changes, (change) => changeRow(ahead, clock, change), { concurrency: ROWS_AT_ONCE });
  await putTickets(
    table,
    rows.flatMap(({ waiting }) => waiting),
  );
  await deleteTickets(table, [...rows.flatMap(({ removed }) => removed), ...leftOver]);
  return rows;
}
