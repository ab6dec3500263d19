/**
 * The ways into and out of the backlog, which is where a nudge waits when it cannot be patched at once. Each function
 * here is safe to repeat after a crash.
 *
 * Someone edits one queue. Its nudge goes straight to the `nudge` function, finds room in its budgets and is patched.
 * It never touches the backlog, and that is how most nudges end. Then a script retags 5,000 queues. Once their budget
 * is full, each further nudge is written to the table and its message is deleted. Waiting work is kept in the table,
 * and not as delayed messages, so that it can be merged, reordered and called off.
 *
 * The backlog has three parts:
 * - A row holds all that waits for one target. It alone says what is waiting. See row.ts.
 * - A ticket is a copy of one waiting nudge, under a key that sorts it into its place. See shared/table/tickets.ts.
 * - A drain hands out one cluster's tickets as the budgets allow. See functions/nudge/drain/drain.ts.
 *
 * Everything that waits does so in this way: a trailing nudge, a retry, a check, a nudge under a pause, a sweep and a
 * change of the poll interval. That costs a few writes for each target, and it gives all work one order.
 */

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

/** The drain is woken after every this many rows, so the first rows of a large batch do not wait for the last. */
const ROWS_PER_STEP = 100;

const SUPERSEDED: Result = { outcome: 'superseded', reason: 'another nudge of its target does its work' };
export const DECIDED_ANEW: Result = { outcome: 'superseded', reason: 'its poll interval has been decided anew' };

const RECORDERS = { target: report, guard: recordRenewal };

/**
 * Sends warnings, manual nudges and changes that are due straight to the `nudge` function. The rest joins the backlog.
 */
export async function queueNudges(ports: Ports, nudges: readonly Nudge[]): Promise<void> {
  const now = ports.clock.now();
  const byCause = groupBy(nudges, ({ cause }) => cause);
  const isOneOfFew = ({ cause }: Nudge): boolean => (byCause.get(cause)?.length ?? 0) <= MOST_SENT_STRAIGHT;
  const [straight, waiting] = partition(nudges, (each) => isPrompt(each.class) && each.due <= now && isOneOfFew(each));
  try {
    await sendNudges(ports.queues, 'nudges', straight);
  } catch (error) {
    // The queue may stay down for longer than our caller keeps trying. In the backlog, the nudges outlast the outage.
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

/** Acts on the result of an attempt, whether `nudge` or a worker made it: records it, and changes the target's row. */
export async function conclude(ports: Ports, nudge: Nudge, given: Result): Promise<void> {
  const { table, queues, clock, config } = ports;
  const { target, ticket } = nudge;
  const { retried, recordedFor } = PURPOSES[nudge.purpose];
  const result = retried ? given : { ...given, next: undefined };
  const { outcome, next, steps = [] } = result;
  if (next && outcome === 'dead-letter') await sendNudges(queues, 'nudges-dead', [next]);
  // The result is recorded before the row changes, so a crash can count an outcome twice but cannot lose one.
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

/** The nudges whose work is not among those that stay. */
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
    // One call is enough, since the drain arranges its own wake-up for whatever is ready later.
    await wakeDrain(queues, cluster, Math.min(...nudges.map(readyAt)) - clock.now());
  }
}
