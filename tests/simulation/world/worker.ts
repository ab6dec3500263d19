/** A cluster's worker: the real delivery and discovery, in one long-lived process that is restarted when it dies. */
import { SECOND } from '../../../shared/clock.ts';
import { hubSender, parseInboxMessage } from '../../../shared/queues/workers.ts';
import { createDelivery } from '../../../worker/delivery.ts';
import { createDiscovery } from '../../../worker/discovery.ts';
import type { Cluster } from './cluster.ts';
import { Process } from './process.ts';
import { Queue } from './queue.ts';
import type { Stack } from './stack.ts';

const NEVER_STOPPED = new AbortController().signal;
const MOST_IN_FLIGHT = 200;

export class Worker {
  readonly inbox: Queue;
  readonly #stack: Stack;
  readonly #cluster: Cluster;
  #running;
  #commands = [];
  #round: 'none' | 'running' | 'again' = 'none';
  #repairing = false;

  constructor(stack: Stack, cluster: Cluster) {
    this.#stack = stack;
    this.#cluster = cluster;
    this.inbox = new Queue(cluster.world, ([{ body }], done) => this.#handle(parseInboxMessage(body), done), {
      batch: 1,
      holdsNudges: true,
    });
    this.inbox.concurrency = MOST_IN_FLIGHT;
  }

  /** Stops taking messages, as when its pod is gone. Returns the way to start it again. */
  stop(): () => void {
    this.inbox.concurrency = 0;
    return () => {
      this.inbox.concurrency = MOST_IN_FLIGHT;
      this.inbox.poll();
    };
  }

  /** Runs a round of discovery now, or after the one that is under way. */
  sync(): void {
    if (this.inbox.concurrency === 0) return;
    if (this.#round !== 'none') {
      this.#round = 'again';
      return;
    }
    const { process, discover } = this.#process();
    const commands = this.#commands.splice(0);
    this.#repairing = commands.length > 0;
    this.#round = 'running';
    process.run(
      () => discover(commands),
      () => {
        const again = this.#round === 'again';
        this.#round = 'none';
        if (again) this.#cluster.world.after(SECOND, () => this.sync());
      },
    );
  }

  #handle(message, done): void {
    if ('type' in message) {
      this.#commands.push(message);
      if (!this.#repairing) this.sync();
      done([]);
      return;
    }
    const { process, deliver } = this.#process();
    process.run(
      () => deliver(message),
      (result) => done(result && []),
    );
  }

  #process() {
    const { config, scan: scanner } = this.#stack.deployed;
    if (this.#running && !this.#running.process.dead && this.#running.config === config) return this.#running;
    const cluster = this.#cluster;
    const process = new Process(cluster.world, `worker-${cluster.name}`);
    const { clock, call } = process;
    const sendToHub = hubSender(this.#stack.ports(call).queues, cluster.name, clock);
    // The hub logs and counts every outcome again, and that is what the oracles go by.
    const surroundings = { config, clock, scanner, api: cluster.api(call, NEVER_STOPPED), sendToHub, log() {} };
    const discover = createDiscovery({ ...surroundings, cluster: cluster.name }, NEVER_STOPPED);
    this.#running = { process, config, deliver: createDelivery(surroundings), discover };
    return this.#running;
  }
}
