/** The inventory has an entry for each object that discovery has seen. A sync compares each scan with it. */
import * as z from 'zod/mini';
import { edit, lifecycle } from '../model/activity.ts';
import { composite } from '../model/composite.ts';
import { scopedKey } from '../model/key.ts';
import { observed } from '../model/observation.ts';
import { pollFacts, settling } from '../model/scan.ts';
import { kindId, objectName, type Target, target } from '../model/target.ts';
import { fromItem, readItems, toItem } from './items.ts';
import { PARTITIONS } from './partitions.ts';
import type { ItemKey, Range, Table } from './table.ts';

/** The last decision on an object's poll. A change is under way for as long as the annotation differs from it. */
const pollDecision = z.object({
  /** The long poll that it is to have. Absent for none. */
  interval: z.optional(z.number()),
  at: z.number(),
  /**
   * When a review found that the change was no longer in the backlog, although discovery had not seen it on the object.
   */
  endedBy: z.optional(z.number()),
  /** When its last grant was due, and the gap to the next. */
  grants: z.optional(z.object({ dueAt: z.number(), gap: z.number() })),
});

/** An object as discovery last saw it. It has one discovered route for each of its keys. */
const entry = z.object({
  target,
  keys: z.array(scopedKey),
  /** Why it has no keys. */
  reason: z.optional(z.string()),
  /** The keys that it would have if it were not excluded. */
  excludedKeys: z.optional(z.array(scopedKey)),
  /** Set while its routes are being changed: the keys whose routes may or may not be there. */
  inDoubt: z.optional(z.array(z.string())),
  partOf: z.optional(composite),
  settling: z.optional(settling),
  /** It is unsettled, and discovery has queued a nudge for that. */
  followed: z.optional(z.boolean()),
  observed: z.optional(observed),
  ...lifecycle.shape,
  /** Its latest edits, oldest first. */
  edits: z.optional(z.array(edit)),
  ...pollFacts.shape,
  /**
   * Absent until this stack first changes the object's poll, or finds a long poll on it that this stack has to take
   * back.
   */
  decided: z.optional(pollDecision),
});

export type Entry = z.infer<typeof entry>;

const entryKey = (of: Target): ItemKey => ({ pk: PARTITIONS.inventory(of.cluster, kindId(of)), sk: objectName(of) });

export const readEntries = async (table: Table, targets: readonly Target[]): Promise<Entry[]> =>
  (await table.getMany(targets.map(entryKey))).map((item) => fromItem(entry, item));

/** The entries of one kind, given by its `kindId`, in the order of their `objectName`. */
export const entriesOf = (table: Table, cluster: string, kind: string, range?: Range): AsyncIterable<Entry> =>
  readItems(table, entry, PARTITIONS.inventory(cluster, kind), range);

export const putEntries = (table: Table, entries: readonly Entry[]): Promise<void> =>
  table.putMany(entries.map((each) => toItem(entryKey(each.target), each)));

export const deleteEntries = (table: Table, targets: readonly Target[]): Promise<void> =>
  table.deleteMany(targets.map(entryKey));
