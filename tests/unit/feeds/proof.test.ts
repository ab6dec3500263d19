/** Signals go the whole way here: from a member's schedules, through its rules and the hub's, into a feed's state. */
import { describe, expect, it } from 'vitest';
import { healthyMember } from '../../../cli/local/signals.ts';
import { planSweep } from '../../../functions/discover/plan.ts';
import { hubRule, sourceRules } from '../../../infra/clouds/aws/subscriptions/rules.ts';
import { DAY, HOUR, MINUTE } from '../../../shared/clock.ts';
import { readFeeds } from '../../../shared/feeds/state.ts';
import { feedId } from '../../../shared/model/feed.ts';
import { toItem } from '../../../shared/table/items.ts';
import { PARTITIONS } from '../../../shared/table/partitions.ts';
import { markTaken, readOpenRequests } from '../../../shared/table/sweeps.ts';
import { ACCOUNT, canaryEvent, eventGridEvent, REGION, RESOURCE_GROUP } from '../../fixtures/events/builders.ts';
import { memoryTable } from '../../simulation/world/table.ts';
import { World } from '../../simulation/world/world.ts';
import { feedListener } from '../../support/feeds.ts';
import { matches } from '../infra/event-pattern.ts';
import { deploymentOf } from '../infra/settings.ts';

const FEED = { account: ACCOUNT, region: REGION };
const NARROW = { subscriptions: { services: { include: ['ec2'] } } };
const WITH_NOTICE = { events: [{ source: 'aws.elasticache', name: 'Cache Warmed', ids: 'resources' }] };
const RULES = sourceRules('prod', deploymentOf().config).flatMap(({ id, pattern }) => (pattern ? id : []));
const iso = (time) => new Date(time).toISOString();

/** What leaves an account at a time. An event leaves once for each enabled rule that passes it. */
function member({ settings = {}, stage = 'prod', disabled = [], trail = true } = {}) {
  const { config } = deploymentOf(settings);
  const signalsAt = healthyMember(stage, config);
  const enabled = sourceRules(stage, config).filter(({ id, pattern }) => pattern && !disabled.includes(id));
  return (time) =>
    signalsAt(FEED, time).flatMap(({ rule, event }) =>
      rule === 'heartbeat' ? event : enabled.filter(({ pattern }) => trail && matches(pattern, event)).map(() => event),
    );
}

const healthy = member();
const withoutTrail = member({ trail: false });
const withOldTemplate = (time) => [...withoutTrail(time), canaryEvent(ACCOUNT, REGION, {}, { eventTime: iso(time) })];

function startHub() {
  const world = new World(1);
  const partitions = new Map();
  const table = memoryTable(world, partitions, async (_, effect) => effect());
  const clock = { now: () => world.now };
  let access;
  let hear;
  function deploy(settings = {}) {
    access = { table, clock, config: deploymentOf(settings).config };
    const [{ pattern }, listen] = [hubRule('prod', access.config), feedListener(access)];
    hear = (events) => Promise.all(events.filter((event) => !event.source || matches(pattern, event)).map(listen));
  }
  deploy();
  const feeds = async () => [...(await readFeeds(access)).values()];

  /** Runs for some minutes, and gives each state that the feed went through and the number of sweeps. */
  async function run(minutes, sends) {
    const states = [];
    let sweeps = 0;
    for (let round = 0; round < minutes / 5; round++) {
      world.now += 5 * MINUTE;
      // The state is looked at after each signal, since a review of polls can come between any two.
      for (const events of [[], ...sends(world.now, round).map((event) => [event])]) {
        await hear(events);
        const [{ state } = {}] = await feeds();
        if (state && state !== states.at(-1)) states.push(state);
      }
      const situation = { times: { notBefore: 0 }, sweeps: [], config: access.config, now: world.now };
      const plan = planSweep({ ...situation, feeds: await feeds(), requests: await readOpenRequests(table) });
      await markTaken(table, plan.taken, world.now, world.now);
      if (plan.start) sweeps++;
    }
    return { states, sweeps };
  }
  const status = async () => (await feeds())[0];
  return { world, table, partitions, deploy, run, status, hear: (events) => hear(events) };
}

async function startLive() {
  const hub = startHub();
  expect(await hub.run(30, healthy)).toEqual({ states: ['unproven', 'live'], sweeps: 0 });
  return hub;
}

describe('an account that forwards heartbeats and has no trail', () => {
  it('is unproven, and is live only from its first canaries on', async () => {
    const { run, status, world } = startHub();
    expect(await run(120, withoutTrail)).toEqual({ states: ['unproven'], sweeps: 0 });
    expect((await status()).liveSince).toBeUndefined();
    expect(await run(5, healthy)).toEqual({ states: ['unproven', 'live'], sweeps: 0 });
    expect((await status()).liveSince).toBe(world.now);
  });

  it('does not turn live when the table is wiped', async () => {
    const { run, partitions } = await startLive();
    expect((await run(30, withoutTrail)).states).toEqual(['live', 'no-calls']);
    partitions.clear();
    expect((await run(30, withoutTrail)).states).toEqual(['unproven']);
  });
});

describe.each(RULES)("a member's rule %s", (rule) => {
  const lacking = member({ disabled: [rule] });

  it('is missed once it is disabled, and a sweep follows its return', async () => {
    const { run, status } = await startLive();
    expect(await run(30, lacking)).toEqual({ states: ['live', 'no-calls'], sweeps: 0 });
    expect((await status()).quietRules).toEqual([rule]);
    expect(await run(30, healthy)).toEqual({ states: ['no-calls', 'live'], sweeps: 1 });
  });

  it('keeps the feed unproven if it has never been enabled', async () => {
    const { run, status } = startHub();
    expect((await run(30, lacking)).states).toEqual(['unproven']);
    expect((await status()).quietRules).toEqual([rule]);
  });
});

