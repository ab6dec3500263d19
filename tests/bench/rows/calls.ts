/** Counts the cloud calls of the stock provider-aws, with its default poll and with kubenudge and a 12-hour poll. */
import { setTimeout as sleep } from 'node:timers/promises';
import { range } from 'es-toolkit';
import pMap from 'p-map';
import { HOUR, MINUTE, SECOND } from '../../../shared/clock.ts';
import { QUEUE } from '../../stock/support/kinds.ts';
import { startKubenudge, startWorld } from '../../stock/support/world.ts';
import { atLeast, figure, table, time, whole } from '../report/format.ts';
import { until } from '../rig/measure.ts';

export { setup as compile } from '../../stock/support/build.ts';

const LONG_POLL = 12 * HOUR;
const DRIFTS = 2;
const GENTLY = { patience: 5 * MINUTE, every: SECOND };

/** Queues that the provider has created and found ready. The count starts only after that. */
async function startQueues(resources: number, poll: number) {
  const world = await startWorld(['provider-aws'], { poll: `${poll}ms` });
  const objects = range(resources).map((index) => QUEUE.object(`queue-${index}`));
  await pMap(objects, world.server.apply, { concurrency: 8 });
  const isReady = async (object) =>
    (await world.server.find(object)).status?.conditions?.some(
      ({ type, status }) => type === 'Ready' && status === 'True',
    );
  for (const object of objects) await until(`${QUEUE.id(object)} to be ready`, () => isReady(object), GENTLY);
  return { ...world, names: objects.map(QUEUE.id), [Symbol.asyncDispose]: world.stop };
}

/** A count goes on until both drifts are corrected, so that neither side can look cheap by doing nothing. */
async function count({ cloud, names }, countFor: number) {
  const calls = () => cloud.controllerCalls('').length;
  const [before, began] = [calls(), performance.now()];
  const drifted = names.slice(0, DRIFTS);
  for (const name of drifted) await QUEUE.drift(cloud.aws, name);
  await sleep(countFor);
  for (const name of drifted) await until(`${name} to be corrected`, () => QUEUE.isAsAsked(cloud.aws, name), GENTLY);
  return { calls: calls() - before, ms: performance.now() - began };
}

export async function run({ size }) {
  const { resources, poll, countFor } = size.stock;

  async function polling() {
    await using world = await startQueues(resources, poll);
    return await count(world, countFor);
  }

  async function nudged() {
    await using world = await startQueues(resources, LONG_POLL);
    const kubenudge = await startKubenudge(world);
    await using _ = { [Symbol.asyncDispose]: kubenudge.stop };
    const selector = { resource: `Queue.sqs.aws.crossplane.io/${world.names.at(-1)}` };
    await until('the routes', async () => (await kubenudge.admin('routes.get', selector)).routes.length > 0, GENTLY);
    return { ...(await count(world, countFor)), nudges: kubenudge.count('nudge.sent') };
  }

  const arms = await Promise.all([polling(), nudged()]);
  return { resources, poll, countFor, polling: arms[0], nudged: arms[1] };
}

/** No 12-hour poll comes due during the count, so its calls are computed by scaling those of the short poll. */
const pollShare = ({ poll, polling }) => (polling.calls * poll) / LONG_POLL;

export const timesFewer = (result) => result.polling.calls / (result.nudged.calls + pollShare(result));

export function findings(result) {
  const { resources, poll, countFor, polling, nudged } = result;
  const ours = nudged.calls + pollShare(result);
  return [
    {
      measure: `Cloud calls of stock provider-aws in ${time(countFor)}, ${whole(resources)} queues of which ${DRIFTS} drift`,
      ours: `${figure(ours)}, with a 12-hour poll`,
      baseline: `${whole(polling.calls)}, polling every ${time(poll)}`,
      ...atLeast(100, timesFewer(result), '× fewer'),
      isHeadline: true,
    },
  ];
}

export const details = ({ poll, polling, nudged }) =>
  table(
    ['', 'Counted for', 'Cloud calls', "The 12-hour poll's share (computed)", 'Nudges'],
    [
      [`Polling every ${time(poll)}`, time(polling.ms), whole(polling.calls), '', 0],
      [
        'kubenudge and a 12-hour poll',
        time(nudged.ms),
        whole(nudged.calls),
        figure(pollShare({ poll, polling })),
        nudged.nudges,
      ],
    ],
  );
