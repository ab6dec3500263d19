/** Reads how often a cluster's providers poll, and which roles they call the cloud with. No route depends on it. */
import { uniq } from 'es-toolkit';
import pMap from 'p-map';
import { accountsOf, isProviderConfig, readerOfConfigs } from '../clouds/provider-configs.ts';
import { collect } from '../collections.ts';
import type { Config } from '../config/schema.ts';
import { type ClusterApi, listPages } from '../kubernetes/api.ts';
import { isFault } from '../kubernetes/errors.ts';
import { LIMITS } from '../limits.ts';
import { accountConflicts } from '../matching/accounts.ts';
import type { ProviderFacts } from '../model/providers.ts';
import { type KindRef, type KubeObject, kindId, type TypeMeta } from '../model/target.ts';
import { crossplaneProviders, isPackageKind } from '../providers/crossplane.ts';

/** Providers and their configurations give the account or the interval of other objects. */
export const isProviderSetup = (typeMeta: TypeMeta): boolean => isProviderConfig(typeMeta) || isPackageKind(typeMeta);

function bounded<Item>(items: readonly Item[]): Item[] {
  let bytes = 0;
  return items.filter((item) => {
    bytes += Buffer.byteLength(JSON.stringify(item));
    return bytes <= LIMITS.providerFactBytes;
  });
}

interface ProvidersContext {
  readonly cluster: string;
  readonly config: Config;
  readonly api: ClusterApi;
}

/** `kinds` are those that `isProviderSetup` picks. The right to list them is optional, and any other fault rejects. */
export async function readProviders(
  { cluster, config, api }: ProvidersContext,
  kinds: readonly KindRef[],
): Promise<ProviderFacts> {
  const refused = new Set<KindRef>();
  async function list(kind: KindRef): Promise<KubeObject[]> {
    try {
      return (await collect(listPages(api, kind))).flat();
    } catch (error) {
      if (!isFault(error, 'forbidden')) throw error;
      refused.add(kind);
      return [];
    }
  }
  function whyUnread(fits: (kind: KindRef) => boolean): string | undefined {
    const names = kinds.filter((kind) => refused.has(kind) && fits(kind)).map(kindId);
    if (names.length === 0) return undefined;
    return `kubenudge may not list ${names.join(', ')} (\`kubenudge connect NAME\` grants that)`;
  }

  const objects = (await pMap(kinds, list)).flat();
  const roles = objects
    .filter(isProviderConfig)
    .flatMap((each) => readerOfConfigs(kindId(each))?.principalOf(each) ?? []);
  const providersUnread = whyUnread(isPackageKind);
  return {
    providers: bounded(crossplaneProviders(objects, providersUnread)),
    providersUnread,
    roles: bounded(uniq(roles).sort()),
    conflicts: bounded(accountConflicts(config, cluster, accountsOf(objects))),
    configsUnread: whyUnread(isProviderConfig),
  };
}
