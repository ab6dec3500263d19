/**
 * Finds changes in the status of covered objects. A poll copies what it finds in the cloud into the status, so this
 * shows drift in any cloud, with no controller role, and whether or not the controller corrects it. Whether an event
 * announced the change is judged later, once that event has had time to arrive (`shared/evidence/judge-status.ts`).
 *
 * Only an object at rest counts, which is one that was Ready and Synced with no operation under way. A listing shows
 * only the latest version, so drift that is corrected just before the hourly listing is not seen. No I/O.
 */
import type { Config } from '../config/schema.ts';
import { frozenBy, readySinceOf } from '../controllers/poll-interval.ts';
import { profileFor } from '../controllers/profiles.ts';
import { annotationOf, conditionOf } from '../controllers/state.ts';
import { compareDigests, digestsOf, joinDigests } from '../evidence/digests.ts';
import { textAt } from '../json.ts';
import type { Observation, Span, StatusChange } from '../model/observation.ts';
import type { KubeObject } from '../model/target.ts';
import { parseToken } from '../model/token.ts';
import type { Comparison } from './diff.ts';
import { settlingOf } from './settling.ts';

/**
 * Only this many versions, and the last, are kept from one scan. The first change is the one that is judged, and a
 * controller that loops writes hundreds of versions a minute.
 */
const FIRST_VERSIONS = 3;

function observe(config: Config, object: KubeObject): Observation | undefined {
  const digests = digestsOf(object);
  if (!digests) return undefined;
  const isBusy = frozenBy(config, object) !== undefined || settlingOf(config, object)?.settled === false;
  const nudgedAt = parseToken(annotationOf(object, profileFor(config, object).annotation))?.writtenAt;
  const isSynced = textAt(conditionOf(object, 'Synced'), 'status') === 'True';
  return { digests, atRest: readySinceOf(object) !== undefined && isSynced && !isBusy, nudgedAt };
}

const isSame = (a: Observation, b: Observation | undefined): boolean =>
  a.atRest === b?.atRest && joinDigests(a.digests) === joinDigests(b.digests);

/**
 * The versions of one object in which something changed, oldest first. The latest alone would not do: drift shows for
 * only the seconds that its controller takes to correct it.
 */
export function observationsOf(config: Config, versions: readonly KubeObject[]): Observation[] | undefined {
  const uid = versions.at(-1)?.metadata.uid;
  const all = versions.flatMap((each) => (each.metadata.uid === uid && observe(config, each)) || []);
  const distinct = all.filter((each, index) => index === 0 || !isSame(each, all[index - 1]));
  const few = distinct.filter((_, index) => index < FIRST_VERSIONS || index === distinct.length - 1);
  return few.length > 0 ? few : undefined;
}

/** A first sight, a new object under an old name, and a new version of the kind's API have nothing to be compared with. */
const baselineOf = ({ target, before }: Comparison) =>
  before && before.target.uid === target.uid && before.target.apiVersion === target.apiVersion
    ? before.observed
    : undefined;

export function showsChange(compared: Comparison): boolean {
  const baseline = baselineOf(compared);
  const { observations = [] } = compared;
  return baseline !== undefined && observations.some(({ digests }) => joinDigests(digests) !== baseline.digests);
}

/** Puts the last observation into the new entry, and finds the first change that the object had while it was at rest. */
export function witness(compared: Comparison, span: Span): Comparison & { readonly change?: StatusChange } {
  const { after, observations } = compared;
  if (!after || !observations) return compared;
  let last = baselineOf(compared);
  let change: StatusChange | undefined;
  for (const { digests, atRest, nudgedAt } of observations) {
    const { fields, was } = compareDigests(last?.digests ?? '', digests);
    if (last?.atRest && fields.length > 0) change ??= { ...span, fields, was, nudgedAt, previous: last.changed };
    last = { digests: joinDigests(digests), atRest, changed: fields.length > 0 ? span : last?.changed };
  }
  return { ...compared, after: { ...after, observed: last }, change };
}
