/**
 * When a stack renews a cluster's Lease. A renewal follows a complete sync and a review that did not fail. It then takes
 * the way of a withdrawal, through the backlog and its drain to `nudge` or the worker, and so proves that one would arrive.
 */
import { addToBacklog } from '../backlog/backlog.ts';
import { SECOND } from '../clock.ts';
import { LEASE_PERIOD, leaseOf, STALE_AFTER } from '../model/lease.ts';
import { type Nudge, newNudge } from '../model/nudge.ts';
import { PURPOSES } from '../model/purposes.ts';
import type { Ports } from '../runtime/ports.ts';
import type { Environment } from '../runtime/stack.ts';
import type { Review } from '../table/polls.ts';
import type { Situation } from './situation.ts';

/** Syncs start about a minute apart, so the fifth may come a little under five minutes after the first. */
const SLACK = 30 * SECOND;

export interface RenewalContext extends Ports {
  readonly environment: Pick<Environment, 'KUBENUDGE_QUEUE_PREFIX'>;
}

/** How long after its sync a renewal keeps the guard from releasing. It becomes the Lease's `leaseDurationSeconds`. */
export const leaseDurationOf = (_situation: Situation): number => STALE_AFTER;

/** `eu-west-1.111122223333.kubenudge-prod`. A queue's URL ends in the stack's account and the prefix of its names. */
const stackIdOf = ({ region, environment }: RenewalContext): string =>
  [region, ...environment.KUBENUDGE_QUEUE_PREFIX.split('/').slice(-2)].join('.').replace(/\W+$/, '');

/** A stack that gives no long polls still answers for those that it has yet to take back. */
const answersForLongPolls = ({ cluster }: Situation, reviews: readonly Review[]): boolean =>
  (cluster.managePolls === true && !cluster.shadow) ||
  reviews.some(({ counts, unfinished }) => unfinished || counts.withdrawing + (counts.paused ?? 0) > 0);

/** The renewal that is due, if one is. Until all is well there is one after every sync, so that grants start soon. */
export function renewalFor(situation: Situation, reviews: readonly Review[], stack: string): Nudge | undefined {
  const { cluster, syncedAt, guard, guardRecord } = situation;
  // Before the first complete sync, `syncedAt` is the time of the registration.
  const hasNewSync = syncedAt !== cluster.addedAt && syncedAt > (guardRecord?.triedFor ?? 0);
  if (!hasNewSync || !answersForLongPolls(situation, reviews)) return undefined;
  const interval = leaseDurationOf(situation);
  const { at = 0, lasts } = guardRecord?.renewed ?? {};
  const isRoutine = guard === 'present' && interval === STALE_AFTER && lasts === STALE_AFTER;
  if (isRoutine && syncedAt - at < LEASE_PERIOD - SLACK) return undefined;
  const work = { target: leaseOf(cluster.name), service: 'lease', caller: 'lease', cause: stack, interval };
  return newNudge({ ...work, purpose: 'renewal', class: PURPOSES.renewal.class, due: syncedAt });
}

export async function queueRenewal(
  context: RenewalContext,
  situation: Situation,
  reviews: readonly Review[],
): Promise<void> {
  const renewal = renewalFor(situation, reviews, stackIdOf(context));
  if (renewal) await addToBacklog(context, [renewal]);
}
