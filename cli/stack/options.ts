import { existsSync, readFileSync } from 'node:fs';
import { type Command, Option } from 'commander';
import { unfamiliarServices } from '../../infra/clouds/aws/subscriptions/services.ts';
import { CLOUD_INFRA } from '../../infra/clouds/index.ts';
import type { Deployment } from '../../infra/deployment.ts';
import { DEFAULT_STAGE, stageName } from '../../infra/names.ts';
import { partitionOf, regionName } from '../../infra/regions.ts';
import { shellCommand } from '../../shared/admin/commands.ts';
import { MINUTE } from '../../shared/clock.ts';
import { cloudOfAccount } from '../../shared/clouds/index.ts';
import { WEBHOOKS } from '../../shared/config/clouds.ts';
import { CONFIG_FILE, loadConfig } from '../../shared/config/load.ts';
import type { Config } from '../../shared/config/schema.ts';
import { parseInput } from '../../shared/errors.ts';
import { SIGNAL_INTERVAL } from '../../shared/model/feed.ts';
import { configOption } from '../options.ts';
import { note, warn } from '../output.ts';
import { TEMPLATE } from '../settings/template.ts';

export interface StackOptions {
  readonly stage: string;
  readonly region: string;
  readonly config?: string;
}

/** The default for commands that deploy nothing. */
export const ASSUMED_REGION = 'us-east-1';

/** Adds the flags that say which stack is meant. Without `regionByDefault`, a region has to be given. */
export const withStackOptions = (command: Command, regionByDefault?: string): Command =>
  command
    .option('--stage <name>', 'which of the stacks in an account and region', DEFAULT_STAGE)
    .addOption(
      new Option('--region <name>', "the stack's region")
        .env('AWS_REGION')
        .default(regionByDefault)
        .makeOptionMandatory(),
    )
    .addOption(configOption());

export interface LoadedDeployment {
  readonly deployment: Deployment;
  /** What the settings file says, before defaults. The functions get this. */
  readonly settings: unknown;
  /** Whether the operator has a settings file. */
  readonly settingsFile: boolean;
  /** That file, if a flag named it. */
  readonly config?: string;
}

/**
 * Every clone of the repository has an unedited kubenudge.yaml, so only an edited one shows that the operator is
 * deploying from the folder that holds their settings.
 */
const hasOwnSettingsFile = (): boolean =>
  existsSync(CONFIG_FILE) && readFileSync(CONFIG_FILE, 'utf8').replaceAll('\r\n', '\n') !== TEMPLATE;

function warnOfLikelyMistakes(config: Config): void {
  for (const name of unfamiliarServices(config))
    warn(`check the spelling of ${name} in subscriptions.services: it is taken as ${name}.amazonaws.com`);
  for (const kind of config.exclude.kinds.filter((each) => !/[.*]/.test(each)))
    warn(`${kind} in exclude.kinds has no API group; to exclude it in every group, write ${kind}.*`);
  for (const id of config.accounts) {
    const name = WEBHOOKS.find((each) => each === cloudOfAccount(id)?.name);
    if (name && !config[name])
      warn(
        `${id} in accounts is taken as ${CLOUD_INFRA[name].account.expected}, whose events need the ${name} setting`,
      );
  }
  if (config.timing.silentAfter <= SIGNAL_INTERVAL)
    warn(
      `heartbeats come every ${SIGNAL_INTERVAL / MINUTE} minutes, so with this timing.silentAfter feeds will keep turning silent`,
    );
}

/** The stack that the flags name, and its settings. */
export async function loadDeployment(options: StackOptions): Promise<LoadedDeployment> {
  const stage = parseInput(stageName, options.stage, '--stage');
  const region = parseInput(regionName, options.region, '--region');
  const { config, settings } = await loadConfig(options.config);
  warnOfLikelyMistakes(config);
  const settingsFile = options.config !== undefined || hasOwnSettingsFile();
  return { deployment: { stage, region, config }, settings, settingsFile, config: options.config };
}

/** Says, after a deploy to `account`, what the stack still needs before it hears of global services. */
export function noteNextStep({ deployment: { stage, region }, config }: LoadedDeployment, account: string): void {
  const elsewhere = partitionOf(region).globalRegions.filter((global) => global !== region);
  if (elsewhere.length === 0) return;
  const settings = config === undefined ? '' : ` ${shellCommand('--config', config)}`;
  note(`Changes to IAM, Route 53 and CloudFront arrive only once ${elsewhere.join(' and ')} forwards them:`);
  note(`  kubenudge subscriptions template --stage ${stage} --region ${region} --account ${account}${settings}`);
}
