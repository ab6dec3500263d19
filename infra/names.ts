import { createHash } from 'node:crypto';
import * as z from 'zod/mini';
import type { FunctionName } from '../shared/runtime/stack.ts';

export const DEFAULT_STAGE = 'prod';

export const stageName = z.string().check(
  z.trim(),
  z.toLowerCase(),
  z.regex(/^[a-z0-9]([a-z0-9-]{0,62}[a-z0-9])?$/, 'expected up to 64 letters, digits and inner hyphens'),
  z.refine((stage) => !stage.includes('--'), 'expected no two hyphens in a row, which CloudTrail refuses'),
);

/** SQS allows 80 characters, and the reports queue of a worker with the longest name adds 48. */
const LONGEST_PREFIX = 32;

/** The CloudFormation stack, and the value of the metrics' one dimension. */
export const stackName = (stage: string): string => `kubenudge-${stage}`;

/** The prefix of every name in a stack: the stack's name, or if that is long, its start and a hash. */
export function namePrefix(stage: string): string {
  const name = stackName(stage);
  if (name.length <= LONGEST_PREFIX) return name;
  const hash = createHash('sha256').update(stage).digest('hex').slice(0, 6);
  // It also names the members' trail, which may not have two hyphens in a row.
  const start = name.slice(0, LONGEST_PREFIX - hash.length - 1).replace(/-$/, '');
  return `${start}-${hash}`;
}

export const functionName = (stage: string, name: FunctionName): string => `${namePrefix(stage)}-${name}`;

/** IAM is global, so the name includes the region. It is fixed because clusters and other accounts refer to it. */
export const roleName = (stage: string, region: string, name: FunctionName): string =>
  `${namePrefix(stage)}-${region}-${name}`;

/** The functions whose roles a cluster has to let in. */
export const CLUSTER_FUNCTIONS = ['nudge', 'discover', 'admin'] as const satisfies readonly FunctionName[];

/** The managed policy that holds all that a cluster's worker may do. */
export const workerPolicyName = (stage: string, region: string, cluster: string): string =>
  `${namePrefix(stage)}-${region}-worker-${cluster}`;

/** The managed policy to hand to whoever may run the commands that only read. */
export const readerPolicyName = (stage: string, region: string): string => `${namePrefix(stage)}-${region}-read-only`;

/** The bus to which other accounts and regions forward their events. */
export const busName = (stage: string): string => namePrefix(stage);

/** The prefix of the names of the secrets that hold clusters' credentials. */
export const secretPrefix = (stage: string): string => `kubenudge/${stage}/`;

/** The prefix of the names of the roles, in any account, that may be assumed to reach a cluster. */
export const CLUSTER_ROLE_PREFIX = 'kubenudge-cluster-';
