/**
 * Decides what a nudge does with its object, which has just been read. It does no I/O, and the time is a parameter.
 *
 * A controller can answer a nudge in two ways. A Crossplane provider may echo the token in the object's status. ACK
 * only stamps a condition with a new time, and sees the nudge only if a feature gate is on. See shared/controllers.
 */

import { SECOND } from '../clock.ts';
import type { Config } from '../config/schema.ts';
import { assertionFor, unsettledBy } from '../controllers/assertions.ts';
import { GATE_TIMING, quietFrom, restampOf } from '../controllers/gate.ts';
import { frozenBy, POLL_ANNOTATION, parseOwnPoll, pollSetBy, readySinceOf } from '../controllers/poll-interval.ts';
import { type Profile, profileFor } from '../controllers/profiles.ts';
import {
  type Answer,
  annotationOf,
  answerOf,
  inCreateWindow,
  isRetrying,
  pausedBy,
  statusDigestOf,
} from '../controllers/state.ts';
import { isExcluded } from '../matching/identify.ts';
import { changesPoll, type EarlierNudge, type Nudge, readyAt } from '../model/nudge.ts';
import type { NudgeOutcome } from '../model/outcomes.ts';
import { PURPOSES } from '../model/purposes.ts';
import type { KubeObject } from '../model/target.ts';
import { parseToken, type Token } from '../model/token.ts';

/** How long a kind that has never echoed gets to do so for the first time. */
const FIRST_ECHO_WITHIN = 3 * SECOND;

export type Decision =
  | { readonly action: 'send' }
  | { readonly action: 'hold'; readonly reason: string }
  /** A check or confirmation reads the object again later. `silent` says that the object has never shown an answer. */
  | { readonly action: 'wait'; readonly silent?: boolean; readonly notBefore?: number }
  | { readonly action: 'end'; readonly outcome: NudgeOutcome; readonly reason?: string };

interface Situation {
  readonly config: Config;
  readonly nudge: Nudge;
  readonly object: KubeObject;
  readonly profile: Profile;
  readonly now: number;
}

const end = (outcome: NudgeOutcome, reason?: string): Decision => ({ action: 'end', outcome, reason });

const sentAtOf = ({ token }: EarlierNudge): number => parseToken(token)?.writtenAt ?? 0;

export function decide(config: Config, nudge: Nudge, object: KubeObject, now: number): Decision {
  const profile = profileFor(config, object);
  const situation = { config, nudge, object, profile, now };
  if (nudge.target.uid !== undefined && nudge.target.uid !== object.metadata.uid) return end('recreated');
  if (changesPoll(nudge)) return decideOnPoll(situation, nudge.interval);
  if (isExcluded(config, object)) return end('excluded');
  const pause = pausedBy(profile, object);
  if (pause) return end('paused', pause);
  if (isServed(situation)) return end('already-sent');
  return (
    (nudge.earlier && afterEarlierNudge(situation, nudge.earlier)) ?? reasonToHold(situation) ?? { action: 'send' }
  );
}

/**
 * Exclusion stops only a grant. An object that has been excluded since it got its long poll must still lose that poll.
 */
function decideOnPoll({ config, nudge, object, now }: Situation, interval: number | undefined): Decision {
  if (pollSetBy(object) === 'user') return end('superseded', 'someone else has set its poll interval');
  if (parseOwnPoll(annotationOf(object, POLL_ANNOTATION)) === interval) return end('already-sent');
  const unfit = interval !== undefined && (isExcluded(config, object) || readySinceOf(object) === undefined);
  const frozen = frozenBy(config, object);
  const reason = frozen ? `it is ${frozen}` : unfit && 'it no longer qualifies for a long poll';
  // The work is held and not ended, because the obstacle may pass before discovery sees it, and nothing would then ask
  // for the change again. If discovery does see it, the review calls the work off.
  if (reason) return isHeldTooLong(config, nudge, now) ? end('expired', reason) : { action: 'hold', reason };
  return { action: 'send' };
}

const isHeldTooLong = ({ timing }: Config, { attempt }: Nudge, now: number): boolean =>
  now - (attempt.heldSince ?? now) >= timing.holdFor;

/**
 * Whether the object's token shows that the work is done: this very nudge wrote it, or it was written at least a clock
 * margin after this nudge was due. That is what makes a nudge harmless if it comes twice.
 */
function isServed({ config, nudge, object, profile, now }: Situation): boolean {
  const { clockMargin } = config.timing;
  const current = annotationOf(object, profile.annotation);
  const token = current === nudge.earlier?.token ? undefined : parseToken(current);
  const { patches, awaited } = PURPOSES[nudge.purpose];
  if (!token || patches === 'never' || token.writtenAt > now + clockMargin) return false;
  const isOwn = token.due === Math.round(nudge.due) && token.cause === nudge.cause;
  // A stand-in's next turn is counted from this turn. A patch from long before this turn would leave too long a gap.
  const due = nudge.purpose === 'stand-in' ? Math.max(nudge.due, readyAt(nudge)) : nudge.due;
  return isOwn || (!nudge.earlier && !awaited && token.writtenAt >= due + clockMargin);
}

const isOfSameNudge = (a: Token, b: Token | undefined): boolean => a.due === b?.due && a.cause === b.cause;

