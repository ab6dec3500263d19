import { expect, it } from 'vitest';
import { pascalCase } from '../../infra/cloudformation.ts';
import { FUNCTIONS } from '../../infra/deployment.ts';
import { CLUSTER_FUNCTIONS } from '../../infra/names.ts';
import { functionStatements } from '../../infra/stack/statements.ts';
import { VERSION } from '../../shared/admin/protocol.ts';
import { systemClock } from '../../shared/clock.ts';
import { directNudge } from '../../shared/model/nudge.ts';
import { sendNudges } from '../../shared/queues/nudges.ts';
import { DEAD_REPORTS, QUEUES, workerQueues } from '../../shared/queues/queues.ts';
import { hubSender } from '../../shared/queues/workers.ts';
import { putCluster } from '../../shared/table/control.ts';
import { PARTITIONS } from '../../shared/table/partitions.ts';
import { releasedRecords } from '../released/release.ts';
import { KINDS, targetOfKind } from '../support/kinds.ts';
import { eventually, startPipeline } from '../support/pipeline.ts';
import { registerWorker } from '../support/worker.ts';
import { ALL_OPTIONS, deploymentOf } from '../unit/infra/settings.ts';
import { distinctRequests, recordedCalls } from './support/calls.ts';
import { allows, arnOf, grantsOf, TABLE } from './support/iam.ts';
import { filledIn, packaged } from './support/packaged.ts';

const SETTINGS = {
  workers: ['edge', 'other'],
  azure: { secretId: 'kubenudge-azure' },
  google: ALL_OPTIONS.google,
  notifications: true,
  stack: { vpc: ALL_OPTIONS.stack.vpc, kmsKeyArn: ALL_OPTIONS.stack.kmsKeyArn },
};

/** The statements that AWS's services use on a function's behalf, so that no call of its own shows them. */
const USED_BY_AWS = {
  Log: ['logs:CreateLogStream', 'logs:PutLogEvents'],
  Consume: ['sqs:ReceiveMessage', 'sqs:DeleteMessage', 'sqs:GetQueueAttributes'],
  UseKey: ['kms:Decrypt', 'kms:GenerateDataKey'],
  UseKeyToRead: ['kms:Decrypt'],
  UseKeyForLog: ['kms:Encrypt', 'kms:Decrypt', 'kms:ReEncrypt*', 'kms:GenerateDataKey*', 'kms:DescribeKey'],
  JoinVpc: [
    'ec2:CreateNetworkInterface',
    'ec2:DeleteNetworkInterface',
    'ec2:DescribeNetworkInterfaces',
    'ec2:DescribeSubnets',
    'ec2:AssignPrivateIpAddresses',
    'ec2:UnassignPrivateIpAddresses',
  ],
};

const CONNECTIONS = {
  own: { type: 'eks', arn: arnOf('eks', 'cluster/own') },
  far: {
    type: 'eks',
    arn: arnOf('eks', 'cluster/far', 'us-west-2', '011122223333'),
    roleArn: arnOf('iam', 'role/kubenudge-cluster-far', '', '011122223333'),
  },
  aks: { type: 'secret', secretId: 'kubenudge/local/aks' },
};

const nudgeIn = (cluster) =>
  directNudge('manual', { ...targetOfKind(KINDS.queue, 'orders'), cluster }, undefined, 'test', Date.now());

/** Whether these are allowed depends on how a cluster was named, so they are recorded here and not taken from others. */
const fetchesCredentials = (call) =>
  !call.input.RoleArn?.includes('-history-') &&
  call.function !== 'azure' &&
  ['eks', 'sts', 'secretsmanager'].includes(call.service);

/** Has each function reach for each kind of cluster, named as the docs say. The local stack refuses, once asked. */
async function credentialCalls() {
  const pipeline = await startPipeline();
  for (const [name, connection] of Object.entries(CONNECTIONS)) {
    await putCluster(pipeline.table, {
      name,
      connection,
      controllerRoles: [],
      shadow: false,
      addedBy: 'test',
      addedAt: 0,
    });
    await pipeline.sync(name);
    await pipeline.invoke('admin', { version: VERSION, operation: 'doctor.cluster', input: { cluster: name } });
    await sendNudges(pipeline.queues, 'nudges', [nudgeIn(name)]);
  }
  const retried = () =>
    pipeline.logs.flatMap(({ fields }) => (fields.outcome === 'retrying' ? String(fields.target).split('/')[0] : []));
  await eventually(() => expect(new Set(retried())).toEqual(new Set(Object.keys(CONNECTIONS))));
  return pipeline.calls.filter(fetchesCredentials);
}

