/** Works out all that `connect` has to do. It only reads, and tries each write to the cluster in a dry run. */
import { isEqual } from 'es-toolkit';
import { GUARD, type Manifest, NAME, WORKER } from '../../../infra/cluster/subject.ts';
import { inlineCommand, type NamedStack, shellCommand } from '../../../shared/admin/commands.ts';
import { InputError } from '../../../shared/errors.ts';
import type { ClusterClient } from '../../../shared/kubernetes/client.ts';
import type { ClusterAccess, Connection } from '../../../shared/model/connection.ts';
import { groupsToGrant } from '../../manifests/groups.ts';
import { type Identity, identityOf } from '../../manifests/identity.ts';
import { type ManifestOptions, manifestsOf } from '../../manifests/manifests.ts';
import type { SettingOptions } from '../clusters/flags.ts';
import { wrongContext } from './context.ts';
import { planAccessEntries } from './eks.ts';
import { planSecret } from './secret.ts';
import type { Step } from './step.ts';
import { accountOfArn, type Situation, type WayOptions } from './way.ts';

export interface PlanOptions extends WayOptions, SettingOptions, Pick<ManifestOptions, 'namespace' | 'image'> {
  readonly group?: readonly string[];
  readonly server?: string;
  readonly timeout: number;
}

export interface Planning extends Situation {
  readonly options: PlanOptions;
  readonly connection: Connection;
  readonly client: ClusterClient;
  readonly access: ClusterAccess;
}

/** The flags that only some ways of reaching a cluster have a use for. */
const ONLY_FOR = {
  roleArn: { flag: '--role-arn', ways: ['eks', 'worker'] },
  namespace: { flag: '--namespace', ways: ['secret', 'worker', 'kubeconfig'] },
  server: { flag: '--server', ways: ['secret'] },
} as const;

const WAY_NAMES = { eks: 'EKS', secret: 'a secret', worker: 'a worker', kubeconfig: 'its context' };

function refuseUselessFlags({ name, options, connection: { type } }: Planning): void {
  for (const field of ['roleArn', 'namespace', 'server'] as const) {
    const { flag, ways } = ONLY_FOR[field];
    if (options[field] && !ways.some((way) => way === type))
      throw new InputError(`${flag} has no use for ${name}, which is reached by ${WAY_NAMES[type]}`);
  }
}

/** What is not given stays as the stack or the cluster has it. */
function manifestOptionsOf({ name, options, hub, earlier, registered, connection }: Planning): ManifestOptions {
  const managePolls = options.managePolls ?? registered?.managePolls;
  const hasPod = managePolls || connection.type === 'worker';
  const common = {
    stage: hub.stage,
    region: hub.region,
    managePolls,
    events: options.events ?? registered?.events,
    image: options.image ?? (hasPod ? earlier.image : undefined),
  };
  if (connection.type === 'eks') return { ...common, eks: connection.arn, roleArn: connection.roleArn };
  const namespace = options.namespace ?? earlier.namespace;
  if (connection.type !== 'worker') return { ...common, namespace, serviceAccount: true };
  const roleArn = options.roleArn === false ? undefined : (options.roleArn ?? earlier.roleArn);
  return { ...common, namespace, worker: name, account: hub.account, roleArn };
}

export async function planManifests(planning: Planning): Promise<{ identity: Identity; manifests: Manifest[] }> {
  const { options, hub, earlier, connection, client } = planning;
  refuseUselessFlags(planning);
  const flags = manifestOptionsOf(planning);
  const identity = await identityOf(flags, hub);
  const groups = [...(options.group ?? []), ...earlier.groups, ...(await groupsToGrant(client, hub.config))];
  if (groups.length === 0)
    throw new InputError(
      `the context ${planning.context.name} has no provider or ACK controller, and no --group is given`,
    );
  const all = await manifestsOf(flags, identity, groups, hub);
  // The local stack acts as the kubeconfig's user, so a token that never expires would serve nobody.
  return { identity, manifests: all.filter(({ kind }) => kind !== 'Secret' || connection.type === 'secret') };
}

/** The steps in AWS that let the stack in. */
export async function planAccess(stack: NamedStack, planning: Planning, identity: Identity): Promise<Step[]> {
  const { name, options, hub, context, registered, connection, client, access } = planning;
  if (!hub.deployed) return [];
  const { aws, createdAt } = hub.deployed;
  if (connection.type === 'eks' && accountOfArn(connection.arn) === hub.account) {
    const entries = identity.accessEntries?.map(({ input }) => input) ?? [];
    return planAccessEntries(aws, connection.arn, entries, connection.roleArn ? undefined : createdAt);
  }
  const tokenSecret = identity.manifests.find(({ kind }) => kind === 'Secret');
  if (connection.type !== 'secret' || !tokenSecret) return [];
  const { secretId } = connection;
  function onMismatch(server: string): void {
    const why = `is not the cluster at ${server}, which ${secretId} holds`;
    if (!context.isNamed) throw wrongContext(name, context, why);
    // With no registration, the secret is only left over from a cluster that had this name.
    if (!registered) return;
    const forget = inlineCommand(stack, 'clusters', 'remove', name, '--leave-polls');
    throw new InputError(
      `nothing was changed, because the context ${context.name} ${why}. If that cluster is gone, first run ${forget}`,
    );
  }
  const reached = { context: await access.credentials(), isNamed: context.isNamed, server: options.server };
  return [await planSecret({ aws, secretId, client, tokenSecret, ...reached, onMismatch })];
}

/** What the operator has to see to themselves. `connect` deletes nothing. */
export function remarksOf(planning: Planning, identity: Identity, objects: readonly Step[]): string[] {
  const { options, context, earlier, registered, connection } = planning;
  const deleting = (kind: string, name: string): string =>
    shellCommand('kubectl', '--context', context.name, '-n', earlier.namespace ?? NAME, 'delete', kind, name);
  const isWorker = connection.type === 'worker';
  const remarks = [
    earlier.gitOps &&
      objects.some(({ change }) => change !== 'keep') &&
      `${earlier.gitOps} manages these manifests, and may undo the changes. --print gives them for Git.`,
    earlier.hasGuard &&
      !(options.managePolls ?? registered?.managePolls) &&
      `Once no stack gives long polls here, the guard can go: ${deleting('cronjob', GUARD)}`,
    earlier.worker && !isWorker && `The worker is no longer needed: ${deleting('deployment', WORKER)}`,
    isWorker && !(registered?.syncedAt && isEqual(registered.connection, connection)) && identity.steps.join(' '),
  ];
  return remarks.flatMap((remark) => remark || []);
}
