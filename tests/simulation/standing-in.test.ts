/** Objects whose provider has a long flag. Their cluster does not manage polls. */
import { describe, expect, test } from 'vitest';
import { MINUTE } from '../../shared/clock.ts';
import { REGION } from '../fixtures/events/builders.ts';
import { judge } from './oracles.ts';
import { gap, run } from './scenarios/feeds.ts';
import { Stage } from './scenarios/stage.ts';
import { deployment } from './world/stack.ts';
import { World } from './world/world.ts';

const withFlag = (flag) => deployment({ polls: { providerIntervals: { 'provider-aws-sqs': flag } } });
const [LONG, SHORT] = [withFlag('12h'), withFlag('30m')];

const READY = { ready: { status: true, since: 0 } };
const UNCOVERED = { ...READY, readsSecret: true };

/** Plays some minutes, and gives how often each object was stood in for once its feed had first been heard. */
async function play(minutes, { deployed = LONG, cluster: options, prepare = (_stage, _cluster) => {} }) {
  const stage = new Stage(new World(1));
  const { world, stack } = stage;
  const from = world.now + 8 * MINUTE;
  stack.deploy(deployed);
  const cluster = stage.cluster('east', options);
  const objects = {
    covered: stage.object(cluster, 'queue', READY),
    uncovered: stage.object(cluster, 'queue', UNCOVERED),
    keyless: stage.object(cluster, 'queue', { ...READY, resource: undefined }),
    paused: stage.object(cluster, 'queue', { ...UNCOVERED, paused: true }),
    ownInterval: stage.object(cluster, 'queue', { ...UNCOVERED, poll: { value: '5m', by: 'user' } }),
    otherProvider: stage.object(cluster, 'record', UNCOVERED),
  };
  await stage.sync();
  prepare(stage, cluster);
  run(stage, minutes * MINUTE);
  await world.settle();
  expect(judge(stage)).toEqual([]);

  const counts = Object.entries(objects).map(([name, { patches }]) => [
    name,
    patches.filter(({ token, startedAt }) => token.includes('stand-in') && startedAt > from).length,
  ]);
  return { stage, nudged: Object.fromEntries(counts.filter(([, count]) => count > 0)) };
}

describe.for([false, true])('with worker: %s', (worker) => {
  test('the uncovered objects are nudged every ten minutes, and each nudge is counted', async () => {
    const { stage, nudged } = await play(48, { cluster: { worker } });
    expect(nudged).toEqual({ uncovered: 4, keyless: 4 });
    const { metrics, patches } = stage.world.history;
    expect(metrics.get('polls.stood-in')).toBe(patches.length);
  });

  test('so are the covered ones while their feed is out', async () => {
    const prepare = (stage) => gap(stage, 'forwarding', REGION, 8 * MINUTE, 45 * MINUTE);
    const { covered } = (await play(68, { cluster: { worker }, prepare })).nudged;
    expect(covered).toBeGreaterThanOrEqual(3);
  });
});

test.for([
  ['under a flag of 30 minutes', { deployed: SHORT }],
  ['in shadow mode', { cluster: { shadow: true } }],
  ['under a pause', { prepare: (stage, cluster) => stage.pause(cluster, 40 * MINUTE) }],
])('nothing is queued %s', async ([, options]) => {
  const { stage } = await play(30, options);
  expect(stage.world.history.logs.filter(({ fields }) => fields.purpose === 'stand-in')).toEqual([]);
});
