/** How far the history of each feed has been read. */
import * as z from 'zod/mini';
import { collect } from '../collections.ts';
import { type Feed, feed, feedId } from '../model/feed.ts';
import { span } from '../model/observation.ts';
import { readItem, readItems, replaceItem } from './items.ts';
import { PARTITIONS } from './partitions.ts';
import type { ItemKey, Table } from './table.ts';

/** How the last attempt to read a feed's history went. */
export const HISTORY_STATES = ['read', 'no-role', 'too-busy', 'failing'] as const;

const feedHistory = z.extend(feed, {
  /** Counts the item's writes. */
  revision: z.number(),
  state: z.enum(HISTORY_STATES),
  /** Why the last attempt failed. */
  error: z.optional(z.string()),
  /** Where the present unbroken reading began. History has made up for nothing that happened before. */
  since: z.optional(z.number()),
  /** The cursor. `route` has finished with every call that was recorded between `since` and this time. */
  routedUntil: z.optional(z.number()),
  /** The last span that the cursor jumped over. Its calls will never be read. */
  skipped: z.optional(span),
  /** When the last attempt began. */
  triedAt: z.number(),
  /** No attempt begins before this time, because one is under way or is being backed off from. */
  notBefore: z.optional(z.number()),
  /** How many attempts in a row have failed, or have found an old call still not routed. */
  setbacks: z.optional(z.number()),
  /** About how long the last complete read took beyond its first invocation. The next one starts that much earlier. */
  took: z.optional(z.number()),
  /**
   * A read that ran out of time. History is read backwards, and in `runs` invocations it has got back to `before`. When
   * it is done, the cursor moves to `settles`.
   */
  unfinished: z.optional(z.object({ runs: z.number(), before: z.number(), settles: z.number() })),
  /** The id of a mark that was sent through the `events` queue. Reading goes on once it has a receipt. */
  awaited: z.optional(z.string()),
});

export type FeedHistory = z.infer<typeof feedHistory>;

const locate = (of: Feed): ItemKey => ({ pk: PARTITIONS.history, sk: feedId(of) });

export const readHistory = (table: Table, of: Feed): Promise<FeedHistory | undefined> =>
  readItem(table, feedHistory, locate(of));

export const readHistories = (table: Table): Promise<FeedHistory[]> =>
  collect(readItems(table, feedHistory, PARTITIONS.history));

/**
 * Stores the next revision and returns it, or returns undefined if the item has been written since `value` was read.
 */
export async function replaceHistory(table: Table, value: FeedHistory): Promise<FeedHistory | undefined> {
  const isStored = await replaceItem(table, locate(value), value);
  return isStored ? { ...value, revision: value.revision + 1 } : undefined;
}
