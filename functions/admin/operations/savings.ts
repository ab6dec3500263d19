/** The parts of `report` that come from the meter. The nudges for events are in the tallies. */
import { DAY } from '../../../shared/clock.ts';
import { sumRecords } from '../../../shared/collections.ts';
import { tolerantReader } from '../../../shared/evidence/unreadable.ts';
import type { Span } from '../../../shared/model/observation.ts';
import { type ReadCounts, type ReadsLine, SEVERAL, scaled, sumLines } from '../../../shared/model/reads.ts';
import { isIn } from '../../../shared/model/tally.ts';
import { watchedIn, withSync } from '../../../shared/savings/watch.ts';
import {
  type Census,
  censusKey,
  DAILY_HISTORY,
  dailyKey,
  dayOf,
  type Meter,
  readCensuses,
  readDailyTotals,
  readMeter,
  readWoken,
  wokenFrom,
  wokenKey,
} from '../../../shared/table/meter.ts';
import { readClusterSync } from '../../../shared/table/syncs.ts';
import type { Admin, Operation } from '../context.ts';
import { PageOfSums } from '../page-of-sums.ts';

/** When a cluster was watched, up to its last good sync, which the meter may not have reached yet. */
export async function readWatch(
  { table }: Admin,
  cluster: string,
): Promise<{ meter?: Meter; watched: Span[]; syncedAt?: number }> {
  const [meter, sync] = await Promise.all([readMeter(table, cluster), readClusterSync(table, cluster)]);
  const syncedAt = sync?.syncedAt;
  return { meter, syncedAt, watched: meter ? withSync(meter.watched, syncedAt ?? meter.at) : [] };
}

/** A line that joins several namespaces passes any filter, so that the CLI can say that a figure may be too low. */
export const listReads: Operation<'report.reads'> = async (admin, { since, cluster, namespace, after: given }) => {
  const page = new PageOfSums(sumLines);
  for await (const { lines, after } of readsOf(admin, cluster, since, given)) {
    const wanted = lines.filter((line) => isIn({ namespace }, line) || line.namespace === SEVERAL);
    if (!page.add(wanted) || admin.softDeadline.aborted) return { lines: page.sums(), after };
  }
  return { lines: page.sums() };
};

/** First what the polls read, census by census, and then what the drain caused. `after` is where to go on from each. */
async function* readsOf(
  admin: Admin,
  cluster: string,
  since: number,
  after = '',
): AsyncGenerator<{ lines: ReadsLine[]; after: string }> {
  const reader = tolerantReader(admin);
  const firstWoken = wokenFrom(since);
  if (!after.startsWith('woken#')) {
    const { watched } = await readWatch(admin, cluster);
    function integrate(census: Census, next?: Census): { lines: ReadsLine[]; after: string } {
      const time = watchedIn(watched, Math.max(census.at, since), next?.kind === census.kind ? next.at : undefined);
      const lines = census.perDay.map((line) => ({ ...line, counts: scaled(line.counts, time / DAY) }));
      return { lines: time > 0 ? lines : [], after: censusKey(census) };
    }
    let last: Census | undefined;
    for await (const census of readCensuses(reader, cluster, after || undefined)) {
      if (last) yield integrate(last, census);
      last = census;
    }
    if (last) yield integrate(last);
  }
  for await (const woken of readWoken(reader, cluster, after < firstWoken ? firstWoken : after))
    yield { lines: woken.lines, after: wokenKey(woken) };
}

/** Without a cluster, those that have been removed count too. A day may be spread over two pages. */
export const listDailyTotals: Operation<'report.daily'> = async (admin, { cluster, after }) => {
  const days = new Map<string, ReadCounts>();
  const answer = () => [...days].map(([day, counts]) => ({ day, counts }));
  const first = after ?? dayOf(admin.clock.now() - DAILY_HISTORY + DAY);
  for await (const total of readDailyTotals(tolerantReader(admin), first)) {
    if (isIn({ cluster }, total)) days.set(total.day, sumRecords([days.get(total.day), total.counts]));
    if (admin.softDeadline.aborted) return { days: answer(), after: dailyKey(total) };
  }
  return { days: answer() };
};
