import { GetSecretValueCommand, SecretsManagerClient } from '@aws-sdk/client-secrets-manager';
import * as z from 'zod/mini';
import { MINUTE } from '../clock.ts';
import { InputError, parseInput } from '../errors.ts';
import { text } from '../fields.ts';
import { parseJson } from '../json.ts';
import type { ClusterAccess, Credentials } from '../model/connection.ts';
import type { Runtime } from '../runtime/runtime.ts';
import { cachedAccess, credentialStep } from './cached-access.ts';

/** The secret is read again this often to pick up a new address or CA. A refused token has it read again at once. */
const READ_AGAIN = 5 * MINUTE;

const CERTIFICATE = /-----BEGIN CERTIFICATE-----([\w+/=\s]+)-----END CERTIFICATE-----/g;

/**
 * The certificates in PEM text, or in its base64 as a kubeconfig holds it. They are laid out afresh, because the
 * console's key/value editor turns line breaks into spaces and shells leave them as a literal `\n`.
 */
function certificatesIn(value: string): string {
  const pem = value.includes('-----') ? value.replace(/\\[rn]/g, '\n') : Buffer.from(value, 'base64').toString();
  return [...pem.matchAll(CERTIFICATE)]
    .map(([, body = '']) => body.replace(/\s/g, '').replace(/.{1,64}/g, '$&\n'))
    .map((lines) => `-----BEGIN CERTIFICATE-----\n${lines}-----END CERTIFICATE-----\n`)
    .join('');
}

const clusterSecret = z.object({
  server: z.url({ protocol: /^https$/, error: 'expected an https:// URL' }),
  /** Left out for a server whose certificate comes from a public authority. */
  ca: z.optional(
    z.pipe(z.pipe(text, z.transform(certificatesIn)), z.string().check(z.minLength(1, 'expected PEM or its base64'))),
  ),
  token: text.check(z.regex(/^[!-~]*$/, 'expected one word of printable ASCII')),
});

/** Reads the value of a cluster's secret. No message quotes any of it. */
export function parseClusterSecret(value: string): Credentials {
  const json = parseJson(value.trim());
  if (json === undefined) throw new InputError('its value is not JSON; expected an object with server, ca and token');
  return parseInput(clusterSecret, json, 'its value');
}

/** An ARN says which region a secret is in. A name does not. */
export const regionOfSecret = (secretId: string): string | undefined =>
  /^arn:[^:]+:secretsmanager:([^:]+):/.exec(secretId)?.[1];

/** Access through one Secrets Manager secret, named or given by ARN, that holds `server`, `ca` and `token`. */
export function secretAccess(secretId: string, runtime: Pick<Runtime, 'aws' | 'clock'>): ClusterAccess {
  const region = regionOfSecret(secretId);
  return cachedAccess(runtime.clock, async () => {
    const secrets = new SecretsManagerClient({ ...runtime.aws('secretsmanager'), ...(region && { region }) });
    const value = await credentialStep(`reading the secret ${secretId}`, async () => {
      const { SecretString, SecretBinary } = await secrets.send(new GetSecretValueCommand({ SecretId: secretId }));
      return parseClusterSecret(SecretString ?? new TextDecoder().decode(SecretBinary));
    }).finally(() => secrets.destroy());
    return { value, until: runtime.clock.now() + READ_AGAIN };
  });
}
