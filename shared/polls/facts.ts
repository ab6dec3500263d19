/** What an object and its kind show that decides its poll interval. It is worked out wherever the object is seen. */
import type { Config } from '../config/schema.ts';
import { frozenBy, POLL_ANNOTATION, POLL_SUPPORT_FIELD, readySinceOf } from '../controllers/poll-interval.ts';
import { annotationOf } from '../controllers/state.ts';
import { ownCoverOf } from '../coverage/object.ts';
import { valueAt } from '../json.ts';
import type { ClusterApi } from '../kubernetes/api.ts';
import { ClusterError } from '../kubernetes/errors.ts';
import { knownGapOf } from '../matching/gaps.ts';
import type { Identity } from '../matching/identify.ts';
import type { PollFacts } from '../model/scan.ts';
import type { KindRef, KubeObject } from '../model/target.ts';

/**
 * A user's annotation may hold any text, so it is cut. Our own values are shorter, so a cut value never looks like
 * ours.
 */
const VALUE_LENGTH = 32;

export const pollFactsOf = (config: Config, object: KubeObject, identity: Identity): PollFacts => ({
  ownCover: ownCoverOf(object, identity, config.kinds),
  gap: knownGapOf(object)?.name,
  poll: annotationOf(object, POLL_ANNOTATION)?.slice(0, VALUE_LENGTH),
  readySince: readySinceOf(object),
  frozen: frozenBy(config, object),
});

/** Whether the provider of a kind, of which `sample` is one, honours the annotation. Undefined if that cannot be told. */
export async function honoursPoll(api: ClusterApi, kind: KindRef, sample?: KubeObject): Promise<boolean | undefined> {
  if (!sample) return undefined;
  // Flux's CRDs declare the same field but ignore the annotation. This also saves fetching their large schemas.
  if (valueAt(sample.spec, 'forProvider') === undefined) return false;
  try {
    return await api.declares(kind, POLL_SUPPORT_FIELD);
  } catch (error) {
    // The listing is good all the same, and the next one asks again.
    if (error instanceof ClusterError) return undefined;
    throw error;
  }
}
