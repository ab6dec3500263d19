import type { Command } from 'commander';
import { DEFAULT_STAGE } from '../../../infra/names.ts';
import { loadConfig } from '../../../shared/config/load.ts';
import type { Config } from '../../../shared/config/schema.ts';
import { InputError } from '../../../shared/errors.ts';
import { withHelp } from '../../help.ts';
import { type KubeconfigOptions, withCluster } from '../../kubernetes.ts';
import { groupsToGrant } from '../../manifests/groups.ts';
import { identityOf } from '../../manifests/identity.ts';
import { type ManifestOptions, manifestsOf, printManifests } from '../../manifests/manifests.ts';
import { configOption, exclusiveOption } from '../../options.ts';
import { print, printJson } from '../../output.ts';
import { groupOption, imageOption } from './flags.ts';
import { printRoleTemplate, ROLE_FORMATS, type RoleOptions } from './role.ts';

interface Options extends RoleOptions, ManifestOptions, KubeconfigOptions {
  readonly group?: readonly string[];
  readonly accessEntries?: boolean;
  readonly config?: string;
}

export function registerManifests(clusters: Command): void {
  const command = clusters
    .command('manifests')
    .summary('print what a cluster needs: RBAC, admission policy, access entries or worker')
    .description(
      'Print what lets kubenudge into a cluster, for `kubectl apply -f -`. It needs no stack and changes nothing. `connect` applies the same manifests.',
    )
    .addOption(
      exclusiveOption('--eks <arn>', 'for an EKS cluster, reached by access entries', 'serviceAccount', 'worker'),
    )
    .addOption(
      exclusiveOption('--service-account', "for any other cluster, reached by a service account's token", 'worker'),
    )
    .option('--worker <name>', 'for a cluster that takes no inbound calls, and runs the worker')
    .addOption(groupOption())
    .option('--kubeconfig <file>', 'also grant the groups of the providers and ACK controllers in this cluster')
    .option('--context <name>', "the same for a context (default: the kubeconfig's current one)")
    .option('--manage-polls', 'also admit long polls within bounds, and add the guard that takes them back')
    .option('--events', 'also let kubenudge record who changed an object, as a Kubernetes Event on it')
    .addOption(
      exclusiveOption(
        '--role-arn <arn>',
        'with --eks, the role that the stack assumes; with --worker, its IRSA role',
        'serviceAccount',
      ),
    )
    .addOption(
      exclusiveOption('--access-entries', 'with --eks, print only the aws commands', 'serviceAccount', 'worker'),
    )
    .addOption(
      exclusiveOption(
        '--role-template <format>',
        'with --eks, print only the role and access entry for a cluster in another account',
        'serviceAccount',
        'worker',
        'accessEntries',
      ).choices(ROLE_FORMATS),
    )
    .addOption(
      exclusiveOption(
        '--namespace <name>',
        'an existing namespace for the service account (default: create kubenudge)',
        'eks',
      ),
    )
    .addOption(imageOption())
    .addOption(
      exclusiveOption('--account <id>', "with --worker or --role-template, the stack's account", 'serviceAccount'),
    )
    .addOption(exclusiveOption('--region <name>', "the stack's region").env('AWS_REGION'))
    .option('--stage <name>', 'which of the stacks in an account and region', DEFAULT_STAGE)
    .addOption(configOption())
    .option('--json', 'print JSON: a List, or with --access-entries the inputs of the calls');
  withHelp(command, {
    notes: [
      'Give one of `--eks`, `--service-account` and `--worker`. The API groups come from `--group`, or from the cluster that `--kubeconfig` or `--context` names. See docs/clusters.md.',
    ],
    json: 'a `List`, the access entries or the CloudFormation template',
    examples: [
      'clusters manifests --eks arn:aws:eks:eu-west-1:111122223333:cluster/prod --region eu-west-1 --context prod',
      'clusters manifests --eks arn:aws:eks:eu-west-1:444455556666:cluster/prod --role-template terraform --account 111122223333 --region eu-west-1',
      'clusters manifests --service-account --group sqs.aws.upbound.io --group s3.aws.upbound.io',
      'clusters manifests --worker factory --context factory --account 111122223333 --region eu-west-1',
    ],
  }).action(manifests);
}

async function groupsInCluster(options: Options, config: Config): Promise<string[]> {
  if (options.kubeconfig === undefined && options.context === undefined) return [];
  return withCluster(options, (_, client) => groupsToGrant(client, config));
}

async function manifests(options: Options): Promise<void> {
  const loaded = await loadConfig(options.config);
  if (options.roleTemplate) return printRoleTemplate(options, loaded.config);
  const identity = await identityOf(options, loaded);
  const { steps, accessEntries = [] } = identity;
  if (options.accessEntries) {
    if (options.json) return printJson(accessEntries.map(({ input }) => input));
    return print(accessEntries.map(({ command }) => command).join('\n'));
  }

  const groups = [...(options.group ?? []), ...(await groupsInCluster(options, loaded.config))];
  if (groups.length === 0)
    throw new InputError('no API group to grant: give --group, or the --kubeconfig of a cluster that has providers');
  const forEvents = options.events ? ['For Kubernetes Events, then run: kubenudge clusters add NAME --events'] : [];
  return printManifests(await manifestsOf(options, identity, groups, loaded), [...steps, ...forEvents], options.json);
}
