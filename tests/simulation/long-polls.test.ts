// @module-tag scale
/** A fleet of Route 53 records with long polls, whose feed fails. Nothing else does. */
import { partition, range, sumBy } from 'es-toolkit';
import { expect, test } from 'vitest';
import { HOUR, MINUTE, SECOND } from '../../shared/clock.ts';
import { formatOwnPoll, spreadInterval } from '../../shared/controllers/poll-interval.ts';
import { readOpenRequests } from '../../shared/table/sweeps.ts';
import { judge } from './oracles.ts';
import { gap, run } from './scenarios/feeds.ts';
import { lose } from './scenarios/history.ts';
import { Stage } from './scenarios/stage.ts';
import { POLL_ANNOTATION } from './world/managed.ts';
import { deployment } from './world/stack.ts';
import { World } from './world/world.ts';

// The full size takes minutes, so it needs KUBENUDGE_FULL_SCALE. Otherwise a twentieth of the records has a twentieth of the budget.
const FULL = Boolean(process.env.KUBENUDGE_FULL_SCALE);
const RECORDS = FULL ? 13_000 : 650;
const BUDGETS = FULL ? {} : { budgets: { services: { route53: { nudges: 1, per: '10s' } } } };
const SETTINGS = deployment(BUDGETS);
const PASS = 6500 * SECOND;
const TIMEOUT = 1_800_000;

const ROUTE_53_FEED = 'us-east-1';
const SILENT_AFTER = 17 * MINUTE;

/** By default the objects appear after ten minutes, when both feeds are live. */
function addRecords(stage, cluster, count, { longPolls = false, state = {}, appearAt = 10 * MINUTE }) {
  const { world } = stage;
  const records = [];
  world.after(appearAt, () => {
    for (const name of range(count).map((index) => `${cluster.name}-${index}`))
      records.push(stage.object(cluster, 'record', { ready: { status: true, since: 0 }, ...state }, name));
    stage.managePolls(cluster, true);
  });
  // The long polls come after the first sync, since an object that is first seen with one gets a catch-up.
  world.after(appearAt + 5 * MINUTE, () => {
    for (const record of longPolls ? records : [])
      record.update({ poll: { value: formatOwnPoll(spreadInterval(12 * HOUR, record.target)), by: 'kubenudge' } });
  });
  return records;
}

function fleet(count, { deployed = SETTINGS, ...options } = {}) {
  const stage = new Stage(new World(1));
  const { world, stack } = stage;
  world.mostSteps = Number.POSITIVE_INFINITY;
  stack.deploy(deployed);
  const records = addRecords(stage, stage.cluster('east', { worker: false }), count, options);
  return { stage, world, history: world.history, records, start: world.now };
}

/** How long after a gap the last of its lost changes is made up for. An object that polls by itself then needs nothing. */
function madeUpAfter(records, { until }) {
  const waits = records.map(({ patches, states }) => {
    if (!states.findLast(({ at }) => at <= until).state.poll) return 0;
    return (patches.find(({ startedAt }) => startedAt >= until)?.startedAt ?? Number.POSITIVE_INFINITY) - until;
  });
  return Math.max(...waits);
}

test.for([1, 6])(
  '%i gaps of 20 minutes, an hour apart, are each made up for within 1.1 passes',
  { timeout: TIMEOUT },
  async (gaps) => {
    const { stage, world, history, records } = fleet(RECORDS, { longPolls: true });
    // A wake-up that a fast clock has dated would not be counted as waiting yet.
    world.skew = 0;
    for (const hour of range(gaps)) gap(stage, 'forwarding', ROUTE_53_FEED, 20 * MINUTE + hour * HOUR, 20 * MINUTE);
    run(stage, gaps * HOUR + 1.1 * PASS);
    await world.settle();

    expect(history.metrics.get('polls.withdrawn')).toBeUndefined();
    for (const each of history.feedGaps) expect(madeUpAfter(records, each) / PASS).toBeLessThan(1.1);
    expect(history.mostWakeUps).toBe(1);
    expect(judge(stage)).toEqual([]);
  },
);

test.for(['forwarding', 'hub'])(
  'with history, changes that are lost in a 20-minute gap of the %s cost a patch each, and nothing is swept',
  { timeout: TIMEOUT },
  async (cause) => {
    const deployed = deployment({ ...BUDGETS, timing: { historyEvery: '15m' } });
    const { stage, world, history, records } = fleet(RECORDS, { longPolls: true, deployed });
    const lost = FULL ? 100 : 10;
    gap(stage, cause, cause === 'hub' ? undefined : ROUTE_53_FEED, 45 * MINUTE, 20 * MINUTE);
    history.feedGaps[0].hasHistory = true;
    for (const index of range(lost))
      world.after((45 + (20 * index) / lost) * MINUTE, () => lose(stage, records[index].state.resource));
    run(stage, 115 * MINUTE);
    await world.settle();

    expect(records.flatMap(({ patches }, index) => (patches.length > 0 ? index : []))).toEqual(range(lost));
    expect(history.patches.length).toBeLessThanOrEqual(1.5 * lost);
    expect(await readOpenRequests(stage.stack.operator.table)).toEqual([]);
    expect(judge(stage)).toEqual([]);
  },
);

