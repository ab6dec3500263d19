import type { Hub } from '../../../shared/clouds/cloud.ts';
import { cloudOfFeed } from '../../../shared/clouds/index.ts';
import type { FeedStatus } from '../../../shared/feeds/state.ts';

/** What to do about a feed, if anything is wrong with it. `doctor`, `status` and `report` all give this advice. */
export function fixOf(feed: FeedStatus, hub: Hub): string | undefined {
  if (feed.state === 'live' && !feed.rulesDiffer) return undefined;
  const { fixUnheard, fixSilent, canaries } = cloudOfFeed(feed).feeds;
  if (feed.state === 'unheard') return fixUnheard(hub, feed);
  return feed.state === 'silent' || !canaries ? fixSilent : canaries.fixFor(feed, hub);
}
