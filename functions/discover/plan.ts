/**
 * Decides when the stack starts a sweep or a round of standing in, and of what. No I/O: the time is a parameter.
 *
 * Both nudge targets that have had no event. A round bridges an outage while it lasts, and takes in only the objects
 * that would otherwise wait for a slow poll. A sweep follows the outage, and takes in every target of the feed. With
 * the default settings, and a feed whose history cannot be read:
 *
 *   10:00  The feed's last heartbeat is sent.
 *   10:17  The feed turns silent. A round starts, and then another every ten minutes.
 *   11:00  A heartbeat arrives, and `route` stores a request for a sweep.
 *   11:01  If the canaries are back too, one sweep serves this request and all others that are due.
 *
 * Where history is being read, it recovers the lost API calls. It lacks the notices that services send by themselves,
 * such as an instance's change of state. Rounds and sweeps then take in only those services (`WITH_NOTICES`), and the
 * request stays open until history has been read past the gap. If history fails first, the whole feed is swept.
 */

import { uniqBy } from 'es-toolkit';
import { someOf } from '../../shared/abridge.ts';
import { HOUR, MINUTE } from '../../shared/clock.ts';
import { servicesWithNotices } from '../../shared/clouds/index.ts';
import type { Config } from '../../shared/config/schema.ts';
import { accountedUntil, lostSince, needsLastRound, requestsFor, stoodInAt } from '../../shared/feeds/accounted.ts';
import { historyCover } from '../../shared/feeds/history.ts';
import { isOut } from '../../shared/feeds/outage.ts';
import { type FeedStatus, isInGap } from '../../shared/feeds/state.ts';
import { LIMITS } from '../../shared/limits.ts';
import { type FeedPart, feedId } from '../../shared/model/feed.ts';
import {
  type Sweep,
  type SweepFilter,
  type SweepRequest,
  type SweepState,
  type SweepTimes,
  WITH_NOTICES,
} from '../../shared/table/sweeps.ts';

/**
 * The least time between two automatic sweeps. The default is seven minutes, which is longer than a heartbeat's
 * interval. Feeds that recover together send their first heartbeats at different times, and this lets them share a
 * sweep.
 */
export const sweepSpacing = (silentAfter: number): number => Math.round(silentAfter * (7 / 17));

/** History is read more often during a gap. After a feed turns silent, it has this long to reach that pace. */
const HISTORY_SPEEDS_UP = 5 * MINUTE;

export interface SweepSituation extends SweepState {
  readonly config: Config;
  readonly feeds: readonly FeedStatus[];
  /** Whether any cluster outside shadow mode may have long polls, or a provider with a long flag. */
  readonly mayHave: { readonly longPolls: boolean; readonly longFlags: boolean };
  readonly now: number;
}

type Start = Pick<Sweep, 'reason' | 'filter' | 'from' | 'round'>;

export interface SweepPlan {
  readonly start?: Start;
  /** The requests that the new sweep serves. */
  readonly taken: readonly SweepRequest[];
  /** The requests to store in place of taken ones, where the sweep takes in only the services with notices. */
  readonly leftToHistory: readonly SweepRequest[];
  /** The requests that need no more sweeping, since history has been read past their gaps. */
  readonly recovered: readonly SweepRequest[];
  readonly times: SweepTimes;
}

const partOf = ({ account, region }: FeedStatus): FeedPart => ({ account, region });

function filterOf({ config }: SweepSituation, parts: readonly FeedPart[]): SweepFilter {
  const feeds = uniqBy(parts, (part) => `${feedId(part)}#${part.service}`);
  if (feeds.length > LIMITS.feeds) return {};
  const services = feeds.some(({ service }) => service === WITH_NOTICES) ? servicesWithNotices(config) : 'any';
  return services === 'any' ? { feeds } : { feeds, withNotices: [...services] };
}

