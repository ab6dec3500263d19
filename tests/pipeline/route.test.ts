import { describe, expect, test } from 'vitest';
import {
  apiCall,
  calledBy,
  instanceObject,
  instanceTagged,
  queueChanged,
  queueObject,
  roleArnOf,
} from '../../cli/local/sample.ts';
import { parseToken } from '../../shared/model/token.ts';
import { readSignals } from '../../shared/table/signals.ts';
import { CROSSPLANE_ANNOTATION, instanceId, times } from '../support/objects.ts';
import { eventually, patched, startPipeline } from '../support/pipeline.ts';

const batchOf = (...events) => ({
  Records: events.map((event, n) => ({
    messageId: `m${n}`,
    eventSourceARN: 'events',
    body: typeof event === 'string' ? event : JSON.stringify(event),
  })),
});

const callsOf = (pipeline, service) =>
  pipeline.calls.filter((call) => call.function === 'route' && call.service === service);

describe('a change', () => {
  test('wakes its own object and no other, with a token that names the event', async () => {
    const pipeline = await startPipeline();
    const cluster = await pipeline.cluster('prod', [queueObject('orders'), queueObject('billing')]);
    const event = queueChanged('orders');
    await pipeline.send(event);
    await pipeline.settle();
    expect(patched(cluster)).toEqual(['orders']);
    expect(parseToken(cluster.patches[0].annotations[CROSSPLANE_ANNOTATION])?.cause).toBe(event.detail.eventID);
    expect(pipeline.measured('nudge.latency')).toHaveLength(1);
  });

  test('costs one patch when it is delivered three times', async () => {
    const pipeline = await startPipeline();
    const cluster = await pipeline.cluster('prod', [queueObject('orders')]);
    const event = queueChanged('orders');
    await pipeline.send(event, event);
    await pipeline.settle();
    await pipeline.send(event);
    await pipeline.settle({ delayed: true });
    expect(patched(cluster)).toEqual(['orders']);
    expect(pipeline.count('route.duplicate')).toBe(2);
  });

  test('costs two patches in a burst of 300, the second after the last event', async () => {
    const pipeline = await startPipeline({ settings: { timing: { firstGap: '15s' } } });
    const cluster = await pipeline.cluster('prod', [queueObject('orders')]);
    await pipeline.send(...times(300, () => queueChanged('orders')));
    await pipeline.settle({ delayed: true });
    expect(patched(cluster)).toEqual(['orders', 'orders']);
    expect(cluster.patches[1].at).toBeGreaterThan(pipeline.logs.findLast(({ message }) => message === 'event').at);
    expect(pipeline.count('route.merged')).toBe(298);
  });

  test('wakes every cluster that has the resource at once, and the one whose controller made it later', async () => {
    const pipeline = await startPipeline();
    // upjet's own write earns a nudge only if it reaches several objects.
    const observer = { ...queueObject('orders'), metadata: { name: 'observer' } };
    const writer = await pipeline.cluster('writer', [queueObject('orders'), observer], {
      controllerRoles: [roleArnOf('provider')],
    });
    const watchers = [
      await pipeline.cluster('a', [queueObject('orders')]),
      await pipeline.cluster('b', [queueObject('orders')]),
    ];
    await pipeline.send(queueChanged('orders', calledBy('provider')));
    await pipeline.settle({ delayed: true });
    expect(watchers.map(patched)).toEqual([['orders'], ['orders']]);
    expect(patched(writer).sort()).toEqual(['observer', 'orders']);
    const dueIn = ({ patches }) => parseToken(patches[0].annotations[CROSSPLANE_ANNOTATION]).due;
    expect(dueIn(writer) - dueIn(watchers[0])).toBeGreaterThan(1000);
    expect(pipeline.count('route.own-write')).toBe(2);
  });

  test('by an excluded principal wakes nothing', async () => {
    const pipeline = await startPipeline({ settings: { exclude: { principals: [roleArnOf('traffic-shifter')] } } });
    const cluster = await pipeline.cluster('prod', [queueObject('orders')]);
    await pipeline.send(queueChanged('orders', calledBy('traffic-shifter')));
    await pipeline.settle();
    expect(patched(cluster)).toEqual([]);
    expect(pipeline.count('event.excluded')).toBe(1);
  });

  test('that warns of a spot interruption does not wait out the gap', async () => {
    const pipeline = await startPipeline({ settings: { timing: { firstGap: '5m' } } });
    const id = instanceId(1);
    const cluster = await pipeline.cluster('prod', [instanceObject('web', id)]);
    await pipeline.send(instanceTagged(id), instanceTagged(id));
    await pipeline.settle();
    expect(patched(cluster)).toEqual(['web']);

    await pipeline.send({
      ...instanceTagged(id),
      'detail-type': 'EC2 Spot Instance Interruption Warning',
      detail: { 'instance-id': id, 'instance-action': 'terminate' },
    });
    await eventually(() => expect(patched(cluster)).toEqual(['web', 'web']));
  });

  test('that keeps coming back is nudged at growing gaps and counted as looping', async () => {
    const pipeline = await startPipeline({ settings: { timing: { firstGap: '1s', longestGap: '4s' } } });
    const cluster = await pipeline.cluster('prod', [queueObject('orders')]);
    for (let round = 1; round <= 4; round++) {
      await pipeline.send(queueChanged('orders'));
      await eventually(() => expect(cluster.patches).toHaveLength(round));
    }
    const dues = cluster.patches.map(({ annotations }) => parseToken(annotations[CROSSPLANE_ANNOTATION]).due);
    for (const [n, gap] of [1000, 2000, 4000].entries()) expect(dues[n + 1] - dues[n]).toBeGreaterThanOrEqual(gap);
    expect(pipeline.count('target.looping')).toBe(1);
  });
});

