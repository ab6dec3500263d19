/** What savings are worked out from: when a cluster was watched, how often its objects polled, and what woke them. */
import * as z from 'zod/mini';
import { type Clock, DAY, uniqueId } from '../clock.ts';
import { span } from '../model/observation.ts';
import { assumedInterval } from '../model/providers.ts';
import { fitLines, type ReadsLine, readCounts, readsLine } from '../model/reads.ts';
import { RETENTION, readItem, readItemsTolerantly, sortableTime, type TolerantReader, toItem } from './items.ts';
import { PARTITIONS } from './partitions.ts';
import type { ItemKey, Table } from './table.ts';

/** Thirteen months, so that a month can be compared with the same one a year before. */
export const DAILY_HISTORY = 397 * DAY;

/** One cluster's totals of one day in UTC, such as `2026-03-01`. It names no person, object, namespace or account. */
const dailyTotal = z.object({ day: z.string(), cluster: z.string(), watched: z.number(), counts: readCounts });

/** A kind's last census: a digest of what it was based on, and the reads a day that it found. */
const countedKind = z.object({ basis: z.string(), at: z.number(), perDay: readCounts });

const meter = z.object({
  /** When the last sync that was metered began. */
  at: z.number(),
  /** The periods in which the cluster kept syncing, oldest first. The last of them ends at `at`. */
  watched: z.array(span),
  /** By `kindId`. */
  kinds: z.record(z.string(), countedKind),
  /** Kinds with objects that cannot be listed or have had no census yet. */
  uncounted: z.number(),
  assumedIntervals: z.array(assumedInterval),
  today: dailyTotal,
  /** The daily totals hold the tallies up to this position, and the drains' wake-ups up to this time. */
  talliedUntil: z.string(),
  wokenUntil: z.number(),
});

/** A census says how many reads a day a kind's polls make. It holds until the kind's next census. */
const census = z.object({ kind: z.string(), at: z.number(), perDay: z.array(readsLine) });

/** The patches that one run of a drain handed out, other than those for events. */
const woken = z.object({ at: z.number(), id: z.string(), lines: z.array(readsLine) });

export type DailyTotal = z.infer<typeof dailyTotal>;
export type CountedKind = z.infer<typeof countedKind>;
export type Meter = z.infer<typeof meter>;
export type Census = z.infer<typeof census>;
export type Woken = z.infer<typeof woken>;

const keyOf = (cluster: string, sk: string): ItemKey => ({ pk: PARTITIONS.meter(cluster), sk });

export const readMeter = (table: Table, cluster: string): Promise<Meter | undefined> =>
  readItem(table, meter, keyOf(cluster, 'meter'));

/** False if another invocation has metered since `last` was read. */
export const replaceMeter = (table: Table, cluster: string, last: Meter | undefined, next: Meter): Promise<boolean> =>
  table.put(toItem(keyOf(cluster, 'meter'), next, next.at + RETENTION), { field: 'at', equals: last?.at });

export const censusKey = ({ kind, at }: Census): string => `census#${kind}#${sortableTime(at)}`;

/**
 * A census is kept a day longer than a report can look back, since the one that holds at a report's start is older than
 * that.
 */
export const putCensus = (table: Table, cluster: string, value: Census): Promise<boolean> =>
  table.put(toItem(keyOf(cluster, censusKey(value)), value, value.at + RETENTION + DAY));

/** Kind by kind, oldest first. `after` is a `censusKey`. */
export const readCensuses = (reader: TolerantReader, cluster: string, after?: string): AsyncIterable<Census> =>
  readItemsTolerantly(reader, census, PARTITIONS.meter(cluster), { prefix: 'census#', after });

/** Sorts before the keys of all that were stored at or after that time. */
export const wokenFrom = (at: number): string => `woken#${sortableTime(at)}`;

export const wokenKey = ({ at, id }: Woken): string => `${wokenFrom(at)}#${id}`;

export function putWoken(table: Table, clock: Clock, cluster: string, lines: readonly ReadsLine[]): Promise<boolean> {
  const value = { at: clock.now(), id: uniqueId(clock), lines: fitLines(lines) };
  return table.put(toItem(keyOf(cluster, wokenKey(value)), value, value.at + RETENTION));
}

/** Oldest first. `after` is a `wokenKey` or comes from `wokenFrom`. */
export const readWoken = (reader: TolerantReader, cluster: string, after: string): AsyncIterable<Woken> =>
  readItemsTolerantly(reader, woken, PARTITIONS.meter(cluster), { prefix: 'woken#', after });

export const dayOf = (at: number): string => new Date(at).toISOString().slice(0, 10);

export const dailyKey = ({ day, cluster }: DailyTotal): string => `${day}#${cluster}`;

export const putDailyTotals = (table: Table, totals: readonly DailyTotal[]): Promise<void> =>
  table.putMany(
    totals.map((each) =>
      toItem({ pk: PARTITIONS.daily, sk: dailyKey(each) }, each, Date.parse(each.day) + DAILY_HISTORY),
    ),
  );

/** Those of all clusters, oldest first. `after` is a day, which is then included, or a `dailyKey`. */
export const readDailyTotals = (reader: TolerantReader, after: string): AsyncIterable<DailyTotal> =>
  readItemsTolerantly(reader, dailyTotal, PARTITIONS.daily, { after });
