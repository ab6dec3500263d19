/**
 * The Serverless plugin that keeps a deploy from removing settings or resources by accident, and a removal from leaving
 * long polls behind. Every way of deploying runs it inside osls, so it sees the very template that would be sent, and
 * reads the stack with the credentials that would send it.
 */

import { readFile, writeFile } from 'node:fs/promises';
import lessThan from 'semver/functions/lt.js';
import { CONFIG_FILE } from '../../shared/config/load.ts';
import { InputError, messageOf, OperationError } from '../../shared/errors.ts';
import type { AwsSettings } from '../../shared/runtime/runtime.ts';
import { awsOf } from '../aws.ts';
import { note, plain, print, warn } from '../output.ts';
import { confirmed, onTerminal } from '../terminal.ts';
import { findTable, readDeployed, settingsInZip, stackIn } from './deployed.ts';
import { PLAN_FILE_VARIABLE } from './files.ts';
import { describePlan, type Plan, planOf, removalsOf } from './plan.ts';
import { planRemoval } from './removal.ts';

/** The parts of osls that kubenudge's plugins use. It ships no types. */
export interface Serverless {
  readonly classes: { readonly Error: new (message: string) => Error };
  readonly configurationInput: Readonly<Record<string, unknown>>;
  readonly processedInput: { readonly commands: readonly string[]; readonly isHelpRequest: boolean };
  readonly service: {
    readonly provider: { readonly compiledCloudFormationTemplate: unknown };
    getFunction(name: string): { readonly package: { readonly artifact: string } };
  };
  readonly yamlParser: { parse(path: string): Promise<Record<string, unknown>> };
  extendConfiguration(path: string[], value: unknown): void;
  getProvider(name: 'aws'): {
    readonly naming: { getStackName(): string };
    getStage(): string;
    getRegion(): string;
    getProfile(): string | undefined;
    getAccountId(): Promise<string>;
    /** Serverless Framework v4 may lack it. */
    getAwsSdkV3Config?(): Promise<AwsSettings>;
  };
}

export interface ServerlessOptions {
  readonly yes?: boolean;
  readonly 'dry-run'?: boolean;
  readonly 'leave-polls'?: boolean;
  readonly param?: readonly string[];
}

export interface Circumstances {
  readonly settingsFile: boolean;
  readonly yes: boolean;
  readonly terminal: boolean;
}

export interface Decision {
  readonly action: 'deploy' | 'ask' | 'refuse';
  /** What to tell the operator first, whatever the action. */
  readonly warnings: readonly string[];
}

/** Whether a deploy may go ahead. `plan` is absent if the deployed stack could not be read. */
export function decide(plan: Plan | undefined, { settingsFile, yes, terminal }: Circumstances): Decision {
  const removals = plan ? removalsOf(plan) : [];
  const { from, to } = plan?.version ?? {};
  const warnings = [
    ...(removals.length > 0 ? ['This deploy removes:', ...removals.map((line) => `  ${line}`)] : []),
    ...(plan?.settings ? [] : ['This deploy may remove more than can be named: the stack could not be read in full.']),
  ];
  const mayRemove = warnings.length > 0;
  if (from && to && lessThan(to, from)) warnings.push(`This deploy goes back from version ${from} to ${to}.`);

  if (yes || warnings.length === 0) return { action: 'deploy', warnings };
  if (mayRemove && !settingsFile) return { action: 'refuse', warnings };
  return { action: terminal ? 'ask' : 'deploy', warnings };
}

export default class Preflight {
  readonly commands = {
    deploy: {
      options: {
        'dry-run': { type: 'boolean', usage: 'Show what would change, and deploy nothing' },
        yes: { type: 'boolean', usage: 'Deploy without a question, even if there is no settings file' },
      },
    },
    remove: {
      options: { 'leave-polls': { type: 'boolean', usage: 'Remove the stack even if objects keep their long polls' } },
    },
  };

  readonly hooks: Record<string, () => Promise<void>> = {
    // The template is compiled by now, and nothing in AWS has been touched.
    'before:aws:deploy:deploy:createStack': () => this.withPlainErrors(() => this.review()),
    'before:remove:remove': () => this.withPlainErrors(() => this.takePollsBack()),
  };

  protected readonly serverless: Serverless;
  protected readonly options: ServerlessOptions;

  constructor(serverless: Serverless, options: ServerlessOptions) {
    this.serverless = serverless;
    this.options = options;
  }

  /** osls prints a stack trace for any error but its own. */
  protected async withPlainErrors(work: () => Promise<void>): Promise<void> {
    try {
      await work();
    } catch (error) {
      if (!(error instanceof InputError || error instanceof OperationError)) throw error;
      throw new this.serverless.classes.Error(error.message);
    }
  }

  private async awsSettings(): Promise<AwsSettings> {
    const aws = this.serverless.getProvider('aws');
    return (await aws.getAwsSdkV3Config?.()) ?? awsOf({ region: aws.getRegion(), profile: aws.getProfile() });
  }

  private async takePollsBack(): Promise<void> {
    if (this.options['leave-polls']) return;
    const aws = this.serverless.getProvider('aws');
    const { credentials } = await this.awsSettings();
    const destination = { stage: aws.getStage(), region: aws.getRegion(), profile: aws.getProfile(), credentials };
    const removal = await planRemoval(destination, await findTable(awsOf(destination), aws.naming.getStackName()));
    if (!removal) return;
    for (const warning of removal.warnings) warn(warning);
    await removal.takePollsBack();
  }

  private async review(): Promise<void> {
    const { service } = this.serverless;
    const aws = this.serverless.getProvider('aws');
    const stackName = aws.naming.getStackName();
    const dryRun = this.options['dry-run'] === true;
    const account = await aws.getAccountId();

    const next = stackIn(service.provider.compiledCloudFormationTemplate);
    const settings = next.settings ?? settingsInZip(await readFile(service.getFunction('route').package.artifact));
    const deployed = await readDeployed(await this.awsSettings(), stackName).catch((cause: unknown) => {
      const problem = `cannot read the stack ${stackName}: ${messageOf(cause)}`;
      if (dryRun) throw new OperationError(problem, { cause });
      // A role that was made for deploying may not be allowed cloudformation:GetTemplate.
      warn(`${problem}`);
    });
    const plan = deployed ? planOf(deployed, { ...next, settings }) : undefined;

    const planFile = process.env[PLAN_FILE_VARIABLE];
    if (planFile) await writeFile(planFile, JSON.stringify({ account, plan }));
    if (dryRun) {
      if (plan && !planFile) await print(describePlan(plan).map(plain).join('\n'));
      // A plugin has no other way to end a command early with success. The callback waits for the output to drain.
      await new Promise(() => process.stdout.write('', () => process.exit(0)));
    }

    const circumstances = { settingsFile: next.settingsFile === true, yes: this.options.yes === true };
    const { action, warnings } = decide(plan, { ...circumstances, terminal: onTerminal() });
    for (const warning of warnings) note(warning);
    if (action === 'refuse')
      throw new OperationError(
        `nothing was deployed: this folder has no ${CONFIG_FILE} of your own, so ${stackName} would get the defaults. ` +
          'Deploy from the folder that holds its settings, or give --yes.',
      );
    if (action === 'ask' && !(await confirmed(`Deploy ${stackName} to ${account} in ${aws.getRegion()}?`)))
      throw new OperationError('nothing was deployed');
  }
}
