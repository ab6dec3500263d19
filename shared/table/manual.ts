/**
 * Manual routes are stored as any route is, by their key. This index has each again under its cluster, so that they can
 * be listed.
 */
import * as z from 'zod/mini';
import { hashOf } from '../digest.ts';
import { kindId, objectName } from '../model/target.ts';
import { readItems, toItem } from './items.ts';
import { PARTITIONS } from './partitions.ts';
import { deleteRoutes, putRoutes, type Route, route } from './routes.ts';
import type { ItemKey, Range, Table } from './table.ts';

const manualRoute = z.extend(route, {
  /** Set while the route is being written or deleted, when it may or may not be there. */
  inDoubt: z.optional(z.boolean()),
});

export type ManualRoute = z.infer<typeof manualRoute>;

/** Where a route sorts in its cluster's index. The key is hashed, since it can fill a sort key by itself. */
export const positionOf = ({ target, key }: Route): string => `${kindId(target)}/${objectName(target)}#${hashOf(key)}`;

const indexKey = (of: Route): ItemKey => ({ pk: PARTITIONS.manual(of.target.cluster), sk: positionOf(of) });

const putIndex = (table: Table, routes: readonly Route[], inDoubt?: true): Promise<void> =>
  table.putMany(routes.map((each) => toItem(indexKey(each), { ...each, inDoubt })));

export const manualRoutesOf = (table: Table, cluster: string, range?: Range): AsyncIterable<ManualRoute> =>
  readItems(table, manualRoute, PARTITIONS.manual(cluster), range);

/**
 * Routes are marked `inDoubt` in the index before they are written or deleted. So after a crash, every route that
 * exists is in the index, and every unmarked entry of the index exists.
 */
export async function putManualRoutes(table: Table, routes: readonly Route[]): Promise<void> {
  await putIndex(table, routes, true);
  await putRoutes(table, routes);
  await putIndex(table, routes);
}

export async function deleteManualRoutes(table: Table, routes: readonly Route[]): Promise<void> {
  await putIndex(table, routes, true);
  await deleteRoutes(table, routes);
  await table.deleteMany(routes.map(indexKey));
}
