import { cloudOfAccount } from '../clouds/index.ts';
import { type ProviderAccounts, type ProviderConfigRef, readerOfConfigs } from '../clouds/provider-configs.ts';
import type { Config } from '../config/schema.ts';

/** What is known of an object's account apart from the object and the settings. */
export interface AccountClues {
  /** The cluster that it is in, which a key of `providerConfigs` may name. */
  readonly cluster?: string;
  /** The account that its ProviderConfig shows, such as that of the role that it assumes. */
  readonly roleAccount?: string;
}

/**
 * The narrowest entry of `providerConfigs` for a ProviderConfig. `NAME` is only for a cluster-wide one. One in a
 * namespace takes `NAMESPACE/NAME`, or else the key with `*` for its namespace. A key with `CLUSTER:` in front wins over the same without.
 */
export function settingFor(
  { providerConfigs }: Config,
  { namespace, name }: ProviderConfigRef,
  { cluster, roleAccount }: AccountClues,
): { key: string; account: string } | undefined {
  // A ProviderConfig's own role is better evidence than a key for all namespaces.
  const names = namespace ? [`${namespace}/${name}`, ...(roleAccount ? [] : [`*/${name}`])] : [name];
  for (const key of names.flatMap((each) => (cluster ? [`${cluster}:${each}`, each] : each))) {
    const account = Object.hasOwn(providerConfigs, key) ? providerConfigs[key] : undefined;
    // Each provider has its own `default`, so an account of another cloud is meant for another provider's.
    if (account && (!roleAccount || cloudOfAccount(account) === cloudOfAccount(roleAccount))) return { key, account };
  }
  return undefined;
}

/** Says why an account is not served, or nothing if it is. An unknown account is served. */
export function createAccountFilter(
  config: Config,
): (account: string | undefined) => 'excluded-account' | 'other-account' | undefined {
  const served = new Set(config.accounts);
  const excluded = new Set(config.exclude.accounts);
  return (account) => {
    if (account === undefined) return undefined;
    if (excluded.has(account)) return 'excluded-account';
    return served.size === 0 || served.has(account) ? undefined : 'other-account';
  };
}

/** A sentence for each of a cluster's ProviderConfigs whose role is in another account than the setting gives it. */
export function accountConflicts(config: Config, cluster: string | undefined, accounts: ProviderAccounts): string[] {
  return Object.entries(accounts).flatMap(([kind, byName]) =>
    Object.entries(byName).flatMap(([fullName, roleAccount]) => {
      const [name = '', namespace] = fullName.split('/').reverse();
      const setting = settingFor(config, { namespace, name }, { cluster, roleAccount });
      if (!setting || setting.account === roleAccount) return [];
      return `${kind} ${fullName} ${readerOfConfigs(kind)?.verb} ${roleAccount}, but providerConfigs has "${setting.key}: ${setting.account}"`;
    }),
  );
}

export const HOW_TO_END_CONFLICT =
  'remove that key from providerConfigs, or write it as CLUSTER:NAME if it is meant for another cluster';
