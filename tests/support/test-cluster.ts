import type { InstallOptions, ObjectRef, Patch, WholeObject } from '../../cli/local/stand-in/index.ts';
import type { ClusterAccess, Credentials } from '../../shared/model/connection.ts';
import { kindId, type ServedKind } from '../../shared/model/target.ts';
import { startApiServer } from './api-server.ts';
import { startStandIn } from './stand-in.ts';

/** What a suite needs of a cluster, so that it can run on the stand-in and on a real API server alike. */
export interface TestCluster {
  readonly credentials: Credentials;
  readonly access: ClusterAccess;
  /** kubenudge's patches to installed kinds, in order. A real server reports them a moment late, so poll. */
  readonly patches: Patch[];
  kubeconfig(contextName: string): string;
  install(kind: ServedKind, options?: InstallOptions): Promise<void>;
  uninstall(kind: ServedKind): Promise<void>;
  /** Creates or wholly replaces an object, status included. */
  apply(object: WholeObject): Promise<WholeObject>;
  remove(ref: ObjectRef): Promise<void>;
  find(ref: ObjectRef): Promise<WholeObject | undefined>;
  close(): Promise<void>;
}

/** `server` is the stand-in itself, for faults that only it can produce. */
export async function standInCluster() {
  const server = await startStandIn({ watchSecond: 100 });
  const patches: Patch[] = [];
  server.onPatch((patch) => patch.object.kind === 'Lease' || patches.push(patch));
  const cluster: TestCluster = {
    ...server,
    patches,
    install: async (kind, options) => server.install(kind, options),
    uninstall: async (kind) => server.uninstall(kind),
    apply: async (object) => server.apply(object),
    remove: async (ref) => server.remove(ref),
    find: async (ref) => server.find(ref),
  };
  return { ...cluster, server };
}

/** `server` is the API server's own driver, for users, whole CRDs and raw requests. */
export async function realCluster(options?: Parameters<typeof startApiServer>[0]) {
  const server = await startApiServer(options);
  const patches: Patch[] = [];
  const recorded = new Set<string>();
  const cluster: TestCluster = {
    ...server,
    patches,
    async install(kind, installOptions) {
      await server.install(kind, installOptions);
      if (recorded.has(kindId(kind))) return;
      recorded.add(kindId(kind));
      await server.onPatch(kind, (patch) => patches.push(patch));
    },
    async uninstall(kind) {
      await server.uninstall(kind);
      recorded.delete(kindId(kind));
    },
  };
  return { ...cluster, server };
}
