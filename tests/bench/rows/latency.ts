import { setTimeout as sleep } from 'node:timers/promises';
import { instanceTagged } from '../../../cli/local/sample.ts';
import { atMost, table, time } from '../report/format.ts';
import { startManaged } from '../rig/managed.ts';
import { median, percentile } from '../rig/measure.ts';
import { startStack } from '../rig/stack.ts';

export { buildProvider as compile } from '../../support/provider.ts';

/** Lets a reconcile finish before the next sample, and keeps nudges within their service's budget of five a second. */
const REST_MS = 85;

export async function run({ programs, size: { wakeUps, warmUps } }) {
  const rounds = warmUps + wakeUps;
  await using managed = await startManaged(3 * rounds);
  await using _provider = await managed.startProvider({ 'in-process': true });
  await using bare = await programs.startBare(managed);
  // Checks are put off, because one would otherwise come due in the middle of a later sample.
  await using stack = await startStack(programs, managed, { timing: { firstCheck: '10m' } });
  await stack.sync();

  const ways = {
    direct: (id) => bare.invoke({ patch: [managed.pathOf(id)] }),
    inProcess: (id) => managed.cloud.modify(id, managed.cloud.instances.get(id).instanceType),
    nudged: (id) => stack.send([instanceTagged(id)]),
  };
  const untouched = managed.ids.values();
  const samples = { direct: [], inProcess: [], nudged: [] };
  for (let round = 0; round < rounds; round++) {
    for (const [way, wake] of Object.entries(ways)) {
      const { value: id } = untouched.next();
      const began = performance.now();
      const [woke] = await Promise.all([managed.nextCall('DescribeInstances', id), wake(id)]);
      await stack.reach('nudge.sent', way === 'nudged' ? round + 1 : round);
      if (round >= warmUps) samples[way].push({ began, woke });
      await sleep(REST_MS);
    }
  }

  const summary = (way: string) => {
    const waits = samples[way].map(({ began, woke }) => woke - began);
    return { p50: median(waits), p99: percentile(waits, 0.99) };
  };
  const steps = samples.nudged.map(({ began, woke }) => {
    const [route, nudge] = ['route', 'nudge'].map((name) =>
      stack.invocations.find((each) => each.name === name && each.began > began),
    );
    const routed = Math.min(route.ended, nudge.began);
    return [route.began - began, routed - route.began, nudge.began - routed, woke - nudge.began];
  });
  const [events, route, nudges, nudge] = steps[0].map((_, index) => median(steps.map((each) => each[index])));
  return {
    wakeUps,
    direct: summary('direct'),
    inProcess: summary('inProcess'),
    nudged: summary('nudged'),
    steps: { events, route, nudges, nudge },
  };
}

export const findings = ({ direct, nudged }) => [
  {
    measure: 'Event to reconcile start, p50',
    ours: time(nudged.p50),
    baseline: `${time(direct.p50)}, direct GET and PATCH`,
    ...atMost(5, nudged.p50 / direct.p50),
    isHeadline: true,
  },
];

export const details = ({ wakeUps, direct, inProcess, nudged, steps }) =>
  [
    table(
      [`${wakeUps} wake-ups each`, 'p50', 'p99'],
      Object.entries({ 'In process': inProcess, 'Direct GET and PATCH': direct, kubenudge: nudged }).map(
        ([name, { p50, p99 }]) => [name, time(p50), time(p99)],
      ),
    ),
    table(
      ["kubenudge's steps", 'Events queue', '`route`', 'Nudges queue', '`nudge`, until the provider wakes'],
      [['p50', ...Object.values(steps).map(time)]],
    ),
  ].join('\n\n');
