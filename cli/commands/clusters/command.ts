import { type Command, Option } from 'commander';
import { inlineCommand, type NamedStack } from '../../../shared/admin/commands.ts';
import type { ClusterView } from '../../../shared/admin/views.ts';
import { InputError, OperationError, parseInput } from '../../../shared/errors.ts';
import { clusterName } from '../../../shared/fields.ts';
import { connect } from '../../admin/client.ts';
import { describeConnection, lastSyncOf, modeOf, show } from '../../admin/format.ts';
import { type AdminOptions, adminCommand } from '../../admin/options.ts';
import { note, tableOf, warn } from '../../output.ts';
import { confirmed, onTerminal } from '../../terminal.ts';
import { connectionOf, WAYS } from './file.ts';
import { type SettingOptions, settingsOf, withSettingFlags } from './flags.ts';
import { registerManifests } from './manifests.ts';
import { exportClusters, importClusters, removeCluster } from './transfer.ts';

interface AddOptions extends AdminOptions, SettingOptions {
  readonly eks?: string;
  readonly secret?: string;
  readonly worker?: boolean;
  readonly context?: string;
  readonly roleArn?: string | false;
}

function way(flags: string, description: string): Option {
  const option = new Option(flags, description);
  return option.conflicts(WAYS.filter((name) => name !== option.name()));
}

export function register(program: Command): void {
  const clusters = program
    .command('clusters')
    .summary('register clusters, and print what they need')
    .description('The clusters whose objects the stack discovers and nudges.');

  adminCommand(
    withSettingFlags(
      clusters
        .command('add')
        .summary('register a cluster, or change its settings')
        .description(
          'Register a cluster, once the stack has shown that it can get in. Given again, it changes only the settings that are named.',
        )
        .argument('<name>', 'what to call the cluster')
        .addOption(way('--eks <arn>', 'an EKS cluster'))
        .addOption(way('--secret <id>', 'any cluster, by a Secrets Manager secret that holds server, ca and token'))
        .addOption(way('--worker', 'a cluster that runs `kubenudge worker`, and is in `workers` in kubenudge.yaml'))
        .addOption(way('--context <name>', "a context of the local stack's kubeconfig"))
        .option('--role-arn <arn>', 'the role to assume for an EKS cluster, as for one in another account')
        .option('--no-role-arn', 'assume no role any more'),
    ),
    {
      notes: [
        "Given `--eks`, `--secret` or `--context`, it first connects and tries get, list, watch and a dry-run patch. Rights that are missing for some kinds cause a warning. A worker's cluster cannot be checked. The other settings can be changed while the cluster is down.",
        'A controller role is an IAM role or a Google service account, and `*` in it matches anything. The roles that you give replace the earlier list. Their writes earn only a few rounds of nudges in this cluster (docs/guarantees.md), and `report` counts them as corrections.',
        'While a cluster has long polls, a new connection is accepted only if it leads to the same objects. That cannot be checked for a worker, so give `--leave-polls` if the worker runs in the same cluster. Its long polls then stay managed.',
      ],
      right: 'admin',
      exit: 'It saves nothing and exits with 1 if the stack is not let in or may use no kind.',
      json: '`{cluster: Cluster, created, warnings}`',
      examples: [
        'clusters add prod --eks arn:aws:eks:eu-west-1:111122223333:cluster/prod --shadow',
        'clusters add prod --controller-role arn:aws:iam::111122223333:role/crossplane --no-shadow',
        'clusters add prod --manage-polls',
        'clusters add lab --secret kubenudge/prod/lab',
      ],
    },
  ).action(add);

  adminCommand(clusters.command('list').description('list the registered clusters'), {
    right: 'reading',
    json: '`Cluster[]`',
    examples: ['clusters list --json'],
  }).action(list);

  adminCommand(
    clusters
      .command('remove')
      .summary('forget a cluster and its routes')
      .description(
        'Forget a cluster with its routes, manual ones included. If its objects have long polls, this begins to take them back instead, and has to be run again.',
      )
      .argument('<name>', 'the cluster')
      .option('-y, --yes', 'do not ask first')
      .option('--leave-polls', 'remove it even if its objects keep their long polls'),
    {
      notes: ["The cluster's pauses and backlog are forgotten too."],
      right: 'admin',
      exit: 'If long polls would be left, it turns `--manage-polls` off and exits with 1. Run it again once they are withdrawn.',
      json: '`{removed}`',
      examples: ['clusters remove lab', 'clusters remove lab --yes'],
    },
  ).action(remove);

  adminCommand(
    clusters
      .command('export')
      .summary('print the registrations as a file for Git')
      .description('Print the registered clusters as YAML. It holds no credentials, and nothing that a sync changes.'),
    {
      right: 'reading',
      json: 'the same file as JSON',
      examples: ['clusters export > clusters.yaml'],
    },
  ).action(exportClusters);

  adminCommand(
    clusters
      .command('import')
      .summary('make the registrations agree with a file')
      .description('Check a whole file of clusters, apply it, and show what changed. It is safe to run again.')
      .argument('<file>', 'as `clusters export` prints it; - is standard input')
      .option('--dry-run', 'only check it, and show what would change')
      .option('--prune', 'also remove the clusters that the file does not have, with all their routes')
      .option('--cluster <name>', 'import or prune this cluster only'),
    {
      notes: [
        'While a cluster has long polls, a new connection is accepted only if it leads to the same objects. Even a dry run tries a patch in the cluster, which is why the reading right is not enough.',
      ],
      right: 'admin',
      json: '`{dryRun, added, changed: [{from, to}], removed, unchanged, kept, warnings}`, with clusters as the file has them',
      examples: ['clusters import clusters.yaml --prune --dry-run', 'clusters import clusters.yaml'],
    },
  ).action(importClusters);

  registerManifests(clusters);
}

