/**
 * What a controller behind a feature gate (ACK) shows of a nudge. It does not echo the token. It stamps a condition
 * whenever it reconciles, which it also does after a creation, a restart, a retry or a spec edit, with the gate on or
 * off. So a new stamp is an answer only if nothing else explains it.
 */
import { MINUTE, SECOND } from '../clock.ts';
import { valueAt } from '../json.ts';
import type { KubeObject } from '../model/target.ts';
import type { Profile } from './profiles.ts';
import { conditionOf, isSynced, mayFollow, stampOf } from './state.ts';

export const GATE_TIMING = {
  /** One reconcile often leads straight to another, so an object is quiet only this long after its stamp. */
  quietAfter: 5 * SECOND,
  /** A later stamp could as well come from a resync or a restart. */
  answerWithin: 10 * SECOND,
  /** How long an operator waits to be told that no stamp came. It is well within `nudge --wait`'s default timeout. */
  operatorWaits: MINUTE,
};

const generationOf = ({ metadata }: KubeObject): number => metadata.generation ?? 0;

/** When the object becomes quiet: its controller has no reason of its own to look at it. Undefined while it has work to do. */
export function quietFrom(profile: Profile, object: KubeObject, clockMargin: number): number | undefined {
  const observed = valueAt(conditionOf(object, profile.syncedCondition), 'observedGeneration') ?? generationOf(object);
  const stamp = stampOf(profile, object);
  const done = isSynced(profile, object) && observed === generationOf(object) && !object.metadata.deletionTimestamp;
  return done && stamp !== undefined ? stamp + GATE_TIMING.quietAfter + clockMargin : undefined;
}

/** The generation of an object that is quiet now. `restampOf` needs it from just before the nudge. */
export function quietGeneration(
  profile: Profile,
  object: KubeObject,
  now: number,
  clockMargin: number,
): number | undefined {
  return now >= (quietFrom(profile, object, clockMargin) ?? Number.POSITIVE_INFINITY)
    ? generationOf(object)
    : undefined;
}

export type Restamp =
  | { readonly is: 'absent' | 'answer' }
  /** The controller has reconciled the object, perhaps not because of the nudge. */
  | { readonly is: 'doubtful'; readonly why: string };

export function restampOf(
  profile: Profile,
  object: KubeObject,
  nudge: { readonly writtenAt: number; readonly quietGeneration?: number },
  clockMargin: number,
): Restamp {
  const stamp = stampOf(profile, object);
  if (stamp === undefined || !mayFollow(stamp, nudge.writtenAt, clockMargin)) return { is: 'absent' };
  if (nudge.quietGeneration === undefined) return { is: 'doubtful', why: 'the object was not quiet and synced before' };
  if (nudge.quietGeneration !== generationOf(object)) return { is: 'doubtful', why: 'the spec changed meanwhile' };
  const late = stamp > nudge.writtenAt + GATE_TIMING.answerWithin + clockMargin;
  return late ? { is: 'doubtful', why: 'it did so late' } : { is: 'answer' };
}
