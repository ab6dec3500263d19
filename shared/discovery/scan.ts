/**
 * Finds out what has changed in one kind. A Lambda function cannot hold a watch open, so a kind is listed once, and
 * each later sync watches it for a second from its stored cursor. It is listed again every hour, on `routes sync`, when
 * the key rules or the accounts change, and when the API server can no longer replay from the cursor.
 *
 * Every page of a listing has a cursor of its own, so any invocation can finish a listing that another began.
 */
import { isEqual } from 'es-toolkit';
import { type Clock, HOUR, uniqueId } from '../clock.ts';
import { groupBy } from '../collections.ts';
import type { Config } from '../config/schema.ts';
import { COVERED } from '../coverage/object.ts';
import type { ClusterApi, WatchEvent } from '../kubernetes/api.ts';
import { ClusterError, isFault } from '../kubernetes/errors.ts';
import { createIdentifier, rulesFingerprint } from '../matching/identify.ts';
import { compositeOf } from '../model/composite.ts';
import type { Cursor, Report, Write } from '../model/scan.ts';
import { type KindRef, type KubeObject, objectName, ownerOf } from '../model/target.ts';
import { honoursPoll, pollFactsOf } from '../polls/facts.ts';
import type { Accounts } from './accounts.ts';
import { lifecycleOf } from './edits.ts';
import { settlingOf } from './settling.ts';
import { observationsOf } from './witness.ts';

/** Whatever a watch or a crash may have left wrong is put right by a full listing this often. */
const LIST_AGAIN_AFTER = HOUR;

/** What the scans of one sync share. */
export interface ScanContext {
  readonly api: ClusterApi;
  readonly accounts: Accounts;
  /** A kind that was last listed before this time is listed again. */
  readonly relistBefore: number;
  /** The cluster's resourceVersion during this sync. `kind` is listed for it if no better one can be. */
  revision(kind: KindRef): Promise<string>;
  /** Called when a kind that was scanned before turns out to have a new object. */
  onNewObject(kind: KindRef): void;
}

export interface Scanner {
  /** The fingerprint of the key rules that it goes by. */
  readonly rules: string;
  /** Whether a scan can go on from `cursor`, or has to begin a new listing. */
  canResume(context: ScanContext, kind: KindRef, cursor: Cursor | undefined): cursor is Cursor;
  /** Yields what has to be applied to bring a kind up to date from `cursor`. It yields nothing if nothing changed. */
  scan(context: ScanContext, kind: KindRef, cursor: Cursor | undefined): AsyncGenerator<Report>;
}

/** etcd's resource versions are growing numbers. A version that is no number is neither before nor after any other. */
const isBefore = (version: string, other: string): boolean => Number(version) < Number(other);

function writeOf({ metadata: { uid, resourceVersion = '' } }: KubeObject): Write | undefined {
  return uid !== undefined && /^\d+$/.test(resourceVersion) ? { uid, resourceVersion } : undefined;
}

const newestOf = (writes: readonly (Write | undefined)[]): Write | undefined =>
  writes.reduce((a, b) => (!a || (b && isBefore(a.resourceVersion, b.resourceVersion)) ? b : a), undefined);

/** The version from which a watch begins with this write. */
const justBefore = ({ resourceVersion }: Write): string => String(Number(resourceVersion) - 1);

const beginsWith = ([first]: readonly WatchEvent[], { uid, resourceVersion }: Write): boolean =>
  first?.object.metadata.uid === uid && first.object.metadata.resourceVersion === resourceVersion;

/**
 * Returns the write if a watch can show it again, which `watch` below relies on. An API server can replay only the
 * writes since it started, and the newest write in a listing may be older than that.
 */
async function ifReplayable(api: ClusterApi, kind: KindRef, write: Write | undefined): Promise<Write | undefined> {
  if (!write) return undefined;
  try {
    return beginsWith((await api.watch(kind, justBefore(write), 1)).events, write) ? write : undefined;
  } catch (error) {
    // The listing is good all the same, and the next sync's watch reports a fault that lasts.
    if (error instanceof ClusterError) return undefined;
    throw error;
  }
}