const clustersTable = (clusters: readonly ClusterView[]): string =>
  tableOf(
    ['NAME', 'MODE', 'POLLS', 'ROUTES', 'SYNCED', 'CONNECTION', 'CONTROLLER ROLES'],
    clusters.map((cluster) => [
      cluster.name,
      modeOf(cluster),
      cluster.managePolls ? 'managed' : undefined,
      cluster.discoveredRoutes + cluster.manualRoutes,
      lastSyncOf(cluster),
      describeConnection(cluster.connection),
      cluster.controllerRoles.join(', '),
    ]),
  );

const nextStepFor = (stack: NamedStack, { name, connection }: ClusterView): string =>
  connection.type === 'worker'
    ? `It syncs once its worker runs, which ${inlineCommand(stack, 'connect', name)} sees to.`
    : `Its first sync has begun; ${inlineCommand(stack, 'routes', 'sync', '--cluster', name)} waits for it.`;

async function add(name: string, options: AddOptions): Promise<void> {
  const { roleArn } = options;
  const call = connect(options);
  const result = await call('clusters.add', {
    name,
    connection: connectionOf(options),
    roleArn: roleArn === false ? null : roleArn,
    ...settingsOf(options),
  });
  for (const warning of result.warnings) warn(warning);
  await show(options, result, () => clustersTable([result.cluster]));
  if (result.created) note(nextStepFor(call, result.cluster));
}

async function list(options: AdminOptions): Promise<void> {
  const call = connect(options);
  const { clusters } = await call('clusters.list', {});
  await show(options, clusters, () => clustersTable(clusters));
  if (clusters.length === 0) note(`No cluster is registered; add one with ${inlineCommand(call, 'connect', 'NAME')}.`);
}

interface RemoveOptions extends AdminOptions {
  readonly yes?: boolean;
  readonly leavePolls?: boolean;
}

async function remove(typed: string, options: RemoveOptions): Promise<void> {
  const name = parseInput(clusterName, typed, 'the name');
  const call = connect(options);
  if (!options.yes) {
    if (!onTerminal()) throw new InputError('there is no terminal to ask on; give --yes');
    const found = (await call('clusters.list', {})).clusters.find((cluster) => cluster.name === name);
    const routes = found
      ? `its ${found.discoveredRoutes} discovered and ${found.manualRoutes} manual routes`
      : 'whatever is left of it';
    if (!(await confirmed(`Remove ${name} and ${routes}?`))) throw new OperationError('nothing was removed');
  }
  await removeCluster(call, name, options.leavePolls);
  await show(options, { removed: name }, () => `removed ${name}`);
}
