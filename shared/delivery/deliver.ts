/**
 * One attempt at a nudge: read the object, decide, get room in the budgets, and patch. The `nudge` function and workers
 * both run this. It changes no row and writes no record: the hub passes its result to `conclude` for that.
 */

import type { Clock } from '../clock.ts';
import type { Config } from '../config/schema.ts';
import { grantPatch, withdrawalPatch } from '../controllers/poll-interval.ts';
import { profileFor } from '../controllers/profiles.ts';
import { annotationOf, answerField, GUARDING_ANNOTATIONS, isSynced } from '../controllers/state.ts';
import type { AnnotationPatch, ClusterApi } from '../kubernetes/api.ts';
import { ClusterError, isFault } from '../kubernetes/errors.ts';
import { renewLease } from '../lease/renew.ts';
import { changesPoll, type Nudge, newNudge, type Result } from '../model/nudge.ts';
import { type KubeObject, ownerOf } from '../model/target.ts';
import { formatToken } from '../model/token.ts';
import { type Breaker, isOutage } from './breaker.ts';
import { hasLapsedPermit } from './budgets.ts';
import { decide } from './decide.ts';
import { nextStepsOf, stepsOwedBy } from './next-steps.ts';
import { hold, lookAgain, pace, retry } from './transitions.ts';
import type { FindServedVersion } from './versions.ts';

/** How often an object that changed under the patch is read again, before the nudge backs off as for any failure. */
const CONFLICT_RETRIES = 3;

/** What delivery needs of its surroundings. */
export interface Delivery {
  readonly config: Config;
  readonly clock: Clock;
  readonly api: ClusterApi;
  readonly breaker: Breaker;
  readonly findServedVersion: FindServedVersion;
  readonly shadow: boolean;
  /** Charges the nudge to its budgets, if they have room now. A worker cannot reach them, so it always says no. */
  charge(nudge: Nudge): Promise<boolean>;
}

/** What one attempt keeps while it reads again after a conflict, so that it is charged once. */
interface AttemptState {
  nudge: Nudge;
  isCharged: boolean;
  conflicts: number;
}

/** A fault of the cluster is returned as a result. It rejects only for other faults, such as one of our own table. */
export async function deliver(delivery: Delivery, nudge: Nudge): Promise<Result> {
  const { clock, config } = delivery;
  if (nudge.purpose === 'renewal') return renewLease(delivery.api, clock, nudge);
  // A permit is judged now and not after the read, or a cluster that reads slowly would miss every one.
  const isCharged = nudge.permitUntil !== undefined && !hasLapsedPermit(nudge, clock.now());
  const state: AttemptState = { nudge, isCharged, conflicts: 0 };

  for (; ; state.conflicts++) {
    try {
      const object = await read(delivery, state);
      return { ...(await act(delivery, state, object)), synced: isSynced(profileFor(config, object), object) };
    } catch (error) {
      if (!(error instanceof ClusterError)) throw error;
      if (error.fault === 'gone') return { outcome: 'gone' };
      // If the object was recreated under the patch, the next read finds that out, or follows it for a manual route.
      if (state.conflicts < CONFLICT_RETRIES && isFault(error, 'conflict', 'recreated')) continue;
      return { ...retry(state.nudge, error, clock.now(), clock.random(), config.timing), unreachable: isOutage(error) };
    }
  }
}

async function read({ api, breaker, findServedVersion }: Delivery, state: AttemptState): Promise<KubeObject> {
  const { target } = state.nudge;
  try {
    return await breaker.guard(target, () => api.get(target));
  } catch (error) {
    const served = isFault(error, 'not-served') ? await findServedVersion(api, target) : undefined;
    if (!served || served.apiVersion === target.apiVersion) throw error;
    state.nudge = { ...state.nudge, target: served };
    return breaker.guard(served, () => api.get(served));
  }
}

async function act(delivery: Delivery, state: AttemptState, object: KubeObject): Promise<Result> {
  const { config, clock } = delivery;
  const { nudge } = state;
  const now = clock.now();
  const decision = decide(config, nudge, object, now);
  switch (decision.action) {
    case 'end': {
      const { outcome, reason } = decision;
      const token = annotationOf(object, profileFor(config, object).annotation);
      const isServed = outcome === 'already-sent' && !changesPoll(nudge) && token !== undefined;
      return { outcome, reason, steps: isServed ? stepsOwedBy(config, nudge, object, token) : undefined };
    }
    case 'hold':
      return { outcome: 'held', reason: decision.reason, next: hold(nudge, now) };
    case 'wait':
      if (decision.silent && !(await canAnswer(delivery, nudge, object)))
        return {
          outcome: 'unconfirmable',
          reason: 'this version of the controller does not report the nudges it handles',
        };
      return {
        outcome: 'waiting',
        next: decision.notBefore ? newNudge(nudge, decision.notBefore) : lookAgain(nudge, now),
      };
    case 'send':
      return delivery.shadow ? { outcome: 'shadow' } : send(delivery, state, object);
  }
}

async function canAnswer({ config, api }: Delivery, { target }: Nudge, object: KubeObject): Promise<boolean> {
  const field = answerField(profileFor(config, object));
  return field === undefined || api.declares(target, field);
}

async function send(delivery: Delivery, state: AttemptState, object: KubeObject): Promise<Result> {
  const { config, clock, api, breaker } = delivery;
  const owner = ownerOf(object);
  // The permit left out the budget of a composite that discovery had not seen yet.
  if (owner !== undefined && owner !== state.nudge.target.owner) state.isCharged = false;
  state.nudge = { ...state.nudge, target: { ...state.nudge.target, owner } };

  const { nudge } = state;
  const { target, attempt, due, cause, interval } = nudge;
  const { annotation } = profileFor(config, object);
  function changeOf(token: string): AnnotationPatch {
    if (changesPoll(nudge)) return interval === undefined ? withdrawalPatch(object) : grantPatch(object, interval);
    // An object that is written all the time never keeps its version from our read to our patch. So after a conflict
    // the patch requires only that the annotations which `decide` went by are unchanged.
    const unchanged = state.conflicts > 0 ? [annotation, ...GUARDING_ANNOTATIONS] : undefined;
    return { object, annotation, value: token, unchanged };
  }
  async function patch(dryRun: boolean): Promise<string> {
    const token = formatToken({ writtenAt: clock.now(), due, cause });
    await breaker.patch(target, () => api.annotate(target, { ...changeOf(token), dryRun }));
    return token;
  }

  if (!state.isCharged) {
    // A patch that is going to be refused must not spend a budget that healthy clusters share. The real patch is left
    // to the next attempt, because two calls through a slow webhook would not fit into one invocation.
    if (!attempt.paced && (attempt.failure || breaker.refusesPatches(target))) {
      await patch(true);
      return pace(nudge);
    }
    state.isCharged = await delivery.charge(nudge);
    if (!state.isCharged) return pace(nudge);
  }

  const token = await patch(false);
  if (changesPoll(nudge))
    return { outcome: 'sent', reason: `long poll ${interval === undefined ? 'withdrawn' : 'granted'}` };
  return { outcome: 'sent', token, steps: nextStepsOf(config, nudge, object, token) };
}
