/** What `status`, `explain`, `pause` and `clusters` have to know of long polls. */

import { memoize, sampleSize, sumBy } from 'es-toolkit';
import pMap from 'p-map';
import { connectionFlags, inlineCommand } from '../../../shared/admin/commands.ts';
import type { OutputOf } from '../../../shared/admin/operations.ts';
import {
  maybeTimeView,
  type PollsView,
  type PollView,
  type TargetExplanation,
  timeView,
} from '../../../shared/admin/views.ts';
import { SECOND } from '../../../shared/clock.ts';
import { collect, groupBy } from '../../../shared/collections.ts';
import { OperationError } from '../../../shared/errors.ts';
import type { ClusterApi } from '../../../shared/kubernetes/api.ts';
import { isFault } from '../../../shared/kubernetes/errors.ts';
import type { Target } from '../../../shared/model/target.ts';
import { coverOfEntry, type DesiredPoll, desiredPollOf } from '../../../shared/polls/desired.ts';
import { longPollOf } from '../../../shared/polls/entries.ts';
import { entriesWithLongPolls } from '../../../shared/polls/given.ts';
import { hasPausedLongPoll } from '../../../shared/polls/paused.ts';
import { readSituation } from '../../../shared/polls/situation.ts';
import { createKindLookup, isUnderLongFlag, lacksCoverUnderFlag } from '../../../shared/polls/stand-in.ts';
import { type Cluster, type Pause, putCluster } from '../../../shared/table/control.ts';
import { type Entry, readEntries } from '../../../shared/table/inventory.ts';
import { countsOf, readReviews } from '../../../shared/table/polls.ts';
import { readProviderFacts } from '../../../shared/table/providers.ts';
import { readKindSync } from '../../../shared/table/syncs.ts';
import { type Admin, apiOf, clustersIn, isWorker } from '../context.ts';
import { savingsOf } from '../lookup/savings.ts';

export async function pollsViewOf(admin: Admin, { name, managePolls }: Cluster): Promise<PollsView | undefined> {
  const reviews = await readReviews(admin.table, name);
  if (!managePolls && reviews.length === 0) return undefined;
  const byKind = new Map(reviews.map((review) => [review.kindId, countsOf(review)]));
  const counts = [...byKind.values()];
  const total = (field: 'long' | 'granting' | 'withdrawing'): number => sumBy(counts, (each) => each[field]);
  const reasons = groupBy(
    counts.flatMap(({ short }) => Object.entries(short)),
    ([reason]) => reason,
  );
  // Once a poll is long or is being changed, a review's `changesAt` may be the time of a retry instead.
  const settling = total('long') + total('granting') > 0 ? [] : reviews.filter((each) => countsOf(each).short.settling);
  const settlesAt = settling.flatMap(({ changesAt }) => changesAt ?? []);
  return {
    long: total('long'),
    granting: total('granting'),
    withdrawing: total('withdrawing'),
    short: [...reasons]
      .map(([reason, all]) => ({ reason, objects: sumBy(all, ([, objects]) => objects) }))
      .sort((a, b) => b.objects - a.objects || a.reason.localeCompare(b.reason)),
    afterSeconds: admin.config.polls.after / SECOND,
    firstAt: settlesAt.length > 0 ? timeView(Math.min(...settlesAt)) : undefined,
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
  const providersOf = memoize((cluster: string) => readProviderFacts(table, cluster));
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
    const kind = createKindLookup(situation, await providersOf(cluster.name))(sync);
    const standsIn = !cluster.shadow && lacksCoverUnderFlag(situation, kind, entry);
    const pollSeconds = (kind.provider.poll ?? 0) / SECOND;
    const longFlag = isUnderLongFlag(kind, entry) ? { pollSeconds, standsIn } : undefined;
    return {
      cover: cover.covered ? { covered: true } : cover,
      poll: { state: stateOf(entry, desired), interval: entry.poll, reason, from: maybeTimeView(from), longFlag },
    };
  };
}

const targetsWithLongPolls = async (admin: Admin, cluster: Cluster): Promise<Target[]> =>
  (await collect(entriesWithLongPolls(admin.table, cluster))).map(({ target }) => target);

