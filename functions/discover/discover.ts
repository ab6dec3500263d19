/**
 * The `discover` function has three sorts of invocation.
 *
 * - The tick comes from the schedule every minute, and starts the other two (`tick.ts`).
 * - One for each cluster syncs its routes (`shared/discovery/sync.ts`), reviews its long polls
 *   (`shared/polls/review.ts`) and meters its savings (`meter.ts`).
 * - One for a batch of feeds reads their history (`shared/history/plan.ts`).
 */
import type { Deadline } from '../../shared/clock.ts';
import type { RequestSync, SyncRequest } from '../../shared/discovery/request.ts';
import type { HistoryContext } from '../../shared/history/read.ts';
import type { RenewalContext } from '../../shared/polls/renewals.ts';
import { reviewPolls } from '../../shared/polls/review.ts';
import { countBacklog, tendBacklog } from './backlog.ts';
import { readHistories } from './history.ts';
import type { NotifyContext } from './notify/notify.ts';
import { type SyncContext, type SyncResult, syncCluster } from './sync.ts';
import { tick } from './tick.ts';

/**
 * A sync that runs out of time invokes this function again. Lambda's detection of such loops is turned off, so this is
 * the only bound. Past it, the next tick goes on with the work.
 */
const MOST_CONTINUATIONS = 10;

export interface DiscoverContext extends HistoryContext, NotifyContext, RenewalContext, SyncContext {
  readonly requestSync: RequestSync;
}

export async function discover(
  context: DiscoverContext,
  { cluster, continued = 0, histories }: SyncRequest,
  deadline: Deadline,
): Promise<SyncResult | undefined> {
  if (histories) return void (await readHistories(context, histories, deadline));
  if (cluster === undefined) return void (await tick(context, context.requestSync, deadline));
  await tendBacklog(context, cluster, deadline);
  const result = await syncCluster(context, cluster, deadline);
  const pollsUnfinished = await reviewPolls(context, cluster, deadline);
  if ((result === 'unfinished' || pollsUnfinished) && continued < MOST_CONTINUATIONS) {
    await context.requestSync({ cluster, continued: continued + 1 });
  }
  await countBacklog(context, cluster, deadline);
  return result;
}
