import type { KindRef, KubeObject, ServedKind, Target } from '../model/target.ts';

export interface Page {
  readonly objects: readonly KubeObject[];
  /** Where a watch that follows this listing starts. */
  readonly resourceVersion: string;
  /** Asks for the next page. The last page has none. */
  readonly next?: string;
  /** The server's estimate of the objects after this page. */
  readonly remaining?: number;
}

export interface WatchEvent {
  readonly created: boolean;
  readonly deleted: boolean;
  readonly object: KubeObject;
}

export interface WatchResult {
  readonly events: readonly WatchEvent[];
  readonly resourceVersion: string;
}

export interface AnnotationPatch {
  /** The object as it was read. Its uid and resourceVersion are the patch's preconditions. */
  readonly object: KubeObject;
  readonly annotation: string;
  /** The annotation's new value: a nudge's token, or a poll interval. Null removes it. */
  readonly value: string | null;
  /**
   * For an object that changes so often that a check of its resourceVersion would keep failing. The patch then requires
   * only the same uid, and that each of these annotations is as it was read, or still absent. Otherwise the fault is
   * `conflict`.
   */
  readonly unchanged?: readonly string[];
  readonly dryRun?: boolean;
}

/** All that kubenudge asks of one cluster. Every method rejects with a `ClusterError`. */
export interface ClusterApi {
  /** The kinds that can be listed and that `wanted` picks, each at its stored version. */
  kinds(wanted: (kind: ServedKind) => boolean): Promise<ServedKind[]>;
  /** One page, of at most `limit` objects. */
  list(kind: KindRef, next?: string, limit?: number): Promise<Page>;
  /**
   * What happened to a kind since `resourceVersion`, up to `limit` events, by default a page. It waits about a second.
   * A version that the cluster has not reached, as after a restore, can give no events and no error.
   */
  watch(kind: KindRef, resourceVersion: string, limit?: number): Promise<WatchResult>;
  get(target: Target): Promise<KubeObject>;
  annotate(target: Target, patch: AnnotationPatch): Promise<void>;
  /** A JSON merge patch. Only kubenudge's own Lease is written this way. */
  merge(target: Target, patch: object): Promise<void>;
  /** Whether the kind's schema has a field, given as a dotted path. */
  declares(kind: KindRef, path: string): Promise<boolean>;
}

/** Every object of a kind, a page at a time. */
export async function* listPages(api: Pick<ClusterApi, 'list'>, kind: KindRef): AsyncGenerator<readonly KubeObject[]> {
  let next: string | undefined;
  do {
    const page = await api.list(kind, next);
    yield page.objects;
    next = page.next;
  } while (next !== undefined);
}
