/**
 * A cluster has one set of manifests. Writing them for another name, or from another cluster's context, would take away
 * rights that its long polls depend on. So `connect` refuses wherever it could be mistaking one cluster for another.
 */
import { isEqual, omit } from 'es-toolkit';
import type { ClusterView } from '../../../shared/admin/views.ts';
import { InputError } from '../../../shared/errors.ts';
import type { Connection } from '../../../shared/model/connection.ts';
import { wrongContext } from './context.ts';
import type { Situation } from './way.ts';

interface Options {
  readonly managePolls?: boolean;
  readonly print?: boolean;
}

const destinationOf = (connection: Connection): object =>
  connection.type === 'eks' ? omit(connection, ['roleArn']) : connection;

/** `others` are the clusters that the stack has under other names. */
export function refuseMixUp(
  { name, options, context, earlier, registered }: Situation & { readonly options: Options },
  connection: Connection,
  others: readonly Pick<ClusterView, 'name' | 'connection'>[],
): void {
  const twin = others.find((other) => isEqual(destinationOf(other.connection), destinationOf(connection)));
  if (twin && connection.type !== 'worker' && !registered)
    throw wrongContext(name, context, `leads to the cluster that is registered as ${twin.name}`);

  // A secret is compared with the context when it is written, and --print does not get that far.
  if (options.print && registered && connection.type === 'secret' && !context.isNamed)
    throw wrongContext(name, context, `is not known to lead to ${name}`);
  if (registered) return;

  // Only an EKS cluster's registration shows which cluster it is.
  if (earlier.hasManifests && !context.isNamed && others.some((other) => other.connection.type !== 'eks'))
    throw wrongContext(name, context, "has kubenudge's manifests already, perhaps for a cluster of another name");
  if (earlier.hasGuard && options.managePolls === undefined)
    throw new InputError(
      `nothing was changed, because the context ${context.name} has a guard, so another stack may be giving long polls there. Give --manage-polls to keep admitting them, or --no-manage-polls to stop that`,
    );
}
