import { expect, it } from 'vitest';
import { tick } from '../../../functions/discover/tick.ts';
import { MINUTE } from '../../../shared/clock.ts';
import { configFrom } from '../../../shared/config/load.ts';
import { putNews } from '../../../shared/table/outbox.ts';
import { times } from '../../support/objects.ts';
import { startHub } from '../evidence/hub.ts';

/** A hub with news of one person's change in each of 40 accounts. */
async function start() {
  const hub = await startHub(['orders']);
  const { now } = hub.state;
  const news = times(40, (n) => ({
    of: 'outside-change',
    position: String(n),
    action: 'sqs:SetQueueAttributes',
    principal: `arn:aws:iam::${100_000_000_000 + n}:role/admin`,
    session: 'ana@example.com',
    via: 'console',
    at: now,
    targets: [hub.targetOf('orders')],
  }));
  await putNews(hub.table, news, now);
  const told = [];
  async function publish(all) {
    told.push(...all.filter(({ type }) => type === 'Outside Change').map(({ detail }) => JSON.parse(detail)));
    return [];
  }
  const context = { ...hub.context, config: { ...configFrom({}).config, notifications: {} }, publish };
  const deadline = { at: now + MINUTE, signal: new AbortController().signal };
  return { hub, told, run: (table = hub.table) => tick({ ...context, table }, async () => {}, deadline) };
}

it("tells of one person's changes in many accounts once, with no principal", async () => {
  const { told, run } = await start();
  await run();
  expect(told.map(({ caller, changeCount }) => [caller, changeCount])).toEqual([
    [{ name: 'ana@example.com', session: 'ana@example.com', via: 'console' }, 40],
  ]);
});

it('notifies although the journal cannot be tallied, and then fails', async () => {
  const { hub, told, run } = await start();
  const query = (pk, ...rest) => {
    if (pk.startsWith('journal')) throw new Error('throttled');
    return hub.table.query(pk, ...rest);
  };
  await expect(run({ ...hub.table, query })).rejects.toThrow('throttled');
  expect(told).toHaveLength(1);
});
