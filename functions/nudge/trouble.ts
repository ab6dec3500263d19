/**
 * Notices the kinds that are slow or unreachable. A slow call holds up one of the few invocations of `nudge`, and a
 * failed call wastes its room in the budgets. So for the next two minutes, a slow kind's nudges go through the drain,
 * which caps them, and an unreachable kind's nudges are charged only after a successful read.
 */
import { MINUTE, SECOND } from '../../shared/clock.ts';
import { messageOf } from '../../shared/errors.ts';
import type { ClusterApi } from '../../shared/kubernetes/api.ts';
import type { Result } from '../../shared/model/nudge.ts';
import { type KubeObject, type Target, targetId } from '../../shared/model/target.ts';
import { putTrouble, type Trouble } from '../../shared/table/trouble.ts';
import type { NudgeContext } from './context.ts';

export const SLOW_AFTER = 3 * SECOND;

const LASTS = 2 * MINUTE;

/**
 * Makes an attempt. A slow one is recorded while it is still under way, before more like it can start. If it has not
 * even read its object by then, the kind counts as unreachable too, since a dead cluster takes many seconds to time
 * out.
 */
export async function watchForTrouble(
  context: NudgeContext,
  target: Target,
  api: ClusterApi,
  attempt: (api: ClusterApi) => Promise<Result>,
): Promise<Result> {
  let hasRead = false;
  async function get(of: Target): Promise<KubeObject> {
    const object = await api.get(of);
    hasRead = true;
    return object;
  }
  const underWay = attempt({ ...api, get });
  if (!(await Promise.race([underWay, context.clock.sleep(SLOW_AFTER)])))
    await record(context, target, hasRead ? ['slow'] : ['slow', 'unreachable']);
  const result = await underWay;
  if (result.unreachable) await record(context, target, ['unreachable']);
  return result;
}

/** It never rejects, or the result of the attempt would be lost. */
async function record(context: NudgeContext, target: Target, signs: readonly (keyof Trouble)[]): Promise<void> {
  const { table, clock, telemetry } = context;
  try {
    const known = await context.recentTrouble(target);
    // In an outage every attempt comes here, and one write a minute does for all of them.
    if (signs.every((sign) => known[sign] >= clock.now() + LASTS / 2)) return;
    const next = { ...known };
    for (const sign of signs) next[sign] = clock.now() + LASTS;
    await putTrouble(table, target, next);
  } catch (error) {
    telemetry.log('error', 'trouble left unrecorded', { target: targetId(target), error: messageOf(error) });
  }
}
