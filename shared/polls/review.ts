/**
 * The review keeps a cluster's poll intervals as `desired.ts` says that they should be. It follows every sync. Where an
 * object's annotation differs from what is desired, it queues a grant or a withdrawal of the long poll, and stores that
 * decision in the object's entry. It reads only the table, so it is the same for a cluster with a worker, and it goes
 * on while a cluster cannot be reached.
 *
 * Reading every entry every minute would cost too much, so what is read depends on what has changed.
 *
 * - An object that has a long poll, or is getting one, has changed. Discovery has marked it, and that entry is read.
 * - A feed, a pause, a finding, the Lease, the guard or a setting has changed. Each kind's last review keeps a digest of
 *   these, its basis. Any object may have lost cover, so the whole kind is read at once. Such a review is urgent.
 * - Any other object has changed, or a wait for `polls.after` has ended. That can only bring grants, so the whole kind
 *   is read after a wait that grows with its size. Such a review is routine.
 *
 * A review that runs out of time stores its place, and the next goes on from there. Its counts are what `status` shows.
 */

import { sumBy } from 'es-toolkit';
import pMap from 'p-map';
import { addToBacklog, callOffPollChanges } from '../backlog/backlog.ts';
import { type Deadline, SECOND } from '../clock.ts';
import { groupBy, pagesOf } from '../collections.ts';
import { messageOf } from '../errors.ts';
import { needsGuard } from '../lease/presence.ts';
import { LIMITS } from '../limits.ts';
import { positionOf } from '../model/scan.ts';
import { kindId, objectName, type Target, targetId } from '../model/target.ts';
import type { Ports } from '../runtime/ports.ts';
import { type Control, readControl } from '../table/control.ts';
import { type Entry, entriesOf, putEntries, readEntries } from '../table/inventory.ts';
import { withSyncLease } from '../table/lease.ts';
import { countsOf, deleteMarks, deleteReviews, putReview, type Review, readPollWork } from '../table/polls.ts';
import { type KindSync, mayHaveObjects, readKindSyncs } from '../table/syncs.ts';
import { feedIdsOf } from './desired.ts';
import { hasPausedLongPoll } from './paused.ts';
import { basisOf, countStep, isOutdated, isRoutineDue, noCounts, type Step } from './plan.ts';
import { queueRenewal, type RenewalContext } from './renewals.ts';
import { readSituation, type Situation } from './situation.ts';
import { stepsFor } from './steps.ts';

/** No page is begun after this, since a worker's reports wait for the sync lease meanwhile. */
const WORK_FOR = 20 * SECOND;

/**
 * The sync lease, which is an item in the table. A worker's reports hold it only for moments, so a short wait is
 * enough. A sync that holds it for longer is followed by a review of its own.
 */
const SYNC_LEASE = { tries: 20, every: SECOND / 2, lasts: 3 * WORK_FOR };

const KINDS_AT_ONCE = 8;
const MARKS_AT_ONCE = 4 * LIMITS.listPageObjects;

/** What has to be done for one kind. */
interface Task {
  readonly sync: KindSync;
  readonly last?: Review;
  readonly marks: readonly Target[];
  /** Set if all its objects are to be reviewed. */
  readonly review?: 'urgent' | 'routine';
}

interface Agenda {
  readonly situation: Situation;
  readonly tasks: readonly Task[];
  /** The reviews and marks of kinds that have no objects any more. */
  readonly staleReviews: readonly Review[];
  readonly staleMarks: readonly Target[];
  readonly hasMoreMarks: boolean;
}

/** It is also `failed` if the sync lease could not be had. */
type Outcome = 'done' | 'unfinished' | 'failed';

/**
 * Resolves to whether the review ran out of time. Unless it fails, it also queues a renewal of the cluster's Lease when
 * one is due. With nothing to do, it reads no entry and does not take the sync lease.
 */
export async function reviewPolls(context: RenewalContext, cluster: string, deadline: Deadline): Promise<boolean> {
  const stored = await readStored(context, cluster);
  measurePaused(context, cluster, stored.reviews);
  const agenda = await agendaOf(context, cluster, stored);
  if (!agenda) return false;
  measureGuard(context, agenda.situation);
  const outcome = isEmpty(agenda) ? 'done' : await reviewUnderLease(context, cluster, deadline);
  if (outcome !== 'failed') await queueRenewal(context, agenda.situation, stored.reviews);
  return outcome === 'unfinished';
}

const isEmpty = ({ tasks, staleReviews, staleMarks }: Agenda): boolean =>
  tasks.length + staleReviews.length + staleMarks.length === 0;

