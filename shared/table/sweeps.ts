/**
 * A sweep nudges many targets with no event, as after a gap in a feed. These are the sweeps under way, and the requests
 * for them.
 */
import { isNotNil, minBy } from 'es-toolkit';
import * as z from 'zod/mini';
import { collect } from '../collections.ts';
import { type FeedPart, feedId, feedPart } from '../model/feed.ts';
import { readItem, readItems, toItem } from './items.ts';
import { PARTITIONS } from './partitions.ts';
import type { ItemKey, Table } from './table.ts';

/** In place of a service, this stands for all those whose own notices report changes. History lacks notices. */
export const WITH_NOTICES = '(notices)';

/** A sweep nudges the targets that fit all that is given. With nothing given, it nudges every target. */
const sweepFilter = z.object({
  cluster: z.optional(z.string()),
  account: z.optional(z.string()),
  kind: z.optional(z.string()),
  namespace: z.optional(z.string()),
  /** Targets with a route that may depend on any of these. */
  feeds: z.optional(z.array(feedPart)),
  /** The services that `WITH_NOTICES` stands for. */
  withNotices: z.optional(z.array(z.string())),
});

/**
 * The last object or manual route that a sweep has dealt with. `section` is a kind, or stands for the manual routes.
 */
const sweepCursor = z.object({ cluster: z.string(), section: z.string(), after: z.string() });

/**
 * A round of standing in is a sweep of the objects with long polls. Once an hour it also takes in the other objects of
 * the feeds that are in a gap, and `hourly` then selects those.
 */
const round = z.object({ hourly: z.optional(sweepFilter) });

/** A sweep that has nudges left to queue. It is deleted when it has none. */
const sweep = z.object({
  /** The cause of its nudges. */
  id: z.string(),
  /** Whether the stack started it, and not an operator. */
  automatic: z.boolean(),
  reason: z.string(),
  filter: sweepFilter,
  round: z.optional(round),
  createdAt: z.number(),
  /** The earliest time of a change that an automatic sweep makes up for. */
  from: z.optional(z.number()),
  /** The `due` of all its nudges, set before the first is queued. A page that is queued twice then costs one patch. */
  due: z.optional(z.number()),
  cursor: z.optional(sweepCursor),
  queued: z.number(),
});

/** Says that events were lost, and that an automatic sweep has to make up for them. */
const sweepRequest = z.object({
  /** Absent for a gap in the hub's own running, which concerns every feed. */
  of: z.optional(feedPart),
  /** Since when events were lost. A stored item may lack this. */
  from: z.optional(z.number()),
  notBefore: z.number(),
  /** The services with notices have been swept. The rest is swept only if history fails to get past the gap. */
  leftToHistory: z.optional(z.boolean()),
  /** When a sweep took the request over. */
  takenAt: z.optional(z.number()),
});

/** When the next automatic sweep, and the next round, may start. */
const sweepTimes = z.object({
  notBefore: z.number(),
  /** Absent while there is nothing to stand in for. */
  roundAt: z.optional(z.number()),
  /** Absent while no feed is in a gap. */
  hourlyAt: z.optional(z.number()),
  /** The last round that was queued to its end: when it began, and the feeds that it stood in for. */
  stoodIn: z.optional(z.object({ at: z.number(), filter: sweepFilter, reason: z.string(), queued: z.number() })),
});

export type SweepFilter = z.infer<typeof sweepFilter>;
export type SweepCursor = z.infer<typeof sweepCursor>;
export type Round = z.infer<typeof round>;
export type Sweep = z.infer<typeof sweep>;
export type SweepRequest = z.infer<typeof sweepRequest>;
export type SweepTimes = z.infer<typeof sweepTimes>;

const sweepKey = ({ id }: Sweep): ItemKey => ({ pk: PARTITIONS.sweeps, sk: id });

export const putSweep = (table: Table, value: Sweep): Promise<boolean> => table.put(toItem(sweepKey(value), value));

export const deleteSweep = (table: Table, value: Sweep): Promise<boolean> => table.delete(sweepKey(value));

/** Oldest first. */
export const readSweeps = async (table: Table): Promise<Sweep[]> =>
  (await collect(readItems(table, sweep, PARTITIONS.sweeps))).sort((a, b) => a.createdAt - b.createdAt);

/** There is one request for each feed or service, however often it is made. */
const requestKey = (of: FeedPart | undefined): ItemKey => ({
  pk: PARTITIONS.sweepRequests,
  sk: of ? `${feedId(of)}#${of.service ?? ''}` : 'hub',
});

/** A new request replaces an open one for the same feed, so it keeps the earlier of their two starts. */
export async function putSweepRequest(table: Table, request: SweepRequest): Promise<void> {
  const last = await readSweepRequest(table, request.of);
  const times = [request.from, last?.takenAt === undefined ? last?.from : undefined];
  await table.put(toItem(requestKey(request.of), { ...request, from: minBy(times.filter(isNotNil), Number) }));
}

/** A request that has been taken is kept for a while, because it limits how soon the next may be served. */
export const markTaken = (table: Table, requests: readonly SweepRequest[], takenAt: number, keepUntil: number) =>
  table.putMany(requests.map((request) => toItem(requestKey(request.of), { ...request, takenAt }, keepUntil)));

/**
 * Closes a request that history has made up for. If it has been made anew meanwhile it stays open, since no sweep
 * follows.
 */
export const markRecovered = (table: Table, request: SweepRequest, now: number): Promise<boolean> =>
  table.put(toItem(requestKey(request.of), { ...request, takenAt: now }, now), {
    field: 'notBefore',
    equals: request.notBefore,
  });

export const readSweepRequest = (table: Table, of: FeedPart | undefined): Promise<SweepRequest | undefined> =>
  readItem(table, sweepRequest, requestKey(of));

export const readOpenRequests = async (table: Table): Promise<SweepRequest[]> =>
  (await collect(readItems(table, sweepRequest, PARTITIONS.sweepRequests))).filter(
    ({ takenAt }) => takenAt === undefined,
  );

const TIMES: ItemKey = { pk: PARTITIONS.hub, sk: 'sweep-times' };

export const putSweepTimes = (table: Table, times: SweepTimes): Promise<boolean> => table.put(toItem(TIMES, times));

export const readSweepTimes = async (table: Table): Promise<SweepTimes> =>
  (await readItem(table, sweepTimes, TIMES)) ?? { notBefore: 0 };

export interface SweepState {
  /** The requests that no sweep has taken yet. */
  readonly requests: readonly SweepRequest[];
  readonly sweeps: readonly Sweep[];
  readonly times: SweepTimes;
}

/** A request turns into a sweep, so the requests are read first. One that is taken meanwhile then shows as both. */
export async function readSweepState(table: Table): Promise<SweepState> {
  const requests = await readOpenRequests(table);
  const [sweeps, times] = await Promise.all([readSweeps(table), readSweepTimes(table)]);
  return { requests, sweeps, times };
}