export function createScanner(config: Config, clock: Clock): Scanner {
  const identify = createIdentifier(config);
  const rules = rulesFingerprint(config);
  const describe = ({ accounts }: ScanContext, object: KubeObject, versions = [object]): Report['found'][number] => {
    const { namespace, name, uid } = object.metadata;
    const identity = identify(object, accounts.of(object));
    const facts = { partOf: compositeOf(object), ...lifecycleOf(object), ...pollFactsOf(config, object, identity) };
    return {
      namespace,
      name,
      uid,
      owner: ownerOf(object),
      ...identity,
      ...facts,
      settling: settlingOf(config, object),
      observations: facts.ownCover === COVERED ? observationsOf(config, versions) : undefined,
    };
  };

  /**
   * `notReplayed` is a write that a watch has just failed to show, and it is not relied on again. A cluster may have
   * several API servers, of which only the longest running can replay it.
   */
  async function* list(
    context: ScanContext,
    kind: KindRef,
    from?: Cursor,
    notReplayed?: Write,
  ): AsyncGenerator<Report> {
    const { api } = context;
    const accounts = context.accounts.digestFor(kind);
    const listedAt = from?.listing ? from.listedAt : clock.now();
    const id = from?.listing?.id ?? uniqueId(clock);
    let next = from?.listing?.next;
    let lastWrite = from?.lastWrite;
    let honoured = from?.honoursPoll;
    for (let index = from?.listing?.index ?? 0; ; index++) {
      const { objects, resourceVersion, next: following } = await api.list(kind, next);
      next = following;
      const empty = index === 0 && next === undefined && objects.length === 0;
      if (empty && from?.empty) return;
      if (from?.empty) context.onNewObject(kind);
      const listing = next === undefined ? undefined : { id, index: index + 1, next };
      lastWrite = newestOf([lastWrite, ...objects.map(writeOf)]);
      if (!listing) lastWrite = isEqual(lastWrite, notReplayed) ? undefined : await ifReplayable(api, kind, lastWrite);
      if (index === 0) honoured = await honoursPoll(api, kind, objects[0]);
      const position = { rules, accounts, apiVersion: kind.apiVersion, resourceVersion, listedAt, listing };
      yield {
        kind,
        found: objects.map((object) => describe(context, object)),
        deleted: [],
        page: { listing: id, index, last: !listing },
        cursor: { ...position, empty, lastWrite, honoursPoll: honoured },
      };
      if (!listing) return;
    }
  }

  function reportOf(context: ScanContext, kind: KindRef, events: readonly WatchEvent[], cursor: Cursor): Report {
    const latest = [...new Map(events.map((event) => [objectName(event.object.metadata), event])).values()];
    const versions = groupBy(
      events.map(({ object }) => object),
      ({ metadata }) => objectName(metadata),
    );
    return {
      kind,
      found: latest
        .filter(({ deleted }) => !deleted)
        .map(({ object }) => describe(context, object, versions.get(objectName(object.metadata)))),
      deleted: latest
        .filter(({ deleted }) => deleted)
        .map(({ object: { metadata } }) => ({ namespace: metadata.namespace, name: metadata.name })),
      cursor,
    };
  }

  /**
   * After etcd is restored from a backup, a watch from an old cursor skips changes and does not fail. Two signs give
   * that away: the cluster's version is below the cursor's, or, once it has caught up, the last write that we saw is no
   * longer in its history. So a watch starts one version early, and has to begin with that write.
   */
  async function* watch(context: ScanContext, kind: KindRef, from: Cursor): AsyncGenerator<Report> {
    const restored = () => new ClusterError('too-old', "the cluster's history has changed since the last sync");
    const revision = await context.revision(kind);
    if (isBefore(revision, from.resourceVersion)) throw restored();

    const isNew = ({ object }: WatchEvent) =>
      !(Number(object.metadata.resourceVersion) <= Number(from.resourceVersion));
    let expected = from.lastWrite;
    let position = expected ? justBefore(expected) : from.resourceVersion;
    // A watch can be cut short, so another follows until one is quiet or reaches the version that the sync began at.
    do {
      const { events, resourceVersion } = await context.api.watch(kind, position);
      if (expected && !beginsWith(events, expected)) throw restored();
      if (events.length === (expected ? 1 : 0)) return;
      expected = undefined;
      position = resourceVersion;
      const changes = events.filter(isNew);
      if (changes.length === 0) continue;
      if (changes.some(({ created }) => created)) context.onNewObject(kind);
      const lastWrite = newestOf(changes.map(({ object }) => writeOf(object)));
      yield reportOf(context, kind, changes, { ...from, resourceVersion, lastWrite });
    } while (isBefore(position, revision));
  }

  const canResume = (context: ScanContext, kind: KindRef, cursor: Cursor | undefined): cursor is Cursor =>
    cursor?.rules === rules &&
    (cursor.empty || cursor.accounts === context.accounts.digestFor(kind)) &&
    cursor.apiVersion === kind.apiVersion &&
    cursor.listedAt >= context.relistBefore;

  async function* scan(context: ScanContext, served: KindRef, cursor: Cursor | undefined): AsyncGenerator<Report> {
    const kind = { apiVersion: served.apiVersion, kind: served.kind, plural: served.plural };
    if (!canResume(context, kind, cursor)) return yield* list(context, kind);
    if (!cursor.listing && clock.now() - cursor.listedAt > LIST_AGAIN_AFTER) return yield* list(context, kind);
    try {
      // Listing an empty kind takes milliseconds, where a watch takes a second.
      yield* (cursor.listing || cursor.empty ? list : watch)(context, kind, cursor);
    } catch (error) {
      if (!isFault(error, 'too-old')) throw error;
      yield* list(context, kind, undefined, cursor.lastWrite);
    }
  }

  return { rules, canResume, scan };
}
