/**
 * The journal holds every routed change, and every change that a poll found, for seven days. An entry's sort key is its
 * position, which is its time and then a hash, so entries are read in the order in which they happened. `kubenudge
 * changes` lists them, and `discover` sums them up into tallies once they are old enough to be judged.
 */
import * as z from 'zod/mini';
import { hashOf } from '../digest.ts';
import { CORRECTION_CAUSES } from '../model/activity.ts';
import { caller } from '../model/caller.ts';
import { rank } from '../model/hit.ts';
import { type StatusChange, statusChange } from '../model/observation.ts';
import { ROUTE_OUTCOMES } from '../model/outcomes.ts';
import { type Target, target, targetId } from '../model/target.ts';
import { RETENTION, readItemsTolerantly, sortableTime, type TolerantReader, toItem } from './items.ts';
import { PARTITIONS } from './partitions.ts';
import type { Item, Range, Table } from './table.ts';

/** The journal is sharded, because its writes all go to its newest end, and a partition takes 1,000 writes a second. */
const SHARDS = ['0', '1', '2', '3'];

/** Readers mostly stop early, and DynamoDB bills all that a page holds. */
const PAGE_SIZE = 200;

/** What became of a change for one of its targets. */
const reached = z.object({
  target,
  outcome: z.enum(ROUTE_OUTCOMES),
  /** If it is absent, the target counts as `first` unless its entry is `continued`. */
  rank: z.optional(rank),
  /** When the nudge that this change scheduled is due. Absent if the change scheduled none. */
  due: z.optional(z.number()),
  /** For an own write, when the controller last wrote before its present run of writes. */
  priorWriteAt: z.optional(z.number()),
  /** See `OwnWriteRound` for these three. */
  neverConverges: z.optional(z.boolean()),
  stillDiverges: z.optional(z.boolean()),
  repeats: z.optional(z.boolean()),
});

const verdict = z.object({
  by: z.optional(z.enum(CORRECTION_CAUSES)),
  /** How many milliseconds before the write its event arrived. */
  lead: z.optional(z.number()),
});

const changeEntry = z.object({
  position: z.string(),
  id: z.string(),
  action: z.string(),
  ...caller.shape,
  feed: z.string(),
  /** By the cloud's clock, or on arrival if the event does not say. */
  changedAt: z.number(),
  arrivedAt: z.number(),
  reached: z.array(reached),
  /** See `Change` for these two. */
  inHistory: z.optional(z.literal(true)),
  recovered: z.optional(z.literal(true)),
  /** Another entry has the first targets of this change. */
  continued: z.optional(z.boolean()),
  /** It was written after its position may have been tallied, so a copy is tallied in its place. */
  late: z.optional(z.boolean()),
  /** It is there only to be tallied: the original was late, or its nudge or verdict was still open. */
  copy: z.optional(z.boolean()),
  /** The position of the entry that this is a copy of, if that was still open when it was to be tallied. */
  carriedFrom: z.optional(z.string()),
  /** What was decided of its correction while its nudge was still open. With no `by`, it was unannounced. */
  verdict: z.optional(verdict),
});

/** The writes that named no resource, as one process of `route` has counted them since its last such entry. */
const unnamedEntry = z.object({
  position: z.string(),
  unnamed: z.array(z.object({ feed: z.string(), service: z.string(), count: z.number() })),
});

/** A change that discovery saw in an object's status. */
const statusEntry = z.extend(z.pick(changeEntry, { position: true, arrivedAt: true, copy: true, carriedFrom: true }), {
  target,
  status: statusChange,
});

const journalEntry = z.union([changeEntry, unnamedEntry, statusEntry]);

export type Reached = z.infer<typeof reached>;
export type Verdict = z.infer<typeof verdict>;
export type ChangeEntry = z.infer<typeof changeEntry>;
export type UnnamedEntry = z.infer<typeof unnamedEntry>;
export type StatusEntry = z.infer<typeof statusEntry>;
export type JournalEntry = z.infer<typeof journalEntry>;

/** A text that sorts before every position at or after that time. */
export const startOf = (at: number): string => sortableTime(at);

export const positionAt = (at: number, identity: string): string => `${startOf(at)}#${hashOf(identity, 16)}`;

export const timeOf = (position: string): number => Number.parseInt(position, 10);

export const statusEntryOf = (of: Target, status: StatusChange): StatusEntry => ({
  position: positionAt(status.until, targetId(of)),
  arrivedAt: status.until,
  target: of,
  status,
});

function itemOf(entry: JournalEntry): Item {
  const { position } = entry;
  const shard = position.charCodeAt(position.length - 1) % SHARDS.length;
  return toItem({ pk: PARTITIONS.journal(String(shard)), sk: position }, entry, timeOf(position) + RETENTION);
}

/** False if the position is taken, as it is when an event is delivered again. */
export const addToJournal = (table: Table, entry: JournalEntry): Promise<boolean> =>
  table.put(itemOf(entry), { field: 'position', equals: undefined });

/** For entries that may replace whatever has their positions. */
export const putInJournal = (table: Table, entries: readonly JournalEntry[]): Promise<void> =>
  table.putMany(entries.map(itemOf));

/** The entries of all shards as one sequence, without those that cannot be read. */
export async function* readJournal(
  reader: TolerantReader,
  range: Pick<Range, 'after' | 'until' | 'descending'>,
): AsyncGenerator<JournalEntry> {
  const heads = await Promise.all(
    SHARDS.map(async (shard) => {
      const rest = readItemsTolerantly(reader, journalEntry, PARTITIONS.journal(shard), {
        ...range,
        pageSize: PAGE_SIZE,
      });
      return { rest, next: await rest.next() };
    }),
  );
  for (;;) {
    const open = heads.flatMap((head) => (head.next.done ? [] : { head, entry: head.next.value }));
    const first = open.sort((a, b) => (a.entry.position < b.entry.position ? -1 : 1)).at(range.descending ? -1 : 0);
    if (!first) return;
    yield first.entry;
    first.head.next = await first.head.rest.next();
  }
}
