// @module-tag scale
/** Backlogs at their real size, under the default budgets and concurrency, with no faults. */

import { chunk, range } from 'es-toolkit';
import { describe, expect, test } from 'vitest';
import { addToBacklog } from '../../shared/backlog/backlog.ts';
import { HOUR, MINUTE, SECOND } from '../../shared/clock.ts';
import { directNudge } from '../../shared/model/nudge.ts';
import { putTickets } from '../../shared/table/tickets.ts';
import { ACCOUNT } from '../fixtures/events/builders.ts';
import { judge } from './oracles.ts';
import { Stage } from './scenarios/stage.ts';
import { spotWarning } from './world/cloud.ts';
import { deployment } from './world/stack.ts';
import { World } from './world/world.ts';

function fleet(count, type, { worker = false, state = {} } = {}) {
  const stage = new Stage(new World(1));
  const { world } = stage;
  world.skew = 0;
  world.mostSteps = Number.POSITIVE_INFINITY;
  const east = stage.cluster('east', { worker });
  const crowd = stage.objects(count, east, type, state);
  const others = (how, ofType = type) => stage.objects(how, east, ofType);
  const changeCrowd = () => chunk(crowd, 1000).map((some) => stage.changeAll(some));
  /** Has `ask` called for an object at some time, and the oracle of guarantee 10 watch it. */
  const askAt = (at, object, ask) =>
    world.after(at, () => {
      world.history.prompt.push({ object, what: 'work', at: world.now });
      ask(object.state.resource);
    });
  return { stage, world, history: world.history, east, crowd, others, changeCrowd, askAt };
}

const lastPatchOf = (objects) => Math.max(...objects.map(({ patches }) => patches.at(-1).startedAt));

test.for([
  // Two a second, and three every 30 seconds.
  { backlog: '1,000 Route 53 records', count: 1000, type: 'record', seconds: 500, wait: 0.5 },
  { backlog: "one owner's 300 records", count: 300, type: 'record', owner: 'composite', seconds: 3000, wait: 0.5 },
  // These share EC2's budget with the instances, which the same caller changes.
  { backlog: "one owner's 300 groups", count: 300, type: 'securityGroup', owner: 'composite', seconds: 3000, wait: 3 },
])('$backlog use 95% of their budget, and hold no EC2 nudge up', async (each) => {
  const { stage, world, crowd, others, changeCrowd } = fleet(each.count, each.type, {
    state: { owner: each.owner },
  });
  const bystanders = [0.3, 1, 2, 10, 30, 60].map((at) => ({ at: at * SECOND, object: others(1, 'instance')[0] }));
  await stage.sync();

  const start = world.now;
  changeCrowd();
  for (const { at, object } of bystanders) world.after(at, () => stage.change(object.state.resource));
  await world.settle();

  expect(judge(stage)).toEqual([]);
  expect(lastPatchOf(crowd) - start).toBeLessThan((each.seconds * SECOND) / 0.95);
  for (const { at, object } of bystanders)
    expect(object.patches[0].startedAt - start - at).toBeLessThan(each.wait * SECOND);
});

test("one owner's nudges cannot open Crossplane's circuit breaker", async () => {
  const { stage, world, history, changeCrowd } = fleet(100, 'record', { state: { owner: 'composite' } });
  await stage.sync();
  changeCrowd();
  await world.settle();

  // It has 100 tokens and gains one a second. A nudge makes up to five updates of a child, at two tokens each.
  let [tokens, at] = [100, history.patches[0].startedAt];
  for (const { startedAt } of history.patches) {
    tokens = Math.min(tokens + (startedAt - at) / SECOND, 100) - 10;
    at = startedAt;
    expect(tokens).toBeGreaterThan(0);
  }
});

