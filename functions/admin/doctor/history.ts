/** Whether a lost event can be recovered in each feed that routes depend on. */

import { fixesByFeed } from '../../../shared/admin/fixes.ts';
import { type Check, timeView } from '../../../shared/admin/views.ts';
import type { Hub } from '../../../shared/clouds/cloud.ts';
import { cloudOfFeed } from '../../../shared/clouds/index.ts';
import type { Timing } from '../../../shared/config/schema.ts';
import { type HistoryStanding, standingOf } from '../../../shared/feeds/history.ts';
import type { FeedOverview, RoutedFeed } from '../../../shared/feeds/routes.ts';
import { feedId } from '../../../shared/model/feed.ts';
import { passed, skipped, someOf, warning } from './checks.ts';

const SEE_MANUAL = 'see docs/operating.md#history';

/** Undefined if nothing is wrong. */
function faultOf({ history }: RoutedFeed, standing: HistoryStanding | undefined): string | undefined {
  if (standing === 'no-role') return 'has no role that lets the hub read it';
  if (standing === 'too-busy') return 'is too busy to follow';
  if (standing === 'failing') return `cannot be read (${history?.error})`;
  const cursor = history?.routedUntil ?? history?.since ?? 0;
  return standing === 'behind' ? `has been read only up to ${timeView(cursor)}` : undefined;
}

/** It only warns, since a feed without history still has its sweeps. */
export function checkHistory({ inUse }: FeedOverview, hub: Hub, now: number, timing: Timing): Check {
  const stage = 'history';
  if (timing.historyEvery === 0) return skipped(stage, 'timing.historyEvery turns it off');
  const kept = inUse.filter((feed) => cloudOfFeed(feed).feeds.history);
  if (kept.length === 0) return skipped(stage, 'no route depends on a feed that has a history');
  const faulty = kept.flatMap((feed) => {
    const fault = faultOf(feed, standingOf(feed, now, timing));
    const fix = feed.history?.state === 'no-role' ? cloudOfFeed(feed).feeds.history?.fixNoRole(hub, feed) : undefined;
    return fault ? { feed: feedId(feed), fault, fix: fix ?? SEE_MANUAL } : [];
  });
  if (faulty.length > 0) {
    const faults = faulty.map(({ feed, fault }) => `${feed} ${fault}`);
    const detail = `${someOf(faults, '; ')}. Only sweeps make up for lost events there`;
    return warning(stage, detail, fixesByFeed(faulty).join(' '));
  }
  const untried = kept.filter(({ history }) => !history).map(feedId);
  if (untried.length > 0) return skipped(stage, `the first read of ${someOf(untried)} is still to come`);
  return passed(stage, `it is read in all ${kept.length} accounts and regions that routes depend on`);
}
