import { uniqBy } from 'es-toolkit';
import * as z from 'zod/mini';
import { collect } from '../collections.ts';
import { sameResource, scopedKey } from '../model/key.ts';
import { target, targetId } from '../model/target.ts';
import { fromItem, readItems, toItem } from './items.ts';
import { PARTITIONS } from './partitions.ts';
import { type ItemKey, itemId, type Table } from './table.ts';

/** Leads from a key to a target. A manual route's target has no uid, so it follows a recreated object. */
export const route = z.extend(scopedKey, {
  target,
  origin: z.enum(['discovered', 'manual']),
  addedBy: z.optional(z.string()),
  /**
   * No event from before this time can have followed the route. A stored route may lack this, and then counts as old.
   */
  addedAt: z.optional(z.number()),
});

export type Route = z.infer<typeof route>;

/** What tells routes apart. The origin is part of it, so discovery cannot overwrite or prune a manual route. */
export type RouteRef = Pick<Route, 'key' | 'target' | 'origin'>;

const routeKey = ({ key, target, origin }: RouteRef): ItemKey => ({
  pk: PARTITIONS.routes(key),
  sk: `${targetId(target)}#${origin}`,
});

export const routesFrom = (table: Table, key: string): Promise<Route[]> =>
  collect(readItems(table, route, PARTITIONS.routes(key)));

export const putRoutes = (table: Table, routes: readonly Route[]): Promise<void> =>
  table.putMany(routes.map((each) => toItem(routeKey(each), each)));

/**
 * Gives each route the time at which it was added. Those that are `known` may be stored already, and then keep theirs.
 */
export async function dated(
  table: Table,
  routes: readonly Route[],
  known: readonly Route[],
  now: number,
): Promise<Route[]> {
  const idOf = (each: Route): string => [itemId(routeKey(each)), each.target.uid].join();
  const stored = known.length > 0 ? await table.getMany(uniqBy(known, idOf).map(routeKey)) : [];
  const before = new Map(stored.map((item) => fromItem(route, item)).map((each) => [idOf(each), each]));
  return routes.map((each) => {
    const old = before.get(idOf(each));
    return { ...each, addedAt: old && sameResource(old, each) ? old.addedAt : now };
  });
}

export const deleteRoutes = (table: Table, routes: readonly RouteRef[]): Promise<void> =>
  table.deleteMany(routes.map(routeKey));
