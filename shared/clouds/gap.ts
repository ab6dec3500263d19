/** A known gap is a sort of change that no event reports. Its conditions pick the objects that it can happen to. */
import { fitsGlob } from '../glob.ts';
import { isRecord, valueAt } from '../json.ts';
import type { KubeObject } from '../model/target.ts';

/** A test of one field of the resource. `field` is a dotted path, and may lead through lists. */
export interface Condition {
  readonly field: string;
  readonly holds: (values: readonly unknown[]) => boolean;
}

/** The objects of these kinds for which every condition holds. */
export interface Selection {
  readonly kinds: readonly string[];
  readonly conditions: readonly Condition[];
}

/** A reason why objects must keep polling although they have keys. */
export interface KnownGap {
  /** How many of the changes that matter wake nothing. */
  readonly misses: 'most' | 'some';
  /** A clause that can follow "since". */
  readonly reason: string;
  /** Whether the poll itself renews a credential, which lapses as soon as polls come less often. */
  readonly renewsCredential?: true;
  readonly objects: readonly Selection[];
}

/** Gaps by name. The inventory stores the name, so that `explain` can give the reason. */
export type KnownGaps = Readonly<Record<string, KnownGap>>;

export const of = (kinds: readonly string[], ...conditions: Condition[]): Selection => ({ kinds, conditions });

/** `pending-acceptance`, `pendingAcceptance` and `PENDING_ACCEPTANCE` are one state, and `true` may be a text. */
const spelling = (value: unknown): string => String(value).replace(/(?<=[a-z])[-_ ]/gi, '');

/** Letter case is ignored, and `*` in a wanted value matches anything. */
const isAmong = (wanted: readonly string[]) => (value: unknown) =>
  wanted.some((pattern) => fitsGlob(spelling(pattern), spelling(value)));

/** The field has a value. Terraform reports one that was left out as empty, zero or false, so those do not count. */
export const has = (field: string): Condition => ({ field, holds: (values) => values.some(Boolean) });

export const lacks = (field: string): Condition => ({ field, holds: (values) => !values.some(Boolean) });

export const is = (field: string, ...wanted: string[]): Condition => ({
  field,
  holds: (values) => values.some(isAmong(wanted)),
});

/** The field has a value, and it is none of these. */
export const isOtherThan = (field: string, ...harmless: string[]): Condition => ({
  field,
  holds: (values) => !values.every(isAmong(harmless)),
});

/** As `isOtherThan`, for a field whose default is not harmless: it also holds if there is no value. */
export const unless = (field: string, ...harmless: string[]): Condition => ({
  field,
  holds: (values) => values.length === 0 || !values.every(isAmong(harmless)),
});

/** The values at a path. A block is a list in one version of a kind and an object in the next, and reads the same. */
function valuesAt(value: unknown, steps: readonly string[]): unknown[] {
  if (Array.isArray(value)) return value.flatMap((item) => valuesAt(item, steps));
  const [step, ...rest] = steps;
  if (step === undefined) return value === undefined || value === null || value === '' ? [] : [value];
  return isRecord(value) && Object.hasOwn(value, step) ? valuesAt(value[step], rest) : [];
}

/** Where Crossplane's and ACK's objects hold a resource's fields, both those asked for and those observed. */
export const PARTS = ['spec.forProvider', 'spec.initProvider', 'status.atProvider', 'spec', 'status'];

export function meets(object: KubeObject, { field, holds }: Condition): boolean {
  const parts = PARTS.map((part) => valueAt(object, part));
  return holds(valuesAt(parts, field.split('.')));
}
