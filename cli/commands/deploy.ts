import { readFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import type { Command } from 'commander';
import { compact } from 'es-toolkit';
import * as z from 'zod/mini';
import { stackName } from '../../infra/names.ts';
import { withHelp } from '../help.ts';
import { plain, print, printJson } from '../output.ts';
import { PLAN_FILE_VARIABLE } from '../stack/files.ts';
import { loadDeployment, noteNextStep, type StackOptions, withStackOptions } from '../stack/options.ts';
import { describePlan, planSchema } from '../stack/plan.ts';
import { osls, STACK_FOLDER, writeService } from '../stack/service.ts';

interface Options extends StackOptions {
  readonly profile?: string;
  readonly dryRun?: boolean;
  readonly yes?: boolean;
  readonly json?: boolean;
}

/** What the preflight check found, while it ran inside osls. There is no plan if it could not read the stack. */
const findings = z.object({ account: z.string(), plan: z.optional(planSchema) });

export function register(program: Command): void {
  const command = withStackOptions(program.command('deploy'))
    .summary('create or update the stack')
    .description(
      `Write the stack to ${STACK_FOLDER} afresh, and create or update it with CloudFormation. ` +
        'A deploy names what it removes, and on a terminal asks first. With no settings file, it removes nothing.',
    )
    .option('--profile <name>', 'the AWS profile')
    .option('--dry-run', 'show the changes to settings, resources and IAM, and deploy nothing')
    .option('--yes', 'deploy without a question, even if there is no settings file')
    .option('--json', 'print the result as JSON');
  withHelp(command, {
    notes: ['See docs/deploy.md.'],
    json: '`{stack, stage, region}`. A dry run adds `{account, version: {from, to}, settings, resources, iam}`',
    examples: [
      'deploy --region eu-west-1 --dry-run',
      'deploy --region eu-west-1',
      'deploy --stage test --region us-east-1 --profile sandbox',
    ],
  }).action(deploy);
}

async function deploy(options: Options): Promise<void> {
  const { profile, dryRun, yes, json } = options;
  const loaded = await loadDeployment(options);
  await writeService(loaded);
  const planFile = resolve(STACK_FOLDER, 'plan.json');
  const flags = compact([dryRun && '--dry-run', yes && '--yes']);
  await osls('deploy', { profile, flags, env: { [PLAN_FILE_VARIABLE]: planFile } });
  const { account, plan } = findings.parse(JSON.parse(await readFile(planFile, 'utf8')));

  const { stage, region } = loaded.deployment;
  const stack = stackName(stage);
  if (dryRun && plan) {
    if (json) return printJson({ stack, stage, region, account, ...plan });
    return print([`Stack: ${stack} in ${account}, ${region}`, ...describePlan(plan)].map(plain).join('\n'));
  }
  await (json ? printJson({ stack, stage, region }) : print(`deployed ${stack} to ${region}`));
  noteNextStep(loaded, account);
}
