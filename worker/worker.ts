/**
 * A worker runs inside a cluster that the hub cannot call. It has two loops. One reads nudges and commands from the
 * cluster's inbox queue, and the other runs discovery. Both send what they find to the hub, through a queue of reports.
 * The worker has no access to the table, so the hub applies the pauses and charges the budgets.
 */
import { systemClock as clock, MINUTE, SECOND } from '../shared/clock.ts';
import type { Config } from '../shared/config/schema.ts';
import { createScanner } from '../shared/discovery/scan.ts';
import { OperationError } from '../shared/errors.ts';
import { connectCluster } from '../shared/kubernetes/client.ts';
import { recordEvents } from '../shared/kubernetes/events.ts';
import type { ClusterAccess } from '../shared/model/connection.ts';
import { workerQueues } from '../shared/queues/queues.ts';
import { sqsClient, sqsQueues } from '../shared/queues/sqs.ts';
import { hubSender, parseInboxMessage, type SyncCommand } from '../shared/queues/workers.ts';
import type { AwsSettings } from '../shared/runtime/runtime.ts';
import type { Telemetry } from '../shared/runtime/telemetry.ts';
import { createDelivery } from './delivery.ts';
import { createDiscovery } from './discovery.ts';
import type { Health } from './health.ts';
import { readInbox } from './inbox.ts';
import type { WorkerMetrics } from './metrics.ts';
import { Schedule } from './schedule.ts';

/** Half of what SQS allows, since stopping waits for the last poll. */
const POLL_SECONDS = 10;

/** The SDK would wait on a silent connection for ever. */
const requestHandler = {
  connectionTimeout: 2 * SECOND,
  requestTimeout: (POLL_SECONDS + 5) * SECOND,
  throwOnRequestTimeout: true,
};

/** Where a stack's queues are, and how to be let in. */
export interface Hub {
  readonly aws: AwsSettings;
  readonly queuePrefix: string;
}

export interface WorkerOptions extends Pick<Telemetry, 'log'> {
  readonly cluster: string;
  readonly config: Config;
  readonly access: ClusterAccess;
  readonly hub: Hub;
  readonly health: Health;
  readonly metrics: WorkerMetrics;
  readonly discoverEvery?: number;
  readonly pollSeconds?: number;
}

/** Delivers a cluster's nudges and reports its objects until `stop` aborts, then finishes the nudges under way. */
export async function runWorker(options: WorkerOptions, stop: AbortSignal): Promise<void> {
  const { cluster, config, hub, health, metrics, log, discoverEvery = MINUTE, pollSeconds = POLL_SECONDS } = options;
  const sqs = sqsClient({ ...hub.aws, requestHandler });
  const sendToHub = hubSender(sqsQueues(sqs, hub.queuePrefix), cluster, clock);
  const client = connectCluster(options.access);
  const deliver = createDelivery({ config, clock, api: client.api(), sendToHub, log });
  const schedule = new Schedule();

  async function handle(body: string): Promise<void> {
    const command = parseInboxMessage(body);
    if (!command)
      throw new OperationError("the message is of no known format; does the worker run the stack's version?");
    if ('events' in command) await recordEvents(client, command.events, log);
    else if ('type' in command) schedule.command(command);
    else metrics.recordNudge(await deliver(command));
  }

  const scanner = createScanner(config, clock);
  const discover = createDiscovery({ cluster, config, clock, scanner, api: client.api(stop), sendToHub, log }, stop);
  const round = (commands: SyncCommand[]) =>
    health.attempt('discovery', async () => metrics.recordKinds(await discover(commands)));
  const url = hub.queuePrefix + workerQueues(cluster).inbox;
  try {
    await Promise.all([
      schedule.run(round, discoverEvery, stop),
      readInbox({ client: sqs, url, pollSeconds, health, handle, log }, stop),
    ]);
  } finally {
    client.close();
    sqs.destroy();
  }
}
