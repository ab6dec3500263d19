/** Checks the OpenID Connect token that Pub/Sub sends with each push. */
import { createRemoteJWKSet, errors, jwtVerify } from 'jose';
import { type Clock, MINUTE, SECOND } from '../../shared/clock.ts';

export const GOOGLE_KEYS = 'https://www.googleapis.com/oauth2/v3/certs';

/** Google's own library accepts both spellings, and allows the clocks to differ by this much. */
const ISSUERS = ['https://accounts.google.com', 'accounts.google.com'];
const CLOCK_SKEW = 5 * MINUTE;

/** These say that the token is at fault. Any other error means that the keys are out of reach. */
const TOKEN_FAULTS = [
  errors.JOSEAlgNotAllowed,
  errors.JOSENotSupported,
  errors.JWKSMultipleMatchingKeys,
  errors.JWKSNoMatchingKey,
  errors.JWSInvalid,
  errors.JWSSignatureVerificationFailed,
  errors.JWTClaimValidationFailed,
  errors.JWTExpired,
  errors.JWTInvalid,
];

interface Expected {
  readonly keysUrl: string;
  readonly audience: string;
  readonly serviceAccount: string;
}

/** Says what is wrong with a token, or nothing if it is the service account's. It rejects if it cannot tell. */
export type TokenCheck = (token: string) => Promise<string | undefined>;

export function createTokenCheck(
  { keysUrl, audience, serviceAccount }: Expected,
  clock: Pick<Clock, 'now'>,
): TokenCheck {
  // The keys are kept for ten minutes. An unknown key has them read again, but at most every 30 seconds, whoever asks.
  const keys = createRemoteJWKSet(new URL(keysUrl));
  return async (token) => {
    try {
      const { payload } = await jwtVerify(token, keys, {
        algorithms: ['RS256'],
        issuer: ISSUERS,
        audience,
        requiredClaims: ['exp'],
        clockTolerance: CLOCK_SKEW / SECOND,
        currentDate: new Date(clock.now()),
      });
      // Anyone can have Google sign a token for any audience, so it is the e-mail that says who sent it.
      if (payload.email !== serviceAccount) return 'its e-mail is not google.serviceAccount';
      return payload.email_verified === true ? undefined : 'its e-mail is not verified';
    } catch (error) {
      // Some of the library's messages quote the token's header, which a stranger chooses.
      if (error instanceof errors.JWTClaimValidationFailed) return `its ${error.claim} claim is wrong`;
      const fault = TOKEN_FAULTS.find((each) => error instanceof each);
      if (fault) return fault.code;
      throw error;
    }
  };
}
