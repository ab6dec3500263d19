import type { Check, GuardView } from '../../../shared/admin/views.ts';
import { describeUnreached, GUARD_MEANINGS } from '../../../shared/lease/presence.ts';
import type { Cluster } from '../../../shared/table/control.ts';
import type { Admin } from '../context.ts';
import { guardViewOf } from '../lookup/guard.ts';
import { failed, passed, warning } from './checks.ts';
import { applyManifests } from './fixes.ts';

const STAGE = 'guard';

const UNREACHED_FIX =
  'mend the failure that `kubenudge explain` shows for them; meanwhile the guard takes their long polls back, if it may';

function describe({ state, checkedInAt, renewedAt, error }: GuardView): string {
  const facts = [`last check-in: ${checkedInAt ?? 'none seen'}`, `last renewal: ${renewedAt ?? 'none'}`];
  return [GUARD_MEANINGS[state], ...facts, ...(error ? [error] : [])].join('; ');
}

/** It goes by what renewals have seen, so it also works for a cluster with a worker. */
export async function checkGuard(admin: Admin, cluster: Cluster): Promise<Check[]> {
  const guard = await guardViewOf(admin, cluster);
  if (!guard) return [];
  const detail = describe(guard);
  const fix = `${applyManifests(admin, cluster)}, and read the log of the CronJob kubenudge-guard`;
  switch (guard.state) {
    case 'present':
      if (!guard.unreached) return [passed(STAGE, detail)];
      return [failed(STAGE, `${detail}; ${describeUnreached(guard.unreached)}`, UNREACHED_FIX)];
    case 'awaited':
      return [warning(STAGE, detail, `wait ten minutes; if that does not help, ${fix}`)];
    case 'releasing':
      return [
        failed(STAGE, detail, 'mend what keeps the Lease from being renewed; long polls then return by themselves'),
      ];
    case 'missing':
      return [failed(STAGE, detail, fix)];
  }
}
