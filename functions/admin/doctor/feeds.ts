/** Whether events are arriving from everywhere that routes need them from. */

import { partition, sumBy } from 'es-toolkit';
import { partitionOf } from '../../../infra/regions.ts';
import { inlineCommand, type NamedStack } from '../../../shared/admin/commands.ts';
import { fixesByFeed } from '../../../shared/admin/fixes.ts';
import { type Check, timeView } from '../../../shared/admin/views.ts';
import type { Hub } from '../../../shared/clouds/cloud.ts';
import { cloudOfAccount, cloudOfFeed, HOME, hasHeartbeat } from '../../../shared/clouds/index.ts';
import type { Config } from '../../../shared/config/schema.ts';
import type { FeedOverview, RoutedFeed } from '../../../shared/feeds/routes.ts';
import { feedId } from '../../../shared/model/feed.ts';
import { fixOf } from '../lookup/feeds.ts';
import { failed, passed, skipped, someOf, warning } from './checks.ts';

const routes = (count: number): string => `${count.toLocaleString('en-US')} ${count === 1 ? 'route' : 'routes'}`;
const dependOn = (count: number): string => `${routes(count)} ${count === 1 ? 'depends' : 'depend'} on`;

/** The feeds from which a heartbeat has come at some time. */
const heardIn = ({ feeds }: FeedOverview): RoutedFeed[] =>
  feeds.filter((feed) => hasHeartbeat(feed) && feed.state !== 'unheard');

const adviceFor = (feed: RoutedFeed, hub: Hub) => ({ feed: feedId(feed), fix: fixOf(feed, hub) });

const fixesFor = (feeds: readonly RoutedFeed[], hub: Hub): string[] =>
  fixesByFeed(feeds.map((feed) => adviceFor(feed, hub)));

/** Azure sends no heartbeat, so only `checkFeeds` judges its subscriptions. */
export function checkHeartbeats(overview: FeedOverview, hub: Hub, config: Config): Check {
  const stage = 'heartbeats';
  const heard = heardIn(overview);
  const silent = heard
    .filter(({ state }) => state === 'silent')
    .map((feed) => ({
      ...adviceFor(feed, hub),
      place: `${feed.account} ${feed.region} since ${timeView(feed.heardAt ?? 0)}`,
    }));
  const unheard = config.accounts.flatMap((id) => {
    const feeds = cloudOfAccount(id)?.feeds;
    const isMissing = feeds?.canaries && !heard.some(({ account }) => account === id);
    return isMissing ? { feed: id, place: id, fix: feeds.fixUnheard(hub) } : [];
  });
  const missing = [...silent, ...unheard];
  if (missing.length > 0) {
    const places = missing.map(({ place }) => place);
    return failed(stage, `nothing has come from ${someOf(places)}`, fixesByFeed(missing).join(' '));
  }
  return heard.length > 0
    ? passed(stage, `arriving from all ${heard.length} known accounts and regions`)
    : failed(stage, 'none has arrived', 'a new stack needs five minutes; after that, see the rules and queues checks');
}

/** IAM, Route 53 and CloudFront report their changes in one region only, whichever regions an account works in. */
export function checkGlobalServices(overview: FeedOverview, hub: Hub): Check {
  const stage = 'global-services';
  const arriving = heardIn(overview).filter((feed) => feed.state !== 'silent' && cloudOfFeed(feed) === HOME);
  if (arriving.length === 0) return skipped(stage, 'no heartbeats are arriving');
  const heard = new Set(arriving.map(({ account, region }) => `${account} ${region}`));
  const needed = arriving.flatMap(({ account, region }) =>
    partitionOf(region).globalRegions.map((each) => `${account} ${each}`),
  );
  const missing = [...new Set(needed)].filter((place) => !heard.has(place));
  return missing.length > 0
    ? failed(
        stage,
        `changes to IAM, Route 53 and CloudFront are not forwarded from ${someOf(missing)}`,
        HOME.feeds.fixUnheard(hub),
      )
    : passed(stage, 'every account forwards the region where IAM, Route 53 and CloudFront report');
}

