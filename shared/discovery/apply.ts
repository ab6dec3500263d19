/**
 * Writes what a scan reports to the table: entries, routes, and the work that a change calls for.
 *
 * An event can come before its route. Say that a queue is created at 10:00:05, someone changes it at 10:00:20, and the
 * sync of 10:01 adds its route. That event reached nothing, so an object that gains a route gets one catch-up nudge.
 */
import { partition, union, uniqBy } from 'es-toolkit';
import { addToBacklog } from '../backlog/backlog.ts';
import { countRoutes, routeCountsOf } from '../feeds/routes.ts';
import { LIMITS } from '../limits.ts';
import { serviceOf } from '../model/key.ts';
import { CATCH_UP, directNudge } from '../model/nudge.ts';
import type { Span } from '../model/observation.ts';
import type { Report } from '../model/scan.ts';
import { kindId, objectName } from '../model/target.ts';
import { differsInPollFacts, needsReview, withDecision } from '../polls/changes.ts';
import { longPollOf } from '../polls/entries.ts';
import type { Ports } from '../runtime/ports.ts';
import { deleteEntries, type Entry, entriesOf, putEntries, readEntries } from '../table/inventory.ts';
import { putInJournal, statusEntryOf } from '../table/journal.ts';
import { putMarks } from '../table/polls.ts';
import { dated, deleteRoutes, putRoutes, type Route } from '../table/routes.ts';
import { putSeen, seenBefore } from '../table/seen.ts';
import {
  deleteKindSync,
  type KindSync,
  putKindSync,
  RULES_CHANGING,
  readClusterSync,
  routesStateOf,
} from '../table/syncs.ts';
import type { Table } from '../table/table.ts';
import {
  becameRoutable,
  becameRoutableInAnyAccount,
  type Comparison,
  differs,
  differsInDetail,
  entryInDoubt,
  obsoleteKeys,
} from './diff.ts';
import { editedPart, withEdits } from './edits.ts';
import { needsCheck, withFollowed } from './settling.ts';
import { showsChange, witness } from './witness.ts';

type RoutesState = ReturnType<typeof routesStateOf>;
type Counts = Required<Pick<KindSync, 'objects' | 'routes' | 'routesByFeed'>>;

/**
 * Makes the routes agree with one report, then moves the kind's cursor past it. It is safe to repeat after a crash
 * at any point. The caller is the only writer for this kind of this cluster.
 */
export async function applyReport(ports: Ports, sync: KindSync, report: Report): Promise<KindSync> {
  const state = routesStateOf(sync, report.cursor.rules);
  const hasMissed = sync.syncedAccounts === report.cursor.accounts ? becameRoutable : becameRoutableInAnyAccount;
  // A first listing, or one under new key rules, sends no catch-ups, since the short poll soon finds what was missed.
  // An object with a long poll gets one in any case. That makes up for a wiped table, a cluster that is added again,
  // and the end of an exclusion.
  const catchUp = (each: Comparison): boolean =>
    longPollOf(each.after) === undefined ? state === 'current' && hasMissed(each) : becameRoutable(each);
  const getsCheck = (each: Comparison): boolean =>
    state === 'current' && needsCheck(each, report.page ? 'listing' : 'watch') && !hasMissed(each);
  const found = await compare(ports.table, sync.cluster, report);
  const span = await spanOf(ports, sync, found);
  const witnessed = found.map((each) => witness(withEdits(each, span), span));
  const compared = witnessed.map((each) => withFollowed(each, getsCheck(each) || catchUp(each)));
  const counts = await recount(ports, sync, compared);
  // These go first: once an entry is written, a repeat of this report no longer finds that it changed.
  await putInJournal(
    ports.table,
    witnessed.flatMap(({ target, change }) => (change ? statusEntryOf(target, change) : [])),
  );
  await putMarks(
    ports.table,
    compared.filter((each) => needsReview(each, differs(each))).map(({ target }) => target),
  );
  await queueCatchUps(ports, compared.filter(getsCheck));
  const [rerouted, others] = partition(compared, (each) => state === 'unverified' || differs(each));
  await changeRoutes(ports, rerouted, catchUp, state);
  await putEntries(
    ports.table,
    others.filter((each) => differsInPollFacts(each) || differsInDetail(each)).flatMap(({ after }) => after ?? []),
  );

  const next: KindSync = {
    cluster: sync.cluster,
    kind: report.kind,
    cursor: report.cursor,
    syncedRules: state === 'other-rules' ? RULES_CHANGING : sync.syncedRules,
    syncedAccounts: sync.syncedAccounts,
    ...counts,
    services: servicesAfter(sync, compared),
    honoursPoll: report.cursor.honoursPoll ?? sync.honoursPoll,
    ...(report.page && (await endPage(ports, sync.cluster, report, report.page))),
  };
  await putKindSync(ports.table, next);
  return next;
}

