/**
 * How a nudge's attempt changes when its work is put off. Each of these loops ends: `hold` is bounded by
 * timing.holdFor, `lookAgain` by the work's own `until`, and `retry` by timing.retryFor. Waiting for a budget or under
 * a pause counts towards none of these bounds.
 */

import { clamp } from 'es-toolkit';
import { MINUTE, SECOND } from '../clock.ts';
import type { Timing } from '../config/schema.ts';
import { isRefusal } from '../kubernetes/errors.ts';
import { type Attempt, type Nudge, newNudge, openedAt, type Result, readyAt, withAttempt } from '../model/nudge.ts';

const RETRY = { first: 2 * SECOND, longest: 5 * MINUTE };
const LOOK_AGAIN = { soonest: SECOND, latest: 30 * SECOND };

/** The longer something has taken, the longer it is likely to take. */
const lookAgainAt = (since: number, now: number): number =>
  now + Math.round(clamp((now - since) / 4, LOOK_AGAIN.soonest, LOOK_AGAIN.latest));

/** The object was read and must not be patched yet. */
export function hold(nudge: Nudge, now: number): Nudge {
  const { heldSince = now } = nudge.attempt;
  return withAttempt(nudge, { heldSince, notBefore: lookAgainAt(heldSince, now) });
}

/** The object was read, and its controller has not answered the earlier nudge yet. */
export const lookAgain = (nudge: Nudge, now: number): Nudge => newNudge(nudge, lookAgainAt(openedAt(nudge), now));

/** The nudge is to be patched as soon as its budgets have room. */
export const pace = (nudge: Nudge): Result => ({
  outcome: 'paced',
  next: withAttempt(nudge, { ...nudge.attempt, paced: true }),
});

/** The nudge waits until the pause with this key is over. */
export const park = (nudge: Nudge, parkedBy: string): Nudge => withAttempt(nudge, { ...nudge.attempt, parkedBy });

/**
 * The attempt as the drain hands it out at `now`. The starts of its hold and of its failures are moved on by the time
 * that it was paced or parked, so that this time does not count towards their bounds.
 */
export function afterWaiting(nudge: Nudge, now: number): Attempt {
  const { heldSince, failure, paced, parkedBy } = nudge.attempt;
  const waited = paced || parkedBy !== undefined ? now - readyAt(nudge) : 0;
  return {
    notBefore: now,
    heldSince: heldSince && heldSince + waited,
    failure: failure && { ...failure, since: failure.since + waited },
    paced,
  };
}

export interface Failure {
  readonly message: string;
  /** How long the server asked us to stay away. */
  readonly retryAfter?: number;
}

/**
 * An attempt failed. It backs off until it is time to give up, and the dead letter keeps the last failure for `redrive`
 * to show. `chance`, from 0 to 1, spreads the retries so that a backlog does not return all at once.
 */
export function retry(nudge: Nudge, cause: Failure, now: number, chance: number, { retryFor }: Timing): Result {
  const { message: reason, retryAfter = 0 } = cause;
  const { heldSince, failure: { since = now, count = 0 } = {} } = nudge.attempt;
  const failure = { since, count: count + 1, reason, ...(isRefusal(cause) && { refused: true }) };
  if (now - since > retryFor) return { outcome: 'dead-letter', reason, next: withAttempt(nudge, { failure }) };

  const backOff = Math.min(RETRY.first * 2 ** count, RETRY.longest) * (0.5 + chance / 2);
  const notBefore = now + Math.round(Math.min(retryAfter, RETRY.longest) + backOff);
  // The start of a hold is moved on, so that an outage does not use up the time for which the nudge may be held.
  const next = withAttempt(nudge, {
    failure,
    notBefore,
    heldSince: heldSince && heldSince + notBefore - readyAt(nudge),
  });
  return { outcome: 'retrying', reason, next };
}
