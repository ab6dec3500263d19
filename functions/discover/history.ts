/**
 * The tick orders the reads of history that are due. Other invocations carry them out, so that a slow read cannot hold
 * up the tick.
 */
import { chunk } from 'es-toolkit';
import type { Deadline } from '../../shared/clock.ts';
import { cloudOfFeed } from '../../shared/clouds/index.ts';
import type { RequestSync } from '../../shared/discovery/request.ts';
import { messageOf } from '../../shared/errors.ts';
import type { RoutedFeed } from '../../shared/feeds/routes.ts';
import { orderFor } from '../../shared/history/plan.ts';
import { type HistoryContext, readFeedHistory } from '../../shared/history/read.ts';
import { LIMITS } from '../../shared/limits.ts';
import { createAccountFilter } from '../../shared/matching/accounts.ts';
import { feedId } from '../../shared/model/feed.ts';
import type { HistoryOrder } from '../../shared/model/history.ts';
import type { Ports } from '../../shared/runtime/ports.ts';

/** The milliseconds between the starts of two reads in one invocation, which keep all of them under STS's rate limit. */
const STAGGER = 50;

/** `feeds` are those that routes depend on. If too many are due, those that have waited longest go first. */
export async function orderHistories(
  { clock, config, telemetry }: Ports,
  requestSync: RequestSync,
  feeds: readonly RoutedFeed[],
): Promise<void> {
  if (config.timing.historyEvery === 0) return;
  const refuseAccount = createAccountFilter(config);
  const now = clock.now();
  const orders = feeds
    .filter((feed) => cloudOfFeed(feed).feeds.history && !refuseAccount(feed.account))
    .sort((a, b) => (a.history?.triedAt ?? 0) - (b.history?.triedAt ?? 0))
    .flatMap((feed) => orderFor(feed, now, config.timing) ?? [])
    .slice(0, LIMITS.historiesPerTick);
  const requests = chunk(orders, LIMITS.historiesPerInvocation).map((histories) =>
    requestSync({ histories }).catch((error: unknown) =>
      telemetry.log('error', 'history left for the next tick', { feeds: histories.length, error: messageOf(error) }),
    ),
  );
  await Promise.all(requests);
}

/** The feeds are read side by side, so that one which hangs or is throttled holds up no other. */
export async function readHistories(
  context: HistoryContext,
  orders: readonly HistoryOrder[],
  deadline: Deadline,
): Promise<void> {
  const { clock, telemetry } = context;
  const reads = orders.map(async (order, index) => {
    await clock.sleep(index * STAGGER);
    await readFeedHistory(context, order, deadline).catch((error: unknown) =>
      telemetry.log('error', 'history left for the next tick', { feed: feedId(order), error: messageOf(error) }),
    );
  });
  await Promise.all(reads);
}
