/**
 * The Kubernetes Lease through which a stack and a cluster's guard hear of each other. The stack renews it, and the
 * guard checks in on it. The Lease's manifest holds no renewal and no check-in, so applying it again undoes neither.
 */
import * as z from 'zod/mini';
import { MINUTE } from '../clock.ts';
import { kindId, objectName, type Target, type TypeMeta } from './target.ts';

export const LEASE = {
  apiVersion: 'coordination.k8s.io/v1',
  kind: 'Lease',
  plural: 'leases',
  namespace: 'kubenudge',
  name: 'kubenudge',
} as const;

export const leaseOf = (cluster: string): Target => ({ ...LEASE, cluster });

export const isLease = ({ apiVersion, kind }: Target): boolean =>
  apiVersion === LEASE.apiVersion && kind === LEASE.kind;

/** How often a stack renews the Lease, and how often the guard runs. */
export const LEASE_PERIOD = 5 * MINUTE;

/** How long a renewal lasts at most. It leaves the guard time to notice and start within the hour. */
export const STALE_AFTER = 45 * MINUTE;

/**
 * How a renewal names an object that the stack's nudges do not reach: `Queue.sqs.aws.m.upbound.io/shop/orders`. A `kindId`
 * alone names every object of that kind.
 */
export const unreachedName = (target: Target): string => `${kindId(target)}/${objectName(target)}`;

export const unreachedOfKind = (unreached: readonly string[], kind: TypeMeta): string[] =>
  unreached.filter((name) => `${name}/`.startsWith(`${kindId(kind)}/`));

export const isUnreached = (unreached: readonly string[], target: Target): boolean =>
  unreached.includes(kindId(target)) || unreached.includes(unreachedName(target));

export const GUARD_STATES = ['present', 'awaited', 'releasing', 'missing'] as const;

export type GuardState = (typeof GUARD_STATES)[number];

/** What a renewal found out. */
export const leaseReport = z.object({
  /** The cluster has no Lease, or will not let the stack renew it. */
  refused: z.optional(z.boolean()),
  /** The objects and kinds that any stack's renewal names. The guard takes their long polls back, whoever gave them. */
  unreached: z.optional(z.array(z.string())),
  /** The guard's last check-in, by the guard's own clock. */
  checkIn: z.optional(z.object({ at: z.number(), releasing: z.boolean() })),
});