/** Has a worker report that a controller answered, and then removes its cluster with that answer. */
async function answerCalls() {
  const pipeline = await startPipeline({ settings: { workers: ['edge'] } });
  await registerWorker(pipeline, 'edge');
  await hubSender(
    pipeline.queues,
    'edge',
    systemClock,
  )({ type: 'result', nudge: nudgeIn('edge'), result: { outcome: 'confirmed' } });
  await eventually(() => expect(pipeline.count('nudge.confirmed')).toBe(1));
  await pipeline.invoke('admin', { version: VERSION, operation: 'clusters.remove', input: { name: 'edge' } });
  return pipeline.calls;
}

/** Has `discover` move what an earlier release parked into the backlog. */
async function adoptionCalls() {
  const pipeline = await startPipeline({ settings: { workers: ['edge'] } });
  await registerWorker(pipeline, 'edge');
  await pipeline.table.putMany(releasedRecords('0.2.0/table.jsonl').filter(({ pk }) => pk === 'parked#edge'));
  await pipeline.sync('edge');
  return pipeline.calls;
}

/** The stage is the local stack's, so that the recorded calls name the packaged queues and functions. */
let packaging;
async function statementsOf(resource) {
  packaging ??= packaged(SETTINGS, 'local');
  const { template } = await packaging;
  const {
    PolicyDocument,
    Policies = [{ PolicyDocument }],
    ManagedPolicyArns,
  } = template.Resources[resource].Properties;
  expect(ManagedPolicyArns).toBeUndefined();
  return Policies.flatMap((policy) => filledIn(policy.PolicyDocument.Statement, TABLE));
}

const roleOf = (name) => statementsOf(`${pascalCase(name)}Role`);

async function filter(items, test) {
  const results = await Promise.all(items.map(test));
  return items.filter((_, index) => results[index]);
}

it('allows every call that a function makes, and nothing that none needs', async () => {
  const calls = [
    ...recordedCalls().filter((call) => !fetchesCredentials(call)),
    ...(await credentialCalls()),
    ...(await answerCalls()),
    ...(await adoptionCalls()),
  ];
  for (const name of FUNCTIONS) {
    const statements = await roleOf(name);
    const requests = distinctRequests(calls.filter((call) => call.function === name));
    const denied = await filter(requests, async (request) => !(await allows(statements, request)));
    expect.soft(denied, `denied to ${name}`).toEqual([]);

    const allowing = statements.filter(({ Effect }) => Effect === 'Allow');
    for (const { Sid, Action } of allowing.filter(({ Sid }) => Sid in USED_BY_AWS))
      expect(Action).toEqual(USED_BY_AWS[Sid]);
    const grants = allowing.filter(({ Sid }) => !(Sid in USED_BY_AWS)).flatMap((statement) => [...grantsOf(statement)]);
    const needless = await filter(
      grants,
      async ({ only }) => (await filter(requests, (request) => allows([only], request))).length === 0,
    );
    expect
      .soft(
        needless.map((grant) => grant.name),
        `needless for ${name}`,
      )
      .toEqual([]);
  }
});

const whoMay = (request) => filter(FUNCTIONS, async (name) => allows(await roleOf(name), request));
const readSecret = (name) => ({
  action: 'secretsmanager:GetSecretValue',
  resource: arnOf('secretsmanager', `secret:${name}-AbC123`),
});
const assume = (role) => ({ action: 'sts:AssumeRole', resource: arnOf('iam', `role/${role}`, '', '011122223333') });

it.each(['PutItem', 'UpdateItem', 'DeleteItem', 'BatchWriteItem'])(
  'lets no function but admin %s a cluster or pause',
  async (operation) => {
    const writers = await whoMay({ action: `dynamodb:${operation}`, resource: TABLE, partition: 'control' });
    expect(writers.filter((name) => name !== 'admin')).toEqual([]);
  },
);

it("opens members' history roles to discover alone", async () => {
  expect(await whoMay(assume('kubenudge-local-history-eu-west-1'))).toEqual(['discover']);
});

it('opens only the roles and secrets of clusters, and only to the functions that call clusters', async () => {
  expect(await whoMay(assume('kubenudge-cluster-prod'))).toEqual(CLUSTER_FUNCTIONS);
  expect(await whoMay(assume('OrganizationAccountAccessRole'))).toEqual([]);
  expect(await whoMay(readSecret('kubenudge/local/aks'))).toEqual(CLUSTER_FUNCTIONS);
  expect(await whoMay(readSecret('kubenudge/prod/aks'))).toEqual([]);
  expect(await whoMay(readSecret(SETTINGS.azure.secretId))).toEqual(['azure']);
});

it("keeps the Azure secret from the functions that call clusters, even if it is named like a cluster's", async () => {
  const deployment = deploymentOf({ azure: { secretId: 'kubenudge/prod/azure' } });
  for (const name of CLUSTER_FUNCTIONS) {
    const statements = filledIn(functionStatements(deployment, name), TABLE);
    expect(await allows(statements, readSecret('kubenudge/prod/aks'))).toBe(true);
    expect(await allows(statements, readSecret('kubenudge/prod/azure'))).toBe(false);
  }
});

