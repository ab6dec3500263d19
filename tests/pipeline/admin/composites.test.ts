/** The name of a composite or a claim stands for its children, however deeply they are nested. */
import { describe, expect, it } from 'vitest';
import { queueChanged, queueObject } from '../../../cli/local/sample.ts';
import { KINDS, objectOfKind } from '../../support/kinds.ts';
import { times, withMetadata } from '../../support/objects.ts';
import { eventually, patched } from '../../support/pipeline.ts';
import { nextSync, registerWorker, startWorker } from '../../support/worker.ts';
import { startAdmin } from './support.ts';

const kindOf = (kind: string) => ({
  apiVersion: 'example.org/v1',
  kind,
  plural: `${kind.toLowerCase()}s`,
  namespaced: false,
  categories: ['composite'],
});

/** The metadata that Crossplane gives to what `owner` composes, under the claim `namespace/store`. */
function composedBy(owner: string, root = 'store-x1', namespace = 'shop') {
  const [kind, name] = owner.split('/');
  return {
    labels: {
      'crossplane.io/composite': root,
      'crossplane.io/claim-name': 'store',
      'crossplane.io/claim-namespace': namespace,
    },
    ownerReferences: [{ apiVersion: 'example.org/v1', kind, name, uid: owner, controller: true }],
  };
}

const queueOf = (name: string, ...owner) => withMetadata(queueObject(name), composedBy(...owner));
const nested = (kind: string, name: string, owner: string) =>
  objectOfKind(kindOf(kind), name, { metadata: composedBy(owner) });

/**
 * XShop/store-x1 ─┬─ jobs
 *                 └─ XLayer/backend ─┬─ XLayer/messaging ─┬─ mail
 *                                    │                    └─ XLayer/retries ── failed
 *                                    └─ XLayer/billing ── invoices
 */
const TREE = [
  objectOfKind(kindOf('XShop'), 'store-x1'),
  nested('XLayer', 'backend', 'XShop/store-x1'),
  nested('XLayer', 'messaging', 'XLayer/backend'),
  nested('XLayer', 'retries', 'XLayer/messaging'),
  nested('XLayer', 'billing', 'XLayer/backend'),
  queueOf('jobs', 'XShop/store-x1'),
  queueOf('mail', 'XLayer/messaging'),
  queueOf('failed', 'XLayer/retries'),
  queueOf('invoices', 'XLayer/billing'),
  queueObject('unrelated'),
];
const ALL = ['failed', 'invoices', 'jobs', 'mail'];

const namesOf = (items) => items.map(({ target }) => target.name).sort();

async function start(objects = TREE, { settings = {}, name = 'prod' } = {}) {
  const admin = await startAdmin({ settings: { workers: ['edge'], budgets: { enabled: false }, ...settings } });
  const cluster = await admin.context(name);
  for (const kind of ['XShop', 'XLayer']) await cluster.install(kindOf(kind));
  for (const object of objects) await cluster.apply(object);
  if (name === 'edge') {
    await registerWorker(admin, name);
    await startWorker(admin, name, cluster.access);
    await nextSync(admin, name);
  } else await admin.register(name);
  return { ...admin, cluster };
}

describe('a composite or a claim', () => {
  it('stands for all that is under it, in explain and nudge alike', async () => {
    const { json } = await start();
    for (const [name, children] of [
      ['xshop/store-x1', ALL],
      ['store-x1', ALL],
      ['shop/store', ALL],
      ['xlayer/backend', ['failed', 'invoices', 'mail']],
      ['xlayer/messaging', ['failed', 'mail']],
      ['messaging', ['failed', 'mail']],
      ['xlayer/retries', ['failed']],
    ]) {
      expect(namesOf((await json('explain', name)).targets), name).toEqual(children);
      expect(namesOf(await json('nudge', name)), name).toEqual(children);
      expect([...new Set(namesOf(await json('routes', 'get', name)))], name).toEqual(children);
    }
  });

  it('is paused and resumed with all its children', async () => {
    const { cluster, json, send, settle, count } = await start();
    expect((await json('pause', 'shop/store', '-n', 'shop')).pauses).toHaveLength(ALL.length);
    await send(queueChanged('failed'), queueChanged('unrelated'));
    await eventually(() => expect([patched(cluster), count('nudge.parked')]).toEqual([['unrelated'], 1]));
    await settle();

    expect(await json('resume', 'xshop/store-x1')).toMatchObject({ lifted: true, released: 1, pauses: [] });
    await eventually(() => expect(patched(cluster)).toEqual(['unrelated', 'failed']));
  });

  it("is waited for until the last child has had its turn under the composite's budget", async () => {
    const children = times(3, (index) => queueOf(`q${index}`, 'XShop/store-x1'));
    const { cluster, cli } = await start(children, { settings: { budgets: { owner: { nudges: 1, per: '2s' } } } });
    const { code, stdout } = await cli('nudge', 'xshop/store-x1', '--wait', '--json');
    expect([code, ...JSON.parse(stdout).map(({ outcome }) => outcome)]).toEqual([0, ...Array(3).fill('unconfirmable')]);
    expect(patched(cluster).sort()).toEqual(['q0', 'q1', 'q2']);
  });

  it('is refused if two have its name, until a namespace tells them apart', async () => {
    const { cli, json } = await start([...TREE, queueOf('trial', 'XShop/store-x2', 'store-x2', 'sandbox')]);
    for (const name of ['shop/store', 'store'])
      expect(await cli('pause', name)).toMatchObject({ code: 2, stderr: expect.stringContaining('sandbox') });
    expect(namesOf(await json('nudge', 'shop/store', '-n', 'sandbox'))).toEqual(['trial']);
  });

  it('is not mistaken for an object of another controller that has its name', async () => {
    const { json } = await start([...TREE, objectOfKind(KINDS.externalSecret, 'store')]);
    expect(await json('nudge', 'externalsecret/store')).toMatchObject([{ target: { kind: 'ExternalSecret' } }]);
  });
});

describe('a nested composite', () => {
  it('says which others it could not look into', async () => {
    const { cluster, cli } = await start();
    cluster.server.intercept(({ path }) => (path.includes('/xlayers/') ? { status: 403 } : undefined));
    const { code, stdout, stderr } = await cli('nudge', 'xlayer/messaging', '--json');
    expect([code, namesOf(JSON.parse(stdout))]).toEqual([0, ['mail']]);
    expect(stderr).toContain('XLayer.example.org/retries');
  });

  it("is followed in a worker's cluster if discovery lists the kinds of composite", async () => {
    const { json } = await start(TREE, { name: 'edge', settings: { kinds: [{ kind: 'XLayer.example.org' }] } });
    expect(namesOf(await json('nudge', 'xlayer/backend'))).toEqual(['failed', 'invoices', 'mail']);
    expect(namesOf(await json('nudge', 'xshop/store-x1'))).toEqual(ALL);
  });
});
