/**
 * A circuit breaker. After a fault that concerns a whole cluster or kind, calls to it fail at once for a while. That
 * time is its rest, which doubles with each further failure. So nudges for a dead cluster do not each wait for a
 * timeout.
 */
import { type Clock, MINUTE, SECOND } from '../clock.ts';
import { ClusterError, type ClusterFault, isFault } from '../kubernetes/errors.ts';
import { clusterKindId, type Target } from '../model/target.ts';

const REST = { first: SECOND, longest: 30 * SECOND, longestAskedFor: 5 * MINUTE };

const wholeCluster = ({ cluster }: Target): string => cluster;

/**
 * The faults that concern more than one object, and how far each reaches. A timeout or a 500 can come from one kind's
 * webhook, so it stops only the calls for that kind.
 */
const REACH: Partial<Record<ClusterFault, (target: Target) => string>> = {
  'no-credentials': wholeCluster,
  untrusted: wholeCluster,
  unauthenticated: wholeCluster,
  throttled: wholeCluster,
  unreachable: clusterKindId,
};

export const isOutage = ({ fault }: ClusterError): boolean => fault in REACH;

/** What one warm process remembers of failing clusters. It only saves time and budget; nothing depends on it. */
export interface Breaker {
  /** Runs a call. During a rest it fails at once instead, with the error that began the rest. */
  guard<Result>(target: Target, call: () => Promise<Result>): Promise<Result>;
  /** Runs a patch, and remembers whether the kind takes them. */
  patch(target: Target, call: () => Promise<void>): Promise<void>;
  refusesPatches(target: Target): boolean;
}

export function createBreaker(clock: Clock): Breaker {
  const outages = new Map<string, { error: ClusterError; rest: number; until: number }>();
  const refusing = new Set<string>();

  function trip(scope: string, error: ClusterError): void {
    const last = outages.get(scope);
    if (last && clock.now() < last.until && error.retryAfter === undefined) return;
    const rest = Math.min(last ? last.rest * 2 : REST.first, REST.longest);
    const until = clock.now() + Math.min(error.retryAfter ?? rest, REST.longestAskedFor);
    outages.set(scope, { error, rest, until });
  }

  async function guard<Result>(target: Target, call: () => Promise<Result>): Promise<Result> {
    const scopes = [wholeCluster(target), clusterKindId(target)];
    const began = clock.now();
    const outage = scopes.map((scope) => outages.get(scope)).find((each) => each && began < each.until);
    if (outage) throw outage.error;
    try {
      const result = await call();
      // A success ends an outage only if the call began after the rest. An older call says nothing about the present.
      for (const scope of scopes) if ((outages.get(scope)?.until ?? 0) <= began) outages.delete(scope);
      return result;
    } catch (error) {
      const scope = error instanceof ClusterError && REACH[error.fault]?.(target);
      if (scope) trip(scope, error);
      throw error;
    }
  }

  return {
    guard,
    refusesPatches: (target) => refusing.has(clusterKindId(target)),
    async patch(target, call) {
      try {
        await guard(target, call);
        refusing.delete(clusterKindId(target));
      } catch (error) {
        if (!isFault(error, 'conflict', 'gone', 'recreated')) refusing.add(clusterKindId(target));
        throw error;
      }
    },
  };
}
