import { bounded, type ScopedKey, scoped, sideEffectKey } from '../../model/key.ts';

export const isArmId = (text: string): boolean => /^\/(subscriptions|providers)\/[^/]/i.test(text);

/** Azure returns the same id in different cases, so its key is in lower case. */
export function azureKey(id: string): ScopedKey {
  const path = `/${id.toLowerCase().replace(/\?.*/s, '').split('/').filter(Boolean).join('/')}`;
  const [, account] = /^\/subscriptions\/([^/]{1,64})(\/|$)/.exec(path) ?? [];
  return scoped(bounded(`azure:${path}`), account);
}

/** The resource that holds a child, as a network security group does a rule. A resource group is no parent. */
export function parentOf(id: string): string | undefined {
  const steps = id.replace(/\/$/, '').split('/');
  const provider = steps.findLastIndex((step, index) => index % 2 === 1 && step.toLowerCase() === 'providers');
  // After `providers` come a namespace, then a type and a name for each level.
  const below = provider < 0 ? 0 : steps.length - provider - 2;
  return below > 2 ? steps.slice(0, below % 2 === 0 ? -2 : -1).join('/') : undefined;
}

/** A resource's deletion gives this key. Every object whose resource is deleted along with it holds the key too. */
export const deletionKey = (id: string): ScopedKey => sideEffectKey(azureKey(id), 'delete');

/** The resources whose deletion also deletes this one: its parents, any that it extends, and its resource group. */
export function ancestorsOf(id: string): string[] {
  // Steps come in pairs: a type and a name, or `providers` and a namespace. The first pair is the subscription.
  const steps = id.split('/').filter(Boolean);
  const ancestors: string[] = [];
  for (let end = 4; end < steps.length; end += 2) {
    if (steps[end - 2]?.toLowerCase() !== 'providers') ancestors.push(`/${steps.slice(0, end).join('/')}`);
  }
  return ancestors;
}

/**
 * The types that hold children inline, with the types of those children. A write of the holder may change them, and no
 * event names them then. Most children are not listed, because only a write to their own id changes them.
 */
export const INLINE_CHILDREN: Readonly<Record<string, 'all' | readonly string[]>> = {
  'apimanagement/service': ['customdomains'],
  'app/containerapps': ['customdomainname'],
  'compute/virtualmachines': 'all',
  'compute/virtualmachinescalesets': ['extensions'],
  'containerregistry/registries': ['tokens/passwords'],
  'containerregistry/registries/tokens': ['passwords'],
  'containerservice/managedclusters': ['agentpools'],
  'desktopvirtualization/hostpools': ['registrationinfo'],
  'devices/iothubs': ['endpoints', 'enrichments', 'fallbackroute', 'iothubkeys', 'routes'],
  'devices/provisioningservices': ['keys'],
  'logic/workflows': ['actions', 'triggers'],
  'network/applicationgateways': 'all',
  'network/azurefirewalls': 'all',
  'network/expressroutecircuits': 'all',
  'network/expressroutegateways': 'all',
  'network/frontdoors': ['customhttpsconfiguration'],
  'network/ipgroups': 'all',
  'network/loadbalancers': 'all',
  'network/loadbalancers/backendaddresspools': ['addresses'],
  'network/networkinterfaces': 'all',
  'network/networksecuritygroups': 'all',
  'network/routetables': 'all',
  'network/trafficmanagerprofiles': 'all',
  'network/virtualhubs/hubroutetables': ['routes'],
  'network/virtualnetworkgateways': ['natrules'],
  'network/virtualnetworks': 'all',
  'network/vpngateways': 'all',
  'storagecache/caches': ['cacheaccesspolicies'],
  'web/sites': ['hostnamebindings'],
};

/** `network/loadbalancers/probes` for a probe's id. */
export function typeOf(id: string): string {
  const [namespace = '', ...steps] = id.toLowerCase().split('/providers/').at(-1)?.split('/') ?? [];
  return [namespace.replace(/^microsoft\./, ''), ...steps.filter((step, index) => step && index % 2 === 0)].join('/');
}

const inlineChildrenOf = (type: string): 'all' | readonly string[] | undefined =>
  Object.hasOwn(INLINE_CHILDREN, type) ? INLINE_CHILDREN[type] : undefined;

/** The key that stands for all the children that a resource holds inline, if it holds any. */
export const childrenKey = (id: string): ScopedKey[] => (inlineChildrenOf(typeOf(id)) ? [azureKey(`${id}/*`)] : []);

/** The `childrenKey` of each resource, at any height, that holds this one inline. */
export function holderKeys(id: string): ScopedKey[] {
  const type = typeOf(id);
  const keys: ScopedKey[] = [];
  for (let holder = parentOf(id); holder !== undefined; holder = parentOf(holder)) {
    const holderType = typeOf(holder);
    const children = inlineChildrenOf(holderType);
    if (children === 'all' || children?.includes(type.slice(holderType.length + 1))) keys.push(...childrenKey(holder));
  }
  return keys;
}

/** An id, and the same without the revision that API Management may put after an API's name. */
export const spellingsOf = (id: string): string[] => [...new Set([id, id.replace(/;rev=\d+/i, '')])];
