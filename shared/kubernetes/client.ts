import { LRUCache } from 'lru-cache';
import { type Clock, HOUR, MINUTE, SECOND, systemClock } from '../clock.ts';
import { LIMITS } from '../limits.ts';
import type { ClusterAccess } from '../model/connection.ts';
import { type KindRef, kindId } from '../model/target.ts';
import type { AnnotationPatch, ClusterApi, Page } from './api.ts';
import { AnswerTooLargeError, ClusterError } from './errors.ts';
import { AGGREGATED_DISCOVERY, type StorageHashes, storageHashesOf, storedKinds } from './kinds.ts';
import { objectOf, PAGE_BYTES, pageOf, readWatch } from './listing.ts';
import { kindsDeclaring } from './openapi.ts';
import { collectionPath, groupVersionPath, objectPath } from './paths.ts';
import { CLIENT_NAME, type ClusterRequest, readJson, Transport } from './transport.ts';

/** Milliseconds to read one object, to read what may be megabytes, and to write. An admission webhook may take 30 s. */
const TIMEOUTS = { object: 15 * SECOND, list: 30 * SECOND, write: 35 * SECOND };

/** Schemas change only when a provider is upgraded. A stored version or page size that is out of date only costs time. */
const CACHE_LIFETIMES = { schemas: 5 * MINUTE, storedVersions: HOUR, pageSizes: HOUR };

/** A patch is answered with the whole object unless less is asked for. */
const METADATA_ONLY = 'application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1,application/json';

export interface ClientOptions {
  readonly clock?: Clock;
  readonly timeouts?: Partial<typeof TIMEOUTS>;
}

export interface ClusterClient {
  /** Calls that fail as `unreachable` once `signal` is aborted. All share the client's connections and caches. */
  api(signal?: AbortSignal): ClusterApi;
  /** Any other request. It gives the JSON of a successful answer, and rejects with a `ClusterError`. */
  request(request: Omit<ClusterRequest, 'timeout'> & { readonly timeout?: number }): Promise<unknown>;
  close(): void;
}

/** The JSON Pointer to an annotation (RFC 6901). */
const pointerTo = (annotation: string): string =>
  `/metadata/annotations/${annotation.replaceAll('~', '~0').replaceAll('/', '~1')}`;

function patchBody({
  object,
  annotation,
  value,
  unchanged,
}: AnnotationPatch): Pick<ClusterRequest, 'patchType' | 'body'> {
  const { uid, resourceVersion, annotations } = object.metadata;
  if (!unchanged) return { body: { metadata: { uid, resourceVersion, annotations: { [annotation]: value } } } };
  // The API server lets a test for null pass on a missing field, but cannot test or add below a missing map.
  const test = (path: string, read: string | undefined) => ({ op: 'test', path, value: read ?? null });
  const preconditions = annotations
    ? unchanged.map((name) => test(pointerTo(name), annotations[name]))
    : [test('/metadata/annotations', undefined), { op: 'add', path: '/metadata/annotations', value: {} }];
  const change = { path: pointerTo(annotation), ...(value === null ? { op: 'remove' } : { op: 'add', value }) };
  return { patchType: 'json', body: [test('/metadata/uid', uid), ...preconditions, change] };
}

/** A client for one cluster. Nothing is connected, and no credential asked for, before its first call. */
export function connectCluster(access: ClusterAccess, options: ClientOptions = {}): ClusterClient {
  const { clock = systemClock } = options;
  const timeouts = { ...TIMEOUTS, ...options.timeouts };
  const transport = new Transport(access, clock);
  const cacheFor = <Value extends {}>(ttl: number) =>
    new LRUCache<string, Value, () => Promise<Value>>({
      max: 10_000,
      ttl,
      perf: clock,
      ttlResolution: 0,
      // Others may be waiting for a value that is dropped while it loads.
      ignoreFetchAbort: true,
      fetchMethod: (_key, _stale, { context: load }) => load(),
    });
  const storedVersions = cacheFor<StorageHashes>(CACHE_LIFETIMES.storedVersions);
  const schemas = cacheFor<ReadonlyMap<string, boolean>>(CACHE_LIFETIMES.schemas);
  const pageSizes = cacheFor<number>(CACHE_LIFETIMES.pageSizes);

  const request: ClusterClient['request'] = ({ timeout, ...rest }) =>
    transport.send({ ...rest, timeout: timeout ?? (rest.body ? timeouts.write : timeouts.object) }, readJson);

  function api(signal?: AbortSignal): ClusterApi {
    const bulk = { signal, timeout: timeouts.list };

    /** The server limits a page by its number of objects only, so one with too many bytes is asked for again, smaller. */
    async function list(kind: KindRef, next?: string, limit?: number): Promise<Page> {
      const size = limit ?? pageSizes.get(kindId(kind)) ?? LIMITS.listPageObjects;
      const query = { limit: String(size), continue: next };
      const maxBytes = size > 1 ? PAGE_BYTES : undefined;
      try {
        return pageOf(kind, await request({ path: collectionPath(kind), query, maxBytes, ...bulk }));
      } catch (error) {
        if (!(error instanceof AnswerTooLargeError) || size === 1) throw error;
        pageSizes.set(kindId(kind), Math.ceil(size / 5));
        return list(kind, next);
      }
    }

    return {
      async kinds(wanted) {
        // The small core group goes first, with a short timeout, so that a dead cluster is noticed quickly.
        const core = await request({ path: '/api', accept: AGGREGATED_DISCOVERY, signal });
        const groups = await request({ path: '/apis', accept: AGGREGATED_DISCOVERY, ...bulk });
        return storedKinds([core, groups], wanted, (apiVersion) =>
          storedVersions.forceFetch(apiVersion, {
            context: async () => storageHashesOf(await request({ path: groupVersionPath(apiVersion), signal })),
          }),
        );
      },

      list,

      async watch(kind, resourceVersion, limit = LIMITS.listPageObjects) {
        const query = { watch: 'true', resourceVersion, timeoutSeconds: '1', allowWatchBookmarks: 'true' };
        return transport.send({ path: collectionPath(kind), query, ...bulk }, (body) =>
          readWatch(kind, resourceVersion, body, limit),
        );
      },

      async get(target) {
        return objectOf(target, await request({ path: objectPath(target), object: target, signal }));
      },

      async annotate(target, patch) {
        await request({
          method: 'PATCH',
          path: objectPath(target),
          query: { fieldManager: CLIENT_NAME, dryRun: patch.dryRun ? 'All' : undefined },
          object: target,
          ...patchBody(patch),
          accept: METADATA_ONLY,
          signal,
        });
      },

      async merge(target, body) {
        const query = { fieldManager: CLIENT_NAME };
        await request({ method: 'PATCH', path: objectPath(target), query, object: target, body, signal });
      },

      async declares(kind, path) {
        // A group's OpenAPI document runs to megabytes, so only whether each kind has this field is cached.
        const question = `${kind.apiVersion} ${path}`;
        const answers = await schemas.forceFetch(question, {
          async context() {
            const document = await request({ path: `/openapi/v3${groupVersionPath(kind.apiVersion)}`, ...bulk });
            return kindsDeclaring(document, kind.apiVersion, path);
          },
        });
        const answer = answers.get(kind.kind);
        if (answer !== undefined) return answer;
        schemas.delete(question);
        throw new ClusterError('not-served', `the API server publishes no schema of ${kindId(kind)}`);
      },
    };
  }

  return { api, request, close: () => transport.close() };
}
