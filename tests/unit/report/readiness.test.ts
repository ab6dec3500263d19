import { expect, test } from 'vitest';
import { verdictOf } from '../../../cli/commands/report/readiness.ts';
import { summarise } from '../../../cli/commands/report/summary.ts';
import { DAY, HOUR } from '../../../shared/clock.ts';
import { putKindSync, unsynced } from '../../../shared/table/syncs.ts';
import { KINDS } from '../../support/kinds.ts';
import { startHub } from '../evidence/hub.ts';
import { clusterFacts, driftRows, factsOf, feedFacts, rowOf, tallyOf, UNTIL } from './facts.ts';

const readinessOf = (more?) => summarise(factsOf(more)).readiness;

/** Those that did not pass. Each has to name its next step. */
function openChecks({ checks }) {
  const open = checks.filter(({ result }) => result !== 'passed');
  for (const { fix } of open) expect(fix).toMatch(/\w/);
  return Object.fromEntries(open.map(({ check, result }) => [check, result]));
}

const withCluster = (more) => ({ clusters: [clusterFacts(), clusterFacts({ name: 'other', ...more })] });
const withFeed = (more) => ({ feeds: [feedFacts(), feedFacts({ feed: '444455556666/us-east-1', ...more })] });
const withCounts = (counts) => ({ tally: tallyOf(...driftRows('operator'), rowOf('total', '', counts)) });

test('long polls are safe once every check has passed', () => {
  expect(readinessOf()).toMatchObject({ ready: true, checks: Array(5).fill({ result: 'passed' }) });
});

test.each([
  ['a cluster is new', withCluster({ watched: 5 * DAY }), { watched: 'failed' }],
  ['its syncs have stopped', withCluster({ syncedAt: new Date(UNTIL - HOUR).toISOString() }), { watched: 'failed' }],
  ['a feed was subscribed today', withFeed({ heardSince: UNTIL - HOUR }), { watched: 'failed' }],
  [
    'a feed was out for two days',
    withFeed({ gaps: [{ from: UNTIL - 3 * DAY, until: UNTIL - DAY }] }),
    { watched: 'failed' },
  ],
  ...['inGap', 'unproven', 'unheard'].map((state) => [
    `a route with no account may need a feed that is ${state}`,
    { unplaced: { ...factsOf().unplaced, routes: 2, [state]: 1 } },
    { feeds: 'failed' },
  ]),
  ['a feed is unproven', withFeed({ state: 'unproven', fix: 'mend it' }), { feeds: 'failed' }],
  [
    'a feed is unheard',
    withFeed({ state: 'unheard', fix: 'mend it', history: 'untried' }),
    { feeds: 'failed', history: 'skipped' },
  ],
  ['no object has a feed', { feeds: [feedFacts({ routes: 0 })] }, { feeds: 'skipped', history: 'skipped' }],
  ...['no-role', 'too-busy', 'failing', 'behind', 'off'].map((history) => [
    `history is ${history}`,
    withFeed({ history }),
    { history: 'failed' },
  ]),
  ['a guard is missing', withCluster({ guard: 'missing' }), { guard: 'failed' }],
  ['a guard is releasing', withCluster({ guard: 'releasing' }), { guard: 'failed' }],
  ['nudges do not reach a kind', withCluster({ unreached: ['Queue.sqs.aws.upbound.io'] }), { guard: 'failed' }],
  ['a guard has not run yet', withCluster({ guard: 'awaited' }), { guard: 'skipped' }],
  ['a correction was unannounced', withCounts({ unannounced: 1 }), { announced: 'failed' }],
  ['a status showed an unannounced change', withCounts({ unannouncedChanges: 1 }), { announced: 'failed' }],
  ['a cluster has no controller role', withCluster({ hasControllerRole: false }), { announced: 'skipped' }],
  ['no correction was ever heard', { tally: tallyOf() }, { announced: 'skipped' }],
  ['sums cannot be narrowed', { lacksPlaces: true, place: { cluster: 'prod' } }, { announced: 'skipped' }],
])('they are not if %s', (_, more, open) => {
  const readiness = readinessOf(more);
  expect([readiness.ready, openChecks(readiness)]).toEqual([false, open]);
});

test('with no cluster no check can run', () => {
  const readiness = readinessOf({ clusters: [] });
  expect([readiness.ready, Object.values(openChecks(readiness))]).toEqual([false, Array(5).fill('skipped')]);
});

test('a cloud that has no history is a stated limit, and neither a pass nor a failure', () => {
  const readiness = readinessOf(withFeed({ history: 'none' }));
  expect([readiness.ready, openChecks(readiness)]).toEqual([true, { history: 'warning' }]);
});

test.each([{ managePolls: false }, { shadow: true }, { shadow: true, guard: 'missing' }])(
  'they are safe to turn on, and no guard is said to be present, in a cluster with %o',
  (more) => {
    const readiness = readinessOf(withCluster({ guard: 'awaited', ...more }));
    expect([verdictOf(readiness), openChecks(readiness)]).toEqual([
      'Long polls are safe to turn on',
      { guard: 'pending' },
    ]);
  },
);

test('the advice on a missing controller role is a command for that cluster and stack', () => {
  const facts = factsOf({ ...withCluster({ hasControllerRole: false }), stackFlags: ['--stage', 'test'] });
  const { readiness, cannotKnow } = summarise(facts);
  for (const advice of [readiness.checks[4].fix, cannotKnow.join()])
    expect(advice).toContain('Run `kubenudge connect other --controller-role ARN --stage test`');
});

test('kinds that cannot be listed are a stated limit', () => {
  const readiness = readinessOf(withCluster({ uncountedKinds: 2 }));
  expect([readiness.ready, openChecks(readiness)]).toEqual([true, { watched: 'warning' }]);
  expect(readiness.checks[0].detail).toContain('2 kinds in other');
});

test('the stack tells of a kind that it has never listed, and of routes that name no feed', async () => {
  const hub = await startHub(['orders']);
  await putKindSync(hub.table, { ...unsynced('test', { ...KINDS.queue, kind: 'Hidden' }), error: 'forbidden' });
  await putKindSync(hub.table, { ...unsynced('test', KINDS.queue), routes: 1, routesByFeed: { '*/us-east-1': 1 } });
  const { readiness, cannotKnow } = await hub.report();
  expect(readiness.checks[1]).toMatchObject({ result: 'failed', detail: expect.stringContaining('1 route with no') });
  expect(cannotKnow.join()).toContain('1 kind in test');
});

test('a feed that no object depends on stands in the way of nothing', () => {
  expect(readinessOf(withFeed({ routes: 0, state: 'silent', history: 'no-role' })).ready).toBe(true);
});