it("keeps a function's own code from the rights that Lambda needs for a VPC", async () => {
  const request = { action: 'ec2:DescribeSubnets', resource: '*' };
  const context = { 'lambda:SourceFunctionArn': arnOf('lambda', 'function:kubenudge-local-nudge') };
  expect(await allows(await roleOf('nudge'), request)).toBe(true);
  expect(await allows(await roleOf('nudge'), { ...request, context })).toBe(false);
});

it('lets Lambda, and not the code, delete network interfaces after the VPC has left the settings', async () => {
  for (const name of CLUSTER_FUNCTIONS) {
    const statements = filledIn(functionStatements(deploymentOf(), name), TABLE);
    const context = { 'lambda:SourceFunctionArn': arnOf('lambda', `function:kubenudge-prod-${name}`) };
    const request = { action: 'ec2:DeleteNetworkInterface', resource: arnOf('ec2', 'network-interface/eni-1') };
    expect(await allows(statements, request)).toBe(true);
    expect(await allows(statements, { ...request, context })).toBe(false);
    expect(await allows(statements, { ...request, action: 'ec2:CreateNetworkInterface' })).toBe(false);
  }
});

it('lets the reading right invoke the reader, and no other function', async () => {
  const statements = await statementsOf('ReadOnlyPolicy');
  const invoking = (name) => ({
    action: 'lambda:InvokeFunction',
    resource: arnOf('lambda', `function:kubenudge-local-${name}`),
  });
  expect(await filter(FUNCTIONS, (name) => allows(statements, invoking(name)))).toEqual(['reader']);
  expect(statements.flatMap(({ Action }) => Action)).toEqual(['lambda:InvokeFunction']);
});

it('lets the reader write nothing, take no message, invoke nothing and reach no cluster', async () => {
  const queues = [...QUEUES, DEAD_REPORTS, ...Object.values(workerQueues('edge'))];
  const partitions = Object.values(PARTITIONS).map((each) => (typeof each === 'string' ? each : each('a', 'b')));
  const each = (service, operations, where) =>
    operations.flatMap((operation) => where.map((place) => ({ action: `${service}:${operation}`, ...place })));
  const requests = [
    ...each(
      'dynamodb',
      ['PutItem', 'UpdateItem', 'DeleteItem', 'BatchWriteItem'],
      partitions.map((partition) => ({ resource: TABLE, partition })),
    ),
    ...each(
      'sqs',
      ['SendMessage', 'ReceiveMessage', 'DeleteMessage', 'ChangeMessageVisibility', 'PurgeQueue'],
      queues.map((queue) => ({ resource: arnOf('sqs', `kubenudge-local-${queue}`) })),
    ),
    ...each(
      'lambda',
      ['InvokeFunction'],
      FUNCTIONS.map((name) => ({ resource: arnOf('lambda', `function:kubenudge-local-${name}`) })),
    ),
    { action: 'events:PutEvents', resource: arnOf('events', 'event-bus/kubenudge-local') },
    { action: 'eks:DescribeCluster', resource: CONNECTIONS.own.arn },
    assume('kubenudge-cluster-prod'),
    readSecret('kubenudge/local/aks'),
  ];
  const [reader, admin] = [await roleOf('reader'), await roleOf('admin')];
  expect(await filter(requests, (request) => allows(reader, request))).toEqual([]);
  // The requests are well formed, since many of them are admin's.
  expect((await filter(requests, (request) => allows(admin, request))).length).toBeGreaterThan(30);

  // A right that is added later has to be one that reads, too.
  const own = reader.filter(({ Sid }) => !(Sid in USED_BY_AWS)).flatMap(({ Action }) => Action);
  expect(own.filter((action) => !/:(Get|BatchGet|Query|List|Describe)/.test(action))).toEqual([]);
});

it('holds a worker to its own two queues', async () => {
  const statements = await statementsOf('WorkerPolicyedge');
  const requests = ['w-edge', 'r-edge.fifo', 'w-other', 'r-other.fifo', 'nudges'].flatMap((queue) =>
    ['SendMessage', 'ReceiveMessage', 'DeleteMessage', 'PurgeQueue'].map((operation) => ({
      action: `sqs:${operation}`,
      resource: arnOf('sqs', `kubenudge-local-${queue}`),
      name: `${operation} ${queue}`,
    })),
  );
  const allowed = await filter(
    [...requests, { action: 'dynamodb:Query', resource: TABLE, name: 'the table' }],
    (request) => allows(statements, request),
  );
  expect(allowed.map(({ name }) => name)).toEqual([
    'ReceiveMessage w-edge',
    'DeleteMessage w-edge',
    'SendMessage r-edge.fifo',
  ]);
});
