/**
 * A sync brings the table's copy of one cluster, its inventory, up to date. The inventory has an entry for each object,
 * and each key of an entry has a route. The `discover` function and a worker both run this loop every minute, and
 * differ only in the `KindStore` that takes its findings.
 *
 * For each kind, `scan.ts` reports what has changed since the kind's cursor, and `apply.ts` writes that to the table. A
 * provider installs about a thousand kinds, so the empty ones take turns (`kinds.ts`).
 */
import pMap from 'p-map';
import type { Clock } from '../clock.ts';
import { isProviderConfig } from '../clouds/provider-configs.ts';
import type { Config } from '../config/schema.ts';
import { messageOf } from '../errors.ts';
import type { ClusterApi } from '../kubernetes/api.ts';
import { ClusterError } from '../kubernetes/errors.ts';
import type { ProviderFacts } from '../model/providers.ts';
import type { Cursor, Report, Rotation } from '../model/scan.ts';
import { groupOf, type KindRef, kindId } from '../model/target.ts';
import type { Telemetry } from '../runtime/telemetry.ts';
import { type AccountStore, refreshAccounts } from './accounts.ts';
import { type InstalledKinds, takeTurn } from './kinds.ts';
import { readProviders } from './providers.ts';
import type { ScanContext, Scanner } from './scan.ts';

/** Kinds that are scanned side by side. Each holds one page of objects at a time. */
const KINDS_AT_ONCE = 8;

/** Providers seldom change and no route depends on them, so they are read only about once an hour. */
const PROVIDERS_EVERY_SYNCS = 60;

/** Where an earlier sync left a kind. */
export interface KindState {
  readonly kind: KindRef;
  readonly cursor?: Cursor;
  /** Why its last scan failed. */
  readonly error?: string;
}

/** Where a sync's findings go: into the table, or in a worker's messages to the hub. */
export interface KindStore extends AccountStore {
  readonly known: readonly KindState[];
  apply(report: Report): Promise<void>;
  /** Records how a kind's scan ended, if that differs from what is recorded. */
  setError(kind: KindRef, error: string | undefined): Promise<void>;
  /** Resolves to whether the kind is forgotten. One that is still installed is kept while it has long polls to take back. */
  retire(kind: KindRef, isUninstalled: boolean): Promise<boolean>;
  setProviders(facts: ProviderFacts): Promise<void>;
}

export interface SyncOptions extends Pick<Telemetry, 'log'> {
  readonly cluster: string;
  readonly config: Config;
  readonly api: ClusterApi;
  readonly scanner: Scanner;
  readonly clock: Clock;
  readonly store: KindStore;
  readonly installed: InstalledKinds;
  readonly rotation: Rotation | undefined;
  /** A kind that was last listed before this time is listed again, empty or not. */
  readonly relistBefore?: number;
  /** Asked before each kind and page. Once it is true, none is begun. */
  shouldStop(): boolean;
  /** Aborts the calls to the cluster. A call that fails for this reason is not recorded as a fault of its kind. */
  readonly signal: AbortSignal;
}

/** `unfinished`: it had to stop, and the next sync goes on from the cursors. */
export type SyncOutcome = 'synced' | 'unfinished' | 'failed';

export interface SyncSummary {
  /** It is `failed` only if every kind failed. */
  readonly outcome: SyncOutcome;
  readonly failingKinds: number;
  readonly rotation: Rotation | undefined;
}

/**
 * Brings the store up to date with every kind in use, and with the empty kinds whose turn it is. A kind that fails is
 * counted, and does not fail the sync.
 */
