/**
 * The kinds that have been searched for changes that no event reports. No other kind is covered, so one that a newer
 * provider adds keeps its poll until it is reviewed, or a user's rule vouches for it.
 */
import type { KindRule } from '../config/matching.ts';
import { fitsKind, groupOf, type TypeMeta } from '../model/target.ts';
import reviewedKinds from './reviewed-kinds.json' with { type: 'json' };

/** The kinds of each API group, between spaces. `tests/kinds/gaps.ts` compares the file with the providers' CRDs. */
const KINDS = new Map(Object.entries(reviewedKinds).map(([group, kinds]) => [group, kinds.split(' ')]));

/** A namespaced kind of upjet runs the same code as the cluster-scoped one, and is listed under that one's group. */
export const listedGroupOf = (of: TypeMeta): string => groupOf(of).replace(/\.m\.upbound\.io$/, '.upbound.io');

export const isReviewed = (of: TypeMeta, rules: readonly KindRule[]): boolean =>
  KINDS.get(listedGroupOf(of))?.includes(of.kind) || rules.some(({ kind, reviewed }) => reviewed && fitsKind(kind, of));
