/** Which account a Crossplane object is managed in, as far as its ProviderConfig shows without any credential. */
import { textAt } from '../json.ts';
import { groupOf, type KubeObject, kindId, objectName, type TypeMeta } from '../model/target.ts';
import type { ProviderConfigs } from './cloud.ts';
import { CLOUDS } from './index.ts';

/** For each `kindId` of ProviderConfig, the account by `objectName`. One that shows no account is left out. */
export type ProviderAccounts = Readonly<Record<string, Readonly<Record<string, string>>>>;

/** A ProviderConfig. One with no namespace serves the whole cluster. */
export type ProviderConfigRef = Pick<KubeObject['metadata'], 'namespace' | 'name'>;

const BY_GROUP = new Map(
  CLOUDS.flatMap(({ providerConfigs }) => providerConfigs?.groups.map((group) => [group, providerConfigs]) ?? []),
);
const CONFIG_GROUPS = [...BY_GROUP.keys()];

/** What the cloud of a ProviderConfig knows of it, by its `kindId`. */
export const readerOfConfigs = (kind: string): ProviderConfigs | undefined =>
  BY_GROUP.get(kind.slice(kind.indexOf('.') + 1));

export const CONFIG_PLURALS = ['clusterproviderconfigs', 'providerconfigs'];

export const isProviderConfig = (typeMeta: TypeMeta): boolean =>
  CONFIG_GROUPS.includes(groupOf(typeMeta)) && /^(Cluster)?ProviderConfig$/.test(typeMeta.kind);

/** The API group of the ProviderConfigs that the managed objects of `group` refer to. */
export const configGroupOf = (group: string): string | undefined =>
  CONFIG_GROUPS.find((parent) => group.endsWith(`.${parent}`));

/** The namespace and name of the ProviderConfig of a Crossplane object. The defaults are those of the CRDs. */
export function providerConfigRefOf(object: KubeObject): ProviderConfigRef {
  const isNamespaced = textAt(object, 'spec.providerConfigRef.kind') === 'ProviderConfig';
  return {
    namespace: isNamespaced ? object.metadata.namespace : undefined,
    name: textAt(object, 'spec.providerConfigRef.name') ?? 'default',
  };
}

/** The `kindId` of the ProviderConfig of an object. The groups of namespaced objects have `.m.` in them. */
export function configKindOf(object: KubeObject): string | undefined {
  const group = configGroupOf(groupOf(object));
  if (!group?.includes('.m.')) return group && `ProviderConfig.${group}`;
  return `${textAt(object, 'spec.providerConfigRef.kind') ?? 'ClusterProviderConfig'}.${group}`;
}

/** The accounts that ProviderConfigs show. Other objects are passed over. */
export function accountsOf(objects: readonly KubeObject[]): ProviderAccounts {
  const accounts: Record<string, Record<string, string>> = {};
  for (const config of objects.filter(isProviderConfig)) {
    const account = readerOfConfigs(kindId(config))?.accountOf(config);
    const ofKind = accounts[kindId(config)] ?? {};
    if (account) ofKind[objectName(config.metadata)] = account;
    accounts[kindId(config)] = ofKind;
  }
  return accounts;
}

/** The account that an object's ProviderConfig shows. */
export function providerAccountOf(accounts: ProviderAccounts, object: KubeObject): string | undefined {
  const ofKind = accounts[configKindOf(object) ?? ''];
  const name = objectName(providerConfigRefOf(object));
  return ofKind && Object.hasOwn(ofKind, name) ? ofKind[name] : undefined;
}
