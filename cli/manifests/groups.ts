/** Which API groups a cluster has to grant. */

import { uniq } from 'es-toolkit';
import * as z from 'zod/mini';
import { familyGroups } from '../../infra/cluster/families.ts';
import { CLUSTER_ROLE } from '../../infra/cluster/rbac.ts';
import { isProviderConfig } from '../../shared/clouds/provider-configs.ts';
import { groupBy } from '../../shared/collections.ts';
import type { Config } from '../../shared/config/schema.ts';
import { type ClusterApi, listPages } from '../../shared/kubernetes/api.ts';
import type { ClusterClient } from '../../shared/kubernetes/client.ts';
import { isFault } from '../../shared/kubernetes/errors.ts';
import { objectPath } from '../../shared/kubernetes/paths.ts';
import { createIdentifier, isCloudKind, isWantedKind } from '../../shared/matching/identify.ts';
import { groupOf, type ServedKind } from '../../shared/model/target.ts';
import { note } from '../output.ts';

const role = z.object({
  rules: z.array(z.object({ apiGroups: z._default(z.array(z.string()), []), verbs: z.array(z.string()) })),
});

/** The groups that earlier manifests have granted, as far as the kubeconfig's user may see that. */
export async function grantedGroups(client: ClusterClient): Promise<string[]> {
  try {
    const { rules = [] } = role.safeParse(await client.request({ path: objectPath(CLUSTER_ROLE) })).data ?? {};
    return rules.flatMap(({ apiGroups, verbs }) => (verbs.includes('patch') ? apiGroups : []));
  } catch (error) {
    if (isFault(error, 'not-served', 'forbidden')) return [];
    throw error;
  }
}

/** Objects that cannot be listed may have keys, so they count as having them. */
async function mayHaveKeys(api: ClusterApi, config: Config, kinds: readonly ServedKind[]): Promise<boolean> {
  const identify = createIdentifier(config);
  try {
    for (const kind of kinds)
      for await (const objects of listPages(api, kind))
        if (objects.some((object) => identify(object).keys.length > 0)) return true;
    return false;
  } catch (error) {
    if (isFault(error, 'forbidden')) return true;
    throw error;
  }
}

/**
 * All groups of a family, such as ACK's, are granted, so that installing another of its providers needs no new
 * manifests. The objects of other providers, such as provider-kubernetes, may hold secrets and are seldom routed. Such
 * a group is granted only if one of its objects names a cloud resource, or if it is granted already, since discovery
 * would report the lost right as a failure.
 */
export async function groupsToGrant(client: ClusterClient, config: Config): Promise<string[]> {
  const api = client.api();
  const served = await api.kinds((kind) => isWantedKind(config, kind) || isProviderConfig(kind));
  const wanted = served.filter((kind) => isWantedKind(config, kind));
  const granted = await grantedGroups(client);
  const groups = familyGroups(served.map(groupOf), config);
  const leftOut: string[] = [];
  for (const [group, kinds] of groupBy(wanted, groupOf)) {
    const isNeeded =
      kinds.some((kind) => isCloudKind(config, kind)) ||
      granted.includes(group) ||
      (await mayHaveKeys(api, config, kinds));
    (isNeeded ? groups : leftOut).push(group);
  }
  if (leftOut.length > 0) note(`Not granted, since no object there names a cloud resource: ${leftOut.join(', ')}`);
  return uniq(groups);
}
