/**
 * Finds the objects whose nudges the cluster refuses, for a renewal to name.
 *
 * Say that someone takes the queues' API group out of the stack's role. The stack can still renew the Lease, so the
 * guard keeps still. But neither a nudge nor a withdrawal reaches a queue, and a change to one would wait for its long
 * poll. So the renewal names each queue whose nudge is refused, and the guard, which has rights of its own, takes back
 * just those long polls.
 */
import { uniq } from 'es-toolkit';
import { LIMITS } from '../limits.ts';
import { refusalOf } from '../model/lease.ts';
import { kindId, type Target } from '../model/target.ts';
import type { GuardRecord } from '../table/guards.ts';
import type { Table } from '../table/table.ts';
import { endOf, prefixOf, TicketReader } from '../table/tickets.ts';
import { interruptionAt } from './duration.ts';

/** A refused grant is left out, because its object has no long poll. */
async function readRefusals(table: Table, cluster: string): Promise<string[]> {
  const reader = new TicketReader(table, cluster);
  const objects: Target[] = [];
  const kinds = new Set<string>();
  for (const share of await reader.shares()) {
    if (share.class === 'grant' || share.attempt.parkedBy !== undefined) continue;
    // A ticket that has failed reads its object before anything else, so the far more numerous patches are not read.
    const looks = `${prefixOf(share, 'share')}look/`;
    for (let at = await reader.next(looks); at?.key.startsWith(looks); ) {
      const { target, attempt } = at.ticket;
      if (attempt.failure?.refused) {
        if (objects.length < LIMITS.refusals) objects.push(target);
        else kinds.add(kindId(target));
      }
      at = await reader.next(kinds.has(kindId(target)) ? endOf(prefixOf(at.ticket, 'line')) : at.key);
    }
  }
  return [...kinds, ...uniq(objects.filter((each) => !kinds.has(kindId(each))).map(refusalOf))].sort();
}

/**
 * What the next renewal names. Just after the renewals themselves have failed, a refusal may be left over from an
 * outage that has ended, so the last renewal's names are kept until the nudges have been tried again.
 */
export async function refusalsAt(
  table: Table,
  cluster: string,
  record: GuardRecord | undefined,
  syncedAt: number,
): Promise<string[] | undefined> {
  if (record?.refused || interruptionAt(record, syncedAt)) return record?.renewed?.refusals;
  const refusals = await readRefusals(table, cluster);
  return refusals.length > 0 ? refusals : undefined;
}
