/** Why there is no route, in words that say what to do about it. */

import pMap from 'p-map';
import { inlineCommand, type NamedStack } from '../../../shared/admin/commands.ts';
import type { Selector } from '../../../shared/admin/inputs.ts';
import { timeView } from '../../../shared/admin/views.ts';
import { MINUTE } from '../../../shared/clock.ts';
import { keyHasName, serviceOfGroup } from '../../../shared/clouds/index.ts';
import type { Config } from '../../../shared/config/schema.ts';
import { meaningOf } from '../../../shared/coverage/reasons.ts';
import { createAccountFilter } from '../../../shared/matching/accounts.ts';
import { WATCH_ANNOTATION } from '../../../shared/matching/identify.ts';
import { type ScopedKey, sameResource, serviceOf } from '../../../shared/model/key.ts';
import { groupOf, type KindRef, type Target, targetId } from '../../../shared/model/target.ts';
import type { Cluster } from '../../../shared/table/control.ts';
import type { Entry } from '../../../shared/table/inventory.ts';
import { readClusterSync } from '../../../shared/table/syncs.ts';
import { type Admin, AT_ONCE } from '../context.ts';
import { syncErrorOf } from './kinds.ts';
import { searchInventory } from './objects.ts';

/** The alarm `stale-discovery` waits just as long. */
const STALE_AFTER = 15 * MINUTE;
const OBJECTS_SHOWN = 5;

/** A word in capitals stands for what is not known here. */
const addOne = (stack: NamedStack, { resource = 'RESOURCE', target = 'KIND/NAME' }): string =>
  `give it a route with ${inlineCommand(stack, 'routes', 'add', resource, target)} or the ${WATCH_ANNOTATION} annotation`;

const spelledOut = (reason: string): string => [reason, meaningOf(reason)].filter(Boolean).join(': ');

export function describeKey({ key, account, region }: ScopedKey): string {
  const place = [account, region].filter(Boolean).join(' ');
  return place ? `${key} (${place})` : key;
}

/** `entry` is the target's entry in the inventory, if it has one. */
export function whyKeyless(stack: NamedStack, target: Target, entry?: Entry): string {
  const fix = addOne(stack, { target: targetId(target) });
  if (!entry)
    return `discovery has not seen it: it is newer than the last sync, or of a kind that is not listed; if so, ${fix}`;
  // The general meaning of this reason leaves out manual routes, which need a stack.
  if (entry.reason === 'no-identifier') return `${entry.reason}: it shows no ARN or id; ${fix}`;
  return spelledOut(entry.reason ?? 'its routes are being changed');
}

/** A sentence for each of these keys' accounts whose events the stack drops. */
export function unservedAccounts(config: Config, keys: readonly Pick<ScopedKey, 'account'>[]): string[] {
  const refuse = createAccountFilter(config);
  return [...new Set(keys.map(({ account }) => account))].flatMap((account) => {
    const reason = refuse(account);
    return reason ? `events from ${account} are dropped: ${spelledOut(reason)}` : [];
  });
}

/** What keeps a cluster's routes from being up to date, if anything. */
export async function syncProblem(admin: Admin, cluster: Cluster): Promise<string | undefined> {
  const { table, clock } = admin;
  const { name } = cluster;
  const last = await readClusterSync(table, name);
  const { syncedAt, failingKinds = 0 } = last ?? {};
  const error = syncErrorOf(admin, cluster, last);
  if (error) return `the last sync of ${name} failed: ${error}`;
  if (failingKinds > 0) return `${failingKinds} of the kinds in ${name} cannot be listed`;
  if (syncedAt === undefined) return `${name} has not completed a sync yet`;
  return clock.now() - syncedAt > STALE_AFTER ? `${name} was last synced at ${timeView(syncedAt)}` : undefined;
}

export async function whyUnrouted(
  admin: Admin,
  clusters: readonly Cluster[],
  { resource }: Selector,
  keys: readonly ScopedKey[],
): Promise<string[]> {
  if (clusters.length === 0)
    return [`no cluster is registered; add one with ${inlineCommand(admin, 'connect', 'NAME')}`];
  const ownsIt = ({ excludedKeys = [] }: Entry): boolean =>
    excludedKeys.some((own) => keys.some((key) => sameResource(key, own)));
  // An object whose keys are not known cannot be found by one, but it is often named after its resource.
  const isNamesake = ({ target, keys: own, excludedKeys = [] }: Entry): boolean =>
    own.length + excludedKeys.length === 0 && keys.some(({ key }) => keyHasName(key, target.name));
  const isOfService = (kind: KindRef): boolean =>
    keys.some(({ key }) => serviceOf(key) === serviceOfGroup(groupOf(kind)));
  const found = await searchInventory(admin, clusters, (entry) => ownsIt(entry) || isNamesake(entry), isOfService);
  const describe = (entries: readonly Entry[], relation: string): string[] =>
    entries
      .slice(0, OBJECTS_SHOWN)
      .map((entry) => `${targetId(entry.target)} ${relation}: ${whyKeyless(admin, entry.target, entry)}`);
  if (found.some(ownsIt)) return describe(found.filter(ownsIt), 'names it, but has no route');

  const problems = await pMap(clusters, (cluster) => syncProblem(admin, cluster), AT_ONCE);
  const { kinds: unlisted } = admin.config.exclude;
  return [
    ...unservedAccounts(admin.config, keys),
    ...describe(found, 'has the same name and no route'),
    ...problems.filter((problem) => problem !== undefined),
    `no discovered object names ${resource}; if one depends on it, ${addOne(admin, keys.length > 0 ? { resource } : {})}`,
    ...(unlisted.length > 0 ? [`its object may be of a kind in exclude.kinds: ${unlisted.join(', ')}`] : []),
  ];
}
