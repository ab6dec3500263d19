/**
 * Finds the objects that the stack's nudges do not reach, for a renewal of the Lease to name.
 *
 * Say that someone takes the queues' API group out of the stack's role. The stack can still renew the Lease, so the
 * guard keeps still. But neither a nudge nor a withdrawal reaches a queue, and a change to one would wait for its long
 * poll. So the renewal names each queue whose nudge is refused, and the guard, which has rights of its own, takes back
 * just those long polls.
 */
import { sortBy } from 'es-toolkit';
import { MINUTE } from '../clock.ts';
import { LIMITS } from '../limits.ts';
import { unreachedName } from '../model/lease.ts';
import { kindId } from '../model/target.ts';
import type { GuardRecord } from '../table/guards.ts';
import type { Table } from '../table/table.ts';
import { endOf, prefixOf, TicketReader } from '../table/tickets.ts';
import { interruptionAt } from './duration.ts';

/**
 * Any failure but a refusal may pass by itself, until there are ten in a row. Those take about ten minutes, unless the
 * nudge has to wait for its tries.
 */
const LASTING = { failures: 10, time: 20 * MINUTE };

export interface Reach {
  /** The objects and kinds for the renewal to name. */
  readonly unreached?: string[];
  /** When the oldest failure began that may still pass. The Lease has to end in time for that nudge. */
  readonly failingSince?: number;
}

/** Past the limit for one kind, the rest of that kind's tickets are skipped. */
async function readReach(table: Table, cluster: string, now: number): Promise<Reach> {
  const reader = new TicketReader(table, cluster);
  const stuck = new Map<string, Set<string>>();
  let failingSince: number | undefined;
  for (const share of await reader.shares()) {
    // An object whose grant fails keeps the poll that it has.
    if (share.class === 'grant' || share.attempt.parkedBy !== undefined) continue;
    const failed = `${prefixOf(share, 'share')}failed/`;
    for (let at = await reader.next(failed); at?.key.startsWith(failed) && at.ticket.attempt.failure; ) {
      const { ticket, key } = at;
      const { refused, count, since } = at.ticket.attempt.failure;
      const names = stuck.get(kindId(ticket.target)) ?? new Set();
      if (refused || count >= LASTING.failures || now - since > LASTING.time)
        stuck.set(kindId(ticket.target), names.add(unreachedName(ticket.target)));
      else failingSince = Math.min(failingSince ?? since, since);
      at = await reader.next(names.size > LIMITS.unreachedObjects ? endOf(prefixOf(ticket, 'line')) : key);
    }
  }
  return { unreached: stuck.size > 0 ? withinLimit(stuck) : undefined, failingSince };
}

/** Past the limit, the kinds with the most stuck objects are named as a whole. */
function withinLimit(stuck: ReadonlyMap<string, ReadonlySet<string>>): string[] {
  let objects = 0;
  return sortBy([...stuck], [([, names]) => names.size, ([kind]) => kind]).flatMap(([kind, names]) => {
    objects += names.size;
    return objects > LIMITS.unreachedObjects ? kind : [...names];
  });
}

/**
 * Just after the renewals themselves have failed, a nudge's failure may be left over from an outage that has ended. So
 * the last names are kept until the nudges have been tried again.
 */
export async function reachAt(
  table: Table,
  cluster: string,
  record: GuardRecord | undefined,
  syncedAt: number,
): Promise<Reach> {
  const isRecovering = record?.refused || interruptionAt(record, syncedAt);
  return isRecovering ? { unreached: record?.unreached } : readReach(table, cluster, syncedAt);
}