describe.for([{ worker: false }, { worker: true }])('with worker: $worker', (options) => {
  test('300 nudges reach an API server that is 700 ms away at the rate of their budget', async () => {
    const { stage, world, history, east, crowd, changeCrowd } = fleet(300, 'securityGroup', options);
    await stage.sync();
    east.distance = 700;
    const start = world.now;
    changeCrowd();
    await world.settle();
    expect(judge(stage)).toEqual([]);
    expect(history.patches).toHaveLength(300);
    expect(lastPatchOf(crowd) - start).toBeLessThan(65 * SECOND);
    expect(history.metrics.has('slot.missed')).toBe(false);
  });

  test('200 records that change three times in 16 s take one pass, and a second for those that were done', async () => {
    const { stage, world, crowd, changeCrowd } = fleet(200, 'record', options);
    await stage.sync();
    const start = world.now;
    for (const at of [0, 8, 16]) world.after(at * SECOND, changeCrowd);
    await world.settle();
    expect(judge(stage)).toEqual([]);
    // One pass takes 100 s, and the last of the changes is due 34 s in.
    expect(lastPatchOf(crowd) - start).toBeLessThan((100 + 34 + 5) * SECOND);
  });

  test('a warning, a manual nudge and another caller overtake the 1,000 instances of one call', async () => {
    const { stage, world, crowd, changeCrowd, askAt } = fleet(1000, 'instance', options);
    await stage.sync();
    changeCrowd();
    askAt(SECOND, crowd[999], (resource) => stage.send((id) => spotWarning(id, resource), [resource]));
    askAt(2 * SECOND, crowd[998], () => stage.nudgeByHand(crowd[998]));
    askAt(30 * SECOND, crowd[997], (resource) => stage.changeAs('colleague', resource));
    await world.settle();
    expect(judge(stage)).toEqual([]);
  });
});

test('callers who make 1,000 calls each do not keep a third waiting', async () => {
  const { stage, world, crowd, others, askAt } = fleet(2000, 'record');
  const colleagues = others(10);
  await stage.sync();
  for (const [n, { state }] of crowd.entries()) {
    world.after(n * 100, () => stage.changeAs(n < 1000 || n % 2 ? 'migration' : 'clean-up', state.resource));
  }
  for (const [n, object] of colleagues.entries()) {
    askAt((n + 1) * 25 * SECOND, object, (resource) => stage.changeAs('colleague', resource));
  }
  await world.settle();
  expect(judge(stage)).toEqual([]);
});

test('a key with 3,000 targets is routed once to each, although one invocation has no time for all', async () => {
  const { stage, world, history, east } = fleet(0, 'queue');
  const resource = stage.resource('queue');
  const crowd = stage.objects(3000, east, 'queue', { resource });
  await stage.sync();
  world.latency = 300;
  stage.change(resource);
  await world.settle();
  expect(judge(stage)).toEqual([]);
  expect(history.metrics.get('route.scheduled')).toBe(3000);
  expect([history.metrics.get('route.duplicate'), history.tally.get('redeliveries')]).toEqual([undefined, undefined]);
  expect(crowd.filter(({ patches }) => patches.length !== 1)).toEqual([]);
});

test('a change to 25 targets takes five seconds of their budget during a sweep of 200', async () => {
  const { stage, world, crowd } = fleet(200, 'securityGroup');
  await stage.sync();
  await stage.sweep();
  let [changed, askedAt] = [[], 0];
  world.after(5 * SECOND, () => {
    [changed, askedAt] = [crowd.filter(({ patches }) => patches.length === 0).slice(0, 25), world.now];
    stage.changeAll(changed);
  });
  await world.settle();
  expect(judge(stage)).toEqual([]);
  expect(Math.max(...changed.map(({ patches }) => patches[0].startedAt)) - askedAt).toBeLessThan(8 * SECOND);
});

