/**
 * The program of the guard's CronJob. It is `kubenudge guard --json` without the rest of the CLI, so that its bundle fits
 * into a ConfigMap. It runs in the folder that holds the settings.
 */
import { readFile } from 'node:fs/promises';
import { parseArgs } from 'node:util';
import * as z from 'zod/mini';
import { systemClock } from '../../../shared/clock.ts';
import { configSchema } from '../../../shared/config/schema.ts';
import { messageOf, parseInput } from '../../../shared/errors.ts';
import { duration } from '../../../shared/fields.ts';
import { problemsOfRun, runGuard } from '../../../shared/guard/guard.ts';
import { connectCluster } from '../../../shared/kubernetes/client.ts';
import { inClusterAccess } from '../../../shared/kubernetes/pod.ts';
import { SETTINGS_FILE } from '../../../shared/runtime/stack.ts';

const log = (line: string): boolean => process.stderr.write(`${line}\n`);

function fail(problem: string): void {
  log(`error: ${problem}`);
  process.exitCode = 1;
}

async function main(): Promise<void> {
  const { values } = parseArgs({ options: { 'stale-after': { type: 'string' } } });
  const staleAfter = parseInput(z.optional(duration), values['stale-after'], '--stale-after');
  const config = parseInput(configSchema, JSON.parse(await readFile(SETTINGS_FILE, 'utf8')), SETTINGS_FILE);
  // The variable lets a folder stand for the pod's file system, where no kubelet runs.
  const client = connectCluster(inClusterAccess(process.env.KUBENUDGE_POD_ROOT));
  const warn = (warning: string): boolean => log(`warning: ${warning}`);
  const context = { api: client.api(), config, clock: systemClock, say() {}, warn };
  const run = await runGuard(context, staleAfter).finally(client.close);
  process.stdout.write(`${JSON.stringify(run)}\n`);
  for (const problem of problemsOfRun(run)) fail(problem);
}

main().catch((error: unknown) => fail(messageOf(error)));
