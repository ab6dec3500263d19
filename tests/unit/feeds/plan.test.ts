import { describe, expect, test } from 'vitest';
import { planRound, planSweep } from '../../../functions/discover/plan.ts';
import { HOUR, MINUTE } from '../../../shared/clock.ts';
import { configSchema } from '../../../shared/config/schema.ts';
import { LIMITS } from '../../../shared/limits.ts';
import { WITH_NOTICES } from '../../../shared/table/sweeps.ts';

const feed = (n) => ({ account: String(n).padStart(12, '0'), region: 'eu-west-1' });
const returned = (n, notBefore = 0) => ({ of: feed(n), notBefore });
const situationOf = (given) => ({
  requests: [],
  sweeps: [],
  times: { notBefore: 0 },
  config: configSchema.parse({}),
  mayHave: { longPolls: false, longFlags: false },
  now: 0,
  ...given,
  feeds: (given.feeds ?? []).map((each) => ({ gaps: [{ from: 0 }], ...each })),
});
const plan = (given) => planSweep(situationOf(given));

/** Plans once a minute, and gives the sweeps by the minute in which they start. */
function sweepsOver(minutes, { feeds = [], requestsAt = (_minute) => [] }) {
  const started = {};
  let [times, requests] = [{ notBefore: 0 }, []];
  for (let minute = 0; minute < minutes; minute++) {
    requests.push(...requestsAt(minute));
    const next = plan({ feeds, requests, times, now: minute * MINUTE });
    if (next.start) started[minute] = next.start.filter.feeds?.length ?? 'all';
    const taken = new Set(next.taken);
    [times, requests] = [next.times, requests.filter((each) => !taken.has(each))];
  }
  return started;
}

const returnOf4000 = (minute) => (minute < 5 ? Array.from({ length: 800 }, (_, n) => returned(minute * 800 + n)) : []);

test('live, unproven and unheard feeds start no sweep', () => {
  expect(
    sweepsOver(180, { feeds: ['live', 'unproven', 'unheard'].map((state, n) => ({ ...feed(n), state })) }),
  ).toEqual({});
});

/** The minutes in which a round starts, if each is queued at once. */
function roundsOver(minutes, given, feedsAt = (_minute) => given.feeds) {
  const started = [];
  let times = { notBefore: 0 };
  for (let minute = 0; minute < minutes; minute++) {
    const now = minute * MINUTE;
    const { start, times: next } = planRound(situationOf({ ...given, feeds: feedsAt(minute), times, now }));
    if (start) started.push(minute);
    times = start ? { ...next, stoodIn: { at: now, filter: start.filter } } : next;
  }
  return started;
}

const MANAGED = { mayHave: { longPolls: true, longFlags: false } };
const live = (liveSince, gaps = []) => ({ ...feed(1), state: 'live', liveSince, gaps });

test.each(['silent', 'no-calls'])('with no long polls, a feed that is %s gets a round every hour', (state) => {
  expect(roundsOver(200, { feeds: [{ ...feed(1), state }] })).toEqual([60, 120, 180]);
});

test.each(['silent', 'no-calls', 'unproven', 'unheard'])(
  'with them, one that is %s gets one every ten minutes',
  (state) => {
    expect(roundsOver(35, { ...MANAGED, feeds: [{ ...feed(1), state }] })).toEqual([0, 10, 20, 30]);
  },
);

test('live feeds get no round, unless a provider has a long flag', () => {
  expect(roundsOver(25, { ...MANAGED, feeds: [live(0)] })).toEqual([]);
  expect(roundsOver(25, { mayHave: { longFlags: true }, feeds: [live(0)] })).toEqual([0, 10, 20]);
});

test('a feed that turns live for the first time gets a last round, since no sweep follows', () => {
  const unheard = { ...feed(1), state: 'unheard', gaps: [] };
  expect(roundsOver(60, MANAGED, (minute) => [minute < 14 ? unheard : live(14 * MINUTE)])).toEqual([0, 10, 14]);
  const returning = (minute) => [
    minute < 14 ? { ...feed(1), state: 'silent' } : live(14 * MINUTE, [{ from: 0, until: 14 * MINUTE }]),
  ];
  expect(roundsOver(60, MANAGED, returning)).toEqual([0, 10]);
});

test('a service whose sweep is put off is stood in for meanwhile', () => {
  const of = { ...feed(1), service: 'route53' };
  const { start } = planRound(situationOf({ ...MANAGED, feeds: [live(0)], requests: [{ of, notBefore: HOUR }] }));
  expect(start.filter).toEqual({ feeds: [of] });
});

test('4,000 feeds that return within five minutes cost two sweeps', () => {
  expect(sweepsOver(60, { requestsAt: returnOf4000 })).toEqual({ 0: 800, 7: 3200 });
});

