import { parseJson } from '../../shared/json.ts';
import { LIMITS } from '../../shared/limits.ts';
import type { Queues } from '../../shared/queues/queues.ts';
import { type Reply, type Request, refusal, reply, serveUrl } from '../../shared/runtime/function-url.ts';
import type { Telemetry } from '../../shared/runtime/telemetry.ts';
import { messageFor, validationRequest } from './events.ts';
import type { SecretCheck } from './secret.ts';

export const SECRET_HEADER = 'x-kubenudge-secret';

interface Dependencies {
  readonly isSecret: SecretCheck;
  readonly queues: Queues;
  readonly telemetry: Telemetry;
}

/**
 * Event Grid gives an event up after 400, 401, 403 and 413, and retries any other failure for a day. So those four
 * answer only what a retry cannot mend, and every fault on this side is a 503.
 */
export function createWebhook({ isSecret, queues, telemetry }: Dependencies): (event: unknown) => Promise<Reply> {
  const refuse = (status: number, reason: string): Reply => refusal(telemetry, status, reason);

  async function answer({ method, headers, bytes }: Request): Promise<Reply> {
    if (bytes.length > LIMITS.requestBytes) return refuse(413, `the body is over ${LIMITS.requestBytes} bytes`);

    // Azure does not promise custom headers on a handshake, so one may come without the secret. It grants nothing.
    const secret = headers[SECRET_HEADER];
    if (secret !== undefined && !(await isSecret(secret))) return refuse(401, `${SECRET_HEADER} is wrong`);
    if (method === 'OPTIONS') return reply(200, {}, { 'webhook-allowed-origin': '*', 'webhook-allowed-rate': '*' });
    const validating = headers['aeg-event-type']?.toLowerCase() === 'subscriptionvalidation';
    if (secret === undefined && !validating) return refuse(401, `${SECRET_HEADER} is missing`);

    const content = parseJson(new TextDecoder().decode(bytes));
    if (content === undefined) return refuse(400, 'the body is not JSON');
    return validating ? validate(content) : enqueue([content].flat());
  }

  function validate(content: unknown): Reply {
    const request = validationRequest.safeParse(content);
    if (!request.success) return refuse(400, 'expected one subscription validation event');
    return reply(200, { validationResponse: request.data[0].data.validationCode });
  }

  /** Event Grid settles a batch as a whole, so refusing it for one bad event would lose the good ones. */
  async function enqueue(events: readonly unknown[]): Promise<Reply> {
    const bodies = events.flatMap((event) => messageFor(event) ?? []);
    const counts = { queued: bodies.length, invalid: events.length - bodies.length };
    await queues.send(
      'events',
      bodies.map((body) => ({ body, group: 'azure' })),
    );
    for (let left = counts.invalid; left > 0; left--) telemetry.count('event.invalid');
    if (counts.queued === 0 && counts.invalid > 0) return refuse(400, 'expected Azure events');
    telemetry.log(counts.invalid > 0 ? 'warn' : 'info', 'events queued', counts);
    return reply(202, counts);
  }

  return serveUrl(telemetry, ['POST', 'OPTIONS'], answer);
}
