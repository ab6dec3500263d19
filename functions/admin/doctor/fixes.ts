import { isEqual } from 'es-toolkit';
import { connectionFlags, inlineCommand } from '../../../shared/admin/commands.ts';
import type { Cluster } from '../../../shared/table/control.ts';
import type { Admin } from '../context.ts';

/**
 * The whole command that brings a cluster's manifests up to date. `connect` keeps what is registered, so the flags of the
 * connection are needed only for one that is being checked before it is saved.
 */
export function connectCommand(admin: Admin, cluster: Cluster, ...more: readonly string[]): string {
  const { name, connection, controllerRoles, shadow, managePolls, events } = cluster;
  const isSaved = isEqual(admin.control.clusters.get(name)?.connection, connection);
  const unsaved = [
    ...connectionFlags(connection),
    ...controllerRoles.flatMap((role) => ['--controller-role', role]),
    ...(shadow ? ['--shadow'] : []),
  ];
  const grants = [...(managePolls ? ['--manage-polls'] : []), ...(events ? ['--events'] : [])];
  return inlineCommand(admin, 'connect', name, ...(isSaved ? [] : unsaved), ...grants, ...more);
}

export const applyManifests = (admin: Admin, cluster: Cluster, ...more: readonly string[]): string =>
  `run ${connectCommand(admin, cluster, ...more)} (with --print, it gives the manifests for Git)`;

export const checkAgain = (admin: Admin, { name }: Cluster): string =>
  `mend the cause, then run ${inlineCommand(admin, 'doctor', '--cluster', name)}`;
