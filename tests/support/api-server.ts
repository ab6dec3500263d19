import { once } from 'node:events';
import { Agent, request } from 'node:https';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { kubeconfigText } from '../../cli/local/stand-in/certificate.ts';
import type { ObjectRef, Patch, WholeObject } from '../../cli/local/stand-in/index.ts';
import { changedAnnotations } from '../../cli/local/stand-in/patch.ts';
import { parseJson } from '../../shared/json.ts';
import { AGGREGATED_DISCOVERY } from '../../shared/kubernetes/kinds.ts';
import { collectionPath, groupVersionPath } from '../../shared/kubernetes/paths.ts';
import { CLIENT_NAME } from '../../shared/kubernetes/transport.ts';
import type { ClusterAccess, Credentials } from '../../shared/model/connection.ts';
import { groupOf, type ServedKind } from '../../shared/model/target.ts';
import { type ControlPlaneOptions, launchControlPlane } from './control-plane.ts';
import { type CrdOptions, crdOf, kindOfCrd } from './crds.ts';

export type ApiServer = Awaited<ReturnType<typeof startApiServer>>;

/** A real kube-apiserver with RBAC, ready for use. No controller runs. Its helpers act as `admin`. */
export async function startApiServer(options: ControlPlaneOptions = {}) {
  const plane = await launchControlPlane(options);
  const { server, ca, tokens } = plane;
  // The helpers have a client of their own, which shows the server's whole messages and shares no fault with ours.
  const agent = new Agent({ keepAlive: true, maxSockets: 256, ca });
  const resources = new Map<string, { plural: string; namespaced: boolean }>();
  const namespaces = new Set(['default']);
  const credentialsOf = (user: string): Credentials => ({ server, ca, token: tokens[user] });
  const accessOf = (user: string): ClusterAccess => ({ credentials: async () => credentialsOf(user) });

  async function open(method: string, path: string, body?: unknown, { token = tokens.admin, accept = '*/*' } = {}) {
    const patch = path.includes('force=') ? 'application/apply-patch+yaml' : 'application/merge-patch+json';
    const type = method === 'PATCH' ? patch : 'application/json';
    const headers = { authorization: `Bearer ${token}`, 'content-type': type, accept };
    const [response] = await once(
      request(server + path, { method, agent, headers }).end(JSON.stringify(body)),
      'response',
    );
    return response;
  }

  /** Any request, answered with its status code and body, whatever they are. A PATCH with `force=` is a server-side apply. */
  async function call(...args: Parameters<typeof open>) {
    const response = await open(...args);
    const body = await text(response);
    return { code: response.statusCode, body: parseJson(body) ?? body };
  }

  async function must(...args: Parameters<typeof open>) {
    const { code, body } = await call(...args);
    if (code >= 300) throw new Error(`${args[0]} ${args[1]} gave ${code}: ${body.message ?? body}`);
    return body;
  }

  /** Polls until `check` gives something truthy, and gives that. It may throw meanwhile. */
  async function until<Result>(what: string, check: () => Promise<Result>): Promise<Result> {
    let cause: unknown;
    for (const deadline = Date.now() + 120_000; Date.now() < deadline; await sleep(100)) {
      plane.assertRunning();
      const result = await check().catch((error) => {
        cause = error;
      });
      if (result) return result;
    }
    throw new Error(`gave up waiting for ${what}`, { cause });
  }

  async function locate(ref: ObjectRef) {
    const type = `${ref.apiVersion}/${ref.kind}`;
    if (!resources.has(type)) {
      const served = (await must('GET', groupVersionPath(ref.apiVersion))).resources;
      const found = served.find(({ kind, name }) => kind === ref.kind && !name.includes('/'));
      if (!found) throw new Error(`the API server has no ${type}; install it first`);
      resources.set(type, { plural: found.name, namespaced: found.namespaced });
    }
    const { plural, namespaced } = resources.get(type);
    const { name, namespace: given = 'default' } = 'metadata' in ref ? ref.metadata : ref;
    const namespace = namespaced ? given : undefined;
    const collection = collectionPath({ ...ref, plural }, namespace);
    return { namespace, collection, path: `${collection}/${name}` };
  }

  async function find(ref: ObjectRef): Promise<WholeObject | undefined> {
    const { path } = await locate(ref);
    const { code, body } = await call('GET', path);
    if (code !== 200 && code !== 404) throw new Error(`GET ${path} gave ${code}: ${body.message}`);
    return code === 200 ? body : undefined;
  }

  /** Creates or wholly replaces an object of any kind, with its status, and its namespace if need be. */
  async function apply(object: WholeObject): Promise<WholeObject> {
    const { namespace, collection, path } = await locate(object);
    if (namespace && !namespaces.has(namespace)) {
      await call('POST', '/api/v1/namespaces', { metadata: { name: namespace } });
      namespaces.add(namespace);
    }
    const over = (old?: WholeObject) => {
      const { uid, resourceVersion } = old?.metadata ?? {};
      return { ...object, metadata: { ...object.metadata, namespace, uid, resourceVersion } };
    };
    /** A nudge can land between the read and the write. */
    async function replace(at: string): Promise<WholeObject> {
      const { code, body } = await call('PUT', at, over(await find(object)));
      if (code === 409) return replace(at);
      if (code >= 300) throw new Error(`PUT ${at} gave ${code}: ${body.message}`);
      return body;
    }
    const { code, body } = await call('POST', collection, over());
    if (code >= 300 && code !== 409) throw new Error(`POST ${collection} gave ${code}: ${body.message}`);
    const saved = code === 409 ? await replace(path) : body;
    return object.status && !isDeepStrictEqual(saved.status, object.status) ? replace(`${path}/status`) : saved;
  }

  async function remove(ref: ObjectRef): Promise<void> {
    if (await find(ref)) await must('DELETE', (await locate(ref)).path);
  }

  async function versionsServing(kind: ServedKind): Promise<number> {
    const { items } = await must('GET', '/apis', undefined, { accept: AGGREGATED_DISCOVERY });
    const versions = items.find(({ metadata }) => metadata.name === groupOf(kind))?.versions ?? [];
    return versions.filter(({ resources = [] }) => resources.some(({ resource }) => resource === kind.plural)).length;
  }

  /** Installs a whole CRD, waits until its kind is discovered, described and listable, and gives that kind. */
  async function installCrd(crd): Promise<ServedKind> {
    const kind = kindOfCrd(crd);
    await apply({ ...crd, status: undefined });
    const versions = crd.spec.versions.filter(({ served }) => served).length;
    await until(`${crd.metadata.name} to be discovered`, async () => (await versionsServing(kind)) === versions);
    await until(`${crd.metadata.name} to be listable`, () => must('GET', `${collectionPath(kind)}?limit=1`));
    await until(`${crd.metadata.name} to be described`, async () => {
      const { paths } = await must('GET', `/openapi/v3${groupVersionPath(kind.apiVersion)}`);
      return paths[collectionPath(kind)];
    });
    return kind;
  }

  /**
   * Calls `listener` for each patch that kubenudge makes to a kind from now on. They are known by their field manager,
   * which the server records only for an object that was created with more than a name. A busy server ends a watch that
   * falls behind, and `resume` then starts it again. That suits only a kind whose CRD never changes.
   */
  async function onPatch(kind: ServedKind, listener: (patch: Patch) => void, { resume = false } = {}): Promise<void> {
    const { items, metadata } = await must('GET', collectionPath(kind));
    const known = new Map<string, WholeObject>(items.map((item) => [item.metadata.uid, item]));
    let version = metadata.resourceVersion;
    function record(line: string) {
      const { type, object } = JSON.parse(line);
      if (type === 'ERROR') throw new Error(`the watch that records patches failed: ${object.message}`);
      version = object.metadata.resourceVersion;
      const annotations = changedAnnotations(known.get(object.metadata.uid), object);
      known.set(object.metadata.uid, object);
      const ours = object.metadata.managedFields?.find(({ manager }) => manager === CLIENT_NAME);
      const owned = ours?.fieldsV1['f:metadata']?.['f:annotations'] ?? {};
      const patched = type === 'MODIFIED' && Object.keys(annotations).some((key) => `f:${key}` in owned);
      if (patched) listener({ object, annotations, at: Date.now() });
    }
    async function watch(): Promise<void> {
      const query = `watch=true&timeoutSeconds=86400&resourceVersion=${version}`;
      const input = await open('GET', `${collectionPath(kind)}?${query}`);
      if (input.statusCode !== 200) throw new Error(`cannot watch ${kind.plural}: ${await text(input)}`);
      const lines = createInterface({ input }).on('line', record);
      // Stopping the server is what breaks the watch.
      lines.on('error', () => lines.close());
      if (resume) input.on('end', watch);
    }
    await watch();
  }

  async function close(): Promise<void> {
    agent.destroy();
    await plane.stop();
  }

  try {
    await until('the API server', () => must('GET', '/readyz').then(() => must('GET', '/api/v1/namespaces/default')));
  } catch (error) {
    await close();
    throw error;
  }

  return {
    credentials: credentialsOf('admin'),
    access: accessOf('admin'),
    credentialsOf,
    accessOf,
    kubeconfig: (contextName: string, user = 'admin') => kubeconfigText(contextName, credentialsOf(user)),
    /** Its one context is `test`. */
    kubeconfigFile: plane.write('kubeconfig', kubeconfigText('test', credentialsOf('admin'))),
    startTokenController: plane.startTokenController,
    call,
    until,
    installCrd,
    install: (kind: ServedKind, crdOptions?: CrdOptions) => installCrd(crdOf(kind, crdOptions)),
    async uninstall(kind: ServedKind) {
      await remove(crdOf(kind));
      await until(
        `${kind.plural} to go`,
        async () => !(await find(crdOf(kind))) && (await versionsServing(kind)) === 0,
      );
    },
    apply,
    /** Patches an object with all the fields of this one. */
    merge: async (object: WholeObject) => must('PATCH', (await locate(object)).path, object),
    remove,
    find,
    onPatch,
    /** Backs etcd up. What it returns restores that backup, and waits for the restarted API server. */
    async backUp() {
      const restore = await plane.backUp();
      return async () => {
        await restore();
        await until('the restored API server', () => must('GET', '/readyz'));
      };
    },
    close,
  };
}
