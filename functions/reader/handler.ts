import type { AdminResponse } from '../../shared/admin/protocol.ts';
import { closedPool } from '../../shared/kubernetes/pool.ts';
import { sqsClient } from '../../shared/queues/sqs.ts';
import { type Handler, lambdaHandler } from '../../shared/runtime/lambda.ts';
import { stackTable } from '../../shared/runtime/ports.ts';
import type { Runtime } from '../../shared/runtime/runtime.ts';
import { NO_CLUSTERS, type Services } from '../admin/context.ts';
import { respond } from '../admin/respond.ts';

/** IAM would refuse the call too. This makes the local stack, which has no IAM, behave the same. */
const refuse = (): Promise<never> =>
  Promise.reject(new TypeError('an operation that is declared to read tried to write'));

/** The code of `admin`, for the operations that only read. Any credential for a cluster could patch, so it has none. */
export function createHandler(runtime: Runtime): Handler<AdminResponse> {
  const { get, getMany, query } = stackTable(runtime);
  const services: Services = {
    ...runtime,
    right: 'reader',
    table: { get, getMany, query, put: refuse, delete: refuse, putMany: refuse, deleteMany: refuse, increment: refuse },
    queues: { send: refuse },
    sqs: sqsClient(runtime.aws('sqs')),
    pool: closedPool(NO_CLUSTERS, runtime.clock),
    requestSync: refuse,
  };
  return lambdaHandler(runtime, (event, deadline) => respond(services, event, deadline));
}
