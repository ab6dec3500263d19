/** The regular signals by which feeds, and the hub itself, show that they are working. */
import * as z from 'zod/mini';
import { collect } from '../collections.ts';
import { type Feed, feed, feedId } from '../model/feed.ts';
import { span } from '../model/observation.ts';
import { readItem, readItems, replaceItem, toItem } from './items.ts';
import { PARTITIONS } from './partitions.ts';
import type { ItemKey, Table } from './table.ts';

/** The times at which a signal was sent, counting only those that arrived. A stored item may have only `at`. */
const arrivals = z.object({
  /** The latest time. */
  at: z.number(),
  firstAt: z.optional(z.number()),
  /** The gaps that have ended, oldest first. */
  gaps: z.optional(z.array(span)),
});

/** `revision` counts the item's writes. */
const feedArrivals = z.extend(arrivals, {
  ...feed.shape,
  revision: z.optional(z.number()),
  /** For a heartbeat, since when the feed has been subscribed and `route` has been writing receipts for its events. */
  receiptsSince: z.optional(z.number()),
});

const canaryArrivals = z.extend(feedArrivals, {
  /** The rule that it comes through, and all the rules of its sender. A canary may name neither. */
  rule: z.optional(z.string()),
  rules: z.optional(z.array(z.string())),
  /**
   * The first and the last time that its sender had all the rules that the hub asked for. Null if there has been none.
   */
  proof: z.optional(z.nullable(z.object({ since: z.number(), at: z.number() }))),
});

export type Arrivals = z.infer<typeof arrivals>;
export type FeedArrivals = z.infer<typeof feedArrivals>;
export type CanaryArrivals = z.infer<typeof canaryArrivals>;

/** What shows that a feed is heard at all. `event` is any event of a feed that has no heartbeat. */
export type Signal = 'heartbeat' | 'event';

function locate(signal: Signal | 'canary', of?: Feed): ItemKey {
  const id = of ? feedId(of) : '';
  return signal === 'heartbeat'
    ? { pk: PARTITIONS.heartbeats, sk: id }
    : { pk: PARTITIONS.signals, sk: `${signal}#${id}` };
}

/**
 * False if the item has been written since `value` was read. Signals and canaries have no TTL, because a feed that has
 * gone quiet must stay `silent`, and not turn into one that was never heard.
 */
export const putSignal = (table: Table, signal: Signal, value: FeedArrivals): Promise<boolean> =>
  replaceItem(table, locate(signal, value), value);

export const readSignal = (table: Table, signal: Signal, of: Feed): Promise<FeedArrivals | undefined> =>
  readItem(table, feedArrivals, locate(signal, of));

/** One item for each feed that has ever sent the signal. */
export function readSignals(table: Table, signal: Signal): Promise<FeedArrivals[]> {
  const { pk, sk: prefix } = locate(signal);
  return collect(readItems(table, feedArrivals, pk, { prefix }));
}

export function putCanary(table: Table, value: CanaryArrivals): Promise<boolean> {
  const { pk, sk } = locate('canary', value);
  return replaceItem(table, { pk, sk: value.rule === undefined ? sk : `${sk}#${value.rule}` }, value);
}

/**
 * One item for each rule that a canary has ever come through, in one feed or in all. A stored item may lack `proof`.
 * Its sender is then taken to have had all the rules, so that an upgrade does not make a live feed unproven.
 */
export async function readCanaries(table: Table, of?: Feed): Promise<CanaryArrivals[]> {
  const { pk, sk: prefix } = locate('canary', of);
  const found = await collect(readItems(table, canaryArrivals, pk, { prefix }));
  return found
    .filter((canary) => of === undefined || canary.region === of.region)
    .map((canary) => ({ proof: { since: canary.firstAt ?? canary.at, at: canary.at }, ...canary }));
}

const TICKS: ItemKey = { pk: PARTITIONS.hub, sk: 'ticks' };

/** The hub's own signal is the schedule's invocation of `discover`. */
export const putTicks = (table: Table, value: Arrivals): Promise<boolean> =>
  table.put(toItem(TICKS, value), { field: 'at', below: value.at });

export const readTicks = (table: Table): Promise<Arrivals | undefined> => readItem(table, arrivals, TICKS);
