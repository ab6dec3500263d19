import { sumBy } from 'es-toolkit';
import { inlineCommand, type NamedStack } from '../../../shared/admin/commands.ts';
import { kindId } from '../../../shared/model/target.ts';
import { otherVersionOf } from '../../../shared/queues/workers.ts';
import type { Cluster } from '../../../shared/table/control.ts';
import type { ClusterSync, KindSync } from '../../../shared/table/syncs.ts';
import { isWorker } from '../context.ts';

/** A worker's version comes first, and shows as soon as the stack is upgraded, before the worker's next report. */
export const syncErrorOf = (stack: NamedStack, cluster: Cluster, last: ClusterSync | undefined): string | undefined =>
  (isWorker(cluster) ? otherVersionOf(last, inlineCommand(stack, 'connect', cluster.name)) : undefined) ?? last?.error;

export const failingKindsOf = (syncs: readonly KindSync[]): { kind: string; error: string }[] =>
  syncs.flatMap(({ kind, error }) => (error === undefined ? [] : { kind: kindId(kind), error }));

export const sumOf = (syncs: readonly KindSync[], field: 'objects' | 'routes'): number =>
  sumBy(syncs, (sync) => sync[field]);
