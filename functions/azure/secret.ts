import { createHash, timingSafeEqual } from 'node:crypto';
import { type Clock, MINUTE, SECOND } from '../../shared/clock.ts';
import { InputError } from '../../shared/errors.ts';

/** How long a value that was taken out of the secret may still be accepted. */
const TRUST_FOR = 5 * MINUTE;

/** An unknown value may have just been added, so the secret is read again, unless it was read this recently. */
const REREAD_AFTER = 10 * SECOND;

const SHORTEST = 16;

/** Digests all have the same length, so the time that a comparison takes does not reveal the secret's length. */
const digest = (value: string): Buffer => createHash('sha256').update(value).digest();

export type SecretCheck = (presented: string) => Promise<boolean>;

/** The secret holds one value or, while it is being rotated, several with white space between. Each is accepted. */
export function createSecretCheck(readSecret: () => Promise<string>, clock: Pick<Clock, 'now'>): SecretCheck {
  let known = { digests: [] as Buffer[], readAt: Number.NEGATIVE_INFINITY };
  const isKnown = (presented: Buffer) => known.digests.some((accepted) => timingSafeEqual(accepted, presented));
  let failure: { readonly error: unknown; readonly at: number } | undefined;

  /** The URL is public, so a read that has failed is not repeated for every request either. */
  async function read(now: number): Promise<void> {
    if (failure && now - failure.at < REREAD_AFTER) throw failure.error;
    try {
      known = { digests: valuesOf(await readSecret()).map(digest), readAt: now };
    } catch (error) {
      failure = { error, at: now };
      throw error;
    }
  }

  return async (value) => {
    const presented = digest(value.trim());
    const now = clock.now();
    if (now - known.readAt >= (isKnown(presented) ? TRUST_FOR : REREAD_AFTER)) await read(now);
    return isKnown(presented);
  };
}

function valuesOf(secret: string): string[] {
  const values = secret.trim().split(/\s+/);
  // The console stores key-value pairs as JSON unless told otherwise, and the names in that are no secret.
  if (values.some((value) => value.length < SHORTEST || value.startsWith('{')))
    throw new InputError(`azure.secretId must hold plain text, each value of at least ${SHORTEST} characters`);
  return values;
}
