import type { AdminResponse } from '../../shared/admin/protocol.ts';
import { syncRequester } from '../../shared/discovery/request.ts';
import { createClusterPool } from '../../shared/kubernetes/pool.ts';
import { sqsClient } from '../../shared/queues/sqs.ts';
import { type Handler, lambdaHandler } from '../../shared/runtime/lambda.ts';
import { stackQueues, stackTable } from '../../shared/runtime/ports.ts';
import type { Runtime } from '../../shared/runtime/runtime.ts';
import type { Services } from './context.ts';
import { respond } from './respond.ts';

export function createHandler(runtime: Runtime): Handler<AdminResponse> {
  const services: Services = {
    ...runtime,
    right: 'admin',
    table: stackTable(runtime),
    queues: stackQueues(runtime),
    sqs: sqsClient(runtime.aws('sqs')),
    pool: createClusterPool(runtime),
    requestSync: syncRequester(runtime),
  };
  return lambdaHandler(runtime, (event, deadline) => respond(services, event, deadline));
}
