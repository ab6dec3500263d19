/**
 * Decides which poll an object should have. No I/O: the time is a parameter.
 *
 * A long poll is given only on proof. The object has to be covered, it has to have been Ready with live feeds for
 * `polls.after`, and its cluster's guard has to be present. Keeping a long poll takes less. If a feed falls silent at
 * 10:00, rounds of nudges stand in for the poll (`stand-in.ts`), and the poll is withdrawn only at 16:00, after
 * `polls.withdrawAfter`.
 */

import { HOUR } from '../clock.ts';
import { feedOf } from '../clouds/index.ts';
import { spreadInterval } from '../controllers/poll-interval.ts';
import { type Cover, type CoverFacts, coverOf, type StackState } from '../coverage/cover.ts';
import { meaningOf } from '../coverage/reasons.ts';
import { pauseOver } from '../delivery/pauses.ts';
import type { FindingOf } from '../evidence/findings.ts';
import { outageLength } from '../feeds/outage.ts';
import type { FeedStatus } from '../feeds/state.ts';
import { feedId } from '../model/feed.ts';
import { isSideEffectKey } from '../model/key.ts';
import { type GuardState, isUnreached } from '../model/lease.ts';
import { fitsKind } from '../model/target.ts';
import type { Cluster, Control } from '../table/control.ts';
import type { Entry } from '../table/inventory.ts';
import type { KindSync } from '../table/syncs.ts';
import type { Findings } from '../table/unannounced.ts';
import { isLeftOut, longPollOf } from './entries.ts';

/**
 * A kind is listed every hour. Once discovery has failed at that twice, its entries are too old to justify a long poll.
 */
export const UNSEEN_AFTER = 2 * HOUR;

/** All that the polls of one cluster depend on, apart from its kinds and objects. */
export interface PollSituation extends StackState {
  readonly feeds: ReadonlyMap<string, FeedStatus>;
  readonly cluster: Cluster;
  readonly control: Control;
  /** The cluster has had no good sync for `UNSEEN_AFTER`, so its entries and keys may be out of date. */
  readonly isOutOfSync: boolean;
  readonly guard: GuardState;
  /** The objects and kinds that the Lease names because nudges do not reach them. */
  readonly unreached: readonly string[];
  readonly findings: Findings;
  readonly findingOf: FindingOf;
  readonly now: number;
}

export interface DesiredPoll {
  /** The long poll that the object should have. Absent for none. */
  readonly interval?: number;
  /** Why it gets none, or why it stays as it is. */
  readonly reason?: string;
  /** When the wait for `polls.after` ends. */
  readonly from?: number;
}

const MEANINGS = new Map(
  Object.entries({
    'user-interval': 'someone else has set its poll interval',
    paused: 'it is paused, and changing its interval would wake its controller',
    creating: 'Crossplane is creating it',
    deleting: 'it is being deleted',
    'not-managed': 'its cluster does not have --manage-polls',
    'kind-not-chosen': 'polls.kinds leaves its kind out',
    unsupported: "its kind's CRD does not show that the provider honours a poll interval",
    'out-of-sync': 'its cluster has had no good sync for two hours',
    'kind-failing': 'its kind cannot be listed',
    unreached: 'nudges to it, or to many objects of its kind, are refused or keep failing',
    'not-ready': 'it is not Ready',
    settling: 'it has not been Ready, with live feeds, for polls.after yet',
    'standing-in': 'its feed is not live, and kubenudge makes up for that until polls.withdrawAfter has passed',
    'feed-flapping': 'its feed keeps failing, and has been out for polls.withdrawAfter in all',
    'no-guard': "its cluster's guard has not checked in within the hour",
    'awaiting-guard': "it qualifies, but its cluster's guard has yet to check in on a fresh Lease",
    shadow: 'it qualifies, but its cluster is in shadow mode',
  }),
);

/** Why an object has no long poll, as a clause. A stored reason that this version does not know is given as it is. */
export const meaningOfPollReason = (reason: string): string => MEANINGS.get(reason) ?? meaningOf(reason) ?? reason;

function coverFactsOf({ findingOf }: PollSituation, sync: KindSync, entry: Entry): CoverFacts {
  const { keys, ownCover, gap } = entry;
  return { keys, ownCover, gap, finding: findingOf(sync, entry) };
}

export const coverOfEntry = (situation: PollSituation, sync: KindSync, entry: Entry): Cover =>
  coverOf(coverFactsOf(situation, sync, entry), situation);

/**
 * Whether an object that is not covered would be if its feeds were live. A feed that only side effects lead to, and that
 * has never been heard, may be a vendor's. That is no outage, and does not count.
 */
