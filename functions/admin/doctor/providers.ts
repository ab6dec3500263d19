/** Compares a cluster's ProviderConfigs with its registration and with the `providerConfigs` setting. */
import { inlineCommand } from '../../../shared/admin/commands.ts';
import type { Check } from '../../../shared/admin/views.ts';
import { isProviderConfig } from '../../../shared/clouds/provider-configs.ts';
import { groupBy } from '../../../shared/collections.ts';
import { readProviders } from '../../../shared/discovery/providers.ts';
import { ClusterError } from '../../../shared/kubernetes/errors.ts';
import { HOW_TO_END_CONFLICT } from '../../../shared/matching/accounts.ts';
import { samePrincipal } from '../../../shared/matching/principals.ts';
import type { ProviderFacts } from '../../../shared/model/providers.ts';
import type { Cluster } from '../../../shared/table/control.ts';
import { readProviderFacts } from '../../../shared/table/providers.ts';
import { type Admin, apiOf } from '../context.ts';
import { passed, skipped, someOf, warning } from './checks.ts';

/** A role that has the same name in more accounts than this is advised as one wildcard. */
const ACCOUNTS_LISTED = 3;

type ConfigFacts = Pick<ProviderFacts, 'roles' | 'conflicts' | 'configsUnread'>;

/** `isReachable` says that the cluster has just answered. Otherwise this goes by what discovery last read. */
export async function checkProviderConfigs(admin: Admin, cluster: Cluster, isReachable: boolean): Promise<Check[]> {
  const facts = isReachable ? await readLive(admin, cluster) : await readProviderFacts(admin.table, cluster.name);
  const hasNothingToCompare = !facts || (facts.roles.length + facts.conflicts.length === 0 && !facts.configsUnread);
  return hasNothingToCompare ? [] : [checkAccounts(facts), checkRoles(admin, cluster, facts)];
}

async function readLive(admin: Admin, cluster: Cluster): Promise<ConfigFacts> {
  const api = apiOf(admin, cluster);
  try {
    return await readProviders({ cluster: cluster.name, config: admin.config, api }, await api.kinds(isProviderConfig));
  } catch (error) {
    if (!(error instanceof ClusterError)) throw error;
    return { roles: [], conflicts: [], configsUnread: `its ProviderConfigs could not be read: ${error.message}` };
  }
}

function checkAccounts({ conflicts, configsUnread }: ConfigFacts): Check {
  const stage = 'accounts';
  if (conflicts.length > 0)
    return warning(
      stage,
      `objects that show no account are not covered where ${someOf(conflicts, '; ')}`,
      HOW_TO_END_CONFLICT,
    );
  if (configsUnread) return skipped(stage, configsUnread);
  return passed(stage, "no key of providerConfigs disagrees with a ProviderConfig's role");
}

const withWildcards = (roles: readonly string[]): string[] =>
  [...groupBy(roles, (role) => role.replace(/:\d{12}:/, ':*:'))].flatMap(([wildcard, some]) =>
    some.length > ACCOUNTS_LISTED ? wildcard : some,
  );

function checkRoles(admin: Admin, { name, controllerRoles }: Cluster, { roles, configsUnread }: ConfigFacts): Check {
  const stage = 'controller-role';
  const missing = withWildcards(roles.filter((role) => !controllerRoles.some((given) => samePrincipal(given, role))));
  if (missing.length > 0) {
    // The flags replace the list, so the command repeats the roles that are there.
    const flags = [...controllerRoles, ...missing].flatMap((role) => ['--controller-role', role]);
    const detail = `its ProviderConfigs assume ${someOf(missing)}, whose writes are taken for changes from outside`;
    return warning(stage, detail, `run ${inlineCommand(admin, 'clusters', 'add', name, ...flags)}`);
  }
  if (configsUnread) return skipped(stage, configsUnread);
  return passed(stage, 'every role that a ProviderConfig names is a controller role');
}
