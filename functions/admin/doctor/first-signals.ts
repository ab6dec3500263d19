/**
 * `kubenudge connect` runs `doctor` a minute or two after the first deploy, when no heartbeat has been due yet. A feed
 * that has not been heard by then is neither broken nor proven. So a first signal gets as long as any later one,
 * `timing.silentAfter`, and until then a check says that it cannot tell.
 */

import { type Check, timeView } from '../../../shared/admin/views.ts';
import type { FeedStatus } from '../../../shared/feeds/state.ts';
import { readTicks } from '../../../shared/table/signals.ts';
import type { Admin } from '../context.ts';
import { skipped, warning } from './checks.ts';

export interface StackAge {
  readonly now: number;
  /** The earliest time at which the stack is known to have existed. */
  readonly startedAt: number;
  readonly silentAfter: number;
}

/** The first tick comes within a minute of the first deploy. Clusters count too, in case the schedule has never run. */
export async function readStackAge({ table, clock, config, control }: Admin): Promise<StackAge> {
  const now = clock.now();
  const ticks = await readTicks(table);
  const addedAt = [...control.clusters.values()].map((cluster) => cluster.addedAt);
  const startedAt = Math.min(ticks?.firstAt ?? ticks?.at ?? now, ...addedAt);
  return { now, startedAt, silentAfter: config.timing.silentAfter };
}

type Fault = Pick<FeedStatus, 'state' | 'firstAt' | 'rulesDiffer'>;

export const NEVER_HEARD = { state: 'unheard' } as const;

/**
 * When the wait for a missing signal began: for a first heartbeat with the stack, and for the first canaries with the
 * first heartbeat. Any other fault is certain already, so there is no wait.
 */
function waitingSince({ state, firstAt, rulesDiffer }: Fault, { startedAt }: StackAge): number | undefined {
  if (state === 'unheard') return startedAt;
  return state === 'unproven' && !rulesDiffer ? firstAt : undefined;
}

/**
 * The check to report if each of these faults is only a first signal that is not overdue, and otherwise undefined. It is
 * a warning if there are `fixes`, which are steps that the operator has to take unless they have been taken already.
 */
export function tooEarlyToTell(
  { stage, detail }: Pick<Check, 'stage' | 'detail'>,
  faults: readonly Fault[],
  age: StackAge,
  fixes: readonly string[] = [],
): Check | undefined {
  const starts = faults.map((fault) => waitingSince(fault, age) ?? Number.NEGATIVE_INFINITY);
  const until = Math.min(...starts) + age.silentAfter;
  if (faults.length === 0 || age.now > until) return undefined;
  const text = `cannot tell yet, since first signals may take until ${timeView(until)}; so far, ${detail}`;
  return fixes.length > 0 ? warning(stage, text, fixes.join(' ')) : skipped(stage, text);
}
