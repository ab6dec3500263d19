/** Finds Kubernetes objects by the names that people type. */

import { uniqBy } from 'es-toolkit';
import pMap from 'p-map';
import { inlineCommand } from '../../../shared/admin/commands.ts';
import type { Selector } from '../../../shared/admin/inputs.ts';
import { InputError, OperationError } from '../../../shared/errors.ts';
import { ClusterError, isFault } from '../../../shared/kubernetes/errors.ts';
import { isKindCalled, type KindRef, kindId, type Target, targetId } from '../../../shared/model/target.ts';
import type { Cluster } from '../../../shared/table/control.ts';
import { type Entry, entriesOf } from '../../../shared/table/inventory.ts';
import { type KindSync, mayHaveObjects, readKindSyncs } from '../../../shared/table/syncs.ts';
import { type Admin, AT_ONCE, apiOf, isWorker, withList } from '../context.ts';

export interface ObjectName extends Omit<Selector, 'resource'> {
  readonly kind: string;
  readonly name: string;
}

/** Reads `kind/name`, or a whole target as logs and tables print it: `cluster/kind/namespace/name`. */
export function parseObjectName(admin: Admin, { resource, ...narrowing }: Selector): ObjectName | undefined {
  const parts = resource.toLowerCase().split('/');
  const [cluster = '', kind = '', ...rest] = parts.length === 2 ? ['', ...parts] : parts;
  const name = rest.pop();
  if (!kind || !name || rest.length > 1) return undefined;
  if (parts.length === 2) return { ...narrowing, kind, name };
  return admin.control.clusters.has(cluster) ? { cluster, kind, namespace: rest[0], name } : undefined;
}

/** As with kubectl, a namespace says nothing about a cluster-scoped object. */
export const isWithin = ({ cluster, namespace }: Omit<Selector, 'resource'>, target: Target): boolean =>
  (cluster ?? target.cluster) === target.cluster &&
  (target.namespace === undefined || (namespace ?? target.namespace) === target.namespace);

export const isObjectCalled = (wanted: ObjectName, target: Target): boolean =>
  target.name === wanted.name && isKindCalled(wanted.kind, target) && isWithin(wanted, target);

/** The target without its uid, so that it still fits an object that is deleted and created again. */
export const byName = ({ cluster, apiVersion, kind, plural, namespace, name }: Target): Target => ({
  cluster,
  apiVersion,
  kind,
  plural,
  namespace,
  name,
});

/** The entries that `keep` picks, of the kinds that `ofKind` picks. No index holds names, so this reads them all. */
export async function searchInventory(
  { table, softDeadline }: Admin,
  clusters: readonly Cluster[],
  keep: (entry: Entry) => boolean,
  ofKind: (kind: KindRef) => boolean = () => true,
): Promise<Entry[]> {
  const syncs = (await pMap(clusters, ({ name }) => readKindSyncs(table, name), AT_ONCE)).flat();
  const found: Entry[] = [];
  async function search({ cluster, kind }: KindSync): Promise<void> {
    for await (const entry of entriesOf(table, cluster, kindId(kind))) {
      if (softDeadline.aborted)
        throw new OperationError('there are too many objects to search; give --cluster, or an ARN');
      if (keep(entry)) found.push(entry);
    }
  }
  await pMap(
    syncs.filter((sync) => mayHaveObjects(sync) && ofKind(sync.kind)),
    search,
    AT_ONCE,
  );
  return found;
}

export const searchByObjectName = (admin: Admin, clusters: readonly Cluster[], wanted: ObjectName): Promise<Entry[]> =>
  searchInventory(
    admin,
    clusters,
    ({ target }) => isObjectCalled(wanted, target),
    (kind) => isKindCalled(wanted.kind, kind),
  );

export async function exists(admin: Admin, cluster: Cluster, target: Target): Promise<boolean> {
  try {
    await apiOf(admin, cluster).get(target);
    return true;
  } catch (error) {
    if (isFault(error, 'gone')) return false;
    throw error;
  }
}

/** What the clusters themselves hold under a name, and for each that holds nothing, why not. */
export async function findInClusters(
  admin: Admin,
  clusters: readonly Cluster[],
  wanted: ObjectName,
): Promise<{ targets: Target[]; reasons: string[] }> {
  const answers = await pMap(clusters, async (cluster) => {
    try {
      return await (isWorker(cluster) ? findInInventory : findInCluster)(admin, cluster, wanted);
    } catch (error) {
      if (!(error instanceof ClusterError)) throw error;
      return `${cluster.name} cannot be asked: ${error.message}`;
    }
  });
  return {
    targets: answers.filter((answer) => typeof answer !== 'string').flat(),
    reasons: answers.filter((answer) => typeof answer === 'string'),
  };
}

async function findInCluster(admin: Admin, cluster: Cluster, wanted: ObjectName): Promise<Target[] | string> {
  const { name, namespace = 'default' } = wanted;
  const kinds = await apiOf(admin, cluster).kinds((kind) => isKindCalled(wanted.kind, kind));
  if (kinds.length === 0) return `${cluster.name} serves no kind called ${wanted.kind}`;
  const candidates = kinds.map((kind) =>
    byName({ ...kind, cluster: cluster.name, name, namespace: kind.namespaced ? namespace : undefined }),
  );
  // A kind of the same name that we may not read must not hide the one that we may.
  const reads = await Promise.allSettled(candidates.map((target) => exists(admin, cluster, target)));
  const found = candidates.filter((_, index) => reads[index]?.status === 'fulfilled' && reads[index].value);
  if (found.length > 0) return found;
  for (const read of reads) if (read.status === 'rejected') throw read.reason;
  const where = kinds.some(({ namespaced }) => namespaced) ? ` in the namespace ${namespace}` : '';
  return `${cluster.name} has no ${wanted.kind}/${name}${where}`;
}

async function findInInventory(admin: Admin, cluster: Cluster, wanted: ObjectName): Promise<Target[] | string> {
  const entries = await searchByObjectName(admin, [cluster], wanted);
  if (entries.length > 0) return entries.map(({ target }) => byName(target));
  return (
    `${cluster.name} runs a worker and cannot be asked, and the worker has reported no ${wanted.kind}/${wanted.name}; ` +
    `list the kind under \`kinds\` in kubenudge.yaml, or put the route in a file and run ${inlineCommand(admin, 'routes', 'import', 'FILE')}`
  );
}

export const ambiguous = (typed: string, candidates: readonly string[]): InputError =>
  new InputError(withList(`${typed} is ambiguous; name one of these:`, candidates.toSorted()));

/** The one object among these, if there is any. */
export function singleTarget(typed: string, targets: readonly Target[]): Target | undefined {
  const distinct = uniqBy(targets, targetId);
  if (distinct.length > 1) throw ambiguous(typed, distinct.map(targetId));
  return distinct[0];
}
