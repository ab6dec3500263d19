import { setMaxListeners } from 'node:events';
import type { Command } from 'commander';
import { collectDefaultMetrics } from 'prom-client';
import * as z from 'zod/mini';
import { DEFAULT_STAGE, namePrefix, stageName } from '../../infra/names.ts';
import { regionName } from '../../infra/regions.ts';
import { loadConfig } from '../../shared/config/load.ts';
import { InputError, parseInput } from '../../shared/errors.ts';
import { awsAccount, clusterName } from '../../shared/fields.ts';
import { kubeconfigAccess } from '../../shared/kubernetes/kubeconfig.ts';
import { inClusterAccess } from '../../shared/kubernetes/pod.ts';
import { rulesFingerprint } from '../../shared/matching/identify.ts';
import { sqsClient } from '../../shared/queues/sqs.ts';
import { LOCAL, localClient } from '../../shared/runtime/local.ts';
import type { Telemetry } from '../../shared/runtime/telemetry.ts';
import { Health, serveHealth } from '../../worker/health.ts';
import { WorkerMetrics } from '../../worker/metrics.ts';
import { type Hub, runWorker } from '../../worker/worker.ts';
import { withHelp } from '../help.ts';
import { configOption } from '../options.ts';
import { note } from '../output.ts';
import { stopSignal } from '../terminal.ts';

interface Options {
  readonly cluster: string;
  readonly account?: string;
  readonly region?: string;
  readonly stage: string;
  readonly endpoint?: string;
  readonly config?: string;
  readonly kubeconfig?: string;
  readonly context?: string;
  readonly healthAddress: string;
  readonly healthPort: string;
}

const address = z.union([z.ipv4(), z.ipv6()], 'expected an IP address');
const port = z.pipe(
  z.string().check(z.regex(/^\d+$/, 'expected 0 to 65535')),
  z.coerce.number<string>().check(z.lte(65_535)),
);
const httpUrl = z.url({ protocol: /^https?$/, error: 'expected a URL such as http://127.0.0.1:4781' });

export function register(program: Command): void {
  const command = program
    .command('worker')
    .summary('serve a cluster that takes no inbound calls')
    .description(
      "Pull a cluster's nudges from its queue and report its objects, until stopped. It logs JSON to standard error.",
    )
    .requiredOption('--cluster <name>', "the cluster's name, as `workers` in the settings has it")
    .option('--account <id>', "the stack's account")
    .option('--region <name>', "the stack's region")
    .option('--stage <name>', 'which of the stacks in that account and region', DEFAULT_STAGE)
    .option('--endpoint <url>', 'in place of AWS, the SQS server that `kubenudge local` logs for its workers')
    .addOption(configOption())
    .option('--kubeconfig <file>', "reach the cluster by this, and not as the pod's service account")
    .option('--context <name>', "the kubeconfig's context (default: its current one)")
    .option('--health-address <ip>', 'where /healthz, /readyz and /metrics listen', '127.0.0.1')
    .option('--health-port <number>', 'their port; 0 picks a free one', '8080');
  withHelp(command, {
    notes: ['Name the stack with `--account` and `--region`, or give `--endpoint`. See docs/clusters.md.'],
    examples: [
      'worker --cluster factory --account 111122223333 --region eu-west-1',
      'worker --cluster factory --kubeconfig ~/.kube/config --endpoint http://127.0.0.1:4781',
    ],
  }).action(work);
}

function hubOf(options: Options): Hub {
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

async function work(options: Options): Promise<void> {
  const cluster = parseInput(clusterName, options.cluster, '--cluster');
  const host = parseInput(address, options.healthAddress, '--health-address');
  const healthPort = parseInput(port, options.healthPort, '--health-port');
  const hub = hubOf(options);
  const { config } = await loadConfig(options.config);
  if (!config.workers.includes(cluster)) {
    throw new InputError(`${cluster} is not among \`workers\` in the settings; give the stack's own with --config`);
  }
  const { kubeconfig: file, context } = options;
  const access = file === undefined && context === undefined ? inClusterAccess() : kubeconfigAccess({ file, context });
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
