import { expect, it, onTestFinished, vi } from 'vitest';
import { queueChanged, queueObject } from '../../../cli/local/sample.ts';
import { MINUTE, systemClock } from '../../../shared/clock.ts';
import { readClusterSync } from '../../../shared/table/syncs.ts';
import { eventually } from '../../support/pipeline.ts';
import { registerWorker, startWorker } from '../../support/worker.ts';
import { ACCOUNT, startAdmin } from './support.ts';

function queue(name: string, delaySeconds: number) {
  const { status, ...object } = queueObject(name);
  const conditions = ['Ready', 'Synced'].map((type) => ({ type, status: 'True' }));
  const metadata = { ...object.metadata, creationTimestamp: '2020-01-01T00:00:00Z' };
  return { ...object, metadata, status: { atProvider: { ...status.atProvider, delaySeconds }, conditions } };
}

it.each(['directly', 'through a worker'])('a change that only a poll finds uncovers its object, %s', async (how) => {
  let ahead = 0;
  // A worker has no clock but the system's.
  const spy = vi.spyOn(systemClock, 'now').mockImplementation(() => Date.now() + ahead);
  onTestFinished(() => spy.mockRestore());
  const admin = await startAdmin({ settings: { workers: ['prod'], timing: { silentAfter: '2d' } } });
  const prod = await admin.context('prod');
  const names = ['missed', 'heard'];
  for (const name of names) await prod.apply(queue(name, 5));
  const isWorker = how !== 'directly';
  if (isWorker) {
    await registerWorker(admin, 'prod');
    await startWorker(admin, 'prod', prod.access);
  } else await admin.register('prod');
  async function after(span: number) {
    ahead += span;
    const since = systemClock.now();
    await admin.send(...admin.signalsOf({ account: ACCOUNT, region: 'us-east-1' }, span));
    if (!isWorker) await admin.sync('prod');
    await eventually(async () =>
      expect((await readClusterSync(admin.table, 'prod')).syncedAt).toBeGreaterThanOrEqual(since),
    );
    await admin.settle();
    await admin.invoke('discover', {});
    await admin.settle();
  }
  await after(0);
  await after(11 * MINUTE);

  for (const name of names) await prod.apply(queue(name, 99));
  await admin.send(queueChanged('heard', { eventTime: new Date(systemClock.now() - 5000).toISOString() }));
  await after(0);
  // The verdict waits until history has been read past the change.
  await after(51 * MINUTE);

  const coverOf = async (name) => (await admin.json('explain', name)).targets[0].cover;
  expect([await coverOf('missed'), await coverOf('heard')]).toEqual([
    { covered: false, reason: 'unannounced-change' },
    { covered: true },
  ]);
  expect(admin.count('correction.unannounced')).toBe(1);
  const { stdout } = await admin.cli('report');
  expect((await admin.json('report')).summary).toContain(
    'Of 2 changes that a status showed, 1 was announced; 1 was not.',
  );
  expect(stdout).toMatch(/missed +status: delaySeconds/);
});