type PausedPolls = Pick<OutputOf<'pause'>, 'longPolls' | 'longPollsIsPartial'>;

const isPausedBy = ({ control, clock }: Admin, pauses: readonly Pause[], entry: Entry): boolean => {
  const cluster = control.clusters.get(entry.target.cluster);
  return !!cluster && hasPausedLongPoll({ cluster, control: { ...control, pauses }, now: clock.now() }, entry);
};

/** How many long polls a pause covers. It stops counting when time runs out, since the pause is in force already. */
export async function countPausedPolls(admin: Admin, pause: Pause): Promise<PausedPolls> {
  let longPolls = 0;
  for (const cluster of clustersIn(admin, pause.scope.cluster)) {
    for await (const entry of entriesWithLongPolls(admin.table, cluster, pause.scope)) {
      if (isPausedBy(admin, [pause], entry)) longPolls++;
      if (admin.softDeadline.aborted) return { longPolls, longPollsIsPartial: true };
    }
  }
  return { longPolls };
}

/** The same for pauses of single targets. */
export async function countPausedTargets(admin: Admin, pauses: Pause[], targets: Target[]): Promise<PausedPolls> {
  const entries = await readEntries(admin.table, targets);
  return { longPolls: entries.filter((entry) => isPausedBy(admin, pauses, entry)).length };
}

const statusOf = (admin: Admin, cluster: string): string => inlineCommand(admin, 'status', '--cluster', cluster);

/**
 * Once a cluster is removed, nothing nudges its objects or restores their short polls. So while it has long polls,
 * this starts taking them back and refuses the removal.
 */
export async function requireNoLongPolls(admin: Admin, cluster: Cluster): Promise<void> {
  const { name } = cluster;
  const { length: count } = await targetsWithLongPolls(admin, cluster);
  if (count === 0) return;
  await putCluster(admin.table, { ...cluster, managePolls: undefined });
  await admin.requestSync({ cluster: name });
  throw new OperationError(
    `${name} was not removed, because ${count} of its objects would be left on a long poll. They are now being ` +
      `taken back, except from paused objects; remove it again when ${statusOf(admin, name)} shows none. If the cluster ` +
      `cannot be reached, run ${inlineCommand(admin, 'clusters', 'remove', name, '--leave-polls')}, and then ` +
      '`kubenudge polls release --context CONTEXT` if it still exists',
  );
}

/** One object that is found again proves that two connections lead to one cluster. Some may just have been deleted. */
const OBJECTS_TRIED = 16;

async function holdsAny(api: ClusterApi, targets: readonly Target[]): Promise<boolean> {
  async function holds(target: Target): Promise<boolean> {
    try {
      return (await api.get(target)).metadata.uid === target.uid;
    } catch (error) {
      if (isFault(error, 'gone', 'not-served', 'forbidden')) return false;
      throw error;
    }
  }
  return (await pMap(sampleSize(targets, Math.min(targets.length, OBJECTS_TRIED)), holds)).includes(true);
}

/** Refuses a new connection that may lead to another cluster, for as long as the old one has long polls. */
export async function requireSameLongPolls(admin: Admin, before: Cluster, after: Cluster): Promise<void> {
  const { name } = before;
  const targets = await targetsWithLongPolls(admin, before);
  if (targets.length === 0 || (!isWorker(after) && (await holdsAny(apiOf(admin, after), targets)))) return;
  const [doubt, excuse] = isWorker(after)
    ? ['nothing shows that the worker runs in the same cluster', 'If it does, or the old cluster is gone']
    : ['the new connection does not lead to them', 'If the old cluster is gone'];
  const change = (...flags: string[]): string => inlineCommand(admin, 'clusters', 'add', name, ...flags);
  throw new OperationError(
    `${name} was not changed, because ${targets.length} of its objects have a long poll, and ${doubt}. Run ` +
      `${change('--no-manage-polls')}, and try again when ${statusOf(admin, name)} shows none. ` +
      `${excuse}, run ${change(...connectionFlags(after.connection), '--leave-polls')}`,
  );
}