async function reviewUnderLease(context: Ports, cluster: string, deadline: Deadline): Promise<Outcome> {
  const { clock } = context;
  for (let tries = 0; tries < SYNC_LEASE.tries && !deadline.signal.aborted; tries++) {
    const outcome = await withSyncLease(
      context,
      cluster,
      Math.min(deadline.at, clock.now() + SYNC_LEASE.lasts),
      async () => {
        const agenda = await agendaOf(context, cluster, await readStored(context, cluster));
        const stopAt = clock.now() + Math.min(WORK_FOR, (deadline.at - clock.now()) / 2);
        return agenda ? carryOut(context, agenda, stopAt) : 'done';
      },
    );
    if (outcome) return outcome;
    await clock.sleep(SYNC_LEASE.every);
  }
  return 'failed';
}

interface Stored {
  readonly control: Control;
  readonly reviews: readonly Review[];
  readonly marks: readonly Target[];
}

async function readStored({ table }: Ports, cluster: string): Promise<Stored> {
  const [control, work] = await Promise.all([readControl(table), readPollWork(table, cluster, MARKS_AT_ONCE)]);
  return { control, ...work };
}

/** A pause that begins or ends has every kind reviewed, so the last reviews' counts are at most a sync behind. */
function measurePaused({ telemetry }: Ports, cluster: string, reviews: readonly Review[]): void {
  const objects = sumBy(reviews, (review) => countsOf(review).paused ?? 0);
  if (objects === 0) return;
  telemetry.measure('polls.paused', objects, cluster);
  telemetry.log('warn', 'long polls paused', { cluster, objects });
}

function measureGuard({ telemetry }: Ports, { cluster, guard }: Situation): void {
  if (!needsGuard(cluster) || guard !== 'missing') return;
  telemetry.measure('guard.missing', 1, cluster.name);
  telemetry.log('warn', 'guard missing', { cluster: cluster.name });
}

/** Undefined if the cluster has nothing to do with long polls. */
async function agendaOf(
  context: Ports,
  name: string,
  { control, reviews, marks }: Stored,
): Promise<Agenda | undefined> {
  const { table } = context;
  const cluster = control.clusters.get(name);
  if (!cluster || (!cluster.managePolls && reviews.length + marks.length === 0)) return undefined;

  const [situation, syncs] = await Promise.all([readSituation(context, control, cluster), readKindSyncs(table, name)]);
  const inUse = new Map(syncs.filter(mayHaveObjects).map((sync) => [kindId(sync.kind), sync]));
  const reviewed = new Map(reviews.map((review) => [review.kindId, review]));
  const marked = groupBy(marks, kindId);
  function reviewFor(sync: KindSync, last: Review | undefined): Task['review'] {
    if (!last) return cluster?.managePolls || marked.has(kindId(sync.kind)) ? 'urgent' : undefined;
    if (last.unfinished || isOutdated(situation, sync, last)) return 'urgent';
    return isRoutineDue(situation, sync, last) ? 'routine' : undefined;
  }
  const tasks = [...inUse]
    .map(([id, sync]) => ({ sync, last: reviewed.get(id), marks: marked.get(id) ?? [] }))
    .map((task) => ({ ...task, review: reviewFor(task.sync, task.last) }))
    .filter((task) => task.review || task.marks.length > 0)
    .sort((a, b) => Number(a.review === 'routine') - Number(b.review === 'routine'));
  const staleReviews = reviews.filter((review) => !inUse.has(review.kindId));
  const staleMarks = marks.filter((target) => !inUse.has(kindId(target)));
  return { situation, tasks, staleReviews, staleMarks, hasMoreMarks: marks.length === MARKS_AT_ONCE };
}

async function carryOut(context: Ports, agenda: Agenda, stopAt: number): Promise<Outcome> {
  const { table, clock, telemetry } = context;
  const { situation, tasks } = agenda;
  async function outcomeOf(task: Task, index: number): Promise<Outcome> {
    const { sync, marks } = task;
    try {
      const last = marks.length > 0 ? await reviewMarked(context, situation, task) : task.last;
      if (!task.review) return 'done';
      if (index > 0 && clock.now() > stopAt) return 'unfinished';
      return (await reviewKind(context, situation, sync, last, stopAt)) ? 'unfinished' : 'done';
    } catch (error) {
      const about = { cluster: sync.cluster, kind: kindId(sync.kind), error: messageOf(error) };
      telemetry.log('error', 'polls left for the next sync', about);
      return 'failed';
    }
  }
  const outcomes = await pMap(tasks, outcomeOf, { concurrency: KINDS_AT_ONCE });
  await deleteReviews(table, agenda.staleReviews);
  await deleteMarks(table, agenda.staleMarks);
  if (outcomes.includes('failed')) return 'failed';
  return agenda.hasMoreMarks || outcomes.includes('unfinished') ? 'unfinished' : 'done';
}

