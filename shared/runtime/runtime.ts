import { readFileSync } from 'node:fs';
import type { AwsCredentialIdentity, AwsCredentialIdentityProvider, Logger } from '@smithy/types';
import { type Clock, SECOND, systemClock } from '../clock.ts';
import { type Config, configSchema } from '../config/schema.ts';
import { parseInput } from '../errors.ts';
import { text } from '../fields.ts';
import type { ClusterAccess } from '../model/connection.ts';
import { powertoolsTelemetry } from './powertools.ts';
import { type Environment, environment, SETTINGS_FILE } from './stack.ts';
import type { FunctionTelemetry } from './telemetry.ts';

export type AwsService = 'dynamodb' | 'sqs' | 'lambda' | 'eks' | 'sts' | 'secretsmanager' | 'events' | 'cloudtrail';

/** What an SDK client is constructed with. */
export interface AwsSettings {
  readonly region?: string;
  readonly endpoint?: string;
  readonly credentials?: AwsCredentialIdentity | AwsCredentialIdentityProvider;
  readonly logger?: Logger;
  readonly requestHandler?: { connectionTimeout: number; requestTimeout: number; throwOnRequestTimeout: boolean };
}

/** All that a function takes from its surroundings. Lambda and the local stack differ in nothing else. */
export interface Runtime {
  readonly config: Config;
  readonly environment: Environment;
  /**
   * The stack's own region. It tells the AWS partition, and so the region in which global services report their events.
   */
  readonly region: string;
  readonly clock: Clock;
  readonly telemetry: FunctionTelemetry;
  aws(service: AwsService): AwsSettings;
  /** Where to read the signing keys that a cloud publishes at `url`. The local stack gives its own. */
  signingKeysAt(url: string): string;
  /**
   * Aborts when the local stack shuts down, so that a drain does not go on for the rest of its invocation. Lambda has
   * none.
   */
  readonly stopping?: AbortSignal;
  /** Only the local stack has a kubeconfig. */
  readonly kubeconfig?: (context: string) => ClusterAccess;
}

/** The stack's account, and what all its names begin with. The URL of each of its queues holds both. */
export function placeOf({ KUBENUDGE_QUEUE_PREFIX }: Environment): { account: string; prefix: string } {
  const [account = '', prefix = ''] = KUBENUDGE_QUEUE_PREFIX.replace(/-$/, '').split('/').slice(-2);
  return { account, prefix };
}

/** The SDK would wait on a silent connection for ever; this way it retries while the invocation still has time. */
const requestHandler = { connectionTimeout: 2 * SECOND, requestTimeout: 5 * SECOND, throwOnRequestTimeout: true };

/** The runtime of the deployed function whose entry module is at `entryUrl`. */
export function lambdaRuntime(entryUrl: string): Runtime {
  const variables = parseInput(environment, process.env, 'the environment');
  const settings: unknown = JSON.parse(readFileSync(new URL(SETTINGS_FILE, entryUrl), 'utf8'));
  return {
    config: parseInput(configSchema, settings, SETTINGS_FILE),
    environment: variables,
    region: parseInput(text, process.env.AWS_REGION, 'AWS_REGION'),
    clock: systemClock,
    telemetry: powertoolsTelemetry(variables.KUBENUDGE_STACK),
    aws: () => ({ requestHandler }),
    signingKeysAt: (url) => url,
  };
}
