/**
 * While events may not reach the objects that have long polls, kubenudge stands in for their polls by nudging them in
 * rounds. This file gives each nudge of a round its turn, which is the earliest time at which it may go.
 *
 * A round skips the targets that still wait from an earlier round, and puts the others behind all that waits for the
 * same budget. Say that 10 queues and 10,000 queue policies share a budget. Without turns, the queues would be nudged
 * in every round, while the last policies still waited for their first nudge.
 */
import { maxBy } from 'es-toolkit';
import { budgetsOf, estimateDrain } from '../delivery/budgets.ts';
import { expectsToPatch, type Nudge, newNudge } from '../model/nudge.ts';
import { isRefresh, WORK_CLASSES } from '../model/purposes.ts';
import type { Ports } from '../runtime/ports.ts';
import { rowId } from '../table/rows.ts';
import { ticketsOf } from '../table/tickets.ts';

/** Drops the nudges whose targets already wait, and gives each of the others the time of its turn. */
export type GiveTurns = (nudges: readonly Nudge[]) => Nudge[];

/**
 * Whether a waiting nudge will do a stand-in's work. A withdrawal wakes the controller too, unless it keeps failing.
 */
const isTurn = (ticket: Nudge): boolean =>
  ticket.purpose === 'withdrawal' ? !ticket.attempt.failure && expectsToPatch(ticket) : isRefresh(ticket);

/** Reads the backlogs of all the clusters, since they share the budgets of services. */
export async function readTurns({ table, clock, config }: Ports, clusters: Iterable<string>): Promise<GiveTurns> {
  const waiting: Nudge[] = [];
  for (const cluster of clusters)
    for (const of of ['withdrawal', 'bulk'] as const)
      for await (const ticket of ticketsOf(table, cluster, `${WORK_CLASSES.indexOf(of)}/`))
        if (isTurn(ticket)) waiting.push(ticket);
  const readAt = clock.now();
  const haveTurns = new Set(waiting.map(({ target }) => rowId(target)));

  const spending = waiting.filter((each) => expectsToPatch(each) && each.attempt.parkedBy === undefined);
  const estimate = estimateDrain(config);
  for (const each of spending) estimate.add(each);
  const namesOf = (nudge: Nudge): string[] => budgetsOf(config, nudge).map(({ name }) => name);
  const timeOf = (name: string): number => estimate.byBudget.get(name) ?? 0;
  // Only a budget that is the slowest for some nudge makes anyone wait. The others have room to spare.
  const tight = new Set(spending.map((each) => maxBy(namesOf(each), timeOf)));

  return (nudges) =>
    nudges
      .filter(({ target }) => !haveTurns.has(rowId(target)))
      .map((nudge) => {
        const waits = namesOf(nudge).map((name) => (tight.has(name) ? timeOf(name) : 0));
        return newNudge(nudge, Math.max(nudge.due, readAt + Math.max(0, ...waits)));
      });
}