const servicesOf = ({ keys }: Entry): string[] => keys.map(({ key }) => serviceOf(key));

/** A service is added as soon as a route leads from it, and dropped only by a complete listing. */
function servicesAfter({ services, routes }: KindSync, compared: readonly Comparison[]): string[] | undefined {
  if (services === undefined && routes > 0) return undefined;
  return union(
    services ?? [],
    compared.flatMap(({ after }) => (after ? servicesOf(after) : [])),
  );
}

/** Removes the routes and the sync state of a kind that is no longer served or no longer wanted. */
export async function retireKind(ports: Ports, sync: KindSync): Promise<void> {
  // Should this stop halfway and the kind return, it must be listed afresh and not watched from where it was.
  await putKindSync(ports.table, { ...sync, cursor: undefined, syncedRules: undefined });
  await prune(ports, sync.cluster, kindId(sync.kind), () => false);
  await deleteKindSync(ports.table, sync);
}

async function compare(table: Table, cluster: string, { kind, found, deleted }: Report): Promise<Comparison[]> {
  const reported = uniqBy<Comparison, string>(
    [
      ...found.map(({ namespace, name, uid, owner, observations, ...described }) => {
        const target = { cluster, ...kind, namespace, name, uid, owner };
        return { target, after: { target, ...described }, observations };
      }),
      ...deleted.map((named) => ({ target: { cluster, ...kind, ...named } })),
    ],
    ({ target }) => objectName(target),
  );
  const stored = await readEntries(
    table,
    reported.map(({ target }) => target),
  );
  const byName = new Map(stored.map((entry) => [objectName(entry.target), entry]));
  return reported.map(({ target, after, observations }) => {
    const before = byName.get(objectName(target));
    return { target, before, after: after && withDecision(before, after), observations };
  });
}

/**
 * The time in which the reported changes happened. It begins with the last sync that reached this kind. A kind that has
 * been failing may have missed several syncs, so its span begins with its last listing.
 */
async function spanOf({ table, clock }: Ports, sync: KindSync, compared: Comparison[]): Promise<Span> {
  const last = compared.some((each) => editedPart(each) || showsChange(each))
    ? await readClusterSync(table, sync.cluster)
    : undefined;
  const from = (sync.error === undefined ? last?.syncedAt : sync.cursor?.listedAt) ?? 0;
  return { from, until: clock.now() };
}

/**
 * Writes in an order that makes a crash at any point harmless:
 * 1. Each entry is marked `inDoubt`, so that a later sync rewrites its routes whatever the object does next.
 * 2. New routes are written before the catch-up nudge is queued, so that no event falls between the two.
 * 3. The entry gets its final value last, so that a crash before the nudge is queued makes the next sync queue it.
 */
