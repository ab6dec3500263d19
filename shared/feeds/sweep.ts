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
import type { Sweep, SweepCursor, SweepFilter } from '../table/sweeps.ts';
import { mayHaveObjects, readKindSyncs } from '../table/syncs.ts';
import type { Inventory } from './routes.ts';

/** Queueing takes seconds, and a crash adds about five minutes. A sweep that is older than this keeps failing. */
export const SWEEP_STUCK_AFTER = 20 * MINUTE;

/** A cluster is read kind by kind. The section of its manual routes sorts after every kind. */
const MANUAL = '~manual';

const PAGE = LIMITS.listPageObjects;

export const newSweep = (clock: Clock, what: Pick<Sweep, 'automatic' | 'reason' | 'filter'>): Sweep => ({
  ...what,
  id: `sweep-${uniqueId(clock)}`,
  createdAt: clock.now(),
  queued: 0,
});

/** A target, with the key whose budget its nudge spends. */
export interface SweptTarget {
  readonly target: Target;
  readonly key: ScopedKey;
}

const idOf = ({ target }: SweptTarget): string => targetId(target);

export interface SweepPage {
  /** Those of the page's objects that fit, which may be none. */
  readonly targets: readonly SweptTarget[];
  readonly cursor: SweepCursor;
}

/** A key whose account or region is unknown may be in the one that was asked for, so it fits if its cloud does. */
function keyFilter({ account, feeds }: SweepFilter, stackRegion: string): (key: ScopedKey) => boolean {
  const wanted = new Set(feeds?.flatMap((part) => scopeIdsOf(part).map((id) => `${id}#${part.service ?? ''}`)));
  const mayBeInAccount = (key: ScopedKey): boolean =>
    account === undefined ||
    (key.account === undefined ? cloudOfKey(key.key) === cloudOfAccount(account) : key.account === account);
  return (key) => {
    const scope = feedOf(key, stackRegion);
    if (!mayBeInAccount(key)) return false;
    return !feeds || ['', serviceOf(key.key)].some((service) => wanted.has(`${feedId(scope)}#${service}`));
  };
}

/** The pages of one cluster that come after `from`. An object with no route is not swept, since no event reaches it. */
export async function* sweepPages(
  { table, region }: Inventory,
  cluster: string,
  filter: SweepFilter,
  from?: SweepCursor,
  isSpared: (entry: Entry) => boolean = () => false,
): AsyncGenerator<SweepPage> {
  const fitsKey = keyFilter(filter, region);
  const fitsKind = (kind: KindRef): boolean => filter.kind === undefined || isKindCalled(filter.kind, kind);
  function fitting({ target, keys }: Pick<Entry, 'target' | 'keys'>): SweptTarget[] {
    const fits = fitsKind(target) && (filter.namespace === undefined || filter.namespace === target.namespace);
    const key = fits ? keys.find(fitsKey) : undefined;
    return key ? [{ target, key }] : [];
  }
  const rangeOf = (section: string) => ({ after: from?.section === section ? from.after : undefined });

  for (const sync of await readKindSyncs(table, cluster)) {
    const section = kindId(sync.kind);
    if (!mayHaveObjects(sync) || !fitsKind(sync.kind) || (from && section < from.section)) continue;
    for await (const { items, last } of pagesOf(entriesOf(table, cluster, section, rangeOf(section)), PAGE)) {
      const targets = items.filter((entry) => !isSpared(entry)).flatMap(fitting);
      yield { targets, cursor: { cluster, section, after: objectName(last.target) } };
    }
  }

  // A target's manual routes lie together, so only the last target of a page can turn up again on the next.
  let previous: string | undefined;
  for await (const { items, last } of pagesOf(manualRoutesOf(table, cluster, rangeOf(MANUAL)), PAGE)) {
    const found = items.flatMap((route) => fitting({ target: route.target, keys: [route] }));
    const distinct = uniqBy(found, idOf);
    const entries = await readEntries(
      table,
      distinct.map(({ target }) => target),
    );
    const done = new Set([previous, ...entries.flatMap(fitting).map(idOf)]);
    previous = distinct.map(idOf).at(-1) ?? previous;
    yield {
      targets: distinct.filter((each) => !done.has(idOf(each))),
      cursor: { cluster, section: MANUAL, after: positionOf(last) },
    };
  }
}
