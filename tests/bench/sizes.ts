import { MINUTE, SECOND } from '../../shared/clock.ts';

/**
 * A plan is a list of stages. A stage's lanes run side by side, and a lane's steps one after the other. A step is a row,
 * or `fleet`, which fills the large fleet before the rows that need it.
 *
 * `calls` and `polling` wait for ten minutes and use little CPU. Beside them run only rows that compare kubenudge with
 * itself, in seconds or on a virtual clock. Every row that compares milliseconds with a baseline has the machine alone.
 */
const TIMED_ALONE = [
  [['calls'], ['polling'], ['fleet', 'scale', 'backlog'], ['withdrawal', 'gap']],
  [['cold-start', 'latency', 'drift', 'requests', 'sync', 'drain']],
];

/** For a run that only shows that every row works. The rows that patch or watch a fleet still take turns. */
const ALL_AT_ONCE = [
  [
    ['calls'],
    ['polling', 'drift'],
    ['backlog', 'cold-start'],
    ['requests', 'withdrawal', 'gap'],
    ['scale', 'latency'],
    ['sync', 'drain'],
  ],
];

export const SIZES = {
  full: {
    plan: TIMED_ALONE,
    /** A row that takes longer than this has failed. */
    rowLimit: 15 * MINUTE,
    resources: 2000,
    drifts: 60,
    stock: { resources: 200, poll: MINUTE, countFor: 10 * MINUTE },
    overtaking: { backlog: 13_000, alone: 20 * SECOND, drifts: 16 },
    /** Route 53 records, and their budget if it is not the default. */
    granted: { records: 13_000, budget: undefined },
    gap: { records: 13_000, lost: 100 },
    wakeUps: 60,
    warmUps: 40,
    coldStarts: 151,
    billedEvents: 100,
    objects: 23_000,
    smallObjects: 23_000,
    backlogs: [500, 2300],
  },
  small: {
    plan: TIMED_ALONE,
    rowLimit: 15 * MINUTE,
    resources: 200,
    drifts: 20,
    stock: { resources: 40, poll: MINUTE, countFor: 2 * MINUTE },
    overtaking: { backlog: 1300, alone: 10 * SECOND, drifts: 10 },
    granted: { records: 1300, budget: { nudges: 1, per: '5s' } },
    gap: { records: 1300, lost: 100 },
    wakeUps: 30,
    warmUps: 20,
    coldStarts: 101,
    billedEvents: 40,
    objects: 2300,
    smallObjects: 2300,
    backlogs: [100, 230],
  },
  tiny: {
    plan: ALL_AT_ONCE,
    rowLimit: 5 * MINUTE,
    resources: 10,
    drifts: 2,
    stock: { resources: 4, poll: 2 * SECOND, countFor: 6 * SECOND },
    overtaking: { backlog: 300, alone: 3 * SECOND, drifts: 2 },
    granted: { records: 130, budget: { nudges: 1, per: '20s' } },
    gap: { records: 50, lost: 10 },
    wakeUps: 3,
    warmUps: 1,
    coldStarts: 3,
    billedEvents: 10,
    objects: 400,
    smallObjects: 100,
    backlogs: [20, 40],
  },
};
