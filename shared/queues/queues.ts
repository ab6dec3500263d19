import { MINUTE } from '../clock.ts';

export interface Outgoing {
  /** JSON, unless it is a malformed message on its way to a dead-letter queue. */
  readonly body: string;
  /** In milliseconds. SQS delays a message for 15 minutes at most, so its receiver must check the time again. */
  readonly delay?: number;
  /**
   * On a FIFO queue, the messages of one group keep their order. On a standard queue, SQS shares deliveries fairly
   * among groups.
   */
  readonly group?: string;
}

export interface Queues {
  /** Resolves once every message is queued. After a rejection, any of them may have been. */
  send(queue: QueueName, messages: readonly Outgoing[]): Promise<void>;
}

/**
 * The queues of every stack. `nudges` holds what is to be tried now, and `bulk` the calls that wake a backlog's drain.
 */
export const QUEUES = ['events', 'events-dead', 'nudges', 'bulk', 'nudges-dead', 'rules-dead'] as const;

/** Where each of them sets aside a message that it has delivered too often. */
export const DEAD_LETTERS: Partial<Record<QueueName, QueueName>> = {
  events: 'events-dead',
  nudges: 'nudges-dead',
  bulk: 'nudges-dead',
};

/** The queue that a cluster's worker pulls from, and the one that it reports through, in order. */
export const workerQueues = (cluster: string) => ({ inbox: `w-${cluster}`, reports: `r-${cluster}.fifo` }) as const;

/** The dead letters of all workers' reports. A FIFO queue's can only go to another FIFO queue. */
export const DEAD_REPORTS = 'r-dead.fifo';

export type QueueName = (typeof QUEUES)[number] | `w-${string}` | `r-${string}`;

/** Deliveries before SQS moves a message to its dead-letter queue. Only a crash or an AWS fault uses one up. */
export const MAX_RECEIVES = 10;

/** The longest that SQS delays a message. */
export const LONGEST_DELAY = 15 * MINUTE;
