import * as z from 'zod/mini';
import type { ProviderAccounts } from '../clouds/provider-configs.ts';
import { collect } from '../collections.ts';
import { cursor, rotation } from '../model/scan.ts';
import { type KindRef, kindId, kindRef } from '../model/target.ts';
import { readItem, readItems, toItem } from './items.ts';
import { PARTITIONS } from './partitions.ts';
import type { ItemKey, Table } from './table.ts';

/** How far discovery is with one kind in one cluster. Deleting it makes the kind's next sync a rebuild. */
const kindSync = z.object({
  cluster: z.string(),
  kind: kindRef,
  cursor: z.optional(cursor),
  /** The key rules of the last complete listing, or `RULES_CHANGING`. Absent before the first. See `routesStateOf`. */
  syncedRules: z.optional(z.string()),
  /** The `accounts` of that listing's cursor. */
  syncedAccounts: z.optional(z.string()),
  objects: z.number(),
  routes: z.number(),
  /**
   * The routes again, by the feed that they depend on. A stored item may lack this, and its inventory is then counted.
   */
  routesByFeed: z.optional(z.record(z.string(), z.number())),
  /** The services that its routes lead from. A stored item may lack this, and its inventory then says. */
  services: z.optional(z.array(z.string())),
  /** Whether its provider honours a poll interval on an object, by the last listing that found out. */
  honoursPoll: z.optional(z.boolean()),
  /** Why the last scan failed. */
  error: z.optional(z.string()),
});

/** How a cluster's last sync ended. */
const clusterSync = z.object({
  cluster: z.string(),
  startedAt: z.number(),
  /** When the last sync that reached every kind began: the routes are at least that fresh. */
  syncedAt: z.optional(z.number()),
  failingKinds: z.number(),
  /** Why the sync could not even learn the cluster's kinds. */
  error: z.optional(z.string()),
  /**
   * The `WORKER_PROTOCOL` of the worker that reported last. Absent for protocol 1, and for a cluster with no worker.
   */
  workerProtocol: z.optional(z.number()),
  /** That worker has listed every kind afresh since this time. */
  listedSince: z.optional(z.number()),
  /** Absent for a cluster with a worker, which keeps this in memory. */
  rotation: z.optional(rotation),
});

export type KindSync = z.infer<typeof kindSync>;
export type ClusterSync = z.infer<typeof clusterSync>;

/** Stands in `syncedRules` from the first page that is listed under other rules until the last. */
export const RULES_CHANGING = '';

/**
 * How a kind's stored routes compare with those that the key rules `rules` give.
 * - `unverified`: no listing has completed since the kind was first seen or a rebuild began, so any may be missing.
 * - `other-rules`: some or all were made under other rules, so a new key says nothing new about its object.
 * - `current`: all were made under these rules.
 */
export function routesStateOf({ syncedRules }: KindSync, rules: string): 'unverified' | 'other-rules' | 'current' {
  if (syncedRules === undefined) return 'unverified';
  return syncedRules === rules ? 'current' : 'other-rules';
}

export const isFullyListed = ({ syncedRules }: KindSync): boolean =>
  syncedRules !== undefined && syncedRules !== RULES_CHANGING;

const keyOf = (cluster: string, sk: string): ItemKey => ({ pk: PARTITIONS.sync(cluster), sk });
const kindKey = (cluster: string, kind: KindRef): ItemKey => keyOf(cluster, `kind#${kindId(kind)}`);

export const unsynced = (cluster: string, { apiVersion, kind, plural }: KindRef): KindSync => ({
  cluster,
  kind: { apiVersion, kind, plural },
  objects: 0,
  routes: 0,
});

/** A provider serves up to a thousand kinds, most of them with no objects, and those are not worth a query. */
export const mayHaveObjects = ({ cursor }: KindSync): boolean => cursor?.empty !== true;

export const readKindSyncs = (table: Table, cluster: string): Promise<KindSync[]> =>
  collect(readItems(table, kindSync, PARTITIONS.sync(cluster), { prefix: 'kind#' }));

export const readKindSync = (table: Table, cluster: string, kind: KindRef): Promise<KindSync | undefined> =>
  readItem(table, kindSync, kindKey(cluster, kind));

export const putKindSync = (table: Table, sync: KindSync): Promise<boolean> =>
  table.put(toItem(kindKey(sync.cluster, sync.kind), sync));

export const deleteKindSync = (table: Table, { cluster, kind }: KindSync): Promise<boolean> =>
  table.delete(kindKey(cluster, kind));

export const clusterSyncKey = (cluster: string): ItemKey => keyOf(cluster, 'cluster');

export const readClusterSync = (table: Table, cluster: string): Promise<ClusterSync | undefined> =>
  readItem(table, clusterSync, clusterSyncKey(cluster));

export const putClusterSync = (table: Table, sync: ClusterSync): Promise<boolean> =>
  table.put(toItem(clusterSyncKey(sync.cluster), sync));

const providerAccounts = z.object({ accounts: z.record(z.string(), z.record(z.string(), z.string())) });

/** What a cluster's ProviderConfigs showed when they were last read. A worker keeps its own. */
export const readProviderAccounts = async (table: Table, cluster: string): Promise<ProviderAccounts> =>
  (await readItem(table, providerAccounts, keyOf(cluster, 'accounts')))?.accounts ?? {};

export const putProviderAccounts = (table: Table, cluster: string, accounts: ProviderAccounts): Promise<boolean> =>
  table.put(toItem(keyOf(cluster, 'accounts'), { accounts }));

const relistRequest = z.object({ at: z.number() });

/**
 * When an operator last asked for every kind to be listed afresh. It is stored, as any later sync may be the one to do
 * it.
 */
export const readRelistRequest = async (table: Table, cluster: string): Promise<number | undefined> =>
  (await readItem(table, relistRequest, keyOf(cluster, 'relist')))?.at;

export const putRelistRequest = (table: Table, cluster: string, at: number): Promise<boolean> =>
  table.put(toItem(keyOf(cluster, 'relist'), { at }));
