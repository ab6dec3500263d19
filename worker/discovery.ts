import type { Clock } from '../shared/clock.ts';
import type { ProviderAccounts } from '../shared/clouds/provider-configs.ts';
import type { Config } from '../shared/config/schema.ts';
import type { AccountStore } from '../shared/discovery/accounts.ts';
import { readInstalledKinds } from '../shared/discovery/kinds.ts';
import { kindDigest } from '../shared/discovery/position.ts';
import type { Scanner } from '../shared/discovery/scan.ts';
import { type KindState, type KindStore, syncKinds } from '../shared/discovery/sync.ts';
import { OperationError } from '../shared/errors.ts';
import type { ClusterApi } from '../shared/kubernetes/api.ts';
import { ClusterError } from '../shared/kubernetes/errors.ts';
import { positionOf, type Rotation } from '../shared/model/scan.ts';
import { type KindRef, kindId } from '../shared/model/target.ts';
import { type SendToHub, type SyncCommand, WORKER_PROTOCOL } from '../shared/queues/workers.ts';
import type { Telemetry } from '../shared/runtime/telemetry.ts';
import { splitReport } from './split.ts';

export interface DiscoveryContext extends Pick<Telemetry, 'log'> {
  readonly cluster: string;
  readonly config: Config;
  readonly clock: Clock;
  readonly api: ClusterApi;
  readonly scanner: Scanner;
  readonly sendToHub: SendToHub;
}

export interface KindCounts {
  readonly kinds: number;
  readonly failingKinds: number;
}

/** Carries out the hub's commands, then syncs once. It rejects if the cluster or the hub cannot be reached. */
export type RunRound = (commands: readonly SyncCommand[]) => Promise<KindCounts>;

/**
 * Cursors live in memory. If a message is lost, the hub finds that the round disagrees with it and asks for a repair.
 */
export function createDiscovery(context: DiscoveryContext, signal: AbortSignal): RunRound {
  const { config, clock, api, scanner, sendToHub, log } = context;
  /** Each kind as the hub has been told of it, by `kindId`. */
  const reported = new Map<string, KindState>();
  /** The kinds that the hub keeps for their long polls, even if they are no longer wanted. */
  const kept = new Set<string>();
  let rotation: Rotation | undefined;
  let accounts: ProviderAccounts | undefined;
  let listedSince = clock.now();

  function applyCommand(command: SyncCommand): void {
    const dropCursor = (kind: KindRef): unknown => reported.set(kindId(kind), { kind });
    if (command.type === 'refused') {
      log('error', 'refused by the stack', { reason: command.reason });
      return;
    }
    if (command.type === 'sync') {
      for (const { kind } of reported.values()) dropCursor(kind);
      listedSince = Math.max(listedSince, command.requestedAt ?? 0);
      return;
    }
    const relist = new Set(command.relist);
    for (const [id, { kind }] of reported) if (relist.has(id)) dropCursor(kind);
    for (const kind of command.missing) if (!reported.has(kindId(kind))) dropCursor(kind);
    // Once the hub has dropped a kept kind, it names that kind in `relist`. If it still needs the kind, a later repair
    // says so.
    for (const id of relist) kept.delete(id);
    for (const id of command.keep ?? []) kept.add(id);
  }

  return async (commands) => {
    const startedAt = clock.now();
    const protocol = WORKER_PROTOCOL;
    for (const command of commands) applyCommand(command);
    const installed = await readInstalledKinds(api, config).catch(async (error: unknown) => {
      const failed = error instanceof ClusterError && !signal.aborted;
      if (failed) await sendToHub({ type: 'unreachable', protocol, startedAt, error: error.message });
      throw error;
    });

    // After one failure to reach the hub, no further kind is begun.
    const hubFailures: unknown[] = [];
    const hub = hubStore(reported, kept, (message) =>
      sendToHub(message).catch((error: unknown) => {
        hubFailures.push(error);
        throw error;
      }),
    );
    const setAccounts = async (read: ProviderAccounts): Promise<void> => {
      accounts = read;
    };
    const store = { ...hub, accounts, setAccounts };
    const shouldStop = () => hubFailures.length > 0 || signal.aborted;
    const summary = await syncKinds({ ...context, store, installed, rotation, shouldStop, signal });
    if (hubFailures.length > 0) throw hubFailures[0];
    signal.throwIfAborted();
    const failingKinds = [...reported.values()].filter(({ error }) => error !== undefined).length;
    // The round is not reported if the hub has missed a kind's failure, since it would take that kind for unchanged.
    if (summary.failingKinds > failingKinds) throw new OperationError('a kind failed in a way that cannot be reported');
    rotation = summary.rotation;

    const kinds = Object.fromEntries([...reported].map(([id, state]) => [id, kindDigest(state)]));
    await sendToHub({ type: 'round', protocol, startedAt, listedSince, rules: scanner.rules, kinds });
    const counts = { kinds: reported.size, failingKinds };
    log('info', 'sync', counts);
    return counts;
  };
}

/** Sends a sync's findings to the hub, and notes in `reported` what it has been sent. */
function hubStore(
  reported: Map<string, KindState>,
  kept: ReadonlySet<string>,
  sendToHub: SendToHub,
): Omit<KindStore, keyof AccountStore> {
  return {
    known: [...reported.values()],
    setProviders: (facts) => sendToHub({ type: 'providers', facts }),
    async apply(report) {
      const { kind } = report;
      const last = reported.get(kindId(kind));
      let cursor = last?.cursor;
      // A send that fails may have arrived, and the page may end elsewhere when it is listed again. The hub would then
      // prune the objects between the two ends. So until a page has been sent, its listing cannot be resumed.
      if (report.page && cursor?.listing) reported.set(kindId(kind), { ...last, kind, cursor: undefined });
      for (const part of splitReport(report, cursor)) {
        await sendToHub({
          type: 'scan',
          report: part,
          follows: part.page?.index === 0 ? undefined : positionOf(cursor),
        });
        cursor = part.cursor;
      }
      reported.set(kindId(kind), { kind, cursor });
    },
    async setError(kind, error) {
      const last = reported.get(kindId(kind));
      if (last?.error === error) return;
      await sendToHub({ type: 'health', kind, error });
      reported.set(kindId(kind), { ...last, kind, error });
    },
    async retire(kind, isUninstalled) {
      await sendToHub({ type: 'retired', kind, isUninstalled });
      if (kept.has(kindId(kind)) && !isUninstalled) return false;
      reported.delete(kindId(kind));
      return true;
    },
  };
}
