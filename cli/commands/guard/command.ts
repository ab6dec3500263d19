import type { Command } from 'commander';
import * as z from 'zod/mini';
import { MINUTE, systemClock } from '../../../shared/clock.ts';
import { loadConfig } from '../../../shared/config/load.ts';
import { OperationError, parseInput } from '../../../shared/errors.ts';
import { duration } from '../../../shared/fields.ts';
import { type GuardRun, problemsOfRun, runGuard } from '../../../shared/guard/guard.ts';
import { problemsOfRelease } from '../../../shared/guard/release.ts';
import { STALE_AFTER } from '../../../shared/model/lease.ts';
import { withHelp } from '../../help.ts';
import { contextOption, type KubeconfigOptions, kubeconfigOption, withCluster } from '../../kubernetes.ts';
import { configOption } from '../../options.ts';
import { print, printJson, warn } from '../../output.ts';
import { startProgress } from '../../progress.ts';
import { formatRelease } from '../polls.ts';

interface Options extends KubeconfigOptions {
  readonly staleAfter?: string;
  readonly config?: string;
  readonly json?: boolean;
}

export function register(program: Command): void {
  const command = program
    .command('guard')
    .summary("check in on a cluster's Lease, and take long polls back if it is stale")
    .description(
      "Run a cluster's guard once, as the CronJob of `clusters manifests --manage-polls` does. It checks in on the Lease. If no stack has renewed that in time, it does what `polls release` does. Otherwise it releases only the objects that the stack's nudges do not reach.",
    )
    .addOption(kubeconfigOption())
    .addOption(contextOption())
    .option('--stale-after <duration>', `how long a renewal lasts at most (default: ${STALE_AFTER / MINUTE}m)`)
    .addOption(configOption())
    .option('--json', 'print the result as JSON');
  withHelp(command, {
    notes: ["If the Lease's own duration is shorter than `--stale-after`, that duration counts."],
    exit: 'It exits with 1 if it cannot check in, if a long poll is left, or if a kind cannot be listed.',
    json: 'what `polls release` does, with `stale` and `checkInError?` added',
    examples: ['guard --context prod', 'guard --kubeconfig prod.yaml --stale-after 30m --json'],
  }).action(guard);
}

function formatRun(run: GuardRun): string {
  if (run.stale) return `The Lease is stale. ${formatRelease(run)}`;
  if (run.released + problemsOfRelease(run).length === 0) return 'The Lease is fresh.';
  return `The Lease is fresh, but the stack's nudges do not reach some objects. ${formatRelease(run)}`;
}

async function guard(options: Options): Promise<void> {
  const staleAfter = parseInput(z.optional(duration), options.staleAfter, '--stale-after');
  const { config } = await loadConfig(options.config);
  const progress = startProgress();
  const context = { config, clock: systemClock, say: progress.update, warn };
  const run = await withCluster(options, (api) => runGuard({ api, ...context }, staleAfter)).finally(progress.done);
  await (options.json ? printJson(run) : print(formatRun(run)));
  const problems = problemsOfRun(run);
  if (problems.length > 0) throw new OperationError(problems.join('; '));
}
