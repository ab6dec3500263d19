/**
 * Works out whether a cluster's guard is running. The guard calls nothing but its API server, so each renewal reads the
 * guard's last check-in from the Lease. That is stored in one item for each cluster, which reviews and grants go by.
 */

import { someOf } from '../abridge.ts';
import { HOUR, MINUTE } from '../clock.ts';
import { type GuardState, STALE_AFTER } from '../model/lease.ts';
import type { Nudge, Result } from '../model/nudge.ts';
import type { Ports } from '../runtime/ports.ts';
import type { Cluster } from '../table/control.ts';
import { type GuardRecord, putGuardRecord, readGuardRecord } from '../table/guards.ts';
import { interruptionAt } from './duration.ts';

const CHECK_IN_LASTS = HOUR;

/** A guard whose clock is further ahead than this may find a fresh Lease stale, and would undo every grant. */
const MOST_AHEAD = 30 * MINUTE;

/** Long polls are given only while the guard is `present`, and taken back while it is `missing`. Otherwise they stay. */
export const GUARD_MEANINGS: Readonly<Record<GuardState, string>> = {
  present: 'the guard has checked in within the hour',
  awaited: 'no renewal has seen the guard check in yet, so no new long polls are given',
  releasing: 'the Lease has lapsed, so the guard takes the long polls back',
  missing: 'no renewal has seen the guard check in within the hour, so long polls are withdrawn',
};

export const describeUnreached = (unreached: readonly string[]): string =>
  `nudges do not reach ${someOf(unreached, 3)}`;

export const needsGuard = ({ managePolls, shadow }: Cluster): boolean => managePolls === true && !shadow;

/** A stack that has only begun to watch a Lease gives its guard an hour, so that an upgrade withdraws nothing. */
export function guardStateOf(record: GuardRecord | undefined, now: number): GuardState {
  if (!record) return 'awaited';
  const { since, refused, renewed, checkIn, checkedInAt } = record;
  if (checkedInAt === undefined || now - checkedInAt > CHECK_IN_LASTS)
    return refused || now - since > CHECK_IN_LASTS ? 'missing' : 'awaited';
  const hasLapsed = !renewed || now - renewed.at > renewed.lasts;
  return checkIn?.releasing || refused || hasLapsed ? 'releasing' : 'present';
}

/** Whether a cluster's guard has checked in within the hour, and has no cause to take long polls back. */
export const isGuardPresent = async (
  { table, clock }: Pick<Ports, 'table' | 'clock'>,
  cluster: string,
): Promise<boolean> => guardStateOf(await readGuardRecord(table, cluster), clock.now()) === 'present';

/** The record once a renewal has ended. */
function afterRenewal(last: GuardRecord | undefined, renewal: Nudge, result: Result, now: number): GuardRecord {
  const { due, interval: lasts = STALE_AFTER } = renewal;
  const tried = { ...last, since: last?.since ?? now, triedFor: due };
  if (result.outcome !== 'sent')
    return { ...tried, error: result.reason, refused: result.lease?.refused || last?.refused };

  const interruption = interruptionAt(last, due, now);
  const { checkIn, unreached } = result.lease ?? {};
  const renewed = {
    ...tried,
    interruption,
    unreached,
    renewed: { at: due, lasts },
    error: undefined,
    refused: undefined,
  };
  if (!checkIn) return renewed;
  if (checkIn.at > now + MOST_AHEAD) {
    const error = `the guard's clock is ${Math.round((checkIn.at - now) / MINUTE)} minutes ahead of the stack's`;
    return { ...renewed, checkIn, checkedInAt: undefined, error };
  }
  if (checkIn.at === last?.checkIn?.at) return { ...renewed, checkIn };
  // The guard's clock may be wrong. But a new check-in must have been made between the last renewal and this one, so
  // its time is kept within those two.
  const earliest = last?.checkIn && checkIn.at > last.checkIn.at ? (last.renewed?.at ?? 0) : 0;
  return { ...renewed, checkIn, checkedInAt: Math.min(Math.max(checkIn.at, earliest), now) };
}

/** A renewal is no nudge of a controller, so it is left out of the nudges' records, metrics and alarms. */
export async function recordRenewal({ table, clock, telemetry }: Ports, renewal: Nudge, result: Result): Promise<void> {
  const { cluster } = renewal.target;
  const record = afterRenewal(await readGuardRecord(table, cluster), renewal, result, clock.now());
  await putGuardRecord(table, cluster, record);
  if (record.error) telemetry.log('warn', 'renewal', { cluster, reason: record.error });
}
