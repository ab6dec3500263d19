/**
 * Works out the state of a feed, which is the events of one account and region. A quiet feed looks just like a broken
 * one, so a feed sends two sorts of signal every five minutes.
 *
 * - The heartbeat is a scheduled event. It shows that forwarding works, but it bypasses CloudTrail.
 * - A canary is a real API call that only one of the sender's rules passes, so it stops when the trail or that rule
 *   does. It names all of the sender's rules, so the hub needs no list of them, and has a digest of what they pass. A
 *   canary is a proof if that digest shows that the sender forwards all that the hub needs.
 *
 *   unheard    No heartbeat has ever come.
 *   unproven   Heartbeats come, but some rule has no recent proof.
 *   live       Heartbeats come, and every rule has a recent proof.
 *   no-calls   Heartbeats come, but the canary of some rule has stopped.
 *   silent     The heartbeats have stopped.
 *
 * A feed without heartbeats, such as an Azure subscription, is live while any events come. The state follows from the
 * stored signals (`record.ts`) and the time alone, so nothing has to run for a feed to turn silent.
 */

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
  /** When the last canary came through the rule that has been quiet longest. Absent if the feed has never sent one. */
  readonly canaryAt?: number;
  /** The sender's rules through which no canary has come lately, or ever. */
  readonly quietRules?: readonly string[];
  /** Set if its last canary came from rules that may lack some of the hub's. */
  readonly rulesDiffer?: true;
  /**
   * Since when it has been live with no gap, neither its own nor the hub's. Absent unless it is live and the hub runs.
   */
  readonly liveSince?: number;
  /** The last time by which it had sent both a heartbeat and a proof for every rule. Absent if it never has. */
  readonly provenAt?: number;
  /** Its own gaps and the hub's in the last seven days, oldest first. Those that overlap are joined. */
  readonly gaps: readonly Gap[];
  /** Absent if its history has never been tried. `historyCover` says what it can be relied on for. */
  readonly history?: FeedHistory;
  /** Since when `route` has written receipts for this feed. History cannot tell whether an earlier call was lost. */
  readonly receiptsSince?: number;
}

/** All that has arrived from one feed, and the hub's own ticks. */
export interface Signals {
  readonly heard: Arrivals;
  readonly canaries: readonly CanaryArrivals[];
  readonly ticks?: Arrivals;
}

/** The canaries of all the rules that this canary names. A rule that has passed none yet gives `undefined`. */
const siblingsOf = (canary: CanaryArrivals, all: readonly CanaryArrivals[]): (CanaryArrivals | undefined)[] =>
  canary.rules?.map((rule) => all.find((each) => each.rule === rule)) ?? [canary];

/**
 * Since when every rule of the sender has been proven, or undefined if one is not proven now. A proof lasts for
 * `silentAfter` even if the rules change meanwhile. A deployment does not change the hub's functions and the rules at
 * the same moment, and that must not cost every object its long poll.
 */
function provenSince(canaries: readonly CanaryArrivals[], now: number, silentAfter: number): number | undefined {
  const sinceOf = (canary: CanaryArrivals | undefined): number =>
    canary?.proof && !isOverdue(canary.proof, now, silentAfter) ? canary.proof.since : Number.POSITIVE_INFINITY;
  const since = Math.min(...canaries.map((canary) => Math.max(...siblingsOf(canary, canaries).map(sinceOf))));
  return Number.isFinite(since) ? since : undefined;
}

export function statusOf(feed: Feed, signals: Signals, now: number, silentAfter: number): FeedStatus {
  const { heard, canaries, ticks } = signals;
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

/** None while history is turned off, since what is stored is then out of date. */
export const readCurrentHistories = async ({ table, config }: FeedAccess): Promise<FeedHistory[]> =>
  config.timing.historyEvery > 0 ? readHistories(table) : [];

/** Every feed that has ever been heard, by its `feedId`. It takes four queries and one read, and no route is read. */
export async function readFeeds(
  access: FeedAccess,
  currentHistories = readCurrentHistories(access),
): Promise<Map<string, FeedStatus>> {
  const { table, clock, config } = access;
  const [heartbeats, events, canaries, ticks, histories] = await Promise.all([
    readSignals(table, 'heartbeat'),
    readSignals(table, 'event'),
    readCanaries(table),
    readTicks(table),
    currentHistories,
  ]);
  const now = clock.now();
  const canariesOf = groupBy(canaries, feedId);
  const historyOf = new Map(histories.map((history) => [feedId(history), history]));
  return new Map(
    [...heartbeats, ...events].map((heard) => {
      const id = feedId(heard);
      const signals = { heard, canaries: canariesOf.get(id) ?? [], ticks };
      const status = statusOf(heard, signals, now, config.timing.silentAfter);
      return [id, { ...status, history: historyOf.get(id), receiptsSince: heard.receiptsSince }];
    }),
  );
}
