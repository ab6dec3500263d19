/**
 * The outbox holds news, which is the changes that people are still to be told of, as notifications or Kubernetes
 * Events. Each tick takes all of it at once, so a bulk change makes one notification.
 */
import * as z from 'zod/mini';
import { DAY, HOUR } from '../clock.ts';
import { caller } from '../model/caller.ts';
import { target } from '../model/target.ts';
import { readItem, readItemsTolerantly, replaceItem, sortableTime, type TolerantReader, toItem } from './items.ts';
import { positionAt } from './journal.ts';
import { PARTITIONS } from './partitions.ts';
import type { ItemKey, Table } from './table.ts';

/** News that has waited longer is passed over. */
const NEWS_FOR = HOUR;

/** For how long a notification that the bus has not taken is tried again. */
export const UNSENT_FOR = DAY;

const news = z.object({
  of: z.enum(['outside-change', 'unannounced-change', 'unannounced-correction']),
  /** The position of its entry in the journal, which stays the same if the news is written twice. */
  position: z.string(),
  /** The id of the cloud's event, if there was one. */
  event: z.optional(z.string()),
  action: z.string(),
  ...caller.shape,
  feed: z.optional(z.string()),
  at: z.number(),
  targets: z.readonly(z.array(target)),
});

const storedNews = z.extend(news, { sk: z.string() });

/** An event for the bus. `detail` is JSON. */
const notification = z.object({ type: z.string(), at: z.number(), detail: z.string() });

/**
 * What has been told. One conditional write of this item marks news as taken and stores the notifications made of it.
 * They are sent only after that, so one that is sent again after a crash has the same id.
 */
const told = z.object({
  /** Counts the writes, and is the condition of the next. */
  revision: z.number(),
  /** The keys of news that has been taken, and may not have been deleted yet. */
  taken: z.array(z.string()),
  unsent: z.array(notification),
  /** The feeds that were last said not to be live, by their state. */
  feeds: z.record(z.string(), z.array(z.string())),
  /** When each kind was last said to have lost its cover, by `clusterKindId`. */
  kinds: z.record(z.string(), z.number()),
});

export type News = z.infer<typeof news>;
export type StoredNews = z.infer<typeof storedNews>;
export type Notification = z.infer<typeof notification>;
export type Told = z.infer<typeof told>;

const TOLD: ItemKey = { pk: PARTITIONS.hub, sk: 'told' };

export const putNews = (table: Table, all: readonly News[], now: number): Promise<void> =>
  table.putMany(
    all.map((each) => toItem({ pk: PARTITIONS.outbox, sk: positionAt(now, each.position) }, each, now + NEWS_FOR)),
  );

/** Oldest first. */
export const readNews = (reader: TolerantReader, now: number): AsyncIterable<StoredNews> =>
  readItemsTolerantly(reader, storedNews, PARTITIONS.outbox, { after: sortableTime(now - NEWS_FOR) });

export const deleteNews = (table: Table, keys: readonly string[]): Promise<void> =>
  table.deleteMany(keys.map((sk) => ({ pk: PARTITIONS.outbox, sk })));

export const readTold = async (table: Table): Promise<Told> =>
  (await readItem(table, told, TOLD)) ?? { revision: 0, taken: [], unsent: [], feeds: {}, kinds: {} };

/** Stores `next` and returns it with its new revision, or returns undefined if another invocation wrote in between. */
export async function replaceTold(table: Table, next: Told, now: number): Promise<Told | undefined> {
  // Notifications hold people's names, which must not stay if notifications are turned off meanwhile.
  const keepUntil = next.unsent.length > 0 ? now + UNSENT_FOR : undefined;
  return (await replaceItem(table, TOLD, next, keepUntil)) ? { ...next, revision: next.revision + 1 } : undefined;
}
