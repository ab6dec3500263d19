/** The reader of history at its limits, on the virtual clock. */
import { range } from 'es-toolkit';
import { expect, test } from 'vitest';
import { HOUR, MINUTE, SECOND } from '../../shared/clock.ts';
import { historyCover } from '../../shared/feeds/history.ts';
import { readFeeds } from '../../shared/feeds/state.ts';
import { readHistories } from '../../shared/table/history.ts';
import { putManualRoutes } from '../../shared/table/manual.ts';
import { putSignal } from '../../shared/table/signals.ts';
import { ACCOUNT, callEvent, REGION } from '../fixtures/events/builders.ts';
import { run } from './scenarios/feeds.ts';
import { lose, WITH_HISTORY } from './scenarios/history.ts';
import { Stage } from './scenarios/stage.ts';
import { World } from './world/world.ts';

const SIGN_IN = callEvent('signin:ConsoleLogin', null, null, { eventType: 'AwsConsoleSignIn' });

async function start(objects = 1, seed = 1) {
  const stage = new Stage(new World(seed));
  const { world, stack } = stage;
  world.mostSteps = 2e6;
  stack.deploy(WITH_HISTORY);
  const queues = stage.objects(objects, stage.cluster('east', { worker: false }), 'queue');
  await stage.sync();
  const began = world.now;
  /** The feed, as it was at each of these minutes. */
  const seen = {};
  const at = (minutes, action) => world.after(minutes * MINUTE, action);
  const look = (...times) => {
    for (const minutes of times)
      at(minutes, async () => {
        const feed = (await readFeeds(stack.operator)).get(`${ACCOUNT}/${REGION}`);
        seen[minutes] = { ...feed.history, ...historyCover(feed, world.now, WITH_HISTORY.config.timing) };
      });
  };
  /** Sign-ins, which only fill pages. */
  const churn = (count) => {
    for (const _ of range(count)) stack.cloudTrail.record(SIGN_IN, 0);
  };
  async function play(minutes) {
    run(stage, minutes * MINUTE);
    await world.settle();
  }
  const recovered = () => world.history.logs.filter(({ message, fields }) => message === 'event' && fields.recovered);
  return { stage, world, stack, queues, began, seen, at, look, churn, play, recovered };
}

test('a read of many pages takes several runs at half the rate, and reaches its oldest call', async () => {
  const { stage, stack, queues, at, churn, play } = await start();
  at(8, () => lose(stage, queues[0].state.resource));
  for (const minute of range(9, 19)) at(minute, () => churn(400));
  await play(43);
  expect(queues[0].patches).toHaveLength(1);
  const times = stack.cloudTrail.lookups.map(({ at }) => at);
  expect(times.length).toBeGreaterThan(80);
  expect(Math.min(...times.slice(1).map((time, index) => time - times[index]))).toBeGreaterThan(0.95 * SECOND);
});

test('a throttled feed is backed off from, makes up for nothing meanwhile, and then catches up', async () => {
  const { stage, stack, queues, at, look, seen, play } = await start();
  at(25, () => stack.cloudTrail.faults.set(REGION, 'throttled'));
  at(26, () => lose(stage, queues[0].state.resource));
  at(85, () => stack.cloudTrail.faults.clear());
  look(24, 45, 104);
  await play(105);
  expect([seen[24].makesUp, seen[45].makesUp, seen[104].makesUp]).toEqual([true, false, true]);
  // An attempt asks five times, and attempts soon come only every three minutes.
  expect(stack.cloudTrail.lookups.length).toBeLessThan(2 * 60);
  expect(queues[0].patches).toHaveLength(1);
  expect(seen[104].skipped).toBeUndefined();
});

test('a feed that is too busy says so, and shows the span that its cursor jumped', async () => {
  const { began, at, look, seen, churn, play } = await start();
  for (const step of range(12)) at(8 + step / 2, () => churn(2400));
  look(55, 120);
  await play(121);
  expect(seen[55]).toMatchObject({ state: 'too-busy', makesUp: false });
  expect(seen[120]).toMatchObject({ state: 'read', makesUp: true });
  expect(seen[120].skipped.from).toBeLessThan(began + 8 * MINUTE);
  expect(seen[120].skipped.until).toBe(seen[120].routed.from);
});

test('a reading that stops for over six hours shows the span that it skipped', async () => {
  const { stack, began, at, look, seen, play } = await start();
  at(25, () => stack.cloudTrail.faults.set(REGION, 'no-role'));
  at(400, () => stack.cloudTrail.faults.clear());
  look(439);
  await play(440);
  expect(seen[439].skipped.from).toBeLessThan(began + 25 * MINUTE);
  expect(seen[439].routed.from).toBeGreaterThan(began + 6 * HOUR);
});

test('while route is dead history makes up for nothing, and sends no call twice', async () => {
  const { stage, stack, queues, began, at, look, seen, play, recovered } = await start();
  at(25, () => stack.down.add('route'));
  at(26, () => lose(stage, queues[0].state.resource, 0));
  at(52, () => stack.down.delete('route'));
  look(24, 42, 51, 74);
  await play(75);
  expect([24, 42, 51, 74].map((minute) => seen[minute].makesUp)).toEqual([true, false, false, true]);
  expect(seen[51].routed.until).toBeLessThan(began + 26 * MINUTE);
  expect(recovered()).toHaveLength(1);
});

test.for(range(1, 7))('crashes and failing calls delay a recovery, and do not lose it: seed %i', async (seed) => {
  const { stage, world, queues, at, play } = await start(4, seed);
  for (const [index, { state }] of queues.entries()) at(8 + 7 * index, () => lose(stage, state.resource));
  at(15, () => stage.suffer({ crash: 0.02, error: 0.08, repeat: 0.1, stall: 0.05 }, 40 * MINUTE));
  await play(85);
  // A sweep may patch the object between the recovery and its nudge, which then has nothing left to do.
  const isDone = ({ fields }) => fields.event.startsWith('lost-') && ['sent', 'already-sent'].includes(fields.outcome);
  expect(queues.map(({ id }) => world.history.nudgeLogs.get(id)?.some(isDone))).toEqual([true, true, true, true]);
});

test('4,000 feeds are all read within three ticks, and one with no route is not', async () => {
  const { world, stack, queues } = await start();
  const { table } = stack.operator;
  const feeds = range(4001).map((index) => ({ account: String(2e11 + index), region: REGION }));
  for (const feed of feeds) await putSignal(table, 'heartbeat', { ...feed, at: world.now });
  const { target } = queues[0];
  const routes = feeds.slice(1).map((feed) => ({ ...feed, key: `aws:sqs:${feed.account}`, target, origin: 'manual' }));
  await putManualRoutes(table, routes);
  for (const tick of range(3)) world.after(tick * MINUTE, () => stack.sync());
  await world.settle();
  const read = (await readHistories(table)).filter(({ state }) => state === 'read');
  expect(read.map(({ account }) => account)).toEqual([ACCOUNT, ...feeds.slice(1).map(({ account }) => account)]);
});
