/**
 * The `route` function turns events into nudges. It takes a batch in four stages:
 *
 * 1. Each message is read, and its keys are looked up. That gives a hit for each target that it reaches (admit.ts).
 * 2. Each target's hits are merged into its schedule, and the nudges that they need are queued (schedule.ts).
 * 3. If half of the invocation's time has gone, the remaining hits are put back on the `events` queue.
 * 4. The journal and the receipts are written. They come last, so that they never delay a nudge.
 */
import pMap from 'p-map';
import { queueNudges } from '../../shared/backlog/backlog.ts';
import type { Deadline } from '../../shared/clock.ts';
import { groupBy } from '../../shared/collections.ts';
import { messageOf } from '../../shared/errors.ts';
import type { Hit } from '../../shared/model/hit.ts';
import type { Nudge } from '../../shared/model/nudge.ts';
import type { Message } from '../../shared/runtime/lambda.ts';
import type { Receipt } from '../../shared/table/receipts.ts';
import { rowId } from '../../shared/table/rows.ts';
import { readSchedulesAhead } from '../../shared/table/schedules.ts';
import { admit, type EventContext, type MessageHit } from './admit.ts';
import type { Heard } from './journal.ts';
import { createLookup } from './lookup.ts';
import { partsOf, takeStep } from './parts.ts';
import { createPeerReader } from './peers.ts';
import { writeReceipts } from './receipts.ts';
import { scheduleTarget } from './schedule.ts';
import type { Strays } from './strays.ts';

const TARGETS_AT_ONCE = 25;

export interface RouteContext extends EventContext {
  readonly strays: Strays;
}

/** Routes a batch of events, and returns the ids of the messages that have to be delivered again. */
export async function routeBatch(
  context: RouteContext,
  messages: readonly Message[],
  { at, signal }: Deadline,
): Promise<Set<string>> {
  const { queues, clock } = context;
  const halfTime = (clock.now() + at) / 2;
  const failed = new Set<string>();
  const heard: Heard[] = [];
  /** Runs a step that these messages depend on. If it fails, they come again, and the others carry on. */
  async function onBehalfOf<T>(those: readonly { messageId: string }[], step: () => Promise<T[]>): Promise<T[]> {
    try {
      return await step();
    } catch (error) {
      const messageIds = [...new Set(those.map(({ messageId }) => messageId))];
      for (const id of messageIds) failed.add(id);
      context.telemetry.log('error', 'left for redelivery', { messageIds, error: messageOf(error) });
      return [];
    }
  }

  const lookUp = createLookup(context.table, signal, context.strays);
  const receipts = new Map<string, Receipt>();
  const batch = { ...context, lookUp, receipts };
  const hits = await pMap(messages, (message) => onBehalfOf([message], () => admit(batch, message)));
  const smallestFirst = hits.sort((a, b) => a.length - b.length).flat();
  const readPeers = createPeerReader(context.table, smallestFirst);

  /** Nudges are queued after each step, so the first of a thousand do not wait for the last. */
  async function schedule(parts: readonly MessageHit[][]): Promise<void> {
    const step = [...groupBy(parts.flat(), ({ target }) => rowId(target)).values()];
    const nudges = await onBehalfOf(step.flat(), async () => {
      const targets = step.map(([{ target }]) => target);
      const [table] = await Promise.all([readSchedulesAhead(context.table, targets), context.control.recent()]);
      const scheduleOne = (each: [MessageHit, ...MessageHit[]]): Promise<Nudge[]> =>
        onBehalfOf(each, () => {
          signal.throwIfAborted();
          return scheduleTarget({ ...context, table, heard, readPeers }, each);
        });
      return pMap(step, scheduleOne, { concurrency: TARGETS_AT_ONCE });
    });
    await onBehalfOf(step.filter((_, index) => nudges[index]?.length).flat(), async () => {
      await queueNudges(context, nudges.flat());
      return [];
    });
  }

  const events = groupBy(smallestFirst, ({ messageId, change }) => `${messageId}#${change.id}`);
  let left = [...events.values()].flatMap((event) => partsOf(event, (hit) => hit).map((part) => part.flat()));
  while (left.length > 0) {
    const [step, rest] = takeStep(left);
    await schedule(step);
    left = rest;
    if (clock.now() >= halfTime) break;
  }

  // The remaining hits go back as messages of their own. A redelivery of their events would start again from the first
  // target, and send those nudges twice.
  await onBehalfOf(left.flat(), async () => {
    const parts = left.map((hits) => hits.map(({ messageId: _, ...hit }) => hit));
    const bodies = parts.map((hits) => ({ body: JSON.stringify({ v: 1, remainingHits: hits }), group: 'remaining' }));
    if (bodies.length > 0) await queues.send('events', bodies);
    return [];
  });

  // A message that failed is journalled when it is delivered again. Other messages may hold other parts of the same
  // event and will not come again, so hits are left out one by one, and not by their event.
  const idOf = ({ change, target }: Hit): string => `${change.id}#${rowId(target)}`;
  const comesAgain = new Set(smallestFirst.filter(({ messageId }) => failed.has(messageId)).map(idOf));
  await context.journal.write(heard.filter(({ hit }) => !comesAgain.has(idOf(hit))));
  const finished = [...receipts].flatMap(([messageId, receipt]) => (failed.has(messageId) ? [] : receipt));
  await writeReceipts(context, finished);
  await context.strays.write();
  return failed;
}
