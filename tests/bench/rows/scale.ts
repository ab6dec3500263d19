/** Discovery and sweeps at sizes that only the stand-in can hold on a small machine. */
import { queueObject } from '../../../cli/local/sample.ts';
import { systemClock } from '../../../shared/clock.ts';
import { newSweep } from '../../../shared/feeds/sweep.ts';
import { putSweep, readSweeps } from '../../../shared/table/sweeps.ts';
import { readKindSyncs } from '../../../shared/table/syncs.ts';
import { KINDS, objectOfKind } from '../../support/kinds.ts';
import { startStandIn } from '../../support/stand-in.ts';
import { atMost, figure, table, time, whole } from '../report/format.ts';
import { timed, until } from '../rig/measure.ts';
import { CLUSTER, startStack } from '../rig/stack.ts';

const INSTALLED = 1000;
const IN_USE = 50;
const STEPS = { sync: 'First sync', sweep: 'Sweep' };

/**
 * Times a sweep until every target has its row in the backlog, since from then on the budgets set the pace. It runs in a
 * fresh process, so that its peak memory is not that of the sync.
 */
async function sweep(stack, objects: number) {
  stack.hold('nudge');
  await using discover = await stack.startFunction('discover');
  let queued: number | undefined;
  discover.output.on('line', ({ message, targets }) => {
    if (message === 'sweep queued') queued = targets;
  });
  await putSweep(stack.table, newSweep(systemClock, { automatic: false, reason: 'benchmark', filter: {} }));
  const { ms } = await timed(async () => {
    while ((await readSweeps(stack.table)).length > 0) await discover.invoke({});
  });
  await until("the sweep's last log line", () => queued !== undefined);
  if (queued !== objects) throw new Error(`the sweep queued ${queued} nudges for ${objects} objects`);
  return { objects, ms, peakMB: (await discover.usage()).peakMB };
}

/** All the objects are of one kind, which is the worst case for memory. */
async function syncAndSweep(programs, objects: number, { sweeps = true } = {}) {
  const standIn = await startStandIn();
  await using _ = { [Symbol.asyncDispose]: standIn.close };
  standIn.install(KINDS.queue);
  for (let n = 0; n < objects; n++) standIn.apply(queueObject(`queue-of-a-large-fleet-${n}`));
  await using stack = await startStack(programs, standIn);
  const { ms } = await timed(async () => {
    while ((await stack.discover.invoke({ cluster: CLUSTER })) === 'unfinished');
  });
  const [{ routes }] = await readKindSyncs(stack.table, CLUSTER);
  if (routes !== objects) throw new Error(`${routes} routes to ${objects} objects`);
  const { peakMB } = await stack.discover.usage();
  return { sync: { objects, ms, peakMB }, sweep: sweeps && (await sweep(stack, objects)) };
}

/** Requests to the API server in a sync that finds nothing changed. */
async function requestsOfIdleSync(programs) {
  const standIn = await startStandIn({ watchSecond: 10 });
  await using _ = { [Symbol.asyncDispose]: standIn.close };
  for (let n = 0; n < INSTALLED; n++) {
    const kind = { ...KINDS.queue, kind: `Kind${n}`, plural: `kind${n}s` };
    standIn.install(kind);
    if (n < IN_USE) standIn.apply(objectOfKind(kind, 'one'));
  }
  await using stack = await startStack(programs, standIn);
  await stack.sync();
  // On a busy machine the first sync takes minutes, so extra kinds are due in the second. Only the third is counted.
  await stack.sync();
  let requests = 0;
  standIn.intercept(() => void requests++);
  await stack.sync();
  return requests;
}

/** Each step is measured at two sizes, ten times apart. The emulator would take many minutes over a sweep of the largest. */
export async function run({ programs, size: { smallObjects } }) {
  const idleRequests = await requestsOfIdleSync(programs);
  const small = await syncAndSweep(programs, smallObjects / 10);
  const medium = await syncAndSweep(programs, smallObjects);
  const large = await syncAndSweep(programs, smallObjects * 10, { sweeps: false });
  return { idleRequests, sync: [medium.sync, large.sync], sweep: [small.sweep, medium.sweep] };
}

export const findings = ({ idleRequests, ...steps }) => [
  {
    measure: `Requests in an idle sync, ${whole(INSTALLED)} kinds installed and ${IN_USE} in use`,
    ours: whole(idleRequests),
    baseline: `${whole(INSTALLED)}, one for each kind`,
    ...atMost(15, (100 * idleRequests) / INSTALLED, '%'),
    counted: true,
  },
  ...Object.entries(STEPS).flatMap(([step, title]) => growthOf(title, steps[step])),
];

const growthOf = (title: string, [small, large]) => [
  {
    measure: `${title}, time at ${whole(large.objects)} small objects`,
    ours: time(large.ms),
    baseline: `${time(small.ms)} at ${whole(small.objects)}`,
    ...atMost(11, large.ms / small.ms),
  },
  {
    measure: `${title}, memory at ${whole(large.objects)} small objects`,
    ours: `${figure(large.peakMB)} MB`,
    baseline: `${figure(small.peakMB)} MB at ${whole(small.objects)}`,
    ...atMost(1.3, large.peakMB / small.peakMB),
  },
];

export const details = (steps) =>
  table(
    ['', 'Objects', 'Time', 'Peak memory, MB'],
    Object.entries(STEPS).flatMap(([step, title]) =>
      steps[step].map((each) => [title, whole(each.objects), time(each.ms), figure(each.peakMB)]),
    ),
  );
