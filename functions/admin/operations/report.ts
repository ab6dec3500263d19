import type { InputOf } from '../../../shared/admin/operations.ts';
import { timeView } from '../../../shared/admin/views.ts';
import { assess, takeSlice } from '../../../shared/evidence/assess.ts';
import { tolerantReader } from '../../../shared/evidence/unreadable.ts';
import { readFeedOverview } from '../../../shared/feeds/routes.ts';
import { feedId } from '../../../shared/model/feed.ts';
import { narrowTally, sumTallies, type Tally } from '../../../shared/model/tally.ts';
import { type JournalEntry, readJournal, startOf, timeOf } from '../../../shared/table/journal.ts';
import { HISTORY } from '../../../shared/table/schedules.ts';
import { readStretches, readTallied } from '../../../shared/table/tallies.ts';
import type { Admin, Operation } from '../context.ts';

/** Adding tallies in bunches keeps both the time and the memory in proportion. */
const SUM_EVERY = 200;

type Cursor = NonNullable<InputOf<'report.tally'>['cursor']>;

export const tallyReport: Operation<'report.tally'> = async (admin, { since, cursor: given }) => {
  // A stretch that begins this much earlier can still reach into the period.
  const start = startOf(since - admin.config.timing.explainsFor);
  const from = given ?? { tallied: (await readTallied(admin.table)) ?? start, after: start };
  let tallies: Tally[] = [];
  for await (const { tally, after } of talliesOf(admin, since, from)) {
    tallies.push(narrowTally(tally, {}));
    if (tallies.length >= SUM_EVERY) tallies = [sumTallies(tallies)];
    if (admin.softDeadline.aborted) return { tally: sumTallies(tallies), cursor: { ...from, after } };
  }
  return { tally: sumTallies(tallies) };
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

/** The period, the gaps in it, and what keeps the stack from knowing a cluster's corrections. */
export const beginReport: Operation<'report.begin'> = async (admin, { within }) => {
  const now = admin.clock.now();
  const since = Math.max(now - Math.min(within, HISTORY), await watchedSince(admin, now));
  const { feeds } = await readFeedOverview(admin, admin.control.clusters.keys());
  const clusters = [...admin.control.clusters.values()].map(({ name, addedAt, shadow, controllerRoles }) => ({
    name,
    addedAt: timeView(addedAt),
    shadow,
    hasControllerRole: controllerRoles.length > 0,
  }));
  return {
    since: timeView(since),
    until: timeView(now),
    clusters,
    feeds: feeds.map(({ state, gaps, ...feed }) => {
      const lengths = gaps.map(({ from, until = now }) => until - Math.max(from, since)).filter((each) => each > 0);
      return { feed: feedId(feed), state, gaps: lengths.length, gapTime: lengths.reduce((a, b) => a + b, 0) };
    }),
  };
};

/** Nothing is heard before a cluster is registered. The journal also remembers clusters that have been removed. */
async function watchedSince(admin: Admin, now: number): Promise<number> {
  const times = [...admin.control.clusters.values()].map(({ addedAt }) => addedAt);
  for await (const oldest of readJournal(tolerantReader(admin), {}))
    return Math.min(now, ...times, 'arrivedAt' in oldest ? oldest.arrivedAt : timeOf(oldest.position));
  return Math.min(now, ...times);
}
