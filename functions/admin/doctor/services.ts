/** Which AWS services the routes lead from, and whether the stack subscribes to them. */
import { union, uniq } from 'es-toolkit';
import pMap from 'p-map';
import { servicesToInclude } from '../../../infra/clouds/aws/subscriptions/services.ts';
import { inlineCommand } from '../../../shared/admin/commands.ts';
import type { Check } from '../../../shared/admin/views.ts';
import { cloudOfService, HOME, serviceOfGroup } from '../../../shared/clouds/index.ts';
import { type ScopedKey, serviceOf } from '../../../shared/model/key.ts';
import { groupOf, type KindRef, kindId } from '../../../shared/model/target.ts';
import { entriesOf } from '../../../shared/table/inventory.ts';
import { manualRoutesOf } from '../../../shared/table/manual.ts';
import { isFullyListed, readClusterSync, readKindSyncs } from '../../../shared/table/syncs.ts';
import { type Admin, AT_ONCE, type Operation } from '../context.ts';
import { failed, passed, someOf, warning } from './checks.ts';

/** Only EventBridge is subscribed to service by service. */
const isOfHome = (service: string): boolean => cloudOfService(service) === HOME;

interface Usage {
  /** The kinds that each service's routes lead to. */
  readonly kinds: ReadonlyMap<string, ReadonlyMap<string, KindRef>>;
  /** The clusters that may have routes which discovery has not found yet. */
  readonly unsynced: readonly string[];
}

/** It reads one item for each kind, and the manual routes. */
async function readUsage({ table, control }: Admin): Promise<Usage> {
  const kinds = new Map<string, Map<string, KindRef>>();
  const add = (kind: KindRef, services: readonly string[]): void => {
    for (const service of services.filter(isOfHome))
      kinds.set(service, (kinds.get(service) ?? new Map()).set(kindId(kind), kind));
  };
  const servicesOf = (keys: readonly ScopedKey[]): string[] => keys.map(({ key }) => serviceOf(key));

  async function addCluster(cluster: string): Promise<string[]> {
    const syncs = await readKindSyncs(table, cluster);
    for (const { kind, services, routes } of syncs) {
      if (services) add(kind, services);
      else if (routes > 0)
        for await (const { keys } of entriesOf(table, cluster, kindId(kind))) add(kind, servicesOf(keys));
    }
    for await (const route of manualRoutesOf(table, cluster)) add(route.target, servicesOf([route]));
    const synced = (await readClusterSync(table, cluster))?.syncedAt !== undefined && syncs.every(isFullyListed);
    return synced ? [] : [cluster];
  }
  return { kinds, unsynced: (await pMap(control.clusters.keys(), addCluster, AT_ONCE)).flat() };
}

export const servicesInUse = async (admin: Admin): Promise<string[]> => [...(await readUsage(admin)).kinds.keys()];

export const listServices: Operation<'services.list'> = async (admin) => {
  const { kinds, unsynced } = await readUsage(admin);
  const services = [...kinds]
    .map(([service, its]) => ({
      service,
      kinds: [...its.keys()],
      subscribed: !HOME.feeds.lackOf(admin.config, service),
    }))
    .sort((a, b) => a.service.localeCompare(b.service));
  // A kind's own service may change it by a call that names another service's resource.
  const groups = uniq([...kinds.values()].flatMap((its) => [...its.values()].map(groupOf)));
  const owners = groups.flatMap((group) => serviceOfGroup(group) ?? []).filter(isOfHome);
  const inUse = union([...kinds.keys()], owners);
  // An empty `include` would mean every service.
  const include = kinds.size > 0 ? servicesToInclude(admin.config, inUse) : undefined;
  return { services, include, unsynced: [...unsynced] };
};

export async function checkServices(admin: Admin): Promise<Check> {
  const stage = 'services';
  const { include, exclude } = admin.config.subscriptions.services;
  if (include.length + exclude.length === 0) return passed(stage, 'the settings leave out no service');
  const { services, unsynced } = await listServices(admin, {});
  const leftOut = services.filter(({ subscribed }) => !subscribed);
  if (leftOut.length > 0) {
    const named = leftOut.map(({ service, kinds }) => `${service} (${someOf(kinds)})`);
    const fix = `set what ${inlineCommand(admin, 'subscriptions', 'services')} prints, deploy, and apply the members' template again; or put those kinds in exclude.kinds`;
    return failed(stage, `routes exist for services that the settings leave out: ${someOf(named, '; ')}`, fix);
  }
  if (unsynced.length > 0)
    return warning(
      stage,
      `not all routes of ${someOf(unsynced)} are known`,
      `run ${inlineCommand(admin, 'routes', 'sync')}`,
    );
  return passed(stage, `the settings subscribe to all ${services.length} services that have routes`);
}
