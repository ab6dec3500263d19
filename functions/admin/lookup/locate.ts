/** Finds what an operator means by a name: a cloud resource and all its targets, or one object. */
import pMap from 'p-map';
import type { Selector } from '../../../shared/admin/inputs.ts';
import { keyHasName, keysForName } from '../../../shared/clouds/index.ts';
import { collect, groupBy } from '../../../shared/collections.ts';
import { distinctKeys, type ScopedKey, sameResource } from '../../../shared/model/key.ts';
import { type Target, targetId } from '../../../shared/model/target.ts';
import type { Cluster } from '../../../shared/table/control.ts';
import type { Entry } from '../../../shared/table/inventory.ts';
import { type ManualRoute, manualRoutesOf } from '../../../shared/table/manual.ts';
import { type Route, routesFrom } from '../../../shared/table/routes.ts';
import { type Admin, AT_ONCE, clustersIn } from '../context.ts';
import {
  ambiguous,
  byName,
  findInClusters,
  isObjectCalled,
  isWithin,
  type ObjectName,
  parseObjectName,
  searchByObjectName,
  searchInventory,
  singleTarget,
} from './objects.ts';
import { describeKey, whyKeyless, whyUnrouted } from './reasons.ts';

export interface Match {
  /** It has no uid. */
  readonly target: Target;
  readonly routes: readonly ManualRoute[];
  /** Why it has no routes. */
  readonly reason?: string;
}

export interface Located {
  readonly keys: ScopedKey[];
  readonly matches: Match[];
  /** With no match, why that may be. */
  readonly reasons: string[];
}

interface Search {
  readonly admin: Admin;
  readonly selector: Selector;
  readonly clusters: readonly Cluster[];
  readonly manual: readonly ManualRoute[];
}

export const routesOfEntry = ({ target, keys }: Entry): Route[] =>
  keys.map((key) => ({ ...key, target, origin: 'discovered' }));

export async function locate(admin: Admin, selector: Selector): Promise<Located> {
  const keys = keysForName(selector.resource);
  const object = keys.length > 0 ? undefined : parseObjectName(admin, selector);
  const clusters = clustersIn(admin, object?.cluster ?? selector.cluster);
  // The index, unlike the routes themselves, also shows those whose writing was interrupted.
  const manual = await pMap(clusters, ({ name }) => collect(manualRoutesOf(admin.table, name)), AT_ONCE);
  const search = { admin, selector, clusters, manual: manual.flat() };
  if (keys.length > 0) return byKeys(search, keys);
  const located = (object && (await byObjectName(search, object))) ?? (await byBareName(search));
  if (located) return located;

  // An object that has no route can still be nudged, and explained.
  const live = object ? await findInClusters(admin, clusters, object) : { targets: [], reasons: [] };
  const target = singleTarget(selector.resource, live.targets);
  if (target) return { keys: [], matches: [{ target, routes: [], reason: whyKeyless(admin, target) }], reasons: [] };
  return { keys: [], matches: [], reasons: [...live.reasons, ...(await whyUnrouted(admin, clusters, selector, []))] };
}

async function byKeys({ admin, selector, clusters, manual }: Search, keys: ScopedKey[]): Promise<Located> {
  const stored = (await pMap(keys, ({ key }) => routesFrom(admin.table, key), AT_ONCE)).flat();
  const namesakes = [...stored.filter(({ origin }) => origin === 'discovered'), ...manual].filter(
    (route) => keys.some(({ key }) => key === route.key) && isWithin(selector, route.target),
  );
  const routes = namesakes.filter((route) => keys.some((key) => sameResource(key, route)));
  if (routes.length > 0) return { keys, matches: matchesOf(routes), reasons: [] };
  const elsewhere = namesakes.map(
    (route) => `${targetId(route.target)} has that name in another account or region: ${describeKey(route)}`,
  );
  return { keys, matches: [], reasons: [...elsewhere, ...(await whyUnrouted(admin, clusters, selector, keys))] };
}

async function byObjectName(search: Search, wanted: ObjectName): Promise<Located | undefined> {
  const entries = await searchByObjectName(search.admin, search.clusters, wanted);
  return oneObject(search, entries, (target) => isObjectCalled(wanted, target));
}

/** The name of a cloud resource comes first, and failing that the name of an object. */
async function byBareName(search: Search): Promise<Located | undefined> {
  const { admin, selector, clusters, manual } = search;
  const hasName = ({ key }: ScopedKey): boolean => keyHasName(key, selector.resource);
  const isCalled = (target: Target): boolean =>
    target.name === selector.resource.toLowerCase() && isWithin(selector, target);
  const entries = await searchInventory(admin, clusters, ({ target, keys }) => isCalled(target) || keys.some(hasName));
  const routes = [...entries.flatMap(routesOfEntry), ...manual].filter(
    (route) => hasName(route) && isWithin(selector, route.target),
  );
  if (routes.length === 0) return oneObject(search, entries, isCalled);

  // One resource can have several keys and several targets. It is one if some key of it reaches all those targets.
  const matches = matchesOf(routes);
  const keys = [...groupBy(routes, describeKey).values()].map(([first]) => first);
  const reachesAll = (key: ScopedKey): boolean =>
    matches.every((match) => match.routes.some((route) => sameResource(key, route)));
  // A key of unknown account reaches the namesakes in every account, so it decides only if there is no other.
  const placed = keys.filter(({ account }) => account !== undefined);
  if ((placed.length > 0 ? placed : keys).some(reachesAll)) return { keys: distinctKeys(keys), matches, reasons: [] };
  throw ambiguous(
    selector.resource,
    matches.map((match) => `${targetId(match.target)}  ${match.routes.map(describeKey).join(', ')}`),
  );
}

function oneObject(search: Search, entries: readonly Entry[], picks: (target: Target) => boolean): Located | undefined {
  const picked = entries.filter(({ target }) => picks(target));
  const manual = search.manual.filter(({ target }) => picks(target));
  const target = singleTarget(
    search.selector.resource,
    [...manual, ...picked].map((each) => each.target),
  );
  if (!target) return undefined;
  const routes = [...picked.flatMap(routesOfEntry), ...manual];
  const reason = routes.length > 0 ? undefined : whyKeyless(search.admin, target, picked[0]);
  return { keys: distinctKeys(routes), matches: [{ target: byName(target), routes, reason }], reasons: [] };
}

/** In the order of their `targetId`. */
const matchesOf = (routes: readonly ManualRoute[]): Match[] =>
  [...groupBy(routes, ({ target }) => targetId(target))]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([, own]) => ({ target: byName(own[0].target), routes: own }));
