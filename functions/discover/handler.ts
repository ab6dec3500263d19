import { connectHistory } from '../../shared/clouds/connect-history.ts';
import { syncRequest, syncRequester } from '../../shared/discovery/request.ts';
import { createScanner } from '../../shared/discovery/scan.ts';
import { createClusterPool } from '../../shared/kubernetes/pool.ts';
import { createEventReader } from '../../shared/matching/read.ts';
import { type Handler, lambdaHandler } from '../../shared/runtime/lambda.ts';
import { stackQueues, stackTable } from '../../shared/runtime/ports.ts';
import { placeOf, type Runtime } from '../../shared/runtime/runtime.ts';
import { type DiscoverContext, discover } from './discover.ts';
import { createMeter } from './meter.ts';
import { createPublisher } from './notify/bus.ts';
import type { SyncResult } from './sync.ts';

export function createHandler(runtime: Runtime): Handler<SyncResult | undefined> {
  const pool = createClusterPool(runtime);
  const context: DiscoverContext = {
    ...runtime,
    table: stackTable(runtime),
    queues: stackQueues(runtime),
    scan: createScanner(runtime.config, runtime.clock),
    history: connectHistory(runtime.config, { ...placeOf(runtime.environment), aws: runtime.aws }),
    read: createEventReader(runtime.config),
    requestSync: syncRequester(runtime),
    publish: createPublisher(runtime),
    clientOf: ({ connection }) => pool.client(connection),
    apiOf: ({ connection }, signal) => pool.client(connection).api(signal),
  };
  const meter = createMeter(context);
  return lambdaHandler(runtime, async (event, deadline) => {
    const request = syncRequest.parse(event);
    const result = await discover(context, request, deadline);
    if (request.cluster !== undefined) await meter(request.cluster, deadline);
    return result;
  });
}