test.for([0, 2000])('two clusters share a budget evenly and use 95% of it, with clocks %i ms apart', async (skew) => {
  const { stage, world, crowd } = fleet(400, 'record');
  world.skew = skew;
  const inWest = stage.objects(200, stage.cluster('west', { worker: true }), 'record');
  await stage.sync();
  const start = world.now;
  stage.changeAll([...crowd, ...inWest]);
  await world.settle();
  expect(judge(stage)).toEqual([]);
  expect(lastPatchOf(inWest) - start).toBeLessThan((200 * SECOND) / 0.95);
  expect(lastPatchOf(crowd) - start).toBeLessThan((300 * SECOND) / 0.95);
});

test.for(['east', 'west'])("a sweep in %s waits behind east's changes, and does not starve", async (name) => {
  const { stage, world, history, east, crowd, changeCrowd } = fleet(1000, 'record');
  const cluster = name === 'east' ? east : stage.cluster(name, { worker: false });
  const swept = stage.objects(100, cluster, 'record');
  await stage.sync();
  changeCrowd();
  await stage.sweep();
  await world.settle();
  expect(judge(stage)).toEqual([]);
  const changedBy = Math.max(...crowd.map(({ patches }) => patches[0].startedAt));
  const meanwhile = history.patches.filter(({ object, startedAt }) => swept.includes(object) && startedAt < changedBy);
  expect(meanwhile.length).toBeGreaterThan(0);
  expect(meanwhile.length).toBeLessThan(0.05 * crowd.length);
});

test("a nudge with no composite does not wait behind 2,400 children that wait for their composites' budgets", async () => {
  const { stage, world, east, others } = fleet(0, 'record');
  const children = range(4).flatMap((owner) => stage.objects(600, east, 'record', { owner: `composite-${owner}` }));
  const plain = others(25);
  await stage.sync();
  const start = world.now;
  for (const some of chunk(children, 800)) stage.changeAll(some);
  world.after(20 * SECOND, () => stage.changeAll(plain));
  // The children would take another hour and a half.
  world.after(90 * SECOND, () => stage.stack.partitions.delete('backlog#east'));
  await world.settle();
  expect(lastPatchOf(plain) - start).toBeLessThan(70 * SECOND);
});

test('a changed budget applies at once to what is waiting', async () => {
  const { stage, world, crowd, changeCrowd } = fleet(1000, 'record');
  await stage.sync();
  const start = world.now;
  changeCrowd();
  world.after(10 * SECOND, () =>
    stage.stack.deploy(deployment({ budgets: { services: { route53: { nudges: 20 } } } })),
  );
  await world.settle();
  // The drain that is running keeps the old settings for the rest of its invocation, which is under a minute.
  expect(lastPatchOf(crowd) - start).toBeLessThan((60 + 50) * SECOND);
});

test('a step reads a few pages of 230,000 tickets', async () => {
  const { stage, world, history, crowd } = fleet(40, 'record');
  await stage.sync();
  // They only have to stand in line, so they need no objects.
  const [{ target }] = crowd;
  const later = range(230_000).map((index) => ({
    ...directNudge(
      'catch-up',
      { ...target, name: `later-${index}` },
      { key: 'aws:route53:any', account: ACCOUNT },
      'sweep',
      world.now,
    ),
    ticket: String(index).padStart(6, '0'),
  }));
  await putTickets(stage.stack.operator.table, later);
  stage.changeAll(crowd);
  let ticketsRead;
  world.after(15 * SECOND, () => {
    ({ ticketsRead } = history);
    stage.stack.partitions.delete('backlog#east');
  });
  await world.settle();
  expect(history.patches.length).toBeGreaterThan(25);
  expect(ticketsRead / 15).toBeLessThan(500);
});

// The full size takes minutes, so it needs KUBENUDGE_FULL_SCALE.
const RECORDS = process.env.KUBENUDGE_FULL_SCALE ? 13_000 : 1100;

