/** Finds the targets of a sweep, a page at a time. `sweep --dry-run` counts the same pages that a sweep queues. */

import { uniqBy } from 'es-toolkit';
import { type Clock, MINUTE, uniqueId } from '../clock.ts';
import { cloudOfAccount, cloudOfKey, feedOf, scopeIdsOf } from '../clouds/index.ts';
import { pagesOf } from '../collections.ts';
import { LIMITS } from '../limits.ts';
import { feedId } from '../model/feed.ts';
import { type ScopedKey, serviceOf } from '../model/key.ts';
import { isKindCalled, type KindRef, kindId, objectName, type Target, targetId } from '../model/target.ts';
import { type Entry, entriesOf, readEntries } from '../table/inventory.ts';
import { manualRoutesOf, positionOf } from '../table/manual.ts';
import type { Route } from '../table/routes.ts';
import { type Sweep, type SweepCursor, type SweepFilter, WITH_NOTICES } from '../table/sweeps.ts';
import { type KindSync, mayHaveObjects, readKindSyncs } from '../table/syncs.ts';
import type { Inventory } from './routes.ts';

/** Queueing takes seconds, and a crash adds about five minutes. A sweep that is older than this keeps failing. */
export const SWEEP_STUCK_AFTER = 20 * MINUTE;

/** A cluster is read kind by kind. The section of its manual routes sorts after every kind. */
const MANUAL = '~manual';

const PAGE = LIMITS.listPageObjects;

export const newSweep = (clock: Clock, what: Omit<Sweep, 'id' | 'createdAt' | 'queued'>): Sweep => ({
  ...what,
  id: `${what.round ? 'stand-in' : 'sweep'}-${uniqueId(clock)}`,
  createdAt: clock.now(),
  queued: 0,
});

/** A target, with the key whose budget its nudge spends. */
export interface SweptTarget {
  readonly target: Target;
  readonly key: ScopedKey | undefined;
}

const idOf = ({ target }: SweptTarget): string => targetId(target);

export interface SweepPage {
  /** Those of the page's objects that fit, which may be none. */
  readonly targets: readonly SweptTarget[];
  readonly cursor: SweepCursor;
}

/** A key whose account or region is unknown fits any that is asked for in its cloud, since it may be there. */
export function keyFilter(
  { account, feeds, withNotices = [] }: SweepFilter,
  stackRegion: string,
): (key: ScopedKey) => boolean {
  const wanted = new Set(feeds?.flatMap((part) => scopeIdsOf(part).map((id) => `${id}#${part.service ?? ''}`)));
  const mayBeInAccount = (key: ScopedKey): boolean =>
    account === undefined ||
    (key.account === undefined ? cloudOfKey(key.key) === cloudOfAccount(account) : key.account === account);
  return (key) => {
    const scope = feedOf(key, stackRegion);
    if (!mayBeInAccount(key)) return false;
    const service = serviceOf(key.key);
    const parts = ['', service, ...(withNotices.includes(service) ? [WITH_NOTICES] : [])];
    return !feeds || parts.some((part) => wanted.has(`${feedId(scope)}#${part}`));
  };
}

/**
 * Picks the targets to nudge. A kind for which `ofKind` gives no function is not read, nor are the manual routes
 * without `ofRoute`.
 */
export interface Selection {
  ofKind(sync: KindSync): ((entry: Entry) => SweptTarget[]) | undefined;
  readonly ofRoute?: (route: Route) => SweptTarget[];
}

/** The pages of one cluster that come after `from`. An object with no route is not swept, since no event reaches it. */
export function sweepPages(
  inventory: Inventory,
  cluster: string,
  filter: SweepFilter,
  from?: SweepCursor,
): AsyncGenerator<SweepPage> {
  const fitsKey = keyFilter(filter, inventory.region);
  const fitsKind = (kind: KindRef): boolean => filter.kind === undefined || isKindCalled(filter.kind, kind);
  function fitting({ target, keys }: Pick<Entry, 'target' | 'keys'>): SweptTarget[] {
    const fits = fitsKind(target) && (filter.namespace === undefined || filter.namespace === target.namespace);
    const key = fits ? keys.find(fitsKey) : undefined;
    return key ? [{ target, key }] : [];
  }
  const selection: Selection = {
    ofKind: ({ kind }) => (fitsKind(kind) ? fitting : undefined),
    ofRoute: (route) => fitting({ target: route.target, keys: [route] }),
  };
  return selectedPages(inventory, cluster, selection, from);
}

export async function* selectedPages(
  { table }: Inventory,
  cluster: string,
  { ofKind, ofRoute }: Selection,
  from?: SweepCursor,
): AsyncGenerator<SweepPage> {
  const rangeOf = (section: string) => ({ after: from?.section === section ? from.after : undefined });
  const syncs = (await readKindSyncs(table, cluster)).filter(mayHaveObjects);
  const pickers = new Map(syncs.map((sync) => [kindId(sync.kind), ofKind(sync)]));

  for (const [section, pick] of pickers) {
    if (!pick || (from && section < from.section)) continue;
    for await (const { items, last } of pagesOf(entriesOf(table, cluster, section, rangeOf(section)), PAGE))
      yield { targets: items.flatMap(pick), cursor: { cluster, section, after: objectName(last.target) } };
  }
  if (!ofRoute) return;

  // A target's manual routes lie together, so only the last target of a page can turn up again on the next.
  let previous: string | undefined;
  for await (const { items, last } of pagesOf(manualRoutesOf(table, cluster, rangeOf(MANUAL)), PAGE)) {
    const distinct = uniqBy(items.flatMap(ofRoute), idOf);
    const entries = await readEntries(
      table,
      distinct.map(({ target }) => target),
    );
    const picked = entries.flatMap((entry) => pickers.get(kindId(entry.target))?.(entry) ?? []);
    const done = new Set([previous, ...picked.map(idOf)]);
    previous = distinct.map(idOf).at(-1) ?? previous;
    yield {
      targets: distinct.filter((each) => !done.has(idOf(each))),
      cursor: { cluster, section: MANUAL, after: positionOf(last) },
    };
  }
}
