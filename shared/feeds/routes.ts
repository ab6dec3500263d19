/** Joins the feeds with the routes that depend on them. */
import pMap from 'p-map';
import { feedOf, scopeIdsOf } from '../clouds/index.ts';
import { type Feed, feedId, parseFeedId } from '../model/feed.ts';
import { isSideEffectKey, type ScopedKey } from '../model/key.ts';
import { kindId } from '../model/target.ts';
import type { FeedHistory } from '../table/history.ts';
import { entriesOf } from '../table/inventory.ts';
import { manualRoutesOf } from '../table/manual.ts';
import { type KindSync, readKindSyncs } from '../table/syncs.ts';
import type { Table } from '../table/table.ts';
import { GAP_HISTORY } from './arrivals.ts';
import { type FeedAccess, type FeedStatus, isInGap, readCurrentHistories, readFeeds } from './state.ts';

/** Numbers of routes by `feedId`. An id has `*` for an account or region that the routes do not name. */
export type RouteCounts = Record<string, number>;

/** A stack's table and region. The region decides which feed a global service's routes depend on. */
export interface Inventory {
  readonly table: Table;
  readonly region: string;
}

function addCount(counts: RouteCounts, id: string, amount: number): void {
  const sum = (counts[id] ?? 0) + amount;
  if (sum > 0) counts[id] = sum;
  else delete counts[id];
}

/**
 * Adds the routes of these keys to the counts, or with a `step` of -1 takes them away. The keys of side effects are
 * left out. A policy may name a vendor's role, whose feed nobody can forward. The policy is then not covered, but that
 * must not raise the alarm for unheard feeds.
 */
export function countRoutes({ region }: Inventory, counts: RouteCounts, keys: readonly ScopedKey[], step = 1): void {
  for (const key of keys) if (!isSideEffectKey(key)) addCount(counts, feedId(feedOf(key, region)), step);
}

/** Discovery keeps each kind's counts. A stored item may lack them, and its kind is then counted from the inventory. */
export async function routeCountsOf(inventory: Inventory, sync: KindSync): Promise<RouteCounts> {
  const counts = { ...sync.routesByFeed };
  if (sync.routesByFeed || sync.routes === 0) return counts;
  for await (const { keys } of entriesOf(inventory.table, sync.cluster, kindId(sync.kind)))
    countRoutes(inventory, counts, keys);
  return counts;
}

async function readRouteCounts(inventory: Inventory, clusters: Iterable<string>): Promise<RouteCounts> {
  const { table } = inventory;
  const total: RouteCounts = {};
  async function addCluster(cluster: string): Promise<void> {
    for (const sync of await readKindSyncs(table, cluster))
      for (const [id, routes] of Object.entries(await routeCountsOf(inventory, sync))) addCount(total, id, routes);
    for await (const route of manualRoutesOf(table, cluster)) countRoutes(inventory, total, [route]);
  }
  await pMap(clusters, addCluster, { concurrency: 8 });
  return total;
}

export interface RoutedFeed extends FeedStatus {
  readonly routes: number;
}

export interface FeedOverview {
  /** Those that are not live come first, and among them those with the most routes. */
  readonly feeds: readonly RoutedFeed[];
  /** Those of the feeds that a route may depend on, including any that has never been heard. */
  readonly inUse: readonly RoutedFeed[];
  /** Routes that lack an account or a region, so that their events may come through any of several feeds. */
  readonly unplaced: {
    readonly routes: number;
    /** Those that may depend on a feed that is in a gap. */
    readonly inGap: number;
    /** Those that may depend on a feed that is unproven. */
    readonly unproven: number;
    /** Those for which no possible feed has been heard. */
    readonly unheard: number;
  };
}

const unheard = (feed: Feed): FeedStatus => ({ ...feed, state: 'unheard', gaps: [] });

export const isLongSilent = ({ heardAt }: FeedStatus, now: number): boolean =>
  heardAt !== undefined && now - heardAt >= GAP_HISTORY;

/** A feed that has been silent for a week, and that no route names, is taken to be unsubscribed. */
const isRetired = (feed: RoutedFeed, now: number): boolean => feed.routes === 0 && isLongSilent(feed, now);

/** `histories` are for the feeds that have never been heard, whose history may be read all the same. */
export function joinRoutes(
  heard: ReadonlyMap<string, FeedStatus>,
  counts: RouteCounts,
  now: number,
  histories: readonly FeedHistory[] = [],
): FeedOverview {
  const historyOf = new Map(histories.map((history) => [feedId(history), history]));
  const known = [...heard]
    .map(([id, status]) => ({ ...status, routes: counts[id] ?? 0 }))
    .filter((feed) => !isRetired(feed, now));
  const mayBeHeard = new Set(known.flatMap(scopeIdsOf));
  const mayBeInGap = new Set(known.filter(isInGap).flatMap(scopeIdsOf));
  const mayBeUnproven = new Set(known.filter(({ state }) => state === 'unproven').flatMap(scopeIdsOf));

  const feeds = [...known];
  const unplaced = { routes: 0, inGap: 0, unproven: 0, unheard: 0 };
  for (const [id, routes] of Object.entries(counts)) {
    const { account, region } = parseFeedId(id);
    if (account && region) {
      if (!heard.has(id)) feeds.push({ ...unheard({ account, region }), routes, history: historyOf.get(id) });
      continue;
    }
    unplaced.routes += routes;
    if (mayBeInGap.has(id)) unplaced.inGap += routes;
    if (mayBeUnproven.has(id)) unplaced.unproven += routes;
    if (!mayBeHeard.has(id)) unplaced.unheard += routes;
  }
  const isLive = (feed: RoutedFeed): number => Number(feed.state === 'live');
  feeds.sort((a, b) => isLive(a) - isLive(b) || b.routes - a.routes || feedId(a).localeCompare(feedId(b)));
  const inUse = feeds.filter((feed) => scopeIdsOf(feed).some((id) => id in counts));
  return { feeds, inUse, unplaced };
}

/** Every feed that is heard or that routes depend on. It reads one item for each kind, and the manual routes. */
export async function readFeedOverview(
  access: FeedAccess & Inventory,
  clusters: Iterable<string>,
): Promise<FeedOverview> {
  const histories = readCurrentHistories(access);
  const [heard, counts] = await Promise.all([readFeeds(access, histories), readRouteCounts(access, clusters)]);
  return joinRoutes(heard, counts, access.clock.now(), await histories);
}
