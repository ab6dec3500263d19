/** What discovery has to do alike for a cluster that is called directly and for one with a worker. */

import { describe, expect, it } from 'vitest';
import { queueObject } from '../../cli/local/sample.ts';
import { collect } from '../../shared/collections.ts';
import { kindId } from '../../shared/model/target.ts';
import { entriesOf } from '../../shared/table/inventory.ts';
import { KINDS, objectOfKind } from '../support/kinds.ts';
import { times } from '../support/objects.ts';
import { patched, startPipeline } from '../support/pipeline.ts';
import { nextSync, registerWorker, startWorker } from '../support/worker.ts';
import { startAdmin } from './admin/support.ts';

describe.each(['directly', 'through a worker'])('%s', (way) => {
  /** A cluster that has been filled by `prepare` and then synced. */
  async function connect(prepare) {
    const direct = way === 'directly';
    const pipeline = await startPipeline({ settings: { workers: direct ? [] : ['test'] } });
    const cluster = await pipeline.context('test');
    prepare(cluster.server);
    const sync = () => (direct ? pipeline.sync('test') : nextSync(pipeline, 'test'));
    if (direct) await pipeline.register('test');
    else {
      await registerWorker(pipeline, 'test');
      await Promise.all([sync(), startWorker(pipeline, 'test', cluster.access)]);
    }
    const known = async () =>
      (await collect(entriesOf(pipeline.table, 'test', kindId(KINDS.queue)))).map(({ target }) => target.name);
    return { cluster, server: cluster.server, sync, known };
  }

  const writeElsewhere = (server, count) => times(count, () => server.apply(objectOfKind(KINDS.kustomization, 'apps')));

  it.each([
    ['is still behind', 0, false],
    ['has caught up', 50, false],
    ['has caught up, with a cursor from a listing', 50, true],
  ])('the sync after a restore of etcd routes what is there, when the version %s', async (_, writes, listed) => {
    let restore;
    const loseSome = (server) => {
      writeElsewhere(server, 10);
      server.apply(queueObject('lost'));
    };
    const { server, sync, known } = await connect((server) => {
      server.apply(queueObject('kept'));
      restore = server.backUp();
      if (listed) loseSome(server);
    });
    if (!listed) loseSome(server);
    await sync();
    expect(await known()).toEqual(['kept', 'lost']);

    restore();
    server.apply(queueObject('new'));
    writeElsewhere(server, writes);
    await sync();
    expect(await known()).toEqual(['kept', 'new']);
  });

  it('a restore is noticed for a kind whose last write is older than the API server', async () => {
    let restore;
    const { server, sync, known } = await connect((server) => {
      server.apply(queueObject('kept'));
      server.compact();
      restore = server.backUp();
      writeElsewhere(server, 10);
    });
    restore();
    server.apply(queueObject('new'));
    await sync();
    expect(await known()).toEqual(['kept', 'new']);
  });

  it('500 objects of 140 KB are listed, and their changes watched', { tags: ['scale'] }, async () => {
    const names = times(500, (n) => `large-${100 + n}`);
    const large = (name) => ({ ...queueObject(name), padding: 'x'.repeat(140_000) });
    const { cluster, server, sync, known } = await connect((server) => {
      for (const name of names) server.apply(large(name));
    });
    expect(await known()).toEqual(names);

    const listings = [];
    server.intercept(
      ({ path, query }) => void (path.endsWith('/queues') && query.has('continue') && listings.push(path)),
    );
    for (const name of names) server.apply(large(name));
    server.remove(queueObject(names[0]));
    await sync();
    expect(await known()).toEqual(names.slice(1));
    expect([...listings, ...patched(cluster)]).toEqual([]);
  });
});

it('empty kinds take turns from sync to sync, and `routes sync` lists them all at once', async () => {
  const { context, register, sync, json } = await startAdmin();
  const { server } = await context('test');
  for (const n of times(100, (n) => n)) server.install({ ...KINDS.queue, kind: `Kind${n}`, plural: `kind${n}s` });
  await register('test');
  async function listedDuring(work) {
    const paths = new Set();
    server.intercept(({ path }) => void (/kind\d+s$/.test(path) && paths.add(path)));
    await work();
    return paths;
  }
  const [first, second] = [await listedDuring(() => sync('test')), await listedDuring(() => sync('test'))];
  expect(Math.max(first.size, second.size)).toBeLessThan(100);
  expect(new Set([...first, ...second]).size).toBe(100);
  expect((await listedDuring(() => json('routes', 'sync'))).size).toBe(100);
});
