/** `clusters manifests --role-template`: the role for an EKS cluster in another account. */
import { stringify } from 'yaml';
import { type IamRole, iamRoleCloudFormation, iamRoleTerraform } from '../../../infra/cluster/iam-role.ts';
import { CLUSTER_ROLE_PREFIX } from '../../../infra/names.ts';
import type { Config } from '../../../shared/config/schema.ts';
import { InputError } from '../../../shared/errors.ts';
import { awsAccount } from '../../../shared/fields.ts';
import { fitsGlob } from '../../../shared/glob.ts';
import { eksClusterOf } from '../../../shared/model/connection.ts';
import { eksArnOf, functionRoles, type IdentityOptions, requiredFlag, stackOf } from '../../manifests/identity.ts';
import { print, printJson, warn } from '../../output.ts';

export const ROLE_FORMATS = ['cloudformation', 'terraform'] as const;

export interface RoleOptions extends IdentityOptions {
  readonly roleTemplate?: (typeof ROLE_FORMATS)[number];
  readonly json?: boolean;
}

const LONGEST_ROLE_NAME = 64;
const PATH_AND_NAME = /^(?<path>\/(?:[\w+=,.@-]+\/)*)(?<name>[\w+=,.@-]{1,64})$/;

function roleOf(options: RoleOptions): IamRole & { readonly arn: string } {
  if (options.eks === undefined) throw new InputError('give --eks: the cluster that the role is for');
  const clusterArn = eksArnOf(options.eks);
  const [, partition, , , clusterAccount] = clusterArn.split(':');
  const account = requiredFlag(awsAccount, options.account, '--account', "the stack's account, which the role trusts");

  const prefix = `arn:${partition}:iam::${clusterAccount}:role`;
  const defaultName = (CLUSTER_ROLE_PREFIX + eksClusterOf(clusterArn).name).slice(0, LONGEST_ROLE_NAME);
  const arn = options.roleArn?.trim() ?? `${prefix}/${defaultName}`;
  const { path, name } = (arn.startsWith(prefix) && PATH_AND_NAME.exec(arn.slice(prefix.length))?.groups) || {};
  if (path === undefined || name === undefined)
    throw new InputError(
      `--role-arn is not valid: expected a role in the cluster's account, as in ${prefix}/${defaultName}`,
    );
  return {
    arn,
    path,
    name,
    clusterArn,
    stackAccount: `arn:${partition}:iam::${account}:root`,
    functionRoles: functionRoles(`arn:${partition}:iam::${account}`, stackOf(options)),
  };
}

export async function printRoleTemplate(options: RoleOptions, { stack }: Config): Promise<void> {
  if (options.json && options.roleTemplate === 'terraform')
    throw new InputError('--json goes with --role-template cloudformation only');
  const role = roleOf(options);
  const assumable = stack.clusterRoleArns.length > 0 ? stack.clusterRoleArns : [`*:role/${CLUSTER_ROLE_PREFIX}*`];
  if (!assumable.some((pattern) => fitsGlob(pattern, role.arn)))
    warn(`the stack may not assume ${role.arn}; add it to stack.clusterRoleArns and deploy`);

  if (options.json) return printJson(iamRoleCloudFormation(role));
  const { stage, region } = stackOf(options);
  const steps = [
    `# Apply this in the cluster's account and in ${eksClusterOf(role.clusterArn).region}. Then connect the cluster:`,
    `#   kubenudge connect NAME --eks ${role.clusterArn} --role-arn ${role.arn} --stage ${stage} --region ${region}`,
  ];
  const template =
    options.roleTemplate === 'terraform'
      ? iamRoleTerraform(role)
      : stringify(iamRoleCloudFormation(role), { version: '1.1', aliasDuplicateObjects: false, lineWidth: 0 });
  return print([...steps, template.trimEnd()].join('\n'));
}
