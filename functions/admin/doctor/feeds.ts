/** Whether events are arriving from everywhere that routes need them from. */

import { partition, sumBy, uniq } from 'es-toolkit';
import { partitionOf } from '../../../infra/regions.ts';
import { inlineCommand, type NamedStack } from '../../../shared/admin/commands.ts';
import { fixesByFeed } from '../../../shared/admin/fixes.ts';
import { type Check, timeView } from '../../../shared/admin/views.ts';
import { type Hub, isHubsOwn } from '../../../shared/clouds/cloud.ts';
import { cloudOfAccount, cloudOfFeed, HOME, hasHeartbeat } from '../../../shared/clouds/index.ts';
import type { FeedOverview, RoutedFeed } from '../../../shared/feeds/routes.ts';
import { feedId } from '../../../shared/model/feed.ts';
import { fixOf } from '../lookup/feeds.ts';
import { failed, passed, skipped, someOf, warning } from './checks.ts';
import { NEVER_HEARD, type StackAge, tooEarlyToTell } from './first-signals.ts';

/** What these checks have to know of the stack itself. */
export interface StackFacts extends NamedStack, StackAge {
  readonly hub: Hub;
  /** The `accounts` setting. */
  readonly accounts: readonly string[];
}

const routes = (count: number): string => `${count.toLocaleString('en-US')} ${count === 1 ? 'route' : 'routes'}`;
const dependOn = (count: number): string => `${routes(count)} ${count === 1 ? 'depends' : 'depend'} on`;

/** The feeds from which a heartbeat has come at some time. */
const heardIn = ({ feeds }: FeedOverview): RoutedFeed[] =>
  feeds.filter((feed) => hasHeartbeat(feed) && feed.state !== 'unheard');

const adviceFor = (feed: RoutedFeed, hub: Hub) => ({ feed: feedId(feed), fix: fixOf(feed, hub) });

const fixesFor = (feeds: readonly RoutedFeed[], hub: Hub): string[] =>
  fixesByFeed(feeds.map((feed) => adviceFor(feed, hub)));

/** The stack subscribes its own account and region. Any other is heard only once the operator has subscribed it. */
const stepsFor = (feeds: readonly RoutedFeed[], hub: Hub): string[] =>
  fixesFor(
    feeds.filter((feed) => feed.state === 'unheard' && !isHubsOwn(feed, hub)),
    hub,
  );

/** Azure sends no heartbeat, so only `checkFeeds` judges its subscriptions. */
export function checkHeartbeats(overview: FeedOverview, stack: StackFacts): Check {
  const stage = 'heartbeats';
  const { hub } = stack;
  const heard = heardIn(overview);
  const silent = heard
    .filter(({ state }) => state === 'silent')
    .map((feed) => ({
      ...adviceFor(feed, hub),
      state: feed.state,
      place: `${feed.account} ${feed.region} since ${timeView(feed.heardAt ?? 0)}`,
    }));
  const unheard = stack.accounts.flatMap((account) => {
    const feeds = cloudOfAccount(account)?.feeds;
    const isMissing = feeds?.canaries && !heard.some((feed) => feed.account === account);
    return isMissing ? { ...NEVER_HEARD, feed: account, place: account, fix: feeds.fixUnheard(hub, { account }) } : [];
  });
  const missing = [...silent, ...unheard];
  if (missing.length > 0) {
    const places = missing.map(({ place }) => place);
    const check = failed(stage, `nothing has come from ${someOf(places)}`, fixesByFeed(missing).join(' '));
    const steps = fixesByFeed(unheard.filter(({ feed }) => !isHubsOwn({ account: feed }, hub)));
    return tooEarlyToTell(check, missing, stack, steps) ?? check;
  }
  if (heard.length > 0) return passed(stage, `arriving from all ${heard.length} known accounts and regions`);
  const check = failed(stage, 'none has arrived', 'see the checks `rules` and `queues`');
  return tooEarlyToTell(check, [NEVER_HEARD], stack) ?? check;
}

/**
 * IAM, Route 53 and CloudFront report their changes in one region only, whichever regions an account works in.
 * `services` are those that routes lead from.
 */
