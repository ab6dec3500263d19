/**
 * Runs the loop of `shared/discovery/sync.ts` on a cluster that the hub can call, and stores its findings in the table.
 */
import type { Deadline } from '../../shared/clock.ts';
import { applyReport } from '../../shared/discovery/apply.ts';
import { readInstalledKinds } from '../../shared/discovery/kinds.ts';
import type { Scanner } from '../../shared/discovery/scan.ts';
import { type KindStore, type SyncOutcome, type SyncSummary, syncKinds } from '../../shared/discovery/sync.ts';
import { retireIfDone } from '../../shared/discovery/unwanted.ts';
import type { ClusterApi } from '../../shared/kubernetes/api.ts';
import { ClusterError } from '../../shared/kubernetes/errors.ts';
import { type KindRef, kindId } from '../../shared/model/target.ts';
import type { Ports } from '../../shared/runtime/ports.ts';
import { type Cluster, readControl } from '../../shared/table/control.ts';
import { withSyncLease } from '../../shared/table/lease.ts';
import { updateProviderFacts } from '../../shared/table/providers.ts';
import {
  type ClusterSync,
  type KindSync,
  putClusterSync,
  putKindSync,
  putProviderAccounts,
  readClusterSync,
  readKindSyncs,
  readProviderAccounts,
  readRelistRequest,
  unsynced,
} from '../../shared/table/syncs.ts';

/** No page is begun in the last part of an invocation's time, which is left for those under way. */
const WORKING_SHARE = 0.75;

export interface SyncContext extends Ports {
  readonly scan: Scanner;
  apiOf(cluster: Cluster, signal: AbortSignal): ClusterApi;
}

/** `skipped`: another invocation is syncing the cluster, or it is not one that this function reaches. */
export type SyncResult = SyncOutcome | 'skipped';

/** Makes one cluster's discovered routes equal to what it holds. */
export async function syncCluster(context: SyncContext, name: string, deadline: Deadline): Promise<SyncResult> {
  const { table, clock, telemetry } = context;
  // A worker syncs its own cluster. That is checked before the lease is taken, since a crash while holding the lease
  // would keep the worker's reports waiting for as long as a sync may take.
  if ((await readControl(table)).clusters.get(name)?.connection.type === 'worker') return 'skipped';
  const leased = await withSyncLease(context, name, deadline.at, async () => {
    // Read under the lease, so that a cluster that is being removed does not get its routes back.
    const cluster = (await readControl(table)).clusters.get(name);
    if (!cluster || cluster.connection.type === 'worker') return 'skipped';

    const startedAt = clock.now();
    const last = await readClusterSync(table, name);
    const {
      outcome: result,
      failingKinds,
      rotation,
      error,
    } = await syncUntilDeadline(context, cluster, last, deadline);
    const syncedAt = result === 'synced' ? startedAt : last?.syncedAt;
    await putClusterSync(table, { cluster: name, startedAt, syncedAt, failingKinds, rotation, error });
    telemetry.log(result === 'failed' ? 'warn' : 'info', 'sync', { result, cluster: name, failingKinds, error });
    return result;
  });
  return leased ?? 'skipped';
}

async function syncUntilDeadline(
  context: SyncContext,
  cluster: Cluster,
  last: ClusterSync | undefined,
  { at, signal }: Deadline,
): Promise<SyncSummary & { error?: string }> {
  const { table, clock, config, telemetry } = context;
  const stopAt = clock.now() + (at - clock.now()) * WORKING_SHARE;
  const api = context.apiOf(cluster, signal);
  try {
    return await syncKinds({
      cluster: cluster.name,
      config,
      api,
      clock,
      signal,
      scanner: context.scan,
      installed: await readInstalledKinds(api, config),
      store: await tableStore(context, cluster.name),
      rotation: last?.rotation,
      relistBefore: await readRelistRequest(table, cluster.name),
      shouldStop: () => clock.now() > stopAt,
      log: (level, message, fields) => telemetry.log(level, message, { cluster: cluster.name, ...fields }),
    });
  } catch (error) {
    if (!(error instanceof ClusterError)) throw error;
    telemetry.count('cluster.unreachable', cluster.name);
    return { outcome: 'failed', failingKinds: last?.failingKinds ?? 0, rotation: last?.rotation, error: error.message };
  }
}

async function tableStore(ports: SyncContext, cluster: string): Promise<KindStore> {
  const known = await readKindSyncs(ports.table, cluster);
  const syncs = new Map(known.map((sync) => [kindId(sync.kind), sync]));
  const syncOf = (kind: KindRef): KindSync => syncs.get(kindId(kind)) ?? unsynced(cluster, kind);
  return {
    known,
    accounts: await readProviderAccounts(ports.table, cluster),
    async setAccounts(accounts) {
      await putProviderAccounts(ports.table, cluster, accounts);
    },
    setProviders: (facts) => updateProviderFacts(ports.table, cluster, facts),
    async apply(report) {
      syncs.set(kindId(report.kind), await applyReport(ports, syncOf(report.kind), report));
    },
    async setError(kind, error) {
      if (syncOf(kind).error !== error) await putKindSync(ports.table, { ...syncOf(kind), error });
    },
    retire: (kind, isUninstalled) => retireIfDone(ports, syncOf(kind), isUninstalled),
  };
}
