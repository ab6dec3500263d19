import pMap from 'p-map';
import { estimateDrain } from '../../../shared/delivery/budgets.ts';
import { messageOf, OperationError } from '../../../shared/errors.ts';
import { newSweep, sweepPages } from '../../../shared/feeds/sweep.ts';
import { directNudge } from '../../../shared/model/nudge.ts';
import { putSweep } from '../../../shared/table/sweeps.ts';
import { AT_ONCE, clustersIn, type Operation } from '../context.ts';

/** Counts the targets that fit, and works out how long the budgets will take to let their nudges through. */
export const measureSweep: Operation<'sweep.measure'> = async (admin, filter) => {
  const drain = estimateDrain(admin.config);
  let targets = 0;
  async function countCluster(cluster: string): Promise<void> {
    for await (const page of sweepPages(admin, cluster, filter)) {
      if (admin.softDeadline.aborted)
        throw new OperationError(
          'counting the targets took too long, so nothing was swept; sweep one --kind at a time',
        );
      for (const { target, key } of page.targets) drain.add(directNudge('catch-up', target, key, 'estimate', 0));
      targets += page.targets.length;
    }
  }
  await pMap(clustersIn(admin, filter.cluster), ({ name }) => countCluster(name), AT_ONCE);
  return { targets, estimatedSeconds: drain.seconds() };
};

/** Stores the sweep, and leaves the queueing to `discover`, which carries on after a crash. */
export const startSweep: Operation<'sweep'> = async (admin, filter) => {
  const size = await measureSweep(admin, filter);
  if (size.targets === 0) return size;
  const sweep = newSweep(admin.clock, { automatic: false, reason: `${admin.caller} asked for it`, filter });
  await putSweep(admin.table, sweep);
  // This only saves the wait for the next tick, so the sweep has started even if it fails.
  await admin.requestSync({}).catch((error: unknown) => {
    admin.telemetry.log('warn', 'sweep waits for the next tick', { sweep: sweep.id, error: messageOf(error) });
  });
  return { ...size, id: sweep.id };
};
