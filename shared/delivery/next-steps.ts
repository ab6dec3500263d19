/**
 * The work that a patch can call for. A follow-up is a second nudge, for a service whose reads lag its writes. A check
 * looks whether an operation in the cloud has ended, and nudges again if not. A confirmation looks for the controller's
 * answer.
 */
import { SECOND } from '../clock.ts';
import { traitsOf } from '../clouds/index.ts';
import type { Config } from '../config/schema.ts';
import { checkedAssertionOf } from '../controllers/assertions.ts';
import { GATE_TIMING, quietGeneration } from '../controllers/gate.ts';
import { profileFor } from '../controllers/profiles.ts';
import { isRetrying, statusDigestOf } from '../controllers/state.ts';
import { type Nudge, newNudge, type Work } from '../model/nudge.ts';
import { PURPOSES } from '../model/purposes.ts';
import type { KubeObject } from '../model/target.ts';
import { parseToken } from '../model/token.ts';

/**
 * An operator waits for an `awaited` confirmation. A `routine` one only watches whether the controller answers at all.
 */
const CONFIRM_AFTER = { awaited: SECOND, routine: 15 * SECOND };

/** The next steps of the patch that wrote `token`. `object` is as it was read before that patch. */
export function nextStepsOf(config: Config, nudge: Nudge, object: KubeObject, token: string): Nudge[] {
  const { timing } = config;
  const now = parseToken(token)?.writtenAt ?? nudge.due;
  const { awaited, recentChange, patches } = PURPOSES[nudge.purpose];
  const profile = profileFor(config, object);
  const base: Work = { ...nudge, class: nudge.class === 'bulk' ? 'bulk' : 'normal', changedAt: undefined };
  const alive = !object.metadata.deletionTimestamp;
  const steps: Nudge[] = [];

  if (alive && recentChange && traitsOf(nudge.service).readsLag) {
    const due = now + timing.followUp;
    steps.push(newNudge({ ...base, purpose: 'follow-up', due, earlier: { token, round: 0, until: due } }));
  }

  if (checkedAssertionOf(config, object)) {
    const last = patches === 'while-unsettled' ? nudge.earlier : undefined;
    const earlier = {
      token,
      round: last ? last.round + 1 : 0,
      until: last?.until ?? now + timing.checkFor,
      statusDigest: statusDigestOf(object),
    };
    const due = now + Math.min(timing.firstCheck * 2 ** earlier.round, timing.longestGap);
    steps.push(newNudge({ ...base, purpose: 'check', due, earlier }));
  }

  // A retrying controller restamps its objects whether or not it saw the nudge, so its answer would prove nothing.
  if (awaited || (alive && profile.gate && !isRetrying(profile, object))) {
    const wait = Math.min(awaited ? CONFIRM_AFTER.awaited : CONFIRM_AFTER.routine, timing.confirmWithin);
    const patience = awaited && profile.gate ? GATE_TIMING.operatorWaits : timing.confirmWithin;
    const earlier = {
      token,
      round: 0,
      until: now + Math.min(patience, timing.confirmWithin),
      ...(profile.gate && { quietGeneration: quietGeneration(profile, object, now, timing.clockMargin) }),
    };
    steps.push(newNudge({ ...base, purpose: 'confirm', earlier }, now + wait));
  }
  return steps;
}

/**
 * The next steps of a nudge that finds its work already done by `token`. Whoever wrote the token may have crashed
 * before it stored them, so they are added again. A follow-up is left out if the patch came late enough for the reads
 * to have caught up, and so is a confirmation that no operator waits for.
 */
export function stepsOwedBy(config: Config, nudge: Nudge, object: KubeObject, token: string): Nudge[] {
  const mayHaveLagged = (parseToken(token)?.writtenAt ?? 0) < nudge.due + config.timing.followUp;
  const isOwed = ({ purpose }: Nudge): boolean =>
    purpose === 'confirm' ? PURPOSES[nudge.purpose].awaited : purpose === 'check' || mayHaveLagged;
  return nextStepsOf(config, nudge, object, token).filter(isOwed);
}
