/** What the hub does with a nudge from its queue: deliver it, hand it to a worker, or put it into the backlog. */

import { addToBacklog, conclude } from '../../shared/backlog/backlog.ts';
import { budgetsOf, hasLapsedPermit, withPermit } from '../../shared/delivery/budgets.ts';
import { deliver } from '../../shared/delivery/deliver.ts';
import { pace } from '../../shared/delivery/transitions.ts';
import { type Nudge, type Result, withAttempt } from '../../shared/model/nudge.ts';
import { sendNudges } from '../../shared/queues/nudges.ts';
import { workerQueues } from '../../shared/queues/queues.ts';
import { otherVersionOf } from '../../shared/queues/workers.ts';
import type { Cluster } from '../../shared/table/control.ts';
import { claiming } from '../../shared/table/drains.ts';
import { admit, isShadowed } from './admit.ts';
import { charge } from './charge.ts';
import type { NudgeContext } from './context.ts';
import { watchForTrouble } from './trouble.ts';

export async function dispatch(context: NudgeContext, nudge: Nudge, signal: AbortSignal): Promise<void> {
  const admitted = await admit(context, nudge);
  if ('outcome' in admitted) return conclude(context, nudge, admitted);
  // Only a message of format 1 has a time to wait for and no ticket. It waits in the backlog.
  if (nudge.ticket === undefined && nudge.attempt.notBefore !== undefined) return addToBacklog(context, [nudge]);

  const isWorker = admitted.connection.type === 'worker';
  const result = await (isWorker
    ? handToWorker(context, admitted, nudge)
    : deliverDirectly(context, admitted, nudge, signal));
  if (result) await conclude(context, nudge, result);
}

/** Whether a drain has work waiting for any of the nudge's budgets. The nudge must then not overtake that work. */
async function isBudgetClaimed({ config, clock, recentDrains }: NudgeContext, nudge: Nudge): Promise<boolean> {
  // A nudge that has a permit, even a lapsed one, has waited its turn already.
  const budgets = nudge.permitUntil === undefined ? budgetsOf(config, nudge) : [];
  if (budgets.length === 0) return false;
  return claiming(await recentDrains(), clock.now()).some(({ claims }) => budgets.some(({ name }) => name in claims));
}

async function chargeNow(context: NudgeContext, nudge: Nudge): Promise<boolean> {
  return !(await isBudgetClaimed(context, nudge)) && (await charge(context, [nudge], context.clock.now())).length > 0;
}

/** Makes an attempt in a cluster that has no worker. Undefined if the nudge has joined the backlog instead. */
async function deliverDirectly(
  context: NudgeContext,
  cluster: Cluster,
  nudge: Nudge,
  signal: AbortSignal,
): Promise<Result | undefined> {
  if (hasLapsedPermit(nudge, context.clock.now())) context.telemetry.count('slot.missed', cluster.name);
  const shadow = isShadowed(cluster, nudge);
  if (nudge.ticket === undefined) {
    // A new nudge that has to wait joins the backlog unread, which spares the API server a read for each nudge of a
    // flood. A slow kind's nudges always wait, because only the drain caps what a kind has in flight.
    const [{ slow }, waits] = await Promise.all([context.recentTrouble(nudge.target), isBudgetClaimed(context, nudge)]);
    if (slow > context.clock.now()) return void (await addToBacklog(context, [nudge]));
    if (waits && !shadow) return pace(nudge);
  }
  return watchForTrouble(context, nudge.target, context.apiOf(cluster, signal), (api) =>
    deliver({ ...context, api, shadow, charge: (read) => chargeNow(context, read) }, nudge),
  );
}

/**
 * Sends a nudge to a healthy worker, with a permit. The worker's result comes later, through `report`, so this returns
 * a result only if the nudge is put off. A nudge for an unhealthy worker joins the backlog, which caps what is sent.
 */
async function handToWorker(context: NudgeContext, cluster: Cluster, nudge: Nudge): Promise<Result | undefined> {
  const { queues, clock, isHealthy, recentSync } = context;
  const reason = otherVersionOf(await recentSync(cluster.name));
  if (reason) return { outcome: 'held', reason, next: withAttempt(nudge, nudge.attempt) };
  if (!(await isHealthy(cluster, nudge.target))) return void (await addToBacklog(context, [nudge]));

  const shadow = isShadowed(cluster, nudge);
  const now = clock.now();
  if (!shadow && !(await chargeNow(context, nudge))) return pace(nudge);
  await sendNudges(queues, workerQueues(cluster.name).inbox, [{ ...withPermit(nudge, now), shadow }]);
  return undefined;
}