/** Whether history is recovering the calls that a feed has lost since some time. */
function hasHistory({ config, requests, now }: SweepSituation, feed: FeedStatus, since: number): boolean {
  if (!feed.history) return false;
  const isNewGap = now - (feed.provenAt ?? 0) < config.timing.silentAfter + HISTORY_SPEEDS_UP;
  const { makesUp, routed } = historyCover(isNewGap ? { ...feed, state: 'live' } : feed, now, config.timing);
  // History was not read while the hub was down, so it may be behind until the sweep for the hub's gap is due.
  const isCatchingUp =
    feed.history.state === 'read' && requestsFor(feed, requests).some(({ of, notBefore }) => !of && now < notBefore);
  const reachesBack = routed !== undefined && routed.from <= since;
  return reachesBack && (makesUp || isCatchingUp) && servicesWithNotices(config) !== 'any';
}

/** The earliest time at which a feed may have lost an event that no sweep has made up for. */
const firstLoss = ({ requests }: SweepSituation, feed: FeedStatus): number =>
  Math.min(feed.provenAt ?? 0, ...requestsFor(feed, requests).flatMap((request) => lostSince(feed, request)));

/** The part of a feed that has to be nudged for its lost events. */
const lostPartOf = (situation: SweepSituation, feed: FeedStatus): FeedPart =>
  feed.history && hasHistory(situation, feed, firstLoss(situation, feed))
    ? { ...partOf(feed), service: WITH_NOTICES }
    : partOf(feed);

/**
 * Leaves out the requests whose gap is not stored. Say that the heartbeat of 10:10 overtakes that of 10:05 in the
 * queue. It finds a gap and requests a sweep, and the late heartbeat then closes the gap. Such a request is not
 * deleted, because a request whose gap is just about to be stored looks the same.
 */
function realRequests({ feeds, requests }: SweepSituation): SweepRequest[] {
  const byId = new Map(feeds.map((feed) => [feedId(feed), feed]));
  return requests.filter((request) => {
    const feed = request.of && byId.get(feedId(request.of));
    return !feed || lostSince(feed, request).length > 0;
  });
}

/** One sweep serves all that is due, and none starts before the last has ended. So sweeps cannot pile up. */
export function planSweep(situation: SweepSituation): SweepPlan {
  const { config, feeds, sweeps, times, now } = situation;
  const byId = new Map(feeds.map((feed) => [feedId(feed), feed]));
  const wholeFeedOf = ({ of }: SweepRequest) => (of && of.service === undefined ? byId.get(feedId(of)) : undefined);
  const requests: SweepRequest[] = [];
  const recovered: SweepRequest[] = [];
  for (const request of realRequests(situation)) {
    const feed = request.leftToHistory ? wholeFeedOf(request) : undefined;
    const since = feed ? firstLoss(situation, feed) : 0;
    const { routed } = feed ? historyCover(feed, now, config.timing) : {};
    if (routed && routed.from <= since && request.notBefore <= routed.until) recovered.push(request);
    else if (!(feed && hasHistory(situation, feed, since))) requests.push(request);
  }

  const wait: SweepPlan = { taken: [], leftToHistory: [], recovered, times };
  const isBusy = sweeps.some(({ automatic, round }) => automatic && !round);
  // The sweep after a gap of the hub takes in every feed, so all else waits for it.
  const ofHub = requests.find(({ of }) => of === undefined);
  if (isBusy || now < times.notBefore || (ofHub && now < ofHub.notBefore)) return wait;

  // A feed is swept only once its heartbeat and all its canaries are back. Until then, rounds stand in for it.
  const notBack = new Set(feeds.filter(isInGap).map(feedId));
  const taken = requests.filter(({ of, notBefore }) => notBefore <= now && !(of && notBack.has(feedId(of))));
  if (taken.length === 0) return wait;

  const requested = taken.flatMap(({ of }) => of ?? []);
  const heard = feeds.filter(({ state }) => state !== 'unheard');
  const returned = ofHub ? heard : taken.flatMap((request) => wholeFeedOf(request) ?? []);
  const lost = returned.map((feed) => ({ feed, part: lostPartOf(situation, feed) }));
  const parts = [
    ...taken.flatMap((each) => (wholeFeedOf(each) ? [] : (each.of ?? []))),
    ...lost.map(({ part }) => part),
  ];
  const swept = new Set(parts.map(feedId));
  const known = heard.filter((feed) => swept.has(feedId(feed))).map((feed) => accountedUntil(feed, situation));
  const reason = ofHub
    ? 'the hub was not running'
    : describe({
        returned: requested.filter(({ service }) => service === undefined),
        'had a write too large to report': requested.filter(({ service }) => service !== undefined),
      });
  return {
    start: { reason, filter: filterOf(situation, parts), from: Math.min(now, ...known.filter((time) => time > 0)) },
    taken,
    leftToHistory: lost
      .filter(({ part }) => part.service === WITH_NOTICES)
      .map(({ feed }) => ({ of: partOf(feed), from: firstLoss(situation, feed), notBefore: now, leftToHistory: true })),
    recovered,
    times: { ...times, notBefore: now + sweepSpacing(config.timing.silentAfter) },
  };
}

