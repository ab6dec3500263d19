import { OperationError } from '../../shared/errors.ts';
import { stackTable } from '../../shared/runtime/ports.ts';
import { type Cluster, putCluster } from '../../shared/table/control.ts';
import { readClusterSync } from '../../shared/table/syncs.ts';
import type { LocalStack } from './stack.ts';

/** Registers a context of the local stack's kubeconfig as a cluster, and waits for its first sync. */
export async function registerContext(
  stack: LocalStack,
  name: string,
  context: string,
  settings: Partial<Pick<Cluster, 'controllerRoles' | 'shadow' | 'managePolls' | 'events'>> = {},
): Promise<void> {
  const { runtime } = stack;
  const table = stackTable(runtime);
  await putCluster(table, {
    name,
    connection: { type: 'kubeconfig', context },
    controllerRoles: [],
    shadow: false,
    addedBy: 'local',
    addedAt: runtime.clock.now(),
    ...settings,
  });
  // The schedule, or a continuation, may have got to the cluster first.
  while ((await stack.invoke('discover', { cluster: name })) !== 'synced') {
    await stack.functions.idle();
    const sync = await readClusterSync(table, name);
    if (sync?.syncedAt !== undefined) return;
    if (sync?.error) throw new OperationError(`cannot discover cluster ${name}: ${sync.error}`);
    if (sync?.failingKinds) throw new OperationError(`cannot list any kind of cluster ${name}`);
  }
}
