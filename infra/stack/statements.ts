import { NOTIFICATION_SOURCE } from '../../shared/model/notification.ts';
import { workerQueues } from '../../shared/queues/queues.ts';
import type { FunctionName } from '../../shared/runtime/stack.ts';
import { PARTITIONS } from '../../shared/table/partitions.ts';
import { allow, arn, arnOf, pascalCase, REGION, type Statement, sub, type Value } from '../cloudformation.ts';
import { readingHistory } from '../clouds/aws/history.ts';
import { webhooksOf } from '../clouds/index.ts';
import type { Deployment } from '../deployment.ts';
import { busName, CLUSTER_FUNCTIONS, CLUSTER_ROLE_PREFIX, functionName, namePrefix, secretPrefix } from '../names.ts';
import { GRANTS, type Grants, INBOXES, type PartitionName, REPORTS } from './grants.ts';
import { deadQueuesOf } from './queues.ts';

const ANYWHERE = { region: '*', account: '*' };
const RECEIVE = ['sqs:ReceiveMessage', 'sqs:DeleteMessage'];

const queueArns = ({ stage, config }: Deployment, names: readonly string[]): Value[] =>
  names
    .filter((name) => config.workers.length > 0 || (name !== INBOXES && name !== REPORTS))
    .map((name) => arn('sqs', `${namePrefix(stage)}-${name}`));

const functionArn = (stage: string, name: FunctionName): Value =>
  arn('lambda', `function:${functionName(stage, name)}`);

/** Secrets Manager ends a secret's ARN with six characters of its own. */
const secretArn = (id: string): Value => (id.startsWith('arn:') ? id : arn('secretsmanager', `secret:${id}-??????`));

function partitionPattern(name: PartitionName): string {
  const partition = PARTITIONS[name];
  return typeof partition === 'string' ? partition : partition('*', '*');
}

function table({ reads, writes, partitions }: NonNullable<Grants['table']>): Statement[] {
  const actions = (names: readonly string[]) => names.map((name) => `dynamodb:${name}`);
  const read = allow('ReadTable', actions(reads), [arnOf('Table')]);
  if (writes.length === 0) return [read];
  return [
    read,
    allow('WriteTable', actions(writes), [arnOf('Table')], {
      'ForAllValues:StringLike': { 'dynamodb:LeadingKeys': partitions.map(partitionPattern) },
    }),
  ];
}

function clusters({ stage, config }: Deployment): Statement[] {
  const { stack } = config;
  const or = (listed: readonly Value[], byDefault: Value) => (listed.length > 0 ? listed : [byDefault]);
  const roles = or(stack.clusterRoleArns, arn('iam', `role/${CLUSTER_ROLE_PREFIX}*`, { region: '', account: '*' }));
  const secrets = or(stack.clusterSecretIds.map(secretArn), arn('secretsmanager', `secret:${secretPrefix(stage)}*`));
  const read = ['secretsmanager:GetSecretValue'];
  return [
    allow('DescribeClusters', ['eks:DescribeCluster'], [arn('eks', 'cluster/*', { region: '*' })]),
    allow('AssumeClusterRoles', ['sts:AssumeRole'], roles),
    allow('ReadClusterSecrets', read, secrets),
    ...webhooksOf(config).flatMap(({ name, secretId }): Statement[] =>
      secretId
        ? [{ Sid: `Not${pascalCase(name)}Secret`, Effect: 'Deny', Action: read, Resource: [secretArn(secretId)] }]
        : [],
    ),
  ];
}

/** Receiving a dead letter shows its whole event and hides it from others, so even a dry run of `redrive` needs this. */
const redrive = (deployment: Deployment): Statement =>
  allow('Redrive', [...RECEIVE, 'sqs:ChangeMessageVisibility'], queueArns(deployment, deadQueuesOf(deployment.config)));

/** For `status` and `doctor`. All of it only reads. */
function inspection(deployment: Deployment): Statement[] {
  const dead = deadQueuesOf(deployment.config);
  const { stage } = deployment;
  const rules = [`${namePrefix(stage)}-*`, `${busName(stage)}/*`].map((name) => arn('events', `rule/${name}`));
  return [
    allow(
      'MeasureQueues',
      ['sqs:GetQueueAttributes'],
      queueArns(deployment, ['events', 'nudges', 'bulk', ...dead, INBOXES, REPORTS]),
    ),
    // IAM cannot limit these three actions to a resource.
    allow('CheckConcurrency', ['lambda:GetAccountSettings'], ['*']),
    allow('FindTrailsAndRules', ['cloudtrail:DescribeTrails', 'events:ListRules'], ['*']),
    // An organisation's trail is in another account.
    allow(
      'CheckTrails',
      ['cloudtrail:GetTrailStatus', 'cloudtrail:GetEventSelectors'],
      [arn('cloudtrail', 'trail/*', ANYWHERE)],
    ),
    allow('CheckRules', ['events:ListTargetsByRule'], rules),
  ];
}

/** With any other source, an event could pass for a change. */
function notifying({ stage, config }: Deployment): Statement[] {
  if (!config.notifications) return [];
  const onlyOurs = { 'ForAllValues:StringEquals': { 'events:source': [NOTIFICATION_SOURCE] } };
  return [allow('Notify', ['events:PutEvents'], [arn('events', `event-bus/${busName(stage)}`)], onlyOurs)];
}

