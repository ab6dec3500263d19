import type { Command } from 'commander';
import { stackName } from '../../infra/names.ts';
import { withHelp } from '../help.ts';
import { print, printJson } from '../output.ts';
import { ASSUMED_REGION, loadDeployment, type StackOptions, withStackOptions } from '../stack/options.ts';
import { STACK_FOLDER, writeService, writeTemplates } from '../stack/service.ts';

export function register(program: Command): void {
  const command = withStackOptions(program.command('package'), ASSUMED_REGION)
    .summary(`write the stack to ${STACK_FOLDER} without deploying it`)
    .description(
      `Replace ${STACK_FOLDER} with the functions' zips and the CloudFormation. It needs no network or credentials.`,
    )
    .option('--json', 'print the result as JSON');
  withHelp(command, {
    json: '`{stack, stage, region, folder}`',
    examples: ['package', 'package --stage prod --region eu-west-1 --config prod.yaml'],
  }).action(pack);
}

async function pack(options: StackOptions & { readonly json?: boolean }): Promise<void> {
  const loaded = await loadDeployment(options);
  await writeService(loaded);
  await writeTemplates();
  const { stage, region } = loaded.deployment;
  const stack = stackName(stage);
  if (options.json) await printJson({ stack, stage, region, folder: STACK_FOLDER });
  else await print(`packaged ${stack} for ${region} in ${STACK_FOLDER}`);
}
