/** The meter and `report` on a table in memory, with a clock that the tests move. */
import { range, sum } from 'es-toolkit';
import { describe, expect, test } from 'vitest';
import { createMeter } from '../../../functions/discover/meter.ts';
import { DAY, HOUR, MINUTE } from '../../../shared/clock.ts';
import { formatOwnPoll, POLL_ANNOTATION } from '../../../shared/controllers/poll-interval.ts';
import { tallyChange } from '../../../shared/evidence/count.ts';
import { LIMITS } from '../../../shared/limits.ts';
import { histogramOf, sumTallies } from '../../../shared/model/tally.ts';
import { putDelivery } from '../../../shared/table/deliveries.ts';
import { positionAt, readJournal } from '../../../shared/table/journal.ts';
import { putCensus, putWoken } from '../../../shared/table/meter.ts';
import { updateProviderFacts } from '../../../shared/table/providers.ts';
import { putSignal } from '../../../shared/table/signals.ts';
import { putStretch } from '../../../shared/table/tallies.ts';
import { KINDS } from '../../support/kinds.ts';
import { startHub } from '../evidence/hub.ts';

const KIND = 'Queue.sqs.aws.upbound.io';
const ACCOUNT = '123456789012';
const LONG = formatOwnPoll(12 * HOUR);

/** Queues with these annotations, metered from now on. */
async function start(annotations: Record<string, object>, flag?: number) {
  const hub = await startHub([]);
  const annotate = (name, values) =>
    hub.update(name, ({ metadata }) => Object.assign(metadata, { annotations: values }));
  for (const [name, values] of Object.entries(annotations)) {
    hub.add(name);
    annotate(name, values);
  }
  const providers = flag ? [{ name: 'sqs', package: 'provider-aws-sqs', poll: flag }] : [];
  await updateProviderFacts(hub.table, 'test', { providers, roles: [], conflicts: [] });
  const meter = createMeter(hub.context);
  async function tick() {
    await hub.tick();
    await meter('test', { at: hub.state.now + MINUTE, signal: new AbortController().signal });
  }
  await tick();
  return {
    ...hub,
    annotate,
    tick,
    async run(time) {
      for (let left = time; left > 0; left -= 30 * MINUTE) {
        hub.after(30 * MINUTE);
        await tick();
      }
    },
    savings: async (...args) => (await hub.report(...args)).savings,
  };
}

const long = { [POLL_ANNOTATION]: LONG };

