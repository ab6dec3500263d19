/** All the ways into and out of the backlog. Each is safe to repeat after a crash. */

import { chunk, partition } from 'es-toolkit';
import pMap from 'p-map';
import { groupBy } from '../collections.ts';
import { report } from '../delivery/report.ts';
import { recordRenewal } from '../lease/presence.ts';
import { changesPoll, isSameWork, type Nudge, type Result, readyAt } from '../model/nudge.ts';
import { isPrompt, PURPOSES } from '../model/purposes.ts';
import type { Target } from '../model/target.ts';
import { sendNudges, wakeDrain } from '../queues/nudges.ts';
import type { Ports } from '../runtime/ports.ts';
import { type ChangedRow, changeRows, rowId } from '../table/rows.ts';
import { deleteInFlight } from '../table/tickets.ts';
import { afterResult, withWork } from './row.ts';

/** An event or a command with more targets than this would only fill its budgets, so it joins the backlog at once. */
const MOST_SENT_STRAIGHT = 20;

/** The drain is woken after each so many rows, so the first of a large batch do not wait for the last. */
const ROWS_PER_STEP = 100;

const SUPERSEDED: Result = { outcome: 'superseded', reason: 'another nudge of its target does its work' };
export const DECIDED_ANEW: Result = { outcome: 'superseded', reason: 'its poll interval has been decided anew' };

const RECORDERS = { target: report, guard: recordRenewal };

/** Sends prompt work that is due straight to the `nudge` function, and puts all else into the backlog. */
export async function queueNudges(ports: Ports, nudges: readonly Nudge[]): Promise<void> {
  const now = ports.clock.now();
  const byCause = groupBy(nudges, ({ cause }) => cause);
  const isOneOfFew = ({ cause }: Nudge): boolean => (byCause.get(cause)?.length ?? 0) <= MOST_SENT_STRAIGHT;
  const [straight, waiting] = partition(nudges, (each) => isPrompt(each.class) && each.due <= now && isOneOfFew(each));
  try {
    await sendNudges(ports.queues, 'nudges', straight);
  } catch (error) {
    // The queue may stay down for longer than the caller tries again. A row outlasts that.
    await addToBacklog(ports, nudges);
    throw error;
  }
  await addToBacklog(ports, waiting);
}

export async function addToBacklog(ports: Ports, nudges: readonly Nudge[]): Promise<void> {
  const byRow = [...groupBy(nudges, ({ target }) => rowId(target)).values()];
  for (const step of chunk(byRow, ROWS_PER_STEP)) {
    const rows = await changeRows(
      ports,
      step.map((added) => ({ target: added[0].target, apply: (row) => withWork(row, added, ports.clock.now()) })),
    );
    await wakeFor(ports, rows);
    const ended = rows.flatMap(({ removed, waiting }, index) => endedOf([...removed, ...(step[index] ?? [])], waiting));
    await reportAll(ports, ended, SUPERSEDED);
  }
}

/** Ends the grants and withdrawals that wait for these targets. They then cost no budget. */
export async function callOffPollChanges(ports: Ports, targets: readonly Target[]): Promise<void> {
  const rows = await changeRows(
    ports,
    targets.map((target) => ({ target, apply: (row) => row.filter((each) => !changesPoll(each)) })),
  );
  await reportAll(
    ports,
    rows.flatMap(({ removed }) => removed.filter(changesPoll)),
    DECIDED_ANEW,
  );
}

/** Acts on a result, ours or a worker's: tells operators what happened, and changes the target's row. */
export async function conclude(ports: Ports, nudge: Nudge, given: Result): Promise<void> {
  const { table, queues, clock, config } = ports;
  const { target, ticket } = nudge;
  const { retried, recordedFor } = PURPOSES[nudge.purpose];
  const result = retried ? given : { ...given, next: undefined };
  const { outcome, next, steps = [] } = result;
  if (next && outcome === 'dead-letter') await sendNudges(queues, 'nudges-dead', [next]);
  // This goes first, so that a crash can count an outcome twice but not lose one.
  await RECORDERS[recordedFor](ports, nudge, result);

  // Most nudges are patched at once and need nothing more, and those never touch the backlog.
  if (ticket !== undefined || next || steps.length > 0) {
    const apply = (row: readonly Nudge[]) => afterResult(row, nudge, result, clock.now(), config.timing.clockMargin);
    const rows = await changeRows(ports, [{ target, apply }]);
    if (ticket !== undefined) await deleteInFlight(table, target.cluster, ticket);
    if (next || steps.length > 0) await wakeFor(ports, rows);
    const ended = rows.flatMap(({ removed, waiting }) => endedOf(removed, [nudge, ...waiting]));
    await reportAll(ports, ended, SUPERSEDED);
  }
}

const endedOf = (nudges: readonly Nudge[], staying: readonly Nudge[]): Nudge[] =>
  nudges.filter((nudge) => !staying.some((each) => isSameWork(each, nudge)));

const reportAll = (ports: Ports, nudges: readonly Nudge[], result: Result): Promise<unknown> =>
  pMap(
    nudges.filter(({ purpose }) => PURPOSES[purpose].recordedFor === 'target'),
    (nudge) => report(ports, nudge, result),
    { concurrency: 16 },
  );

/** Wakes each cluster's drain when the first of these rows has something ready. */
async function wakeFor({ queues, clock }: Ports, rows: readonly ChangedRow[]): Promise<void> {
  const waiting = rows.flatMap((row) => row.waiting);
  for (const [cluster, nudges] of groupBy(waiting, ({ target }) => target.cluster)) {
    // The drain leaves a call for whatever is ready later, so one is enough.
    await wakeDrain(queues, cluster, Math.min(...nudges.map(readyAt)) - clock.now());
  }
}
