/** Whether events are arriving from everywhere that routes need them from. */

import { sumBy, uniq, uniqBy } from 'es-toolkit';
import { partitionOf } from '../../../infra/regions.ts';
import { type Check, timeView } from '../../../shared/admin/views.ts';
import { cloudOfAccount, cloudOfFeed, HOME, hasHeartbeat } from '../../../shared/clouds/index.ts';
import type { Config } from '../../../shared/config/schema.ts';
import type { FeedOverview, RoutedFeed } from '../../../shared/feeds/routes.ts';
import { feedId } from '../../../shared/model/feed.ts';
import { failed, passed, skipped, someOf, warning } from './checks.ts';

const routes = (count: number): string => `${count.toLocaleString('en-US')} ${count === 1 ? 'route' : 'routes'}`;
const dependOn = (count: number): string => `${routes(count)} ${count === 1 ? 'depends' : 'depend'} on`;

/** The feeds from which a heartbeat has come at some time. */
const heardIn = ({ feeds }: FeedOverview): RoutedFeed[] =>
  feeds.filter((feed) => hasHeartbeat(feed) && feed.state !== 'unheard');

export function checkHeartbeats(overview: FeedOverview, config: Config): Check {
  const stage = 'heartbeats';
  const heard = heardIn(overview);
  const accounts = new Set(heard.map(({ account }) => account));
  const silent = [
    ...heard
      .filter(({ state }) => state === 'silent')
      .map((feed) => ({
        cloud: cloudOfFeed(feed),
        place: `${feed.account} ${feed.region} since ${timeView(feed.heardAt ?? 0)}`,
      })),
    ...config.accounts.filter((id) => !accounts.has(id)).map((id) => ({ cloud: cloudOfAccount(id), place: id })),
  ].filter(({ cloud }) => cloud?.feeds.canaries);
  const places = silent.map(({ place }) => place);
  const fixes = uniq(silent.map(({ cloud }) => cloud?.feeds.fixUnheard)).join('; ');
  if (silent.length > 0) return failed(stage, `nothing has come from ${someOf(places)}`, fixes);
  return heard.length > 0
    ? passed(stage, `arriving from all ${heard.length} known accounts and regions`)
    : failed(stage, 'none has arrived', 'a new stack needs five minutes; after that, see the rules and queues checks');
}

/** IAM, Route 53 and CloudFront report their changes in one region only, whichever regions an account works in. */
export function checkGlobalServices(overview: FeedOverview): Check {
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
        HOME.feeds.fixUnheard,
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

function fixFor(feed: RoutedFeed): string {
  const { fixUnheard, fixSilent, canaries } = cloudOfFeed(feed).feeds;
  if (feed.state === 'unheard') return fixUnheard;
  return feed.state === 'silent' || !canaries ? fixSilent : canaries.fixFor(feed);
}

/** The fix for the first of each cloud's feeds. */
const fixesFor = (feeds: readonly RoutedFeed[]): string => uniqBy(feeds, cloudOfFeed).map(fixFor).join('; ');

/** An unproven feed is only a warning here. `checkFeeds` fails if routes depend on it. */
export function checkCanaries(overview: FeedOverview): Check {
  const stage = 'canaries';
  const arriving = heardIn(overview).filter(({ state }) => state !== 'silent');
  if (arriving.length === 0) return skipped(stage, 'no heartbeats are arriving');
  const stopped = arriving.filter(({ state }) => state === 'no-calls');
  const faulty = stopped[0] ? stopped : arriving.filter(({ state, rulesDiffer }) => state !== 'live' || rulesDiffer);
  if (!faulty[0])
    return passed(stage, `they come through every rule of all ${arriving.length} accounts and regions that are heard`);
  const faults = faulty.map((feed) => `${feedId(feed)} ${describeCanaries(feed)}`);
  return (stopped[0] ? failed : warning)(stage, someOf(faults, '; '), fixesFor(faulty));
}

function describeFault(feed: RoutedFeed): string {
  if (feed.heardAt === undefined) return 'has never been heard';
  if (feed.state === 'silent') return `has been silent since ${timeView(feed.heardAt)}`;
  return `${feed.state === 'unproven' ? 'is unproven: it ' : ''}${describeCanaries(feed)}`;
}

export function checkFeeds({ feeds, unplaced }: FeedOverview): Check {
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
  if (faults.length > 0) return failed(stage, someOf(faults, '; '), fixesFor(broken) || HOME.feeds.fixUnheard);
  if (unplaced.routes > 0) {
    const fix = '`kubenudge routes list` shows them; the `providerConfigs` setting gives objects their account';
    return warning(stage, `no feed can vouch for ${unknown(unplaced.routes)}; all others are on live feeds`, fix);
  }
  if (needed.length === 0) return skipped(stage, 'there are no routes');
  return passed(stage, `${dependOn(sumBy(needed, (feed) => feed.routes))} live feeds, and none on any other`);
}
