/**
 * Crossplane's annotation that lengthens one object's poll. Who set it is told from the object alone. That still works
 * with no stack, and after a restore from backup, which keeps neither uids nor field managers.
 */

import { createHash } from 'node:crypto';
import { HOUR, MINUTE, SECOND } from '../clock.ts';
import type { Config } from '../config/schema.ts';
import { textAt } from '../json.ts';
import type { AnnotationPatch } from '../kubernetes/api.ts';
import { type KubeObject, objectName, type Target } from '../model/target.ts';
import { profileFor } from './profiles.ts';
import { annotationOf, conditionOf, GUARDING_ANNOTATIONS, inCreateWindow, pausedBy } from './state.ts';

export const POLL_ANNOTATION = 'crossplane.io/poll-interval';

/** A provider honours the annotation if its CRDs declare this field. Both came in crossplane-runtime v2.3. */
export const POLL_SUPPORT_FIELD = 'status.lastHandledReconcileAt';

/**
 * Every value that kubenudge writes lies within these, and the admission policy admits no other. upjet adds 5% of
 * `--poll` either way and never polls again if the sum is negative, so the shortest is safe even under `--poll=12h`.
 */
export const POLL_BOUNDS = { shortest: 50 * MINUTE, longest: 24 * HOUR } as const;

/** Objects that got their long polls together would otherwise poll together for ever. */
const SPREAD = 0.1;

/**
 * Our values end in a few nanoseconds that nobody would type. The mark is in the value itself, so whoever replaces the
 * value also takes it over, and there is no second annotation that could fall out of step.
 */
const MARK = '582ns';

/** Matches our values and no others. JavaScript and RE2, which CEL uses, read it alike. */
export const OWN_POLL_PATTERN = `^([0-9]{1,2})h([0-9]{1,2})m([0-9]{1,2})s${MARK}$`;

const OWN_POLL = new RegExp(OWN_POLL_PATTERN);

/** A Go duration such as `11h23m7s582ns`. */
export function formatOwnPoll(interval: number): string {
  const whole = (unit: number, within: number): number => Math.floor((interval % within) / unit);
  return `${Math.floor(interval / HOUR)}h${whole(MINUTE, HOUR)}m${whole(SECOND, MINUTE)}s${MARK}`;
}

/** The milliseconds of a value that kubenudge wrote, and undefined for any other. */
export function parseOwnPoll(value: string | undefined): number | undefined {
  const [, hours, minutes, seconds] = OWN_POLL.exec(value ?? '') ?? [];
  return hours === undefined ? undefined : Number(hours) * HOUR + Number(minutes) * MINUTE + Number(seconds) * SECOND;
}

/** Who set the object's poll interval. Undefined if it has none, and so polls at the provider's `--poll`. */
export function pollSetBy(object: KubeObject): 'kubenudge' | 'user' | undefined {
  const value = annotationOf(object, POLL_ANNOTATION);
  if (value === undefined) return undefined;
  return parseOwnPoll(value) === undefined ? 'user' : 'kubenudge';
}

/** The interval for one object: `polls.interval` less up to a tenth, in whole seconds, and always the same for its name. */
export function spreadInterval(interval: number, named: Pick<Target, 'namespace' | 'name'>): number {
  const share = createHash('sha256').update(objectName(named)).digest().readUInt32BE() / 2 ** 32;
  return Math.floor((interval * (1 - SPREAD * share)) / SECOND) * SECOND;
}

/**
 * Since when an object has been Ready. A condition that has no time counts as always having held. `Synced` does not
 * matter: after an error the reconciler tries again with its own back-off, whatever the poll interval.
 */
export function readySinceOf(object: KubeObject): number | undefined {
  const ready = conditionOf(object, 'Ready');
  return textAt(ready, 'status') === 'True' ? Date.parse(textAt(ready, 'lastTransitionTime') ?? '') || 0 : undefined;
}

/** Why an object's interval must not be changed now, if there is a reason. */
export function frozenBy(config: Config, object: KubeObject): 'paused' | 'creating' | 'deleting' | undefined {
  if (object.metadata.deletionTimestamp) return 'deleting';
  if (pausedBy(profileFor(config, object), object)) return 'paused';
  return inCreateWindow(object) ? 'creating' : undefined;
}

/** It fails as a `conflict` if someone has set an interval, or Crossplane has begun a create, since the read. */
const pollPatch = (object: KubeObject, value: string | null): AnnotationPatch => ({
  object,
  annotation: POLL_ANNOTATION,
  value,
  unchanged: [POLL_ANNOTATION, ...GUARDING_ANNOTATIONS],
});

/** Gives an object a long poll. Its interval must not be a user's. */
export const grantPatch = (object: KubeObject, interval: number): AnnotationPatch =>
  pollPatch(object, formatOwnPoll(interval));

/** Takes a long poll back. `pollSetBy` must say that it is ours, and the object must not be `inCreateWindow`. */
export const withdrawalPatch = (object: KubeObject): AnnotationPatch => pollPatch(object, null);
