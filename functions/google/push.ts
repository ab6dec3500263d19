import * as z from 'zod/mini';
import { reduceEntry } from '../../shared/clouds/google/entry.ts';
import { parseJson } from '../../shared/json.ts';
import { LIMITS } from '../../shared/limits.ts';

/** Pub/Sub's envelope. A subscription that unwraps its messages sends only their data. */
const envelope = z.object({
  message: z.object({
    data: z._default(z.string(), ''),
    messageId: z.catch(z.optional(z.string().check(z.regex(/^\d{1,32}$/))), undefined),
  }),
});

/** What is kept of a push that holds no usable log entry. The content is left out, since it may be secret. */
export interface Junk {
  readonly reason: 'too-large' | 'not-json' | 'not-a-log-entry';
  readonly bytes: number;
  /** Pub/Sub's id of the message. `redrive --dry-run` shows it. */
  readonly id?: string;
}

const jsonIn = (bytes: Buffer): unknown => parseJson(new TextDecoder().decode(bytes));

/**
 * The message for the events queue: the log entry with only the fields that `route` reads. So no request's body is
 * stored, and nothing sent here can pass for another cloud's event.
 */
export function messageFor(bytes: Buffer): string | Junk {
  if (bytes.length > LIMITS.requestBytes) return { reason: 'too-large', bytes: bytes.length };
  const content = jsonIn(bytes);
  const message = envelope.safeParse(content).data?.message;
  const junk = (reason: Junk['reason']): Junk => ({ reason, bytes: bytes.length, id: message?.messageId });

  const whole = message ? jsonIn(Buffer.from(message.data, 'base64')) : content;
  if (whole === undefined) return junk('not-json');
  const entry = reduceEntry(whole);
  if (entry === undefined) return junk('not-a-log-entry');
  const body = JSON.stringify(entry);
  return Buffer.byteLength(body) <= LIMITS.eventBytes ? body : junk('too-large');
}
