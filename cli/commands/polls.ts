import type { Command } from 'commander';
import { systemClock } from '../../shared/clock.ts';
import { groupBy } from '../../shared/collections.ts';
import { loadConfig } from '../../shared/config/load.ts';
import { OperationError } from '../../shared/errors.ts';
import { problemsOfRelease, type Release, releasePolls } from '../../shared/guard/release.ts';
import { withHelp } from '../help.ts';
import { contextOption, type KubeconfigOptions, kubeconfigOption, withCluster } from '../kubernetes.ts';
import { configOption } from '../options.ts';
import { counted, paragraphs, print, printJson, tableOf, warn } from '../output.ts';
import { startProgress } from '../progress.ts';

interface Options extends KubeconfigOptions {
  readonly dryRun?: boolean;
  readonly config?: string;
  readonly json?: boolean;
}

export function register(program: Command): void {
  const command = program
    .command('polls')
    .summary('take long polls back, with no stack')
    .description('Work on the long polls that kubenudge has set in a cluster.')
    .command('release')
    .summary("take back all of a cluster's long polls")
    .description(
      'Take back every long poll that kubenudge has set in a cluster, within the budgets. It needs no stack, and leaves intervals that others set. If the stack still runs, use `clusters add NAME --no-manage-polls` first.',
    )
    .addOption(kubeconfigOption())
    .addOption(contextOption())
    .option('--dry-run', 'only count them')
    .addOption(configOption())
    .option('--json', 'print the result as JSON');
  withHelp(command, {
    notes: ['A dry run patches nothing, so it reports every long poll as `left`.'],
    exit: 'It exits with 1 if a long poll is left, or if a kind cannot be listed.',
    json: '`{released, left: [{kind, name, reason}], unlisted: [{kind, error, isRefused}]}`',
    examples: ['polls release --context prod --dry-run', 'polls release --kubeconfig prod.yaml'],
  }).action(release);
}

async function release(options: Options): Promise<void> {
  const { dryRun, json } = options;
  const { config } = await loadConfig(options.config);
  const progress = startProgress();
  const context = { config, clock: systemClock, dryRun, say: progress.update, warn };
  const result = await withCluster(options, (api) => releasePolls({ api, ...context })).finally(progress.done);
  await (json ? printJson(result) : print(formatRelease(result, dryRun)));
  const problems = problemsOfRelease(dryRun ? { ...result, left: [] } : result);
  if (problems.length > 0) throw new OperationError(`${problems.join(', ')}; mend the cause, then run this again`);
}

export function formatRelease({ released, left, unlisted }: Release, dryRun = false): string {
  const groups = [...groupBy(left, ({ kind, reason }) => `${kind} ${reason}`).values()];
  const rows = groups.map((group) => [group.length, group[0].kind, group[0].name, group[0].reason]);
  return paragraphs(
    dryRun ? `Would release ${counted(left.length, 'long poll')}.` : `Released ${counted(released, 'long poll')}.`,
    dryRun ? '' : tableOf(['LEFT', 'KIND', 'EXAMPLE', 'REASON'], rows),
    tableOf(
      ['NOT LISTED', 'ERROR'],
      unlisted.map(({ kind, error }) => [kind, error]),
    ),
  );
}
