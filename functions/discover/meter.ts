/**
 * Keeps the figures from which `report` works out a cluster's savings. The meter runs after a sync, and does three
 * things.
 *
 * - It takes a census of each kind whose polls may have changed: how many reads a day the kind's objects make, and
 *   would make without kubenudge, by account and namespace.
 * - It notes that the cluster is still being synced, since no savings are claimed for any other time.
 * - It adds the time since its last run to the day's totals, along with the reads that kubenudge's own patches caused.
 *
 * A census that spares 1,000 reads a day, and holds for six hours of syncs, thus counts as 250 reads saved.
 */
import { sumBy } from 'es-toolkit';
import { DAY, type Deadline, HOUR, MINUTE, SECOND } from '../../shared/clock.ts';
import { pagesOf, sumRecords } from '../../shared/collections.ts';
import { digest } from '../../shared/digest.ts';
import { tolerantReader } from '../../shared/evidence/unreadable.ts';
import { LIMITS } from '../../shared/limits.ts';
import {
  causedIn,
  fitLines,
  type ReadCounts,
  type ReadsLine,
  scaled,
  sumLines,
  totalOf,
} from '../../shared/model/reads.ts';
import { kindId } from '../../shared/model/target.ts';
import { waitBeforeRereading } from '../../shared/polls/plan.ts';
import { createKindLookup, type KindWithProvider } from '../../shared/polls/stand-in.ts';
import { assumedIntervals } from '../../shared/providers/find.ts';
import type { Ports } from '../../shared/runtime/ports.ts';
import { recordFailed } from '../../shared/runtime/telemetry.ts';
import { pollingOf } from '../../shared/savings/polling.ts';
import { watchedIn, withSync } from '../../shared/savings/watch.ts';
import { type Cluster, readControl } from '../../shared/table/control.ts';
import { entriesOf } from '../../shared/table/inventory.ts';
import { startOf } from '../../shared/table/journal.ts';
import {
  type CountedKind,
  type DailyTotal,
  dayOf,
  type Meter,
  putCensus,
  putDailyTotals,
  readMeter,
  readWoken,
  replaceMeter,
  wokenFrom,
} from '../../shared/table/meter.ts';
import { countsOf, type Review, readReviews } from '../../shared/table/polls.ts';
import { readProviderFacts } from '../../shared/table/providers.ts';
import { readClusterSync, readKindSyncs } from '../../shared/table/syncs.ts';
import { readStretches, readTallied } from '../../shared/table/tallies.ts';

/**
 * The meter runs this often, or once in the shortest poll interval of the cluster's providers if that is less. So
 * noticing a change late costs the figures at most one read for each object.
 */
const LONGEST_WAIT = 10 * MINUTE;

/**
 * A census is taken again after this long in any case, since no stored count shows that an object has been paused or
 * that a user has set its interval.
 */
const CENSUS_LASTS = 6 * HOUR;

/** The time allowed for a write to the table. A drain's count may be stored this long after the time that it bears. */
const WRITE_TAKES = 10 * SECOND;

export type MeterCluster = (cluster: string, deadline: Deadline) => Promise<void>;

/**
 * A warm process remembers when each cluster is next due, so after most syncs the meter makes no call. A failure is
 * only logged, because the next run covers the same time.
 */
export function createMeter(ports: Ports): MeterCluster {
  const { clock, telemetry } = ports;
  const dueAt = new Map<string, number>();
  return async (cluster, deadline) => {
    const now = clock.now();
    if (now < (dueAt.get(cluster) ?? 0) || deadline.signal.aborted) return;
    try {
      dueAt.set(cluster, now + (await meterCluster(ports, cluster, deadline)));
    } catch (error) {
      recordFailed(telemetry, 'savings left for the next sync', error, { cluster });
    }
  };
}

/**
 * Resolves to how long the next run can wait. The meter's own item is written last, so after a crash the run is
 * repeated.
 */
