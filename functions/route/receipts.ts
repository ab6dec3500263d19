/** Keeps the receipts by which the reader of history tells the events that came from those that were lost. */
import { partition } from 'es-toolkit';
import type { Ports } from '../../shared/runtime/ports.ts';
import { recordFailed } from '../../shared/runtime/telemetry.ts';
import { putReceipts, putRecoveredReceipt, type Receipt } from '../../shared/table/receipts.ts';

/**
 * It never rejects, since the nudges are on their way. If a receipt is missing, history only recovers that event once
 * more.
 */
export async function writeReceipts({ table, clock, telemetry }: Ports, receipts: readonly Receipt[]): Promise<void> {
  const [recovered, arrived] = partition(receipts, (receipt) => receipt.recovered === true);
  const ids = arrived.map(({ id }) => id);
  await Promise.all([
    ids.length > 0 && putReceipts(table, ids, clock.now()),
    ...recovered.map(({ id }) => putRecoveredReceipt(table, id, clock.now())),
  ]).catch((error: unknown) => recordFailed(telemetry, 'receipts not written', error));
}
