/** Turns the stack's facts into what `kubenudge report --json` prints. No I/O. */
import { mapValues, round, sortBy, sumBy, union } from 'es-toolkit';
import { timeView } from '../../../shared/admin/views.ts';
import { HOUR, SECOND } from '../../../shared/clock.ts';
import {
  type Example,
  type Figures,
  type Histogram,
  isEverywhere,
  percentile,
  type Row,
  sizeOf,
} from '../../../shared/model/tally.ts';
import type { Facts } from './gather.ts';
import { howToRegisterRoles, readinessOf } from './readiness.ts';
import { leftOutOfSavings, savingsOf } from './savings.ts';

const NOTHING: Figures = { counts: {}, durations: {} };

const seconds = (milliseconds = 0): number => round(milliseconds / SECOND, 1);

export interface Spread {
  readonly count: number;
  readonly medianSeconds: number;
  readonly p99Seconds: number;
}

const spreadOf = (histogram: Histogram | undefined): Spread | undefined =>
  histogram && {
    count: sizeOf(histogram),
    medianSeconds: seconds(percentile(histogram, 0.5)),
    p99Seconds: seconds(percentile(histogram, 0.99)),
  };

function viewOf({ counts, durations }: Figures = NOTHING) {
  const { changes = 0, nudges = 0, shadowNudges = 0, confirmed = 0, unanswered = 0, neverConverging = 0 } = counts;
  const { corrections = 0, announced = 0, unannounced = 0, unjudged = 0, repeatedWrites = 0 } = counts;
  const { statusChanges = 0, announcedChanges = 0, unannouncedChanges = 0, unjudgedChanges = 0 } = counts;
  const { checked = 0, recovered = 0 } = counts;
  const { arrivalDelay, nudgeDelay, lead } = durations;
  return {
    ...{ changes, nudges, shadowNudges, confirmed, unanswered, neverConverging },
    ...{ corrections, announced, unannounced, unjudged, repeatedWrites },
    ...{ statusChanges, announcedChanges, unannouncedChanges, unjudgedChanges },
    // Without history, nothing is known of what was lost.
    ...{ checked, recovered, lossRate: checked > 0 ? round(recovered / checked, 6) : undefined },
    ...mapValues({ arrivalDelay, nudgeDelay, lead }, spreadOf),
  };
}

export type FiguresView = ReturnType<typeof viewOf>;

/** This only orders rows. One drift can count twice in it, as a correction and as a change of status. */
const missesIn = ({ unannounced, unannouncedChanges }: FiguresView): number => unannounced + unannouncedChanges;

function blindSpots(facts: Facts): string[] {
  const { clusters, since, place, lacksPlaces } = facts;
  const names = (some: Facts['clusters']): string => some.map(({ name }) => name).join(', ');
  const roleless = clusters.filter(({ hasControllerRole }) => !hasControllerRole);
  // The period begins when the first cluster was registered, so those that came within an hour of it are not late.
  const late = clusters.filter(({ addedAt }) => Date.parse(addedAt) > Date.parse(since) + HOUR);
  return [
    ...late.map(({ name, addedAt }) => `${name} has been watched only since ${addedAt}.`),
    roleless.length > 0 &&
      `No controller role is registered for ${names(roleless)}. There kubenudge cannot know which writes are corrections, ` +
        'or which targets never converge, and it counts corrections as changes. It sees missed drift only where a status shows it. ' +
        howToRegisterRoles(facts),
    lacksPlaces &&
      !isEverywhere(place) &&
      'Some of the period was summed up without clusters and namespaces, and is left out of a narrowed report.',
    ...leftOutOfSavings(facts),
  ].filter((text) => typeof text === 'string');
}

export function summarise(facts: Facts) {
  const { since, until, clusters, place } = facts;
  const { rows, examples } = facts.tally;
  const rowsBy = (by: Row['by']): Map<string, Row> =>
    new Map(rows.filter((row) => row.by === by).map((row) => [row.name, row]));
  const worstFirst = (a: FiguresView, b: FiguresView): number => missesIn(b) - missesIn(a) || b.changes - a.changes;
  const changesBy = (by: Row['by']): [string, number][] =>
    [...rowsBy(by)]
      .map(([name, { counts }]): [string, number] => [name, counts.changes ?? 0])
      .sort(([, a], [, b]) => b - a);
  const examplesOf = (sort: Example['of']) =>
    examples
      .filter(({ of }) => of === sort)
      .map(({ target, kind, action, at, by }) => ({ target, kind, action, at: timeView(at), explainedBy: by }));

  const total = rowsBy('total').get('');
  const heard = rowsBy('feed');
  const known = new Map(facts.feeds.map((each) => [each.feed, each]));
  const feeds = union([...known.keys()], [...heard.keys()]).map((feed) => {
    const { state, gaps = [] } = known.get(feed) ?? {};
    const gapSeconds = seconds(sumBy(gaps, (gap) => gap.until - gap.from));
    const row = heard.get(feed);
    return { feed, state, ...viewOf(row), unnamed: row?.counts.unnamed ?? 0, gaps: gaps.length, gapSeconds };
  });
  return {
    since,
    until,
    ...place,
    readiness: readinessOf(facts, viewOf(total)),
    savings: savingsOf(facts),
    totals: { ...viewOf(total), unnamed: total?.counts.unnamed ?? 0, gaps: sumBy(feeds, ({ gaps }) => gaps) },
    kinds: [...rowsBy('kind').values()].map((row) => ({ kind: row.name, ...viewOf(row) })).sort(worstFirst),
    feeds: feeds.sort((a, b) => worstFirst(a, b) || b.gapSeconds - a.gapSeconds),
    callers: changesBy('caller').map(([caller, changes]) => ({ caller, changes })),
    vias: changesBy('via').map(([via, changes]) => ({ via, changes })),
    hours: sortBy(changesBy('hour'), [([hour]) => hour]).map(([hour, changes]) => ({
      hour: `${hour}:00:00Z`,
      changes,
    })),
    unnamed: [...rowsBy('service').values()]
      .map(({ name, counts }) => ({ service: name, writes: counts.unnamed ?? 0 }))
      .sort((a, b) => b.writes - a.writes),
    examples: {
      announced: examplesOf('announced'),
      unannounced: examplesOf('unannounced'),
      neverConverging: examplesOf('neverConverging'),
    },
    shadowClusters: clusters.filter(({ shadow }) => shadow).map(({ name }) => name),
    cannotKnow: blindSpots(facts),
  };
}

export type Summary = ReturnType<typeof summarise>;
