/**
 * A drain hands out one cluster's backlog as the budgets allow. It is woken by a call, which is a message on the `bulk`
 * queue that only names the cluster. One invocation at a time holds the cluster's lease, and takes a step about once a
 * second:
 *
 * 1. It chooses the tickets that the budgets have room for now (choose.ts).
 * 2. It charges their budgets, marks them as in flight, and sends them to `nudge` or the worker (hand-out.ts).
 * 3. It publishes claims on the budgets that its other tickets wait for (room.ts).
 *
 * The drain patches nothing itself, so a slow webhook cannot hold it up. When its next step is more than a moment away,
 * it leaves a delayed call on the queue and ends. If a call is lost or a holder crashes, the next tick of `discover`
 * sends another.
 */

import { partition } from 'es-toolkit';
import { type Deadline, SECOND, uniqueId } from '../../../shared/clock.ts';
import { messageOf } from '../../../shared/errors.ts';
import type { ReadsLine } from '../../../shared/model/reads.ts';
import { wakeDrain } from '../../../shared/queues/nudges.ts';
import { LONGEST_DELAY } from '../../../shared/queues/queues.ts';
import { otherVersionOf } from '../../../shared/queues/workers.ts';
import {
  callHolder,
  type DrainState,
  readDrains,
  releaseLease,
  renewLease,
  takeLease,
} from '../../../shared/table/drains.ts';
import { readClusterSync } from '../../../shared/table/syncs.ts';
import { TicketReader } from '../../../shared/table/tickets.ts';
import type { NudgeContext } from '../context.ts';
import { choose } from './choose.ts';
import { handOut, overdueTest, takeBack } from './hand-out.ts';
import { Flight } from './in-flight.ts';
import { type FullWindows, Room } from './room.ts';
import { storeWoken } from './woken.ts';

/** The lease is renewed after each step. If its holder crashes, the first call after this long takes it over. */
const LEASE = 15 * SECOND;

/** A holder looks this often for new work, since it is not told of any. */
const STEP = SECOND;

/** The longest that a holder stays to wait for its next step. */
const MOMENT = 3 * SECOND;

/** No step begins this close to the end of the invocation. A successor goes on from there. */
const LAST_STEP = 10 * SECOND;

/** What a step leaves for the next. */
interface Progress extends Pick<DrainState, 'claims' | 'turns'> {
  readonly nextAt: number;
}

/** What one run of the drain keeps in memory from step to step. */
interface Run {
  readonly full: FullWindows;
  /** The reads of the cloud that its nudges have caused so far. They are stored when the run ends. */
  readonly reads: ReadsLine[];
}

export async function drain(context: NudgeContext, cluster: string, deadline: Deadline): Promise<void> {
  const run: Run = { full: new Set(), reads: [] };
  try {
    await takeSteps(context, cluster, deadline, run);
  } finally {
    await storeWoken(context, cluster, run.reads);
  }
}

async function takeSteps(context: NudgeContext, cluster: string, deadline: Deadline, run: Run): Promise<void> {
  const { table, clock, telemetry } = context;
  let drains = await readDrains(table);
  let state = await acquire(context, cluster, drains);

  while (state) {
    const last: DrainState = state;
    const progress = await step(context, last, drains, run).catch((error: unknown): Progress => {
      telemetry.count('message.failed');
      telemetry.log('error', 'step left for the next', { cluster, error: messageOf(error) });
      // A drain that cannot use a budget must not keep other clusters from it.
      return { claims: {}, turns: last.turns, nextAt: clock.now() + STEP };
    });
    const { nextAt, claims, turns } = progress;
    const now = clock.now();
    // Claims outlast the wait for the next step, so that nothing overtakes the waiting work meanwhile.
    state = { ...last, claims, turns, claimsUntil: Math.min(nextAt, now + LONGEST_DELAY) + MOMENT, until: now + LEASE };
    if (now + LAST_STEP > deadline.at || context.stopping?.aborted) {
      // The invocation is nearly over. A lease that has ended lets the successor take over at once.
      await renewLease(table, { ...state, until: 0 }, now);
      return wakeDrain(context.queues, cluster);
    }
    // If the step has outlasted the lease, another invocation may hold it by now, and it must not be released.
    if (nextAt > now + MOMENT && now < last.until && (await leave(context, state, nextAt))) return;
    if (!(await renewLease(table, state, now))) return;
    await clock.sleep(Math.max(Math.min(nextAt - clock.now(), STEP), 0));
    drains = await readDrains(table);
    state = { ...state, count: drains.find((each) => each.cluster === cluster)?.count ?? 0 };
  }
}

