/** The sums that `kubenudge report` is made of. Any two tallies add up to a third, in any order. */
import * as z from 'zod/mini';
import { groupBy, sumRecords } from '../collections.ts';
import { LIMITS } from '../limits.ts';
import { CORRECTION_CAUSES } from './activity.ts';
import { readsLine, sumLines } from './reads.ts';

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
  /** Routed calls, own writes included, from times when history was being read. */
  'checked',
  /** Those of them whose events never came. */
  'recovered',
  'neverConverging',
  /**
   * Own writes past the tenth in a row to one target. They do not count as corrections, or one loop would outnumber all
   * else.
   */
  'repeatedWrites',
  /** Writes by a controller. Each also counts as one of the next three. */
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
  /** What `name` names. Rows by `caller` and by `via` count only `changes`. An `hour` is spelled as `2026-03-01T09`. */
  by: z.enum(['total', 'kind', 'feed', 'service', 'caller', 'via', 'hour']),
  name: z.string(),
  /** The `placeId` of each target that its figures concern. A stored row may lack this, and then cannot be narrowed. */
  places: z.optional(z.array(z.string())),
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

export const tally = z.object({
  rows: z.array(row),
  examples: z.array(example),
  /** The reads that nudges for events caused. */
  reads: z.optional(z.array(readsLine)),
});

export type Histogram = z.infer<typeof histogram>;
export type Row = z.infer<typeof row>;
export type Example = z.infer<typeof example>;
export type Tally = z.infer<typeof tally>;
export type Figures = Pick<Row, 'counts' | 'durations'>;

export const histogramOf = (milliseconds: number): Histogram => ({
  [Math.round(Math.log(Math.max(milliseconds, 1)) / Math.log(GROWTH))]: 1,
});

export const sizeOf = (of: Histogram = {}): number => Object.values(of).reduce((sum, count) => sum + count, 0);

/** How many durations were no longer than this. */
export const countUpTo = (of: Histogram, milliseconds: number): number =>
  Object.entries(of).reduce((sum, [bucket, count]) => sum + (GROWTH ** Number(bucket) <= milliseconds ? count : 0), 0);

/** A percentile in milliseconds: a `share` of 0.5 gives the median. */
export function percentile(of: Histogram, share: number): number | undefined {
  let left = sizeOf(of) * share;
  for (const [bucket, count] of Object.entries(of).sort(([a], [b]) => Number(a) - Number(b))) {
    left -= count;
    if (left <= 0) return Math.round(GROWTH ** Number(bucket));
  }
  return undefined;
}

export function sumFigures(all: readonly Figures[]): Figures {
  const histograms = DURATIONS.map((name) => [name, sumRecords(all.map(({ durations }) => durations[name]))] as const);
  return {
    counts: sumRecords(all.map(({ counts }) => counts)),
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
    ({ by, name, places }) => `${by}#${name}#${places}`,
  );
  return {
    rows: [...groups.values()].map((rows) => ({ ...rows[0], ...sumFigures(rows) })),
    examples: latestExamples(all.flatMap(({ examples }) => examples)),
    reads: sumLines(all.flatMap(({ reads = [] }) => reads)),
  };
}

export interface Place {
  readonly cluster?: string;
  readonly namespace?: string;
}

/** `prod/shop`, or `prod/` for an object that has no namespace. */
export const placeId = ({ cluster, namespace = '' }: Place): string => `${cluster}/${namespace}`;

export const isEverywhere = ({ cluster, namespace }: Place): boolean => (cluster ?? namespace) === undefined;

export const isIn = (wanted: Place, { cluster, namespace }: Place): boolean =>
  (wanted.cluster ?? cluster) === cluster && (wanted.namespace ?? namespace) === namespace;

/** The part of a tally that concerns a cluster or a namespace, or with neither all of it. Its rows have no places. */
export function narrowTally({ rows, examples, reads = [] }: Tally, wanted: Place): Tally {
  function hasPlace(place: string): boolean {
    const [cluster, namespace] = place.split('/');
    return isIn(wanted, { cluster, namespace });
  }
  function hasTarget({ target }: Example): boolean {
    const [cluster, , namespace, name] = target.split('/');
    return isIn(wanted, { cluster, namespace: name && namespace });
  }
  return {
    rows: rows
      .filter(({ places }) => isEverywhere(wanted) || places?.some(hasPlace))
      .map(({ places, ...rest }) => rest),
    examples: examples.filter(hasTarget),
    reads: reads.filter((line) => isIn(wanted, line)),
  };
}
