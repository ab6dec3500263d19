import { isRecord } from '../json.ts';
import type { KubeObject } from '../model/target.ts';
import { type Field, fieldsOf, labelOf } from './fields.ts';

/** An object, read the same way whichever controller laid it out. */
export interface View {
  readonly object: KubeObject;
  /** What the controller saw in the cloud. */
  readonly observed: readonly Field[];
  /** The top level of what it saw, then of what the user asked for. */
  readonly fields: readonly Field[];
  readonly externalName: string | undefined;
  /** The provider's id, then the external name. */
  readonly ids: readonly string[];
}

/** Whether an API group is that of an ACK controller. */
export const isAck = (group: string): boolean => group.endsWith('.services.k8s.aws');

const partAt = (value: unknown, key: string): unknown => (isRecord(value) ? value[key] : undefined);

/** The parts of an object that hold what was observed and what is desired. */
export function partsOf({ spec, status }: KubeObject): { observed: unknown[]; desired: unknown } {
  const [atProvider, forProvider] = [partAt(status, 'atProvider'), partAt(spec, 'forProvider')];
  return atProvider !== undefined || forProvider !== undefined
    ? { observed: [atProvider], desired: forProvider }
    : { observed: [partAt(status, 'ackResourceMetadata'), status], desired: spec };
}

export function viewOf(object: KubeObject): View {
  const parts = partsOf(object);
  const observed = fieldsOf(parts.observed, 1);
  const fields = observed.filter(({ depth }) => depth === 0).concat(fieldsOf(parts.desired, 0));
  const externalName = object.metadata.annotations?.['crossplane.io/external-name'] || undefined;
  const id = observed.find(({ name, depth }) => name === 'id' && depth === 0)?.value;
  return { object, observed, fields, externalName, ids: [id, externalName].filter((one) => one !== undefined) };
}

/** The texts at a dotted path, through any lists on the way. */
function textsAt(value: unknown, steps: readonly string[]): string[] {
  if (Array.isArray(value)) return value.flatMap((item) => textsAt(item, steps));
  const [step, ...rest] = steps;
  if (step === undefined) return typeof value === 'string' && value.trim() !== '' ? [value.trim()] : [];
  return isRecord(value) && Object.hasOwn(value, step) ? textsAt(value[step], rest) : [];
}

/** The values of a kind rule's placeholder: `externalName`, a path from the object's root, or a field of its resource. */
export function valuesOf({ object, fields, externalName }: View, placeholder: string): string[] {
  if (placeholder === 'externalName') return externalName === undefined ? [] : [externalName];
  if (!placeholder.includes('.')) {
    const { name } = labelOf(placeholder);
    return fields.filter((field) => field.name === name).map(({ value }) => value);
  }
  const { observed, desired } = partsOf(object);
  return textsAt(/^(metadata|spec|status)\./.test(placeholder) ? object : [observed, desired], placeholder.split('.'));
}