const feedsOf = (situation: Situation, entries: readonly Entry[]): string[] =>
  entries.flatMap((entry) => feedIdsOf(situation, entry));

/**
 * Work is queued before its decision is stored, and called off only afterwards. So a crash never leaves a decision
 * without its work.
 */
async function takeSteps(context: Ports, steps: readonly Step[]): Promise<void> {
  const { table, telemetry } = context;
  await addToBacklog(
    context,
    steps.flatMap(({ change }) => change ?? []),
  );
  for (const { entry } of steps.filter(({ looping }) => looping)) {
    telemetry.count('target.looping', entry.target.cluster);
    telemetry.log('warn', 'looping', {
      target: targetId(entry.target),
      reason: 'something keeps removing its long poll',
    });
  }
  await putEntries(
    table,
    steps.flatMap(({ updated }) => updated ?? []),
  );
  await callOffPollChanges(
    context,
    steps.flatMap(({ callsOff, entry }) => (callsOff ? entry.target : [])),
  );
}

/** Returns the kind's review as it is stored afterwards. */
async function reviewMarked(context: Ports, situation: Situation, task: Task): Promise<Review | undefined> {
  const { table } = context;
  const { sync, last, marks } = task;
  const entries = await readEntries(table, marks);
  // The review has to name every feed that a long poll depends on, or that feed could fall silent unnoticed.
  const feeds = [...new Set([...(last?.feeds ?? []), ...feedsOf(situation, entries)])];
  const review = last ?? { ...newReview(situation, sync), position: '' };
  const isCurrent = last && !isOutdated(situation, sync, last);
  const widened = { ...review, feeds, basis: isCurrent ? basisOf(situation, sync, feeds) : '' };
  await putReview(table, widened);
  await takeSteps(context, await stepsFor(table, situation, sync, entries));
  await deleteMarks(table, marks);
  return widened;
}

const newReview = ({ cluster, now }: Situation, sync: KindSync): Review => ({
  cluster: cluster.name,
  kindId: kindId(sync.kind),
  at: now,
  feeds: [],
  basis: '',
  position: positionOf(sync.cursor),
  counts: noCounts(),
});

/**
 * Resolves to whether it ran out of time. It goes on where the last review stopped, if that review's basis still holds.
 */
async function reviewKind(
  context: Ports,
  situation: Situation,
  sync: KindSync,
  last: Review | undefined,
  stopAt: number,
): Promise<boolean> {
  const { table, clock } = context;
  const resumed = last?.unfinished && !isOutdated(situation, sync, last) ? last : undefined;
  const review = resumed ?? newReview(situation, sync);
  const lastCounts = last?.unfinished ? last.unfinished.lastCounts : last?.counts;
  const feeds = new Set(review.feeds);
  const save = (unfinished?: Review['unfinished']): Promise<boolean> =>
    putReview(table, { ...review, feeds: [...feeds], basis: basisOf(situation, sync, [...feeds]), unfinished });

  let isBasisCleared = false;
  const entries = entriesOf(table, sync.cluster, review.kindId, { after: resumed?.unfinished?.after });
  for await (const page of pagesOf(entries, LIMITS.listPageObjects)) {
    const steps = await stepsFor(table, situation, sync, page.items);
    // The stored basis is cleared before the first new decision. Say that the guard goes missing, this review withdraws
    // some polls and crashes, and the guard returns. The old basis would match again, and those polls would not be
    // given back.
    if (!isBasisCleared && steps.some(({ updated }) => updated)) {
      const stored = resumed ? undefined : last;
      await putReview(table, { ...(stored ?? newReview(situation, sync)), basis: '' });
      isBasisCleared = true;
    }
    await takeSteps(context, steps);
    for (const id of feedsOf(situation, page.items)) feeds.add(id);
    for (const step of steps) {
      countStep(situation, review.counts, step);
      if (hasPausedLongPoll(situation, step.entry)) review.counts.paused = (review.counts.paused ?? 0) + 1;
      if (step.changesAt !== undefined) review.changesAt = Math.min(review.changesAt ?? Infinity, step.changesAt);
    }
    if (clock.now() > stopAt && page.items.length === LIMITS.listPageObjects) {
      await save({ after: objectName(page.last.target), lastCounts });
      return true;
    }
  }
  // Once a cluster that does not manage polls has no long poll left, its reviews are deleted so that later syncs skip
  // it.
  if (!situation.cluster.managePolls && review.counts.long === 0) await deleteReviews(table, [review]);
  else await save();
  return false;
}
