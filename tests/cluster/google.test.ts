import { expect, onTestFinished, test } from 'vitest';
import { parseToken } from '../../shared/model/token.ts';
import { PUSHER, push, TOPIC, topicObject, topicUpdated, WITH_GOOGLE } from '../support/google.ts';
import { CROSSPLANE_ANNOTATION } from '../support/objects.ts';
import { eventually, patched, startPipeline } from '../support/pipeline.ts';
import { realCluster } from '../support/test-cluster.ts';

test('a signed push wakes a provider-upjet-gcp object, and one with a wrong audience, e-mail or key queues nothing', async () => {
  const cluster = await realCluster();
  onTestFinished(() => cluster.close());
  await cluster.install(TOPIC);
  for (const name of ['orders', 'idle']) await cluster.apply(topicObject(name));
  const pipeline = await startPipeline({ settings: WITH_GOOGLE });
  const other = await startPipeline();
  pipeline.contexts.set('real', cluster);
  await pipeline.register('real');
  cluster.patches.length = 0;

  const entry = topicUpdated('idle');
  expect(await push(pipeline.url, entry, { aud: 'kubenudge-other' })).toBe(401);
  expect(await push(pipeline.url, entry, { email: `other-${PUSHER}` })).toBe(401);
  expect(await push(pipeline.url, entry, {}, other.url)).toBe(401);
  expect(pipeline.calls.filter((call) => call.function === 'google')).toEqual([]);

  expect(await push(pipeline.url, topicUpdated('orders'))).toBe(202);
  await eventually(() => expect(patched(cluster)).toEqual(['orders']));
  await pipeline.settle();
  expect(pipeline.calls.filter((call) => call.function === 'google')).toHaveLength(1);
  expect(patched(cluster)).toEqual(['orders']);
  const { metadata } = await cluster.find(topicObject('orders'));
  expect(parseToken(metadata.annotations[CROSSPLANE_ANNOTATION])).toBeDefined();
});