test(`${RECORDS} records that change every 10 minutes for two hours wait once each, and delay nobody`, async () => {
  const { stage, world, history, crowd, others, changeCrowd, askAt } = fleet(RECORDS, 'record');
  const colleagues = others(24);
  await stage.sync();
  const start = world.now;
  for (const at of range(0, 2 * HOUR, 10 * MINUTE)) world.after(at, changeCrowd);
  for (const [n, object] of colleagues.entries()) {
    askAt(n * 5 * MINUTE + 5 * SECOND, object, (resource) => stage.changeAs('colleague', resource));
  }
  await world.settle();

  expect(judge(stage)).toEqual([]);
  expect(history.mostWakeUps).toBe(1);
  // The last change is due within the longest gap, and then one pass is left.
  expect(lastPatchOf(crowd) - start).toBeLessThan(2 * HOUR + ((RECORDS / 2) * SECOND) / 0.95);
}, 900_000);

describe.for([{ worker: false }, { worker: true }])('a rollout by 300 callers, with worker: $worker', (options) => {
  /** Each has 30 changes waiting. They are left after two minutes, by when a quarter can have been served. */
  async function rollout(latency?: number) {
    const { stage, world, history, crowd, others, askAt } = fleet(9000, 'securityGroup', options);
    const colleagues = others(8);
    stage.stack.deploy(deployment({ budgets: { service: { nudges: 20 } } }));
    await stage.sync();
    const byCaller = chunk(crowd, 30);
    const changes = byCaller.flatMap((objects, index) =>
      objects.map(({ target }) => ({
        ...directNudge('catch-up', target, { key: 'aws:ec2:any', account: ACCOUNT }, 'rollout', world.now),
        purpose: 'change',
        class: 'normal',
        caller: `caller-${index}`,
      })),
    );
    addToBacklog(stage.stack.operator, changes);
    if (latency) world.latency = latency;
    const start = world.now;
    for (const [n, object] of colleagues.entries())
      askAt((60 + 5 * n) * SECOND, object, (resource) => stage.changeAs(`colleague-${n}`, resource));
    world.after(2 * MINUTE, () => stage.stack.partitions.delete('backlog#east'));
    await world.settle();
    const inSecondMinute = history.patches.filter(({ startedAt }) => Math.floor((startedAt - start) / MINUTE) === 1);
    return { stage, byCaller, inSecondMinute };
  }

  test('gives each its turns, uses 95% of the budget, and keeps no lone change waiting', async () => {
    const { stage, byCaller, inSecondMinute } = await rollout();
    expect(byCaller.filter((objects) => objects.filter(({ patches }) => patches.length > 0).length < 2)).toHaveLength(
      0,
    );
    expect(judge(stage).filter(({ guarantee }) => guarantee === 4 || guarantee === 10)).toEqual([]);
    expect(inSecondMinute.length).toBeGreaterThan(0.95 * 20 * 60);
  });

  test('goes on while the table is so slow that a step outlasts a permit', async () => {
    const { stage, inSecondMinute } = await rollout(100);
    const { metrics } = stage.world.history;
    expect(inSecondMinute.length).toBeGreaterThan(60);
    expect([metrics.get('nudge.retrying'), metrics.get('slot.missed')]).toEqual([undefined, undefined]);
  });
});

test("a caller's 50 changes take their own budget's time beside 200 callers who wait for another", async () => {
  const { stage, world, crowd, others } = fleet(1000, 'record');
  const groups = others(50, 'securityGroup');
  await stage.sync();
  for (const [index, { state }] of crowd.entries()) stage.changeAs(`caller-${index % 200}`, state.resource);
  const askedAt = world.now + 2 * MINUTE;
  world.after(2 * MINUTE, () => stage.changeAll(groups));
  world.after(3 * MINUTE, () => stage.stack.partitions.delete('backlog#east'));
  await world.settle();
  expect(groups.filter(({ patches }) => !(patches[0]?.startedAt < askedAt + 12 * SECOND))).toHaveLength(0);
});
