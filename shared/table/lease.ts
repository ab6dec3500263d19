/**
 * Leases in the table, which let one invocation at a time do a piece of work. They are unrelated to the guard's
 * Kubernetes Lease.
 */
import { type Clock, type Deadline, SECOND, uniqueId } from '../clock.ts';
import { toItem } from './items.ts';
import { PARTITIONS } from './partitions.ts';
import type { ItemKey, Table } from './table.ts';

interface TableAccess {
  readonly table: Table;
  readonly clock: Clock;
}

const ASK_AGAIN = SECOND / 4;

/**
 * A lease outlasts the deadline by this, which covers the invocation's wind-down and the difference between two clocks.
 */
const LEASE_GRACE = 10 * SECOND;

/**
 * Runs `work` while holding a lease, or returns undefined if another holds it. Lambda ends an invocation soon after
 * `deadline`, so a lease that a crash leaves behind lapses then.
 */
async function withLease<Result>(
  { table, clock }: TableAccess,
  key: ItemKey,
  deadline: number,
  work: () => Promise<Result>,
): Promise<Result | undefined> {
  const holder = uniqueId(clock);
  const until = deadline + LEASE_GRACE;
  if (!(await table.put(toItem(key, { holder, until }, until), { field: 'until', below: clock.now() }))) return;
  try {
    return await work();
  } finally {
    await table.delete(key, { field: 'holder', equals: holder });
  }
}

/** Runs `work` as the only one that starts and advances sweeps. */
export const withSweepLease = (access: TableAccess, deadline: number, work: () => Promise<void>): Promise<void> =>
  withLease(access, { pk: PARTITIONS.hub, sk: 'sweep-lease' }, deadline, work);

/** Runs `work` as the only one that tallies the journal. */
export const withJournalLease = (access: TableAccess, deadline: number, work: () => Promise<void>): Promise<void> =>
  withLease(access, { pk: PARTITIONS.hub, sk: 'journal-lease' }, deadline, work);

/** Runs `work` as the only writer of a cluster's discovered routes, or returns undefined if another is at it. */
export const withSyncLease = <Result>(
  access: TableAccess,
  cluster: string,
  deadline: number,
  work: () => Promise<Result>,
): Promise<Result | undefined> => withLease(access, { pk: PARTITIONS.sync(cluster), sk: 'lease' }, deadline, work);

/** As `withSyncLease`, but waits for the lease. Undefined if the deadline's signal aborts first. */
export async function betweenSyncs<Result>(
  access: TableAccess,
  cluster: string,
  { at, signal }: Deadline,
  work: () => Promise<Result>,
): Promise<Result | undefined> {
  for (;;) {
    const result = await withSyncLease(access, cluster, at, work);
    if (result !== undefined || signal.aborted) return result;
    await access.clock.sleep(ASK_AGAIN);
  }
}
