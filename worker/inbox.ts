import { DeleteMessageCommand, type Message, ReceiveMessageCommand, type SQSClient } from '@aws-sdk/client-sqs';
import { SECOND } from '../shared/clock.ts';
import { messageOf } from '../shared/errors.ts';
import type { Telemetry } from '../shared/runtime/telemetry.ts';
import type { Health } from './health.ts';
import { sleepUnlessAborted } from './schedule.ts';

/** How many long polls of the queue are open at a time. */
const READERS = 8;

/** How many messages are handled at a time. At the default budgets that keeps up with an API server that takes 5 s. */
const MOST_IN_FLIGHT = 200;

const BACK_OFF = { first: SECOND, longest: 30 * SECOND };

export interface Inbox extends Pick<Telemetry, 'log'> {
  readonly client: SQSClient;
  readonly url: string;
  readonly pollSeconds: number;
  readonly health: Health;
  /** If it rejects, the message comes again after its visibility timeout, and in the end is a dead letter. */
  handle(body: string): Promise<void>;
}

/** Handles messages until `stop` aborts. A poll is left to end by itself: SQS may hand a message to an aborted one. */
export async function readInbox(inbox: Inbox, stop: AbortSignal): Promise<void> {
  const inFlight = new Set<Promise<void>>();

  async function receive(): Promise<void> {
    const poll = { QueueUrl: inbox.url, MaxNumberOfMessages: 1, WaitTimeSeconds: inbox.pollSeconds };
    for (const message of (await inbox.client.send(new ReceiveMessageCommand(poll))).Messages ?? []) {
      const handled: Promise<void> = handleAndDelete(inbox, message).finally(() => inFlight.delete(handled));
      inFlight.add(handled);
    }
  }

  async function read(): Promise<void> {
    for (let failures = 0; !stop.aborted; ) {
      if (inFlight.size >= MOST_IN_FLIGHT) await Promise.race(inFlight);
      else if (await inbox.health.attempt('inbox', receive)) failures = 0;
      else await sleepUnlessAborted(Math.min(BACK_OFF.first * 2 ** failures++, BACK_OFF.longest), stop);
    }
  }

  await Promise.all(Array.from({ length: READERS }, read));
  await Promise.all(inFlight);
}

async function handleAndDelete({ client, url, handle, log }: Inbox, message: Message): Promise<void> {
  const { MessageId, Body = '', ReceiptHandle } = message;
  try {
    await handle(Body);
    await client.send(new DeleteMessageCommand({ QueueUrl: url, ReceiptHandle }));
  } catch (error) {
    log('error', 'left for redelivery', { messageId: MessageId, error: messageOf(error) });
  }
}
