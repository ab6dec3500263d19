import type { Command } from 'commander';
import ms from 'ms';
import { DEFAULT_STAGE, stackName, stageName } from '../../infra/names.ts';
import { InputError, OperationError, parseInput } from '../../shared/errors.ts';
import type { Destination } from '../admin/client.ts';
import { yesOrNo } from '../admin/format.ts';
import { parseDuration } from '../admin/options.ts';
import { awsOf } from '../aws.ts';
import { withHelp } from '../help.ts';
import { note, paragraphs, print, printJson, tableOf, warn } from '../output.ts';
import { describeStack, findTable } from '../stack/deployed.ts';
import { PATIENCE, planRemoval } from '../stack/removal.ts';
import { deleteStack } from '../stack/service.ts';
import { confirmed, onTerminal } from '../terminal.ts';

interface Options extends Destination {
  readonly dryRun?: boolean;
  readonly yes?: boolean;
  readonly leavePolls?: boolean;
  readonly timeout?: number;
  readonly json?: boolean;
}

export function register(program: Command): void {
  const command = program
    .command('remove')
    .summary('take long polls back, and delete the stack')
    .description(
      'Have the stack take back all its long polls, wait until it has, and then delete it. The table and the manifests in the clusters stay.',
    )
    .option('--stage <name>', 'which of the stacks in an account and region', DEFAULT_STAGE)
    .option('--region <name>', "the stack's region (default: AWS_REGION, or else the profile's)")
    .option('--profile <name>', 'the AWS profile')
    .option('--dry-run', 'show the clusters and their long polls, and change nothing')
    .option('-y, --yes', 'do not ask first')
    .option('--leave-polls', 'delete the stack even if objects keep their long polls')
    .option(
      '--timeout <duration>',
      `give up once no long poll has been taken back for this long (default: ${ms(PATIENCE)})`,
      parseDuration,
    )
    .option('--json', 'print the result as JSON');
  withHelp(command, {
    notes: [
      'Taking a long poll back wakes its object, so it keeps to the budgets, and a large cluster can take hours. It is safe to interrupt this and run it again. See docs/deploy.md#uninstall.',
    ],
    exit: 'It exits with 1, and keeps the stack, if long polls are left or cannot be counted.',
    json: '`{stack, account, region, table?, dryRun, clusters: [{name, managePolls, longPolls}]}`, with the clusters as they were at the start. `--leave-polls` reads no clusters',
    examples: ['remove --region eu-west-1 --dry-run', 'remove --stage test --yes'],
  }).action(remove);
}

async function remove(options: Options): Promise<void> {
  const { dryRun = false, yes, json } = options;
  if (!(dryRun || yes || onTerminal())) throw new InputError('there is no terminal to ask on; give --yes');
  const stage = parseInput(stageName, options.stage, '--stage');
  const stack = stackName(stage);
  const found = await describeStack(awsOf(options), stack);
  if (!found) throw new OperationError(`there is no stack ${stack}; check --stage, --region and --profile`);
  const { account, region } = found;
  const table = await findTable(awsOf(options), stack);
  const removal = options.leavePolls ? undefined : await planRemoval({ ...options, stage }, table);
  const { clusters = [], warnings = [] } = removal ?? {};
  const result = { stack, account, region, table, dryRun, clusters };

  const rows = clusters.map(({ name, managePolls, longPolls }) => [name, yesOrNo(managePolls), longPolls]);
  const preview = paragraphs(
    `Stack: ${stack} in ${account}, ${region}`,
    tableOf(['CLUSTER', 'MANAGES POLLS', 'LONG POLLS'], rows),
  );
  if (!json) await print(preview);
  for (const warning of warnings) warn(warning);
  if (options.leavePolls)
    warn("any long polls stay, until each cluster's guard or `kubenudge polls release` ends them");
  if (dryRun) return json ? printJson(result) : undefined;
  if (!yes && !(await confirmed(`Delete ${stack} from ${account} in ${region}?`)))
    throw new OperationError('nothing was removed');

  await removal?.takePollsBack(options.timeout);
  await deleteStack(stage, region, options.profile);
  await (json ? printJson(result) : print(`removed ${stack} from ${region}`));
  const left = [table && `the table ${table}`, "the clusters' manifests", "the members' stacks"];
  note(`These stay: ${left.filter(Boolean).join(', ')}. docs/deploy.md#uninstall says how to delete them.`);
}
