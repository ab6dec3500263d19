/**
 * Gives each nudge of standing in its turn. A round leaves alone whoever still waits from an earlier one, and puts the
 * others behind all that waits for the same budget. Without that, a kind with few objects would be nudged in every
 * round, at the cost of a large kind's last objects.
 */
import { maxBy } from 'es-toolkit';
import { budgetsOf, estimateDrain } from '../delivery/budgets.ts';
import { expectsToPatch, type Nudge, newNudge } from '../model/nudge.ts';
import { isRefresh, WORK_CLASSES } from '../model/purposes.ts';
import type { Ports } from '../runtime/ports.ts';
import { rowId } from '../table/rows.ts';
import { ticketsOf } from '../table/tickets.ts';

/** The nudges that are needed, each with the time of its turn. */
export type GiveTurns = (nudges: readonly Nudge[]) => Nudge[];

/** A withdrawal wakes its controller too, but one that is failing may never land. */
const isTurn = (ticket: Nudge): boolean =>
  ticket.purpose === 'withdrawal' ? !ticket.attempt.failure && expectsToPatch(ticket) : isRefresh(ticket);

/** Clusters share the budgets of services, so it reads the backlogs of all. */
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
  // A budget that holds nobody back has room to spare, however much passes through it.
  const tight = new Set(spending.map((each) => maxBy(namesOf(each), timeOf)));

  return (nudges) =>
    nudges
      .filter(({ target }) => !haveTurns.has(rowId(target)))
      .map((nudge) => {
        const waits = namesOf(nudge).map((name) => (tight.has(name) ? timeOf(name) : 0));
        return newNudge(nudge, Math.max(nudge.due, readAt + Math.max(0, ...waits)));
      });
}
