/** Tallying, `changes` and `report` go on past an item that they cannot read, and tallying says how far behind it is. */
import { expect, it } from 'vitest';
import { queueChanged, queueObject } from '../../../cli/local/sample.ts';
import { HOUR, MINUTE, systemClock } from '../../../shared/clock.ts';
import { collect } from '../../../shared/collections.ts';
import { positionAt } from '../../../shared/table/journal.ts';
import { PARTITIONS } from '../../../shared/table/partitions.ts';
import { readTallied } from '../../../shared/table/tallies.ts';
import { startAdmin } from './support.ts';

/** A stack that has nudged for two changes, and whose clock a test moves on. */
async function start() {
  let ahead = 0;
  const admin = await startAdmin({ clock: { ...systemClock, now: () => Date.now() + ahead } });
  await admin.cluster('prod', ['a', 'b'].map(queueObject));
  await admin.send(queueChanged('a'), queueChanged('b'));
  await admin.settle({ delayed: true });
  async function tickAfter(span) {
    ahead += span;
    await admin.invoke('discover', {});
    await admin.settle();
  }
  return { ...admin, tickAfter };
}

it('an entry or a tally that is damaged, or of a newer format, is counted, logged and left as it is', async () => {
  const { table, tickAfter, json, count, logs } = await start();
  const sk = positionAt(Date.now() - 5 * MINUTE, 'unreadable');
  const items = [
    { pk: PARTITIONS.journal('0'), sk, v: 1, position: sk, reached: 'damaged' },
    { pk: PARTITIONS.journal('1'), sk, v: 2, position: sk },
    { pk: PARTITIONS.tallies, sk, v: 2 },
  ];
  await table.putMany(items);
  expect((await json('report')).totals).toMatchObject({ changes: 2, nudges: 2 });

  const before = count('record.unreadable');
  await tickAfter(11 * MINUTE);
  expect((await readTallied(table)) > sk).toBe(true);
  // The meter, which runs beside the tallying, may have passed over the tally as well.
  expect(count('record.unreadable') - before).toBeOneOf([2, 3]);
  expect(logs.map(({ fields }) => fields.error)).toContain(`cannot read item journal#1 ${sk}: unknown format 2`);
  expect(await json('changes')).toHaveLength(2);
  expect((await json('report')).totals).toMatchObject({ changes: 2, nudges: 2 });
  expect(await table.getMany(items.map(({ pk }) => ({ pk, sk })))).toEqual(expect.arrayContaining(items));
});

it('a change still counts if the record of its nudge cannot be read', async () => {
  const { table, tickAfter, json } = await start();
  const records = await collect(
    table.query(PARTITIONS.target('prod/Queue.sqs.aws.upbound.io/a'), { prefix: 'nudge#' }),
  );
  await table.putMany(records.map((record) => ({ ...record, v: 2 })));
  await tickAfter(11 * MINUTE);
  expect(await readTallied(table)).toBeDefined();
  expect((await json('report')).totals).toMatchObject({ changes: 2, nudges: 1 });
});

it('the lag is how long the oldest entry has been due, and nothing once it is tallied', async () => {
  const { tickAfter, measured } = await start();
  await tickAfter(0);
  await tickAfter(HOUR);
  await tickAfter(MINUTE);
  expect(measured('journal.lag').map((seconds) => Math.floor(seconds / 600) * 10)).toEqual([0, 50, 0, 0]);
});
