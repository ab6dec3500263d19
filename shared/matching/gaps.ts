/** The known gaps of docs/matching.md: why an object that has keys must keep polling all the same. */

import { type KnownGap, type KnownGaps, meets } from '../clouds/gap.ts';
import { GAPS_BY_CLOUD } from '../clouds/gaps.ts';
import { memoize } from '../clouds/memo.ts';
import { fitsKind, type KubeObject } from '../model/target.ts';

const GAPS = Object.values(GAPS_BY_CLOUD).flatMap((gaps) => Object.entries(gaps));

/** The gaps of all clouds, by name. */
export const KNOWN_GAPS: KnownGaps = Object.fromEntries(
  GAPS.map(([name, gap]) => [
    name,
    { ...gap, objects: GAPS.flatMap(([other, { objects }]) => (other === name ? objects : [])) },
  ]),
);

export type { KnownGap };

export interface NamedGap extends KnownGap {
  readonly name: string;
}

const SELECTIONS = GAPS.flatMap(([name, gap]) =>
  gap.objects.map((selection) => ({ ...selection, gap: { ...gap, name } })),
);

const selectionsOf = memoize((apiVersion) =>
  memoize((kind) => SELECTIONS.filter(({ kinds }) => fitsKind(kinds, { apiVersion, kind }))),
);

export function knownGapOf(object: KubeObject): NamedGap | undefined {
  const selections = selectionsOf(object.apiVersion)(object.kind);
  return selections.find(({ conditions }) => conditions.every((condition) => meets(object, condition)))?.gap;
}
