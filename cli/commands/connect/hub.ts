import { stackName, stageName } from '../../../infra/names.ts';
import { configFrom, type LoadedConfig, loadConfig } from '../../../shared/config/load.ts';
import { InputError, OperationError, parseInput } from '../../../shared/errors.ts';
import { awsAccount } from '../../../shared/fields.ts';
import { LOCAL } from '../../../shared/runtime/local.ts';
import type { AwsSettings } from '../../../shared/runtime/runtime.ts';
import type { Destination } from '../../admin/client.ts';
import { awsCall, awsOf } from '../../aws.ts';
import { describeStack, readDeployed } from '../../stack/deployed.ts';

export interface HubOptions extends Destination {
  readonly account?: string;
  readonly config?: string;
}

/** The stack that a cluster is being connected to. */
export interface Hub extends LoadedConfig {
  readonly stage: string;
  readonly account: string;
  readonly region: string;
  /** Absent for the local stack. */
  readonly deployed?: { readonly aws: AwsSettings; readonly createdAt: Date };
}

/** A worker and a guard need the settings that were deployed, whichever folder the command runs in. */
async function deployedSettings(aws: AwsSettings, name: string): Promise<LoadedConfig> {
  const { settings } = await awsCall(`read the settings of ${name}, which --config can give`, readDeployed(aws, name));
  if (settings === undefined) throw new OperationError(`give the settings of ${name} with --config`);
  return configFrom(settings, `the settings of ${name}`);
}

export async function findHub(options: HubOptions): Promise<Hub> {
  if (options.endpoint !== undefined) return { ...LOCAL, ...(await loadConfig(options.config)) };
  const stage = parseInput(stageName, options.stage, '--stage');
  const [aws, name] = [awsOf(options), stackName(stage)];
  const stack = await describeStack(aws, name);
  if (!stack) throw new OperationError(`there is no stack ${name}; run \`kubenudge deploy\` first`);
  const { account, region, createdAt } = stack;
  if (options.account !== undefined && parseInput(awsAccount, options.account, '--account') !== account)
    throw new InputError(`the credentials lead to ${name} in ${account}, and not in ${options.account}`);
  const loaded = await (options.config === undefined ? deployedSettings(aws, name) : loadConfig(options.config));
  return { ...loaded, stage, account, region, deployed: { aws, createdAt } };
}
