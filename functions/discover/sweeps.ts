/**
 * Starts the sweeps and rounds that `plan.ts` finds due, and queues their nudges and those of operators' sweeps.
 *
 * A sweep is a stored cursor into the inventory, which each tick moves on. All of its nudges have the same cause and
 * due time, so a page that is queued again after a crash costs no second patch. A round's nudges are instead put in
 * line behind what already waits (`shared/backlog/turns.ts`).
 */

import { difference, isEqual, once } from 'es-toolkit';
import pMap from 'p-map';
import { addToBacklog } from '../../shared/backlog/backlog.ts';
import { readTurns } from '../../shared/backlog/turns.ts';
import { type Deadline, SECOND } from '../../shared/clock.ts';
import { messageOf } from '../../shared/errors.ts';
import { SERVICE_SWEEP_INTERVAL } from '../../shared/feeds/record.ts';
import type { FeedStatus } from '../../shared/feeds/state.ts';
import { newSweep, type SweptTarget, selectedPages, sweepPages } from '../../shared/feeds/sweep.ts';
import { feedId } from '../../shared/model/feed.ts';
import { directNudge, type Nudge } from '../../shared/model/nudge.ts';
import type { ProviderFacts } from '../../shared/model/providers.ts';
import { readSituation } from '../../shared/polls/situation.ts';
import { roundSelection } from '../../shared/polls/stand-in.ts';
import { mayHaveLongFlag } from '../../shared/providers/long-flags.ts';
import type { Ports } from '../../shared/runtime/ports.ts';
import type { Cluster, Control } from '../../shared/table/control.ts';
import { withSweepLease } from '../../shared/table/lease.ts';
import { readReviews } from '../../shared/table/polls.ts';
import {
  deleteSweep,
  markRecovered,
  markTaken,
  putSweep,
  putSweepRequest,
  putSweepTimes,
  readSweepState,
  readSweepTimes,
  type Sweep,
  type SweepCursor,
  type SweepState,
} from '../../shared/table/sweeps.ts';
import { planRound, planSweep } from './plan.ts';

/** No page is begun after this. The next tick then finds the lease free, and goes on from the cursors. */
const WORK_FOR = 45 * SECOND;

/** A sweep's item may list thousands of feeds, so it is not written again after every page. */
const SAVE_EVERY = SECOND;

const AT_ONCE = { concurrency: 8 };

/** What the tick has read already. */
export interface Fleet {
  readonly control: Control;
  readonly feeds: readonly FeedStatus[];
  /** By cluster. */
  readonly providers: ReadonlyMap<string, ProviderFacts | undefined>;
}

export async function sweep(context: Ports, fleet: Fleet, deadline: Deadline): Promise<void> {
  const { table, clock, telemetry } = context;
  const stopAt = Math.min(clock.now() + WORK_FOR, deadline.at);
  await withSweepLease(context, deadline.at, async () => {
    const state = await readSweepState(table);
    const { sweeps } = state;
    if (sweeps[0]) telemetry.measure('sweep.age', (clock.now() - sweeps[0].createdAt) / SECOND);
    const started = await startIfDue(context, fleet, state);
    // Sweeps run side by side, so that a large one or a failing one does not hold up the others.
    const running = [...sweeps, ...started].map((each) =>
      advance(context, fleet, each, stopAt).catch((error: unknown) =>
        telemetry.log('error', 'sweep left for the next tick', { sweep: each.id, error: messageOf(error) }),
      ),
    );
    await Promise.all(running);
  });
}

