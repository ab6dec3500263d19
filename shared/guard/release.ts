/**
 * Takes back our long polls in one cluster, for the guard and for `polls release`. It needs no stack, since our
 * long polls are recognised by the annotation's value.
 */
import { type Clock, SECOND } from '../clock.ts';
import type { Config } from '../config/schema.ts';
import { withdrawalPatch } from '../controllers/poll-interval.ts';
import { inCreateWindow } from '../controllers/state.ts';
import type { ClusterApi } from '../kubernetes/api.ts';
import { ClusterError, isFault, isRefusal, orFault } from '../kubernetes/errors.ts';
import { isCloudKind } from '../matching/identify.ts';
import { isUnreached, unreachedOfKind } from '../model/lease.ts';
import { kindId, objectName, type ServedKind } from '../model/target.ts';
import { findLongPolls, type Listing, type LongPoll, mayHaveLongPolls } from './find.ts';
import { Pacer } from './pacer.ts';

/** A passing obstacle, such as a create in progress or a conflict, gets this many rounds, this far apart. */
const ROUNDS = { most: 3, pause: 10 * SECOND };

/** After this many unanswered calls in a row, a round skips the rest of that kind, since each call may take 35 s. */
const MOST_UNANSWERED = 3;

const REASONS = {
  creating: 'Crossplane is creating it, and a patch now could orphan the resource',
  returned: 'it has a long poll again, so a stack still manages polls here',
  notTried: 'its withdrawal has not been tried',
};

export interface Release {
  readonly released: number;
  /** The objects that still had a long poll of ours at the last listing. */
  readonly left: readonly { readonly kind: string; readonly name: string; readonly reason: string }[];
  readonly unlisted: readonly { readonly kind: string; readonly error: string; readonly isRefused: boolean }[];
}

/** Whether all the long polls that were there at the start are gone, apart from kinds that kubenudge may not list. */
export const isComplete = ({ left, unlisted }: Release): boolean =>
  left.every(({ reason }) => reason === REASONS.returned) && unlisted.every(({ isRefused }) => isRefused);

export const problemsOfRelease = ({ left, unlisted }: Release): string[] => [
  ...(left.length > 0 ? [`${left.length} long ${left.length === 1 ? 'poll' : 'polls'} left`] : []),
  ...(unlisted.length > 0 ? [`${unlisted.length} ${unlisted.length === 1 ? 'kind' : 'kinds'} not listed`] : []),
];

export interface ReleaseContext {
  readonly api: ClusterApi;
  readonly config: Config;
  readonly clock: Clock;
  readonly dryRun?: boolean;
  /** The objects and kinds to release, as a renewal names them. By default, all are released. */
  readonly only?: readonly string[];
  /** No object is tried after this time. */
  readonly until?: number;
  say(progress: string): void;
  warn(warning: string): void;
  /** Is called after each try at an object. */
  afterEach?(): Promise<void>;
}

/** How the last try at an object ended. `reason` explains it if the object is listed with a long poll afterwards. */
interface Attempt {
  readonly state: 'released' | 'refused' | 'again';
  readonly reason: string;
}

const idOf = ({ target }: LongPoll): string => `${kindId(target)}/${objectName(target)}/${target.uid}`;

const isTimeUp = ({ clock, until = Number.POSITIVE_INFINITY }: ReleaseContext): boolean => clock.now() >= until;

class Withdrawals {
  readonly attempts = new Map<string, Attempt>();
  released = 0;
  readonly #context: ReleaseContext;
  readonly #pacer: Pacer;

  constructor(context: ReleaseContext) {
    this.#context = context;
    this.#pacer = new Pacer(context.clock);
  }

  isOpen = (poll: LongPoll): boolean => (this.attempts.get(idOf(poll))?.state ?? 'again') === 'again';