export function checkGlobalServices(overview: FeedOverview, stack: StackFacts, services: readonly string[]): Check {
  const stage = 'global-services';
  const { hub } = stack;
  const arriving = heardIn(overview).filter((feed) => feed.state !== 'silent' && cloudOfFeed(feed) === HOME);
  if (arriving.length === 0) return skipped(stage, 'no heartbeats are arriving');
  const heard = new Set(arriving.map(feedId));
  const known = new Map(overview.feeds.map((feed) => [feedId(feed), feed]));
  const missing = uniq(arriving.map(({ account }) => account))
    .flatMap((account) => partitionOf(hub.region).globalRegions.map((region) => ({ account, region })))
    .filter((feed) => !heard.has(feedId(feed)))
    .map((feed): RoutedFeed => known.get(feedId(feed)) ?? { ...feed, ...NEVER_HEARD, routes: 0, gaps: [] });
  if (missing.length === 0)
    return passed(stage, 'every account forwards the region where IAM, Route 53 and CloudFront report');

  const notForwarded = (feeds: readonly RoutedFeed[]): string =>
    `changes to IAM, Route 53 and CloudFront are not forwarded from ${someOf(feeds.map(({ account, region }) => `${account} ${region}`))}`;
  const regionsInUse = services.map((service) => HOME.feeds.regionOfGlobal?.(service, hub.region));
  const wanted = missing.filter(({ region }) => regionsInUse.includes(region));
  if (wanted.length === 0) return skipped(stage, `no route needs them yet, but ${notForwarded(missing)}`);

  // A route of unknown account, such as a hosted zone's, may depend on the feed of any account.
  const needed = wanted.filter((feed) => feed.routes > 0 || overview.unplaced.routes > 0);
  if (needed.length === 0) {
    const detail = `${notForwarded(wanted)}, so an object that refers to one there, as a policy does to a role, is not covered`;
    return warning(stage, detail, fixesFor(wanted, hub).join(' '));
  }
  const check = failed(stage, notForwarded(needed), fixesFor(needed, hub).join(' '));
  return tooEarlyToTell(check, needed, stack, stepsFor(needed, hub)) ?? check;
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
export function checkCanaries(overview: FeedOverview, stack: StackFacts): Check {
  const stage = 'canaries';
  const arriving = heardIn(overview).filter(({ state }) => state !== 'silent');
  if (arriving.length === 0) return skipped(stage, 'no heartbeats are arriving');
  const faulty = arriving.filter(({ state, rulesDiffer }) => state !== 'live' || rulesDiffer);
  if (faulty.length === 0)
    return passed(stage, `they come through every rule of all ${arriving.length} accounts and regions that are heard`);
  const [stopped, doubtful] = partition(faulty, ({ state }) => state === 'no-calls');
  const faults = [...stopped, ...doubtful].map((feed) => `${feedId(feed)} ${describeCanaries(feed)}`);
  const check = (stopped.length > 0 ? failed : warning)(
    stage,
    someOf(faults, '; '),
    fixesFor(faulty, stack.hub).join(' '),
  );
  return tooEarlyToTell(check, faulty, stack) ?? check;
}

function describeFault(feed: RoutedFeed): string {
  if (feed.heardAt === undefined) return 'has never been heard';
  if (feed.state === 'silent') return `has been silent since ${timeView(feed.heardAt)}`;
  return `${feed.state === 'unproven' ? 'is unproven: it ' : ''}${describeCanaries(feed)}`;
}

export function checkFeeds({ feeds, inUse, unplaced }: FeedOverview, stack: StackFacts): Check {
  const stage = 'feeds';
  const { hub } = stack;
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
    const atFault = [...broken, ...suspects];
    const check = failed(stage, someOf(faults, '; '), [...fixesFor(atFault, hub), ...ofUnplaced].join(' '));
    const all = [...atFault, ...(unplaced.unheard > 0 ? [NEVER_HEARD] : [])];
    return tooEarlyToTell(check, all, stack, stepsFor(atFault, hub)) ?? check;
  }
  if (unplaced.routes > 0)
    return warning(stage, `no feed can vouch for ${unknown(unplaced.routes)}; all others are on live feeds`, placeThem);
  if (needed.length === 0) return skipped(stage, 'there are no routes');
  return passed(stage, `${dependOn(sumBy(needed, (feed) => feed.routes))} live feeds, and none on any other`);
}