/** The feeds, or parts of them, whose changes reach no object with a long poll unless a round stands in. */
function exposedParts(situation: SweepSituation): FeedPart[] {
  const { config, feeds, mayHave, times, now } = situation;
  if (!mayHave.longPolls && !mayHave.longFlags) return [];
  const requests = realRequests(situation);
  const requested = new Set(requests.filter((each) => !each.leftToHistory).map(({ of }) => of && feedId(of)));
  const awaitsSweep = (feed: FeedStatus): boolean =>
    stoodInAt(feed, times, WITH_NOTICES) !== undefined && (requested.has(feedId(feed)) || requested.has(undefined));
  const putOff = requests.filter(({ notBefore }) => notBefore > now + config.polls.standInEvery);
  return [
    ...feeds
      .filter((feed) => isOut(feed) || awaitsSweep(feed) || needsLastRound(feed, times))
      .map((feed) => (needsLastRound(feed, times) ? partOf(feed) : lostPartOf(situation, feed))),
    ...putOff.flatMap(({ of }) => of ?? []),
  ];
}

/** A round that was held up a little does not shift the later ones. */
const nextAfter = (due: number, every: number, now: number): number => Math.max(due + every, now + every / 2);

/** A round starts as soon as there is something to stand in for, and then every `polls.standInEvery`. */
export function planRound(situation: SweepSituation): Pick<SweepPlan, 'start' | 'times'> {
  const { config, feeds, mayHave, sweeps, times, now } = situation;
  if (sweeps.some(({ round }) => round)) return { times };
  const exposed = exposedParts(situation);
  const inGap = feeds.filter(isInGap).map((feed) => lostPartOf(situation, feed));
  const hourlyAt = inGap.length > 0 ? (times.hourlyAt ?? now + HOUR) : undefined;
  const isHourly = hourlyAt !== undefined && hourlyAt <= now;
  const isWanted = exposed.length > 0 || mayHave.longFlags;
  if (!isWanted && !isHourly) return { times: { notBefore: times.notBefore, hourlyAt } };
  // The last round for a feed that has just turned live starts at once. If it waited, it would also nudge the objects
  // that get their long polls in the meantime.
  const roundAt = feeds.some((feed) => needsLastRound(feed, times)) ? now : (times.roundAt ?? now);
  if (now < roundAt && !isHourly) return { times: { ...times, hourlyAt } };

  const out = isHourly ? [...exposed, ...inGap] : exposed;
  // An hourly round's item holds two lists of feeds, which have to fit it together.
  const filter = isHourly && out.length + inGap.length > LIMITS.feeds ? {} : filterOf(situation, out);
  return {
    start: {
      reason: `standing in: ${describe({ 'may be losing events': filter.feeds ?? out }) || 'a provider has a long flag'}`,
      filter,
      round: { hourly: isHourly ? filterOf(situation, inGap) : undefined },
    },
    times: {
      ...times,
      roundAt: nextAfter(Math.min(roundAt, now), config.polls.standInEvery, now),
      hourlyAt: isHourly ? nextAfter(hourlyAt, HOUR, now) : hourlyAt,
    },
  };
}

/** For example, `111122223333/eu-west-1 and 2 more returned`. */
const describe = (partsByWhat: Readonly<Record<string, readonly FeedPart[]>>): string =>
  Object.entries(partsByWhat)
    .flatMap(([what, parts]) => (parts.length > 0 ? `${someOf(parts.map(feedId), 1)} ${what}` : []))
    .join('; ');
