/**
 * Decides when a stack renews a cluster's Lease, which tells the guard that the stack works (`shared/guard/guard.ts`).
 *
 * A renewal follows only a complete sync and a review that did not fail. It then travels as a withdrawal would, through
 * the backlog and its drain to `nudge` or the worker, and so proves that a withdrawal would arrive. It bears the time
 * of that sync, so a renewal that arrives late vouches for no later time. It also names the objects that it does not
 * vouch for, because nudges do not reach them (`shared/lease/unreached.ts`).
 */

import { uniq } from 'es-toolkit';
import { addToBacklog } from '../backlog/backlog.ts';
import { SECOND } from '../clock.ts';
import { isLongSilent } from '../feeds/routes.ts';
import type { FeedStatus } from '../feeds/state.ts';
import { leaseDurationOf } from '../lease/duration.ts';
import { needsGuard } from '../lease/presence.ts';
import { reachAt } from '../lease/unreached.ts';
import { LEASE_PERIOD, leaseOf } from '../model/lease.ts';
import { newNudge } from '../model/nudge.ts';
import { PURPOSES } from '../model/purposes.ts';
import type { Ports } from '../runtime/ports.ts';
import type { Environment } from '../runtime/stack.ts';
import type { Review } from '../table/polls.ts';
import { readSweepState } from '../table/sweeps.ts';
import type { Situation } from './situation.ts';

/** Syncs start about a minute apart, so the fifth may come a little under five minutes after the first. */
const SLACK = 30 * SECOND;

export interface RenewalContext extends Ports {
  readonly environment: Pick<Environment, 'KUBENUDGE_QUEUE_PREFIX'>;
}

/** `eu-west-1.111122223333.kubenudge-prod`. A queue's URL ends in the stack's account and the prefix of its names. */
const stackIdOf = ({ region, environment }: RenewalContext): string =>
  [region, ...environment.KUBENUDGE_QUEUE_PREFIX.split('/').slice(-2)].join('.').replace(/\W+$/, '');

/** A stack that gives no more long polls goes on renewing until it has taken back those that it gave. */
const answersForLongPolls = ({ cluster }: Situation, reviews: readonly Review[]): boolean =>
  needsGuard(cluster) ||
  reviews.some(({ counts, unfinished }) => unfinished || counts.withdrawing + (counts.paused ?? 0) > 0);

/**
 * A renewal is due every `LEASE_PERIOD`. It is due after every sync while the guard is not `present`, so that grants
 * start soon, and while the Lease is about to lapse.
 */
function isDue(situation: Situation, reviews: readonly Review[]): boolean {
  const { cluster, syncedAt, guard, guardRecord, now } = situation;
  // Before the first complete sync, `syncedAt` is the time of the registration.
  const hasNewSync = syncedAt !== cluster.addedAt && syncedAt > (guardRecord?.triedFor ?? 0);
  // An old sync does not show that what has been queued since, such as a recovered event, can still be delivered.
  if (!hasNewSync || now - syncedAt > 2 * LEASE_PERIOD || !answersForLongPolls(situation, reviews)) return false;
  const { at = 0, lasts = 0 } = guardRecord?.renewed ?? {};
  const endsSoon = at + lasts - syncedAt < 2 * LEASE_PERIOD;
  return guard !== 'present' || endsSoon || syncedAt - at >= LEASE_PERIOD - SLACK;
}

/**
 * The feeds that the cluster's long polls depend on. An unfinished review has not named all of its feeds yet, so every
 * feed counts then. A feed that has been silent for a week has no long polls left, and never counts.
 */
function feedsUnderLongPolls({ feeds, now }: Situation, reviews: readonly Review[]): FeedStatus[] {
  const ids = reviews.some(({ unfinished }) => unfinished)
    ? [...feeds.keys()]
    : uniq(reviews.flatMap((review) => (review.counts.long + review.counts.granting > 0 ? review.feeds : [])));
  return ids.flatMap((id) => feeds.get(id) ?? []).filter((feed) => !isLongSilent(feed, now));
}

export async function queueRenewal(
  context: RenewalContext,
  situation: Situation,
  reviews: readonly Review[],
): Promise<void> {
  if (!isDue(situation, reviews)) return;
  const { config, cluster, syncedAt, guardRecord: record } = situation;
  const feeds = feedsUnderLongPolls(situation, reviews);
  const [sweeps, { unreached, failingSince }] = await Promise.all([
    readSweepState(context.table),
    reachAt(context.table, cluster.name, record, syncedAt),
  ]);
  const interval = leaseDurationOf({ config, syncedAt, record, feeds, sweeps, failingSince });
  const work = {
    target: leaseOf(cluster.name),
    service: 'lease',
    caller: 'lease',
    cause: stackIdOf(context),
    interval,
    unreached,
  };
  const renewal = newNudge({ ...work, purpose: 'renewal', class: PURPOSES.renewal.class, due: syncedAt });
  await addToBacklog(context, [renewal]);
}
