import pMap from 'p-map';
import { queueNudges } from '../../shared/backlog/backlog.ts';
import type { Deadline } from '../../shared/clock.ts';
import { groupBy } from '../../shared/collections.ts';
import { messageOf } from '../../shared/errors.ts';
import type { RecordFeed } from '../../shared/feeds/record.ts';
import { parseJson } from '../../shared/json.ts';
import type { Reading } from '../../shared/model/event.ts';
import { fromHistory, recoverableId } from '../../shared/model/history.ts';
import { type Hit, remainingHits } from '../../shared/model/hit.ts';
import type { Nudge } from '../../shared/model/nudge.ts';
import type { EventOutcome } from '../../shared/model/outcomes.ts';
import type { Incoming } from '../../shared/runtime/lambda.ts';
import type { LogFields } from '../../shared/runtime/telemetry.ts';
import { type Receipt, readReceipts } from '../../shared/table/receipts.ts';
import { rowId } from '../../shared/table/rows.ts';
import { readSchedulesAhead } from '../../shared/table/schedules.ts';
import type { Heard, Journal } from './journal.ts';
import { createLookup } from './lookup.ts';
import { partsOf, takeStep } from './parts.ts';
import { createPeerReader } from './peers.ts';
import { rankHits } from './ranks.ts';
import { writeReceipts } from './receipts.ts';
import { type Scheduler, scheduleTarget } from './schedule.ts';
import type { Strays } from './strays.ts';

const TARGETS_AT_ONCE = 25;
const KEYS_LOGGED = 10;

export interface RouteContext extends Scheduler {
  readonly read: (event: unknown) => Reading;
  readonly recordFeed: RecordFeed;
  readonly journal: Journal;
  readonly strays: Strays;
}

type Message = Pick<Incoming, 'messageId' | 'body'>;
type MessageHit = Hit & Pick<Message, 'messageId'>;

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

  // Having the events delivered again would start them from their first target, and send those nudges twice.
  await onBehalfOf(left.flat(), async () => {
    const parts = left.map((hits) => hits.map(({ messageId: _, ...hit }) => hit));
    const bodies = parts.map((hits) => ({ body: JSON.stringify({ v: 1, remainingHits: hits }), group: 'remaining' }));
    if (bodies.length > 0) await queues.send('events', bodies);
    return [];
  });

  // The parts of a message that comes again go into the journal then. Other parts of its event may not come again.
  const idOf = ({ change, target }: Hit): string => `${change.id}#${rowId(target)}`;
  const comesAgain = new Set(smallestFirst.filter(({ messageId }) => failed.has(messageId)).map(idOf));
  await context.journal.write(heard.filter(({ hit }) => !comesAgain.has(idOf(hit))));
  const finished = [...receipts].flatMap(([messageId, receipt]) => (failed.has(messageId) ? [] : receipt));
  await writeReceipts(context, finished);
  await context.strays.write();
  return failed;
}

interface BatchContext extends RouteContext {
  readonly lookUp: ReturnType<typeof createLookup>;
  /** What to write for each message, by its id, unless it fails. */
  readonly receipts: Map<string, Receipt>;
}

/** Gives a message its outcome as an event, and returns the targets that it reached. */
async function admit(
  { read, recordFeed, control, journal, table, queues, telemetry, lookUp, receipts }: BatchContext,
  { messageId, body }: Message,
): Promise<MessageHit[]> {
  const json = parseJson(body);
  const remaining = remainingHits.safeParse(json).data?.remainingHits;
  if (remaining) return remaining.map((hit) => ({ ...hit, messageId }));

  const { mark, recovered: copy } = fromHistory.safeParse(json).data ?? {};
  if (mark !== undefined) {
    receipts.set(messageId, { id: mark });
    return [];
  }

  const recovered = copy ? true : undefined;
  const reading = read(copy ?? json);
  const report = (outcome: EventOutcome, fields: LogFields): void => {
    telemetry.count(`event.${outcome}`);
    telemetry.log(outcome === 'invalid' ? 'warn' : 'info', 'event', {
      outcome,
      event: reading.id,
      recovered,
      ...fields,
    });
  };
  const id = recoverableId(reading);
  // The event itself may only have been waiting in this queue, ahead of its copy.
  if (recovered && id !== undefined && (await readReceipts(table, [id])).size > 0) {
    report('ignored', { reason: 'already-routed' });
    return [];
  }
  const isOversized = reading.type !== 'heartbeat' && reading.oversized !== undefined;
  if (id !== undefined && (recovered || isOversized)) receipts.set(messageId, { id, recovered });
  await recordFeed(reading);
  journal.note(reading);

  switch (reading.type) {
    case 'change': {
      const hits = await lookUp({ ...reading, recovered });
      // Most events are unrouted, and cost no write. The reader of history tells those by their routes.
      if (id !== undefined && hits.length > 0) receipts.set(messageId, { id, recovered });
      const { action, account, principal, ruleFailed } = reading;
      const keys = reading.keys.slice(0, KEYS_LOGGED).map(({ key }) => key);
      report(hits.length > 0 ? 'routed' : 'unrouted', {
        action,
        account,
        principal,
        keys,
        ruleFailed,
        targets: hits.length,
      });
      const ranked = hits.length > 1 ? rankHits(hits, await control.recent()) : hits;
      return ranked.map((hit) => ({ ...hit, messageId }));
    }
    case 'heartbeat':
      report('heartbeat', { account: reading.account, region: reading.region, canary: reading.canary });
      return [];
    default:
      if (reading.type === 'invalid') await queues.send('events-dead', [{ body }]);
      report(reading.type, { action: reading.action, reason: reading.reason });
      return [];
  }
}
