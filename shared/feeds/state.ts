/** A feed's state and its gaps follow from when its signals were sent. Nothing has to run for a feed to turn silent. */

import { maxBy, minBy } from 'es-toolkit';
import type { Clock } from '../clock.ts';
import { hasHeartbeat } from '../clouds/index.ts';
import { groupBy } from '../collections.ts';
import type { Config } from '../config/schema.ts';
import { type Feed, type FeedState, feedId, type Gap } from '../model/feed.ts';
import { type FeedHistory, readHistories } from '../table/history.ts';
import { type Arrivals, type CanaryArrivals, readCanaries, readSignals, readTicks } from '../table/signals.ts';
import type { Table } from '../table/table.ts';
import { endOf, GAP_HISTORY, gapsOf, hubSilentAfter, isOverdue, joinOverlapping } from './arrivals.ts';

export interface FeedAccess {
  readonly table: Table;
  readonly clock: Clock;
  readonly config: Config;
}

export interface FeedStatus extends Feed {
  readonly state: FeedState;
  /** The last heartbeat, or the last event of a feed that has no heartbeat. */
  readonly heardAt?: number;
  /** The first of those. */
  readonly firstAt?: number;
  /** The last canary of the rule that has been quiet longest. Absent if the feed has never sent one. */
  readonly canaryAt?: number;
  /** The sender's rules through which no canary has come lately, or ever. */
  readonly quietRules?: readonly string[];
  /** Set if its last canary came from rules that may lack some of the hub's. */
  readonly rulesDiffer?: true;
  /** Since when it has been proven and had no gap, counting the hub's. Absent unless it is live and the hub runs. */
  readonly liveSince?: number;
  /** The last time at which all its signals were still arriving and proved it. Absent if they never have. */
  readonly provenAt?: number;
  /** Its own gaps and the hub's in the last seven days, oldest first. Those that overlap are joined. */
  readonly gaps: readonly Gap[];
  /** Absent if its history has never been tried. `historyCover` says what it can be relied on for. */
  readonly history?: FeedHistory;
  /** No call from before this time can be told to be lost. */
  readonly receiptsSince?: number;
}

/** All that has arrived from one feed, and the hub's own ticks. */
export interface Evidence {
  readonly heard: Arrivals;
  readonly canaries: readonly CanaryArrivals[];
  readonly ticks?: Arrivals;
}

/** What has come through each of the rules that a canary's sender has. A rule may have passed nothing yet. */
const siblingsOf = (canary: CanaryArrivals, all: readonly CanaryArrivals[]): (CanaryArrivals | undefined)[] =>
  canary.rules?.map((rule) => all.find((each) => each.rule === rule)) ?? [canary];

/**
 * Since when every rule of the sender has been proven, if it is now. A proof lasts for `silentAfter` even once the
 * rules change. A deployment does not change the hub's functions and its rules at the same moment, and must not cost
 * every object its long poll.
 */
function provenSince(canaries: readonly CanaryArrivals[], now: number, silentAfter: number): number | undefined {
  const sinceOf = (canary: CanaryArrivals | undefined): number =>
    canary?.proof && !isOverdue(canary.proof, now, silentAfter) ? canary.proof.since : Number.POSITIVE_INFINITY;
  const since = Math.min(...canaries.map((canary) => Math.max(...siblingsOf(canary, canaries).map(sinceOf))));
  return Number.isFinite(since) ? since : undefined;
}

export function statusOf(feed: Feed, evidence: Evidence, now: number, silentAfter: number): FeedStatus {
  const { heard, canaries, ticks } = evidence;
  const firstAt = heard.firstAt ?? heard.at;
  // The latest canary says which rules the sender has now. Nothing more is expected through any other.
  const latest = maxBy(canaries, ({ at }) => at);
  const expected = latest ? siblingsOf(latest, canaries).filter((canary) => canary !== undefined) : [];
  const arriving = expected.filter((canary) => !isOverdue(canary, now, silentAfter));
  const proven = hasHeartbeat(feed) ? provenSince(canaries, now, silentAfter) : firstAt;

  function stateOf(): FeedState {
    if (isOverdue(heard, now, silentAfter)) return 'silent';
    if (arriving.length < expected.length) return 'no-calls';
    return proven === undefined ? 'unproven' : 'live';
  }

  const gaps = joinOverlapping([
    ...gapsOf(heard, now, silentAfter),
    ...canaries.flatMap((each) => (expected.includes(each) ? gapsOf(each, now, silentAfter) : (each.gaps ?? []))),
    ...gapsOf(ticks, now, hubSilentAfter(silentAfter)).filter((gap) => endOf(gap) > firstAt),
  ]);
  const liveSince = Math.max(firstAt, proven ?? Number.POSITIVE_INFINITY, ...gaps.map(endOf));
  const proofs = canaries.map((canary) =>
    Math.min(...siblingsOf(canary, canaries).map((each) => each?.proof?.at ?? 0)),
  );
  const provenAt = Math.min(heard.at, ...(hasHeartbeat(feed) ? [Math.max(0, ...proofs)] : []));
  const quietRules = latest?.rules?.filter((rule) => !arriving.some((canary) => canary.rule === rule)) ?? [];
  return {
    account: feed.account,
    region: feed.region,
    state: stateOf(),
    heardAt: heard.at,
    firstAt,
    canaryAt: minBy(expected, ({ at }) => at)?.at,
    ...(quietRules.length > 0 && { quietRules }),
    ...(latest && latest.proof?.at !== latest.at && { rulesDiffer: true }),
    liveSince: Number.isFinite(liveSince) ? liveSince : undefined,
    provenAt: provenAt > 0 ? provenAt : undefined,
    gaps: gaps.filter((gap) => now - endOf(gap) < GAP_HISTORY),
  };
}

/** Whether a signal that used to arrive from a feed has stopped. */
export const isInGap = ({ state }: FeedStatus): boolean => state === 'silent' || state === 'no-calls';

/** Every feed that has ever been heard, by its `feedId`. It takes four queries and one read, and no route is read. */
export async function readFeeds({ table, clock, config }: FeedAccess): Promise<Map<string, FeedStatus>> {
  const [heartbeats, events, canaries, ticks, histories] = await Promise.all([
    readSignals(table, 'heartbeat'),
    readSignals(table, 'event'),
    readCanaries(table),
    readTicks(table),
    config.timing.historyEvery > 0 ? readHistories(table) : [],
  ]);
  const now = clock.now();
  const canariesOf = groupBy(canaries, feedId);
  const historyOf = new Map(histories.map((history) => [feedId(history), history]));
  return new Map(
    [...heartbeats, ...events].map((heard) => {
      const id = feedId(heard);
      const evidence = { heard, canaries: canariesOf.get(id) ?? [], ticks };
      const status = statusOf(heard, evidence, now, config.timing.silentAfter);
      return [id, { ...status, history: historyOf.get(id), receiptsSince: heard.receiptsSince }];
    }),
  );
}
