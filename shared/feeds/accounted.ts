/**
 * Works out the time up to which no change in a feed can still be waiting to be noticed. A change is accounted for once
 * its event was routed, history recovered it, or a sweep or a round queued its target (`functions/discover/plan.ts`).
 *
 * Say that a feed was last proven at 10:00, and the last round of standing in began at 10:27. It is then accounted for
 * until 10:27. The Lease goes by this time, so the guard takes over if rounds or sweeps stop while all else works. No
 * I/O.
 */
import { groupBy } from '../collections.ts';
import { type FeedPart, feedId } from '../model/feed.ts';
import {
  type SweepFilter,
  type SweepRequest,
  type SweepState,
  type SweepTimes,
  WITH_NOTICES,
} from '../table/sweeps.ts';
import { endOf } from './arrivals.ts';
import type { FeedStatus } from './state.ts';

/** Finds a feed's items in a list. Thousands of feeds may search a list of thousands, so each list is indexed once. */
function createIndex<T>(idOf: (each: T) => string): (list: readonly T[], id: string) => T[] {
  const indexes = new WeakMap<readonly T[], Map<string, T[]>>();
  return (list, id) => {
    const index = indexes.get(list) ?? groupBy(list, idOf);
    indexes.set(list, index);
    return index.get(id) ?? [];
  };
}

const HUB = 'hub';
const findParts = createIndex<FeedPart>(feedId);
const findRequests = createIndex<SweepRequest>(({ of }) => (of ? feedId(of) : HUB));

const partsOf = (feed: FeedStatus, { feeds }: SweepFilter): FeedPart[] =>
  feeds ? findParts(feeds, feedId(feed)) : [feed];

/** The requests for a sweep of the feed or of one of its services, and the request for a gap of the hub. */
export const requestsFor = (feed: FeedStatus, requests: readonly SweepRequest[]): SweepRequest[] => [
  ...findRequests(requests, feedId(feed)),
  ...findRequests(requests, HUB),
];

/**
 * When the last round of standing in began, if it took in the whole feed or the given `part`. A part is a service, or
 * `WITH_NOTICES`.
 */
export function stoodInAt(feed: FeedStatus, { stoodIn }: SweepTimes, part?: string): number | undefined {
  const parts = stoodIn ? partsOf(feed, stoodIn.filter) : [];
  return parts.some(({ service }) => service === undefined || service === part) ? stoodIn?.at : undefined;
}

/**
 * Whether a feed that has just turned live for the first time needs one more round. It has had no gap, so no sweep will
 * make up for the time between the last round and its first proof.
 */
export function needsLastRound(feed: FeedStatus, times: SweepTimes): boolean {
  const at = stoodInAt(feed, times);
  return at !== undefined && at < (feed.liveSince ?? 0) && feed.gaps.every((gap) => endOf(gap) < at);
}

/** The starts of the gaps that a request was made for. There are none if late signals have closed those gaps. */
export function lostSince(feed: FeedStatus, { of, from, notBefore }: SweepRequest): number[] {
  if (of?.service !== undefined) return [from ?? notBefore];
  const gaps = from === undefined ? feed.gaps.slice(-1) : feed.gaps.filter((gap) => endOf(gap) > from);
  return gaps.map((gap) => gap.from);
}

/**
 * The time up to which every change to an object with a long poll is accounted for, or 0 if nothing is known. Read the
 * feed before the state: a request is stored before the signal that ends its gap, so this order cannot miss both.
 */
export function accountedUntil(feed: FeedStatus, state: SweepState): number {
  const { sweeps, times } = state;
  const requests = requestsFor(feed, state.requests);
  const unfinished = sweeps.filter((each) => each.automatic && !each.round && partsOf(feed, each.filter).length > 0);
  // The sweep of one service may be put off for an hour, and rounds stand in for it meanwhile.
  const unseenSince = (request: SweepRequest): number[] =>
    lostSince(feed, request).map((from) => Math.max(from, stoodInAt(feed, times, request.of?.service) ?? 0));
  const untilFirstOf = (open: readonly SweepRequest[]): number =>
    Math.min(
      needsLastRound(feed, times) ? 0 : (feed.provenAt ?? 0),
      ...open.flatMap(unseenSince),
      ...unfinished.map(({ from, createdAt }) => from ?? createdAt),
    );
  const withoutHistory = Math.max(untilFirstOf(requests), stoodInAt(feed, times) ?? 0);

  // History can move that time on, if it has been read without a break from then. It has neither notices nor the
  // resources of an oversized write, so those still need their sweeps and rounds.
  const { since = Number.POSITIVE_INFINITY, routedUntil: calls = 0 } = feed.history ?? {};
  const unswept = requests.filter(({ leftToHistory }) => !leftToHistory);
  const notices = Math.max(untilFirstOf(unswept), stoodInAt(feed, times, WITH_NOTICES) ?? 0);
  const oversized = requests.filter(({ of }) => of?.service !== undefined).flatMap(unseenSince);
  return Math.max(withoutHistory, since <= withoutHistory ? Math.min(calls, notices, ...oversized) : 0);
}
