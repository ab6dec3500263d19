import { putKindSync, readKindSyncs } from '../../../shared/table/syncs.ts';
import { atMost, cpuTable, exactly, figure, table, time, whole } from '../report/format.ts';
import { timed } from '../rig/measure.ts';
import { CLUSTER, startStack } from '../rig/stack.ts';

/** Adds a process's peak memory so far, and the bytes that it got from the API server during `work`. */
async function observed({ usage }, work: () => Promise<unknown>) {
  const before = await usage();
  const took = await timed(work);
  const { peakMB, clusterBytes } = await usage();
  return { ...took, peakMB, bytes: clusterBytes - before.clusterBytes };
}

async function syncOf(programs, cluster) {
  const objects = cluster.members.length;
  await using bare = await programs.startBare(cluster);
  const listing = await observed(bare, () => bare.invoke({ list: cluster.collections }));

  await using stack = await startStack(programs, cluster);
  const first = await observed(stack.discover, stack.sync);
  const kinds = await readKindSyncs(stack.table, CLUSTER);
  const found = kinds.reduce((sum, kind) => sum + kind.objects, 0);
  const routes = kinds.reduce((sum, kind) => sum + kind.routes, 0);
  if (found !== objects || routes < objects) throw new Error(`${routes} routes to ${found} of ${objects} objects`);

  async function again() {
    let took;
    const billed = await stack.metered(async () => {
      took = await observed(stack.discover, stack.sync);
    });
    return { ...took, billed };
  }
  const unchanged = await again();
  const tick = await stack.metered(() => stack.discover.invoke({}));
  for (const kind of kinds) await putKindSync(stack.table, { ...kind, cursor: { ...kind.cursor, listedAt: 0 } });
  return { objects, routes, listing, first, unchanged, hourly: await again(), tick, metrics: stack.metrics.size };
}

export const fleets = ['small', 'large'];

export const run = async ({ programs, fleets: { small, large } }) => ({
  small: await syncOf(programs, small),
  large: await syncOf(programs, large),
});

export const findings = ({ small, large: { objects, listing, first, unchanged, hourly } }) => [
  {
    measure: `First sync, ${whole(objects)} objects`,
    ours: time(first.ms),
    baseline: `${time(listing.ms)}, listing them`,
    ...atMost(3, first.ms / listing.ms),
    isHeadline: true,
  },
  {
    measure: 'First sync, peak memory',
    ours: `${figure(first.peakMB)} MB`,
    target: 'under 256 MB',
    met: first.peakMB < 256,
  },
  {
    measure: 'First sync, memory at ten times the objects',
    ours: `${figure(first.peakMB)} MB`,
    baseline: `${figure(small.first.peakMB)} MB at ${whole(small.objects)}`,
    ...atMost(1.5, first.peakMB / small.first.peakMB),
  },
  {
    measure: 'First sync, time at ten times the objects',
    ours: time(first.ms),
    baseline: `${time(small.first.ms)} at ${whole(small.objects)}`,
    ...atMost(12, first.ms / small.first.ms),
  },
  {
    measure: 'Sync with nothing changed, bytes from the API server',
    ours: `${figure(unchanged.bytes / 1e3)} kB`,
    baseline: `${figure(listing.bytes / 1e3)} kB, a full listing`,
    ...atMost(5, (100 * unchanged.bytes) / listing.bytes, '%'),
    counted: true,
  },
  {
    measure: 'Sync with nothing changed, route writes',
    ...exactly(0, (unchanged.billed.routeWrites ?? 0) + (hourly.billed.routeWrites ?? 0)),
  },
];

export function details({ small, large }) {
  const runs = {
    Listing: large.listing,
    'First sync': large.first,
    'Sync with nothing changed': large.unchanged,
    'Hourly full listing': large.hourly,
  };
  const row = (name: string, objects: number, { ms, bytes, peakMB }) => [
    name,
    whole(objects),
    time(ms),
    figure(bytes / 1e6),
    figure(peakMB),
  ];
  const { Listing, 'First sync': first } = runs;
  return [
    table(
      ['', 'Objects', 'Time', 'MB from the API server', 'Peak memory so far, MB'],
      [
        row('Listing', small.objects, small.listing),
        row('First sync', small.objects, small.first),
        ...Object.entries(runs).map(([name, each]) => row(name, large.objects, each)),
      ],
    ),
    `Milliseconds of CPU time for each object. The first sync wrote ${whole(large.routes)} routes.`,
    cpuTable({ Listing, 'First sync': first }, () => large.objects),
  ].join('\n\n');
}
