/** Runs a worker, for `kubenudge worker` and for the pod of the manifests. */
import { setMaxListeners } from 'node:events';
import { collectDefaultMetrics } from 'prom-client';
import * as z from 'zod/mini';
import { namePrefix, stageName } from '../../../infra/names.ts';
import { regionName } from '../../../infra/regions.ts';
import type { Config } from '../../../shared/config/schema.ts';
import { InputError, parseInput } from '../../../shared/errors.ts';
import { awsAccount, clusterName } from '../../../shared/fields.ts';
import { rulesFingerprint } from '../../../shared/matching/identify.ts';
import type { ClusterAccess } from '../../../shared/model/connection.ts';
import { sqsClient } from '../../../shared/queues/sqs.ts';
import { LOCAL, localClient } from '../../../shared/runtime/local.ts';
import type { Telemetry } from '../../../shared/runtime/telemetry.ts';
import { Health, serveHealth } from '../../../worker/health.ts';
import { WorkerMetrics } from '../../../worker/metrics.ts';
import { type Hub, runWorker } from '../../../worker/worker.ts';
import { note } from '../../output.ts';
import { stopSignal } from '../../terminal.ts';

export interface WorkerOptions {
  readonly cluster?: string;
  readonly account?: string;
  readonly region?: string;
  readonly stage?: string;
  readonly endpoint?: string;
  readonly healthAddress?: string;
  readonly healthPort?: string;
}

const address = z.union([z.ipv4(), z.ipv6()], 'expected an IP address');
const port = z.pipe(
  z.string().check(z.regex(/^\d+$/, 'expected 0 to 65535')),
  z.coerce.number<string>().check(z.lte(65_535)),
);
const httpUrl = z.url({ protocol: /^https?$/, error: 'expected a URL such as http://127.0.0.1:4781' });

function hubOf(options: WorkerOptions): Hub {
  if (options.endpoint !== undefined) {
    const { origin } = new URL(parseInput(httpUrl, options.endpoint, '--endpoint'));
    return { aws: localClient(origin), queuePrefix: `${origin}/${LOCAL.account}/${LOCAL.stack}-` };
  }
  // AWS_REGION is no default here: in a pod it is the cluster's region, which need not be the stack's.
  if (options.account === undefined || options.region === undefined) {
    throw new InputError('say where the stack is, with --account and --region');
  }
  const account = parseInput(awsAccount, options.account, '--account');
  const region = parseInput(regionName, options.region, '--region');
  const stage = parseInput(stageName, options.stage, '--stage');
  // The SDK's own rules know the SQS host of every partition.
  const { url } = sqsClient({ region }).config.endpointProvider({ Region: region });
  return { aws: { region }, queuePrefix: `${url.origin}/${account}/${namePrefix(stage)}-` };
}

/** Runs until the first Ctrl-C or SIGTERM. The flags are checked before `findAccess` looks for the cluster. */
export async function serve(options: WorkerOptions, config: Config, findAccess: () => ClusterAccess): Promise<void> {
  const cluster = parseInput(clusterName, options.cluster, '--cluster');
  const host = parseInput(address, options.healthAddress, '--health-address');
  const healthPort = parseInput(port, options.healthPort, '--health-port');
  const hub = hubOf(options);
  if (!config.workers.includes(cluster)) {
    throw new InputError(`${cluster} is not among \`workers\` in the settings; give the stack's own with --config`);
  }
  const access = findAccess();
  const log: Telemetry['log'] = (level, message, fields) =>
    note(JSON.stringify({ level: level.toUpperCase(), message, timestamp: new Date(), cluster, ...fields }));

  const stopping = new AbortController();
  // Every call under way listens to it.
  setMaxListeners(0, stopping.signal);
  const metrics = new WorkerMetrics(cluster);
  collectDefaultMetrics({ register: metrics.registry });
  const health = new Health(log, stopping.signal, metrics);
  const server = await serveHealth(health, metrics, host, healthPort);
  void stopSignal().then(() => {
    log('info', 'stopping');
    stopping.abort();
  });
  log('info', 'started', {
    rules: rulesFingerprint(config),
    healthPort: server.port,
  });
  try {
    await runWorker({ cluster, config, access, hub, health, metrics, log }, stopping.signal);
  } finally {
    await server.close();
  }
  log('info', 'stopped');
}
