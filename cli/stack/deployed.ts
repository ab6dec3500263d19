import {
  CloudFormationClient,
  DescribeStackResourceCommand,
  DescribeStacksCommand,
  GetTemplateCommand,
  paginateListStackResources,
} from '@aws-sdk/client-cloudformation';
import { GetObjectCommand, S3Client } from '@aws-sdk/client-s3';
import { strFromU8, unzipSync } from 'fflate';
import * as z from 'zod/mini';
import { deployRecord, RECORD_FORMAT, UNRECORDED_VERSION } from '../../infra/stack/record.ts';
import { collect } from '../../shared/collections.ts';
import { messageOf, parseInput } from '../../shared/errors.ts';
import { textAt } from '../../shared/json.ts';
import type { AwsSettings } from '../../shared/runtime/runtime.ts';
import { SETTINGS_FILE } from '../../shared/runtime/stack.ts';
import { awsCall, ifMissing } from '../aws.ts';
import { warn } from '../output.ts';
import type { Stack } from './plan.ts';

const template = z.object({
  Metadata: z.optional(z.object({ kubenudge: z.optional(deployRecord) })),
  Resources: z.record(
    z.string(),
    z.looseObject({ Type: z.string(), Properties: z.optional(z.record(z.string(), z.unknown())) }),
  ),
});

/** What a template says of its stack. Its settings are left out if it has none in a format that this release knows. */
export function stackIn(body: unknown): Stack & { readonly settingsFile?: boolean } {
  const { Metadata, Resources: resources } = parseInput(template, body, "the stack's template");
  const recorded = Metadata?.kubenudge;
  if (recorded) {
    const { format, version, settings, settingsFile } = recorded;
    const readable = format === RECORD_FORMAT && settings !== undefined;
    return { version, resources, settingsFile, settings: readable ? JSON.parse(settings) : undefined };
  }
  // A first deploy that failed leaves a stack with only the bucket for the zips.
  return 'Table' in resources ? { version: UNRECORDED_VERSION, resources } : { resources, settings: {} };
}

/** Reads the settings from a function's zip, where they lie beside its code. */
export function settingsInZip(zip: Uint8Array): unknown {
  const file = unzipSync(zip, { filter: ({ name }) => name === SETTINGS_FILE })[SETTINGS_FILE];
  if (file === undefined) throw new Error(`the zip has no ${SETTINGS_FILE}`);
  return JSON.parse(strFromU8(file));
}

async function downloadSettings(aws: AwsSettings, StackName: string, { resources }: Stack): Promise<unknown> {
  const code = resources.RouteLambdaFunction?.Properties?.Code;
  const ownBucket = async () => {
    const command = new DescribeStackResourceCommand({ StackName, LogicalResourceId: 'ServerlessDeploymentBucket' });
    return (await new CloudFormationClient(aws).send(command)).StackResourceDetail?.PhysicalResourceId;
  };
  const location = { Bucket: textAt(code, 'S3Bucket') ?? (await ownBucket()), Key: textAt(code, 'S3Key') };
  const { Body } = await new S3Client(aws).send(new GetObjectCommand(location));
  return settingsInZip((await Body?.transformToByteArray()) ?? new Uint8Array());
}

export interface StackFacts {
  readonly account: string;
  readonly region: string;
  readonly createdAt: Date;
}

export async function describeStack(aws: AwsSettings, StackName: string): Promise<StackFacts | undefined> {
  const asked = new CloudFormationClient(aws).send(new DescribeStacksCommand({ StackName })).catch(ifMissing);
  const [stack] = (await awsCall(`read the stack ${StackName}`, asked))?.Stacks ?? [];
  const [, , , region, account] = stack?.StackId?.split(':') ?? [];
  if (!stack?.CreationTime || !region || !account) return undefined;
  return { account, region, createdAt: stack.CreationTime };
}

/**
 * Undefined if there is no such stack, or its first deploy has failed. This reads the stack's resources, because a missing
 * output would not prove that there is no table, and a removal would then leave its long polls behind.
 */
export async function findTable(aws: AwsSettings, StackName: string): Promise<string | undefined> {
  const listed = collect(paginateListStackResources({ client: new CloudFormationClient(aws) }, { StackName }));
  const pages = (await awsCall(`list the resources of ${StackName}`, listed.catch(ifMissing))) ?? [];
  const resources = pages.flatMap((page) => page.StackResourceSummaries ?? []);
  return resources.find(({ LogicalResourceId }) => LogicalResourceId === 'Table')?.PhysicalResourceId;
}

/** The stack as it is deployed now. One that does not exist has no resources. */
export async function readDeployed(aws: AwsSettings, stackName: string): Promise<Stack> {
  const asked = new CloudFormationClient(aws).send(new GetTemplateCommand({ StackName: stackName }));
  const body = (await asked.catch(ifMissing))?.TemplateBody;
  if (!body) return { resources: {}, settings: {} };
  const stack = stackIn(JSON.parse(body));
  if (stack.settings !== undefined) return stack;
  try {
    return { ...stack, settings: await downloadSettings(aws, stackName, stack) };
  } catch (error) {
    warn(`cannot read the settings that ${stackName} has now: ${messageOf(error)}`);
    return stack;
  }
}
