/** The part of being covered that the object itself decides. It is worked out wherever the object is seen. */
import { askClouds, feedOf, serviceOfGroup } from '../clouds/index.ts';
import { viewOf } from '../clouds/view.ts';
import type { KindRule } from '../config/matching.ts';
import { isRecord, textAt, valueAt } from '../json.ts';
import { knownGapOf } from '../matching/gaps.ts';
import type { Identity } from '../matching/identify.ts';
import { groupOf, type KubeObject } from '../model/target.ts';
import { isReviewed } from './reviewed.ts';

/** What `ownCoverOf` says if nothing is wrong with an object. It is a word, so that a missing value never passes for it. */
export const COVERED = 'covered';

/** Whether any field at any depth fits. */
function hasField(value: unknown, fits: (name: string, value: unknown) => boolean): boolean {
  if (Array.isArray(value)) return value.some((item) => hasField(item, fits));
  return isRecord(value) && Object.entries(value).some(([name, inner]) => fits(name, inner) || hasField(inner, fits));
}

const SECRET_KEY_FIELDS = ['name', 'namespace', 'key'];

/** Crossplane names a reference to a Secret `…SecretRef`. ACK keeps the API's name, as in `authToken`, so only its shape tells. */
function isSecretReference(name: string, value: unknown): boolean {
  if (/secret(Key)?Refs?$/i.test(name)) return [value].flat().some(isRecord);
  const namesAKey = isRecord(value) && 'name' in value && 'key' in value;
  return namesAKey && Object.keys(value).every((field) => SECRET_KEY_FIELDS.includes(field));
}

/** Crossplane resolves a reference once, unless its policy says otherwise. ACK resolves each `…Ref.from` at every resync. */
function resolvesAlways(name: string, value: unknown): boolean {
  if (name === 'policy') return textAt(value, 'resolve') === 'Always';
  return /Refs?$/.test(name) && [value].flat().some((reference) => isRecord(valueAt(reference, 'from')));
}

/** What the user asks of the cloud. The rest of a Crossplane spec names the Secret that the provider only writes. */
function parametersOf({ spec }: KubeObject): unknown {
  const parts = [valueAt(spec, 'forProvider'), valueAt(spec, 'initProvider')];
  return parts.some(isRecord) ? parts : spec;
}

/** A rule or an annotation gives any object keys, but does not show that its controller reads nothing else. */
const isOfKnownCloud = (object: KubeObject): boolean =>
  serviceOfGroup(groupOf(object)) !== undefined ||
  askClouds((cloud) => cloud.resourceOf(viewOf(object), undefined)) !== undefined;

/**
 * Gives `covered`, or the name of the reason why the object is not. Reasons that no setting can remove come first.
 * A stored item may hold a name that this code does not know, so a reader must take any other word for a reason.
 * `rules` are the user's, and may vouch for a kind that has not been reviewed.
 */
export function ownCoverOf(object: KubeObject, identity: Identity, rules: readonly KindRule[] = []): string {
  const { keys, reason = 'no-identifier' } = identity;
  if (keys.length === 0) return reason;
  if (!isOfKnownCloud(object)) return 'unknown-cloud';
  const gap = knownGapOf(object);
  if (gap) return gap.renewsCredential ? 'renews-credential' : 'known-gap';
  if (!isReviewed(object, rules)) return 'not-reviewed';
  const parameters = parametersOf(object);
  if (hasField(parameters, isSecretReference)) return 'secret-reference';
  if (hasField(parameters, resolvesAlways)) return 'resolves-always';
  if (identity.hasAccountConflict) return 'account-conflict';
  if (identity.incomplete) return identity.incomplete;
  const feeds = keys.map((key) => feedOf(key));
  if (feeds.some(({ account }) => account === undefined)) return 'unknown-account';
  return feeds.some(({ region }) => region === undefined) ? 'unknown-region' : COVERED;
}
