import { GetSecretValueCommand, SecretsManagerClient } from '@aws-sdk/client-secrets-manager';
import { InputError } from '../../shared/errors.ts';
import type { Reply } from '../../shared/runtime/function-url.ts';
import { type Handler, lambdaHandler } from '../../shared/runtime/lambda.ts';
import { stackQueues } from '../../shared/runtime/ports.ts';
import type { Runtime } from '../../shared/runtime/runtime.ts';
import { createSecretCheck } from './secret.ts';
import { createWebhook } from './webhook.ts';

export function createHandler(runtime: Runtime): Handler<Reply> {
  const { config, clock, telemetry } = runtime;
  if (!config.azure) throw new InputError('the azure function needs azure.secretId in kubenudge.yaml');
  const secrets = new SecretsManagerClient(runtime.aws('secretsmanager'));
  const SecretId = config.azure.secretId;
  const readSecret = async () => (await secrets.send(new GetSecretValueCommand({ SecretId }))).SecretString ?? '';
  const isSecret = createSecretCheck(readSecret, clock);
  return lambdaHandler(runtime, createWebhook({ isSecret, queues: stackQueues(runtime), telemetry }));
}
