import { readFile } from 'node:fs/promises';
import { isIPv6 } from 'node:net';
import { join } from 'node:path';
import { MINUTE, systemClock } from '../clock.ts';
import { InputError } from '../errors.ts';
import type { ClusterAccess } from '../model/connection.ts';
import { cachedAccess, credentialStep } from './cached-access.ts';

export const SERVICE_ACCOUNT_FOLDER = '/var/run/secrets/kubernetes.io/serviceaccount';

/** The kubelet rotates the token. */
const READ_AGAIN = MINUTE;

/** Access as the pod's service account. `root` is where the pod's file system starts. */
export function inClusterAccess(root = ''): ClusterAccess {
  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port = '443' } = process.env;
  if (!host) throw new InputError('this is not a pod (KUBERNETES_SERVICE_HOST is not set); give a kubeconfig instead');
  const server = `https://${isIPv6(host) ? `[${host}]` : host}:${port}`;
  const read = (file: string): Promise<string> => readFile(join(root, SERVICE_ACCOUNT_FOLDER, file), 'utf8');
  return cachedAccess(systemClock, () =>
    credentialStep("reading the service account's token", async () => ({
      value: { server, ca: await read('ca.crt'), token: (await read('token')).trim() },
      until: systemClock.now() + READ_AGAIN,
    })),
  );
}