/** A sweep is stored before its requests are marked, so a crash between the two can add a sweep but not lose one. */
async function startIfDue(context: Ports, { control, feeds, providers }: Fleet, state: SweepState): Promise<Sweep[]> {
  const { table, clock, config, telemetry } = context;
  const now = clock.now();
  const nudged = [...control.clusters.values()].filter(({ shadow }) => !shadow);
  const mayHave = {
    longPolls: nudged.some(({ managePolls }) => managePolls),
    longFlags: nudged.some(({ name }) => mayHaveLongFlag(config, providers.get(name))),
  };
  const situation = { ...state, config, feeds, mayHave, now };
  const plan = planSweep(situation);
  const requests = [...difference(state.requests, [...plan.taken, ...plan.recovered]), ...plan.leftToHistory];
  const { start: round, times } = planRound({ ...situation, requests, times: plan.times });

  const started = [plan.start, round].flatMap((start) => (start ? newSweep(clock, { ...start, automatic: true }) : []));
  for (const each of started) await putSweep(table, each);
  await pMap(plan.recovered, (request) => markRecovered(table, request, now), AT_ONCE);
  await pMap(plan.leftToHistory, (request) => putSweepRequest(table, request), AT_ONCE);
  const kept = new Set(plan.leftToHistory.map(({ of }) => of && feedId(of)));
  const served = plan.taken.filter(({ of }) => !of || of.service !== undefined || !kept.has(feedId(of)));
  if (served.length > 0) await markTaken(table, served, now, now + SERVICE_SWEEP_INTERVAL);
  const timesOf = ({ notBefore, hourlyAt, roundAt, stoodIn }: typeof times) => [notBefore, hourlyAt, roundAt, stoodIn];
  if (!isEqual(timesOf(times), timesOf(state.times))) await putSweepTimes(table, times);
  for (const { id, reason, round } of started)
    telemetry.log('info', round ? 'round started' : 'sweep started', { sweep: id, reason });
  return started;
}

interface QueuedPage {
  readonly nudges: readonly Nudge[];
  readonly cursor: SweepCursor;
}

/** The nudges that a sweep or a round has left to queue. */
async function* pagesLeft(context: Ports, fleet: Fleet, of: Sweep & { due: number }): AsyncGenerator<QueuedPage> {
  const { clock } = context;
  const { control, providers } = fleet;
  const { id, filter, round, due } = of;
  const turns = once(() => readTurns(context, control.clusters.keys()));
  async function nudgesFor(targets: readonly SweptTarget[]): Promise<Nudge[]> {
    const nudges = targets.map(({ target, key }) => directNudge('catch-up', target, key, id, due));
    if (!round || nudges.length === 0) return nudges;
    const giveTurns = await turns();
    return giveTurns(nudges.map((each) => ({ ...each, purpose: 'stand-in', due: clock.now() })));
  }
  async function pagesOf(cluster: Cluster, after: SweepCursor | undefined) {
    const { name } = cluster;
    if (!round) return sweepPages(context, name, filter, after);
    if (cluster.shadow) return [];
    const [situation, reviews] = await Promise.all([
      readSituation(context, control, cluster),
      readReviews(context.table, name),
    ]);
    return selectedPages(
      context,
      name,
      roundSelection(situation, { facts: providers.get(name), reviews }, filter, round),
      after,
    );
  }

  for (const [name, cluster] of control.clusters) {
    if (name !== (filter.cluster ?? name) || (of.cursor && name < of.cursor.cluster)) continue;
    for await (const { targets, cursor } of await pagesOf(cluster, of.cursor?.cluster === name ? of.cursor : undefined))
      yield { nudges: await nudgesFor(targets), cursor };
  }
}

/** Each page is queued before the cursor moves past it. After a crash the last pages are queued again. */
async function advance(context: Ports, fleet: Fleet, from: Sweep, stopAt: number): Promise<void> {
  const { table, clock, telemetry } = context;
  const { id, filter, round, reason, createdAt, due = clock.now() } = from;
  let progress = { ...from, due };
  if (from.due === undefined && !round) await putSweep(table, progress);

  let savedAt = clock.now();
  for await (const { nudges, cursor } of pagesLeft(context, fleet, progress)) {
    await addToBacklog(context, nudges);
    progress = { ...progress, cursor, queued: progress.queued + nudges.length };
    const timeIsUp = clock.now() > stopAt;
    if (timeIsUp || clock.now() - savedAt >= SAVE_EVERY) {
      await putSweep(table, progress);
      savedAt = clock.now();
    }
    if (timeIsUp) return;
  }
  const stoodIn = { at: createdAt, filter, reason, queued: progress.queued };
  if (round) await putSweepTimes(table, { ...(await readSweepTimes(table)), stoodIn });
  await deleteSweep(table, progress);
  telemetry.log('info', round ? 'round queued' : 'sweep queued', { sweep: id, reason, targets: progress.queued });
}
