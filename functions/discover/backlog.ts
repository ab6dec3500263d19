/** Looks after one cluster's backlog once a minute: wakes its drain, and estimates how long it will take. */
import { sumBy } from 'es-toolkit';
import { adoptParked } from '../../shared/backlog/parked.ts';
import { type Deadline, MINUTE, SECOND } from '../../shared/clock.ts';
import { budgetsOf, estimateDrain } from '../../shared/delivery/budgets.ts';
import { messageOf } from '../../shared/errors.ts';
import { readyAt } from '../../shared/model/nudge.ts';
import { wakeDrain } from '../../shared/queues/nudges.ts';
import type { Ports } from '../../shared/runtime/ports.ts';
import { type Backlog, readCountedBacklogs, replaceBacklogs } from '../../shared/table/budgets.ts';
import { patchesOf, TicketReader } from '../../shared/table/tickets.ts';

/** Counting reads every waiting ticket, so a backlog is counted a minute later for each so many nudges. */
const COUNTED_A_MINUTE = 10_000;

/** A shorter wait than this is not worth an operator's attention. */
const LONG_WAIT = 20 * SECOND;

/**
 * Wakes the drain if anything waits, since the message that should have woken it may be lost, or the drain may have
 * crashed. A failure is only logged, so that the cluster is still synced.
 */
export async function tendBacklog(ports: Ports, cluster: string, { signal }: Deadline): Promise<void> {
  const { table, queues, telemetry } = ports;
  try {
    await adoptParked(ports, cluster, signal);
    if (!(await new TicketReader(table, cluster).isEmpty())) await wakeDrain(queues, cluster);
  } catch (error) {
    telemetry.log('error', 'backlog left for the next tick', { cluster, error: messageOf(error) });
  }
}

/**
 * Stores when the backlog of each account and service will be worked off, for `status` and the alarm. The estimate
 * leaves out what other clusters have waiting for the same service, so it can be too early.
 */
export async function countBacklog(
  { table, clock, config }: Ports,
  cluster: string,
  { signal }: Deadline,
): Promise<void> {
  const countedAt = clock.now();
  const last = await readCountedBacklogs(table, cluster);
  const rest = Math.floor(sumBy(last, ({ nudges = 0 }) => nudges) / COUNTED_A_MINUTE) * MINUTE;
  if (last.some((each) => countedAt < (each.countedAt ?? 0) + rest)) return;

  const estimate = estimateDrain(config);
  const found = new Map<string, { account?: string; service: string; nudges: number; budgets: Set<string> }>();
  for (const share of await new TicketReader(table, cluster).shares()) {
    if (share.attempt.parkedBy !== undefined) continue;
    for await (const ticket of patchesOf(table, share)) {
      if (signal.aborted) return;
      if (readyAt(ticket) > countedAt) continue;
      const { account, service } = ticket;
      const backlog = found.get(`${account}/${service}`) ?? { account, service, nudges: 0, budgets: new Set() };
      found.set(`${account}/${service}`, backlog);
      backlog.nudges++;
      for (const { name } of budgetsOf(config, ticket)) backlog.budgets.add(name);
      estimate.add(ticket);
    }
  }
  const long = [...found.values()].flatMap(({ budgets, ...backlog }): Backlog[] => {
    const wait = [...budgets].reduce((longest, name) => Math.max(longest, estimate.byBudget.get(name) ?? 0), 0);
    return wait > LONG_WAIT ? [{ ...backlog, cluster, countedAt, endsAt: countedAt + wait }] : [];
  });
  await replaceBacklogs(table, last, long);
}
