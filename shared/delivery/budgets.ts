/**
 * The budgets that a patch spends: its composite's, its service's in its account, and its cluster's. Each allows a
 * number of nudges in each fixed window of time. Windows are aligned to the clock, so all invocations agree on them.
 *
 * A nudge is charged to the present window, and never to a later one. If the one who charges it does not patch it, the
 * nudge is given a permit, which says that it has been charged and may be patched if it is picked up soon.
 */

import { SECOND } from '../clock.ts';
import { isServiceCalled, traitsOf } from '../clouds/index.ts';
import type { Budget } from '../config/delivery.ts';
import type { Config } from '../config/schema.ts';
import { isLease } from '../model/lease.ts';
import type { Nudge, Work } from '../model/nudge.ts';

/**
 * A late nudge can exceed a budget's rate, since it was charged to an earlier window. This bounds how late it can be.
 */
const PERMIT_LASTS = 5 * SECOND;

export interface NamedBudget extends Budget {
  readonly of: 'owner' | 'service' | 'cluster';
  readonly name: string;
}

type Spender = Pick<Work, 'target' | 'service' | 'account'>;

/** The budgets that some work spends, narrowest first. */
export function budgetsOf({ budgets }: Config, { service, account = 'unknown', target }: Spender): NamedBudget[] {
  // Renewing the Lease wakes no controller.
  if (!budgets.enabled || isLease(target)) return [];
  const { cluster, owner } = target;
  const configured = Object.entries(budgets.services).find(([name]) => isServiceCalled(name, service))?.[1];
  const ofService = configured ?? traitsOf(service).budget ?? budgets.service;
  return [
    ...(owner === undefined ? [] : [{ of: 'owner', name: `owner/${cluster}/${owner}`, ...budgets.owner } as const]),
    { of: 'service', name: `service/${account}/${service}`, ...ofService },
    { of: 'cluster', name: `cluster/${cluster}`, ...budgets.cluster },
  ];
}

export const windowStart = ({ per }: Budget, now: number): number => now - (now % per);

/** The nudge with its budgets charged at `now`. */
export const withPermit = <T extends Nudge>(nudge: T, now: number): T => ({
  ...nudge,
  permitUntil: now + PERMIT_LASTS,
});

export const hasLapsedPermit = ({ permitUntil }: Nudge, now: number): boolean =>
  permitUntil !== undefined && now > permitUntil;

/** Works out how long some work takes if nothing else is waiting. */
export interface DrainEstimate {
  add(work: Spender): void;
  /** How many milliseconds each budget needs for its part of the work, by the budget's name. */
  readonly byBudget: ReadonlyMap<string, number>;
  seconds(): number;
}

export function estimateDrain(config: Config): DrainEstimate {
  const byBudget = new Map<string, number>();
  let longest = 0;
  return {
    byBudget,
    add(work) {
      for (const { name, nudges, per } of budgetsOf(config, work)) {
        const time = (byBudget.get(name) ?? 0) + per / nudges;
        byBudget.set(name, time);
        longest = Math.max(longest, time);
      }
    },
    seconds: () => Math.ceil(longest / SECOND),
  };
}
