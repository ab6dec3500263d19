import { expect, it, vi } from 'vitest';
import { createStrays } from '../../../functions/route/strays.ts';
import { HOUR } from '../../../shared/clock.ts';
import { LIMITS } from '../../../shared/limits.ts';

function start(putMany = vi.fn(async (_items) => {})) {
  const clock = { at: 0, now: () => clock.at };
  const telemetry = { count: vi.fn(), log: vi.fn() };
  const strays = createStrays({ table: { putMany }, clock, telemetry });
  function hear(...names) {
    const keys = names.map((name) => ({ key: `aws:iam:role/${name}`, account: '444455556666' }));
    strays.note({ action: 'iam:TagRole' }, keys);
    return strays.write();
  }
  return { clock, telemetry, hear, writes: () => putMany.mock.calls.map(([items]) => items.length) };
}

it('counts every stray event, and writes its key once an hour', async () => {
  const { clock, telemetry, hear, writes } = start();
  await hear();
  for (let n = 0; n < 1000; n++) await hear('deployer');
  expect([telemetry.count.mock.calls.length, writes()]).toEqual([1000, [1]]);
  clock.at += HOUR;
  await hear('deployer');
  expect(writes()).toEqual([1, 1]);
});

it('writes a bounded number of keys an hour, however many there are', async () => {
  const { hear, writes } = start();
  await hear(...Array.from({ length: 5000 }, (_, n) => n));
  await hear('another');
  expect(writes()).toEqual([LIMITS.straysPerHour]);
});

it('fails no batch when the table does', async () => {
  const { hear, telemetry } = start(vi.fn(() => Promise.reject(new Error('throttled'))));
  await hear('deployer');
  expect(telemetry.count).toHaveBeenLastCalledWith('record.failed', undefined);
});
