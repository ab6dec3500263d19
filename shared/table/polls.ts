/**
 * The review decides which poll interval each object should have. These items spare it from reading the whole inventory
 * every minute: it reads a kind again only if something has changed since that kind's last review.
 */
import * as z from 'zod/mini';
import { collect } from '../collections.ts';
import { kindId, objectName, type Target, target } from '../model/target.ts';
import { readItems, toItem } from './items.ts';
import { PARTITIONS } from './partitions.ts';
import type { ItemKey, Table } from './table.ts';

/** A kind's objects by where their polls stand. */
const pollCounts = z.object({
  /** Those that have a long poll of ours, and how many fewer reads a day that makes. */
  long: z.number(),
  readsSaved: z.number(),
  /** Those whose change is under way. */
  granting: z.number(),
  withdrawing: z.number(),
  /** Those that have a long poll of this stack's while an operator's pause holds their nudges back. */
  paused: z.optional(z.number()),
  /** Those that have none and are not getting one, by the reason. */
  short: z.record(z.string(), z.number()),
});

/** The last review of all the objects of one kind. */
const review = z.object({
  cluster: z.string(),
  kindId: z.string(),
  at: z.number(),
  /** The feeds that its objects depend on. */
  feeds: z.array(z.string()),
  /** A digest of those feeds' states, and of everything else that the review was based on apart from the objects. */
  basis: z.string(),
  /** The position of the kind's cursor at the time: see `positionOf`. */
  position: z.string(),
  /** When time alone first changes a decision. */
  changesAt: z.optional(z.number()),
  counts: pollCounts,
  /** If it ran out of time: the last object that it reached, and the counts of the last review that was complete. */
  unfinished: z.optional(z.object({ after: z.string(), lastCounts: z.optional(pollCounts) })),
});

/**
 * Marks an object that changed while it had a long poll or was getting one. It cannot wait for its whole kind's review.
 */
const mark = z.object({ marked: target });

const markOrReview = z.union([mark, review]);

export type PollCounts = z.infer<typeof pollCounts>;
export type Review = z.infer<typeof review>;

/** The counts of the last review that was complete, if there was one. */
export const countsOf = ({ counts, unfinished }: Review): PollCounts => unfinished?.lastCounts ?? counts;

const PREFIX = 'polls#';
const REVIEWS = `${PREFIX}kind#`;

const reviewKey = (of: Review): ItemKey => ({ pk: PARTITIONS.sync(of.cluster), sk: REVIEWS + of.kindId });
const markKey = (of: Target): ItemKey => ({
  pk: PARTITIONS.sync(of.cluster),
  sk: `${PREFIX}mark#${kindId(of)}/${objectName(of)}`,
});

export const putReview = (table: Table, value: Review): Promise<boolean> => table.put(toItem(reviewKey(value), value));

export const deleteReviews = (table: Table, values: readonly Review[]): Promise<void> =>
  table.deleteMany(values.map(reviewKey));

export const readReviews = (table: Table, cluster: string): Promise<Review[]> =>
  collect(readItems(table, review, PARTITIONS.sync(cluster), { prefix: REVIEWS }));

export const putMarks = (table: Table, targets: readonly Target[]): Promise<void> =>
  table.putMany(targets.map((marked) => toItem(markKey(marked), { marked })));

export const deleteMarks = (table: Table, targets: readonly Target[]): Promise<void> =>
  table.deleteMany(targets.map(markKey));

/** A cluster's reviews and up to `mostMarks` of its marks, which sort after them, in one query. */
export async function readPollWork(
  table: Table,
  cluster: string,
  mostMarks: number,
): Promise<{ reviews: Review[]; marks: Target[] }> {
  const reviews: Review[] = [];
  const marks: Target[] = [];
  for await (const item of readItems(table, markOrReview, PARTITIONS.sync(cluster), { prefix: PREFIX })) {
    if (!('marked' in item)) reviews.push(item);
    else if (marks.push(item.marked) === mostMarks) break;
  }
  return { reviews, marks };
}
