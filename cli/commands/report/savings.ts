/**
 * Makes the `savings` of `kubenudge report --json`. No I/O. A read is one reconcile, which kubenudge cannot see, so it
 * takes every object to read once in each interval. `spared` is therefore too high for an object that is Ready but not
 * Synced, which retries at its controller's back-off whatever its interval.
 */
import { mapValues, round, uniqBy } from 'es-toolkit';
import type { ReportedFeed } from '../../../shared/admin/views.ts';
import { SECOND } from '../../../shared/clock.ts';
import { hasHeartbeat } from '../../../shared/clouds/index.ts';
import { groupBy } from '../../../shared/collections.ts';
import { parseFeedId } from '../../../shared/model/feed.ts';
import { causedIn, type ReadCounts, type ReadsLine, SEVERAL, totalOf } from '../../../shared/model/reads.ts';
import { isEverywhere, isIn } from '../../../shared/model/tally.ts';
import { counted } from '../../output.ts';
import { type Cost, computeCost } from './cost.ts';
import type { Facts } from './gather.ts';

/** What the figures rest on. The text, the page and the JSON all say it. */
const METHOD = {
  counted: 'the objects and their poll intervals, the time in which each cluster kept syncing, and the patches',
  computed:
    'one read for each poll and each patch, and the cost, from list prices. The cost leaves out the reading of ' +
    'history and events that reach no target',
};

function viewOf(counts: ReadCounts) {
  const { baseline = 0, spared = 0, nudges = 0, catchUps = 0, standingIn = 0, grants = 0, withdrawals = 0 } = counts;
  const before = Math.round(baseline);
  const saved = Math.round(spared) - causedIn(counts);
  const caused = { nudges, catchUps, standingIn, grants, withdrawals };
  return { before, after: before - saved, saved, spared: Math.round(spared), caused };
}

export type ReadsView = ReturnType<typeof viewOf>;

/** The largest saving comes first. */
const viewsBy = (lines: readonly ReadsLine[], nameOf: (line: ReadsLine) => string): [string, ReadsView][] =>
  [...groupBy(lines, nameOf)]
    .map(([name, some]): [string, ReadsView] => [name, viewOf(totalOf(some))])
    .sort(([, a], [, b]) => b.saved - a.saved || b.before - a.before);

function sendsSignals({ feed, state }: ReportedFeed): boolean {
  const { account = '', region = '' } = parseFeedId(feed);
  return state !== 'unheard' && state !== 'silent' && hasHeartbeat({ account, region });
}

function costView({ clusters, feeds, tally }: Facts, { caused }: ReadsView): Cost | undefined {
  const { changes = 0, corrections = 0, repeatedWrites = 0 } = totalCounts(tally);
  const cost = computeCost({
    clusters,
    feeds: feeds.filter(sendsSignals).length,
    events: changes + corrections + repeatedWrites,
    bulkNudges: causedIn(caused) - caused.nudges,
  });
  if (!cost) return undefined;
  const parts = mapValues(cost.parts, (dollars) => round(dollars, 4));
  return { dollars: round(cost.dollars, 4), dollarsPerMonth: round(cost.dollarsPerMonth, 2), parts };
}

const totalCounts = ({ rows }: Facts['tally']) => rows.find(({ by }) => by === 'total')?.counts ?? {};

export function savingsOf(facts: Facts) {
  const { clusters, place, tally, reads, days } = facts;
  // What a removed cluster's long polls spared is unknown, so its nudges are left out too.
  const names = new Set(clusters.map(({ name }) => name));
  const lines = [...reads, ...(tally.reads ?? [])].filter((line) => names.has(line.cluster) && isIn(place, line));
  const totals = viewOf(totalOf(lines));
  const ofCluster = groupBy(lines, ({ cluster }) => cluster);
  return {
    watchedSeconds: Math.round(Math.max(0, ...clusters.map(({ watched }) => watched)) / SECOND),
    totals,
    kinds: viewsBy(lines, ({ kind }) => kind).map(([kind, view]) => ({ kind, ...view })),
    accounts: viewsBy(lines, ({ account = 'unknown' }) => account).map(([account, view]) => ({ account, ...view })),
    clusters: clusters.map(({ name, watched }) => ({
      cluster: name,
      watchedSeconds: Math.round(watched / SECOND),
      ...viewOf(totalOf(ofCluster.get(name) ?? [])),
    })),
    days: [...groupBy(days, ({ day }) => day)].map(([day, some]) => ({ day, ...viewOf(totalOf(some)) })),
    // A stack's cost cannot be shared out among its clusters or namespaces.
    cost: isEverywhere(place) ? costView(facts, totals) : undefined,
    assumedIntervals: uniqBy(
      clusters.flatMap(({ assumedIntervals }) => assumedIntervals),
      (each) => JSON.stringify(each),
    ),
    method: METHOD,
  };
}

export type Savings = ReturnType<typeof savingsOf>;

/** What the savings leave out, as sentences. */
export function leftOutOfSavings({ clusters, place, reads }: Facts): string[] {
  const isJoined = place.namespace !== undefined && reads.some(({ namespace }) => namespace === SEVERAL);
  return [
    ...clusters
      .filter(({ uncountedKinds }) => uncountedKinds > 0)
      .map(
        ({ name, uncountedKinds }) =>
          `The savings leave out the polls of ${counted(uncountedKinds, 'kind')} in ${name} that could not be listed or counted.`,
      ),
    ...(isJoined ? ['A kind has too many namespaces to keep them all apart, so these savings may lack a part.'] : []),
  ];
}
