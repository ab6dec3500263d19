import type { ClusterAccess, Connection } from '../model/connection.ts';
import type { Runtime } from '../runtime/runtime.ts';
import { credentialStep } from './cached-access.ts';
import { type ClusterClient, connectCluster } from './client.ts';
import { eksAccess } from './eks.ts';
import { ClusterError } from './errors.ts';
import { secretAccess } from './secret.ts';

export interface ClusterPool {
  /** The same client for the same connection. This never throws: what is wrong shows in the client's calls. */
  client(connection: Connection): ClusterClient;
  close(): void;
}

type PoolRuntime = Pick<Runtime, 'aws' | 'clock' | 'kubeconfig'>;

const noAccess = (why: string): ClusterAccess => ({
  credentials: () => Promise.reject(new ClusterError('no-credentials', why)),
});

/** Opens a context only when it is first used, so that a missing one fails its own cluster's calls and no others. */
function contextAccess(context: string, open: (context: string) => ClusterAccess): ClusterAccess {
  let access: ClusterAccess | undefined;
  return {
    async credentials(options) {
      access ??= await credentialStep(`opening the context ${context}`, async () => open(context));
      return access.credentials(options);
    },
    get proxy() {
      return access?.proxy;
    },
  };
}

function accessTo(connection: Connection, runtime: PoolRuntime): ClusterAccess {
  switch (connection.type) {
    case 'eks':
      return eksAccess(connection, runtime);
    case 'secret':
      return secretAccess(connection.secretId, runtime);
    case 'kubeconfig':
      return runtime.kubeconfig
        ? contextAccess(connection.context, runtime.kubeconfig)
        : noAccess('only the local stack has a kubeconfig');
    case 'worker':
      return noAccess('the cluster takes no inbound calls; only its own worker reaches it');
  }
}

/** Clients that live as long as the process, so that warm invocations find connections open and tokens signed. */
export function createClusterPool(runtime: PoolRuntime): ClusterPool {
  const clients = new Map<string, ClusterClient>();
  return {
    client(connection) {
      const key = JSON.stringify(connection, Object.keys(connection).sort());
      const client = clients.get(key) ?? connectCluster(accessTo(connection, runtime), { clock: runtime.clock });
      clients.set(key, client);
      return client;
    },
    close() {
      for (const client of clients.values()) client.close();
      clients.clear();
    },
  };
}

/** A pool for a function that may reach no cluster. Every call fails with `why`, before any credential is fetched. */
export function closedPool(why: string, clock: Runtime['clock']): ClusterPool {
  const client = connectCluster(noAccess(why), { clock });
  return { client: () => client, close: () => client.close() };
}
