import { randomUUID } from 'node:crypto';
import { once } from 'es-toolkit';
import { exportJWK, generateKeyPair, type JSONWebKeySet, type JWTPayload, SignJWT } from 'jose';
import { type Clock, HOUR, SECOND } from '../../shared/clock.ts';

/** Signs tokens in place of a cloud, so that the local stack trusts no key but its own. */
export interface LocalIssuer {
  keys(): Promise<JSONWebKeySet>;
  /** A token that lasts an hour, unless the claims say otherwise. */
  sign(claims: JWTPayload): Promise<string>;
}

export function createIssuer(clock: Pick<Clock, 'now'>, kid: string = randomUUID()): LocalIssuer {
  const header = { alg: 'RS256', kid };
  // Making an RSA key takes a while, and most local stacks never need one.
  const pair = once(() => generateKeyPair(header.alg));
  return {
    keys: async () => ({ keys: [{ ...(await exportJWK((await pair()).publicKey)), ...header, use: 'sig' }] }),
    async sign(claims) {
      const iat = Math.floor(clock.now() / SECOND);
      const token = new SignJWT({ iat, exp: iat + HOUR / SECOND, ...claims });
      return token.setProtectedHeader(header).sign((await pair()).privateKey);
    },
  };
}
