import type { Clock } from '../shared/clock.ts';
import type { Config } from '../shared/config/schema.ts';
import { createBreaker } from '../shared/delivery/breaker.ts';
import { hasLapsedPermit } from '../shared/delivery/budgets.ts';
import { deliver } from '../shared/delivery/deliver.ts';
import { retry } from '../shared/delivery/transitions.ts';
import { createVersionFinder } from '../shared/delivery/versions.ts';
import type { ClusterApi } from '../shared/kubernetes/api.ts';
import type { Nudge, Result } from '../shared/model/nudge.ts';
import { targetId } from '../shared/model/target.ts';
import type { SendToHub } from '../shared/queues/workers.ts';
import type { Telemetry } from '../shared/runtime/telemetry.ts';

export interface WorkerDelivery extends Pick<Telemetry, 'log'> {
  readonly config: Config;
  readonly clock: Clock;
  readonly api: ClusterApi;
  readonly sendToHub: SendToHub;
}

/**
 * A worker cannot see pauses, and one may have begun since the permit was given, so it never patches on a lapsed
 * permit. That counts as a failure and backs off, so that a worker that lags does not keep spending shared budgets.
 */
const TOO_LATE = { message: 'its worker got it too late' };

/**
 * Makes one attempt at a nudge from the inbox, and sends the result to the hub before the message is deleted. A nudge
 * with no permit only reads its object. If it needs a patch, it ends as `paced`, and the drain sends it again with a
 * permit.
 */
export function createDelivery(context: WorkerDelivery): (nudge: Nudge) => Promise<Result> {
  const { config, clock, api, sendToHub, log } = context;
  const shared = { config, clock, api, breaker: createBreaker(clock), findServedVersion: createVersionFinder(clock) };

  return async (nudge) => {
    const result = hasLapsedPermit(nudge, clock.now())
      ? retry(nudge, TOO_LATE, clock.now(), clock.random(), config.timing)
      : await deliver({ ...shared, shadow: nudge.shadow === true, charge: async () => false }, nudge);
    await sendToHub({ type: 'result', nudge, result });

    const { outcome, reason } = result;
    const about = { purpose: nudge.purpose, event: nudge.cause, target: targetId(nudge.target) };
    if (outcome !== 'waiting') log('info', 'nudge', { outcome, reason, ...about });
    return result;
  };
}
