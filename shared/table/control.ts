import * as z from 'zod/mini';
import { cacheReads } from '../cache.ts';
import { type Clock, SECOND } from '../clock.ts';
import { collect } from '../collections.ts';
import { connection } from '../model/connection.ts';
import { readItems, toItem } from './items.ts';
import { PARTITIONS } from './partitions.ts';
import type { ItemKey, Table } from './table.ts';

const attribution = { addedBy: z.string(), addedAt: z.number() };

const cluster = z.object({
  name: z.string(),
  connection,
  /**
   * The roles that this cluster's controllers call the cloud with. Their writes count as own writes, not as outside
   * changes.
   */
  controllerRoles: z.array(z.string()),
  /** Decide and record, but patch nothing. */
  shadow: z.boolean(),
  /** Give covered objects a long poll. Without it, any that they have from us is taken back. */
  managePolls: z.optional(z.boolean()),
  /** Record a Kubernetes Event on each object that someone changes from outside. */
  events: z.optional(z.boolean()),
  ...attribution,
});

/** What a pause covers: the targets that fit all that is given. With nothing given, every target. */
export const pauseScope = z.object({
  cluster: z.optional(z.string()),
  account: z.optional(z.string()),
  kind: z.optional(z.string()),
  namespace: z.optional(z.string()),
  /** One object. The cluster, the kind with its group, and the namespace if it has one, are then given too. */
  name: z.optional(z.string()),
  /** Kinds that the pause lets through. They are no part of its identity, so pausing again changes them in place. */
  exceptKinds: z.optional(z.array(z.string())),
});

const pause = z.object({
  scope: pauseScope,
  reason: z.optional(z.string()),
  /** When it lapses. The item may stay in the table for days after that. */
  until: z.optional(z.number()),
  ...attribution,
});

export type Cluster = z.infer<typeof cluster>;
export type PauseScope = z.infer<typeof pauseScope>;
export type Pause = z.infer<typeof pause>;

/** What operators change without a deployment. */
export interface Control {
  readonly clusters: ReadonlyMap<string, Cluster>;
  /** Lapsed ones are among them, so ask `pauseOver` whether a target is paused. */
  readonly pauses: readonly Pause[];
}

export function pauseId({ cluster = '*', account = '*', kind = '*', namespace, name }: PauseScope): string {
  // This is a stored key. A pause with no namespace and no name has three parts in it, and must keep them.
  const object = namespace === undefined && name === undefined ? [] : [namespace ?? '*', name ?? '*'];
  return [cluster, account, kind, ...object].join('/').toLowerCase();
}

/** One object is spelled as `targetId` spells it. */
export function describeScope({ cluster, account, kind, namespace, name, exceptKinds }: PauseScope): string {
  if (name !== undefined) return [cluster, kind, namespace, name].filter(Boolean).join('/');
  const parts = Object.entries({ cluster, account, kind, namespace }).flatMap(([field, value]) =>
    value === undefined ? [] : `${field} ${value}`,
  );
  return (parts.join(', ') || 'everything') + (exceptKinds ? ` except ${exceptKinds.join(', ')}` : '');
}

export const hasLapsed = ({ until }: Pause, now: number): boolean => until !== undefined && until <= now;

const clusterKey = (name: string): ItemKey => ({ pk: PARTITIONS.control, sk: `cluster#${name}` });
const pauseKey = (scope: PauseScope): ItemKey => ({ pk: PARTITIONS.control, sk: `pause#${pauseId(scope)}` });

export const putCluster = (table: Table, value: Cluster): Promise<boolean> =>
  table.put(toItem(clusterKey(value.name), value));
export const deleteCluster = (table: Table, name: string): Promise<boolean> => table.delete(clusterKey(name));
export const putPause = (table: Table, value: Pause): Promise<boolean> =>
  table.put(toItem(pauseKey(value.scope), value, value.until));
export const deletePause = (table: Table, scope: PauseScope): Promise<boolean> => table.delete(pauseKey(scope));

const controlItem = z.union([cluster, pause]);

export async function readControl(table: Table): Promise<Control> {
  const items = await collect(readItems(table, controlItem, PARTITIONS.control));
  return {
    clusters: new Map(items.filter((item) => 'connection' in item).map((item) => [item.name, item])),
    pauses: items.filter((item) => 'scope' in item),
  };
}

/** How long a warm function may go on without seeing an operator's change. */
export const CONTROL_LIFETIME = 2 * SECOND;

export interface ControlCache {
  recent(): Promise<Control>;
  /** A read that starts now, for when a recent one will not do. */
  fresh(): Promise<Control>;
}

export function cacheControl(table: Table, clock: Clock): ControlCache {
  const { recent, fresh } = cacheReads<Control>(clock, CONTROL_LIFETIME);
  const read = (): Promise<Control> => readControl(table);
  return { recent: () => recent('control', read), fresh: () => fresh('control', read) };
}