/** Ends or puts off work that depends on an earlier nudge. Undefined means that the object has to be nudged again. */
function afterEarlierNudge(situation: Situation, earlier: EarlierNudge): Decision | undefined {
  const { config, nudge, object, profile, now } = situation;
  const { patches } = PURPOSES[nudge.purpose];
  const current = annotationOf(object, profile.annotation);
  if (current !== earlier.token) {
    const ours = sentAtOf(earlier);
    const other = parseToken(current);
    const replaced = (other?.writtenAt ?? 0) >= ours;
    // Another token has replaced ours. A confirmation goes on if that token is newer, since an answer to it answers
    // ours too. A check or follow-up ends, since a newer nudge brings its own. It goes on only where the token brings
    // none: if someone else wrote it, or a stray copy of our own nudge did.
    const hasNoChecks = !other || isOfSameNudge(other, parseToken(earlier.token));
    const goesOn = patches === 'never' ? replaced : current !== undefined && hasNoChecks;
    if (!goesOn) return end('superseded');
  }

  const answer = answerOf(profile, object, config.timing.clockMargin);
  // A check that was waiting only for its budgets was ready in time, so it is not late.
  const late = now >= earlier.until && !nudge.attempt.paced;
  if (patches === 'never')
    return profile.gate ? confirmBehindGate(situation, earlier, late) : confirm(situation, earlier, answer, late);
  if (patches === 'always') return undefined;

  // Until the controller has looked, the status is from before the change and proves nothing.
  if (answer === 'pending') return late ? end('expired', 'the controller has not looked') : { action: 'wait' };
  const reason = unsettled(situation);
  if (reason) return late ? end('expired', reason) : undefined;
  return answer === 'confirmed' ? end('settled') : settleWithoutAnswer(situation, earlier);
}

/**
 * Ends a check of an object that looks settled, where the controller gives no answer. The only sign that it has
 * reconciled is then a status that has changed since the nudge. A reconcile that finds nothing new leaves no sign, so
 * the object is read again at doubling gaps for a while. After that, discovery notices if it turns unsettled.
 */
function settleWithoutAnswer({ config, object, now }: Situation, earlier: EarlierNudge): Decision {
  if (earlier.statusDigest !== undefined && earlier.statusDigest !== statusDigestOf(object)) return end('settled');
  const sentAt = sentAtOf(earlier);
  const deadline = sentAt + config.timing.confirmWithin;
  if (now >= deadline) return end('unconfirmable', 'its status shows no operation, and no sign of a look');
  return { action: 'wait', notBefore: Math.min(now + Math.max(now - sentAt, SECOND), deadline) };
}

function confirm({ nudge, profile, now }: Situation, earlier: EarlierNudge, answer: Answer, late: boolean): Decision {
  if (answer === 'confirmed' || answer === 'unconfirmable') return end(answer);
  const silent = answer === 'silent';
  const unexpected = silent && profile.mayNeverEcho && !nudge.kindAnswers;
  if (unexpected && (late || now >= sentAtOf(earlier) + FIRST_ECHO_WITHIN))
    return end('unconfirmable', 'it was sent, but this kind has never been seen to report a nudge');
  return late ? end('unanswered') : { action: 'wait', silent };
}

function confirmBehindGate({ config, object, profile }: Situation, earlier: EarlierNudge, late: boolean): Decision {
  const restamp = restampOf(profile, object, { ...earlier, writtenAt: sentAtOf(earlier) }, config.timing.clockMargin);
  const needsGate = `${profile.name} ignores annotations unless its ${profile.gate} feature gate is on`;
  switch (restamp.is) {
    case 'answer':
      return end('confirmed');
    case 'doubtful':
      return end('unconfirmable', `${profile.name} reconciled it, perhaps for a reason of its own: ${restamp.why}`);
    case 'absent':
      return late ? end('unanswered', needsGate) : { action: 'wait' };
  }
}

function reasonToHold(situation: Situation): Decision | undefined {
  const { config, nudge, object, profile, now } = situation;
  const overdue = isHeldTooLong(config, nudge, now);
  if (inCreateWindow(object)) {
    const reason = 'Crossplane has not recorded the result of its create call';
    return overdue ? end('expired', reason) : { action: 'hold', reason };
  }
  if (awaitsQuiet(situation)) return { action: 'hold', reason: 'it has just been reconciled' };
  // An unsettled object needs no nudge while its controller is retrying by itself, unless an operator is waiting.
  const reason = isRetrying(profile, object) && !PURPOSES[nudge.purpose].awaited && !overdue && unsettled(situation);
  return reason ? { action: 'hold', reason } : undefined;
}

/**
 * A new stamp counts as an answer only if the object was quiet before the nudge. So an operator's nudge waits a few
 * seconds for that quiet. A stamp that comes during the wait does not prolong it.
 */
function awaitsQuiet({ config, nudge, object, profile, now }: Situation): boolean {
  if (!profile.gate || !PURPOSES[nudge.purpose].awaited) return false;
  const { clockMargin } = config.timing;
  const from = quietFrom(profile, object, clockMargin);
  return from !== undefined && now < from && from <= nudge.due + GATE_TIMING.quietAfter + clockMargin;
}

/**
 * Why the object is unsettled, if it is. One that is being deleted never counts as unsettled: it will never settle, and
 * the nudge may be what lets its deletion finish.
 */
function unsettled({ config, object }: Situation): string | undefined {
  const assert = assertionFor(config, object);
  return assert && !object.metadata.deletionTimestamp ? unsettledBy(assert, object) : undefined;
}
