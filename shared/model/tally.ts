/** The sums that `kubenudge report` is made of. Any two tallies add up to a third, in any order. */
import * as z from 'zod/mini';
import { groupBy } from '../collections.ts';
import { LIMITS } from '../limits.ts';
import { CORRECTION_CAUSES } from './activity.ts';

const COUNTS = [
  /** Routed changes by anyone but a controller. */
  'changes',
  /** Nudges that an event scheduled, and that were sent. */
  'nudges',
  /** Nudges that shadow mode recorded in place of sending them. */
  'shadowNudges',
  'confirmed',
  'unanswered',
  'unnamed',
  'neverConverging',
  /** Own writes past the tenth in a row to one target. They are no corrections, or one loop would outnumber all else. */
  'repeatedWrites',
  /** Each is also one of the next three. */
  'corrections',
  'announced',
  'unannounced',
  'unjudged',
  /** Changes that controllers found, and showed in their objects' status. Each is also one of the next three. */
  'statusChanges',
  'announcedChanges',
  'unannouncedChanges',
  'unjudgedChanges',
] as const;

/** From a change to its event's arrival, from a change to its nudge, and from an event's arrival to the correction. */
const DURATIONS = ['arrivalDelay', 'nudgeDelay', 'lead'] as const;

export type Count = (typeof COUNTS)[number];

/** How many durations fell into each bucket. Each bucket is 4% wider than the last, so a percentile is within 2%. */
const histogram = z.record(z.string(), z.number());
const GROWTH = 1.04;

const row = z.object({
  /** A row of a `caller`, by its short name, or of a `via` counts only `changes`. */
  by: z.enum(['total', 'kind', 'feed', 'service', 'caller', 'via']),
  name: z.string(),
  counts: z.partialRecord(z.enum(COUNTS), z.number()),
  durations: z.partialRecord(z.enum(DURATIONS), histogram),
});

const example = z.object({
  of: z.enum(['announced', 'unannounced', 'neverConverging']),
  target: z.string(),
  kind: z.string(),
  action: z.string(),
  at: z.number(),
  by: z.optional(z.enum(CORRECTION_CAUSES)),
});

export const tally = z.object({ rows: z.array(row), examples: z.array(example) });

export type Histogram = z.infer<typeof histogram>;
export type Row = z.infer<typeof row>;
export type Example = z.infer<typeof example>;
export type Tally = z.infer<typeof tally>;
export type Figures = Pick<Row, 'counts' | 'durations'>;

export const histogramOf = (milliseconds: number): Histogram => ({
  [Math.round(Math.log(Math.max(milliseconds, 1)) / Math.log(GROWTH))]: 1,
});

export const sizeOf = (of: Histogram = {}): number => Object.values(of).reduce((sum, count) => sum + count, 0);

/** A percentile in milliseconds: a `share` of 0.5 gives the median. */
export function percentile(of: Histogram, share: number): number | undefined {
  let left = sizeOf(of) * share;
  for (const [bucket, count] of Object.entries(of).sort(([a], [b]) => Number(a) - Number(b))) {
    left -= count;
    if (left <= 0) return Math.round(GROWTH ** Number(bucket));
  }
  return undefined;
}

function addUp(all: readonly (Readonly<Partial<Record<string, number>>> | undefined)[]): Record<string, number> {
  const sums: Record<string, number> = {};
  for (const each of all)
    for (const [name, amount = 0] of Object.entries(each ?? {}))
      if (amount > 0) sums[name] = (sums[name] ?? 0) + amount;
  return sums;
}

export function sumFigures(all: readonly Figures[]): Figures {
  const histograms = DURATIONS.map((name) => [name, addUp(all.map(({ durations }) => durations[name]))] as const);
  return {
    counts: addUp(all.map(({ counts }) => counts)),
    durations: Object.fromEntries(histograms.filter(([, each]) => sizeOf(each) > 0)),
  };
}

/** The latest few of each sort and kind, one for each target, so that a noisy target hides no other. */
function latestExamples(all: readonly Example[]): Example[] {
  const newestFirst = all.toSorted((a, b) => b.at - a.at);
  const latest = [...groupBy(newestFirst, ({ of, target }) => `${of}#${target}`).values()].map(([first]) => first);
  const few = [...groupBy(latest, ({ of, kind }) => `${of}#${kind}`).values()];
  return few.flatMap((each) => each.slice(0, LIMITS.examplesPerKind)).sort((a, b) => b.at - a.at);
}

export function sumTallies(all: readonly Tally[]): Tally {
  const groups = groupBy(
    all.flatMap(({ rows }) => rows),
    ({ by, name }) => `${by}#${name}`,
  );
  return {
    rows: [...groups.values()].map((rows) => ({ ...rows[0], ...sumFigures(rows) })),
    examples: latestExamples(all.flatMap(({ examples }) => examples)),
  };
}
