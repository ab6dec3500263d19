import { afterAll, beforeAll, expect, it } from 'vitest';
import { accessManifests } from '../../infra/cluster/access.ts';
import { EKS_GROUP } from '../../infra/cluster/subject.ts';
import { connectCluster } from '../../shared/kubernetes/client.ts';
import { recordEvents } from '../../shared/kubernetes/events.ts';
import { groupOf } from '../../shared/model/target.ts';
import { startAdmin } from '../pipeline/admin/support.ts';
import { startApiServer } from '../support/api-server.ts';
import { KINDS, objectOfKind, targetOfKind } from '../support/kinds.ts';

const kinds = [KINDS.queue, KINDS.ackQueue];
const EVENTS = '/api/v1/namespaces/default/events';

let server;
beforeAll(async () => {
  server = await startApiServer({ users: { lambda: [EKS_GROUP.name] } });
  for (const kind of kinds) await server.install(kind);
  await server.apply({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'shop' } });
});
afterAll(() => server?.close());

const limited = { credentials: async () => server.credentialsOf('lambda') };
const callAsUs = (method, path, body) =>
  server.call(method, path, body, { token: server.credentialsOf('lambda').token });

async function grant(events: boolean) {
  const annotations = ['crossplane.io/reconcile-requested-at'];
  for (const manifest of accessManifests({ subject: EKS_GROUP, groups: kinds.map(groupOf), annotations, events }))
    await server.apply(manifest);
  await server.until('the rights to take effect', async () => {
    const listing = await callAsUs('GET', `/apis/${KINDS.queue.apiVersion}/queues`);
    return listing.code === 200 && ((await callAsUs('POST', `${EVENTS}?dryRun=All`, {})).code !== 403) === events;
  });
}

it('records an Event once, where `kubectl describe` looks for it, and only under `--events`', async () => {
  const scoped = await server.apply(objectOfKind(KINDS.queue, 'q'.repeat(253)));
  const namespaced = await server.apply(objectOfKind(KINDS.ackQueue, 'orders', { metadata: { namespace: 'shop' } }));
  const targets = [
    { ...targetOfKind(KINDS.queue, scoped.metadata.name), uid: scoped.metadata.uid },
    // As a manual route has them, with no uid.
    ...['orders', 'gone'].map((name) => ({ ...targetOfKind(KINDS.ackQueue, name), namespace: 'shop', uid: undefined })),
  ];
  const events = targets.map((target) => ({ target, change: 'change', at: Date.now(), message: 'dana changed it' }));
  const client = connectCluster(limited);
  const warnings = [];
  const record = () => recordEvents(client, events, (_level, _message, fields) => warnings.push(fields));

  await grant(false);
  await record();
  expect(warnings.splice(0)).toMatchObject([{ events: 2, error: expect.stringContaining('forbidden') }]);
  await grant(true);
  await record();
  await record();
  client.close();
  expect(warnings).toEqual([]);

  for (const { kind, metadata } of [scoped, namespaced]) {
    const { name, namespace = '', uid } = metadata;
    const fields = Object.entries({ kind, name, namespace, uid }).map(
      ([key, value]) => `involvedObject.${key}=${value}`,
    );
    const path = `/api/v1${namespace && `/namespaces/${namespace}`}/events?fieldSelector=${fields}`;
    expect((await server.call('GET', path)).body.items).toMatchObject([{ message: 'dana changed it' }]);
  }
  const [{ metadata }] = (await server.call('GET', `${EVENTS}?fieldSelector=source=kubenudge`)).body.items;
  for (const [method, body] of [['GET'], ['PATCH', { message: 'other' }], ['DELETE']])
    expect((await callAsUs(method, `${EVENTS}/${metadata.name}`, body)).code).toBe(403);
});

it("turns Events on for a new cluster whose manifests grant them, and not for an administrator's rights", async () => {
  const { contexts, json } = await startAdmin();
  contexts.set('limited', { access: limited }).set('admin', { access: server.access });
  const add = (name, context, ...more) => json('clusters', 'add', name, '--context', context, ...more);

  await grant(false);
  expect((await add('before', 'limited')).cluster.events).toBeUndefined();
  expect((await add('hopeful', 'limited', '--events')).warnings).toEqual([expect.stringContaining('--events')]);
  await grant(true);
  expect((await add('after', 'limited')).cluster.events).toBe(true);
  expect((await add('after', 'limited', '--no-events')).cluster.events).toBeUndefined();
  expect((await add('after', 'limited')).cluster.events).toBeUndefined();
  expect((await add('admin', 'admin')).cluster.events).toBeUndefined();
});