export async function syncKinds(options: SyncOptions): Promise<SyncSummary> {
  const { api, scanner, clock, store, installed, relistBefore = 0 } = options;
  const states = new Map<string, KindState>(store.known.map((state) => [kindId(state.kind), state]));
  // A withheld kind that was listed before may have routes. It is still scanned, and so shows as failing.
  for (const [id, kind] of installed.wanted)
    if (states.has(id) || !installed.withheld.has(groupOf(kind))) states.set(id, { ...states.get(id), kind });
  // Failing kinds go last, so that their timeouts cannot use up the time of the rest.
  const all = [...states.values()].sort((a, b) => Number(a.error !== undefined) - Number(b.error !== undefined));

  const syncs = options.rotation?.syncs ?? 0;
  const listsAfresh = all.some(({ cursor, error }) => error === undefined && (cursor?.listedAt ?? -1) < relistBefore);
  const growingGroups = new Set<string>();
  const context: ScanContext = {
    api,
    relistBefore,
    accounts: await refreshAccounts(
      options,
      installed.providerSetup.filter(isProviderConfig),
      listsAfresh ? undefined : syncs,
    ),
    revision: revisionReader(api, all.find(isEmpty)?.kind),
    onNewObject: (kind) => growingGroups.add(groupOf(kind)),
  };
  function isEmpty({ kind, cursor, error }: KindState): boolean {
    return cursor?.empty === true && error === undefined && installed.wanted.has(kindId(kind));
  }

  const mayWait = all.filter((state) => isEmpty(state) && scanner.canResume(context, state.kind, state.cursor));
  const turn = takeTurn(
    mayWait.map(({ kind }) => kindId(kind)),
    options.rotation,
    clock.now(),
  );
  const waiting = new Set(mayWait.filter(({ kind }) => !turn.due.has(kindId(kind))));
  const syncEach = (some: readonly KindState[]): Promise<SyncOutcome[]> =>
    pMap(some, (state) => syncKind(options, context, state), { concurrency: KINDS_AT_ONCE });
  const outcomes = await syncEach(all.filter((state) => !waiting.has(state)));
  // Objects tend to arrive together, as a queue does with its policy. So a new object has the empty kinds of its API
  // group listed at once, out of their turn.
  outcomes.push(...(await syncEach([...waiting].filter(({ kind }) => growingGroups.has(groupOf(kind))))));

  const failingKinds = outcomes.filter((outcome) => outcome === 'failed').length;
  if (outcomes.includes('unfinished')) return { outcome: 'unfinished', failingKinds, rotation: options.rotation };
  const hasNewRules = all.some(({ cursor, error }) => error === undefined && cursor?.rules !== scanner.rules);
  if (listsAfresh || hasNewRules || syncs % PROVIDERS_EVERY_SYNCS === 0) await syncProviders(options);
  const outcome = failingKinds > 0 && failingKinds === outcomes.length ? 'failed' : 'synced';
  return { outcome, failingKinds, rotation: { ...turn.rotation, syncs: syncs + 1 } };
}

/** After a fault of the cluster, what was read last stays in use. */
async function syncProviders(options: SyncOptions): Promise<void> {
  const { installed, store, shouldStop, log } = options;
  if (installed.providerSetup.length === 0 || shouldStop()) return;
  try {
    await store.setProviders(await readProviders(options, installed.providerSetup));
  } catch (error) {
    if (!(error instanceof ClusterError)) throw error;
    log('warn', 'providers not read', { error: error.message });
  }
}

/** Reads the cluster's resourceVersion once for all kinds, by listing an empty one if it can, since that costs least. */
function revisionReader(api: ClusterApi, emptyKind: KindRef | undefined): ScanContext['revision'] {
  const read = async (kind: KindRef): Promise<string> => (await api.list(kind, undefined, 1)).resourceVersion;
  let shared: Promise<string> | undefined;
  return (kind) => {
    shared ??= read(emptyKind ?? kind);
    // One kind's fault must not fail the others, so each then asks for itself.
    return shared.catch(() => read(kind));
  };
}

/** Brings one kind up to date. Whatever goes wrong is logged, and affects no other kind. */
async function syncKind(options: SyncOptions, context: ScanContext, state: KindState): Promise<SyncOutcome> {
  const { scanner, store, installed, shouldStop, signal, log } = options;
  const { kind, cursor } = state;
  const logFailure = (error: unknown) => log('warn', 'kind failed', { kind: kindId(kind), error: messageOf(error) });
  if (shouldStop()) return 'unfinished';
  try {
    const unwanted = installed.unwanted(kind);
    if (unwanted && (await store.retire(kind, false))) return 'synced';
    if (await installed.isUninstalled(kind)) {
      await store.retire(kind, true);
      return 'synced';
    }
    for await (const report of scanner.scan(context, unwanted ?? kind, cursor)) {
      await store.apply(report);
      if (shouldStop() && !report.page?.last) return 'unfinished';
    }
    await store.setError(kind, undefined);
    return 'synced';
  } catch (error) {
    if (signal.aborted) return 'unfinished';
    logFailure(error);
    // After a fault of the store itself we cannot know what it holds, so nothing more is written to it.
    if (error instanceof ClusterError) await store.setError(kind, error.message).catch(logFailure);
    return 'failed';
  }
}
