/**
 * The guard is a CronJob in the cluster, which takes the long polls back when the stack has stopped working. It calls
 * nothing but its API server, so it needs no part of the stack.
 *
 *   10:00  The stack renews the Lease for 45 minutes, and then dies.
 *   10:05  The guard finds the Lease fresh, and only checks in on it. It does so every five minutes.
 *   10:50  The Lease has lapsed, so the guard removes every long poll, at the pace of the budgets.
 *
 * The check-in is the other half: a stack gives long polls only while it sees that the guard runs.
 *
 * While the Lease is fresh, the guard takes back only the long polls that a renewal names. Those are of objects that
 * the stack's patches do not reach, so it cannot take them back itself.
 *
 * A long poll does not say which stack gave it. So if one of two stacks dies, the guard releases all long polls once
 * and then removes that stack from the Lease, and the other stack gives its own again.
 */
import { ClusterError, isFault, orFault } from '../kubernetes/errors.ts';
import { checkInPatch, forgettingPatch, renewalsOf, unreachedIn } from '../lease/contents.ts';
import { LEASE, LEASE_PERIOD, leaseOf, STALE_AFTER } from '../model/lease.ts';
import type { KubeObject } from '../model/target.ts';
import { isComplete, problemsOfRelease, type Release, type ReleaseContext, releasePolls } from './release.ts';
import { judgeLease } from './staleness.ts';

const TARGET = leaseOf('');

export interface GuardRun extends Release {
  readonly stale: boolean;
  /** Why the guard could not check in. No stack gives long polls unless it does. */
  readonly checkInError?: string;
}

/** What kept a run from doing all that it should. */
export const problemsOfRun = (run: GuardRun): string[] => [
  ...problemsOfRelease(run),
  ...(run.checkInError === undefined ? [] : [`not checked in: ${run.checkInError}`]),
];

export async function runGuard(context: ReleaseContext, staleAfter = STALE_AFTER): Promise<GuardRun> {
  const lease = await orFault(context.api.get(TARGET));
  if (!(lease instanceof ClusterError)) return actOn(context, lease, staleAfter);
  if (!isFault(lease, 'gone', 'not-served', 'forbidden')) throw lease;
  // With no Lease to go by, nothing shows that a stack is alive.
  const checkInError = `cannot read the Lease ${LEASE.namespace}/${LEASE.name}: ${lease.message}`;
  return { stale: true, ...(await releasePolls(context)), checkInError };
}

async function actOn(context: ReleaseContext, lease: KubeObject, staleAfter: number): Promise<GuardRun> {
  const { api, clock } = context;
  const { stale, firstSeen, leftBehind } = judgeLease(lease, staleAfter, clock.now());
  let triedAt = 0;
  /** Resolves to why it failed. A failure must not keep the polls from being released. */
  async function checkIn(releasing: boolean): Promise<string | undefined> {
    triedAt = clock.now();
    const error = await orFault(api.merge(TARGET, checkInPatch({ at: triedAt, releasing, firstSeen })));
    return error instanceof ClusterError ? error.message : undefined;
  }

  const only = stale ? undefined : unreachedIn(renewalsOf(lease).values());
  if (only?.length === 0) return { stale, released: 0, left: [], unlisted: [], checkInError: await checkIn(false) };
  await checkIn(stale);
  // A large release takes hours. It goes on to its end even if the stack returns, since changes may have been lost. But
  // one under a fresh Lease makes way for the next run, which reads the Lease again.
  const release = await releasePolls({
    ...context,
    only,
    until: stale ? undefined : clock.now() + LEASE_PERIOD,
    async afterEach() {
      if (clock.now() - triedAt >= LEASE_PERIOD) await checkIn(stale);
    },
  });
  if (leftBehind.length > 0 && isComplete(release)) await forgetStacks(context, staleAfter, leftBehind);
  return { stale, ...release, checkInError: await checkIn(false) };
}

/**
 * Removes dead stacks from the Lease once their long polls are gone. Otherwise every later run would release the long
 * polls of the stacks that still work.
 */
async function forgetStacks(context: ReleaseContext, staleAfter: number, released: readonly string[]): Promise<void> {
  const { api, clock, warn } = context;
  try {
    const lease = await api.get(TARGET);
    const dead = judgeLease(lease, staleAfter, clock.now()).leftBehind.filter((name) => released.includes(name));
    if (dead.length > 0) await api.merge(TARGET, forgettingPatch(lease, dead));
  } catch (error) {
    if (!(error instanceof ClusterError)) throw error;
    warn(`a stack that has stopped stays on the Lease until the next run: ${error.message}`);
  }
}
