/**
 * The program of the guard's CronJob. It is `kubenudge guard --json` without the rest of the CLI, so that its bundle fits
 * into a ConfigMap.
 */
import { parseArgs } from 'node:util';
import * as z from 'zod/mini';
import { systemClock } from '../../../shared/clock.ts';
import { OperationError, parseInput } from '../../../shared/errors.ts';
import { duration } from '../../../shared/fields.ts';
import { problemsOfRun, runGuard } from '../../../shared/guard/guard.ts';
import { connectCluster } from '../../../shared/kubernetes/client.ts';
import { runInPod } from '../../pod.ts';

const warn = (warning: string): boolean => process.stderr.write(`warning: ${warning}\n`);

runInPod(async (config, access) => {
  const { values } = parseArgs({ options: { 'stale-after': { type: 'string' } } });
  const staleAfter = parseInput(z.optional(duration), values['stale-after'], '--stale-after');
  const client = connectCluster(access);
  const context = { api: client.api(), config, clock: systemClock, say() {}, warn };
  const run = await runGuard(context, staleAfter).finally(client.close);
  process.stdout.write(`${JSON.stringify(run)}\n`);
  const problems = problemsOfRun(run);
  if (problems.length > 0) throw new OperationError(problems.join('; '));
});
