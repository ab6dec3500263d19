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

/** With no account, the target may be in the paused one, so it is covered too. */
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
 * The pause that holds a nudge back. A confirmation only reads, so none holds it. Nor does any hold a renewal of the
 * Lease, or the guard would wake all that the pause is there to keep quiet.
 */
export const pauseHolding = (control: Pick<Control, 'pauses'>, nudge: Nudge, now: number): Pause | undefined =>
  PURPOSES[nudge.purpose].patches === 'never' ? undefined : pauseOver(control, nudge, now);

/** A pause that gets other exceptions gets another key, so that what it had parked is looked at again. */
export const pauseKeyOf = ({ scope }: Pause): string => digest(describeScope(scope));
