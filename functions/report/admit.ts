import type { Nudge } from '../../shared/model/nudge.ts';
import { workerQueues } from '../../shared/queues/queues.ts';
import { parseWorkerMessage, type WorkerMessage } from '../../shared/queues/workers.ts';
import type { Incoming } from '../../shared/runtime/lambda.ts';

export type Admission = { readonly cluster: string; readonly report: WorkerMessage } | { readonly refused: string };

function nudgesIn(report: WorkerMessage): Nudge[] {
  if (report.type !== 'result') return [];
  const { next, steps = [] } = report.result;
  return [report.nudge, ...(next ? [next] : []), ...steps];
}

/**
 * IAM lets a worker send only to its own queue, so the queue says which cluster is speaking. The message is not trusted
 * on that.
 */
export function admit({ body, eventSourceARN }: Incoming, workers: readonly string[], queuePrefix: string): Admission {
  const namePrefix = queuePrefix.slice(queuePrefix.lastIndexOf('/') + 1);
  const cluster = workers.find((name) => eventSourceARN.endsWith(`:${namePrefix}${workerQueues(name).reports}`));
  if (cluster === undefined) return { refused: "not from a worker's queue" };
  const report = parseWorkerMessage(body);
  if (!report) return { refused: 'not a report of a known format' };
  if (nudgesIn(report).some(({ target }) => target.cluster !== cluster)) return { refused: 'about another cluster' };
  return { cluster, report };
}
