/** A cluster's Lease, and its CronJob, which runs the real guard whatever has become of the stack. */
import { MINUTE } from '../../../shared/clock.ts';
import { runGuard } from '../../../shared/guard/guard.ts';
import { ClusterError } from '../../../shared/kubernetes/errors.ts';
import { LEASE } from '../../../shared/model/lease.ts';
import type { Cluster } from './cluster.ts';
import { Process } from './process.ts';
import type { Stack } from './stack.ts';

const NEVER_STOPPED = new AbortController().signal;

export class Guard {
  /** While this is set the CronJob starts no pod. */
  suspended = false;
  /** How far its node's clock is ahead. */
  clockError = 0;
  /** When each run that ended began, and what it did. */
  readonly runs: { at: number; stale: boolean; released: number }[] = [];
  lease;
  #isRunning = false;
  readonly #stack: Stack;
  readonly #cluster: Cluster;

  /** The first run starts at once, as the manual advises. */
  constructor(stack: Stack, cluster: Cluster) {
    const { world } = cluster;
    const { apiVersion, kind, namespace, name } = LEASE;
    const creationTimestamp = new Date(world.now).toISOString();
    this.lease = { apiVersion, kind, metadata: { namespace, name, creationTimestamp, resourceVersion: '1' } };
    this.#stack = stack;
    this.#cluster = cluster;
    world.after(0, () => this.run());
    world.every(5 * MINUTE, () => this.run());
  }

  /** A JSON merge patch of the Lease. */
  merge({ metadata, spec }): void {
    const old = this.lease.metadata;
    if ((metadata.resourceVersion ?? old.resourceVersion) !== old.resourceVersion)
      throw new ClusterError('conflict', 'simulated');
    const merged = Object.entries({ ...old.annotations, ...metadata.annotations });
    const annotations = Object.fromEntries(merged.filter(([, value]) => value !== null));
    const resourceVersion = String(Number(old.resourceVersion) + 1);
    this.lease = { ...this.lease, metadata: { ...old, annotations, resourceVersion }, spec: spec ?? this.lease.spec };
  }

  /** No pod starts while another runs. */
  run(): void {
    if (this.suspended || this.#isRunning) return;
    const cluster = this.#cluster;
    const at = cluster.world.now;
    const process = new Process(cluster.world, `guard-${cluster.name}`);
    const clock = { ...process.clock, now: () => process.clock.now() + this.clockError };
    const api = cluster.api(process.call, NEVER_STOPPED, { byGuard: true });
    this.#isRunning = true;
    process.run(
      () => runGuard({ api, clock, config: this.#stack.deployed.config, say() {}, warn() {} }),
      (run) => {
        this.#isRunning = false;
        if (run) this.runs.push({ at, stale: run.stale, released: run.released });
      },
    );
  }
}