async function changeRoutes(
  ports: Ports,
  changes: Comparison[],
  catchUp?: (change: Comparison) => boolean,
  state?: RoutesState,
): Promise<void> {
  const { table } = ports;
  const entries = changes.flatMap(({ after }) => after ?? []);
  // A first sync skips step 1, which saves a third of its writes. At worst, a crash then leaves a route to a deleted
  // object.
  await putEntries(table, changes.filter(({ before }) => before || state === 'current').map(entryInDoubt));
  const known = changes.filter(({ before }) => before).flatMap(routesOf);
  await putRoutes(table, await dated(table, changes.flatMap(routesOf), known, ports.clock.now()));
  await queueCatchUps(ports, catchUp ? changes.filter(catchUp) : []);
  await deleteRoutes(
    table,
    changes.flatMap((each) => obsoleteKeys(each).map((key) => ({ key, target: each.target, origin: 'discovered' }))),
  );
  await putEntries(table, entries);
  await deleteEntries(
    table,
    changes.filter(({ after }) => !after).map(({ target }) => target),
  );
}

const routesOf = ({ after }: Comparison): Route[] =>
  after?.keys.map((key) => ({ ...key, target: after.target, origin: 'discovered' })) ?? [];

function queueCatchUps(ports: Ports, missed: readonly Comparison[]): Promise<void> {
  const now = ports.clock.now();
  const nudges = missed.map(({ target, after }) => directNudge('catch-up', target, after?.keys[0], CATCH_UP, now));
  return addToBacklog(ports, nudges);
}

/**
 * The names on each page of a listing are stored. The last page then removes the objects that no page had, but only if
 * the names of all earlier pages are found. Otherwise the listing starts again.
 */
async function endPage(
  ports: Ports,
  cluster: string,
  { kind, found, cursor }: Report,
  { listing, index, last }: NonNullable<Report['page']>,
): Promise<Partial<KindSync>> {
  const page = { cluster, kind: kindId(kind), listing, index };
  if (!last) {
    await putSeen(ports.table, page, found.map(objectName), ports.clock.now());
    return {};
  }
  const seen = await seenBefore(ports.table, page);
  if (!seen) return { cursor: undefined };
  const onLastPage = new Set(found.map(objectName));
  const isListed = (name: string): boolean => onLastPage.has(name) || seen.has(name);
  return {
    syncedRules: cursor.rules,
    syncedAccounts: cursor.accounts,
    ...(await prune(ports, cluster, page.kind, isListed)),
  };
}

/** Removes every object of a kind but those that `keep` picks by name, and counts what is left. */
async function prune(
  ports: Ports,
  cluster: string,
  kind: string,
  keep: (name: string) => boolean,
): Promise<Counts & Pick<KindSync, 'services'>> {
  const counts = { objects: 0, routes: 0, routesByFeed: {} };
  const gone: Comparison[] = [];
  const services = new Set<string>();
  for await (const entry of entriesOf(ports.table, cluster, kind)) {
    if (keep(objectName(entry.target))) {
      for (const service of servicesOf(entry)) services.add(service);
      count(ports, counts, entry, 1);
    } else gone.push({ target: entry.target, before: entry });
    if (gone.length === LIMITS.listPageObjects) await changeRoutes(ports, gone.splice(0));
  }
  await changeRoutes(ports, gone);
  return { ...counts, services: [...services] };
}

function count(ports: Ports, counts: Counts, { keys }: Entry, step: 1 | -1): void {
  counts.objects += step;
  counts.routes += step * keys.length;
  countRoutes(ports, counts.routesByFeed, keys, step);
}

/** The counts once these changes are made. A crash can leave them wrong until the next complete listing counts afresh. */
async function recount(ports: Ports, sync: KindSync, compared: readonly Comparison[]): Promise<Counts> {
  const counts = { objects: sync.objects, routes: sync.routes, routesByFeed: await routeCountsOf(ports, sync) };
  for (const { before, after } of compared) {
    if (before) count(ports, counts, before, -1);
    if (after) count(ports, counts, after, 1);
  }
  return counts;
}
