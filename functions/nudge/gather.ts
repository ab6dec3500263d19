/** Lets the nudges of one batch share their calls to the queues and the table. */
import { memoize, uniqBy } from 'es-toolkit';
import { SECOND } from '../../shared/clock.ts';
import type { Outgoing, QueueName } from '../../shared/queues/queues.ts';
import type { Ports } from '../../shared/runtime/ports.ts';
import { type Item, itemId } from '../../shared/table/table.ts';

type Write<T> = (values: readonly T[]) => Promise<void>;

/**
 * Batches writes without a timer. One write is under way at a time, and all that comes meanwhile goes out together in
 * the next. Each caller gets the result of the write that held its values.
 */
export function gather<T>(write: Write<T>): Write<T> {
  let last = Promise.resolve();
  let waiting: T[] | undefined;
  return (values) => {
    if (!waiting) {
      const gathered: T[] = [];
      const start = (): Promise<void> => {
        waiting = undefined;
        return write(gathered);
      };
      waiting = gathered;
      last = last.then(start, start);
    }
    waiting.push(...values);
    return last;
  };
}

/** Make these for each batch, so that a call that hangs holds up no other invocation. */
export function gatheringPorts({ table, queues }: Ports): Pick<Ports, 'table' | 'queues'> {
  // The calls that wake a drain differ only in their delay, which SQS counts in seconds.
  const sameness = ({ body, delay = 0 }: Outgoing): string => `${Math.ceil(Math.max(delay, 0) / SECOND)} ${body}`;
  const senderTo = memoize((queue: QueueName) => gather<Outgoing>((all) => queues.send(queue, uniqBy(all, sameness))));
  return {
    queues: { send: (queue, messages) => senderTo(queue)(messages) },
    // DynamoDB refuses a batch that holds a key twice, so the later item wins here.
    table: { ...table, putMany: gather<Item>((items) => table.putMany(uniqBy(items.toReversed(), itemId))) },
  };
}
