/**
 * The known gaps: why an object that has keys must keep polling all the same. A gap is a change that no event reports,
 * to a setting, to whether the resource exists or is ready, or to a state or address that others rely on.
 * A measurement, such as a queue's length, is no gap.
 */

import { type KnownGap, type KnownGaps, meets } from '../clouds/gap.ts';
import { GAPS_BY_CLOUD } from '../clouds/gaps.ts';
import { memoize } from '../clouds/memo.ts';
import { fitsKind, type KubeObject } from '../model/target.ts';

const GAPS = Object.values(GAPS_BY_CLOUD).flatMap((gaps) => Object.entries(gaps));

/** The gaps of all clouds, by name. Clouds that use the same name have their objects joined under it. */
export const KNOWN_GAPS: KnownGaps = Object.fromEntries(
  GAPS.map(([name, gap]) => [
    name,
    { ...gap, objects: GAPS.flatMap(([other, { objects }]) => (other === name ? objects : [])) },
  ]),
);

export type { KnownGap };

interface NamedGap extends KnownGap {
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
