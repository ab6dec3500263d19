import { isDeepStrictEqual } from 'node:util';
import { chunk } from 'es-toolkit';
import pMap from 'p-map';
import { inlineCommand } from '../../../shared/admin/commands.ts';
import type { InputOf } from '../../../shared/admin/operations.ts';
import { type ClusterView, maybeTimeView, timeView } from '../../../shared/admin/views.ts';
import { countParked } from '../../../shared/backlog/parked.ts';
import { collect } from '../../../shared/collections.ts';
import { retireKind } from '../../../shared/discovery/apply.ts';
import { InputError, OperationError } from '../../../shared/errors.ts';
import { newSweep } from '../../../shared/feeds/sweep.ts';
import { grantsEvents } from '../../../shared/kubernetes/events.ts';
import { LIMITS } from '../../../shared/limits.ts';
import type { Connection } from '../../../shared/model/connection.ts';
import { wakeDrain } from '../../../shared/queues/nudges.ts';
import { type Cluster, deleteCluster, deletePause, putCluster } from '../../../shared/table/control.ts';
import { deleteGuardRecord } from '../../../shared/table/guards.ts';
import { itemKey } from '../../../shared/table/items.ts';
import { deleteManualRoutes, manualRoutesOf } from '../../../shared/table/manual.ts';
import { PARTITIONS } from '../../../shared/table/partitions.ts';
import { putSweep } from '../../../shared/table/sweeps.ts';
import { putClusterSync, readClusterSync, readKindSyncs } from '../../../shared/table/syncs.ts';
import { type Admin, AT_ONCE, clustersIn, isWorker, notRegistered, type Operation } from '../context.ts';
import { proveAccess } from '../doctor/access.ts';
import { checkProviderConfigs } from '../doctor/providers.ts';
import { guardViewOf } from '../lookup/guard.ts';
import { failingKindsOf, sumOf, syncErrorOf } from '../lookup/kinds.ts';
import { pollsViewOf, requireNoLongPolls, requireSameLongPolls } from './polls.ts';
import { askForSync, forgetWatermarks, withSyncsHeldOff } from './sync.ts';

async function viewOf(admin: Admin, cluster: Cluster): Promise<ClusterView> {
  const { table } = admin;
  const [last, syncs, manual, parked, polls, guard] = await Promise.all([
    readClusterSync(table, cluster.name),
    readKindSyncs(table, cluster.name),
    collect(manualRoutesOf(table, cluster.name)),
    countParked(table, cluster.name, admin.softDeadline),
    pollsViewOf(admin, cluster),
    guardViewOf(admin, cluster),
  ]);
  return {
    ...cluster,
    addedAt: timeView(cluster.addedAt),
    objects: sumOf(syncs, 'objects'),
    discoveredRoutes: sumOf(syncs, 'routes'),
    manualRoutes: manual.length,
    parked: parked.targets,
    parkedIsPartial: parked.isPartial,
    polls,
    guard,
    syncedAt: maybeTimeView(last?.syncedAt),
    syncError: syncErrorOf(admin, cluster, last),
    failingKinds: failingKindsOf(syncs),
  };
}

export const listClusters: Operation<'clusters.list'> = async (admin) => ({
  clusters: await pMap(clustersIn(admin), (cluster) => viewOf(admin, cluster), AT_ONCE),
});

function connectionFor(input: InputOf<'clusters.add'>, before: Connection | undefined): Connection {
  const connection = input.connection ?? before;
  if (!connection)
    throw new InputError(`${input.name} is new, so it needs one of --eks, --secret, --worker or --context`);
  if (connection.type !== 'eks') {
    if (input.roleArn) throw new InputError('--role-arn is for a cluster that is reached with --eks');
    return connection;
  }
  const kept = before?.type === 'eks' ? before.roleArn : undefined;
  const roleArn = input.roleArn === undefined ? (connection.roleArn ?? kept) : input.roleArn;
  return { type: 'eks', arn: connection.arn, ...(roleArn && { roleArn }) };
}

async function checkConnection(admin: Admin, cluster: Cluster): Promise<string[]> {
  if (!isWorker(cluster)) return proveAccess(admin, cluster);
  if (!admin.config.workers.includes(cluster.name))
    throw new InputError(`${cluster.name} has no queues; add it to \`workers\` in kubenudge.yaml and deploy first`);
  return [`${cluster.name} cannot be checked from here; its first sync will show that its worker runs`];
}

/** What a cluster with long polls lacks for a missed change to be noticed. */
function missingSafeguards({ config, stackFlags }: Admin, { name, controllerRoles }: Cluster): string[] {
  const addRole = inlineCommand({ stackFlags }, 'clusters', 'add', name, '--controller-role', 'ARN');
  const noRole = `${name} has no controller role, so nothing shows when a poll corrects drift that no event announced; run ${addRole}`;
  const noTopic = 'no alarm reaches anyone when events stop; set stack.alarmTopicArn in kubenudge.yaml and deploy';
  return [...(controllerRoles.length === 0 ? [noRole] : []), ...(config.stack.alarmTopicArn ? [] : [noTopic])];
}