describe('savings', () => {
  test("count our long polls, and neither a user's interval nor a paused object", async () => {
    const users = { [POLL_ANNOTATION]: '1h' };
    const hub = await start({ long, short: {}, users, paused: { ...long, 'crossplane.io/paused': 'true' } });
    await hub.run(12 * HOUR);
    const totals = { before: 72 + 72 + 12, spared: 71, saved: 71, after: 85 };
    expect(await hub.savings()).toMatchObject({
      watchedSeconds: 12 * 3600,
      totals,
      kinds: [{ kind: KIND, ...totals }],
      accounts: [{ account: ACCOUNT, ...totals }],
      assumedIntervals: [{ provider: 'provider-aws-sqs', pollSeconds: 600 }],
    });
    expect((await hub.savings(6 * HOUR)).totals.before).toBe(78);
  });

  test.each([
    ['a short flag', MINUTE, { before: 2 * 720, spared: 719 }],
    ['a long flag', 6 * HOUR, { before: 2 * 72, spared: 71 + 70 }],
  ])('go by the real interval of a provider with %s', async (_, flag, totals) => {
    const hub = await start({ long, short: {} }, flag);
    await hub.run(12 * HOUR);
    expect(await hub.savings()).toMatchObject({ totals, assumedIntervals: [] });
  });

  test('cover only the time in which the cluster kept syncing', async () => {
    const hub = await start({ long });
    await hub.run(6 * HOUR);
    hub.after(DAY);
    const first = await hub.savings();
    await hub.tick();
    await hub.run(6 * HOUR);
    const { watchedSeconds, totals, days } = await hub.savings();
    expect([first.watchedSeconds, watchedSeconds, totals.spared]).toEqual([6 * 3600, 12 * 3600, 71]);
    expect(sum(days.map(({ before }) => before))).toBe(72);
  });

  test('follow objects that come, and a change that no count shows', async () => {
    const hub = await start({ long });
    await hub.run(6 * HOUR);
    hub.add('new');
    hub.annotate('new', long);
    await hub.run(30 * MINUTE);
    hub.annotate('long', { ...long, 'crossplane.io/paused': 'true' });
    await hub.run(12 * HOUR);
    // A pause is found by the census that is due after six hours.
    expect((await hub.savings()).totals.before).toBe(6 * (6.5 + 2 * 6 + 6));
  });

  test('subtract what kubenudge caused, alike in the period and in daily totals that name nothing', async () => {
    const hub = await start({ orders: long });
    await hub.drift('orders');
    const { value: entry } = await readJournal(hub.context, {}).next();
    for (const purpose of ['change', 'follow-up', 'check']) {
      const record = { purpose, due: entry.reached[0].due, cause: entry.id, outcome: 'sent', at: hub.state.now };
      await putDelivery(hub.table, hub.targetOf('orders'), record);
    }
    const line = { cluster: 'test', kind: KIND, account: ACCOUNT, counts: { standingIn: 5, grants: 1 } };
    await putWoken(hub.table, hub.context.clock, 'test', [line]);
    await hub.run(2 * DAY);

    const { totals, days } = await hub.savings();
    expect(totals).toMatchObject({ spared: 284, caused: { nudges: 3, standingIn: 5, grants: 1 }, saved: 275 });
    expect(days).toHaveLength(3);
    expect(sum(days.map(({ saved }) => saved))).toBeCloseTo(275, -0.5);
    expect(sum(hub.measured('polls.reads-saved'))).toBeCloseTo(275);

    const daily = hub.stored().flatMap((items) => items.filter(({ pk }) => pk === 'daily'));
    expect(JSON.stringify(daily)).not.toMatch(new RegExp(`orders|operator|${ACCOUNT}`));
    hub.after(390 * DAY);
    expect(daily.filter(({ ttl }) => ttl * 1000 > hub.state.now)).toHaveLength(3);
    expect(await hub.savings()).toMatchObject({ watchedSeconds: 0, totals: { saved: 0 }, days });
    hub.after(10 * DAY);
    expect((await hub.savings()).days).toEqual([]);
  });

  test('count each minute once in the daily totals, whichever write of the meter fails', async () => {
    const hub = await start({ long });
    const { put, putMany } = hub.table;
    for (const [index, failing] of [/^meter#test census#/, /^meter#test meter$/, /^daily /].entries()) {
      const refuse = ({ pk, sk }) => failing.test(`${pk} ${sk}`) && Promise.reject(new Error('throttled'));
      hub.table.put = (item, condition) => refuse(item) || put(item, condition);
      hub.table.putMany = (items) => items.map(refuse).find(Boolean) || putMany(items);
      hub.add(`new-${index}`);
      hub.after(10 * MINUTE);
      await hub.tick();
      Object.assign(hub.table, { put, putMany });
      hub.after(10 * MINUTE);
      await hub.tick();
    }
    const { days } = await hub.savings();
    // One, two and three objects have each been known for two polls.
    expect([hub.count('record.failed'), sum(days.map(({ before }) => before))]).toEqual([3, 2 * (1 + 2 + 3)]);
  });

  test('cost no write at a sync that comes before the meter is due', async () => {
    const hub = await start({ long });
    const { length } = hub.written;
    await hub.after(MINUTE).sync();
    await hub.tick();
    expect(hub.written.slice(length).filter((what) => /meter|daily/.test(what))).toEqual([]);
    expect((await hub.savings()).watchedSeconds).toBe(60);
  });

  test('stand beside the cost of the stack, which is not shared out', async () => {
    const hub = await start({ long });
    await hub.run(HOUR);
    const { cost } = await hub.savings();
    expect(cost.dollarsPerMonth).toBeGreaterThan(5);
    expect(cost.dollarsPerMonth).toBeLessThan(15);
    expect(cost.dollars).toBeCloseTo(cost.dollarsPerMonth / 730, 3);
    expect((await hub.savings(DAY, { cluster: 'test' })).cost).toBeUndefined();
  });
});

describe('at any size', () => {
  const LAMBDA_ANSWER = 6e6;

  test('no answer outgrows Lambda, and the pages add up', { tags: ['scale'] }, async () => {
    const hub = await start({ long });
    const { now } = hub.state;
    const [feeds, namespaces] = [24_000, 48_000];
    const figures = { counts: { changes: 1 }, durations: { arrivalDelay: histogramOf(900) }, places: ['test/'] };
    for (const first of range(0, feeds, 200)) {
      const names = range(first, first + 200).map((index) => `${index}/${'r'.repeat(200)}`);
      const rows = names.flatMap((name) => [
        { by: 'feed', name, ...figures },
        { by: 'total', name: '', ...figures },
      ]);
      const position = positionAt(now + first, '');
      await putStretch(hub.table, { ...sumTallies([{ rows, examples: [] }]), first: position, last: position });
    }
    for (const first of range(0, namespaces, 1000)) {
      const [kind, counts] = [`Kind${first}`, { baseline: 48, spared: 48 }];
      const perDay = range(1000).map((index) => ({ cluster: 'test', kind, namespace: `${index}`.padEnd(63), counts }));
      await putCensus(hub.table, 'test', { kind, at: now, perDay });
    }
    await hub.run(30 * MINUTE);
    const { totals, feeds: listed, savings } = await hub.report();
    expect([totals.changes, listed.filter(({ changes }) => changes === 1).length]).toEqual([feeds, feeds]);
    expect(savings.totals.spared).toBe(namespaces + 3);
    expect(Math.max(...hub.answers)).toBeLessThan(LAMBDA_ANSWER);
    expect(sum(hub.answers)).toBeGreaterThan(2 * LAMBDA_ANSWER);
  });

  test('every gap of every feed is counted', async () => {
    const hub = await start({ long });
    const { now } = hub.after(7 * DAY).state;
    const gaps = range(100, 0, -1).map((hours) => ({ from: now - hours * HOUR, until: now - hours * HOUR + MINUTE }));
    for (const index of range(1500))
      await putSignal(hub.table, 'heartbeat', { account: `${1e11 + index}`, region: 'eu-west-1', at: now, gaps });
    expect((await hub.report()).totals.gaps).toBe(150_000);
    expect(Math.max(...hub.answers)).toBeLessThan(LAMBDA_ANSWER);
    expect(sum(hub.answers)).toBeGreaterThan(LAMBDA_ANSWER);
  });

  test('a kind with more namespaces than an item holds keeps its totals, and a narrowed report says so', async () => {
    const hub = await start({ long });
    const line = (index) => ({ cluster: 'test', kind: KIND, namespace: `team-${index}`, counts: { catchUps: 1 } });
    await putWoken(hub.table, hub.context.clock, 'test', range(5000).map(line));
    const { savings, cannotKnow } = await hub.report();
    expect([savings.totals.caused.catchUps, cannotKnow]).toEqual([5000, []]);
    expect((await hub.report(DAY, { namespace: 'team-4999' })).cannotKnow).toEqual([expect.stringMatching(/too many/)]);
  });

  test('the largest stretch fits a table item', () => {
    const changeTo = (id: number, targets: number) => {
      const named = (index, length) => `${id}-${index}`.padEnd(length, 'x');
      const reached = range(targets).map((index) => ({
        target: {
          ...KINDS.queue,
          kind: named(index, 60),
          cluster: named(0, 30),
          namespace: named(index, 63),
          name: 'n',
        },
        outcome: 'scheduled',
      }));
      const entry = { feed: `${id}`.padEnd(36), principal: named(0, 256), changedAt: 0, arrivedAt: id * HOUR, reached };
      const [nudge, answer] = [{ outcome: 'sent', at: 9 }, { outcome: 'confirmed' }];
      const histories = reached.map((each) => ({ reached: each, nudge, answer, patches: 1 }));
      return tallyChange(entry, histories, undefined);
    };
    const singles = range(LIMITS.talliedTogether - 1).map((id) => changeTo(id, 1));
    const stretch = sumTallies([...singles, changeTo(999, LIMITS.journalEntryItems)]);
    expect(JSON.stringify(stretch).length).toBeLessThan(400 * 1024);
  });
});
