/** Reads the accounts that a cluster's ProviderConfigs show, so that a sync can key its objects by them. */
import { isEqual } from 'es-toolkit';
import pMap from 'p-map';
import {
  accountsOf,
  configGroupOf,
  configKindOf,
  type ProviderAccounts,
  providerAccountOf,
} from '../clouds/provider-configs.ts';
import { groupBy } from '../collections.ts';
import { digest } from '../digest.ts';
import { type ClusterApi, listPages } from '../kubernetes/api.ts';
import { ClusterError, isFault } from '../kubernetes/errors.ts';
import { LIMITS } from '../limits.ts';
import type { AccountClues } from '../matching/accounts.ts';
import { groupOf, type KindRef, type KubeObject, kindId } from '../model/target.ts';
import type { Telemetry } from '../runtime/telemetry.ts';

/** If a cluster has more kinds of ProviderConfig than this, each sync reads half of them. */
const KINDS_PER_SYNC = 2;

export interface AccountStore {
  /**
   * The accounts as they were last read. A worker that has just started has none, although its routes in the hub may
   * have accounts.
   */
  readonly accounts: ProviderAccounts | undefined;
  setAccounts(accounts: ProviderAccounts): Promise<void>;
}

/** The accounts of one sync. */
export interface Accounts {
  /**
   * Throws a `ClusterError` if the object's ProviderConfigs could not be read and no earlier reading is at hand. To
   * answer that it has no account could take the account off its routes.
   */
  of(object: KubeObject): AccountClues;
  /**
   * A digest of the accounts of this kind's provider, if it has any. When it changes, the kind is listed again, since
   * an object that has not changed may now be in another account.
   */
  digestFor(kind: KindRef): string | undefined;
}

interface AccountsContext extends Pick<Telemetry, 'log'> {
  readonly cluster: string;
  readonly api: ClusterApi;
  readonly store: AccountStore;
}

/**
 * Reads the kinds whose turn it is in the sync numbered `turn`, or all kinds if that is undefined. A kind that cannot
 * be read keeps the accounts that it had.
 */
export async function refreshAccounts(
  { cluster, api, store, log }: AccountsContext,
  kinds: readonly KindRef[],
  turn: number | undefined,
): Promise<Accounts> {
  const last = store.accounts;
  const accounts = { ...last };
  const unknown = new Map<string, ClusterError>();
  const isDue = (kind: KindRef, index: number): boolean =>
    turn === undefined || kinds.length <= KINDS_PER_SYNC || index % 2 === turn % 2 || !last?.[kindId(kind)];

  await pMap(kinds.filter(isDue), async (kind) => {
    const id = kindId(kind);
    try {
      accounts[id] = await readKind(api, kind, log);
    } catch (error) {
      if (!(error instanceof ClusterError)) throw error;
      // The right to list ProviderConfigs is optional, so a refusal is logged only once. It is logged every time if
      // accounts from an earlier reading are still in use, since those may go stale.
      const isRefused = isFault(error, 'forbidden', 'not-served');
      const wasReported = isRefused && isEqual(accounts[id], {});
      if (!wasReported) log('warn', 'accounts not read', { kind: id, error: error.message });
      if (last === undefined && !isRefused) unknown.set(id, error);
      else accounts[id] ??= {};
    }
  });
  if (unknown.size === 0 && !isEqual(accounts, last)) await store.setAccounts(accounts);

  const digests = digestsByGroup(accounts);
  return {
    of(object) {
      const failure = unknown.size > 0 && unknown.get(configKindOf(object) ?? '');
      if (failure) throw new ClusterError(failure.fault, `its ProviderConfigs could not be read (${failure.message})`);
      return { cluster, roleAccount: providerAccountOf(accounts, object) };
    },
    digestFor: (kind) => digests.get(configGroupOf(groupOf(kind)) ?? ''),
  };
}

async function readKind(api: ClusterApi, kind: KindRef, log: Telemetry['log']): Promise<Record<string, string>> {
  const accounts: Record<string, string> = {};
  let bytes = 0;
  for await (const page of listPages(api, kind)) {
    for (const [name, account] of Object.entries(accountsOf(page)[kindId(kind)] ?? {})) {
      bytes += name.length + account.length;
      if (bytes > LIMITS.providerAccountBytes) {
        const error = `there are over ${LIMITS.providerAccountBytes} bytes of names and accounts, so those from ${name} on are left out`;
        log('warn', 'accounts not read', { kind: kindId(kind), error });
        return accounts;
      }
      accounts[name] = account;
    }
  }
  return accounts;
}

/** Sorted, since the table does not keep the order of an item's fields. */
function digestsByGroup(accounts: ProviderAccounts): Map<string, string> {
  const lines = Object.entries(accounts).flatMap(([kind, byName]) =>
    Object.entries(byName).map((entry) => ({ group: kind.slice(kind.indexOf('.') + 1), text: `${kind} ${entry}` })),
  );
  const byGroup = groupBy(lines, ({ group }) => group);
  return new Map([...byGroup].map(([group, some]) => [group, digest(some.map(({ text }) => text).sort())]));
}
