import { InputError } from '../../shared/errors.ts';
import type { Reply } from '../../shared/runtime/function-url.ts';
import { type Handler, lambdaHandler } from '../../shared/runtime/lambda.ts';
import { stackQueues } from '../../shared/runtime/ports.ts';
import type { Runtime } from '../../shared/runtime/runtime.ts';
import { createTokenCheck, GOOGLE_KEYS } from './token.ts';
import { createWebhook } from './webhook.ts';

export function createHandler(runtime: Runtime): Handler<Reply> {
  const { config, clock, environment, telemetry } = runtime;
  if (!config.google) throw new InputError('the google function needs google.serviceAccount in kubenudge.yaml');
  const expected = {
    keysUrl: runtime.signingKeysAt(GOOGLE_KEYS),
    audience: environment.KUBENUDGE_STACK,
    serviceAccount: config.google.serviceAccount,
  };
  const faultOf = createTokenCheck(expected, clock);
  return lambdaHandler(runtime, createWebhook({ faultOf, queues: stackQueues(runtime), telemetry }));
}
