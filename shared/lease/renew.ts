/** One attempt to renew a cluster's Lease. The `nudge` function and workers both run this. */
import type { Clock } from '../clock.ts';
import type { ClusterApi } from '../kubernetes/api.ts';
import { ClusterError, isFault } from '../kubernetes/errors.ts';
import { LEASE_PERIOD, STALE_AFTER } from '../model/lease.ts';
import type { Nudge, Result } from '../model/nudge.ts';
import { checkInOf, RENEWAL_PREFIX, renewalPatch, renewalsOf, unreachedIn } from './contents.ts';

/** A renewal that fails is not retried, because the next sync brings a newer one. */
export async function renewLease(api: ClusterApi, clock: Clock, renewal: Nudge): Promise<Result> {
  const { target, cause: stack, due, interval: lasts = STALE_AFTER, unreached } = renewal;
  try {
    const lease = await api.get(target);
    const renewals = renewalsOf(lease);
    const { renewTime = 0 } = renewals.get(RENEWAL_PREFIX + stack) ?? {};
    // A renewal that comes late must not undo a newer one. But a time far in the future came from a wrong clock, and is
    // replaced.
    const isOvertaken = renewTime > due && renewTime < clock.now() + LEASE_PERIOD;
    if (!isOvertaken) await api.merge(target, renewalPatch(lease, stack, due, lasts, unreached));
    renewals.delete(RENEWAL_PREFIX + stack);
    const checkIn = checkInOf(lease);
    const named = unreachedIn([renewal, ...renewals.values()]);
    const report = {
      unreached: named.length > 0 ? named : undefined,
      checkIn: checkIn && { at: checkIn.at, releasing: checkIn.releasing },
    };
    return { outcome: 'sent', lease: report };
  } catch (error) {
    if (!(error instanceof ClusterError)) throw error;
    const refused = isFault(error, 'gone', 'not-served', 'forbidden', 'denied');
    return { outcome: 'expired', reason: error.message, lease: { refused } };
  }
}
