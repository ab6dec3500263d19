import { InputError } from '../../shared/errors.ts';
import { DEAD_REPORTS, workerQueues } from '../../shared/queues/queues.ts';
import { webhooksOf } from '../clouds/index.ts';
import { awsAccountsOf, type Deployment, notificationTopicOf } from '../deployment.ts';
import { partitionOf, WITHOUT_FUNCTION_URLS } from '../regions.ts';

/** The most of each that fits within AWS's limits. With more, a deployment would fail halfway with a message about sizes. */
export const MAXIMUM = {
  /** A stack has 500 resources, and a worker takes seven. */
  workers: 60,
  /** A bus's policy has 10,240 characters. */
  admittedAccounts: 240,
  /** Of the 10,240 characters of a role's policies, those for listed roles and secrets. */
  clusterAccessCharacters: 4000,
  /** A resource has 50, and Serverless adds STAGE. */
  tags: 49,
} as const;

/** A policy holds a secret's ARN, which is at most this much longer than its name. */
const SECRET_ARN_CHARACTERS = 80;

const secretName = (id: string): string => /:secret:(.+)-\w{6}$/.exec(id)?.[1] ?? id;

function* misplacedArns({ region, config }: Deployment): Generator<string> {
  const { stack } = config;
  const partition = partitionOf(region).name;
  const settings = [
    { key: 'stack.kmsKeyArn', values: [stack.kmsKeyArn], local: true },
    { key: 'stack.alarmTopicArn', values: [stack.alarmTopicArn], local: true },
    { key: 'notifications.topicArn', values: [notificationTopicOf(config)], local: true },
    ...webhooksOf(config).map(({ name, secretId }) => ({ key: `${name}.secretId`, values: [secretId], local: true })),
    { key: 'stack.permissionsBoundaryArn', values: [stack.permissionsBoundaryArn] },
    { key: 'stack.clusterRoleArns', values: stack.clusterRoleArns },
    { key: 'stack.clusterSecretIds', values: stack.clusterSecretIds },
  ];
  for (const { key, values, local } of settings) {
    for (const value of values) {
      if (!value?.startsWith('arn:')) continue;
      const [, itsPartition, , itsRegion] = value.split(':');
      if (itsPartition !== partition) yield `${key}: ${value} is not in the partition of ${region}, ${partition}`;
      else if (local && itsRegion !== region)
        yield `${key}: it is in ${itsRegion}, and has to be in the stack's region, ${region}`;
    }
  }
}

function* missingFeatures({ region, config }: Deployment): Generator<string> {
  if (!WITHOUT_FUNCTION_URLS.includes(region)) return;
  for (const { name, sender } of webhooksOf(config))
    yield `${name}: ${sender} needs a Lambda Function URL, and ${region} has none; deploy the stack in another region`;
}

function* contradictions({ config }: Deployment): Generator<string> {
  const { workers, accounts, stack, subscriptions } = config;
  for (const [index, cluster] of workers.entries()) {
    if (workers.indexOf(cluster) < index) yield `workers: ${cluster} is listed twice`;
    if (workerQueues(cluster).reports === DEAD_REPORTS)
      yield `workers: the name ${cluster} is taken by a dead-letter queue`;
  }
  if (subscriptions.organization && accounts.length > 0 && awsAccountsOf(config).length === 0)
    yield 'subscriptions.organization: `accounts` lists no AWS account, so every event from AWS would be excluded';
  for (const { name, title, account, sender, secretId } of webhooksOf(config)) {
    if (accounts.length > 0 && !accounts.some((id) => account.pattern.test(id)))
      yield `${name}: \`accounts\` lists no ${title} ${account.noun}, so every event from ${title} would be excluded`;
    if (secretId && stack.clusterSecretIds.map(secretName).includes(secretName(secretId)))
      yield `${name}.secretId: it is also in stack.clusterSecretIds, and ${sender} must not hold a cluster's credentials`;
  }
}

function* overLimits({ config }: Deployment): Generator<string> {
  const { workers, stack, subscriptions } = config;
  if (workers.length > MAXIMUM.workers) yield `workers: one stack has room for ${MAXIMUM.workers}`;
  if (Object.keys(stack.tags).length > MAXIMUM.tags) yield `stack.tags: AWS has room for ${MAXIMUM.tags}`;
  if (!subscriptions.organization && awsAccountsOf(config).length > MAXIMUM.admittedAccounts)
    yield `accounts: a bus's policy has room for ${MAXIMUM.admittedAccounts}; set subscriptions.organization as well`;
  const listed = JSON.stringify([stack.clusterRoleArns, stack.clusterSecretIds]).length;
  if (listed + SECRET_ARN_CHARACTERS * stack.clusterSecretIds.length > MAXIMUM.clusterAccessCharacters)
    yield "stack.clusterRoleArns, stack.clusterSecretIds: a role's policy has no room for so many; use the default names";
}

/** Refuses settings that are each valid but cannot be deployed together, or in this region, with all the reasons. */
export function refuseConflicts(deployment: Deployment): void {
  const conflicts = [misplacedArns, missingFeatures, contradictions, overLimits].flatMap((find) => [
    ...find(deployment),
  ]);
  if (conflicts.length > 0) throw new InputError(['these settings cannot be deployed:', ...conflicts].join('\n  '));
}
