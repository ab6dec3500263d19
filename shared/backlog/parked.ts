/** A nudge is parked while an operator's pause holds it back. It stays in the backlog, under the key of that pause. */

import { pagesOf } from '../collections.ts';
import { pauseHolding, pauseKeyOf } from '../delivery/pauses.ts';
import { park } from '../delivery/transitions.ts';
import { LIMITS } from '../limits.ts';
import type { Nudge } from '../model/nudge.ts';
import type { Ports } from '../runtime/ports.ts';
import { readControl } from '../table/control.ts';
import { deleteParked, readParked } from '../table/parked.ts';
import { rowId } from '../table/rows.ts';
import type { Table } from '../table/table.ts';
import { prefixOf, type Ticket, TicketReader, ticketsOf } from '../table/tickets.ts';
import { addToBacklog } from './backlog.ts';

/** The parked tickets of a cluster. With `keys`, only those of the pauses that have these keys. */
export async function* parkedTickets(table: Table, cluster: string, keys?: readonly string[]): AsyncGenerator<Ticket> {
  for (const first of await new TicketReader(table, cluster).shares()) {
    const { parkedBy } = first.attempt;
    if (parkedBy !== undefined && (keys?.includes(parkedBy) ?? true))
      yield* ticketsOf(table, cluster, prefixOf(first, 'share'));
  }
}

/** If `isPartial` is set, counting stopped early and the true figure may be higher. */
export interface TargetCount {
  readonly targets: number;
  readonly isPartial?: true;
}

/** Counts the targets of the nudges that are wanted, until `signal` aborts or the limit is reached. */
export async function countTargets(
  sources: readonly AsyncIterable<Nudge>[],
  signal: AbortSignal,
  isWanted: (nudge: Nudge) => boolean = () => true,
): Promise<TargetCount> {
  const rows = new Set<string>();
  let read = 0;
  for (const source of sources) {
    for await (const nudge of source) {
      if (read === LIMITS.parkedCounted || (read > 0 && signal.aborted)) return { targets: rows.size, isPartial: true };
      read++;
      if (isWanted(nudge)) rows.add(rowId(nudge.target));
    }
  }
  return { targets: rows.size };
}

/** How many targets have something parked. */
export const countParked = (table: Table, cluster: string, signal: AbortSignal): Promise<TargetCount> =>
  countTargets([parkedTickets(table, cluster), readParked(table, cluster)], signal);

/** Migrates the parked nudges of format 1 (see shared/table/parked.ts) into the backlog, until `signal` aborts. */
export async function adoptParked(ports: Ports, cluster: string, signal: AbortSignal): Promise<void> {
  const { table, clock } = ports;
  for await (const { items } of pagesOf(readParked(table, cluster), LIMITS.listPageObjects)) {
    const control = await readControl(table);
    const nudges = items.map((nudge) => {
      const pause = pauseHolding(control, nudge, clock.now());
      return pause ? park(nudge, pauseKeyOf(pause)) : nudge;
    });
    await addToBacklog(ports, nudges);
    await deleteParked(table, items);
    if (signal.aborted) return;
  }
}