describe('a batch', () => {
  test('is unharmed by junk, which is counted and set aside', async () => {
    const pipeline = await startPipeline();
    const cluster = await pipeline.cluster('prod', [queueObject('orders')]);
    const nulls = { ...queueChanged('orders'), detail: null };
    const result = await pipeline.invoke('route', batchOf('not json', '[[[', 42, nulls, queueChanged('orders')));
    await pipeline.settle();
    expect(result).toEqual({ batchItemFailures: [] });
    expect(patched(cluster)).toEqual(['orders']);
    expect(pipeline.logs.filter(({ message }) => message === 'event')).toHaveLength(5);
    expect((await pipeline.depth('events-dead')).ready).toBe(pipeline.count('event.invalid'));
    expect(pipeline.count('event.invalid')).toBeGreaterThanOrEqual(3);
  });

  test('of reads, failed calls and data events does not touch DynamoDB', async () => {
    const pipeline = await startPipeline();
    await pipeline.cluster('prod', [queueObject('orders')]);
    await pipeline.invoke(
      'route',
      batchOf(
        queueChanged('orders', { eventName: 'GetQueueAttributes', readOnly: true }),
        queueChanged('orders', { errorCode: 'AccessDenied' }),
        queueChanged('orders', { eventName: 'SendMessage', eventCategory: 'Data', managementEvent: false }),
      ),
    );
    expect(pipeline.count('event.ignored')).toBe(3);
    expect(callsOf(pipeline, 'dynamodb')).toEqual([]);
  });

  test('looks an unrouted key up once, writes nothing, and calls no other service', async () => {
    const pipeline = await startPipeline();
    await pipeline.invoke('route', batchOf(...times(10, () => queueChanged('unmanaged'))));
    expect(pipeline.count('event.unrouted')).toBe(10);
    expect(pipeline.calls.map(({ service, command }) => `${service} ${command}`)).toEqual(['dynamodb QueryCommand']);
  });

  test('names the outcome of a write whose parameters CloudTrail left out', async () => {
    const pipeline = await startPipeline();
    await pipeline.invoke('route', batchOf(apiCall('route53', 'ChangeResourceRecordSets', null)));
    expect(pipeline.count('event.unnamed')).toBe(1);
    expect(pipeline.logs.map(({ fields }) => fields.outcome)).toEqual(['unnamed']);
  });

  test('leaves no payload in the logs, the table or the queues', async () => {
    const pipeline = await startPipeline();
    const secretive = { ...queueObject('orders'), spec: { forProvider: { region: 'us-east-1', policy: 'hunter2' } } };
    const cluster = await pipeline.cluster('prod', [secretive]);
    const event = queueChanged('orders');
    await pipeline.send({ ...event, detail: { ...event.detail, responseElements: { note: 'hunter2' } } });
    await pipeline.settle();
    expect(patched(cluster)).toEqual(['orders']);
    expect(JSON.stringify([pipeline.logs, pipeline.calls])).not.toContain('hunter2');
  });
});

test('a heartbeat is recorded, and its age measured by the schedule', async () => {
  const pipeline = await startPipeline();
  await pipeline.send({
    ...queueChanged('any'),
    source: 'aws.events',
    'detail-type': 'Scheduled Event',
    resources: ['arn:aws:events:us-east-1:123456789012:rule/kubenudge-prod-heartbeat'],
    detail: {},
  });
  await pipeline.settle();
  expect(await readSignals(pipeline.table, 'heartbeat')).toMatchObject([
    { account: '123456789012', region: 'us-east-1' },
  ]);
  await pipeline.invoke('discover', {});
  expect(pipeline.measured('heartbeat.age')).toHaveLength(1);
});
