/** Which of a cluster's kinds a sync looks at. */
import { filterAsync } from 'es-toolkit';
import { MINUTE } from '../clock.ts';
import { groupBy } from '../collections.ts';
import type { Config } from '../config/schema.ts';
import type { ClusterApi } from '../kubernetes/api.ts';
import { isFault, orFault } from '../kubernetes/errors.ts';
import { KINDS_AT_ONCE } from '../kubernetes/paging.ts';
import { isCloudKind, isWantedKind } from '../matching/identify.ts';
import type { Rotation } from '../model/scan.ts';
import { fitsKind, groupOf, type KindRef, kindId } from '../model/target.ts';
import { isProviderSetup } from './providers.ts';

/** A provider installs about a thousand kinds, most of which stay empty. They take turns, past this many in a sync. */
const EMPTY_KINDS = { perSync: 90, allWithinMinutes: 10 };

export interface InstalledKinds {
  /** Those to keep routes for, by `kindId`. */
  readonly wanted: ReadonlyMap<string, KindRef>;
  /** The API groups of those wanted kinds that are of no cloud, and that the cluster does not let us list. */
  readonly withheld: ReadonlySet<string>;
  /** The kinds that describe providers and their ProviderConfigs, in a fixed order. */
  readonly providerSetup: readonly KindRef[];
  /** A kind that the settings no longer want, at a version that it can be listed at. Undefined for any other. */
  unwanted(kind: KindRef): KindRef | undefined;
  /** Whether a kind is certainly uninstalled. */
  isUninstalled(kind: KindRef): Promise<boolean>;
}

/** The manifests leave out a provider whose objects name no cloud resource, so a refusal to list its kinds is no fault. */
export async function withheldGroups(api: ClusterApi, config: Config, kinds: readonly KindRef[]): Promise<Set<string>> {
  const optional = [...groupBy(kinds, groupOf)].filter(([, some]) => !some.some((kind) => isCloudKind(config, kind)));
  const refused = await filterAsync(
    optional,
    async ([, [kind]]) => isFault(await orFault(api.list(kind, undefined, 1)), 'forbidden'),
    { concurrency: KINDS_AT_ONCE },
  );
  return new Set(refused.map(([group]) => group));
}

export async function readInstalledKinds(api: ClusterApi, config: Config): Promise<InstalledKinds> {
  const versions: KindRef[] = [];
  const kinds = await api.kinds((kind) => {
    versions.push(kind);
    return isWantedKind(config, kind) || isProviderSetup(kind);
  });
  const served = groupBy(versions, kindId);
  const wanted = new Map(kinds.filter((kind) => isWantedKind(config, kind)).map((kind) => [kindId(kind), kind]));
  return {
    wanted,
    withheld: await withheldGroups(api, config, [...wanted.values()]),
    providerSetup: kinds.filter(isProviderSetup).sort((a, b) => kindId(a).localeCompare(kindId(b), 'en')),
    unwanted(kind) {
      if (wanted.has(kindId(kind))) return undefined;
      const all = served.get(kindId(kind));
      if (!all) return fitsKind(config.exclude.kinds, kind) ? kind : undefined;
      return all.find(({ apiVersion }) => apiVersion === kind.apiVersion) ?? all[0];
    },
    async isUninstalled(kind) {
      if (served.has(kindId(kind))) return false;
      // A server can leave a kind out of its list for a while, so only the API server's own 404 proves its absence.
      try {
        await api.list(kind, undefined, 1);
        return false;
      } catch (error) {
        if (isFault(error, 'not-served') && error.fromApiServer) return true;
        throw error;
      }
    },
  };
}

/** The empty kinds whose turn it is, by `kindId`. A sync that comes late also takes the turns that were missed. */
export function takeTurn(
  emptyKinds: readonly string[],
  last: Rotation | undefined,
  now: number,
): { due: Set<string>; rotation: Rotation } {
  const { after = '', at = now } = last ?? {};
  const minutes = Math.max(Math.round((now - at) / MINUTE), 1);
  const share = Math.ceil((emptyKinds.length * minutes) / EMPTY_KINDS.allWithinMinutes);
  const sorted = emptyKinds.toSorted();
  const inOrder = [...sorted.filter((id) => id > after), ...sorted.filter((id) => id <= after)];
  const due = inOrder.slice(0, Math.max(share, EMPTY_KINDS.perSync));
  return { due: new Set(due), rotation: { after: due.at(-1) ?? after, at: now } };
}
