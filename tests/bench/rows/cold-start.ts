/** How long `route` takes to load in a fresh process, beside the least that a function with its job could load. */
import { range } from 'es-toolkit';
import { atMost, figure, table, time, whole } from '../report/format.ts';
import { median, spreadOf } from '../rig/measure.ts';

const BUNDLES = ['route', 'floor', 'lazyFloor'];

/** Starts each bundle once. The order rotates, so that no bundle always follows the same other. */
async function playRound(programs, round: number) {
  const usages = {};
  for (const turn of range(BUNDLES.length)) {
    const name = BUNDLES[(round + turn) % BUNDLES.length];
    await using started = await programs.start(name);
    usages[name] = await started.usage();
  }
  return usages;
}

export async function run({ programs, size }) {
  // The first round reads Node and the bundles from the disk, so it is not counted.
  await playRound(programs, 0);
  const rounds = [];
  for (const round of range(size.coldStarts)) rounds.push(await playRound(programs, round));

  const summary = (name: string) => ({
    bytes: programs.bytesOf(name),
    loadMs: spreadOf(rounds.map((round) => round[name].loadMs)),
    peakMB: median(rounds.map((round) => round[name].peakMB)),
  });
  // Each ratio is taken within a round, so that a slow spell of the machine falls on both of its sides.
  const floorOf = (name: string) => ({
    ...summary(name),
    ratio: spreadOf(rounds.map((round) => round.route.loadMs / round[name].loadMs)),
  });
  return { starts: rounds.length, route: summary('route'), floor: floorOf('floor'), lazyFloor: floorOf('lazyFloor') };
}

const withInterval = ({ p50, interval: [low, high] }) =>
  `${figure(p50)}× (95% interval ${figure(low)} to ${figure(high)})`;

export const findings = ({ route, floor, lazyFloor }) => [
  {
    measure: '`route` cold start',
    ours: time(route.loadMs.p50),
    baseline: `${time(floor.loadMs.p50)}, middy and two SDK clients`,
    ...atMost(1.3, floor.ratio.p50),
    ratio: withInterval(floor.ratio),
    isHeadline: true,
  },
  {
    measure: '`route` cold start, against the lazy floor',
    ours: time(route.loadMs.p50),
    baseline: `${time(lazyFloor.loadMs.p50)}, with Node's modules loaded lazily`,
    ratio: withInterval(lazyFloor.ratio),
  },
];

export function details({ starts, route, floor, lazyFloor }) {
  const bundles = { '`route`': route, 'middy and two SDK clients': floor, 'The same, loaded lazily': lazyFloor };
  return table(
    ['Bundle', 'KiB', 'Memory, MB', `Load, middle half of ${starts} rounds`, "`route`'s ratio to it, middle half"],
    Object.entries(bundles).map(([name, { bytes, peakMB, loadMs, ratio }]) => [
      name,
      whole(bytes / 1024),
      figure(peakMB),
      loadMs.quartiles.map(time).join(' to '),
      ratio?.quartiles.map(figure).join(' to ') ?? '',
    ]),
  );
}
