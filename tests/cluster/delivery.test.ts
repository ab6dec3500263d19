/** Delivery against a real API server that is far away, upgraded or busy. */
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { apiCall, instanceObject, queueChanged, queueObject } from '../../cli/local/sample.ts';
import { systemClock } from '../../shared/clock.ts';
import { newSweep } from '../../shared/feeds/sweep.ts';
import { objectPath } from '../../shared/kubernetes/paths.ts';
import { parseToken } from '../../shared/model/token.ts';
import { putRoutes } from '../../shared/table/routes.ts';
import { putSweep } from '../../shared/table/sweeps.ts';
import { crdOf } from '../support/crds.ts';
import { KINDS, objectOfKind, targetOfKind } from '../support/kinds.ts';
import { annotated, CROSSPLANE_ANNOTATION, instanceId, OWN_ANNOTATION, times } from '../support/objects.ts';
import { eventually, patched, startPipeline } from '../support/pipeline.ts';
import { realCluster } from '../support/test-cluster.ts';
import { nextSync, registerWorker, startWorker } from '../support/worker.ts';

let cluster;

beforeAll(async () => {
  cluster = await realCluster();
  await cluster.install(KINDS.queue);
});

afterAll(() => cluster?.close());

async function startDirect() {
  const pipeline = await startPipeline();
  pipeline.contexts.set('test', cluster);
  await pipeline.register('test');
  cluster.patches.length = 0;
  return pipeline;
}

/** Access to the cluster through a link on which every answer takes so long. */
async function accessFromAfar(milliseconds) {
  const { hostname, port } = new URL(cluster.credentials.server);
  const link = createServer((near) => {
    const far = connect(Number(port), hostname);
    near.pipe(far);
    far.on('data', (bytes) => setTimeout(() => near.write(bytes), milliseconds));
    far.on('end', () => setTimeout(() => near.end(), milliseconds));
    for (const socket of [near, far]) socket.on('error', () => [near, far].map((each) => each.destroy()));
  });
  await once(link.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void link.close());
  return { credentials: async () => ({ ...cluster.credentials, server: `https://127.0.0.1:${link.address().port}` }) };
}

test('an object that is written all the time is nudged', async () => {
  await cluster.apply(queueObject('busy'));
  const pipeline = await startPipeline();
  pipeline.contexts.set('test', { ...cluster, access: await accessFromAfar(200) });
  await pipeline.register('test');
  let writing = true;
  const writer = (async () => {
    for (let n = 0; writing; await sleep(50))
      await cluster.server.call('PATCH', objectPath(targetOfKind(KINDS.queue, 'busy')), { status: { n: n++ } });
  })();
  await pipeline.send(queueChanged('busy'));
  await eventually(() => expect(pipeline.count('nudge.sent')).toBe(1)).finally(() => {
    writing = false;
    return writer;
  });
  expect(pipeline.count('nudge.retrying')).toBe(0);
});

test('a manual route still reaches its object when its version is no longer served', async () => {
  const old = { ...KINDS.kustomization, apiVersion: 'apps.example.org/v1alpha1' };
  const current = { ...old, apiVersion: 'apps.example.org/v1' };
  await cluster.install(current, { alsoServedAt: ['v1alpha1'] });
  await cluster.apply(objectOfKind(current, 'shop'));
  const pipeline = await startDirect();
  const target = targetOfKind(old, 'shop');
  await putRoutes(pipeline.table, [{ key: 'aws:sqs:settings', target, origin: 'manual' }]);

  const { metadata, spec } = crdOf(current);
  await cluster.server.call('PATCH', `/apis/apiextensions.k8s.io/v1/customresourcedefinitions/${metadata.name}`, {
    spec,
  });
  await eventually(async () => expect((await cluster.server.call('GET', objectPath(target))).code).toBe(404));
  await pipeline.send(queueChanged('settings'));
  // The API server's list of kinds can lag a change of the CRD. That list is remembered for 30 s, and a retry follows.
  await eventually(() => expect(patched(cluster)).toEqual(['shop']), 120_000);
  expect(cluster.patches[0].annotations).toHaveProperty([OWN_ANNOTATION]);
  expect(pipeline.count('nudge.gone')).toBe(0);
});

test('under the default budgets, a change to 25 targets is served before the rest of a sweep of 200', async () => {
  const names = times(200, instanceId);
  await cluster.install(KINDS.instance);
  for (const name of names) await cluster.apply(instanceObject(name, name));
  onTestFinished(() => cluster.uninstall(KINDS.instance));
  const pipeline = await startDirect();
  const sweep = newSweep(systemClock, { automatic: false, reason: 'a test', filter: { kind: KINDS.instance.kind } });
  const causes = () => cluster.patches.map(({ annotations }) => parseToken(annotations[CROSSPLANE_ANNOTATION]).cause);
  await putSweep(pipeline.table, sweep);
  await pipeline.invoke('discover', {});
  await eventually(() => expect(causes()).toContain(sweep.id));

  const changed = names.filter((name) => !patched(cluster).includes(name)).slice(-25);
  const items = changed.map((resourceId) => ({ resourceId }));
  const event = apiCall('ec2', 'CreateTags', { resourcesSet: { items } });
  await pipeline.send(event);
  await eventually(() => expect(new Set(patched(cluster)).size).toBe(200), 200_000);

  const order = causes();
  const [first, last] = [order.indexOf(event.detail.eventID), order.lastIndexOf(event.detail.eventID)];
  const swept = (some) => some.filter((cause) => cause === sweep.id).length;
  expect(changed.filter((name) => patched(cluster).indexOf(name) > last)).toEqual([]);
  // No class starves, so the sweep may get one window of five. One more may have been on its way already.
  expect(swept(order.slice(first, last))).toBeLessThanOrEqual(10);
  expect(swept(order.slice(last))).toBeGreaterThan(75);
}, 300_000);

test('a worker whose API server is 700 ms away delivers 300 nudges under the default budgets', async () => {
  const names = times(300, (n) => `far-${n}`);
  for (const name of names) await cluster.apply(annotated(queueObject(name), { 'kubenudge.io/watch': 'aws:sqs:all' }));
  const pipeline = await startPipeline({ settings: { workers: ['factory'] }, visibility: 60 });
  await registerWorker(pipeline, 'factory');
  const synced = nextSync(pipeline, 'factory');
  await startWorker(pipeline, 'factory', await accessFromAfar(700), { discoverEvery: 60_000 });
  await synced;
  cluster.patches.length = 0;

  await pipeline.send(queueChanged('all'));
  await eventually(() => expect(new Set(patched(cluster)).size).toBe(300), 200_000);
  expect(patched(cluster)).toHaveLength(300);
}, 300_000);
