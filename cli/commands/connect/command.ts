import type { Command } from 'commander';
import { partition } from 'es-toolkit';
import { InputError, OperationError, parseInput } from '../../../shared/errors.ts';
import { clusterName } from '../../../shared/fields.ts';
import { connectCluster } from '../../../shared/kubernetes/client.ts';
import { kubeconfigAccess } from '../../../shared/kubernetes/kubeconfig.ts';
import { type Call, connect } from '../../admin/client.ts';
import { show } from '../../admin/format.ts';
import { type AdminOptions, adminCommand, timeoutOption } from '../../admin/options.ts';
import { type KubeconfigOptions, kubeconfigOption } from '../../kubernetes.ts';
import { eksArnOf } from '../../manifests/identity.ts';
import { printManifests } from '../../manifests/manifests.ts';
import { configOption, exclusiveOption } from '../../options.ts';
import { counted, note, paragraphs, print, warn } from '../../output.ts';
import { confirmed, onTerminal } from '../../terminal.ts';
import { groupOption, imageOption, withSettingFlags } from '../clusters/flags.ts';
import { failuresIn, formatChecks } from '../doctor.ts';
import { chooseContext } from './context.ts';
import { readEarlier } from './earlier.ts';
import { findHub, type HubOptions } from './hub.ts';
import { refuseMixUp, refuseTakenToken } from './mix-ups.ts';
import { planObjects } from './objects.ts';
import { type Planning, type PlanOptions, planAccess, planManifests, remarksOf } from './plan.ts';
import { planRegistration, verify } from './registration.ts';
import { formatPlan, whatComesNext } from './text.ts';
import { chooseConnection } from './way.ts';

interface Options extends AdminOptions, HubOptions, PlanOptions, KubeconfigOptions {
  readonly dryRun?: boolean;
  readonly print?: boolean;
  readonly yes?: boolean;
}

export function register(program: Command): void {
  const command = program
    .command('connect')
    .summary('give the stack a cluster: apply, register and check')
    .description(
      'Show what a cluster lacks, and then apply its manifests, make its access entries or its secret, register it and run `doctor`. Run it again to mend what is stale. What you do not name stays as it is.',
    )
    .argument('<name>', 'what to call the cluster')
    .addOption(kubeconfigOption())
    .option(
      '--context <name>',
      "its context (default: the one that leads to the EKS cluster, or has the cluster's name, or else the current one)",
    )
    .addOption(
      exclusiveOption(
        '--eks <arn>',
        'an EKS cluster whose context does not show its ARN',
        'serviceAccount',
        'secret',
        'worker',
      ),
    )
    .addOption(
      exclusiveOption(
        '--service-account',
        "reach it by a service account's token, as for any cluster outside EKS",
        'worker',
      ),
    )
    .addOption(
      exclusiveOption(
        '--secret <id>',
        'the same, with the name of the secret (default: kubenudge/STAGE/NAME)',
        'worker',
      ),
    )
    .option('--server <url>', "the API server's address for the stack, if it is not the context's")
    .option('--worker [name]', 'run the worker in it, since it takes no inbound calls')
    .option('--role-arn <arn>', "the role that the stack assumes for an EKS cluster, or the worker's IRSA role")
    .option('--no-role-arn', 'use no such role any more')
    .addOption(groupOption())
    .option('--namespace <name>', 'an existing namespace for the service account (default: create kubenudge)')
    .addOption(imageOption());
  withSettingFlags(command)
    .option('--account <id>', 'refuse to go on unless the stack is in this account')
    .addOption(configOption('the settings (default: those that are deployed)'))
    .option('--dry-run', 'show what it would do, and change nothing')
    .addOption(exclusiveOption('--print', "print the cluster's manifests for Git, and change nothing", 'dryRun'))
    .option('-y, --yes', 'do not ask first')
    .addOption(timeoutOption('5m'));
  adminCommand(command, {
    notes: [
      "The context's user has to be a cluster admin, and the AWS credentials have to be allowed to write access entries or the secret. It asks only on a terminal, and deletes nothing in the cluster. See docs/clusters.md.",
    ],
    right: 'admin',
    exit: 'It exits with 1 if a step or a check fails. The steps before it stay done.',
    json: '`{name, context, connection, dryRun, steps: [{change, what}], warnings, checks}`. `change` is `add`, `change` or `keep`, and `checks` are as `doctor` prints them. With `--print` it prints a `List`',
    examples: [
      'connect prod --manage-polls --dry-run',
      'connect prod --manage-polls',
      'connect aks --context aks-admin --shadow',
      'connect factory --worker --role-arn arn:aws:iam::111122223333:role/factory-worker',
      'connect prod --print > kubenudge.k8s.yaml',
    ],
  }).action(run);
}

async function run(typed: string, options: Options): Promise<void> {
  const name = parseInput(clusterName, typed, 'the name');
  if (options.server !== undefined && URL.parse(options.server)?.protocol !== 'https:')
    throw new InputError('--server is not valid: expected an https:// URL');
  const call = connect(options);
  const hub = await findHub(options);
  const [[registered], others] = partition((await call('clusters.list', {})).clusters, (each) => each.name === name);
  const known = registered?.connection;
  const context = chooseContext(name, options, options.eks ? { type: 'eks', arn: eksArnOf(options.eks) } : known);

  const access = kubeconfigAccess({ file: options.kubeconfig, context: context.name });
  const client = connectCluster(access);
  try {
    const situation = { name, options, hub, context, registered, earlier: await readEarlier(client) };
    const connection = await chooseConnection(situation);
    refuseMixUp(situation, connection, others);
    await refuseTakenToken(situation, client, others);
    await carryOut(call, { ...situation, connection, client, access }, options);
  } finally {
    client.close();
  }
}

async function carryOut(call: Call, planning: Planning, options: Options): Promise<void> {
  const { name, context, connection, client } = planning;
  const { dryRun = false, json } = options;
  const { identity, manifests } = await planManifests(planning);
  if (options.print) return printManifests(manifests, identity.steps, json);

  const objects = await planObjects(client, manifests);
  const groundwork = [...objects, ...(await planAccess(call, planning, identity))];
  const warnings = remarksOf(planning, identity, objects);
  const steps = [...groundwork, await planRegistration(call, planning, warnings)];
  const changes = steps.filter(({ change }) => change !== 'keep');
  const result = {
    name,
    context: context.name,
    connection,
    dryRun,
    steps: steps.map(({ change, what }) => ({ change, what })),
    warnings,
  };

  const plan = formatPlan(planning, steps);
  await (json ? note(plan) : print(plan));
  for (const warning of warnings) warn(warning);
  if (dryRun) return show(options, { ...result, checks: [] }, () => '');
  if (
    changes.length > 0 &&
    !options.yes &&
    onTerminal() &&
    !(await confirmed(`Make ${counted(changes.length, 'change')}?`))
  )
    throw new OperationError('nothing was changed');

  for (const step of changes) await step.run();
  const checks = await verify(call, name, { timeout: options.timeout, hasChanged: changes.length > 0 });
  const { length: failures } = failuresIn(checks);
  const next = failures === 0 ? whatComesNext(call, planning) : '';
  await show(options, { ...result, checks }, () => `\n${paragraphs(formatChecks(checks), next)}`);
  if (failures > 0) throw new OperationError(`${name} is connected, but ${counted(failures, 'check')} failed`);
}
