/** Whether the Lease is stale, as the guard judges it. No I/O: the time is a parameter. */
import { MINUTE, SECOND } from '../clock.ts';
import { type CheckIn, checkInOf, lastRenewalOf, type Renewal, renewalsOf } from '../lease/contents.ts';
import { STALE_AFTER } from '../model/lease.ts';
import type { KubeObject } from '../model/target.ts';

/** `kubectl replace` empties a Lease and keeps its creation time. A stack then has this long to renew it. */
const TIME_TO_REFILL = 10 * MINUTE;

/** Stands for the missing renewal in a check-in's `firstSeen`. */
const NEVER = 'never';

export interface Verdict extends Pick<CheckIn, 'firstSeen'> {
  readonly stale: boolean;
  /** The annotations of stacks that have stopped renewing while another goes on. */
  readonly leftBehind: readonly string[];
}

export function judgeLease(lease: KubeObject, staleAfter: number, now: number): Verdict {
  const known = checkInOf(lease)?.firstSeen;
  const firstSeen: Verdict['firstSeen'] = {};
  function firstSightOf(key: string): number {
    const at = Math.min(known?.[key] ?? now, now);
    firstSeen[key] = at;
    return at;
  }

  // A guard whose clock is slow would find every renewal fresh. So a renewal also ages from when the guard first saw
  // it, which is measured by the guard's clock alone.
  function hasLapsed({ renewTime, leaseDurationSeconds = Number.POSITIVE_INFINITY }: Renewal): boolean {
    const since = Math.min(renewTime, firstSightOf(String(renewTime)));
    return now - since > Math.min(staleAfter, leaseDurationSeconds * SECOND);
  }

  const last = lastRenewalOf(lease);
  if (!last) {
    // A Lease that has never been renewed ages from its creation, but always gets `TIME_TO_REFILL` from when the guard
    // first saw it empty.
    const seenAt = firstSightOf(NEVER);
    const createdAt = Math.min(Date.parse(lease.metadata.creationTimestamp ?? '') || seenAt, seenAt);
    const since = Math.max(createdAt, seenAt + TIME_TO_REFILL - STALE_AFTER);
    return { stale: now - since > staleAfter, firstSeen, leftBehind: [] };
  }
  const lapsed = [...renewalsOf(lease)].flatMap(([name, renewal]) => (hasLapsed(renewal) ? name : []));
  if (hasLapsed(last)) return { stale: true, firstSeen, leftBehind: [] };
  return { stale: lapsed.length > 0, firstSeen, leftBehind: lapsed };
}
