/** What the functions that a cloud posts its events to have in common. */
import * as z from 'zod/mini';
import { messageOf } from '../errors.ts';
import type { Telemetry } from './telemetry.ts';

/** What a Lambda Function URL passes on. Header names arrive in lower case. */
const urlRequest = z.object({
  requestContext: z.object({ http: z.object({ method: z.string() }) }),
  headers: z.record(z.string(), z.string()),
  body: z._default(z.string(), ''),
  isBase64Encoded: z.optional(z.boolean()),
});

export interface Request {
  readonly method: string;
  readonly headers: Readonly<Record<string, string>>;
  readonly bytes: Buffer;
}

export const urlReply = z.object({
  statusCode: z.number(),
  headers: z.record(z.string(), z.string()),
  body: z.string(),
});

export type Reply = z.infer<typeof urlReply>;

export const reply = (statusCode: number, body: object, headers: Reply['headers'] = {}): Reply => ({
  statusCode,
  headers: { 'content-type': 'application/json', ...headers },
  body: JSON.stringify(body),
});

export function refusal(telemetry: Telemetry, status: number, reason: string): Reply {
  telemetry.log('warn', 'request refused', { status, reason });
  return reply(status, { error: reason });
}

/**
 * Answers a Function URL's requests. Every fault on this side is a 503, after which the cloud sends its events again.
 * Lambda takes such an invocation for a success, so it is counted for the `failing-messages` alarm.
 */
export const serveUrl =
  (telemetry: Telemetry, methods: readonly string[], answer: (request: Request) => Promise<Reply>) =>
  async (event: unknown): Promise<Reply> => {
    const withAllow = (given: Reply): Reply => ({ ...given, headers: { allow: methods.join(', '), ...given.headers } });
    try {
      const { requestContext, headers, body, isBase64Encoded } = urlRequest.parse(event);
      const { method } = requestContext.http;
      if (!methods.includes(method)) return withAllow(refusal(telemetry, 405, 'expected POST'));
      return withAllow(
        await answer({ method, headers, bytes: Buffer.from(body, isBase64Encoded ? 'base64' : 'utf8') }),
      );
    } catch (error) {
      telemetry.log('error', 'request failed', { error: messageOf(error) });
      telemetry.count('message.failed');
      return withAllow(reply(503, { error: 'try again' }));
    }
  };