export function lacksOnlyItsFeed(situation: PollSituation, sync: KindSync, entry: Entry): boolean {
  const { feeds, region } = situation;
  const own = entry.keys.filter((key) => !isSideEffectKey(key)).map((key) => feedId(feedOf(key, region)));
  const expected = feedIdsOf(situation, entry).filter((id) => feeds.has(id) || own.includes(id));
  const ifLive = new Map(expected.map((id) => [id, { state: 'live', liveSince: 0 } as const]));
  return coverOf(coverFactsOf(situation, sync, entry), { ...situation, feeds: ifLive }).covered;
}

export const feedIdsOf = ({ region }: PollSituation, { keys }: Entry): string[] =>
  keys.map((key) => feedId(feedOf(key, region)));

export const isOutTooLong = ({ config, feeds, cluster, now }: PollSituation, id: string): boolean =>
  outageLength(feeds.get(id), cluster.addedAt, now) >= config.polls.withdrawAfter;

/** Why no object of a kind gets a long poll, if there is a reason. */
export function obstacleOfKind(
  { cluster, config, isOutOfSync, now }: PollSituation,
  sync: KindSync,
): string | undefined {
  if (!cluster.managePolls) return 'not-managed';
  if (!fitsKind(config.polls.kinds, sync.kind)) return 'kind-not-chosen';
  if (isOutOfSync) return 'out-of-sync';
  if (sync.error !== undefined && now - (sync.cursor?.listedAt ?? 0) > UNSEEN_AFTER) return 'kind-failing';
  return sync.honoursPoll ? undefined : 'unsupported';
}

/**
 * Whether this stack may withdraw an object's long poll. Another stack may serve the objects that this one's settings
 * leave out, or the whole cluster while this one is in shadow mode. The annotation does not say which stack set it, so
 * in those cases a long poll is ours only if the entry holds a decision of ours.
 */
export const isOursToTakeBack = ({ shadow }: Cluster, entry: Entry): boolean =>
  entry.decided !== undefined || !(shadow || isLeftOut(entry));

/** Whether `kubenudge pause` holds the object's nudges back. */
export const isPausedByOperator = ({ control, now }: Pick<PollSituation, 'control' | 'now'>, entry: Entry): boolean =>
  pauseOver(control, { target: entry.target, account: entry.keys[0]?.account }, now) !== undefined;

function reasonToLeaveAlone(situation: PollSituation, entry: Entry): string | undefined {
  if (entry.poll !== undefined && longPollOf(entry) === undefined) return 'user-interval';
  if (isLeftOut(entry) && !entry.decided) return entry.reason;
  return isPausedByOperator(situation, entry) ? 'paused' : entry.frozen;
}

function desiredIfLive(situation: PollSituation, sync: KindSync, entry: Entry): DesiredPoll {
  const { config, now } = situation;
  const obstacle = obstacleOfKind(situation, sync);
  if (obstacle) return { reason: obstacle };
  if (isUnreached(situation.unreached, entry.target)) return { reason: 'unreached' };
  const cover = coverOfEntry(situation, sync, entry);
  const isGivenUp = feedIdsOf(situation, entry).some((id) => isOutTooLong(situation, id));
  if (!cover.covered) {
    // Taking every long poll back for a short outage would cost two wakes an object, and throttle a large account.
    const interval = longPollOf(entry);
    const isKept = interval && entry.readySince !== undefined && !isGivenUp && lacksOnlyItsFeed(situation, sync, entry);
    return isKept ? { interval, reason: 'standing-in' } : { reason: cover.reason };
  }
  if (isGivenUp) return { reason: 'feed-flapping' };
  if (entry.readySince === undefined) return { reason: 'not-ready' };
  // An object that still has its long poll does not wait again, since any gap that it had has been made up for.
  const from = Math.max(entry.readySince, cover.liveSince) + config.polls.after;
  if (now < from && longPollOf(entry) === undefined) return { reason: 'settling', from };
  return { interval: spreadInterval(config.polls.interval, entry.target) };
}

/** Only the guard can take a long poll back once the stack has died, so none is given unless the guard is present. */
function ifGuarded({ guard }: PollSituation, entry: Entry, desired: DesiredPoll): DesiredPoll {
  if (guard === 'present' || desired.interval === undefined) return desired;
  if (guard === 'missing') return { reason: 'no-guard' };
  const interval = longPollOf(entry);
  return interval === undefined ? { reason: 'awaiting-guard' } : { ...desired, interval };
}

export function desiredPollOf(situation: PollSituation, sync: KindSync, entry: Entry): DesiredPoll {
  const reason = reasonToLeaveAlone(situation, entry);
  if (reason) return { interval: longPollOf(entry), reason };
  const desired = desiredIfLive(situation, sync, entry);
  if (!situation.cluster.shadow) return ifGuarded(situation, entry, desired);
  const interval = isOursToTakeBack(situation.cluster, entry) ? undefined : longPollOf(entry);
  return { ...desired, interval, reason: desired.reason ?? 'shadow' };
}
