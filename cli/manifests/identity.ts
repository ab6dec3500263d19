/** Who kubenudge is to a cluster, for each way of reaching one. */

import * as z from 'zod/mini';
import {
  type AccessEntry,
  eksAccessEntry,
  serviceAccount,
  serviceAccountManifest,
  tokenSecret,
} from '../../infra/cluster/access.ts';
import { EKS_GROUP, type Manifest, manifest, NAME, type Subject } from '../../infra/cluster/subject.ts';
import { CREDENTIALS_SECRET, IRSA_ANNOTATION, workerManifests } from '../../infra/cluster/worker.ts';
import { CLUSTER_FUNCTIONS, roleName, secretPrefix, stageName, workerPolicyName } from '../../infra/names.ts';
import { regionName } from '../../infra/regions.ts';
import { shellCommand } from '../../shared/admin/commands.ts';
import type { LoadedConfig } from '../../shared/config/load.ts';
import { InputError, parseInput } from '../../shared/errors.ts';
import { awsAccount, clusterName, text } from '../../shared/fields.ts';
import { eksArn, eksClusterOf, roleArn } from '../../shared/model/connection.ts';
import { codeOf } from '../stack/code.ts';

export interface IdentityOptions {
  readonly eks?: string;
  readonly serviceAccount?: boolean;
  readonly worker?: string;
  readonly roleArn?: string;
  readonly namespace?: string;
  readonly image?: string;
  readonly account?: string;
  readonly region?: string;
  readonly stage: string;
}

export interface Identity {
  readonly subject: Subject;
  /**
   * The subject's own objects, such as its service account. They are applied after the RBAC, so that a worker starts
   * with its rights in place.
   */
  readonly manifests: readonly Manifest[];
  /** What is left to do outside the cluster, a line each. */
  readonly steps: readonly string[];
  readonly accessEntries?: readonly { readonly input: AccessEntry; readonly command: string }[];
}

/** These values are printed in YAML comments, which a line break would end. */
const printable = z.regex(/^[!-~]*$/, 'expected printable ASCII without spaces');

export const roleArnOf = (given: string | undefined): string | undefined =>
  parseInput(z.optional(roleArn.check(printable)), given, '--role-arn');

export const imageOf = ({ image }: IdentityOptions): string | undefined =>
  parseInput(z.optional(text.check(printable)), image, '--image');

export function requiredFlag<T>(schema: z.ZodMiniType<T>, value: string | undefined, flag: string, what: string): T {
  if (value === undefined) throw new InputError(`give ${flag}: ${what}`);
  return parseInput(schema, value, flag);
}

export const stackOf = (options: IdentityOptions) => ({
  region: requiredFlag(regionName, options.region, '--region', "the stack's region, which is part of its IAM names"),
  stage: parseInput(stageName, options.stage, '--stage'),
});

/** A namespace that the operator names gets no manifest, or `kubectl delete -f` would delete all else in it too. */
function serviceAccountIn(namespace: string | undefined, annotations?: Record<string, string>) {
  const subject = serviceAccount(namespace?.trim().toLowerCase());
  const own = namespace === undefined ? [manifest('v1', 'Namespace', { name: NAME })] : [];
  return { subject, manifests: [...own, serviceAccountManifest(subject, annotations)] };
}

/** The roles of the functions that call clusters. `iam` is an ARN up to the stack's account, as in `arn:aws:iam::1`. */
export const functionRoles = (iam: string, { stage, region }: { stage: string; region: string }): string[] =>
  CLUSTER_FUNCTIONS.map((name) => `${iam}:role/${roleName(stage, region, name)}`);

export const eksArnOf = (given: string): string => parseInput(eksArn, given, '--eks');

function accessEntryCommand(clusterArn: string, role: string): string {
  const { clusterName, principalArn, type, kubernetesGroups } = eksAccessEntry(clusterArn, role);
  const flags = {
    '--region': eksClusterOf(clusterArn).region,
    '--cluster-name': clusterName,
    '--principal-arn': principalArn,
    '--type': type,
    '--kubernetes-groups': kubernetesGroups,
  };
  return shellCommand('aws', 'eks', 'create-access-entry', ...Object.entries(flags).flat(2));
}

function eks(given: string, options: IdentityOptions): Identity {
  if (options.account !== undefined) throw new InputError('with --eks, --account is for --role-template only');
  const arn = eksArnOf(given);
  const [, partition, , , account] = arn.split(':');
  const role = roleArnOf(options.roleArn);
  // Without a role to assume, the stack is in the cluster's account.
  const roles = role === undefined ? functionRoles(`arn:${partition}:iam::${account}`, stackOf(options)) : [role];
  const accessEntries = roles.map((each) => ({
    input: eksAccessEntry(arn, each),
    command: accessEntryCommand(arn, each),
  }));
  const steps = ['Apply this, then create the access entries:', ...accessEntries.map(({ command }) => `  ${command}`)];
  return { subject: EKS_GROUP, manifests: [], steps, accessEntries };
}

function bySecret(options: IdentityOptions): Identity {
  const { subject, manifests } = serviceAccountIn(options.namespace);
  const token = tokenSecret(subject);
  const prefix = secretPrefix(parseInput(stageName, options.stage, '--stage'));
  const steps = [
    `Apply this, then copy the token and CA of the Secret ${subject.namespace}/${token.metadata.name} into Secrets Manager,`,
    `as ${prefix}CLUSTER: {"server": "https://...", "ca": "...", "token": "..."}`,
  ];
  return { subject, manifests: [...manifests, token], steps };
}

async function worker(name: string, options: IdentityOptions, { config, settings }: LoadedConfig): Promise<Identity> {
  const cluster = parseInput(clusterName, name, '--worker');
  if (!config.workers.includes(cluster)) {
    throw new InputError(
      `${cluster} is not among \`workers\` in the settings; add it there and deploy, to get its queues`,
    );
  }
  const stack = {
    account: requiredFlag(awsAccount, options.account, '--account', "the stack's account"),
    ...stackOf(options),
  };
  const role = roleArnOf(options.roleArn);
  const { subject, manifests } = serviceAccountIn(options.namespace, role ? { [IRSA_ANNOTATION]: role } : undefined);
  const policy = workerPolicyName(stack.stage, stack.region, cluster);
  const steps = role
    ? [`Attach the IAM policy ${policy} to ${role}.`]
    : [
        `Give the worker an AWS identity that has the IAM policy ${policy}:`,
        `by EKS Pod Identity for ${subject.namespace}/${subject.name}, or by variables in the Secret ${subject.namespace}/${CREDENTIALS_SECRET}.`,
      ];
  const setup = { cluster, image: imageOf(options), bundle: await codeOf('worker'), subject, stack, settings };
  return { subject, manifests: [...manifests, ...workerManifests(setup)], steps };
}

export async function identityOf(options: IdentityOptions, loaded: LoadedConfig): Promise<Identity> {
  if (options.eks !== undefined) return eks(options.eks, options);
  if (options.worker !== undefined) return worker(options.worker, options, loaded);
  if (options.serviceAccount) return bySecret(options);
  throw new InputError('say how the cluster is reached: --eks ARN, --service-account or --worker NAME');
}
