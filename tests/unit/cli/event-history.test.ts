import { range } from 'es-toolkit';
import { expect, test } from 'vitest';
import { EventHistory } from '../../../cli/local/event-history.ts';
import { cloudTrailHistory } from '../../../shared/clouds/aws/history.ts';
import { configFrom } from '../../../shared/config/load.ts';
import { ACCOUNT, callEvent, REGION } from '../../fixtures/events/builders.ts';

const FEED = { account: ACCOUNT, region: REGION };
const START = Date.UTC(2031, 0, 1);

function start() {
  const clock = { time: START, now: () => clock.time, random: () => 0.5 };
  const history = new EventHistory(clock);
  const record = (eventID, more = {}, call = 'sqs:DeleteQueue', delay = 0) =>
    history.record(
      callEvent(call, {}, null, { eventID, eventTime: new Date(clock.time).toISOString(), ...more }),
      delay,
    );
  return { clock, history, record };
}

test('the model gives 50 calls a page, newest first, and only for the parameters of the first page', () => {
  const { clock, history, record } = start();
  for (const index of range(60)) record(`call-${index}`);
  const first = history.lookUp(FEED, {});
  const second = history.lookUp(FEED, { NextToken: first.NextToken });
  expect([first.Events.length, second.NextToken]).toEqual([50, undefined]);
  expect([...first.Events, ...second.Events].map(({ EventId }) => EventId)).toEqual(
    range(60).map((index) => `call-${59 - index}`),
  );
  expect(() => history.lookUp(FEED, {})).toThrow('Rate exceeded');
  clock.time += 1000;
  expect(() => history.lookUp(FEED, { NextToken: first.NextToken, EndTime: new Date(START) })).toThrow('token');
});

test('the model shows a call only after its delay, and never a data event', () => {
  const { clock, history, record } = start();
  record('slow', {}, undefined, 60_000);
  expect(record('data', { eventCategory: 'Data' })).toBe(false);
  expect(history.lookUp(FEED, {}).Events).toEqual([]);
  clock.time += 60_000;
  expect(history.lookUp(FEED, {}).Events).toHaveLength(1);
});

test('a page leaves out what the subscriptions would not have sent', async () => {
  const { history, record } = start();
  record('kept');
  record('read', { readOnly: true });
  record('sign-in', { eventType: 'AwsConsoleSignIn' });
  record('excluded', {}, 'ec2:StopInstances');
  const { config } = configFrom({ subscriptions: { services: { exclude: ['ec2'] } } });
  const port = cloudTrailHistory(config, (feed) => async (input) => history.lookUp(feed, input));
  const page = await port.open(FEED, { from: START, until: START }, new AbortController().signal)();
  expect(page.events.map(({ event }) => event.id)).toEqual(['kept']);
});
