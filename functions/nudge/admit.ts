/** What the hub decides about a nudge by itself, before any budget is charged or any cluster is called. */

import { pauseHolding, pauseKeyOf } from '../../shared/delivery/pauses.ts';
import { park } from '../../shared/delivery/transitions.ts';
import { isGuardPresent } from '../../shared/lease/presence.ts';
import { changesPoll, type Nudge, type Result } from '../../shared/model/nudge.ts';
import { stopPollChange } from '../../shared/polls/wanted.ts';
import { type Cluster, describeScope } from '../../shared/table/control.ts';
import { readEntries } from '../../shared/table/inventory.ts';
import type { NudgeContext } from './context.ts';

/** The result that ends the nudge or puts it off, or else the cluster that it goes to. */
export async function admit(context: NudgeContext, nudge: Nudge): Promise<Result | Cluster> {
  const { control, table, clock } = context;
  const recent = await control.recent();
  // The cached state is trusted only to let a nudge go, since the cluster may just have been added or the pause lifted.
  const mayGo = recent.clusters.has(nudge.target.cluster) && !pauseHolding(recent, nudge, clock.now());
  const known = mayGo ? recent : await control.fresh();
  const cluster = known.clusters.get(nudge.target.cluster);
  if (!cluster) return { outcome: 'gone', reason: 'its cluster is not registered' };

  if (changesPoll(nudge)) {
    const [entry] = await readEntries(table, [nudge.target]);
    const stopped = stopPollChange(cluster, entry, nudge, clock.now());
    if (stopped) return stopped;
    // A grant can wait for hours. If `discover` has stopped meanwhile, no review will call it off, so it is checked
    // here.
    if (nudge.purpose === 'grant' && !(await isGuardPresent(context, cluster.name)))
      return { outcome: 'superseded', reason: "its cluster's guard is no longer present" };
  }
  const pause = pauseHolding(known, nudge, clock.now());
  if (!pause) return cluster;
  const reason = pause.reason ?? `paused: ${describeScope(pause.scope)}`;
  return { outcome: 'parked', reason, next: park(nudge, pauseKeyOf(pause)) };
}

/**
 * Whether shadow mode keeps a nudge from being patched. It lets a withdrawal through, because an object that gets no
 * nudges must not keep a long poll. `admit` has already ended any grant.
 */
export const isShadowed = ({ shadow }: Cluster, nudge: Nudge): boolean => shadow && !changesPoll(nudge);
