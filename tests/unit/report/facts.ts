/** What a stack might answer for a report. By default it has run for a week, and all is well. */
import { DAY, HOUR, SECOND } from '../../../shared/clock.ts';
import { histogramOf, sumTallies } from '../../../shared/model/tally.ts';

export const UNTIL = Date.parse('2031-03-10T12:00:00Z');
export const SINCE = UNTIL - 7 * DAY;

const iso = (at: number) => new Date(at).toISOString();

export const clusterFacts = (more = {}) => ({
  name: 'prod',
  addedAt: iso(SINCE - DAY),
  syncedAt: iso(UNTIL - 30 * SECOND),
  shadow: false,
  hasControllerRole: true,
  managePolls: true,
  guard: 'present',
  objects: 1000,
  watched: 7 * DAY,
  uncountedKinds: 0,
  assumedIntervals: [],
  ...more,
});

export const feedFacts = (more = {}) => ({
  feed: '111122223333/eu-west-1',
  state: 'live',
  routes: 1000,
  history: 'read',
  heardSince: SINCE - DAY,
  gaps: [],
  ...more,
});

export const rowOf = (by, name, counts, durations = {}) => ({ by, name, counts, durations });

export const tallyOf = (...rows) => sumTallies([{ rows, examples: [] }]);

/** One change by a caller, and its correction. */
export const driftRows = (caller: string, hoursAgo = 1, lead = 3 * SECOND) => [
  rowOf('total', '', { changes: 1, nudges: 1, corrections: 1, announced: 1 }, { lead: histogramOf(lead) }),
  rowOf('caller', caller, { changes: 1 }),
  rowOf('via', 'console', { changes: 1 }),
  rowOf('hour', iso(UNTIL - hoursAgo * HOUR).slice(0, 13), { changes: 1 }),
];

export const readsOf = (kind: string, account: string, counts) => ({ cluster: 'prod', kind, account, counts });

export const factsOf = (more = {}) => ({
  since: iso(SINCE),
  until: iso(UNTIL),
  stackFlags: [],
  place: {},
  clusters: [clusterFacts()],
  feeds: [feedFacts()],
  unplaced: { routes: 0, inGap: 0, unproven: 0, unheard: 0 },
  tally: tallyOf(...driftRows('operator')),
  lacksPlaces: false,
  reads: [readsOf('Queue.sqs.aws.upbound.io', '111122223333', { baseline: 1_008_000, spared: 994_000, grants: 1000 })],
  days: [],
  ...more,
});
