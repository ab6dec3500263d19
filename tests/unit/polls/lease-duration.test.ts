import { expect, test } from 'vitest';
import { HOUR, MINUTE } from '../../../shared/clock.ts';
import { configSchema } from '../../../shared/config/schema.ts';
import { leaseDurationOf } from '../../../shared/lease/duration.ts';

const NOW = 100 * HOUR;
const FEED = { account: '111122223333', region: 'eu-west-1' };
const ago = (minutes) => NOW - minutes * MINUTE;
const live = { ...FEED, state: 'live', provenAt: ago(4), liveSince: 0, gaps: [] };
const silent = { ...FEED, state: 'silent', provenAt: ago(50), gaps: [{ from: ago(50) }] };
const readUntil = (minutes, state = 'read') => ({ ...live, history: { state, since: 0, routedUntil: ago(minutes) } });
const round = (minutes, part = FEED) => ({ notBefore: 0, stoodIn: { at: ago(minutes), filter: { feeds: [part] } } });
const renewed = (minutes, lasts) => ({ at: ago(minutes), lasts: lasts * MINUTE });
const sqs = { ...FEED, service: 'sqs' };
const putOff = [{ of: sqs, from: ago(50), notBefore: ago(-10) }];

test.for([
  ['a live feed with no history', { feed: live }, 45],
  ['a history that has been read up to 30 minutes ago', { feed: readUntil(30) }, 24],
  ['a history that has just begun to fail', { feed: readUntil(35, 'failing') }, 19],
  ['a history that has long been failing', { feed: readUntil(41, 'failing') }, 45],
  ['a history that nobody reads any more', { feed: readUntil(600) }, 45],
  [
    'a history that is read rarely by choice',
    { feed: readUntil(75), settings: { timing: { historyEvery: '1h' } } },
    20,
  ],
  ['a silent feed that is stood in for', { feed: silent, times: round(9) }, 45],
  ['a silent feed whose rounds have stopped', { feed: silent, times: round(50) }, 4],
  ["a service's sweep that is put off, and stood in for", { feed: live, requests: putOff, times: round(5, sqs) }, 45],
  ['a nudge that keeps failing', { feed: live, failingSince: ago(14) }, 40],
  ['what the last renewal promised', { feed: silent, record: { renewed: renewed(5, 30) } }, 25],
  ['a first renewal, before any round', { feed: { ...silent, provenAt: undefined }, record: undefined }, 15],
  ['the first renewal after a break', { feed: live, record: { renewed: renewed(40, 45) } }, 14],
  [
    'a renewal soon after a break',
    { feed: live, record: { renewed: renewed(5, 14), interruption: { from: ago(45), until: ago(5) } } },
    9,
  ],
  [
    'a renewal once that break is made up for',
    { feed: live, record: { renewed: renewed(1, 7), interruption: { from: ago(48), until: ago(8) } } },
    45,
  ],
])('a Lease ends in time for the oldest change that may be waiting: %s', ([, given, minutes]) => {
  const { feed, failingSince, settings = {}, requests = [], times = { notBefore: 0 } } = given;
  const record = 'record' in given ? given.record : { renewed: renewed(5, 5) };
  const sweeps = { requests, sweeps: [], times };
  const config = configSchema.parse(settings);
  expect(leaseDurationOf({ config, syncedAt: NOW, record, feeds: [feed], sweeps, failingSince }) / MINUTE).toBe(
    minutes,
  );
});
