/** How far the changes of a feed are accounted for. No I/O. */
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

/** Finds one feed's share of a list. Thousands of feeds may ask of a list as long, so each list is sorted out once. */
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

/** Those for the feed or one of its services, and that for a gap of the hub. */
export const requestsFor = (feed: FeedStatus, requests: readonly SweepRequest[]): SweepRequest[] => [
  ...findRequests(requests, feedId(feed)),
  ...findRequests(requests, HUB),
];

/** When the last round of standing in began, if it took in the whole feed, or at least one service or those with notices. */
export function stoodInAt(feed: FeedStatus, { stoodIn }: SweepTimes, part?: string): number | undefined {
  const parts = stoodIn ? partsOf(feed, stoodIn.filter) : [];
  return parts.some(({ service }) => service === undefined || service === part) ? stoodIn?.at : undefined;
}

/** A feed that turns live for the first time has had no gap, so no sweep covers the time since the last round. */
export function needsLastRound(feed: FeedStatus, times: SweepTimes): boolean {
  const at = stoodInAt(feed, times);
  return at !== undefined && at < (feed.liveSince ?? 0) && feed.gaps.every((gap) => endOf(gap) < at);
}

/** Since when one of its requests says that the feed has lost events. Late signals may have closed the gap that it was made for. */
export function lostSince(feed: FeedStatus, { of, from, notBefore }: SweepRequest): number[] {
  if (of?.service !== undefined) return [from ?? notBefore];
  const gaps = from === undefined ? feed.gaps.slice(-1) : feed.gaps.filter((gap) => endOf(gap) > from);
  return gaps.map((gap) => gap.from);
}

/**
 * The time up to which every change in a feed is known to have been routed, recovered, or queued by a sweep that has
 * finished. That holds for the objects with a long poll. It is 0 if nothing is known. Read the feed before the state.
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

  // History has the calls of an unbroken span. The services with notices still need their sweeps and rounds.
  const { since = Number.POSITIVE_INFINITY, routedUntil: calls = 0 } = feed.history ?? {};
  const unswept = requests.filter(({ leftToHistory }) => !leftToHistory);
  const notices = Math.max(untilFirstOf(unswept), stoodInAt(feed, times, WITH_NOTICES) ?? 0);
  const oversized = requests.filter(({ of }) => of?.service !== undefined).flatMap(unseenSince);
  return Math.max(withoutHistory, since <= withoutHistory ? Math.min(calls, notices, ...oversized) : 0);
}
