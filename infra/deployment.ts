import { cloudOfAccount, HOME } from '../shared/clouds/index.ts';
import { WEBHOOKS } from '../shared/config/clouds.ts';
import type { Config } from '../shared/config/schema.ts';
import type { FunctionName } from '../shared/runtime/stack.ts';

/** All that decides what a stack holds. */
export interface Deployment {
  readonly stage: string;
  readonly region: string;
  readonly config: Config;
}

const CORE_FUNCTIONS = ['route', 'nudge', 'discover', 'admin', 'reader'] as const;

/** Every function that a stack can have. */
export const FUNCTIONS: readonly FunctionName[] = [...CORE_FUNCTIONS, 'report', ...WEBHOOKS];

/** A stack has `report` and each webhook only if its settings call for them. */
export const functionsOf = (config: Config): FunctionName[] => [
  ...CORE_FUNCTIONS,
  ...(config.workers.length > 0 ? (['report'] as const) : []),
  ...WEBHOOKS.filter((name) => config[name]),
];

/** The AWS accounts among `accounts`, which can also hold those of other clouds. */
export const awsAccountsOf = ({ accounts }: Config): string[] =>
  [...new Set(accounts)].filter((id) => cloudOfAccount(id) === HOME);

export const notificationTopicOf = ({ notifications }: Config): string | undefined =>
  typeof notifications === 'object' ? notifications.topicArn : undefined;
