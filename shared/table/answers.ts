/**
 * Whether a cluster's controllers answer their nudges. A silence is a nudge that a controller could have answered and
 * did not, as when ACK's feature gate is off. `doctor` fails until later answers have made up for the silences.
 */
import { union } from 'es-toolkit';
import * as z from 'zod/mini';
import { HOUR } from '../clock.ts';
import { collect } from '../collections.ts';
import { groupOf, type TypeMeta } from '../model/target.ts';
import { RETENTION, readItem, readItems, toItem } from './items.ts';
import { PARTITIONS } from './partitions.ts';
import type { Table } from './table.ts';

/** Silences are counted up to this, so this many answers always make up for them. */
const MOST_SILENCES = 3;

/**
 * A write loses a race only to one that changed the count, and the count soon reaches its bound, so few tries are
 * enough.
 */
const TRIES = 2 * MOST_SILENCES;

/** The record of one API group's controller. */
const groupAnswers = z.object({
  cluster: z.string(),
  group: z.string(),
  /** True once the controller has answered as many nudges as it missed. */
  answered: z.boolean(),
  /** The silences that no answer has made up for. A stored item may lack this: see `silencesOf`. */
  silences: z.optional(z.number()),
  /** Some silences remain, but the last nudge was answered. */
  recovering: z.optional(z.boolean()),
  /** The kinds that are able to answer. A silence counts only for such a kind, so it adds its kind too. */
  kinds: z.optional(z.array(z.string())),
  /** The likely cause of no answer, such as a feature gate. */
  reason: z.optional(z.string()),
  at: z.number(),
});

export type GroupAnswers = z.infer<typeof groupAnswers>;

/** What came of one nudge. */
export interface AnswerOrSilence extends Omit<GroupAnswers, 'silences' | 'recovering' | 'kinds'> {
  readonly kind: string;
  readonly sentAt: number;
  /** An answer from this controller cannot be a coincidence, so it makes up for every silence. */
  readonly conclusive: boolean;
}

export const silencesOf = (stored: GroupAnswers | undefined): number =>
  stored?.silences ?? (stored?.answered === false ? 1 : 0);

export const isKnownToAnswer = (answers: readonly GroupAnswers[], of: TypeMeta): boolean =>
  answers.some(({ group, kinds }) => group === groupOf(of) && kinds?.includes(of.kind));

/** The record after one more answer or silence, or undefined if that adds nothing. */
export function weigh(stored: GroupAnswers | undefined, seen: AnswerOrSilence): GroupAnswers | undefined {
  const { cluster, group, reason = stored?.reason, at } = seen;
  const silences = silencesAfter(stored, seen);
  const kinds = union(stored?.kinds ?? [], [seen.kind]);
  if (silences === stored?.silences && kinds.length === stored.kinds?.length && at - stored.at < HOUR) return undefined;
  const doubts = silences > 0 && { reason, recovering: seen.answered };
  return { cluster, group, answered: silences === 0, silences, kinds, ...doubts, at };
}

function silencesAfter(stored: GroupAnswers | undefined, { answered, conclusive, sentAt }: AnswerOrSilence): number {
  const before = silencesOf(stored);
  if (!answered) return Math.min(before + 1, MOST_SILENCES);
  if (conclusive || !stored) return 0;
  // A controller that restarts stamps all its objects, which looks like many answers. So of the nudges that were
  // awaiting an answer at the same time, only one counts.
  return sentAt < stored.at ? before : Math.max(before - 1, 0);
}

export async function recordAnswer(table: Table, seen: AnswerOrSilence): Promise<void> {
  const key = { pk: PARTITIONS.answers(seen.cluster), sk: seen.group };
  for (let tries = 0; tries < TRIES; tries++) {
    const stored = await readItem(table, groupAnswers, key);
    const next = weigh(stored, seen);
    const unchanged = { field: 'silences', equals: stored?.silences };
    if (!next || (await table.put(toItem(key, next, next.at + RETENTION), unchanged))) return;
  }
}

export const readAnswers = (table: Table, cluster: string): Promise<GroupAnswers[]> =>
  collect(readItems(table, groupAnswers, PARTITIONS.answers(cluster)));
