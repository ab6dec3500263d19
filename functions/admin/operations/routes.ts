import type { InputOf } from '../../../shared/admin/operations.ts';
import { maybeTimeView, type RouteView } from '../../../shared/admin/views.ts';
import { keysForName } from '../../../shared/clouds/index.ts';
import { collect } from '../../../shared/collections.ts';
import { InputError, OperationError } from '../../../shared/errors.ts';
import { LIMITS } from '../../../shared/limits.ts';
import { distinctKeys, type ScopedKey } from '../../../shared/model/key.ts';
import { isKindCalled, type KindRef, kindId, objectName, targetId } from '../../../shared/model/target.ts';
import { entriesOf } from '../../../shared/table/inventory.ts';
import {
  deleteManualRoutes,
  type ManualRoute,
  manualRoutesOf,
  positionOf,
  putManualRoutes,
} from '../../../shared/table/manual.ts';
import type { Route } from '../../../shared/table/routes.ts';
import { mayHaveObjects, readKindSyncs } from '../../../shared/table/syncs.ts';
import { type Admin, clusterNamed, clustersIn, fitInAnswer, isWorker, type Operation, withList } from '../context.ts';
import { locateWithChildren } from '../lookup/composites.ts';
import { type Located, locate, routesOfEntry } from '../lookup/locate.ts';
import { findInClusters, isObjectCalled, type ObjectName, parseObjectName, singleTarget } from '../lookup/objects.ts';
import { unservedAccounts } from '../lookup/reasons.ts';

type Listing = InputOf<'routes.list'>;

/** A cluster's routes are listed kind by kind. This section sorts after them all. */
const MANUAL = '~manual';

export const routeViewOf = ({ inDoubt, addedAt, ...route }: ManualRoute): RouteView => ({
  ...route,
  addedAt: maybeTimeView(addedAt),
  incomplete: inDoubt,
});

const routesOf = ({ matches }: Located): ManualRoute[] => matches.flatMap(({ routes }) => routes);

/** Each object's or manual route's routes past the cursor, with the cursor that points past them. */
async function* routesAfterCursor(admin: Admin, { cluster: only, kind: typed, origin, cursor: from }: Listing) {
  const wanted = (kind: KindRef): boolean => typed === undefined || isKindCalled(typed, kind);
  for (const { name: cluster } of clustersIn(admin, only)) {
    if (from && cluster < from.cluster) continue;
    const here = from?.cluster === cluster ? from : undefined;
    const rangeOf = (section: string) => ({ after: here?.section === section ? here.after : undefined });

    const syncs = origin === 'manual' ? [] : await readKindSyncs(admin.table, cluster);
    for (const sync of syncs.filter((each) => mayHaveObjects(each) && wanted(each.kind))) {
      const section = kindId(sync.kind);
      if (here && section < here.section) continue;
      for await (const entry of entriesOf(admin.table, cluster, section, rangeOf(section)))
        yield { routes: routesOfEntry(entry), cursor: { cluster, section, after: objectName(entry.target) } };
    }
    if (origin === 'discovered') continue;
    for await (const route of manualRoutesOf(admin.table, cluster, rangeOf(MANUAL)))
      yield {
        routes: wanted(route.target) ? [route] : [],
        cursor: { cluster, section: MANUAL, after: positionOf(route) },
      };
  }
}

export const listRoutes: Operation<'routes.list'> = async (admin, input) => {
  const routes: RouteView[] = [];
  for await (const step of routesAfterCursor(admin, input)) {
    routes.push(...step.routes.filter(({ account }) => account === (input.account ?? account)).map(routeViewOf));
    const full = routes.length + LIMITS.keysPerObject > LIMITS.adminPageItems;
    if (full || admin.softDeadline.aborted) return { routes, cursor: step.cursor };
  }
  return { routes };
};

export const getRoutes: Operation<'routes.get'> = async (admin, { after = '', ...selector }) => {
  const located = await locateWithChildren(admin, selector);
  const reasons = [...located.matches.flatMap(({ reason }) => reason ?? []), ...located.reasons];
  const byTarget = located.matches
    .filter(({ target }) => targetId(target) > after)
    .map(({ routes }) => routes.map(routeViewOf));
  const page = fitInAnswer(byTarget);
  const last = page.length < byTarget.length && page.at(-1)?.[0];
  return { routes: page.flat(), reasons, after: last ? targetId(last.target) : undefined };
};

function objectNamed(admin: Admin, resource: string, narrowing: Omit<ObjectName, 'kind' | 'name'>): ObjectName {
  const wanted = parseObjectName(admin, { ...narrowing, resource });
  if (!wanted) throw new InputError(`${resource} is not a target; expected kind/name, such as kustomization/apps`);
  return wanted;
}

async function keysOf(admin: Admin, resource: string): Promise<ScopedKey[]> {
  const own = keysForName(resource);
  const keys = own.length > 0 ? own : (await locate(admin, { resource })).keys;
  if (keys.length > 0) return keys;
  throw new InputError(
    `${resource} does not say which resource it is, and no route has that name; ` +
      'give an ARN, an id, a queue URL, an ARM id or a key such as aws:sqs:orders',
  );
}

export const addRoutes: Operation<'routes.add'> = async (admin, { resource, target: typed, ...narrowing }) => {
  const wanted = objectNamed(admin, typed, narrowing);
  const keys = await keysOf(admin, resource);
  const { targets, reasons } = await findInClusters(admin, clustersIn(admin, wanted.cluster), wanted);
  const target = singleTarget(typed, targets);
  if (!target) {
    const why = reasons.length > 0 ? reasons : ['no cluster is registered'];
    throw new OperationError(withList(`cannot find ${typed}, so no route was added:`, why));
  }

  const prefix = `${kindId(target)}/${objectName(target)}#`;
  const existing = await collect(manualRoutesOf(admin.table, target.cluster, { prefix }));
  // A key has one manual route to a target, so a second account or region widens it and does not replace the first.
  const routes = distinctKeys([...existing, ...keys])
    .filter(({ key }) => keys.some((given) => given.key === key))
    .map((key): Route => {
      const { addedBy = admin.caller, addedAt = admin.clock.now() } = existing.find((old) => old.key === key.key) ?? {};
      return { ...key, target, origin: 'manual', addedBy, addedAt };
    });
  await putManualRoutes(admin.table, routes);

  const warnings = unservedAccounts(admin.config, keys);
  if (isWorker(clusterNamed(admin, target.cluster)))
    warnings.push(`${target.cluster} runs a worker, so the target was checked against its last sync only`);
  return { routes: routes.map(routeViewOf), warnings };
};

export const removeRoutes: Operation<'routes.remove'> = async (admin, { target: typed, ...selector }) => {
  const { cluster, namespace, resource } = selector;
  const wanted = typed === undefined ? undefined : objectNamed(admin, typed, { cluster, namespace });
  const routes = routesOf(await locate(admin, selector)).filter(
    ({ target }) => !wanted || isObjectCalled(wanted, target),
  );
  if (routes.length === 0) throw new OperationError(`${resource} has no route${typed ? ` to ${typed}` : ''}`);
  const removed = routes.filter(({ origin }) => origin === 'manual');
  const targets = [...new Set(removed.map(({ target }) => targetId(target)))];
  if (targets.length > 1)
    throw new InputError(withList(`${resource} has manual routes to several targets; name one after it:`, targets));
  await deleteManualRoutes(admin.table, removed);
  return {
    removed: removed.map((route) => routeViewOf({ ...route, inDoubt: undefined })),
    kept: routes.filter(({ origin }) => origin === 'discovered').map(routeViewOf),
  };
};