test('when the feed dies 15 minutes into the grants, standing in takes their place within a minute', {
  timeout: TIMEOUT,
}, async () => {
  // The feeds have been live for an hour by then, so the grants begin at once.
  const { stage, world, history, records, start } = fleet(RECORDS, { appearAt: 65 * MINUTE });
  gap(stage, 'forwarding', ROUTE_53_FEED, 80 * MINUTE, 2 * HOUR);
  run(stage, 120 * MINUTE);
  // The backlog outlasts the stack's schedule, and the guard would rightly take that for a dead stack.
  world.after(120 * MINUTE, () => Object.assign(records[0].cluster.guard, { suspended: true }));
  await world.settle();

  const [grants, nudges] = partition(history.patches, ({ annotation }) => annotation === POLL_ANNOTATION);
  const stoodIn = nudges.filter(({ token }) => token.includes('stand-in'));
  const noticedAt = history.logs.find(({ at, message }) => at > start + 80 * MINUTE && message === 'feeds not live').at;
  expect(noticedAt - start).toBeLessThan(80 * MINUTE + SILENT_AFTER + MINUTE);
  expect(grants.length).toBeGreaterThan(RECORDS / 10);
  expect(stoodIn[0].startedAt - noticedAt).toBeLessThan(MINUTE);
  expect(grants.at(-1).startedAt - noticedAt).toBeLessThan(MINUTE);
  expect(records.filter(({ state }) => state.poll)).toHaveLength(grants.length);
});

/** The longest that any of the objects went without a wake-up while it had a long poll, within a span. */
function longestWait(objects, from, until) {
  const waits = objects.flatMap(({ patches }) => {
    const withdrawnAt = patches.find(({ token }) => !token)?.startedAt ?? until;
    const times = [from, ...patches.map(({ startedAt }) => startedAt).filter((at) => from < at && at < withdrawnAt)];
    return times.map((at, index) => Math.min(times[index + 1] ?? withdrawnAt, until) - at);
  });
  return Math.max(...waits);
}

test('when a pass outlasts a round, each object gets one turn in each, up to and through its withdrawal', {
  timeout: TIMEOUT,
}, async () => {
  const { stage, world, history, records, start } = fleet(RECORDS * 0.9, { longPolls: true });
  // A second cluster has few records. They spend the same budget, and must not get more than their share of it.
  const few = addRecords(stage, stage.cluster('west', { worker: false }), RECORDS * 0.1, { longPolls: true });
  gap(stage, 'forwarding', ROUTE_53_FEED, 20 * MINUTE, 9 * HOUR);
  run(stage, 8.5 * HOUR);
  await world.settle();

  const all = [...records, ...few];
  const noticedAt = start + 20 * MINUTE + SILENT_AFTER;
  expect(longestWait(all, noticedAt, world.now)).toBeLessThan(PASS + 25 * MINUTE);
  const stoodIn = history.metrics.get('polls.stood-in');
  expect(stoodIn / ((RECORDS * (6 * HOUR - SILENT_AFTER)) / PASS)).toBeGreaterThan(0.9);
  // Nothing is queued for an object that still waits.
  const queued = sumBy(history.logs, ({ message, fields }) => (message === 'round queued' ? fields.targets : 0));
  expect(queued).toBeLessThanOrEqual(stoodIn + RECORDS);
  expect(history.mostWakeUps).toBe(1);
  expect(all.filter(({ state }) => state.poll)).toEqual([]);
  const withdrawals = history.patches.filter(({ token }) => !token);
  expect(withdrawals[0].startedAt - start).toBeGreaterThan(15 * MINUTE + 6 * HOUR);
});

test('a long poll that is removed every three minutes is given again at the longest gap, and counted as a loop', async () => {
  const { stage, world, history, records, start } = fleet(1, { deployed: deployment() });
  for (const at of range(70 * MINUTE, 4 * HOUR, 3 * MINUTE))
    world.after(at, () => records[0].update({ poll: undefined }));
  run(stage, 4 * HOUR);
  await world.settle();

  const inLastHours = history.patches.filter(({ startedAt }) => startedAt > start + 2 * HOUR);
  expect(inLastHours.length).toBeLessThanOrEqual(2 * 6 + 1);
  // The alarm needs the metric in four periods of five minutes in an hour.
  expect(history.metrics.get('target.looping')).toBeGreaterThanOrEqual(2 * 4);
});

test("a child's drift takes its composite's next turn while 200 children get their long polls", async () => {
  const { stage, world, history, records } = fleet(200, { state: { owner: 'composite' }, deployed: deployment() });
  for (const [index, at] of range(75 * MINUTE, 85 * MINUTE, 97 * SECOND).entries()) {
    world.after(at, () => {
      const object = records.filter(({ state }) => !state.poll)[index];
      history.prompt.push({ object, what: 'a drift', at: world.now, within: 35 * SECOND });
      stage.change(object.state.resource);
    });
  }
  run(stage, 110 * MINUTE);
  await world.settle();
  expect(judge(stage)).toEqual([]);
  expect(records.filter(({ state }) => !state.poll)).toEqual([]);
});
