/** Finds out which outside changes their controllers went on to correct. */
import { uniqBy } from 'es-toolkit';
import pMap from 'p-map';
import type { Config } from '../config/schema.ts';
import { clusterKindId, type Target, targetId } from '../model/target.ts';
import { readDeliveries } from '../table/deliveries.ts';
import { type Entry, readEntries } from '../table/inventory.ts';
import type { ChangeEntry } from '../table/journal.ts';
import type { Table } from '../table/table.ts';
import { readEditsKnownUntil } from './assess.ts';
import { latestCause } from './judge.ts';

const AT_ONCE = { concurrency: 16 };

/** An outside change to a target, and when the target's controller next wrote to the cloud. */
export interface Sequence {
  readonly change: Pick<ChangeEntry, 'changedAt' | 'arrivedAt' | 'principal'>;
  readonly target: Target;
  readonly writtenAt: number;
}

/** Whether something in the cluster may have caused the write. An object that is gone may have been deleted by it. */
function hasOtherCause(
  { change, target }: Sequence,
  entry: Entry | undefined,
  explainsFor: number,
  latest: number,
): boolean {
  if (!entry || entry.frozen === 'deleting' || (target.uid ?? entry.target.uid) !== entry.target.uid) return true;
  // Without a generation, discovery cannot have seen an edit.
  if (entry.generation === undefined) return true;
  // A notice has no caller, and may only report the controller's own work on an earlier edit.
  const since = change.changedAt - (change.principal === undefined ? explainsFor : 0);
  const { createdAt = 0, edits = [] } = entry;
  return createdAt > since || edits.some(({ of, from, until }) => of === 'spec' && from <= latest && until > since);
}

/** The sequences whose write came soon after the change was heard or nudged, and is known to have no other cause. */
export async function correctionsAmong<Each extends Sequence>(
  { table, config }: { readonly table: Table; readonly config: Config },
  sequences: readonly Each[],
): Promise<Each[]> {
  const { explainsFor } = config.timing;
  const targets = sequences.map(({ target }) => target);
  const entries = await readEntries(table, uniqBy(targets, targetId));
  const entryOf = new Map(entries.map((entry) => [targetId(entry.target), entry]));
  const readKnown = async (of: Target) => [clusterKindId(of), await readEditsKnownUntil(table, of)] as const;
  const knownUntil = new Map(await pMap(uniqBy(targets, clusterKindId), readKnown, AT_ONCE));

  async function isCorrection(sequence: Each): Promise<boolean> {
    const { change, target, writtenAt } = sequence;
    const latest = latestCause({ changedAt: writtenAt, arrivedAt: Number.POSITIVE_INFINITY }, config.timing);
    if ((knownUntil.get(clusterKindId(target)) ?? 0) < latest) return false;
    if (hasOtherCause(sequence, entryOf.get(targetId(target)), explainsFor, latest)) return false;
    if (writtenAt <= change.arrivedAt + explainsFor) return true;
    // A pause or a backlog can hold a nudge for hours. If the first one led to no write, there was nothing to correct.
    const records = await readDeliveries(table, target, change.arrivedAt - explainsFor);
    const sent = records.filter(({ outcome, at }) => outcome === 'sent' && at >= change.arrivedAt);
    return Math.abs(writtenAt - Math.min(...sent.map(({ at }) => at))) <= explainsFor;
  }
  const verdicts = await pMap(sequences, isCorrection, AT_ONCE);
  return sequences.filter((_, index) => verdicts[index]);
}
