/** Finds an EKS cluster by its context, and lets the stack's roles into it. */
import {
  CreateAccessEntryCommand,
  DeleteAccessEntryCommand,
  DescribeAccessEntryCommand,
  DescribeClusterCommand,
  EKSClient,
  UpdateAccessEntryCommand,
} from '@aws-sdk/client-eks';
import { union } from 'es-toolkit';
import type { AccessEntry } from '../../../infra/cluster/access.ts';
import { shellCommand } from '../../../shared/admin/commands.ts';
import { OperationError } from '../../../shared/errors.ts';
import { eksArn, eksClusterOf } from '../../../shared/model/connection.ts';
import type { AwsSettings } from '../../../shared/runtime/runtime.ts';
import { awsCall, ifMissing } from '../../aws.ts';
import type { Context } from './context.ts';
import type { Step } from './step.ts';

const EKS_HOST = /\.(?<region>[a-z0-9-]+)\.(eks\.amazonaws\.com|api\.aws|api\.amazonwebservices\.com)(\.cn)?$/;

/** The value of a flag of `aws eks get-token` or aws-iam-authenticator. */
function flagIn(args: readonly string[], names: readonly string[]): string | undefined {
  const words = args.flatMap((arg) => arg.split('='));
  return words.find((_, index) => names.includes(words[index - 1] ?? ''));
}

export const looksLikeEks = ({ server }: Context): boolean => EKS_HOST.test(new URL(server).hostname);

/** The AWS CLI writes the ARN into a kubeconfig. eksctl and Terraform write only the name, by which EKS can be asked. */
export async function arnOfContext(aws: AwsSettings, context: Context): Promise<string | undefined> {
  const written = eksArn.safeParse(context.clusterName).data;
  const name = flagIn(context.pluginArgs, ['--cluster-name', '--cluster-id', '-i']);
  if (written || !name) return written;
  const { hostname, host } = new URL(context.server);
  const region = EKS_HOST.exec(hostname)?.groups?.region ?? flagIn(context.pluginArgs, ['--region']) ?? aws.region;
  const asked = new EKSClient({ ...aws, region }).send(new DescribeClusterCommand({ name })).catch(ifMissing);
  const { cluster } = (await awsCall(`look up the EKS cluster ${name}`, asked)) ?? {};
  // A cluster of that name in the credentials' own account may be another one.
  return URL.parse(cluster?.endpoint ?? '')?.host === host ? cluster?.arn : undefined;
}

/** Refuses a cluster that goes by its aws-auth ConfigMap alone. The switch cannot be undone, so it is left to the operator. */
async function requireAccessEntries(eks: EKSClient, arn: string): Promise<void> {
  const { name, region } = eksClusterOf(arn);
  const { cluster } = await awsCall(`describe ${arn}`, eks.send(new DescribeClusterCommand({ name })));
  if (cluster?.accessConfig?.authenticationMode !== 'CONFIG_MAP') return;
  const flags = ['--region', region, '--name', name, '--access-config', 'authenticationMode=API_AND_CONFIG_MAP'];
  throw new OperationError(
    `nothing was changed, because ${name} takes no access entries. Give --service-account, or first run:\n  ${shellCommand('aws', 'eks', 'update-cluster-config', ...flags)}`,
  );
}

/** An entry holds its role's unique id. So one from before `rolesCreatedAt` is for a role that has been replaced, and lets nobody in. */
export async function planAccessEntries(
  aws: AwsSettings,
  arn: string,
  entries: readonly AccessEntry[],
  rolesCreatedAt?: Date,
): Promise<Step[]> {
  const eks = new EKSClient({ ...aws, region: eksClusterOf(arn).region });
  await requireAccessEntries(eks, arn);

  async function plan(entry: AccessEntry): Promise<Step> {
    const { clusterName, principalArn } = entry;
    const id = { clusterName, principalArn };
    const what = `the access entry of ${principalArn}`;
    const found = await awsCall(`read ${what}`, eks.send(new DescribeAccessEntryCommand(id)).catch(ifMissing));
    const create = () => awsCall(`create ${what}`, eks.send(new CreateAccessEntryCommand(entry)));
    if (!found?.accessEntry) return { change: 'add', what, run: create };

    const { createdAt, kubernetesGroups: groups = [] } = found.accessEntry;
    if (createdAt && rolesCreatedAt && createdAt < rolesCreatedAt) {
      const run = () => awsCall(`delete ${what}`, eks.send(new DeleteAccessEntryCommand(id))).then(create);
      return { change: 'change', what: `${what}, which is older than the stack`, run };
    }
    const kubernetesGroups = union(groups, entry.kubernetesGroups);
    const run = () => awsCall(`change ${what}`, eks.send(new UpdateAccessEntryCommand({ ...id, kubernetesGroups })));
    return { change: kubernetesGroups.length > groups.length ? 'change' : 'keep', what, run };
  }
  return Promise.all(entries.map(plan));
}
