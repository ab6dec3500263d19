import { isAwsAccount } from '../../shared/clouds/aws/arn.ts';
import type { Config } from '../../shared/config/schema.ts';
import type { FunctionName } from '../../shared/runtime/stack.ts';

/** All that decides what a stack holds. */
export interface Deployment {
  readonly stage: string;
  readonly region: string;
  readonly config: Config;
}

const CORE_FUNCTIONS = ['route', 'nudge', 'discover', 'admin', 'reader'] as const;

/** Every function that a stack can have. */
export const FUNCTIONS: readonly FunctionName[] = [...CORE_FUNCTIONS, 'report', 'azure'];

/** The functions that a stack has only because its settings call for them. */
export const optionalFunctionsOf = ({ workers, azure }: Config): FunctionName[] => [
  ...(workers.length > 0 ? (['report'] as const) : []),
  ...(azure ? (['azure'] as const) : []),
];

export const functionsOf = (config: Config): FunctionName[] => [...CORE_FUNCTIONS, ...optionalFunctionsOf(config)];

/** The AWS accounts among `accounts`, which can also hold Azure subscriptions. */
export const awsAccountsOf = ({ accounts }: Config): string[] => [...new Set(accounts)].filter(isAwsAccount);

export const notificationTopicOf = ({ notifications }: Config): string | undefined =>
  typeof notifications === 'object' ? notifications.topicArn : undefined;
