import { InvokeCommand, LambdaClient } from '@aws-sdk/client-lambda';
import * as z from 'zod/mini';
import { historyOrder } from '../model/history.ts';
import type { Runtime } from '../runtime/runtime.ts';

/** What the `discover` function is invoked with. The schedule sends no cluster, which means all of them. */
export const syncRequest = z.object({
  /** The format: Lambda keeps an asynchronous invocation queued across an upgrade. */
  v: z.optional(z.literal(1)),
  cluster: z.optional(z.string()),
  /** How many invocations have run out of time on this sync before. */
  continued: z.optional(z.number()),
  /** The feeds whose history is to be read, in place of a sync. */
  histories: z.optional(z.array(historyOrder)),
});

export type SyncRequest = z.infer<typeof syncRequest>;

/** Starts a sync in an invocation of its own, and does not wait for it. */
export type RequestSync = (request: SyncRequest) => Promise<void>;

export function syncRequester(runtime: Runtime): RequestSync {
  const client = new LambdaClient(runtime.aws('lambda'));
  const FunctionName = runtime.environment.KUBENUDGE_DISCOVER_FUNCTION;
  return async (request) => {
    const Payload = JSON.stringify({ v: 1, ...request });
    await client.send(new InvokeCommand({ FunctionName, InvocationType: 'Event', Payload }));
  };
}
