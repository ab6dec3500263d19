import { expect, it } from 'vitest';
import { queueChanged } from '../../../cli/local/sample.ts';
import { routeBatch } from '../../../functions/route/batch.ts';
import { MINUTE } from '../../../shared/clock.ts';
import { times } from '../../support/objects.ts';
import { arnOf, startHub } from './hub.ts';

/** Two queues that each have 120 objects, and a way to deliver messages with time for one step or for all. */
async function start() {
  const hub = await startHub([]);
  for (const n of times(240, (n) => n)) hub.add(`q-${n}`, { atProvider: { arn: arnOf(n % 2 ? 'odd' : 'even') } });
  await hub.sync();
  const eventTime = new Date(hub.state.now).toISOString();
  const deliver = (bodies, time) =>
    routeBatch(
      hub.route,
      bodies.map((body, index) => ({ messageId: String(index), body })),
      { at: hub.state.now + time, signal: new AbortController().signal },
    );
  const rows = () =>
    hub
      .stored()
      .flat()
      .flatMap((item) => item.reached ?? []);
  const bodies = ['odd', 'even'].map((name) => JSON.stringify(queueChanged(name, { eventTime })));
  return { hub, deliver, rows, bodies };
}

it('journals each target once, wherever each delivery of its event ran out of time', async () => {
  const { hub, deliver, rows, bodies } = await start();
  await deliver(bodies, 0);
  expect(hub.events).not.toEqual([]);
  while (hub.events.length > 0) await deliver(hub.events.splice(0), 0);
  expect(rows()).toHaveLength(240);
  await deliver(bodies, MINUTE);
  expect(rows()).toHaveLength(240);
});

it('journals a part that was passed on, though another part of its event has to come again', async () => {
  const { hub, deliver, rows, bodies } = await start();
  await deliver(bodies, 0);
  const [, ...ofOneEvent] = hub.events.splice(0);
  const before = rows().length;
  hub.route.queues.send = async (queue) => {
    if (queue === 'events') throw new Error('down');
  };
  expect([...(await deliver(ofOneEvent, 0))]).toEqual(['0']);
  expect(rows()).toHaveLength(before + 20);
});
