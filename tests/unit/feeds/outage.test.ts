import { describe, expect, test } from 'vitest';
import { HOUR } from '../../../shared/clock.ts';
import { accountedUntil } from '../../../shared/feeds/accounted.ts';
import { outageLength } from '../../../shared/feeds/outage.ts';
import { WITH_NOTICES } from '../../../shared/table/sweeps.ts';

const FEED = { account: '123456789012', region: 'eu-west-1' };
const OTHER = { ...FEED, region: 'us-east-1' };
const gapsOf = (hours) => hours.map(([from, until]) => ({ from: from * HOUR, until: until && until * HOUR }));
const live = (provenAt, ...gaps) => ({
  ...FEED,
  state: 'live',
  liveSince: 1,
  provenAt: provenAt * HOUR,
  gaps: gapsOf(gaps),
});
const out = (state, provenAt, ...gaps) => ({ ...live(provenAt, ...gaps), state, liveSince: undefined });

test.for([
  ['a gap that lasts', out('silent', 7, [7]), 3],
  ['a proof that has lapsed', out('unproven', 8), 2],
  ['gaps with short returns between them', out('silent', 9, [4, 6], [6.5, 8.5], [9]), 5],
  ['not those before an hour of calm', out('silent', 9, [4, 8], [9]), 1],
  ['not one long outage that has ended', live(10, [1, 9.5]), 0],
  ['a long outage that was followed by a relapse', live(10, [1, 8.5], [9, 9.5]), 7.5],
  ['the time since the cluster was added, if it has never been heard', undefined, 4],
])("a feed's time out counts %s", ([, feed, hours]) => {
  expect(outageLength(feed, 6 * HOUR, 10 * HOUR) / HOUR).toBe(hours);
});

describe('the changes of a feed are accounted for', () => {
  const hoursOf = (feed, state = {}) =>
    accountedUntil(feed, { requests: [], sweeps: [], times: { notBefore: 0 }, ...state }) / HOUR;
  const stoodIn = (at, ...feeds) => ({ times: { stoodIn: { at: at * HOUR, filter: { feeds } } } });
  const returned = live(10, [2, 3], [7, 9]);

  test('up to its last proof', () => {
    expect([hoursOf(returned), hoursOf(out('silent', 7, [7])), hoursOf({ ...FEED, gaps: [] })]).toEqual([10, 7, 0]);
  });

  test('up to the last round that stood in for all of it', () => {
    const parts = [FEED, OTHER, { ...FEED, service: 'sqs' }];
    expect(parts.map((part) => hoursOf(out('silent', 7, [7]), stoodIn(9, part)))).toEqual([9, 7, 7]);
  });

  test('only up to its gap, until the sweep for that has been queued to its end', () => {
    const asking = (of) => ({ requests: [{ of, from: 7 * HOUR }] });
    expect([FEED, undefined, OTHER].map((of) => hoursOf(returned, asking(of)))).toEqual([7, 7, 10]);
    expect(hoursOf(returned, { sweeps: [{ automatic: true, filter: { feeds: [FEED] }, from: 7 * HOUR }] })).toBe(7);
  });

  test('up to where history has been read, if that reaches back to the gap and the notices are made up for', () => {
    const reading = (since) => ({ ...out('silent', 7, [7]), history: { since: since * HOUR, routedUntil: 9 * HOUR } });
    const notices = stoodIn(9.5, { ...FEED, service: WITH_NOTICES });
    expect([hoursOf(reading(1), notices), hoursOf(reading(8), notices), hoursOf(reading(1))]).toEqual([9, 7, 7]);
  });

  test('despite a request whose gap a late signal has closed', () => {
    expect(hoursOf(live(10), { requests: [{ of: FEED, from: HOUR }] })).toBe(10);
  });
});
