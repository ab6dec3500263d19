/**
 * A cluster has one set of manifests. Writing them for another name, or from another cluster's context, would take away
 * rights that its long polls depend on. So `connect` refuses wherever it could be mistaking one cluster for another.
 */
import { isEqual, omit } from 'es-toolkit';
import { serviceAccount, tokenSecret } from '../../../infra/cluster/access.ts';
import type { ClusterView } from '../../../shared/admin/views.ts';
import { InputError, messageOf } from '../../../shared/errors.ts';
import type { ClusterClient } from '../../../shared/kubernetes/client.ts';
import type { Connection } from '../../../shared/model/connection.ts';
import { warn } from '../../output.ts';
import { wrongContext } from './context.ts';
import { readSecret, readToken } from './secret.ts';
import type { Situation } from './way.ts';

interface Options {
  readonly managePolls?: boolean;
  readonly print?: boolean;
}

const destinationOf = (connection: Connection): object =>
  connection.type === 'eks' ? omit(connection, ['roleArn']) : connection;

type Other = Pick<ClusterView, 'name' | 'connection'>;

const registeredAs = ({ name, context }: Pick<Situation, 'name' | 'context'>, twin: Other): InputError =>
  wrongContext(name, context, `leads to the cluster that is registered as ${twin.name}`);

/** `others` are the clusters that the stack has under other names. */
export function refuseMixUp(
  { name, options, context, earlier, registered }: Situation & { readonly options: Options },
  connection: Connection,
  others: readonly Other[],
): void {
  function isTwin(other: Other): boolean {
    if (other.connection.type === 'worker') return other.name === earlier.worker?.cluster;
    if (other.connection.type === 'eks' && other.connection.arn === context.clusterName) return true;
    return isEqual(destinationOf(other.connection), destinationOf(connection));
  }
  const twin = registered ? undefined : others.find(isTwin);
  if (twin) throw registeredAs({ name, context }, twin);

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

/** A cluster that the stack reaches by a secret is recognised by its service account's token, which that secret holds. */
export async function refuseTakenToken(
  situation: Situation,
  client: ClusterClient,
  others: readonly Other[],
): Promise<void> {
  const { hub, earlier, registered } = situation;
  const bySecret = others.flatMap(({ name, connection }) => (connection.type === 'secret' ? { name, connection } : []));
  if (registered || !earlier.hasManifests || !hub.deployed || bySecret.length === 0) return;
  const issued = await readToken({ client, tokenSecret: tokenSecret(serviceAccount(earlier.namespace)) });
  if (!issued) return;
  for (const other of bySecret) {
    // The operator may have rights to their own cluster's secret alone.
    const found = await readSecret(hub.deployed.aws, other.connection.secretId).catch(
      (error: unknown) => void warn(`this cluster may be registered as ${other.name} already: ${messageOf(error)}`),
    );
    if (found?.held?.token === issued.token) throw registeredAs(situation, other);
  }
}
