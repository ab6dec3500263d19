/** What `status`, `explain` and `clusters remove` have to know of long polls. */
import { memoize, sumBy } from 'es-toolkit';
import { maybeTimeView, type PollsView, type PollView, type TargetExplanation } from '../../../shared/admin/views.ts';
import { groupBy } from '../../../shared/collections.ts';
import { OperationError } from '../../../shared/errors.ts';
import { kindId, type Target } from '../../../shared/model/target.ts';
import { coverOfEntry, type DesiredPoll, desiredPollOf, isOursToTakeBack } from '../../../shared/polls/desired.ts';
import { hasOrGetsLongPoll, longPollOf } from '../../../shared/polls/entries.ts';
import { readSituation } from '../../../shared/polls/situation.ts';
import { type Cluster, putCluster } from '../../../shared/table/control.ts';
import { type Entry, entriesOf, readEntries } from '../../../shared/table/inventory.ts';
import { readPollWork, readReviews } from '../../../shared/table/polls.ts';
import { mayHaveObjects, readKindSync, readKindSyncs } from '../../../shared/table/syncs.ts';
import type { Admin } from '../context.ts';
import { savingsOf } from '../lookup/savings.ts';

export async function pollsViewOf(admin: Admin, { name, managePolls }: Cluster): Promise<PollsView | undefined> {
  const reviews = await readReviews(admin.table, name);
  if (!managePolls && reviews.length === 0) return undefined;
  const byKind = new Map(reviews.map((review) => [review.kindId, review.unfinished?.lastCounts ?? review.counts]));
  const counts = [...byKind.values()];
  const total = (field: 'long' | 'granting' | 'withdrawing'): number => sumBy(counts, (each) => each[field]);
  const reasons = groupBy(
    counts.flatMap(({ short }) => Object.entries(short)),
    ([reason]) => reason,
  );
  return {
    long: total('long'),
    granting: total('granting'),
    withdrawing: total('withdrawing'),
    short: [...reasons]
      .map(([reason, all]) => ({ reason, objects: sumBy(all, ([, objects]) => objects) }))
      .sort((a, b) => b.objects - a.objects || a.reason.localeCompare(b.reason)),
    ...(await savingsOf(admin, name, byKind)),
  };
}

function stateOf(entry: Entry, { interval }: DesiredPoll): PollView['state'] {
  if (longPollOf(entry) !== undefined) return interval === undefined ? 'withdrawing' : 'long';
  if (entry.poll !== undefined) return 'set-by-user';
  return interval === undefined ? 'short' : 'granting';
}

export type ExplainPoll = (target: Target) => Promise<Pick<TargetExplanation, 'cover' | 'poll'>>;

/** Works out the poll that a review would choose now. It reads each cluster's situation once. */
export function pollExplainer(admin: Admin): ExplainPoll {
  const { table, control } = admin;
  const situationOf = memoize((cluster: Cluster) => readSituation(admin, control, cluster));
  return async (target) => {
    const cluster = control.clusters.get(target.cluster);
    const [[entry], sync] = await Promise.all([
      readEntries(table, [target]),
      readKindSync(table, target.cluster, target),
    ]);
    if (!cluster || !entry || !sync) return {};
    const situation = await situationOf(cluster);
    const cover = coverOfEntry(situation, sync, entry);
    const desired = desiredPollOf(situation, sync, entry);
    const { reason, from } = desired;
    return {
      cover: cover.covered ? { covered: true } : cover,
      poll: { state: stateOf(entry, desired), interval: entry.poll, reason, from: maybeTimeView(from) },
    };
  };
}

/** Those of another stack that shares the cluster are left out. The reviews' counts may lag, so it reads the objects. */
async function countLongPolls({ table }: Admin, cluster: Cluster): Promise<number> {
  const { name } = cluster;
  const { reviews, marks } = await readPollWork(table, name, 1);
  if (reviews.length + marks.length === 0) return 0;
  let count = 0;
  for (const sync of (await readKindSyncs(table, name)).filter(mayHaveObjects)) {
    for await (const entry of entriesOf(table, name, kindId(sync.kind)))
      if (hasOrGetsLongPoll(entry) && isOursToTakeBack(cluster, entry)) count++;
  }
  return count;
}

/** Nothing would nudge a removed cluster's objects or give them their polls back. So this begins that, and refuses. */
export async function requireNoLongPolls(admin: Admin, cluster: Cluster): Promise<void> {
  const { name } = cluster;
  const count = await countLongPolls(admin, cluster);
  if (count === 0) return;
  await putCluster(admin.table, { ...cluster, managePolls: undefined });
  await admin.requestSync({ cluster: name });
  throw new OperationError(
    `${name} was not removed, because ${count} of its objects would be left on a long poll. They are now being ` +
      'taken back, except from paused objects; remove it again when `kubenudge status` shows none. If the cluster cannot be reached, give ' +
      '--leave-polls, and run `kubenudge polls release` on it if it still exists',
  );
}
