/**
 * History is a cloud's own log of calls, such as CloudTrail's. kubenudge reads it to recover the events that never
 * came.
 */
import * as z from 'zod/mini';
import type { Reading } from './event.ts';
import { feed } from './feed.ts';

/** What the tick asks of the reader for one feed. */
export const historyOrder = z.extend(feed, {
  /** The revision of the feed's stored item. If the item has changed since, another order has been carried out. */
  revision: z.number(),
  /** The feed may be losing its events, so it is read up to the present. */
  hurried: z.boolean(),
  /** Where to begin if the feed has no cursor. */
  start: z.number(),
});

export type HistoryOrder = z.infer<typeof historyOrder>;

/**
 * What the reader puts on the `events` queue: an event that never came, or a mark. A mark is an empty message for which
 * `route` only writes a receipt, which shows the reader that `route` is working.
 */
export const fromHistory = z.union([
  z.object({ v: z.literal(1), recovered: z.looseObject({}), mark: z.optional(z.never()) }),
  z.object({ v: z.literal(1), mark: z.string(), recovered: z.optional(z.never()) }),
]);

export type FromHistory = z.infer<typeof fromHistory>;

/** The id of an event that history keeps and whose loss may matter. */
export const recoverableId = (reading: Reading): string | undefined =>
  (reading.type === 'change' || (reading.type === 'unnamed' && reading.oversized)) && reading.inHistory
    ? reading.id
    : undefined;
