/** Compares an object's stored entry with what a scan has just found. No I/O. */
import { isEqual } from 'es-toolkit';
import type { ScopedKey } from '../model/key.ts';
import type { Observation } from '../model/observation.ts';
import type { Target } from '../model/target.ts';
import type { Entry } from '../table/inventory.ts';

/** One object, as the table has it and as the cluster has it. Either side may lack it. */
export interface Comparison {
  readonly target: Target;
  readonly before?: Entry;
  readonly after?: Entry;
  /** The versions of its status that the scan saw, oldest first. */
  readonly observations?: readonly Observation[];
}

const identical = (a: ScopedKey, b: ScopedKey): boolean =>
  a.key === b.key && a.account === b.account && a.region === b.region;

const sameKeys = (had: readonly ScopedKey[] = [], has: readonly ScopedKey[] = []): boolean =>
  had.length === has.length && has.every((key) => had.some((other) => identical(other, key)));

/** Whether a route for `had` already catches every event that a route for `has` would. */
const covers = (had: ScopedKey, has: ScopedKey): boolean =>
  identical({ key: had.key, account: had.account ?? has.account, region: had.region ?? has.region }, has);

/** Whether the object's routes have to be written or removed. */
export function differs({ before, after }: Comparison): boolean {
  if (!before || !after) return before !== after;
  return (
    before.inDoubt !== undefined ||
    before.reason !== after.reason ||
    before.target.uid !== after.target.uid ||
    before.target.owner !== after.target.owner ||
    before.target.apiVersion !== after.target.apiVersion ||
    !sameKeys(before.keys, after.keys) ||
    !sameKeys(before.excludedKeys, after.excludedKeys)
  );
}

/** Whether the entry has to be written for something that neither its routes nor its poll depend on. */
export const differsInDetail = ({ before, after }: Comparison): boolean =>
  before?.generation !== after?.generation ||
  !isEqual(before?.partOf, after?.partOf) ||
  !isEqual(before?.settling, after?.settling) ||
  before?.followed !== after?.followed ||
  before?.observed?.digests !== after?.observed?.digests ||
  before?.observed?.atRest !== after?.observed?.atRest ||
  before?.observed?.changed?.until !== after?.observed?.changed?.until;

const keysOfSameObject = (before: Entry | undefined, after: Entry | undefined): ScopedKey[] =>
  before && before.target.uid === after?.target.uid ? before.keys : [];

/** Whether an event for the object can have come and gone unrouted. */
export function becameRoutable({ before, after }: Comparison): boolean {
  const had = keysOfSameObject(before, after);
  return after?.keys.some((has) => !had.some((key) => covers(key, has))) ?? false;
}

/**
 * Like `becameRoutable`, for a listing after a ProviderConfig has changed. It ignores a key that only moved to another
 * account, and an object that was left out because of its account. Otherwise one edit would nudge all of a provider's
 * objects.
 */
export function becameRoutableInAnyAccount({ target, before, after }: Comparison): boolean {
  const wasLeftOut = before?.reason === 'excluded-account' || before?.reason === 'other-account';
  if (wasLeftOut && before.target.uid === target.uid) return false;
  const keys = before?.keys.map(({ key, region }) => ({ key, region })) ?? [];
  return becameRoutable({ target, before: before && { ...before, keys }, after });
}

const keysOf = (entry: Entry | undefined): string[] => [
  ...(entry?.keys.map(({ key }) => key) ?? []),
  ...(entry?.inDoubt ?? []),
];

/** The keys whose routes have to go. */
export function obsoleteKeys({ before, after }: Comparison): string[] {
  const kept = keysOf(after);
  return [...new Set(keysOf(before))].filter((key) => !kept.includes(key));
}

/** The entry to keep while the routes change. Its `keys` are only those whose routes the change leaves alone. */
export const entryInDoubt = ({ target, before, after }: Comparison): Entry => ({
  target: before?.target ?? target,
  keys: keysOfSameObject(before, after).filter((had) => after?.keys.some((has) => identical(had, has))),
  inDoubt: [...new Set([...keysOf(before), ...keysOf(after)])],
  generation: after?.generation,
  edits: after?.edits,
  settling: after?.settling,
  followed: after?.followed,
  observed: after?.observed,
  poll: after?.poll,
  frozen: after?.frozen,
  decided: after?.decided,
});