/**
 * Takes the lease. It returns undefined if another holds it, and that holder is then sure to look at the backlog again.
 */
async function acquire(context: NudgeContext, cluster: string, drains: DrainState[]): Promise<DrainState | undefined> {
  const { table, clock } = context;
  const last = drains.find((each) => each.cluster === cluster);
  if (last && last.until >= clock.now()) await callHolder(table, cluster);
  const now = clock.now();
  const { claims = {}, claimsUntil = 0, turns = {}, wakeAt } = last ?? {};
  const state = { cluster, holder: uniqueId(clock), until: now + LEASE, count: 0, claims, claimsUntil, turns, wakeAt };
  return (await takeLease(table, state, now)) ? state : undefined;
}

/**
 * Releases the lease, and makes sure that a call arrives by `nextAt`. False if a call has come since the last step, in
 * which case the holder has to look at the backlog again.
 */
async function leave({ table, queues, clock }: NudgeContext, state: DrainState, nextAt: number): Promise<boolean> {
  const now = clock.now();
  const { wakeAt = 0 } = state;
  // A call that is already on its way is used if it comes in time. Otherwise duplicate calls would never die out.
  const needsCall = Number.isFinite(nextAt) && !(wakeAt > now + MOMENT && wakeAt <= nextAt);
  const callAt = Math.min(nextAt, now + LONGEST_DELAY);
  if (!(await releaseLease(table, needsCall ? { ...state, wakeAt: callAt } : state, now))) return false;
  if (needsCall) await wakeDrain(queues, state.cluster, callAt - now);
  return true;
}

async function step(
  context: NudgeContext,
  { cluster: name, turns }: DrainState,
  drains: readonly DrainState[],
  run: Run,
): Promise<Progress> {
  const { table, clock, config } = context;
  const reader = new TicketReader(table, name);
  const [recent, marks] = await Promise.all([context.control.recent(), reader.inFlight()]);
  // Lifting a pause or upgrading a worker wakes the drain at once. A cached read could still show the old state, and
  // the drain would then end with nothing to wake it. So a pause, or a worker's other version, is read again.
  const control = recent.pauses.length > 0 ? await context.control.fresh() : recent;
  const cluster = control.clusters.get(name);
  const hasWorker = cluster?.connection.type === 'worker';
  if (hasWorker && otherVersionOf(await context.recentSync(name)) && otherVersionOf(await readClusterSync(table, name)))
    return { claims: {}, turns, nextAt: Number.POSITIVE_INFINITY };

  const now = clock.now();
  const isOverdue = await overdueTest(context, name, marks, now);
  // If the cluster has ceased to use a worker, `report` refuses that worker's results, so none is worth waiting for.
  const [overdue, flying] = partition(marks, (mark) => isOverdue(mark) || (mark.toWorker && !hasWorker));
  const flight = new Flight(config, hasWorker, marks, now);
  const room = new Room(table, name, drains, run.full, now);
  const choice = await choose({ context, cluster, control, reader, room, flight, turns, now });
  const { sent, lostRoom, reads } = await handOut(context, cluster, choice.chosen, now);
  run.reads.push(...reads);
  await takeBack(context, overdue);

  // Room that was set aside for a ticket that was not sent is still there, so the next step follows at once.
  const goesOn = sent < choice.chosen.length || overdue.length > 0;
  // Nearly every result comes within moments, so the drain plans a wake-up only for the timeouts of those that have
  // not.
  const awaited = flying.filter(({ sentAt }) => now - sentAt > MOMENT).map(({ until }) => until);
  return {
    claims: Object.fromEntries(room.claims),
    turns: lostRoom ? turns : choice.turns,
    nextAt: goesOn ? now : Math.min(choice.nextAt, ...awaited),
  };
}
