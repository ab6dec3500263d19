import { cacheReads } from '../../shared/cache.ts';
import { MINUTE, SECOND } from '../../shared/clock.ts';
import { type Breaker, createBreaker } from '../../shared/delivery/breaker.ts';
import { createVersionFinder, type FindServedVersion } from '../../shared/delivery/versions.ts';
import type { ClusterApi } from '../../shared/kubernetes/api.ts';
import { clusterKindId, type Target } from '../../shared/model/target.ts';
import type { Ports } from '../../shared/runtime/ports.ts';
import type { Runtime } from '../../shared/runtime/runtime.ts';
import { type Cluster, type ControlCache, cacheControl } from '../../shared/table/control.ts';
import { type DrainState, readDrains } from '../../shared/table/drains.ts';
import { type ClusterSync, readClusterSync, readKindSync } from '../../shared/table/syncs.ts';
import { readTrouble, type Trouble } from '../../shared/table/trouble.ts';

/** A worker reports every minute. One that has been silent for longer than this may be down. */
const WORKER_SILENCE = 3 * MINUTE;

export type ApiOf = (cluster: Cluster, signal: AbortSignal) => ClusterApi;

/** What a warm `nudge` function keeps between invocations. */
export interface NudgeContext extends Ports, Pick<Runtime, 'stopping'> {
  readonly apiOf: ApiOf;
  readonly control: ControlCache;
  readonly breaker: Breaker;
  readonly findServedVersion: FindServedVersion;
  recentDrains(): Promise<DrainState[]>;
  recentSync(cluster: string): Promise<ClusterSync | undefined>;
  recentTrouble(target: Target): Promise<Trouble>;
  /**
   * Whether discovery and recent nudges have been able to reach the target's kind. If not, its nudges are charged to
   * their budgets only after a successful read.
   */
  isHealthy(cluster: Cluster, target: Target): Promise<boolean>;
}

export function nudgeContext(ports: Ports & Pick<Runtime, 'stopping'>, apiOf: ApiOf): NudgeContext {
  const { table, clock } = ports;
  const drains = cacheReads<DrainState[]>(clock, SECOND).recent;
  const syncs = cacheReads<ClusterSync | undefined>(clock, 5 * SECOND).recent;
  const failing = cacheReads<boolean>(clock, 5 * SECOND).recent;
  const troubles = cacheReads<Trouble>(clock, SECOND).recent;
  const recentTrouble = (target: Target) => troubles(clusterKindId(target), () => readTrouble(table, target));
  const recentSync = (cluster: string) => syncs(cluster, () => readClusterSync(table, cluster));

  return {
    ...ports,
    apiOf,
    control: cacheControl(table, clock),
    breaker: createBreaker(clock),
    findServedVersion: createVersionFinder(clock),
    recentDrains: () => drains('', () => readDrains(table)),
    recentSync,
    recentTrouble,
    async isHealthy({ name, connection }, target) {
      const hasWorker = connection.type === 'worker';
      const [sync, kindFails, trouble] = await Promise.all([
        recentSync(name),
        failing(clusterKindId(target), async () => (await readKindSync(table, name, target))?.error !== undefined),
        hasWorker ? undefined : recentTrouble(target),
      ]);
      const isSilent = hasWorker && clock.now() - (sync?.startedAt ?? 0) > WORKER_SILENCE;
      return !isSilent && !kindFails && sync?.error === undefined && (trouble?.unreachable ?? 0) <= clock.now();
    },
  };
}
