import type { Queues } from '../../shared/queues/queues.ts';
import { type Reply, refusal, reply, serveUrl } from '../../shared/runtime/function-url.ts';
import type { Telemetry } from '../../shared/runtime/telemetry.ts';
import { messageFor } from './push.ts';
import type { TokenCheck } from './token.ts';

interface Dependencies {
  readonly faultOf: TokenCheck;
  readonly queues: Queues;
  readonly telemetry: Telemetry;
}

/**
 * Pub/Sub retries every refusal for a week, a 400 included, and slows the whole subscription while it does. So a push
 * that no retry can mend is set aside and acknowledged. One with a wrong token is refused, and is therefore not lost
 * if it is the settings that are wrong.
 */
export const createWebhook = ({ faultOf, queues, telemetry }: Dependencies): ((event: unknown) => Promise<Reply>) =>
  serveUrl(telemetry, ['POST'], async ({ headers, bytes }) => {
    const token = /^Bearer +(\S+)$/i.exec(headers.authorization?.trim() ?? '')?.[1];
    if (token === undefined) return refusal(telemetry, 401, 'the bearer token is missing');
    const fault = await faultOf(token);
    if (fault) return refusal(telemetry, 401, `the token is refused: ${fault}`);

    const message = messageFor(bytes);
    if (typeof message === 'string') {
      await queues.send('events', [{ body: message, group: 'google' }]);
      return reply(202, { queued: 1, invalid: 0 });
    }
    await queues.send('events-dead', [{ body: JSON.stringify(message) }]);
    telemetry.count('event.invalid');
    telemetry.log('warn', 'push set aside', { ...message });
    return reply(202, { queued: 0, invalid: 1 });
  });
