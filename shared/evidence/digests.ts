/**
 * Digests of the settings in an object's `status.atProvider`, and what two sets of them show. No I/O.
 *
 * Each setting takes six characters: three for its path and three for its values. So a field that a new provider adds
 * changes no other field's digest, and a digest is far too short to give a value away. Counters and times are left out
 * (`volatile.ts`), so a poll that finds nothing new costs no write to the table.
 *
 * A setting that appears for the first time is no change, since a new provider may have added it. That hides the first
 * rule of an empty list. Settings that a status leaves out are not seen: most of provider-aws's, and all of ACK's.
 */
import { crc32 } from 'node:zlib';
import { memoize } from 'es-toolkit';
import { annotationOf, statusOf } from '../controllers/state.ts';
import { isRecord, parseJson, valueAt } from '../json.ts';
import type { KubeObject } from '../model/target.ts';
import { isVolatile } from './volatile.ts';

const PART = 3;

/** Stands for the value of a setting that the spec asks for and the status does not show. No digest has a dot. */
const NOT_SHOWN = '.'.repeat(PART);

/** Maps whose keys users choose. Each is one setting, so that a new key is a change and not a new field. */
const MAPS = new Set(['tags', 'tagsAll', 'labels', 'variables', 'appSettings']);

/** A spec's references to other objects have no counterpart in the status. */
const REFERENCE = /(Refs?|Selector)$/;

const TIME = /^\d{4}-\d\d-\d\d[T ]\d\d:\d\d/;

function hash(text: string): string {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(crc32(text));
  return bytes.toString('base64url').slice(0, PART);
}

/** One text for all spellings of a value. Clouds return lists, and the statements of a policy, in any order. */
function canonical(value: unknown): string {
  if (typeof value === 'string' && value.startsWith('{')) return canonical(parseJson(value) ?? ` ${value}`);
  if (Array.isArray(value)) return `[${value.map(canonical).sort()}]`;
  if (!isRecord(value)) return JSON.stringify(value);
  return `{${Object.entries(value)
    .map(([name, inner]) => `${name}:${canonical(inner)}`)
    .sort()}}`;
}

/** The values under each dotted path. The items of a list share their paths. */
function flatten(value: unknown, path = '', into = new Map<string, unknown[]>()): Map<string, unknown[]> {
  if (value === undefined || value === null) return into;
  const isMap = MAPS.has(path.slice(path.lastIndexOf('.') + 1));
  if (Array.isArray(value)) for (const item of value) flatten(item, path, into);
  else if (isRecord(value) && !isMap)
    for (const [name, inner] of Object.entries(value)) flatten(inner, path ? `${path}.${name}` : name, into);
  else {
    const values = into.get(path) ?? [];
    values.push(value);
    into.set(path, values);
  }
  return into;
}

const hasVolatileName = memoize((path: string): boolean => path.split('.').some(isVolatile));

/**
 * Two more settings stand for the `Ready` condition and for Crossplane's last creation of the resource. Their names
 * begin with a capital, so they cannot clash with a field of the status.
 */
const READY = 'Ready';
const CREATION = 'Creation';

/** The digests under each top-level field. Undefined for an object that is not Crossplane's, or was never observed. */
export function digestsOf(object: KubeObject): Record<string, string> | undefined {
  const shown = flatten(valueAt(object.status, 'atProvider'));
  if (shown.size === 0) return undefined;
  const asked = flatten(valueAt(object.spec, 'forProvider'));
  // What is only in `initProvider` is meant to be changed by others, such as an autoscaler.
  const leftToOthers = flatten(valueAt(object.spec, 'initProvider'));
  const isSetting = (path: string, values: unknown[]): boolean =>
    asked.has(path) || !(leftToOthers.has(path) || hasVolatileName(path) || TIME.test(String(values[0])));

  const digests = new Map<string, string>();
  function add(path: string, digest: string): void {
    const [field = ''] = path.split('.', 1);
    digests.set(field, (digests.get(field) ?? '') + hash(path) + digest);
  }
  // Providers leave empty tags out, and the first tag is a change like any other.
  if (!shown.has('tags') && !asked.has('tags')) shown.set('tags', []);
  for (const [path, values] of shown) if (isSetting(path, values)) add(path, hash(canonical(values)));
  for (const path of asked.keys())
    if (!shown.has(path) && !path.split('.').some((name) => REFERENCE.test(name))) add(path, NOT_SHOWN);
  // The condition's time is left out, since a new runtime can restamp it.
  add(READY, hash(statusOf(object, READY) ?? ''));
  add(CREATION, hash(annotationOf(object, 'crossplane.io/external-create-pending') ?? ''));
  return Object.fromEntries(digests);
}

const settingsIn = (digests: string): string[] => digests.match(/.{6}/g) ?? [];
const pathOf = (setting: string): string => setting.slice(0, PART);

/** All digests as one text, which does not depend on the order of the fields. */
export const joinDigests = (digests: Readonly<Record<string, string>>): string =>
  Object.values(digests).flatMap(settingsIn).sort().join('');

/** The fields in which a setting has changed, and the digests that those settings had. One that is new has not changed. */
export function compareDigests(
  before: string,
  after: Readonly<Record<string, string>>,
): { fields: string[]; was: string } {
  const kept = new Set(settingsIn(joinDigests(after)));
  const lost = settingsIn(before).filter((setting) => !kept.has(setting) && !setting.endsWith(NOT_SHOWN));
  const lostUnder = (field: string): string[] => {
    const paths = settingsIn(after[field] ?? '').map(pathOf);
    return lost.filter((setting) => paths.includes(pathOf(setting)));
  };
  const fields = lost.length === 0 ? [] : Object.keys(after).filter((field) => lostUnder(field).length > 0);
  return {
    fields: fields.sort(),
    was: fields
      .filter((field) => field !== READY)
      .flatMap(lostUnder)
      .join(''),
  };
}

/** Whether the controller has undone a change: it has created the resource again, or a setting is back as it was. */
export function wasUndone({ fields, was }: { fields: readonly string[]; was: string }, now: string): boolean {
  const present = settingsIn(now);
  return fields.includes(CREATION) || settingsIn(was).some((setting) => present.includes(setting));
}
