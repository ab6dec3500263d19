/** Which AWS account and role a ProviderConfig leads to. */
import { textAt, valueAt } from '../../json.ts';
import type { KubeObject } from '../../model/target.ts';
import type { ProviderConfigs } from '../cloud.ts';
import { isAwsAccount, parseArn } from './arn.ts';

/** Where the first role stands, for each source of credentials that names one. A provider ignores the others' fields. */
const ROLE_BY_SOURCE = new Map([
  ['WebIdentity', 'credentials.webIdentity.roleARN'],
  ['Upbound', 'credentials.upbound.webIdentity.roleARN'],
  ['InjectedIdentity', 'assumeRoleWithWebIdentity.roleARN'],
]);

/** The role that the provider assumes last, and so makes its calls with. */
function lastRoleOf({ spec }: KubeObject): string | undefined {
  const chain = valueAt(spec, 'assumeRoleChain');
  if (Array.isArray(chain) && chain.length > 0) return textAt(chain.at(-1), 'roleARN');
  const first = ROLE_BY_SOURCE.get(textAt(spec, 'credentials.source') ?? '');
  return textAt(spec, 'assumeRole.roleARN') ?? textAt(spec, 'assumeRoleARN') ?? (first && textAt(spec, first));
}

const ROLE_ARN = /^arn:aws[a-z-]*:iam::\d{12}:role\/[\w+=,.@/-]{1,576}$/;

export const PROVIDER_CONFIGS: ProviderConfigs = {
  // provider-upjet-aws's groups for cluster-scoped and for namespaced objects, and provider-aws's.
  groups: ['aws.upbound.io', 'aws.m.upbound.io', 'aws.crossplane.io'],
  accountOf: (config) => [parseArn(lastRoleOf(config) ?? '')?.account ?? ''].find(isAwsAccount),
  verb: 'assumes a role in',
  principalOf: (config) => [lastRoleOf(config) ?? ''].find((role) => ROLE_ARN.test(role)),
};
