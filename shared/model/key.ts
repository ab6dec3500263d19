import * as z from 'zod/mini';
import { LIMITS } from '../limits.ts';

/** A key names a cloud resource. Account and region narrow it; one that is unknown matches any. */
export const scopedKey = z.object({
  key: z.string(),
  account: z.optional(z.string()),
  region: z.optional(z.string()),
});

export type ScopedKey = z.infer<typeof scopedKey>;

export type Scope = Omit<ScopedKey, 'key'>;

/** A key with as much of a scope as is known. */
export function scoped(key: string, account: string | undefined, region?: string): ScopedKey {
  if (account) return region ? { key, account, region } : { key, account };
  return region ? { key, region } : { key };
}

const agree = (a: string | undefined, b: string | undefined): boolean => a === undefined || b === undefined || a === b;

/** Whether an event's key and a route's key can name the same resource. */
export const sameResource = (a: ScopedKey, b: ScopedKey): boolean =>
  a.key === b.key && agree(a.account, b.account) && agree(a.region, b.region);

/** The cloud that the stack itself runs in. The names of its services and feeds leave the cloud's name out. */
export const HOME_CLOUD = 'aws';

/** A key is `CLOUD:SERVICE:NAME`, or `CLOUD:/NAME` where the whole cloud counts as one service. */
export const cloudNameOf = (key: string): string => key.slice(0, Math.max(key.indexOf(':'), 0));

/**
 * The unit that a cloud's rate limits count in: `route53` for `aws:route53:Z1`, `azure` for `azure:/subscriptions/…`
 * and `other-iam` for `other:iam:…`. Clouds call their services alike, so only the home cloud's have a bare name.
 */
export function serviceOf(key: string): string {
  const [cloud = '', service = ''] = key.split(':', 2);
  if (cloud === HOME_CLOUD) return service;
  return /^[a-z0-9]+$/.test(service) ? `${cloud}-${service}` : cloud;
}

/**
 * Cuts a key to the length that the table holds. The keys of events and of objects are cut alike, so a long name can
 * cause a needless nudge but cannot lose one.
 */
export function bounded(key: string, bytes: number = LIMITS.keyBytes): string {
  if (Buffer.byteLength(key) <= bytes) return key;
  return key.slice(0, new TextEncoder().encodeInto(key, new Uint8Array(bytes)).read);
}

const SIDE_EFFECT = '#after:';

/**
 * The key of what an action on one resource does to others, such as `aws:eks:cluster/blue#after:DeleteCluster`. The
 * cluster's add-ons have this key and only that action's event gives it, so other changes to the cluster do not wake
 * them.
 */
export function sideEffectKey({ key, account, region }: ScopedKey, action: string): ScopedKey {
  const suffix = SIDE_EFFECT + action;
  return scoped(bounded(key, LIMITS.keyBytes - suffix.length) + suffix, account, region);
}

export const isSideEffectKey = ({ key }: ScopedKey): boolean => key.includes(SIDE_EFFECT);

const ifSame = (a: string | undefined, b: string | undefined): string | undefined => (a === b ? a : undefined);

/** Each key once, where it first appears. If it appears in two accounts or regions, it matches any. */
export function distinctKeys(keys: readonly ScopedKey[]): ScopedKey[] {
  const seen = new Map<string, ScopedKey>();
  for (const next of keys) {
    const { key, account, region } = seen.get(next.key) ?? next;
    seen.set(key, scoped(key, ifSame(account, next.account), ifSame(region, next.region)));
  }
  return [...seen.values()];
}
