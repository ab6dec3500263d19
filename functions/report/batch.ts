/**
 * The `report` function applies what workers send to the hub: the results of their nudges, and what their discovery has
 * found. It has nothing to do with the command `kubenudge report`.
 */
import pMap from 'p-map';
import { conclude } from '../../shared/backlog/backlog.ts';
import type { Deadline } from '../../shared/clock.ts';
import { groupBy } from '../../shared/collections.ts';
import { messageOf, OperationError } from '../../shared/errors.ts';
import { isDeliveryMessage, messageGroupOf, type WorkerMessage } from '../../shared/queues/workers.ts';
import type { Incoming } from '../../shared/runtime/lambda.ts';
import type { Runtime } from '../../shared/runtime/runtime.ts';
import type { Control, ControlCache } from '../../shared/table/control.ts';
import { betweenSyncs } from '../../shared/table/lease.ts';
import { admit } from './admit.ts';
import { applyDiscovery, type WorkerDiscovery } from './discovery.ts';

export interface ReportContext extends WorkerDiscovery, Pick<Runtime, 'config' | 'environment'> {
  readonly control: ControlCache;
}

interface Admitted {
  readonly messageId: string;
  readonly cluster: string;
  readonly report: WorkerMessage;
}

/** Handles FIFO groups side by side, and each group in order. Returns the ids of the messages to be delivered again. */
export async function reportBatch(
  context: ReportContext,
  messages: readonly Incoming[],
  deadline: Deadline,
): Promise<string[]> {
  const admitted: Admitted[] = [];
  for (const message of messages) {
    const admission = admit(message, context.config.workers, context.environment.KUBENUDGE_QUEUE_PREFIX);
    if ('refused' in admission) await setAside(context, message, admission.refused);
    else admitted.push({ messageId: message.messageId, ...admission });
  }
  const groups = groupBy(admitted, ({ cluster, report }) => `${cluster}/${messageGroupOf(report)}`);
  return (await pMap(groups.values(), (group) => takeGroup(context, group, deadline))).flat();
}

/** The body is wrapped, or a worker could write a nudge for another cluster and wait for someone to redrive it. */
async function setAside({ queues, telemetry }: ReportContext, message: Incoming, reason: string): Promise<void> {
  const { messageId, eventSourceARN: queue, body } = message;
  const wrapped = { v: 1, refused: reason, queue, messageId, start: body.slice(0, 4096) };
  await queues.send('nudges-dead', [{ body: JSON.stringify(wrapped) }]);
  telemetry.count('nudge.dead-letter');
  telemetry.log('warn', 'report', { outcome: 'dead-letter', reason, queue, messageId });
}

/** After a failure the rest of the group comes again too, so that none of it overtakes the message that failed. */
async function takeGroup(
  context: ReportContext,
  group: [Admitted, ...Admitted[]],
  deadline: Deadline,
): Promise<string[]> {
  const { control, telemetry } = context;
  const [{ cluster, report: first }] = group;
  const hasWorker = ({ clusters }: Control): boolean => clusters.get(cluster)?.connection.type === 'worker';
  const left = group.map(({ messageId }) => messageId);

  async function takeAll(registered: boolean): Promise<true> {
    for (const { messageId, report } of group) {
      deadline.signal.throwIfAborted();
      if (registered) await take(context, cluster, report);
      else refuse(context, cluster, report, messageId);
      left.shift();
    }
    return true;
  }

  try {
    if (isDeliveryMessage(first)) await takeAll(hasWorker(await control.recent()) || hasWorker(await control.fresh()));
    // Read under the lease, so that a cluster that is being removed does not get its routes back.
    else if (!(await betweenSyncs(context, cluster, deadline, async () => takeAll(hasWorker(await control.fresh())))))
      throw new OperationError(`another invocation is still writing the routes of ${cluster}`);
  } catch (error) {
    telemetry.log('error', 'left for redelivery', { cluster, messageIds: left, error: messageOf(error) });
  }
  return left;
}

function take(context: ReportContext, cluster: string, report: WorkerMessage): Promise<void> {
  if (report.type === 'result') return conclude(context, report.nudge, report.result);
  return applyDiscovery(context, cluster, report);
}

/**
 * Drops a report. It is no dead letter, since a worker may well start before its cluster is added, or outlive its
 * removal.
 */
function refuse({ telemetry }: ReportContext, cluster: string, { type }: WorkerMessage, messageId: string): void {
  if (type === 'result') telemetry.count('nudge.gone', cluster);
  const reason = 'its cluster is not registered as a worker';
  telemetry.log('warn', 'report', { outcome: 'gone', reason, cluster, type, messageId });
}