/** What keeps a feed's canaries from proving its rules. */
function describeCanaries({ canaryAt, quietRules, rulesDiffer, state }: RoutedFeed): string {
  if (canaryAt === undefined) return 'has never sent a canary';
  if (rulesDiffer && state !== 'no-calls') return "has rules that are not the hub's, and may be older or narrower";
  const through = quietRules ? ` through ${someOf(quietRules)}` : '';
  return state === 'no-calls'
    ? `has sent no canary${through} since ${timeView(canaryAt)}`
    : `has never sent a canary${through}`;
}

/** An unproven feed is only a warning here. `checkFeeds` fails if routes depend on it. */
export function checkCanaries(overview: FeedOverview, hub: Hub): Check {
  const stage = 'canaries';
  const arriving = heardIn(overview).filter(({ state }) => state !== 'silent');
  if (arriving.length === 0) return skipped(stage, 'no heartbeats are arriving');
  const faulty = arriving.filter(({ state, rulesDiffer }) => state !== 'live' || rulesDiffer);
  if (faulty.length === 0)
    return passed(stage, `they come through every rule of all ${arriving.length} accounts and regions that are heard`);
  const [stopped, doubtful] = partition(faulty, ({ state }) => state === 'no-calls');
  const faults = [...stopped, ...doubtful].map((feed) => `${feedId(feed)} ${describeCanaries(feed)}`);
  return (stopped.length > 0 ? failed : warning)(stage, someOf(faults, '; '), fixesFor(faulty, hub).join(' '));
}

function describeFault(feed: RoutedFeed): string {
  if (feed.heardAt === undefined) return 'has never been heard';
  if (feed.state === 'silent') return `has been silent since ${timeView(feed.heardAt)}`;
  return `${feed.state === 'unproven' ? 'is unproven: it ' : ''}${describeCanaries(feed)}`;
}

export function checkFeeds({ feeds, inUse, unplaced }: FeedOverview, hub: Hub, stack: NamedStack): Check {
  const stage = 'feeds';
  const needed = feeds.filter((feed) => feed.routes > 0);
  const broken = needed.filter(({ state }) => state !== 'live');
  const unknown = (count: number): string => `${routes(count)} of unknown account or region`;
  const faults = [
    ...broken.map((feed) => `${dependOn(feed.routes)} ${feedId(feed)}, which ${describeFault(feed)}`),
    ...(unplaced.unheard > 0 ? [`${unknown(unplaced.unheard)}, for which no possible feed has been heard`] : []),
    ...(unplaced.inGap > 0 ? [`${unknown(unplaced.inGap)} may depend on a feed that is in a gap`] : []),
    ...(unplaced.unproven > 0 ? [`${unknown(unplaced.unproven)} may depend on a feed that is unproven`] : []),
  ];
  const placeThem = `${inlineCommand(stack, 'routes', 'list')} shows them, and the \`providerConfigs\` setting gives objects their account`;
  if (faults.length > 0) {
    // A feed that no route names still needs its fix if a route of unknown account or region may depend on it.
    const suspects = inUse.filter((feed) => feed.routes === 0 && feed.state !== 'live');
    const ofUnplaced = unplaced.unheard > 0 ? [`For the routes of unknown account or region: ${placeThem}.`] : [];
    return failed(stage, someOf(faults, '; '), [...fixesFor([...broken, ...suspects], hub), ...ofUnplaced].join(' '));
  }
  if (unplaced.routes > 0)
    return warning(stage, `no feed can vouch for ${unknown(unplaced.routes)}; all others are on live feeds`, placeThem);
  if (needed.length === 0) return skipped(stage, 'there are no routes');
  return passed(stage, `${dependOn(sumBy(needed, (feed) => feed.routes))} live feeds, and none on any other`);
}
