/**
 * A family is the providers or controllers of one maker for one cloud, such as ACK's. Each of them has an API group of its
 * own, and RBAC has no wildcard for a part of a group's name. So a family's groups have to be listed one by one.
 */
import type { Config } from '../../shared/config/schema.ts';
import reviewedKinds from '../../shared/coverage/reviewed-kinds.json' with { type: 'json' };
import { fitsKind } from '../../shared/model/target.ts';

/** `aws.upbound.io` for `sqs.aws.upbound.io`, for its namespaced twin `sqs.aws.m.upbound.io`, and for `aws.upbound.io` itself. */
const familyOf = (group: string): string =>
  group.replace('.m.upbound.io', '.upbound.io').split('.').slice(-3).join('.');

const withTwin = (group: string): string[] =>
  group.endsWith('.upbound.io') ? [group, group.replace('.upbound.io', '.m.upbound.io')] : [group];

const KNOWN = Object.entries(reviewedKinds).flatMap(([listed, kinds]) =>
  withTwin(listed).map((group) => ({ group, kinds: kinds.split(' ') })),
);

/** Every known group of the families that `served` are in, except those whose kinds the settings all exclude. */
export function familyGroups(served: readonly string[], { exclude }: Config): string[] {
  const families = new Set(served.map(familyOf));
  return KNOWN.filter(({ group }) => families.has(familyOf(group)))
    .filter(({ group, kinds }) => !kinds.every((kind) => fitsKind(exclude.kinds, { apiVersion: `${group}/v1`, kind })))
    .map(({ group }) => group);
}
