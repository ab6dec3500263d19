/** What keeps an object from being covered, as far as that shows with no stack. Only a stack knows which feeds are live. */

import { cloudOfKey, feedOf, HOME } from '../../../shared/clouds/index.ts';
import { viewOf } from '../../../shared/clouds/view.ts';
import type { Config } from '../../../shared/config/schema.ts';
import { missingSettings, ownReason, type Uncovered } from '../../../shared/coverage/cover.ts';
import { COVERED, ownCoverOf } from '../../../shared/coverage/object.ts';
import { LACKS } from '../../../shared/coverage/reasons.ts';
import { knownGapOf } from '../../../shared/matching/gaps.ts';
import type { Identity } from '../../../shared/matching/identify.ts';
import type { ScopedKey } from '../../../shared/model/key.ts';
import type { KubeObject } from '../../../shared/model/target.ts';

export type Obstacle = Pick<Uncovered, 'reason' | 'about'>;

export interface Setup {
  readonly config: Config;
  /** The name that the cluster is registered by, which a key of `providerConfigs` may have. */
  readonly cluster?: string;
  /** Every AWS region whose events reach the stack. Without it, only each object's own region is assumed to. */
  readonly forwarded?: readonly string[];
}

/** For each obstacle that setting something up removes, what that is. */
const NEEDS = new Map<string, (about?: string) => string>([
  ['unknown-account', () => 'the account of each object (providerConfigs)'],
  ...[...LACKS].map(([reason, { need }]) => [reason, need] as const),
  ['region-not-forwarded', (region) => `the events of ${region} (if the stack gets them, name it in --forwarded)`],
]);

export const needOf = ({ reason, about }: Obstacle): string | undefined => NEEDS.get(reason)?.(about);

function unforwardedRegions(object: KubeObject, keys: readonly ScopedKey[], { forwarded }: Setup): Set<string> {
  const stated = HOME.bareNames?.scopeOf(viewOf(object), undefined).region;
  return new Set(
    keys
      .filter(({ key }) => cloudOfKey(key) === HOME)
      .flatMap((key) => {
        const { region } = feedOf(key, forwarded?.[0] ?? stated);
        // The key of a global service has no region, so its home is never taken for the object's own.
        const heard = forwarded ?? [key.region && (stated ?? key.region)];
        return region && !heard.includes(region) ? region : [];
      }),
  );
}

/** Why an object is not covered: one lasting reason, or else all that is left to set up. */
export function obstaclesOf(object: KubeObject, identity: Identity, setup: Setup): Obstacle[] {
  const reason = ownCoverOf(object, identity, setup.config.kinds);
  if (reason !== COVERED && !NEEDS.has(reason)) return [ownReason(reason, knownGapOf(object)?.name)];
  return [
    ...(reason === COVERED ? [] : [{ reason }]),
    ...missingSettings(setup.config, identity.keys),
    ...[...unforwardedRegions(object, identity.keys, setup)].map((about) => ({
      reason: 'region-not-forwarded',
      about,
    })),
  ];
}
