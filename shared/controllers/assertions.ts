import { memoize } from '../clouds/memo.ts';
import type { Assertion } from '../config/delivery.ts';
import type { Config } from '../config/schema.ts';
import { fitsGlob } from '../glob.ts';
import { valueAt } from '../json.ts';
import { type KubeObject, kindId } from '../model/target.ts';
import { profileFor } from './profiles.ts';
import { BUILT_IN_ASSERTIONS } from './settled-states.ts';
import { statusOf } from './state.ts';

type Assert = Assertion['assert'];

const firstFitting = (assertions: readonly Assertion[], id: string): Assert | undefined =>
  assertions.find(({ kind }) => fitsGlob(kind, id))?.assert;

/** It is cached, since discovery asks for every object and the list is long. */
const builtInFor = memoize((id) => ({ assert: firstFitting(BUILT_IN_ASSERTIONS, id) }));

export const assertionFor = (config: Config, object: KubeObject): Assert | undefined =>
  firstFitting(config.assertions, kindId(object)) ?? builtInFor(kindId(object)).assert;

/** The assertion that checks go by. A controller that retries by itself needs none, and a deleted object never settles. */
export const checkedAssertionOf = (config: Config, object: KubeObject): Assert | undefined =>
  object.metadata.deletionTimestamp || profileFor(config, object).retriesUnless
    ? undefined
    : assertionFor(config, object);

/**
 * Why the object is not settled, or undefined if it is. An object counts as settled unless it shows otherwise, or one
 * that no controller has touched would be checked for hours. Where a provider's version lacks the field, Ready decides.
 */
export function unsettledBy(assert: Assert, object: KubeObject): string | undefined {
  if ('condition' in assert) {
    const status = statusOf(object, assert.condition);
    return status === undefined || status === 'True' ? undefined : `${assert.condition} is ${status}`;
  }
  const value = valueAt(object, assert.field);
  if (value === undefined || value === '' || typeof value === 'object')
    return unsettledBy({ condition: 'Ready' }, object);
  const state = String(value);
  if (assert.in.some((settled) => settled.toLowerCase() === state.toLowerCase())) return undefined;
  return `${assert.field} is ${state.slice(0, 64)}`;
}
