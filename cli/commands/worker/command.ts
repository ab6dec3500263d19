import type { Command } from 'commander';
import { DEFAULT_STAGE } from '../../../infra/names.ts';
import { loadConfig } from '../../../shared/config/load.ts';
import { kubeconfigAccess } from '../../../shared/kubernetes/kubeconfig.ts';
import { inClusterAccess } from '../../../shared/kubernetes/pod.ts';
import { withHelp } from '../../help.ts';
import type { KubeconfigOptions } from '../../kubernetes.ts';
import { configOption } from '../../options.ts';
import { serve, type WorkerOptions } from './serve.ts';

interface Options extends WorkerOptions, KubeconfigOptions {
  readonly config?: string;
}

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

async function work(options: Options): Promise<void> {
  const { config } = await loadConfig(options.config);
  const { kubeconfig: file, context } = options;
  await serve(options, config, () =>
    file === undefined && context === undefined ? inClusterAccess() : kubeconfigAccess({ file, context }),
  );
}
