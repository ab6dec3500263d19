/** Delivery under load, with the default budgets. tests/simulation/scale.test.ts follows such backlogs to their end. */

import { describe, expect, onTestFinished, test } from 'vitest';
import {
  calledBy,
  instanceObject,
  instanceTagged,
  queueChanged,
  queueObject,
  recordObject,
  recordsChanged,
} from '../../cli/local/sample.ts';
import { SECOND } from '../../shared/clock.ts';
import { collect } from '../../shared/collections.ts';
import { readBacklogs } from '../../shared/table/budgets.ts';
import { readControl } from '../../shared/table/control.ts';
import { ticketsOf } from '../../shared/table/tickets.ts';
import { annotated, instanceId, times, withMetadata } from '../support/objects.ts';
import { eventually, patched, startPipeline } from '../support/pipeline.ts';
import { nextSync, registerWorker, startWorker } from '../support/worker.ts';

/** Guarantee 4: a nudge may be picked up this long after its budgets were charged. */
const PERMIT = 5 * SECOND;

function expectWithin(cluster, { nudges, per }) {
  const elapsed = cluster.patches.at(-1).at - cluster.patches[0].at;
  expect(cluster.patches.length).toBeLessThanOrEqual(nudges * (Math.ceil((elapsed + PERMIT) / per) + 1));
}

async function startWith(objects, { worker, ...options }) {
  const pipeline = await startPipeline({ settings: { workers: ['prod'] }, visibility: 60, ...options });
  if (!worker) return { pipeline, cluster: await pipeline.cluster('prod', objects) };
  const cluster = await pipeline.context('prod');
  for (const object of objects) await cluster.apply(object);
  await registerWorker(pipeline, 'prod');
  const synced = nextSync(pipeline, 'prod');
  await startWorker(pipeline, 'prod', cluster.access, { discoverEvery: 60 * SECOND });
  await synced;
  return { pipeline, cluster };
}

describe.for([{ worker: false }, { worker: true }])('with worker: $worker', (options) => {
  test("300 records keep to Route 53's budget, wait once each, and delay no other service or caller", {
    tags: ['scale'],
    timeout: 240_000,
  }, async () => {
    const hosts = times(300, (n) => `host-${n}.example.com`);
    const records = hosts.map((host, n) => recordObject(`record-${n}`, 'Z1EXAMPLE', host));
    const { pipeline, cluster } = await startWith([...records, instanceObject('web', instanceId(1))], options);
    await pipeline.send(recordsChanged('Z1EXAMPLE', hosts));
    const waiting = async () => (await collect(ticketsOf(pipeline.table, 'prod'))).map(({ target }) => target.name);
    await eventually(() => expect(pipeline.count('route.scheduled')).toBe(300), 100_000);
    await eventually(() => expect(cluster.patches.length).toBeGreaterThan(20));
    expectWithin(cluster, { nudges: 2, per: SECOND });
    await pipeline.sync('prod');
    const control = await readControl(pipeline.table);
    expect(await readBacklogs(pipeline.table, control, Date.now())).toMatchObject([{ service: 'route53' }]);

    const [overtaken, ...lastInLine] = (await waiting()).slice(-20);
    const hostOf = (name) => hosts[Number(name.split('-')[1])];
    await pipeline.send(recordsChanged('Z1EXAMPLE', lastInLine.map(hostOf)));
    await eventually(() => expect(pipeline.count('nudge.superseded')).toBe(lastInLine.length));
    expect((await waiting()).filter((name) => lastInLine.includes(name))).toHaveLength(lastInLine.length);

    await pipeline.send(
      instanceTagged(instanceId(1)),
      recordsChanged('Z1EXAMPLE', [hostOf(overtaken)], calledBy('colleague')),
    );
    await eventually(() => expect(patched(cluster)).toEqual(expect.arrayContaining(['web', overtaken])));
    expect(cluster.patches.length).toBeLessThan(250);
  });
});

test.each([
  ['cluster', { cluster: { nudges: 3, per: '2s' } }],
  ['owner', { owner: { nudges: 3, per: '2s' } }],
  ['service', { services: { sqs: { nudges: 3, per: '2s' } } }],
])('a backlog drains whole within the %s budget', async (scope, budgets) => {
  const pipeline = await startPipeline({ settings: { budgets } });
  const names = times(9, (n) => `queue-${n}`);
  // With an owner, that budget's default would be the narrowest in every case.
  const ownerReferences = scope === 'owner' ? [{ uid: 'composite', controller: true }] : [];
  const cluster = await pipeline.cluster(
    'prod',
    names.map((name) => withMetadata(queueObject(name), { ownerReferences })),
  );
  const sentAt = Date.now();
  await pipeline.send(...names.map((name) => queueChanged(name)));
  await pipeline.settle({ delayed: true });
  expect(patched(cluster).sort()).toEqual(names);
  expect(pipeline.count('nudge.paced')).toBeGreaterThan(0);
  // They need three windows, so the last begins more than one window after the first nudge.
  expect(cluster.patches.at(-1).at - sentAt).toBeGreaterThan(2 * SECOND);
  expect(pipeline.count('nudge.retrying')).toBe(0);
});

test('through a worker, a nudge takes three queue hops and one read', async () => {
  const owned = withMetadata(queueObject('orders'), { ownerReferences: [{ uid: 'composite', controller: true }] });
  const { pipeline, cluster } = await startWith([owned], { worker: true });
  const requests = [];
  cluster.server.intercept(({ method, path }) => void (path.endsWith('/orders') && requests.push(method)));
  onTestFinished(() => cluster.server.intercept());
  pipeline.calls.length = 0;
  await pipeline.send(queueChanged('orders'));
  await eventually(() => expect(pipeline.count('nudge.sent')).toBe(1));

  expect(requests).toEqual(['GET', 'PATCH']);
  const sent = pipeline.calls.filter(({ command }) => command === 'SendMessageBatchCommand');
  expect(sent.map(({ input }) => input.QueueUrl.split('local-').at(-1))).toEqual(['nudges', 'w-prod']);
  const budgets = pipeline.calls.flatMap(({ command, input }) =>
    command === 'UpdateItemCommand' ? input.Key.pk.S : [],
  );
  expect(budgets).toContain('budget#owner/prod/composite');
});

test('what route has no time for goes back on its queue, and no target is scheduled twice', async () => {
  const watchers = times(250, (n) =>
    annotated(queueObject(`watcher-${n}`), { 'kubenudge.io/watch': 'aws:sqs:shared' }),
  );
  // Each reading of this clock is later than the last, so the first step uses up half of the invocation.
  let readings = 0;
  const clock = { now: () => Date.now() + 50 * readings++, sleep: async () => {}, random: Math.random };
  const pipeline = await startPipeline({ clock });
  await pipeline.cluster('prod', watchers, { shadow: true });
  await pipeline.send(queueChanged('shared'));
  await eventually(() => expect(pipeline.count('route.scheduled')).toBe(250));
  const putBack = pipeline.calls.filter(
    (call) => call.function === 'route' && call.input.QueueUrl?.endsWith('-events'),
  );
  expect(putBack).not.toEqual([]);
  expect([pipeline.count('event.routed'), pipeline.count('route.duplicate')]).toEqual([1, 0]);
});
