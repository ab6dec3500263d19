import { type Command, InvalidArgumentError } from 'commander';
import { SECOND, systemClock } from '../../shared/clock.ts';
import { loadConfig } from '../../shared/config/load.ts';
import type { Config } from '../../shared/config/schema.ts';
import { InputError, messageOf } from '../../shared/errors.ts';
import { clusterName } from '../../shared/fields.ts';
import { kubeconfigAccess, kubeconfigContexts } from '../../shared/kubernetes/kubeconfig.ts';
import { LEASE_PERIOD } from '../../shared/model/lease.ts';
import type { Runtime } from '../../shared/runtime/runtime.ts';
import { withHelp } from '../help.ts';
import { installGuard } from '../local/guard.ts';
import type { LogLine } from '../local/observer.ts';
import { registerContext } from '../local/register.ts';
import { SAMPLE_OBJECTS, startSampleCluster } from '../local/sample-cluster.ts';
import { startLocalStack } from '../local/stack.ts';
import { configOption } from '../options.ts';
import { note, print, printJson, warn } from '../output.ts';
import { stopSignal } from '../terminal.ts';

/** More often than the deployed schedule's minute, since someone is watching. */
const DISCOVER_EVERY = 10 * SECOND;

const STAND_IN = 'stand-in';

interface Options {
  readonly kubeconfig?: string;
  readonly port: number;
  readonly config?: string;
  readonly pacing: boolean;
  readonly json?: boolean;
}

export function register(program: Command): void {
  const command = program
    .command('local')
    .summary('run the pipeline on this machine')
    .description('Run the real handlers on embedded DynamoDB and SQS servers, on loopback, until stopped')
    .option('--kubeconfig <file>', 'nudge the cluster of its current context, and not the built-in stand-in')
    .option('--port <number>', 'the port to listen on; 0 picks a free one', parsePort, 0)
    .addOption(configOption())
    .option('--no-pacing', 'ignore the budgets')
    .option('--json', 'print where it listens as one line of JSON');
  withHelp(command, {
    notes: [
      'It prints `listening on URL`. Give that URL to other commands as `--endpoint`, and add `/reader` to it to try the reading right.',
      "At that URL, `POST /events` takes events in the forms that `match` reads, and `POST /history` puts them into history only. `POST /feeds/ACCOUNT/REGION` sends the signals of a healthy feed. `GET /bus` gives the stack's notifications.",
    ],
    json: 'one line, `{url}`',
    examples: ['local --port 4780', 'local --kubeconfig ~/.kube/config --no-pacing'],
  }).action(runLocal);
}

function parsePort(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65_535) throw new InvalidArgumentError('Expected 0 to 65535.');
  return Number(text);
}

async function runLocal(options: Options): Promise<void> {
  const { config } = await loadConfig(options.config);
  const cluster = await (options.kubeconfig === undefined ? standIn(config) : fromKubeconfig(options.kubeconfig));
  try {
    const stack = await startLocalStack({
      config: { ...config, budgets: { ...config.budgets, enabled: config.budgets.enabled && options.pacing } },
      kubeconfig: cluster.kubeconfig,
      port: options.port,
      discoverEvery: DISCOVER_EVERY,
      onLog: show,
    });
    try {
      await registerContext(stack, cluster.name, cluster.context);
      const stopped = stopSignal();
      await (options.json ? printJson({ url: stack.url }, 0) : print(`listening on ${stack.url}`));
      await stopped;
    } finally {
      await stack.close();
    }
  } finally {
    await cluster.close?.();
  }
}

interface LocalCluster {
  readonly name: string;
  readonly context: string;
  readonly kubeconfig: Runtime['kubeconfig'];
  close?(): Promise<void>;
}

async function standIn(config: Config): Promise<LocalCluster> {
  const cluster = await startSampleCluster(Object.values(SAMPLE_OBJECTS));
  const { access } = cluster;
  const runGuard = installGuard(cluster, config, systemClock);
  await runGuard();
  const schedule = setInterval(
    () => runGuard().catch((error: unknown) => warn(`guard: ${messageOf(error)}`)),
    LEASE_PERIOD,
  );
  function close(): Promise<void> {
    clearInterval(schedule);
    return cluster.close();
  }
  note('No --kubeconfig given: using a stand-in cluster with a Queue (orders), an Instance (web) and a Record (www).');
  function kubeconfig(context: string): typeof access {
    if (context !== STAND_IN) throw new InputError(`with no --kubeconfig, the only context is ${STAND_IN}`);
    return access;
  }
  return { name: STAND_IN, context: STAND_IN, kubeconfig, close };
}

function fromKubeconfig(file: string): LocalCluster {
  // Opening the current context now reports a kubeconfig that cannot be used before anything starts.
  kubeconfigAccess({ file });
  const { current = '' } = kubeconfigContexts(file);
  const name = clusterName.safeParse(current).data ?? 'local';
  return { name, context: current, kubeconfig: (context) => kubeconfigAccess({ file, context }) };
}

/** Prints a log line, except for a successful sync, which comes every few seconds and would bury the rest. */
function show({ at, message, fields }: LogLine): void {
  if (message === 'sync' && fields.result === 'synced') return;
  const pairs = Object.entries(fields).flatMap(([name, value]) => (value === undefined ? [] : `${name}=${value}`));
  note([new Date(at).toISOString().slice(11, 23), message, ...pairs].join(' ').replaceAll('\n', ' '));
}
