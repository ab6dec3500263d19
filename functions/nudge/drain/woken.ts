/**
 * Counts the nudges that no event asked for, since the reads that they cause reduce the savings. The journal counts
 * those for events.
 */
import type { Nudge } from '../../../shared/model/nudge.ts';
import type { Purpose } from '../../../shared/model/purposes.ts';
import type { ReadCause, ReadsLine } from '../../../shared/model/reads.ts';
import { kindId } from '../../../shared/model/target.ts';
import type { Ports } from '../../../shared/runtime/ports.ts';
import { recordFailed } from '../../../shared/runtime/telemetry.ts';
import { putWoken } from '../../../shared/table/meter.ts';

const CAUSES: Partial<Record<Purpose, ReadCause>> = {
  'catch-up': 'catchUps',
  'stand-in': 'standingIn',
  grant: 'grants',
  withdrawal: 'withdrawals',
};

/**
 * The read that a nudge with a permit will cause. One that has failed or been held was counted at its first attempt.
 */
export function readsCausedBy({ purpose, target, account, attempt }: Nudge): ReadsLine[] {
  const cause = CAUSES[purpose];
  if (!cause || attempt.failure || attempt.heldSince !== undefined) return [];
  const { cluster, namespace } = target;
  return [{ cluster, kind: kindId(target), account, namespace, counts: { [cause]: 1 } }];
}

/** Stores the counts of a whole run of the drain in one write. No nudge depends on it, so it never rejects. */
export async function storeWoken(ports: Ports, cluster: string, lines: readonly ReadsLine[]): Promise<void> {
  if (lines.length === 0) return;
  try {
    await putWoken(ports.table, ports.clock, cluster, lines);
  } catch (error) {
    recordFailed(ports.telemetry, 'record not written', error, { cluster });
  }
}
