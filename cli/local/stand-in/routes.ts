import { randomUUID } from 'node:crypto';
import type { IncomingHttpHeaders, ServerResponse } from 'node:http';
import { isDeepStrictEqual } from 'node:util';
import { groupOf, objectName } from '../../../shared/model/target.ts';
import { groupList, openApi, resourceList, servedAt } from './documents.ts';
import { changedAnnotations, patched } from './patch.ts';
import type { Change, Collection, Store, WholeObject } from './store.ts';
import { Refusal } from './store.ts';

export interface StandInRequest {
  readonly method: string;
  /** As sent, so still escaped. */
  readonly path: string;
  readonly query: URLSearchParams;
  readonly headers: IncomingHttpHeaders;
  readonly body: unknown;
  /** The same for requests that came over one connection. */
  readonly connection: number;
}

/** A patch that changed an object. Dry runs and patches that change nothing make none. */
export interface Patch {
  /** The object afterwards. */
  readonly object: WholeObject;
  /** The annotations that it added or changed. */
  readonly annotations: Readonly<Record<string, string>>;
  readonly at: number;
}

interface Snapshot {
  readonly objects: readonly WholeObject[];
  readonly revision: number;
}

const PATH =
  /^(?<schema>\/openapi\/v3)?\/(?:api\/(?<core>[^/]+)|apis\/(?<grouped>[^/]+\/[^/]+))(?:(?:\/namespaces\/(?<namespace>[^/]+))?\/(?<plural>[^/]+)(?:\/(?<name>[^/]+))?)?$/;

/** How many paged listings can be continued at once. An older one is refused as expired. */
const SNAPSHOTS = 100;

export function respond(response: ServerResponse, status: number, body: unknown, headers = {}): void {
  response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
}

/** The part of the Kubernetes API that kubenudge uses. The function that it returns throws a `Refusal` to refuse. */
export function createRoutes(store: Store, onPatch: (patch: Patch) => void, watchSecond: number) {
  const snapshots = new Map<string, Snapshot>();

  function list(collection: Collection, apiVersion: string, query: URLSearchParams) {
    const [id = randomUUID(), offset = '0'] = query.get('continue')?.split(':') ?? [];
    const snapshot = query.has('continue')
      ? snapshots.get(id)
      : { objects: [...collection.objects.values()], revision: store.revision };
    if (!snapshot || snapshot.revision < collection.horizon) throw new Refusal(410, 'the continue token is too old');
    const end = Number(offset) + (Number(query.get('limit')) || snapshot.objects.length);
    const remainingItemCount = snapshot.objects.length - end;
    if (remainingItemCount > 0) snapshots.set(id, snapshot);
    for (const old of [...snapshots.keys()].slice(0, -SNAPSHOTS)) snapshots.delete(old);
    return {
      apiVersion,
      kind: `${collection.kind.kind}List`,
      metadata: {
        resourceVersion: String(snapshot.revision),
        ...(remainingItemCount > 0 && { continue: `${id}:${end}`, remainingItemCount }),
      },
      items: snapshot.objects.slice(Number(offset), end).map((object) => ({ ...object, apiVersion })),
    };
  }

  function watch(collection: Collection, apiVersion: string, query: URLSearchParams, response: ServerResponse): void {
    const emit = (type: string, object: unknown) => response.write(`${JSON.stringify({ type, object })}\n`);
    const forward = (changed: Collection, { type, object }: Change) => {
      if (changed.objects === collection.objects && !response.writableEnded) emit(type, { ...object, apiVersion });
    };
    response.writeHead(200, { 'content-type': 'application/json' });
    try {
      for (const change of store.changesSince(collection, Number(query.get('resourceVersion'))))
        forward(collection, change);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      emit('ERROR', error.status);
      response.end();
      return;
    }
    store.on('change', forward);
    const timer = setTimeout(() => response.end(), Number(query.get('timeoutSeconds') ?? 60) * watchSecond);
    response.on('close', () => {
      clearTimeout(timer);
      store.off('change', forward);
    });
  }

  function patch(old: WholeObject, { headers, query, body }: StandInRequest): WholeObject {
    const result = patched(old, headers['content-type'] ?? '', body);
    if (query.has('dryRun') || isDeepStrictEqual(result, old)) return result;
    const object = store.put(result);
    onPatch({ object, annotations: changedAnnotations(old, object), at: Date.now() });
    return object;
  }

  /** The document that answers a request, or nothing where the response is already being written. */
  function answer(request: StandInRequest, response: ServerResponse): object | undefined {
    const { method, path, query } = request;
    const installed = [...store.collections.values()];
    if (path === '/api') return groupList(installed.filter(({ kind }) => !groupOf(kind)));
    if (path === '/apis') return groupList(installed.filter(({ kind }) => groupOf(kind)));

    const { schema, core, grouped, namespace, plural, name } = PATH.exec(path)?.groups ?? {};
    const apiVersion = grouped ?? core ?? '';
    const served = servedAt(installed, apiVersion);
    if (!plural && served.length > 0) return (schema ? openApi : resourceList)(served, apiVersion);
    const collection = served.find(({ kind }) => kind.plural === plural);
    if (!collection) {
      // An API server answers in plain text for a kind that it does not serve. Only the header tells it from a proxy.
      response.writeHead(404, { 'content-type': 'text/plain', 'audit-id': randomUUID() }).end('404 page not found\n');
      return undefined;
    }

    if (name) {
      const object = collection.objects.get(decodeURIComponent(objectName({ namespace, name })));
      if (!object)
        throw new Refusal(404, `${plural} "${name}" not found`, { name: decodeURIComponent(name), kind: plural });
      if (method === 'GET') return { ...object, apiVersion };
      if (method === 'PATCH') return { ...patch(object, request), apiVersion };
    } else if (method === 'GET' && !namespace) {
      if (!query.has('watch')) return list(collection, apiVersion, query);
      watch(collection, apiVersion, query, response);
      return undefined;
    }
    throw new Refusal(405, 'the stand-in does not serve that request');
  }

  return (request: StandInRequest, response: ServerResponse): void => {
    const document = answer(request, response);
    if (document) respond(response, 200, document);
  };
}
