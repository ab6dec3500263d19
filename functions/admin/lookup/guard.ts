import { type GuardView, maybeTimeView } from '../../../shared/admin/views.ts';
import { guardStateOf, needsGuard } from '../../../shared/lease/presence.ts';
import type { Cluster } from '../../../shared/table/control.ts';
import { readGuardRecord } from '../../../shared/table/guards.ts';
import type { Admin } from '../context.ts';

/** Undefined for a cluster that gets no long polls. The stack does not renew its Lease, and so hears of no guard. */
export async function guardViewOf({ table, clock }: Admin, cluster: Cluster): Promise<GuardView | undefined> {
  if (!needsGuard(cluster)) return undefined;
  const record = await readGuardRecord(table, cluster.name);
  return {
    state: guardStateOf(record, clock.now()),
    checkedInAt: maybeTimeView(record?.checkedInAt),
    renewedAt: maybeTimeView(record?.renewed?.at),
    error: record?.error,
    unreached: record?.unreached,
  };
}