  async round(polls: readonly LongPoll[]): Promise<void> {
    const total = this.released + polls.length;
    const unanswered = new Map<string, number>();
    const isDown = ({ target }: LongPoll): boolean => (unanswered.get(kindId(target)) ?? 0) >= MOST_UNANSWERED;
    for (const poll of polls.filter(({ object }) => inCreateWindow(object))) {
      this.attempts.set(idOf(poll), { state: 'again', reason: REASONS.creating });
    }
    const patchable = polls.filter(({ object }) => !inCreateWindow(object));
    for await (const poll of this.#pacer.inTurn(patchable, isDown)) {
      if (isTimeUp(this.#context)) return;
      const error = await this.#withdraw(poll);
      const kind = kindId(poll.target);
      unanswered.set(kind, isFault(error, 'unreachable') ? (unanswered.get(kind) ?? 0) + 1 : 0);
      this.#context.say(`released ${this.released} of ${total}`);
      await this.#context.afterEach?.();
    }
  }

  async #withdraw(poll: LongPoll): Promise<ClusterError | undefined> {
    const { api, clock } = this.#context;
    const error = await orFault(api.annotate(poll.target, withdrawalPatch(poll.object)));
    if (!(error instanceof ClusterError)) {
      this.#pacer.spend(poll);
      this.attempts.set(idOf(poll), { state: 'released', reason: REASONS.returned });
      this.released++;
      return undefined;
    }
    // A refusal wakes no controller, but a patch whose answer was lost may have.
    if (!isRefusal(error)) this.#pacer.spend(poll);
    this.attempts.set(idOf(poll), { state: isRefusal(error) ? 'refused' : 'again', reason: error.message });
    if (error.retryAfter) await clock.sleep(Math.min(error.retryAfter, ROUNDS.pause));
    return error;
  }
}

const pollsIn = (listings: readonly Listing[]): LongPoll[] => listings.flatMap(({ polls }) => polls);

async function kindsToRelease({ api, config, only, warn }: ReleaseContext): Promise<ServedKind[]> {
  const kinds = await api.kinds((kind) => mayHaveLongPolls(config, kind));
  if (kinds.length === 0) warn('this cluster has no managed kinds; check --kubeconfig and --context');
  return kinds.filter((kind) => !only || unreachedOfKind(only, kind).length > 0);
}

async function listLongPolls(
  { api, config, only, say }: ReleaseContext,
  kinds: readonly ServedKind[],
): Promise<Listing[]> {
  const isWanted = ({ target }: LongPoll): boolean => !only || isUnreached(only, target);
  const listings = await findLongPolls(api, config, kinds, say);
  return listings.map((listing) => ({ ...listing, polls: listing.polls.filter(isWanted) }));
}

/** Each round ends with a new listing, so the result is what the cluster shows and not what was asked of it. */
export async function releasePolls(context: ReleaseContext): Promise<Release> {
  const { config, clock, dryRun } = context;
  const withdrawals = new Withdrawals(context);
  const isUnfinished = ({ polls, error }: Listing): boolean =>
    !isTimeUp(context) && (polls.some(withdrawals.isOpen) || (error !== undefined && !isRefusal(error)));

  let listings = await listLongPolls(context, await kindsToRelease(context));
  for (let round = 0; !dryRun && round < ROUNDS.most && listings.some(isUnfinished); round++) {
    const open = pollsIn(listings).filter(withdrawals.isOpen);
    await withdrawals.round(open);
    if (round + 1 < ROUNDS.most && listings.some(isUnfinished)) await clock.sleep(ROUNDS.pause);
    const kinds = listings.flatMap(({ kind, polls, error }) => (polls.length > 0 || error ? kind : []));
    listings = await listLongPolls(context, kinds);
  }
  return {
    released: withdrawals.released,
    left: pollsIn(listings).map((poll) => ({
      kind: kindId(poll.target),
      name: objectName(poll.target),
      reason: withdrawals.attempts.get(idOf(poll))?.reason ?? REASONS.notTried,
    })),
    unlisted: listings.flatMap(({ kind, error }) =>
      // The manifests do not grant a kind that is of no cloud, and none of its objects is ever covered.
      error && (!isRefusal(error) || isCloudKind(config, kind))
        ? { kind: kindId(kind), error: error.message, isRefused: isRefusal(error) }
        : [],
    ),
  };
}
