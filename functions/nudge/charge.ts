import pMap from 'p-map';
import { groupBy } from '../../shared/collections.ts';
import { budgetsOf, windowStart } from '../../shared/delivery/budgets.ts';
import type { Nudge } from '../../shared/model/nudge.ts';
import type { Ports } from '../../shared/runtime/ports.ts';
import { chargeWindow } from '../../shared/table/budgets.ts';

/**
 * Charges nudges to the windows that their budgets have at `now`, and returns those that fit into all of them. The
 * narrowest budget goes first, so that a burst which overflows it does not use up the wider ones. A charge is one
 * atomic addition and is never refunded, so a race can waste room but cannot exceed a budget.
 */
export async function charge<T extends Nudge>(
  { table, config }: Ports,
  nudges: readonly T[],
  now: number,
): Promise<T[]> {
  const refused = new Set<T>();
  for (const level of ['owner', 'service', 'cluster']) {
    const charges = nudges
      .filter((nudge) => !refused.has(nudge))
      .flatMap((nudge) => budgetsOf(config, nudge).flatMap((budget) => (budget.of === level ? { nudge, budget } : [])));
    await pMap(groupBy(charges, ({ budget }) => budget.name).values(), async (group) => {
      const [{ budget }] = group;
      const total = await chargeWindow(table, budget.name, windowStart(budget, now), group.length);
      const room = Math.max(budget.nudges - (total - group.length), 0);
      for (const { nudge } of group.slice(room)) refused.add(nudge);
    });
  }
  return nudges.filter((nudge) => !refused.has(nudge));
}
