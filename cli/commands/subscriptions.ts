import { readFileSync } from 'node:fs';
import { type Command, Option } from 'commander';
import { sourceRules } from '../../infra/clouds/aws/subscriptions/rules.ts';
import { TEMPLATE_FORMATS, type TemplateFlags } from '../../infra/clouds/cloud.ts';
import { CLOUD_INFRA } from '../../infra/clouds/index.ts';
import type { CloudName } from '../../shared/config/clouds.ts';
import { HOME_CLOUD } from '../../shared/model/key.ts';
import { adminCommand } from '../admin/options.ts';
import { showServices } from '../admin/services.ts';
import { withHelp } from '../help.ts';
import { formatTable, print, printJson } from '../output.ts';
import { packageFile } from '../stack/files.ts';
import { ASSUMED_REGION, loadDeployment, type StackOptions, withStackOptions } from '../stack/options.ts';

const WITH_TEMPLATE = Object.entries(CLOUD_INFRA).flatMap(([name, { template }]) => (template ? name : []));

interface ListOptions extends StackOptions {
  readonly json?: boolean;
}

interface TemplateOptions extends StackOptions, TemplateFlags {
  readonly cloud: CloudName;
}

export function register(program: Command): void {
  const subscriptions = program
    .command('subscriptions')
    .summary('show the EventBridge rules, or forward them from other accounts')
    .description('The EventBridge rules that the settings call for. Only `services` needs an AWS account.');

  const listCommand = withStackOptions(subscriptions.command('list'), ASSUMED_REGION)
    .description('List the rules that each subscribed account and region gets.')
    .option('--json', 'print the rules with their patterns as JSON');
  withHelp(listCommand, {
    json: '`[{name, description, pattern}]`. A scheduled rule has `schedule` in place of `pattern`',
    examples: ['subscriptions list', 'subscriptions list --config prod.yaml --json'],
  }).action(list);

  const templateCommand = withStackOptions(subscriptions.command('template'))
    .description(
      "Print what makes another account, region or cloud send its events. --stage and --region are the hub's.",
    )
    .addOption(
      new Option('--cloud <name>', 'the cloud that is to send them').choices(WITH_TEMPLATE).default(HOME_CLOUD),
    )
    .option('--account <id>', "the hub's account (default: the template asks for it)")
    .addOption(
      new Option('--format <name>', 'the language; Google Cloud has only terraform')
        .choices(TEMPLATE_FORMATS)
        .default(TEMPLATE_FORMATS[0]),
    )
    .option('--trail', 'add a trail, for accounts that have none')
    .option('--json', 'print CloudFormation as JSON, not YAML');
  withHelp(templateCommand, {
    notes: ['See docs/subscriptions.md.'],
    json: 'the CloudFormation template',
    examples: [
      'subscriptions template --region eu-west-1 --account 111122223333 > member.yaml',
      'subscriptions template --region eu-west-1 --format terraform --trail > kubenudge/main.tf',
      'subscriptions template --region eu-west-1 --cloud google > kubenudge/main.tf',
    ],
  }).action(template);

  adminCommand(
    subscriptions
      .command('services')
      .description("Work out from a stack's routes which services are in use, and what hearing only those would save."),
    {
      right: 'reading',
      json: '`{services: [{service, kinds, subscribed}], include?, unsynced, savings?: {eventsADay, dollarsAMonth}}`',
      examples: ['subscriptions services --region eu-west-1'],
    },
  ).action(showServices);
}

async function list(options: ListOptions): Promise<void> {
  const { stage, config } = (await loadDeployment(options)).deployment;
  const rules = sourceRules(stage, config);
  if (options.json) return printJson(rules.map(({ id, ...rule }) => rule));
  const rows = rules.map((rule) => [
    rule.name,
    'pattern' in rule ? `pattern of ${JSON.stringify(rule.pattern).length} characters` : rule.schedule,
    rule.description,
  ]);
  return print(formatTable(['NAME', 'TRIGGER', 'DESCRIPTION'], rows));
}

async function template(options: TemplateOptions, command: Command): Promise<void> {
  const { deployment } = await loadDeployment(options);
  const read = (file: string): string => readFileSync(packageFile(file), 'utf8');
  const format = command.getOptionValueSource('format') === 'default' ? undefined : options.format;
  const printed = CLOUD_INFRA[options.cloud].template?.(deployment, { ...options, format }, read);
  return typeof printed === 'string' ? print(printed) : printJson(printed);
}
