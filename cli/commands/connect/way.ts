/** How the stack will reach a cluster: as the flags say, or as it is registered, or else as its context suggests. */
import { secretPrefix } from '../../../infra/names.ts';
import { shellCommand } from '../../../shared/admin/commands.ts';
import type { ClusterView } from '../../../shared/admin/views.ts';
import { InputError, parseInput } from '../../../shared/errors.ts';
import { clusterName, text } from '../../../shared/fields.ts';
import type { Connection } from '../../../shared/model/connection.ts';
import { eksArnOf, roleArnOf } from '../../manifests/identity.ts';
import { type Context, wrongContext } from './context.ts';
import type { Earlier } from './earlier.ts';
import { arnOfContext, looksLikeEks } from './eks.ts';
import type { Hub } from './hub.ts';

export interface WayOptions {
  readonly eks?: string;
  readonly serviceAccount?: boolean;
  readonly secret?: string;
  readonly worker?: string | boolean;
  readonly roleArn?: string | false;
}

export interface Situation {
  readonly name: string;
  readonly options: WayOptions;
  readonly hub: Hub;
  readonly context: Context;
  readonly earlier: Earlier;
  readonly registered?: ClusterView;
}

export const accountOfArn = (arn: string): string | undefined => arn.split(':')[4];

function wayNamedBy({ eks, serviceAccount, secret, worker }: WayOptions): Connection['type'] | undefined {
  if (eks !== undefined) return 'eks';
  if (worker) return 'worker';
  return serviceAccount || secret !== undefined ? 'secret' : undefined;
}

function byWorker({ name, options, context, earlier, registered }: Situation): Connection {
  if (typeof options.worker === 'string' && parseInput(clusterName, options.worker, '--worker') !== name)
    throw new InputError(`a worker has its cluster's name, which is ${name}`);
  const running = earlier.worker?.cluster;
  if (running !== undefined && running !== name) throw wrongContext(name, context, `runs the worker of ${running}`);
  if (running === undefined && registered?.syncedAt && !context.isNamed)
    throw wrongContext(name, context, 'runs no worker');
  return { type: 'worker' };
}

/** `connect` has no credentials for the other account, so it gives the command for the role's template. */
function lacksRole({ name, hub }: Situation, arn: string): InputError {
  const flags = ['--role-template', 'cloudformation', '--account', hub.account, '--region', hub.region];
  const command = shellCommand('kubenudge', 'clusters', 'manifests', '--eks', arn, ...flags, '--stage', hub.stage);
  return new InputError(
    `${name} is in another account than the stack, so the stack needs a role there. Deploy what this prints in ${accountOfArn(arn)}, and then give that role with --role-arn:\n  ${command}`,
  );
}

function byEks(situation: Situation, found: string | undefined): Connection {
  const { name, options, hub, context, registered } = situation;
  const before = registered?.connection.type === 'eks' ? registered.connection : undefined;
  const arn = options.eks === undefined ? (before?.arn ?? found) : eksArnOf(options.eks);
  if (arn === undefined)
    throw new InputError(`the context ${context.name} leads to EKS, but does not show which cluster; give --eks ARN`);
  if (found !== undefined && found !== arn) throw wrongContext(name, context, `leads to ${found}, and not to ${arn}`);
  if (found === undefined && !context.isNamed) throw wrongContext(name, context, `is not known to lead to ${arn}`);
  const roleArn = options.roleArn === false ? undefined : (roleArnOf(options.roleArn) ?? before?.roleArn);
  if (roleArn === undefined && accountOfArn(arn) !== hub.account) throw lacksRole(situation, arn);
  return { type: 'eks', arn, ...(roleArn && { roleArn }) };
}

function bySecret({ name, options, hub, registered }: Situation): Connection {
  if (options.secret !== undefined) return { type: 'secret', secretId: parseInput(text, options.secret, '--secret') };
  if (registered?.connection.type === 'secret') return registered.connection;
  return { type: 'secret', secretId: secretPrefix(hub.stage) + name };
}

export async function chooseConnection(situation: Situation): Promise<Connection> {
  const { name, options, hub, context, registered } = situation;
  const known = wayNamedBy(options) ?? registered?.connection.type;
  if (known === 'worker' || (!known && hub.config.workers.includes(name))) return byWorker(situation);
  if (!hub.deployed) {
    if (known === 'eks' || options.secret !== undefined)
      throw new InputError('the local stack has no EKS and no Secrets Manager, and reaches a cluster by its context');
    return { type: 'kubeconfig', context: context.name };
  }
  if (known === 'secret') return bySecret(situation);
  const found = await arnOfContext(hub.deployed.aws, context);
  return known === 'eks' || found || looksLikeEks(context) ? byEks(situation, found) : bySecret(situation);
}
