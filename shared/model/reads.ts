/** Counts controllers' reads of the cloud, from which savings are worked out. One reconcile counts as one read. */
import { sortBy } from 'es-toolkit';
import * as z from 'zod/mini';
import { groupBy, sumRecords } from '../collections.ts';
import { LIMITS } from '../limits.ts';

/** Why kubenudge woke a controller. `nudges` are those for events, with their follow-ups and checks. */
const READ_CAUSES = ['nudges', 'catchUps', 'standingIn', 'grants', 'withdrawals'] as const;

/**
 * `baseline` is the reads that short polls would have made, and `spared` is how many of those the long polls avoided.
 */
export const readCounts = z.partialRecord(z.enum(['baseline', 'spared', ...READ_CAUSES]), z.number());

/** The reads of the objects of one kind that share an account and a namespace. */
export const readsLine = z.object({
  cluster: z.string(),
  kind: z.string(),
  account: z.optional(z.string()),
  namespace: z.optional(z.string()),
  counts: readCounts,
});

export type ReadCause = (typeof READ_CAUSES)[number];
export type ReadCounts = z.infer<typeof readCounts>;
export type ReadsLine = z.infer<typeof readsLine>;

/** Stands for the accounts and namespaces of lines that had to be joined. */
export const SEVERAL = '*';

export const causedIn = (counts: ReadCounts): number =>
  READ_CAUSES.reduce((sum, cause) => sum + (counts[cause] ?? 0), 0);

export const scaled = (counts: ReadCounts, factor: number): ReadCounts =>
  Object.fromEntries(Object.entries(counts).map(([name, amount]) => [name, amount * factor]));

export const totalOf = (lines: readonly Pick<ReadsLine, 'counts'>[]): ReadCounts =>
  sumRecords(lines.map(({ counts }) => counts));

/** One line for each cluster, kind, account and namespace. */
export function sumLines(lines: readonly ReadsLine[]): ReadsLine[] {
  const same = groupBy(lines, ({ cluster, kind, account, namespace }) => [cluster, kind, account, namespace].join('#'));
  return [...same.values()].map((some) => ({ ...some[0], counts: totalOf(some) }));
}

/** As `sumLines`, for one table item. If there are too many, the smallest are joined, so every total stays right. */
export function fitLines(lines: readonly ReadsLine[]): ReadsLine[] {
  const largestFirst = sortBy(sumLines(lines), [({ counts }) => -(counts.baseline ?? causedIn(counts))]);
  const rest = largestFirst.splice(LIMITS.readsLinesPerItem);
  return [...largestFirst, ...sumLines(rest.map((line) => ({ ...line, account: SEVERAL, namespace: SEVERAL })))];
}
