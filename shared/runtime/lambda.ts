import middy from '@middy/core';
import type { Context, SQSBatchResponse } from 'aws-lambda';
import * as z from 'zod/mini';
import { type Deadline, SECOND } from '../clock.ts';
import { messageOf } from '../errors.ts';
import type { Runtime } from './runtime.ts';

/** Kept back from an invocation's time, so that work cut short can still be handed on and reported. */
const WIND_DOWN = 3 * SECOND;

const batchResponse = z.object({ batchItemFailures: z.array(z.unknown()) });

export type Handler<Result = unknown> = (event: unknown, context: Context) => Promise<Result>;

/** Wraps a function's work in what every function needs: a deadline, logs that name the request, flushed metrics. */
export function lambdaHandler<Result>(
  { clock, telemetry }: Runtime,
  work: (event: unknown, deadline: Deadline) => Promise<Result>,
): Handler<Result> {
  return middy<unknown, Result>()
    .before(({ context }) => telemetry.begin(context.awsRequestId))
    .after(({ response }) => {
      // Lambda counts such an invocation as a success, so its own metrics would show nothing.
      for (const _ of batchResponse.safeParse(response).data?.batchItemFailures ?? [])
        telemetry.count('message.failed');
      telemetry.flush();
    })
    .onError(({ error }) => {
      telemetry.log('error', 'invocation failed', { error: messageOf(error) });
      telemetry.flush();
    })
    .handler((event, context) => {
      const left = Math.max(context.getRemainingTimeInMillis() - WIND_DOWN, 0);
      return work(event, { at: clock.now() + left, signal: AbortSignal.timeout(left) });
    });
}

const sqsEvent = z.object({
  Records: z.array(z.object({ messageId: z.string(), body: z.string(), eventSourceARN: z.string() })),
});

export type Incoming = z.infer<typeof sqsEvent>['Records'][number];

/** A message, for a function that need not know which queue it came from. */
export type Message = Pick<Incoming, 'messageId' | 'body'>;

/** The messages of an invocation by an SQS event source. */
export const messagesOf = (event: unknown): Incoming[] => sqsEvent.parse(event).Records;

/** Has SQS deliver these messages again, and delete the rest of their batch. */
export const redeliver = (messageIds: Iterable<string>): SQSBatchResponse => ({
  batchItemFailures: [...messageIds].map((itemIdentifier) => ({ itemIdentifier })),
});
