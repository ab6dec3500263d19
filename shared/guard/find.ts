import pMap from 'p-map';
import type { Config } from '../config/schema.ts';
import { pollSetBy } from '../controllers/poll-interval.ts';
import { budgetsOf, type NamedBudget } from '../delivery/budgets.ts';
import type { ClusterApi } from '../kubernetes/api.ts';
import { ClusterError } from '../kubernetes/errors.ts';
import { KINDS_AT_ONCE, listWithRetries } from '../kubernetes/paging.ts';
import { createIdentifier } from '../matching/identify.ts';
import { serviceOf } from '../model/key.ts';
import { fitsKind, groupOf, type KubeObject, ownerOf, type ServedKind, type Target } from '../model/target.ts';

/** An object that has a long poll of ours. */
export interface LongPoll {
  readonly target: Target;
  /** As much of its metadata as its withdrawal needs. */
  readonly object: KubeObject;
  /** What its withdrawal spends. */
  readonly budgets: readonly NamedBudget[];
}

export interface Listing {
  readonly kind: ServedKind;
  /** With an error, those that were found before it. */
  readonly polls: readonly LongPoll[];
  readonly error?: ClusterError;
}

/** `exclude` is ignored, since a kind may have got its long polls before it was excluded. */
export const mayHaveLongPolls = (config: Config, kind: ServedKind): boolean =>
  kind.categories.includes('managed') || config.kinds.some((rule) => fitsKind(rule.kind, kind));

/** Lists `kinds` for our long polls. A kind that cannot be listed is recorded as such, and the rest go on. */
export function findLongPolls(
  api: ClusterApi,
  config: Config,
  kinds: readonly ServedKind[],
  say: (progress: string) => void,
): Promise<Listing[]> {
  const identify = createIdentifier(config);

  function longPollOf({ apiVersion, kind, plural }: ServedKind, object: KubeObject): LongPoll {
    const { namespace, name, uid, resourceVersion } = object.metadata;
    const target = { cluster: '', apiVersion, kind, plural, namespace, name, uid, owner: ownerOf(object) };
    const [key] = identify(object).keys;
    const work = { target, service: key ? serviceOf(key.key) : groupOf(target), account: key?.account };
    const budgets = budgetsOf(config, work);
    // A copy of the whole object, as `kubectl apply` leaves among the annotations, must not fill the guard's memory.
    const all = Object.entries(object.metadata.annotations ?? {});
    const annotations = Object.fromEntries(all.filter(([key]) => key.startsWith('crossplane.io/')));
    const metadata = { namespace, name, uid, resourceVersion, annotations };
    return { target, object: { apiVersion, kind, metadata }, budgets };
  }

  async function list(kind: ServedKind, index: number): Promise<Listing> {
    const polls: LongPoll[] = [];
    say(`listing kind ${index + 1} of ${kinds.length}`);
    try {
      for await (const objects of listWithRetries(api, kind))
        for (const object of objects) if (pollSetBy(object) === 'kubenudge') polls.push(longPollOf(kind, object));
      return { kind, polls };
    } catch (error) {
      if (!(error instanceof ClusterError)) throw error;
      return { kind, polls, error };
    }
  }

  return pMap(kinds, list, { concurrency: KINDS_AT_ONCE });
}
