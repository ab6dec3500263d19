/** Gives a stand-in cluster what `clusters manifests --manage-polls` gives a real one: the Lease, and the real guard. */
import type { Clock } from '../../shared/clock.ts';
import type { Config } from '../../shared/config/schema.ts';
import { type GuardRun, runGuard } from '../../shared/guard/guard.ts';
import { connectCluster } from '../../shared/kubernetes/client.ts';
import { LEASE } from '../../shared/model/lease.ts';
import type { StandIn } from './stand-in/index.ts';

/** Returns one run of the guard. A stand-in has no CronJobs, so the caller keeps the schedule. */
export function installGuard(cluster: StandIn, config: Config, clock: Clock): () => Promise<GuardRun> {
  const { apiVersion, kind, plural, namespace, name } = LEASE;
  cluster.install({ apiVersion, kind, plural, namespaced: true, categories: [] });
  cluster.apply({ apiVersion, kind, metadata: { namespace, name } });
  return async () => {
    const client = connectCluster(cluster.access);
    try {
      return await runGuard({ api: client.api(), config, clock, say() {}, warn() {} });
    } finally {
      client.close();
    }
  };
}
