/**
 * Finds the objects that show an operation in the cloud which no check may be following. A provider that was held back
 * can record `modifying` after the check has ended, and a poll can come upon an operation that no event reported. Either
 * object would show that state until its next poll. So it gets one catch-up nudge, whose checks follow it to the end.
 */

import type { Config } from '../config/schema.ts';
import { checkedAssertionOf, unsettledBy } from '../controllers/assertions.ts';
import { profileFor } from '../controllers/profiles.ts';
import { annotationOf, pausedBy } from '../controllers/state.ts';
import { digest } from '../digest.ts';
import { CATCH_UP } from '../model/nudge.ts';
import type { Settling } from '../model/scan.ts';
import type { KubeObject } from '../model/target.ts';
import { parseToken } from '../model/token.ts';
import type { Comparison } from './diff.ts';

/** Undefined for an object that no check would follow. */
export function settlingOf(config: Config, object: KubeObject): Settling | undefined {
  const profile = profileFor(config, object);
  const assert = checkedAssertionOf(config, object);
  if (!assert || pausedBy(profile, object)) return undefined;
  if (!unsettledBy(assert, object)) return { settled: true };
  const cause = parseToken(annotationOf(object, profile.annotation))?.cause ?? CATCH_UP;
  return { settled: false, ...(cause !== CATCH_UP && { wokenFor: digest(cause) }) };
}

const isUnsettled = ({ after }: Comparison): boolean => after?.settling?.settled === false && after.keys.length > 0;

/**
 * Whether discovery has already queued a nudge for the operation that the object shows. If something else has woken the
 * object since, that operation may have ended and another begun. Discovery's own nudges never count, so there is no loop.
 */
function isFollowed({ target, before, after }: Comparison): boolean {
  const wokenFor = after?.settling?.wokenFor;
  if (!before?.followed || before.target.uid !== target.uid) return false;
  return wokenFor === undefined || wokenFor === before.settling?.wokenFor;
}

/**
 * Whether to queue a catch-up for an unsettled object. A watch reports only what has just been written, so the
 * operation is new. A listing also shows objects that were unsettled before kubenudge was installed, and an install
 * sends no nudges. So after a listing, the stored entry has to show that the object was settled or followed before.
 */
export function needsCheck(compared: Comparison, seenBy: 'watch' | 'listing'): boolean {
  const { before } = compared;
  const isNews = seenBy === 'watch' || before?.settling?.settled === true || before?.followed === true;
  return isUnsettled(compared) && !isFollowed(compared) && isNews;
}

/** Sets `followed` on the new entry if a nudge for its operation is `queued` now, or was queued earlier. */
export function withFollowed(compared: Comparison, queued: boolean): Comparison {
  const followed = isUnsettled(compared) && (queued || isFollowed(compared));
  return followed && compared.after ? { ...compared, after: { ...compared.after, followed } } : compared;
}