test("after a gap in the hub's own running they cost one", () => {
  const requestsAt = (minute) => [...(minute === 0 ? [{ notBefore: 7 * MINUTE }] : []), ...returnOf4000(minute)];
  const feeds = Array.from({ length: 4500 }, (_, n) => ({ ...feed(n), state: n < 4400 ? 'live' : 'unheard' }));
  expect(sweepsOver(60, { feeds, requestsAt })).toEqual({ 7: 4400 });
});

test('a request waits while the last sweep is unfinished, its feed is not fully back, or its time has not come', () => {
  expect(plan({ requests: [returned(1)] }).start.reason).toBe('000000000001/eu-west-1 returned');
  for (const situation of [
    { requests: [returned(1)], sweeps: [{ automatic: true, filter: {} }] },
    { requests: [returned(1)], feeds: [{ ...feed(1), state: 'no-calls' }] },
    { requests: [returned(1, HOUR)] },
  ]) {
    const { start, taken } = plan(situation);
    expect([start, taken]).toEqual([undefined, []]);
  }
});

test('a signal that overtook another starts no sweep, although its feed has had a gap before', () => {
  const feeds = [live(HOUR, [{ from: 0, until: HOUR }])];
  const startOf = (from) => plan({ feeds, requests: [{ ...returned(1), from }] }).start?.filter;
  expect([startOf(0), startOf(2 * HOUR)]).toEqual([{ feeds: [feed(1)] }, undefined]);
});

test('more feeds than an item can list are swept as everything', () => {
  const requests = Array.from({ length: LIMITS.feeds + 1 }, (_, n) => returned(n));
  expect(plan({ requests }).start.filter).toEqual({});
});

describe('with history', () => {
  const NOTICES = { ...feed(1), service: WITH_NOTICES };
  const now = 100 * MINUTE;
  const read = (routedUntil, more) => ({ state: 'read', since: 0, routedUntil: routedUntil * MINUTE, ...more });
  const silent = (history) => ({ ...feed(1), state: 'silent', provenAt: 60 * MINUTE, history });
  const back = (history) => ({
    ...live(95 * MINUTE, [{ from: 60 * MINUTE, until: 95 * MINUTE }]),
    provenAt: now,
    history,
  });
  const request = { of: feed(1), from: 60 * MINUTE, notBefore: 95 * MINUTE };
  const UNRELIABLE = [
    ['has no role', read(80, { state: 'no-role' })],
    ['is too busy', read(80, { state: 'too-busy' })],
    ['keeps failing', read(80, { state: 'failing', setbacks: 2 })],
    ['has fallen behind', read(50)],
    ['has skipped a span', read(80, { since: 70 * MINUTE })],
  ];

  test('only the services with notices are stood in for, and swept on the return', () => {
    const { filter } = planRound(situationOf({ ...MANAGED, now, feeds: [silent(read(80))] })).start;
    expect(filter.feeds).toEqual([NOTICES]);
    expect(['ec2', 'rds', 'route53', 'sqs'].filter((each) => filter.withNotices.includes(each))).toEqual([
      'ec2',
      'rds',
    ]);
    const { start, leftToHistory } = plan({ now, feeds: [back(read(80))], requests: [request] });
    expect([start.filter, leftToHistory.map(({ of }) => of)]).toEqual([filter, [feed(1)]]);
  });

  test('the request stays open until history has been read past the gap', () => {
    const requests = [{ ...request, leftToHistory: true }];
    const plans = [80, 96].map((until) => plan({ now, feeds: [back(read(until))], requests }));
    expect(plans.map(({ start, recovered }) => [start, recovered])).toEqual([
      [undefined, []],
      [undefined, requests],
    ]);
  });

  test.for(UNRELIABLE)('a feed whose history %s is stood in for and swept whole', ([, history]) => {
    expect(planRound(situationOf({ ...MANAGED, now, feeds: [silent(history)] })).start.filter.feeds).toEqual([feed(1)]);
    for (const leftToHistory of [false, true]) {
      const next = plan({ now, feeds: [back(history)], requests: [{ ...request, leftToHistory }] });
      expect([next.start.filter.feeds, next.leftToHistory]).toEqual([[feed(1)], []]);
    }
  });

  test("so is every feed, if a user's rule for notices names no service", () => {
    const config = configSchema.parse({ events: [{ source: 'acme.cmdb', name: 'Changed', ids: 'resources' }] });
    expect(plan({ config, now, feeds: [back(read(80))], requests: [request] }).start.filter.feeds).toEqual([feed(1)]);
  });
});

test('an hourly round for 4,000 silent feeds fits a table item', () => {
  const feeds = Array.from({ length: 4000 }, (_, n) => ({ ...feed(n), state: 'silent' }));
  const given = { feeds, mayHave: { longPolls: true }, times: { notBefore: 0, hourlyAt: HOUR }, now: HOUR };
  const { start } = planRound(situationOf(given));
  expect(start.round.hourly.feeds).toHaveLength(4000);
  expect(JSON.stringify(start).length).toBeLessThan(300_000);
});
