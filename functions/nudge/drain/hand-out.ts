/**
 * Hands the chosen tickets to `nudge` or to the cluster's worker, and takes back those for which no result came. Each
 * ticket gets a mark in the table while it is in flight, and `conclude` removes that mark when the result comes.
 */

import { partition } from 'es-toolkit';
import pMap from 'p-map';
import { conclude } from '../../../shared/backlog/backlog.ts';
import { HOUR, SECOND } from '../../../shared/clock.ts';
import { withPermit } from '../../../shared/delivery/budgets.ts';
import { afterWaiting, retry } from '../../../shared/delivery/transitions.ts';
import type { ReadsLine } from '../../../shared/model/reads.ts';
import { sendNudges } from '../../../shared/queues/nudges.ts';
import { workerQueues } from '../../../shared/queues/queues.ts';
import type { Cluster } from '../../../shared/table/control.ts';
import { readGuardRecord } from '../../../shared/table/guards.ts';
import { changeRows, readWaiting } from '../../../shared/table/rows.ts';
import { deleteInFlight, type InFlight, putInFlight, type Ticket } from '../../../shared/table/tickets.ts';
import { admit, isShadowed } from '../admit.ts';
import { charge } from '../charge.ts';
import type { NudgeContext } from '../context.ts';
import type { Chosen } from './choose.ts';
import { readsCausedBy } from './woken.ts';

const AT_ONCE = { concurrency: 16 };

/** How long a result is waited for. Even the first wait is longer than an invocation of `nudge` can take. */
const PATIENCE = { first: 70 * SECOND, longest: HOUR };

/**
 * Tickets are charged to the windows that they were chosen for. After a choice that took longer than this they are
 * charged to the present ones, or their permits would lapse before they arrive.
 */
const SLOW_CHOICE = SECOND;

const NO_RESULT = 'it was handed out, and no result came back';

/**
 * The wait doubles each time that no result comes, or copies of a nudge would pile up in the inbox of a dead worker.
 */
function patienceFor({ attempt: { failure } }: Ticket): number {
  return Math.min(PATIENCE.first * 2 ** (failure?.reason === NO_RESULT ? failure.count : 0), PATIENCE.longest);
}

/**
 * Keeps the tickets that their rows still hold. The others were left over by a crash or a race, and are cleared away.
 */
async function stillWaiting<T>(context: NudgeContext, all: readonly T[], ticketOf: (each: T) => Ticket): Promise<T[]> {
  const targets = all.map((each) => ticketOf(each).target);
  const waiting = new Set((await readWaiting(context.table, targets)).map(({ ticket }) => ticket));
  const [current, leftOver] = partition(all, (each) => waiting.has(ticketOf(each).ticket));
  const repair = (ticket: Ticket) => changeRows(context, [{ target: ticket.target, apply: (row) => row }], [ticket]);
  await pMap(leftOver.map(ticketOf), repair, AT_ONCE);
  return current;
}

/**
 * Returns a test for whether a mark's time is up. A mark with a prolonged wait is also given up once a later renewal of
 * the guard's Lease has come back. That proves that the way to the cluster is open, so the mark's own message must have
 * been lost.
 */
export async function overdueTest(
  { table }: NudgeContext,
  cluster: string,
  marks: readonly InFlight[],
  now: number,
): Promise<(mark: InFlight) => boolean> {
  const waitsLonger = marks.some(({ sentAt, until }) => sentAt + PATIENCE.first < now && now < until);
  const openAt = (waitsLonger ? await readGuardRecord(table, cluster) : undefined)?.renewed?.at ?? 0;
  return ({ sentAt, until }) => until <= now || sentAt + PATIENCE.first < openAt;
}

/** Counts each of these attempts as failed. A result that comes after all still ends its work. */
export async function takeBack(context: NudgeContext, marks: readonly InFlight[]): Promise<void> {
  const { table, clock, config } = context;
  const lost = await stillWaiting(context, marks, ({ handedOut }) => handedOut);
  async function end(mark: InFlight): Promise<void> {
    const { handedOut, sentAt } = mark;
    if (!lost.includes(mark)) return deleteInFlight(table, handedOut.target.cluster, handedOut.ticket);
    const nudge = { ...handedOut, attempt: afterWaiting(handedOut, sentAt) };
    await conclude(context, nudge, retry(nudge, { message: NO_RESULT }, clock.now(), clock.random(), config.timing));
  }
  await pMap(marks, end, AT_ONCE);
}

export interface HandedOut {
  /** How many were sent. The others have ended, were parked, or found their budget full after all. */
  readonly sent: number;
  /** Someone else charged a budget between the choice and the charge, so that a chosen ticket no longer fitted. */
  readonly lostRoom: boolean;
  readonly reads: readonly ReadsLine[];
}

/** A ticket is marked before it is sent, so a result always finds the mark that it has to remove. */
export async function handOut(
  context: NudgeContext,
  cluster: Cluster | undefined,
  chosen: readonly Chosen[],
  chosenAt: number,
): Promise<HandedOut> {
  const now = context.clock.now() - chosenAt > SLOW_CHOICE ? context.clock.now() : chosenAt;
  async function admitOne(each: Chosen): Promise<Chosen[]> {
    const nudge = { ...each.ticket, attempt: afterWaiting(each.ticket, now) };
    // This passes the ticket's own attempt, so that it keeps its place in line if it is parked.
    const result = await admit(context, { ...each.ticket, attempt: { ...each.ticket.attempt, parkedBy: undefined } });
    if (!('outcome' in result)) return [each];
    await conclude(context, nudge, result);
    return [];
  }
  const current = await stillWaiting(context, chosen, ({ ticket }) => ticket);
  const [patching, looking] = partition((await pMap(current, admitOne, AT_ONCE)).flat(), ({ patches }) => patches);
  const charged = await charge(
    context,
    patching.map(({ ticket }) => ticket),
    now,
  );
  const tickets = [...charged.map((ticket) => withPermit(ticket, now)), ...looking.map(({ ticket }) => ticket)];

  const hasWorker = cluster?.connection.type === 'worker';
  const lone = new Set(chosen.flatMap(({ ticket, isLone }) => (isLone ? ticket.ticket : [])));
  const markOf = (handedOut: Ticket): InFlight => ({
    handedOut,
    sentAt: now,
    until: now + patienceFor(handedOut),
    toWorker: hasWorker,
    isLone: lone.has(handedOut.ticket),
  });
  const marks = tickets.map(markOf);
  const nudges = tickets.map((each) => ({
    ...each,
    attempt: afterWaiting(each, now),
    shadow: hasWorker && isShadowed(cluster, each),
  }));
  await putInFlight(context.table, marks);
  try {
    await sendNudges(context.queues, hasWorker ? workerQueues(cluster.name).inbox : 'nudges', nudges);
  } catch (error) {
    // The messages may never have been queued, so a prolonged wait would only delay the next attempt.
    const until = now + PATIENCE.first;
    await putInFlight(
      context.table,
      marks.flatMap((mark) => (mark.until > until ? { ...mark, until } : [])),
    );
    throw error;
  }
  const reads = charged.filter((each) => cluster && !isShadowed(cluster, each)).flatMap(readsCausedBy);
  return { sent: tickets.length, lostRoom: charged.length < patching.length, reads };
}