async function meterCluster(ports: Ports, name: string, deadline: Deadline): Promise<number> {
  const { table, telemetry } = ports;
  const [{ clusters }, sync, last] = await Promise.all([
    readControl(table),
    readClusterSync(table, name),
    readMeter(table, name),
  ]);
  const cluster = clusters.get(name);
  const at = sync?.syncedAt;
  if (!cluster || at === undefined || at <= (last?.at ?? 0)) return 0;

  const [syncs, facts, reviews] = await Promise.all([
    readKindSyncs(table, name),
    readProviderFacts(table, name),
    readReviews(table, name),
  ]);
  const inUse = syncs.filter(({ objects }) => objects > 0).map(createKindLookup(ports, facts));
  const listed = inUse.filter((kind) => kind.sync.error === undefined);
  const kinds = await countKinds(ports, { cluster, at, listed, reviews, last: last?.kinds ?? {} }, deadline);
  const meteredUntil = last?.at ?? at;
  const watched = withSync(last?.watched ?? [], at);
  const { caused, ...cursors } = await causedSince(ports, name, last);
  const perDay = sumRecords(Object.values(last?.kinds ?? {}).map((kind) => kind.perDay));

  function totalOfDay(day: string, more: ReadCounts): DailyTotal {
    const before = last?.today.day === day ? last.today : undefined;
    const time = watchedIn(watched, Math.max(Date.parse(day), meteredUntil), Date.parse(day) + DAY);
    const counts = sumRecords([before?.counts, scaled(perDay, time / DAY), more]);
    return { day, cluster: name, watched: (before?.watched ?? 0) + time, counts };
  }
  const today = totalOfDay(dayOf(at), caused);
  const ended = last && last.today.day !== today.day ? [totalOfDay(last.today.day, {})] : [];
  await putDailyTotals(table, [...ended, today]);

  const uncounted = inUse.filter((kind) => !(kindId(kind.sync.kind) in kinds)).length;
  const next = { at, watched, kinds, uncounted, assumedIntervals: assumedIntervals(listed), today, ...cursors };
  const spared = ((perDay.spared ?? 0) * watchedIn(watched, meteredUntil)) / DAY;
  if ((await replaceMeter(table, name, last, next)) && spared !== 0)
    telemetry.measure('polls.reads-saved', spared - causedIn(caused));

  const isChanging = sumBy(reviews, ({ counts }) => counts.granting + counts.withdrawing) > 0;
  return isChanging ? 0 : Math.min(LONGEST_WAIT, ...listed.flatMap(({ provider }) => provider.poll ?? []));
}

interface Survey {
  readonly cluster: Cluster;
  readonly at: number;
  /** The kinds that have objects and can be listed. */
  readonly listed: readonly KindWithProvider[];
  readonly reviews: readonly Review[];
  readonly last: Meter['kinds'];
}

/** Takes the censuses that are due. One that there is no time for is left to the next run. */
async function countKinds(ports: Ports, survey: Survey, deadline: Deadline): Promise<Meter['kinds']> {
  const { cluster, at, listed, reviews, last } = survey;
  const longPolls = Object.fromEntries(reviews.map((review) => [review.kindId, countsOf(review).long]));
  const kinds: Meter['kinds'] = {};
  for (const served of listed) {
    const { sync, provider } = served;
    const kind = kindId(sync.kind);
    const basis = digest([sync.objects, sync.honoursPoll, provider.poll, longPolls[kind] ?? 0, cluster.shadow]);
    const known = last[kind];
    const perDay = isDue(known, basis, sync.objects, at) && (await takeCensus(ports, cluster, served, deadline));
    if (perDay) await putCensus(ports.table, cluster.name, { kind, at, perDay });
    const counted = perDay ? { basis, at, perDay: totalOf(perDay) } : known;
    if (counted) kinds[kind] = counted;
  }
  for (const kind of Object.keys(last))
    if (!(kind in kinds)) await putCensus(ports.table, cluster.name, { kind, at, perDay: [] });
  return kinds;
}

function isDue(known: CountedKind | undefined, basis: string, objects: number, now: number): boolean {
  return !known || now - known.at >= (known.basis === basis ? CENSUS_LASTS : waitBeforeRereading(objects, HOUR));
}

/** Undefined if time runs out. */
async function takeCensus(
  { table, clock }: Ports,
  cluster: Cluster,
  kind: KindWithProvider,
  deadline: Deadline,
): Promise<ReadsLine[] | undefined> {
  const isLate = (): boolean => clock.now() > deadline.at - WRITE_TAKES;
  if (isLate()) return undefined;
  let lines: ReadsLine[] = [];
  const entries = entriesOf(table, cluster.name, kindId(kind.sync.kind));
  for await (const { items } of pagesOf(entries, LIMITS.listPageObjects)) {
    if (isLate()) return undefined;
    lines = sumLines([...lines, ...items.flatMap((entry) => pollingOf(cluster, kind, entry) ?? [])]);
  }
  return fitLines(lines);
}

/**
 * The reads that kubenudge has caused in a cluster since the last run, and the cursors that lie past them. Patches for
 * events are counted in the journal's tallies, and the drain counts all others.
 */
async function causedSince(
  ports: Ports,
  cluster: string,
  last: Meter | undefined,
): Promise<Pick<Meter, 'talliedUntil' | 'wokenUntil'> & { caused: ReadCounts }> {
  const reader = tolerantReader(ports);
  const wokenUntil = Math.max(ports.clock.now() - WRITE_TAKES, last?.wokenUntil ?? 0);
  const talliedUntil = (await readTallied(ports.table)) ?? startOf(0);
  let caused: ReadCounts = {};
  if (!last) return { caused, talliedUntil, wokenUntil };

  for await (const { last: end, reads = [] } of readStretches(reader, last.talliedUntil)) {
    if (end > talliedUntil) break;
    caused = sumRecords([caused, totalOf(reads.filter((line) => line.cluster === cluster))]);
  }
  for await (const { at, lines } of readWoken(reader, cluster, wokenFrom(last.wokenUntil))) {
    if (at >= wokenUntil) break;
    caused = sumRecords([caused, totalOf(lines)]);
  }
  return { caused, talliedUntil, wokenUntil };
}
