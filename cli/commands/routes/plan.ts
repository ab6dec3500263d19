/** What importing a file would change. No I/O. */
import type { RouteView } from '../../../shared/admin/views.ts';
import { groupBy } from '../../../shared/collections.ts';
import { distinctKeys } from '../../../shared/model/key.ts';
import { routeId, sortRoutes } from './file.ts';

export interface Plan {
  readonly added: RouteView[];
  readonly changed: { readonly from: RouteView; readonly to: RouteView }[];
  readonly removed: RouteView[];
  readonly unchanged: number;
  /** Manual routes that the file lacks and that stay. */
  readonly kept: number;
}

/**
 * Only one manual route can lead from a key to a target. If a file gives it twice with different accounts or regions,
 * the merged route matches any account or region.
 */
function merged(same: readonly [RouteView, ...RouteView[]]): RouteView {
  const [{ account, region } = same[0]] = distinctKeys(same);
  return { ...same[0], account, region };
}

const inEffect = (stored: RouteView, wanted: RouteView): boolean =>
  !stored.incomplete &&
  stored.account === wanted.account &&
  stored.region === wanted.region &&
  stored.target.apiVersion === wanted.target.apiVersion &&
  stored.target.plural === wanted.target.plural;

export function planImport(stored: readonly RouteView[], inFile: readonly RouteView[], prune: boolean): Plan {
  const before = new Map(stored.map((route) => [routeId(route), route]));
  const after = groupBy(sortRoutes(inFile), routeId);
  const wanted = [...after.values()].map(merged);
  const added = wanted.filter((route) => !before.has(routeId(route)));
  const changed = wanted.flatMap((to) => {
    const from = before.get(routeId(to));
    return from && !inEffect(from, to) ? { from, to } : [];
  });
  const extra = sortRoutes(stored.filter((route) => !after.has(routeId(route))));
  const unchanged = wanted.length - added.length - changed.length;
  return { added, changed, removed: prune ? extra : [], unchanged, kept: prune ? 0 : extra.length };
}
