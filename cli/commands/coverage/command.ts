import { type Command, InvalidArgumentError, Option } from 'commander';
import { HOUR, SECOND } from '../../../shared/clock.ts';
import { HOME } from '../../../shared/clouds/index.ts';
import { collect } from '../../../shared/collections.ts';
import { loadConfig } from '../../../shared/config/load.ts';
import { OperationError } from '../../../shared/errors.ts';
import { duration } from '../../../shared/fields.ts';
import { isWantedKind } from '../../../shared/matching/identify.ts';
import { fitsKind } from '../../../shared/model/target.ts';
import { withHelp } from '../../help.ts';
import { clusterOption, warnIfClusterIsNeeded } from '../../input/cluster.ts';
import { objectsOption, readObjects } from '../../input/objects.ts';
import { checkFiles } from '../../input/text.ts';
import { type KubeconfigOptions, withCluster } from '../../kubernetes.ts';
import { configOption } from '../../options.ts';
import { print, printJson, warn } from '../../output.ts';
import { startProgress } from '../../progress.ts';
import { assess } from './assess.ts';
import type { SurveyedKind } from './census.ts';
import { check } from './check.ts';
import { plan, stoodInToday } from './plan.ts';
import { adviceOnAccounts, formatCheck, formatCoverage, formatPlan } from './report.ts';
import { type Survey, surveyCluster, surveyObjects } from './scan.ts';

interface Options extends KubeconfigOptions, Pick<Survey, 'poll' | 'forwarded' | 'cluster'> {
  readonly targetPoll: number;
  readonly plan?: boolean;
  readonly check?: boolean;
  readonly standingIn?: boolean;
  readonly objects?: readonly string[];
  readonly config?: string;
  readonly json?: boolean;
}

export function register(program: Command): void {
  const command = program
    .command('coverage')
    .summary('show which kinds can safely poll less')
    .description('Show which objects events cover, and so which kinds can safely poll less. It changes nothing.')
    .option('--kubeconfig <file>', 'the kubeconfig to read the cluster with (default: the one that kubectl uses)')
    .option('--context <name>', "the kubeconfig's context (default: its current one)")
    .addOption(objectsOption().conflicts(['kubeconfig', 'context']))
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
    .addOption(clusterOption())
    .addOption(configOption())
    .option('--json', 'print the report as JSON');
  withHelp(command, {
    notes: ['See docs/poll-less.md for what makes an object covered.'],
    exit: 'It exits with 1 if a kind cannot be listed, or if the check fails.',
    json: '`{version, targetPollSeconds, totals, kinds: Kind[], plan?: Plan[], check?: Check}`',
    examples: [
      'coverage --context prod',
      'coverage --poll 1m --target-poll 6h',
      'coverage --objects managed.yaml --json',
      'coverage --plan --forwarded eu-west-1,us-east-1',
      'coverage --check',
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
  const { cluster, poll, forwarded } = options;
  warnIfClusterIsNeeded(config, cluster);
  const survey = { config, cluster, poll, forwarded };
  const kinds = await (options.objects ? readSaved(options.objects, survey) : readCluster(options, survey));
  const showsExcluded = options.objects || options.plan || options.check;
  const report = assess(
    kinds,
    options.targetPoll,
    (kind) => !!showsExcluded || !fitsKind(config.exclude.kinds, kind),
    config,
  );
  const planned = options.plan ? plan(kinds, options.targetPoll, config) : undefined;
  const checked = options.check
    ? check(kinds, options.standingIn ? stoodInToday(kinds, config) : undefined)
    : undefined;

  const texts = [planned && formatPlan(planned), checked && formatCheck(checked)].filter(Boolean);
  if (options.json) await printJson({ ...report, plan: planned, check: checked });
  else await print(texts.length > 0 ? texts.join('\n\n') : formatCoverage(report));

  if (checked && kinds.length === 0) warn('no objects were found, so nothing was checked');
  if (report.totals.unknownAccount > 0) warn(adviceOnAccounts(kinds));
  const failed = report.kinds.filter(({ error }) => error).length;
  if (failed > 0) throw new OperationError(`the report is incomplete: ${failed} of its kinds could not be listed`);
  if (checked?.result === 'failed')
    throw new OperationError(`uncovered objects that poll slowly: ${checked.slow.length}`);
}

async function readSaved(files: readonly string[], survey: Survey): Promise<SurveyedKind[]> {
  checkFiles(files);
  return surveyObjects(await collect(readObjects(files)), survey);
}

async function readCluster(options: Options, survey: Survey): Promise<SurveyedKind[]> {
  const { config } = survey;
  // A provider's flag also slows the kinds that kubenudge is told to leave alone.
  const counted = { ...config, exclude: { ...config.exclude, kinds: [] } };
  const progress = startProgress();
  return withCluster(options, (api) =>
    surveyCluster(api, (kind) => isWantedKind(counted, kind), survey, progress),
  ).finally(progress.done);
}