describe('a lost signal', () => {
  it('starts a sweep each time, when two of every three are lost for six hours', async () => {
    const { run, status } = await startLive();
    expect((await run(360, (time, round) => (round % 3 === 2 ? healthy(time) : []))).sweeps).toBe(24);
    expect((await status()).gaps).not.toEqual([]);
  });

  it.each(['heartbeat', ...RULES].map((rule, index) => [rule, index]))('of %s alone starts one', async (_, index) => {
    const { run } = await startLive();
    const sends = (time, round) => (round === 0 ? healthy(time).toSpliced(index, 1) : healthy(time));
    expect(await run(30, sends)).toEqual({ states: ['live'], sweeps: 1 });
  });
});

describe('a signal counts by its own time', () => {
  it.each([
    ['in order', (events) => events],
    ['newest first', (events) => events.toReversed()],
  ])("so an hour's backlog in the hub is no gap, when it is routed at once and %s", async (_, order) => {
    const { run, hear, status, world } = await startLive();
    const { liveSince } = await status();
    world.now += HOUR;
    await hear(order(Array.from({ length: 12 }, (_, n) => healthy(world.now - (11 - n) * 5 * MINUTE)).flat()));
    expect(await run(30, healthy)).toEqual({ states: ['live'], sweeps: 0 });
    expect(await status()).toMatchObject({ gaps: [], liveSince });
  });

  it('so replayed signals prove nothing', async () => {
    const { run, world } = await startLive();
    const replayed = healthy(world.now);
    expect((await run(30, () => replayed)).states).toEqual(['live', 'silent']);
    expect((await startHub().run(30, (time) => healthy(time - DAY))).states).toEqual(['silent']);
  });

  it('but not for a time that has yet to come', async () => {
    const { run } = await startLive();
    const sends = (time, round) => (round === 0 ? healthy(time + DAY) : []);
    expect((await run(30, sends)).states).toEqual(['live', 'silent']);
  });

  it('and so does an event of an Azure subscription, which needs no canary', async () => {
    const write = eventGridEvent('WriteSuccess', 'Microsoft.Resources/tags/write', RESOURCE_GROUP);
    const { run, world } = startHub();
    const everyQuarter = (time, round) => (round % 3 === 0 ? [{ ...write, eventTime: iso(time) }] : []);
    expect(await run(60, everyQuarter)).toEqual({ states: ['live'], sweeps: 0 });
    const replayed = everyQuarter(world.now, 0);
    expect((await run(30, () => replayed)).states).toEqual(['live', 'silent']);
  });
});

describe("a member whose rules are not the hub's", () => {
  it.each([
    ['unproven', 'has an older template', {}, withOldTemplate],
    ['unproven', 'lacks a notice', WITH_NOTICE, healthy],
    ['unproven', 'leaves services out', {}, member({ settings: NARROW })],
    ['unproven', "passes another stack's canaries", {}, member({ stage: 'test' })],
    ['live', 'forwards services that the hub leaves out', NARROW, healthy],
  ])('is %s if it %s', async (state, _, settings, sends) => {
    const { deploy, run, status } = startHub();
    deploy(settings);
    expect((await run(30, sends)).sweeps).toBe(0);
    const found = await status();
    expect([found.state, found.rulesDiffer]).toEqual([state, state === 'unproven' || undefined]);
  });

  it('stays live if it follows a change of the rules within ten minutes, and otherwise until its proof is old', async () => {
    const { deploy, run } = await startLive();
    deploy(WITH_NOTICE);
    expect((await run(10, healthy)).states).toEqual(['live']);
    expect((await run(30, member({ settings: WITH_NOTICE }))).states).toEqual(['live']);
    deploy(NARROW);
    expect((await run(30, member({ settings: WITH_NOTICE }))).states).toEqual(['live', 'unproven']);
  });

  it('is swept once its rules are whole again, however briefly they were not', async () => {
    const { run } = await startLive();
    await run(5, member({ settings: NARROW }));
    expect((await run(30, healthy)).sweeps).toBe(1);
  });

  it('is not expected to go on with the canaries of rules that it no longer has', async () => {
    const { deploy, run } = await startLive();
    deploy(NARROW);
    expect(await run(60, member({ settings: NARROW }))).toEqual({ states: ['live'], sweeps: 0 });
  });

  it('still shows that its trail has stopped, and is swept when that returns', async () => {
    const { run } = startHub();
    await run(30, withOldTemplate);
    expect((await run(30, withoutTrail)).states).toEqual(['unproven', 'no-calls']);
    expect((await run(30, healthy)).sweeps).toBe(1);
  });
});

describe('the stored signals of a hub that knew only one canary', () => {
  async function startUpgraded() {
    const hub = startHub();
    const stored = { ...FEED, at: hub.world.now, firstAt: hub.world.now - DAY, gaps: [] };
    await hub.table.put(toItem({ pk: PARTITIONS.heartbeats, sk: feedId(FEED) }, stored));
    await hub.table.put(toItem({ pk: PARTITIONS.signals, sk: `canary#${feedId(FEED)}` }, stored));
    return hub;
  }

  it('keep a feed live without a break, if its member was updated first', async () => {
    expect(await (await startUpgraded()).run(60, healthy)).toEqual({ states: ['live'], sweeps: 0 });
  });

  it('prove nothing for long, if it was not', async () => {
    expect(await (await startUpgraded()).run(20, withOldTemplate)).toEqual({ states: ['live', 'unproven'], sweeps: 0 });
  });
});