export const addCluster: Operation<'clusters.add'> = async (admin, input) => {
  const before = admin.control.clusters.get(input.name);
  const cluster: Cluster = {
    name: input.name,
    connection: connectionFor(input, before?.connection),
    controllerRoles: [...new Set(input.controllerRoles ?? before?.controllerRoles)],
    shadow: input.shadow ?? before?.shadow ?? false,
    ...((input.managePolls ?? before?.managePolls) && { managePolls: true }),
    ...((input.events ?? before?.events) && { events: true }),
    addedBy: before?.addedBy ?? admin.caller,
    addedAt: before?.addedAt ?? admin.clock.now(),
  };
  const moved = !isDeepStrictEqual(cluster.connection, before?.connection);
  // Only a connection is checked, so that other settings can be changed while the cluster is down.
  const isChecked = moved || input.connection !== undefined;
  const warnings = isChecked ? await checkConnection(admin, cluster) : [];
  if (before && moved && !input.leavePolls) await requireSameLongPolls(admin, before, cluster);
  const dropped = before?.controllerRoles.filter((role) => !cluster.controllerRoles.includes(role)) ?? [];
  warnings.push(...dropped.map((role) => `${role} is no longer a controller role of ${cluster.name}`));
  const checks = await checkProviderConfigs(admin, cluster, isChecked && !isWorker(cluster));
  warnings.push(...checks.flatMap(({ detail, fix }) => (fix ? `${detail}; ${fix}` : [])));
  if (cluster.managePolls && (input.managePolls || dropped.length > 0))
    warnings.push(...missingSafeguards(admin, cluster));
  // A new cluster whose manifests grant Kubernetes Events gets them without the flag. A worker's cluster cannot be asked.
  if (!isWorker(cluster) && (input.events ?? !before)) {
    const isGranted = await grantsEvents(admin.pool.client(cluster.connection), admin.deadline.signal);
    if (isGranted) cluster.events = true;
    else if (input.events)
      warnings.push(
        `${cluster.name} may refuse Kubernetes Events; ${inlineCommand(admin, 'connect', cluster.name, '--events')} grants them`,
      );
  }
  if (input.dryRun) return { cluster: await viewOf(admin, cluster), created: !before, warnings };

  // Watermarks from another cluster, or from before an interrupted removal, would make all that is there look new.
  if (moved && (await forgetWatermarks(admin, cluster.name)) === undefined)
    throw new OperationError(`a long sync of ${cluster.name} is under way, so nothing was changed; try again`);
  // Nobody will read what is left in the worker's inbox. The sweep is stored first, so that a crash cannot lose it.
  if (before && isWorker(before) && !isWorker(cluster)) {
    const reason = `${cluster.name} no longer has a worker`;
    await putSweep(admin.table, newSweep(admin.clock, { automatic: false, reason, filter: { cluster: cluster.name } }));
  }
  // The new connection may lead to a cluster that has no guard.
  if (moved) await deleteGuardRecord(admin.table, cluster.name);
  await putCluster(admin.table, cluster);
  if (moved) await askForSync(admin, cluster);
  return { cluster: await viewOf(admin, cluster), created: !before, warnings };
};

/**
 * The registration is deleted first, so that discovery adds no routes meanwhile. The sync state is deleted last, so
 * that an interrupted removal can be recognised and run again.
 */
export const removeCluster: Operation<'clusters.remove'> = async (admin, { name, leavePolls, continued }) => {
  const { table, control, softDeadline } = admin;
  const last = await readClusterSync(table, name);
  if (!control.clusters.has(name) && !last && !continued) throw new InputError(notRegistered(admin, name));
  const cluster = control.clusters.get(name);
  if (cluster && !leavePolls) await requireNoLongPolls(admin, cluster);
  if (!last) await putClusterSync(table, { cluster: name, startedAt: 0, failingKinds: 0 });
  await deleteCluster(table, name);

  /** False if time ran out. One step is always taken, so that every invocation gets further. */
  async function inSteps<T>(all: readonly T[], size: number, step: (some: T[]) => Promise<unknown>): Promise<boolean> {
    for (const [index, some] of chunk(all, size).entries()) {
      if (index > 0 && softDeadline.aborted) return false;
      await step(some);
    }
    return true;
  }

  const done = await withSyncsHeldOff(admin, name, async () => {
    const kinds = await readKindSyncs(table, name);
    if (!(await inSteps(kinds, AT_ONCE.concurrency, (some) => pMap(some, (sync) => retireKind(admin, sync)))))
      return false;
    const manual = await collect(manualRoutesOf(table, name));
    if (!(await inSteps(manual, LIMITS.adminPageItems, (some) => deleteManualRoutes(table, some)))) return false;
    for (const { scope } of control.pauses) if (scope.cluster === name) await deletePause(table, scope);
    for (const partition of [PARTITIONS.parked, PARTITIONS.answers, PARTITIONS.sync])
      await table.deleteMany((await collect(table.query(partition(name)))).map((item) => itemKey.parse(item)));
    await deleteGuardRecord(table, name);
    // The drain ends what still waits for the cluster as `gone`.
    await wakeDrain(admin.queues, name);
    return true;
  });
  return { more: !done };
};
