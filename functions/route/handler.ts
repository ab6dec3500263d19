/**
 * Every event waits for this function, so its cold start is kept short. That is why all schemas use zod/mini: the full
 * zod would take most of the time that it can spare.
 */
import type { SQSBatchResponse } from 'aws-lambda';
import { createFeedRecorder } from '../../shared/feeds/record.ts';
import { createEventReader } from '../../shared/matching/read.ts';
import { type Handler, lambdaHandler, messagesOf, redeliver } from '../../shared/runtime/lambda.ts';
import { stackQueues, stackTable } from '../../shared/runtime/ports.ts';
import type { Runtime } from '../../shared/runtime/runtime.ts';
import { cacheControl } from '../../shared/table/control.ts';
import { type RouteContext, routeBatch } from './batch.ts';
import { createJournal } from './journal.ts';
import { createStrays } from './strays.ts';

export function createHandler(runtime: Runtime): Handler<SQSBatchResponse> {
  const table = stackTable(runtime);
  const context: RouteContext = {
    ...runtime,
    table,
    queues: stackQueues(runtime),
    control: cacheControl(table, runtime.clock),
    read: createEventReader(runtime.config),
    recordFeed: createFeedRecorder({ ...runtime, table }, runtime.environment.KUBENUDGE_STACK),
    journal: createJournal({ ...runtime, table }),
    strays: createStrays({ ...runtime, table }),
  };
  return lambdaHandler(runtime, async (event, deadline) =>
    redeliver(await routeBatch(context, messagesOf(event), deadline)),
  );
}
