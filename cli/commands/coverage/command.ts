import { type Command, InvalidArgumentError, Option } from 'commander';
import { HOUR, SECOND } from '../../../shared/clock.ts';
import { HOME } from '../../../shared/clouds/index.ts';
import { loadConfig } from '../../../shared/config/load.ts';
import { InputError } from '../../../shared/errors.ts';
import { duration } from '../../../shared/fields.ts';
import { kubeconfigContexts } from '../../../shared/kubernetes/kubeconfig.ts';
import { withHelp } from '../../help.ts';
import { objectsOption } from '../../input/objects.ts';
import { configOption } from '../../options.ts';
import { chooseContexts, type GivenName, parseGivenName } from './contexts.ts';
import type { Options } from './findings.ts';
import { coverManyClusters } from './many-clusters.ts';
import { coverOneCluster } from './one-cluster.ts';

export function register(program: Command): void {
  const command = program
    .command('coverage')
    .summary('show which kinds can safely poll less')
    .description('Show which objects events cover, and so which kinds can safely poll less. It changes nothing.')
    .option('--kubeconfig <file>', 'the kubeconfig to read the cluster with (default: the one that kubectl uses)')
    .option(
      '--context <name>',
      "the kubeconfig's context; repeat it for several clusters (default: its current one)",
      (name, earlier: readonly string[] = []) => [...earlier, name],
    )
    .addOption(new Option('--all-contexts', "read all of the kubeconfig's contexts").conflicts('context'))
    .addOption(objectsOption().conflicts(['kubeconfig', 'context', 'allContexts']))
    .option('--poll <duration>', "today's poll interval (default: each provider's own)", interval)
    .addOption(
      new Option('--target-poll <duration>', 'the interval to compare with')
        .argParser(interval)
        .default(12 * HOUR, '12h'),
    )
    .option(
      '--forwarded <regions>',
      "all AWS regions whose events reach the stack, between commas (default: each object's own)",
      regions,
    )
    .option('--plan', 'print what to set for each provider, or which objects stand in the way')
    .option('--check', 'exit with 1 if an object that is not covered polls slowly')
    .addOption(
      new Option('--standing-in', 'let --check pass the objects that a running stack stands in for').implies({
        check: true,
      }),
    )
    .option(
      '--cluster <name>',
      "the cluster's name, for keys of providerConfigs and the plan's commands; with several contexts, NAME=CONTEXT for each",
      (text, earlier: readonly GivenName[] = []) => [...earlier, parseGivenName(text)],
    )
    .addOption(configOption())
    .option('--json', 'print the report as JSON');
  withHelp(command, {
    notes: [
      'See docs/poll-less.md for what makes an object covered.',
      'With several contexts it prints a row for each cluster and a total, and goes on past a context that it cannot read. Contexts of one cluster are counted once. A cluster that `--cluster` does not name is named after its context.',
      'The text shows the start of each long list of names, and `--json` has them all.',
    ],
    exit: 'It exits with 1 if a context cannot be read, if a kind cannot be listed, or if the check fails. With several contexts, `--plan` and `--standing-in` also exit with 1 if the budgets that the clusters share are too small to stand in for all of them.',
    json: '`{version, targetPollSeconds, totals, kinds: Kind[], plan?: Plan[], check?: Check}`, or a `Fleet` for several contexts or `--all-contexts`',
    examples: [
      'coverage --context prod',
      'coverage --poll 1m --target-poll 6h',
      'coverage --objects managed.yaml --json',
      'coverage --plan --forwarded eu-west-1,us-east-1',
      'coverage --check',
      'coverage --all-contexts --check',
      'coverage --context eu --context us --cluster prod-eu=eu --plan',
    ],
  }).action(coverage);
}

function interval(text: string): number {
  const milliseconds = duration.safeParse(text).data ?? 0;
  if (milliseconds < SECOND) throw new InvalidArgumentError('Expected at least 1s, with one unit, as in 90m or 12h.');
  return milliseconds;
}

function regions(text: string, earlier: readonly string[] = []): string[] {
  const typed = text.toLowerCase().match(/[^\s,]+/g) ?? [''];
  if (!typed.every((region) => HOME.feeds.isRegion?.(region)))
    throw new InvalidArgumentError('Expected AWS regions, as in eu-west-1,us-east-1.');
  return [...earlier, ...typed];
}

async function coverage(options: Options): Promise<void> {
  const { config } = await loadConfig(options.config);
  if (options.objects) {
    if (options.cluster?.some(({ context }) => context !== undefined))
      throw new InputError('saved objects have no context, so give --cluster only a name');
    return coverOneCluster(undefined, options, config);
  }
  const contexts = chooseContexts(kubeconfigContexts(options.kubeconfig), options);
  // The flags decide the form of the output, so that a script works whatever the kubeconfig holds.
  const isMany = options.allContexts || (options.context ?? []).length > 1;
  return isMany ? coverManyClusters(contexts, options, config) : coverOneCluster(contexts[0], options, config);
}
