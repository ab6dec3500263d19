/** What an operator's pause covers. The backlog keeps what it holds back under the pause's key, and skips that key. */
import { digest } from '../digest.ts';
import { fitsGlob } from '../glob.ts';
import type { Nudge } from '../model/nudge.ts';
import { PURPOSES } from '../model/purposes.ts';
import { type KindRef, kindId } from '../model/target.ts';
import { type Control, describeScope, hasLapsed, type Pause, type PauseScope } from '../table/control.ts';

/** A pause may name a kind with its group or without. */
export const coversKind = (pattern: string, kind: KindRef): boolean =>
  fitsGlob(pattern, kindId(kind)) || fitsGlob(pattern, kind.kind);

/** A target and the account of its resource, as a nudge has them. */
export type Pausable = Pick<Nudge, 'target' | 'account'>;

/** A target whose account is unknown may be in the paused account, so the pause covers it too. */
export const pauseCovers = (scope: PauseScope, { target, account }: Pausable): boolean =>
  (scope.name === undefined || scope.name === target.name) &&
  (scope.namespace === undefined || scope.namespace === target.namespace) &&
  (scope.cluster === undefined || scope.cluster === target.cluster) &&
  (scope.account === undefined || account === undefined || scope.account === account) &&
  (scope.kind === undefined || coversKind(scope.kind, target)) &&
  !scope.exceptKinds?.some((pattern) => coversKind(pattern, target));

/** The pause that covers a target now, if any. Whatever would wake a controller has to ask this first. */
export const pauseOver = ({ pauses }: Pick<Control, 'pauses'>, subject: Pausable, now: number): Pause | undefined =>
  pauses.find((pause) => !hasLapsed(pause, now) && pauseCovers(pause.scope, subject));

/**
 * The pause that holds a nudge back, if any. A confirmation is never held, since it only reads. Nor is a renewal of the
 * Lease: if the Lease lapsed, the guard would wake every object that the pause is meant to keep quiet.
 */
export const pauseHolding = (control: Pick<Control, 'pauses'>, nudge: Nudge, now: number): Pause | undefined =>
  PURPOSES[nudge.purpose].patches === 'never' ? undefined : pauseOver(control, nudge, now);

/** The key includes the pause's exceptions. When they change, what was parked under the old key is looked at again. */
export const pauseKeyOf = ({ scope }: Pause): string => digest(describeScope(scope));
