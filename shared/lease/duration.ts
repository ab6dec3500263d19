/**
 * How long a renewal keeps the guard from releasing. No I/O.
 *
 * Say that an event is lost at 10:00, history would be read that far at 10:30, and the stack dies at 10:29. A Lease of 45
 * minutes would leave the change waiting until after 11:14. So a Lease ends in time for the oldest change that the stack
 * may not have acted on yet.
 */

import { HOUR, MINUTE } from '../clock.ts';
import type { Config } from '../config/schema.ts';
import { accountedUntil } from '../feeds/accounted.ts';
import type { FeedStatus } from '../feeds/state.ts';
import { cursorOf } from '../history/plan.ts';
import { LEASE_PERIOD, STALE_AFTER } from '../model/lease.ts';
import type { GuardRecord } from '../table/guards.ts';
import type { SweepState } from '../table/sweeps.ts';

/**
 * No change may wait for over an hour because of a long poll. This is that hour, less the wait for the guard's next run
 * and a minute for its pod to start.
 */
const LONGEST_WAIT = HOUR - LEASE_PERIOD - MINUTE;

/**
 * The least that a healthy stack's Lease has left. If settings such as `timing.historyEvery` make the stack slower, the
 * Lease is lengthened beyond the hour, since the guard would otherwise release the polls of a stack that works.
 */
const HEADROOM = 20 * MINUTE;

/** Renewals that are further apart than this were interrupted. */
const LATE = LEASE_PERIOD + 2 * MINUTE;

/** After an interruption, it takes this long until failed messages have been delivered again and nudges retried. */
const RECOVERY = 7 * MINUTE;

/** A history that is this long overdue no longer shortens the Lease, or a throttled read would cost every long poll. */
const PATIENCE = 10 * MINUTE;

/** A first renewal lasts at least this long, since the stack has yet to stand in for feeds that it knows nothing of. */
const FIRST_LASTS = 15 * MINUTE;

export interface Knowledge {
  readonly config: Config;
  /** When the sync began that the renewal follows. */
  readonly syncedAt: number;
  readonly record?: GuardRecord;
  /** The feeds that the cluster's long polls depend on. */
  readonly feeds: readonly FeedStatus[];
  readonly sweeps: SweepState;
  /** Since when a nudge has been failing whose object the renewal does not name. */
  readonly failingSince?: number;
}

/**
 * The break in the renewals that still counts at this sync, if any. Either this renewal ends the break, or the break
 * ended less than `RECOVERY` ago. A change from its start may then still be waiting, so the Lease is counted from
 * there.
 */
export function interruptionAt(record: GuardRecord | undefined, syncedAt: number, now = syncedAt) {
  if (!record?.renewed) return undefined;
  const { renewed, interruption } = record;
  const isUnrecovered = (at: number): boolean => interruption !== undefined && at < interruption.until + RECOVERY;
  if (syncedAt - renewed.at <= LATE) return isUnrecovered(syncedAt) ? interruption : undefined;
  return { from: interruption && isUnrecovered(renewed.at) ? interruption.from : renewed.at, until: now };
}

/** The time up to which no change in a feed can be waiting for its history to be read. */
function recoveredUntil({ history }: FeedStatus, { config, syncedAt }: Knowledge, isRecovering: boolean): number {
  const { historyEvery, historyLag } = config.timing;
  const cursor = cursorOf(history);
  if (cursor === undefined || historyEvery === 0) return syncedAt;
  const mayGoOn = isRecovering || syncedAt - cursor < historyLag + historyEvery + PATIENCE;
  return mayGoOn && history?.state !== 'no-role' ? cursor : syncedAt;
}

function longestWaitOf({ timing, polls }: Config): number {
  const usualWaits = [
    timing.historyEvery && timing.historyLag + timing.historyEvery,
    timing.silentAfter,
    polls.standInEvery,
  ];
  return Math.max(LONGEST_WAIT, ...usualWaits.map((wait) => wait + HEADROOM));
}

/**
 * The `leaseDurationSeconds` of a renewal, in milliseconds. The oldest change that may be waiting is the earliest of a
 * history's cursor, the time until which a feed is accounted for, a nudge's first failure, and the start of a recent
 * break in the renewals. A renewal never makes the Lease end sooner than the last one did.
 */
export function leaseDurationOf(knowledge: Knowledge): number {
  const { config, syncedAt, record, feeds, sweeps, failingSince = syncedAt } = knowledge;
  const interruption = interruptionAt(record, syncedAt);
  const oldest = feeds.reduce(
    (time, feed) => Math.min(time, accountedUntil(feed, sweeps), recoveredUntil(feed, knowledge, !!interruption)),
    Math.min(interruption?.from ?? syncedAt, failingSince),
  );
  const promised = record?.renewed ? record.renewed.at + record.renewed.lasts : syncedAt + FIRST_LASTS;
  const endsAt = Math.max(oldest + longestWaitOf(config), promised, syncedAt);
  return Math.min(endsAt - syncedAt, STALE_AFTER);
}
