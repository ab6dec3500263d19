import { readFileSync } from 'node:fs';
import type { RequestOptions } from 'node:https';
import { MINUTE, systemClock } from '../clock.ts';
import { textAt } from '../json.ts';
import type { ClusterAccess, Credentials } from '../model/connection.ts';
import { cachedAccess, credentialStep, type Expiring } from './cached-access.ts';
import { runPlugin } from './exec-plugin.ts';
import {
  type Context,
  contextNames,
  currentContext,
  loadKubeconfig,
  selectContext,
  type UserEntry,
} from './kubeconfig-file.ts';
import { proxyOf, tunnelTo } from './proxy.ts';

/** A token or certificate in a file is read again this often, since something else may rotate it. */
const READ_AGAIN = MINUTE;

/** The contexts of a kubeconfig: by default, of the one that kubectl would use. */
export function kubeconfigContexts(file?: string): { names: string[]; current: string | undefined } {
  const config = loadKubeconfig(file);
  return { names: contextNames(config), current: currentContext(config) };
}

/** Access as a kubeconfig's context, by default its current one. What is wrong with it is reported at once. */
export function kubeconfigAccess({
  file,
  context,
}: {
  readonly file?: string;
  readonly context?: string;
} = {}): ClusterAccess {
  const config = loadKubeconfig(file);
  // The choice is made once, so that `kubectl config use-context` cannot move a running process to another cluster.
  const name = context ?? currentContext(config);
  const first = selectContext(config, name);
  const proxy = proxyOf(first.cluster);
  return {
    ...accessAs(first, () => selectContext(loadKubeconfig(file), name)),
    proxy: proxy && { host: proxy.host, createAgent: (options) => tunnelTo(first.cluster, proxy, options) },
  };
}

/** After a refusal the context is read again, since the user may have logged in anew. */
function accessAs(first: Context, reread: () => Context): ClusterAccess {
  let context: Context | undefined = first;
  const cached = cachedAccess(systemClock, () =>
    credentialStep("getting the kubeconfig user's credentials", () => {
      context ??= reread();
      return credentialsOf(context);
    }),
  );
  return {
    credentials(options) {
      if (options?.refresh) context = undefined;
      return cached.credentials(options);
    },
  };
}

async function credentialsOf({ cluster, user }: Context): Promise<Expiring<Credentials>> {
  const basic = Buffer.from(`${user.username}:${user.password}`).toString('base64');
  const written = {
    server: cluster.server,
    serverName: cluster['tls-server-name'] || undefined,
    ca: pem(cluster['certificate-authority-data'], cluster['certificate-authority']),
    cert: pem(user['client-certificate-data'], user['client-certificate']),
    key: pem(user['client-key-data'], user['client-key']),
    token: (user.tokenFile ? readFileSync(user.tokenFile, 'utf8') : user.token).trim() || (await providerToken(user)),
    headers: { ...impersonation(user), ...(user.username && { authorization: `Basic ${basic}` }) },
  };
  // As in kubectl, credentials that are written out take the place of a plugin's.
  if (!user.exec || written.token || written.cert || user.username)
    return { value: written, until: systemClock.now() + READ_AGAIN };
  const { value, until } = await runPlugin(user.exec, cluster, written.ca);
  return { value: { ...written, ...value }, until };
}

function pem(base64: string, file: string): string | undefined {
  if (base64) return Buffer.from(base64, 'base64').toString();
  return file ? readFileSync(file, 'utf8') : undefined;
}

function impersonation(user: UserEntry): Record<string, string | string[]> {
  const extras = Object.entries(user['as-user-extra']);
  return {
    ...(user.as && { 'impersonate-user': user.as }),
    ...(user['as-uid'] && { 'impersonate-uid': user['as-uid'] }),
    ...(user['as-groups'].length > 0 && { 'impersonate-group': user['as-groups'] }),
    ...Object.fromEntries(extras.map(([key, values]) => [`impersonate-extra-${encodeURIComponent(key)}`, values])),
  };
}

/** The token of an `auth-provider`, such as OIDC. The library renews it, and keeps the new one in the user's entry. */
async function providerToken({ 'auth-provider': authProvider }: UserEntry): Promise<string | undefined> {
  if (!authProvider) return undefined;
  const { KubeConfig } = await import('@kubernetes/client-node');
  const config = new KubeConfig();
  config.loadFromClusterAndUser({ name: 'unused', server: '', skipTLSVerify: false }, { name: 'user', authProvider });
  const options: RequestOptions = {};
  await config.applyToHTTPSOptions(options);
  const token = textAt(options.headers, 'Authorization')?.replace('Bearer ', '').trim();
  if (!token) throw new Error(`the auth-provider ${authProvider.name} gave no token; log in again`);
  return token;
}
