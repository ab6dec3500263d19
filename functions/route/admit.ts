/**
 * Reads one message of the `events` queue. Most are events from a cloud. The others are kubenudge's own: the targets
 * that an earlier invocation had no time for, and the recovered events and marks that the reader of history sends.
 */
import type { RecordFeed } from '../../shared/feeds/record.ts';
import { parseJson } from '../../shared/json.ts';
import type { Reading } from '../../shared/model/event.ts';
import { fromHistory, recoverableId } from '../../shared/model/history.ts';
import { type Hit, remainingHits } from '../../shared/model/hit.ts';
import type { EventOutcome } from '../../shared/model/outcomes.ts';
import type { Message } from '../../shared/runtime/lambda.ts';
import type { LogFields } from '../../shared/runtime/telemetry.ts';
import { type Receipt, readReceipts } from '../../shared/table/receipts.ts';
import type { Journal } from './journal.ts';
import type { Lookup } from './lookup.ts';
import { rankHits } from './ranks.ts';
import type { Scheduler } from './schedule.ts';

const KEYS_LOGGED = 10;

export interface EventContext extends Scheduler {
  readonly read: (event: unknown) => Reading;
  readonly recordFeed: RecordFeed;
  readonly journal: Journal;
}

export type MessageHit = Hit & Pick<Message, 'messageId'>;

interface BatchContext extends EventContext {
  readonly lookUp: Lookup;
  /** The receipt of each message, by its id. It is written at the end of the batch, unless the message has failed. */
  readonly receipts: Map<string, Receipt>;
}

/** Gives a message its outcome as an event, and returns the targets that it reached. */
export async function admit(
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
  // A recovered event may not have been lost, but only waiting in this queue ahead of its copy from history.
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
      // Most events are unrouted, so those get no receipt. The reader of history can tell that they had no route.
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