const onlyThrough = (services: readonly string[]): Statement['Condition'] => ({
  StringEquals: { 'kms:ViaService': services.map((service) => sub(`${service}.${REGION}.amazonaws.com`)) },
});

/** The customer's key, for use only by the services that hold what it protects. */
function key({ config }: Deployment, services: readonly string[]): Statement[] {
  const { kmsKeyArn } = config.stack;
  if (kmsKeyArn === undefined) return [];
  return [allow('UseKey', ['kms:Decrypt', 'kms:GenerateDataKey'], [kmsKeyArn], onlyThrough(services))];
}

function keyToRead({ config }: Deployment): Statement[] {
  const { kmsKeyArn } = config.stack;
  if (kmsKeyArn === undefined) return [];
  return [allow('UseKeyToRead', ['kms:Decrypt'], [kmsKeyArn], onlyThrough(['dynamodb']))];
}

/** CloudWatch Logs uses the key in the name of whoever writes. A function that lost its log would lose its metrics too. */
function logKey({ config }: Deployment): Statement[] {
  const { kmsKeyArn } = config.stack;
  if (kmsKeyArn === undefined) return [];
  const Action = ['kms:Encrypt', 'kms:Decrypt', 'kms:ReEncrypt*', 'kms:GenerateDataKey*', 'kms:DescribeKey'];
  return [allow('UseKeyForLog', Action, [kmsKeyArn], onlyThrough(['logs']))];
}

const LEAVE_VPC = ['ec2:DeleteNetworkInterface', 'ec2:DescribeNetworkInterfaces'];
const JOIN_VPC = [
  'ec2:CreateNetworkInterface',
  ...LEAVE_VPC,
  'ec2:DescribeSubnets',
  'ec2:AssignPrivateIpAddresses',
  'ec2:UnassignPrivateIpAddresses',
];

/**
 * Lambda manages network interfaces with the function's role, and the function's own code is denied that. With no VPC,
 * the role can still delete them: CloudFormation updates a role before it takes the function out of its VPC.
 */
function vpc({ stage, config }: Deployment, name: FunctionName): Statement[] {
  const [Sid, Action] = config.stack.vpc ? ['JoinVpc', JOIN_VPC] : ['LeaveVpc', LEAVE_VPC];
  const Condition = { ArnEquals: { 'lambda:SourceFunctionArn': functionArn(stage, name) } };
  return [allow(Sid, Action, ['*']), { Sid: 'NotFromCode', Effect: 'Deny', Action, Resource: ['*'], Condition }];
}

/** All that a function's role allows. */
export function functionStatements(deployment: Deployment, name: FunctionName): Statement[] {
  const { stage, config } = deployment;
  const grants = GRANTS[name];
  const callsClusters = CLUSTER_FUNCTIONS.some((caller) => caller === name);
  const secret = webhooksOf(config).find((webhook) => webhook.name === name)?.secretId;
  const logs = arn('logs', `log-group:/aws/lambda/${functionName(stage, name)}:*`);
  const keyServices = [
    'sqs',
    ...(grants.table ? ['dynamodb'] : []),
    ...(callsClusters || secret ? ['secretsmanager'] : []),
  ];
  const poll = [...RECEIVE, 'sqs:GetQueueAttributes'];
  return [
    allow('Log', ['logs:CreateLogStream', 'logs:PutLogEvents'], [logs]),
    ...logKey(deployment),
    ...(grants.consumes ? [allow('Consume', poll, queueArns(deployment, grants.consumes))] : []),
    ...(grants.sends.length > 0 ? [allow('Send', ['sqs:SendMessage'], queueArns(deployment, grants.sends))] : []),
    ...(grants.table ? table(grants.table) : []),
    ...(grants.invokes
      ? [
          allow(
            'Invoke',
            ['lambda:InvokeFunction'],
            grants.invokes.map((other) => functionArn(stage, other)),
          ),
        ]
      : []),
    ...(callsClusters ? clusters(deployment) : []),
    ...(name === 'admin' || name === 'reader' ? inspection(deployment) : []),
    ...(name === 'admin' ? [redrive(deployment)] : []),
    ...(name === 'discover' ? [...notifying(deployment), ...readingHistory(deployment)] : []),
    ...(secret ? [allow(`Read${pascalCase(name)}Secret`, ['secretsmanager:GetSecretValue'], [secretArn(secret)])] : []),
    ...(callsClusters ? vpc(deployment, name) : []),
    ...(name === 'reader' ? keyToRead(deployment) : key(deployment, keyServices)),
  ];
}

/** All that someone needs to run the commands that only read. */
export const readingRight = ({ stage }: Deployment): Statement[] => [
  allow('Read', ['lambda:InvokeFunction'], [functionArn(stage, 'reader')]),
];

/** All that a cluster's worker may do. */
export function workerStatements(deployment: Deployment, cluster: string): Statement[] {
  const { inbox, reports } = workerQueues(cluster);
  return [
    allow('TakeNudges', RECEIVE, queueArns(deployment, [inbox])),
    allow('Report', ['sqs:SendMessage'], queueArns(deployment, [reports])),
    ...key(deployment, ['sqs']),
  ];
}
