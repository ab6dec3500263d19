import { sortBy, sumBy } from 'es-toolkit';
import pMap from 'p-map';
import type { InputOf } from '../../../shared/admin/operations.ts';
import { maybeTimeView, type ReportedFeed, timeView } from '../../../shared/admin/views.ts';
import { cloudOfFeed } from '../../../shared/clouds/index.ts';
import type { Timing } from '../../../shared/config/schema.ts';
import { assess, takeSlice } from '../../../shared/evidence/assess.ts';
import { tolerantReader } from '../../../shared/evidence/unreadable.ts';
import { historyCover, standingOf } from '../../../shared/feeds/history.ts';
import { readFeedOverview } from '../../../shared/feeds/routes.ts';
import type { FeedStatus } from '../../../shared/feeds/state.ts';
import { guardStateOf } from '../../../shared/lease/presence.ts';
import { feedId } from '../../../shared/model/feed.ts';
import { narrowTally, sumTallies, type Tally } from '../../../shared/model/tally.ts';
import { watchedIn } from '../../../shared/savings/watch.ts';
import type { Cluster } from '../../../shared/table/control.ts';
import { readGuardRecord } from '../../../shared/table/guards.ts';
import { RETENTION } from '../../../shared/table/items.ts';
import { type JournalEntry, readJournal, startOf, timeOf } from '../../../shared/table/journal.ts';
import { readKindSyncs } from '../../../shared/table/syncs.ts';
import { readStretches, readTallied } from '../../../shared/table/tallies.ts';
import { type Admin, AT_ONCE, clustersIn, fitInAnswer, hubOf, type Operation } from '../context.ts';
import { fixOf } from '../lookup/feeds.ts';
import { PageOfSums } from '../page-of-sums.ts';
import { readWatch } from './savings.ts';

type Cursor = NonNullable<InputOf<'report.tally'>['cursor']>;

export const tallyReport: Operation<'report.tally'> = async (admin, { since, cursor: given, ...place }) => {
  // A stretch that begins this much earlier can still reach into the period.
  const start = startOf(since - admin.config.timing.explainsFor);
  const from = given ?? { tallied: (await readTallied(admin.table)) ?? start, after: start };
  const page = new PageOfSums<Tally>((parts) => [sumTallies(parts)]);
  let lacksPlaces = false;
  for await (const { tally, after } of talliesOf(admin, since, from)) {
    lacksPlaces ||= tally.rows.some(({ places }) => !places);
    if (!page.add([narrowTally(tally, place)]) || admin.softDeadline.aborted)
      return { tally: sumTallies(page.sums()), lacksPlaces, cursor: { ...from, after } };
  }
  return { tally: sumTallies(page.sums()), lacksPlaces };
};

async function* talliesOf(admin: Admin, since: number, from: Cursor): AsyncGenerator<{ tally: Tally; after: string }> {
  const { control } = admin;
  const reader = tolerantReader(admin);
  const { tallied } = from;
  for await (const stretch of readStretches(reader, from.after)) {
    if (stretch.last > tallied) break;
    if (timeOf(stretch.last) >= since) yield { tally: stretch, after: stretch.last };
  }
  // If `discover` carries an entry over meanwhile, its original is counted here, and so its copy must not be.
  const counts = (entry: JournalEntry): boolean =>
    'unnamed' in entry
      ? timeOf(entry.position) >= since
      : entry.arrivedAt >= since && (entry.carriedFrom ?? '') <= tallied;
  let { after } = from;
  if (after < tallied) after = tallied;
  for (;;) {
    const slice = await takeSlice(readJournal(reader, { after }));
    const last = slice.at(-1);
    if (!last) return;
    after = last.position;
    const assessments = await assess(admin, control, slice.filter(counts));
    yield { tally: sumTallies(assessments.map(({ tally }) => tally)), after };
  }
}

/** The period, and for each cluster what its figures and its readiness rest on. */
export const beginReport: Operation<'report.begin'> = async (admin, { within, cluster }) => {
  const { table, clock } = admin;
  const now = clock.now();
  const wanted = clustersIn(admin, cluster);
  const since = Math.max(now - Math.min(within, RETENTION), await watchedSince(admin, now));
  async function viewOf({ name, addedAt, shadow, controllerRoles, managePolls = false }: Cluster) {
    const [{ meter, watched, syncedAt }, syncs, guard] = await Promise.all([
      readWatch(admin, name),
      readKindSyncs(table, name),
      readGuardRecord(table, name),
    ]);
    // The meter knows only of kinds that have objects, and one that has never been listed has none.
    const neverListed = syncs.filter(({ error, objects }) => error !== undefined && objects === 0);
    return {
      ...{ name, shadow, managePolls, addedAt: timeView(addedAt), syncedAt: maybeTimeView(syncedAt) },
      hasControllerRole: controllerRoles.length > 0,
      guard: guardStateOf(guard, now),
      unreached: guard?.unreached,
      objects: sumBy(syncs, ({ objects }) => objects),
      watched: watchedIn(watched, since),
      uncountedKinds: (meter?.uncounted ?? 0) + neverListed.length,
      assumedIntervals: meter?.assumedIntervals ?? [],
    };
  }
  return { since: timeView(since), until: timeView(now), clusters: await pMap(wanted, viewOf, AT_ONCE) };
};

/** Every feed, in the order of their ids. With a cluster, only its routes are counted. */
export const listReportedFeeds: Operation<'report.feeds'> = async (admin, { since, cluster, after = '' }) => {
  const now = admin.clock.now();
  const names = clustersIn(admin, cluster).map(({ name }) => name);
  const { feeds, unplaced } = await readFeedOverview(admin, names);
  const views = feeds.map((feed) => ({
    feed: feedId(feed),
    state: feed.state,
    routes: feed.routes,
    fix: fixOf(feed, hubOf(admin)),
    heardSince: feed.firstAt,
    history: historyOf(feed, now, admin.config.timing),
    gaps: feed.gaps
      .map(({ from, until = now }) => ({ from: Math.max(from, since), until }))
      .filter(({ from, until }) => from < until),
  }));
  const rest = sortBy(views, ['feed']).filter(({ feed }) => feed > after);
  const page = fitInAnswer(rest);
  return { feeds: page, unplaced, after: page.length < rest.length ? page.at(-1)?.feed : undefined };
};

function historyOf(feed: FeedStatus, now: number, timing: Timing): ReportedFeed['history'] {
  if (!cloudOfFeed(feed).feeds.history) return 'none';
  if (timing.historyEvery === 0) return 'off';
  const standing = standingOf(feed, now, timing) ?? 'untried';
  // A first read that has not moved the cursor yet has shown nothing.
  return standing === 'read' && !historyCover(feed, now, timing).makesUp ? 'untried' : standing;
}

/** Nothing is heard before a cluster is registered. The journal also remembers clusters that have been removed. */
async function watchedSince(admin: Admin, now: number): Promise<number> {
  const times = [...admin.control.clusters.values()].map(({ addedAt }) => addedAt);
  for await (const oldest of readJournal(tolerantReader(admin), {}))
    return Math.min(now, ...times, 'arrivedAt' in oldest ? oldest.arrivedAt : timeOf(oldest.position));
  return Math.min(now, ...times);
}
