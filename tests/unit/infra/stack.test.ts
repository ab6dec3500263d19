import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { generate } from '../../../infra/generate.ts';
import { functionName, namePrefix, roleName, stageName } from '../../../infra/names.ts';
import { MAXIMUM } from '../../../infra/stack/conflicts.ts';
import { ALL_OPTIONS, deploymentOf, HUB, LONG_STAGE, LONG_WORKER } from './settings.ts';

const LONGEST_REGION = 'ap-southeast-7';

function resourcesOf(...deployment: Parameters<typeof deploymentOf>) {
  const { custom, ...pieces } = generate(deploymentOf(...deployment));
  return Object.assign({}, ...Object.values(pieces).map((piece) => piece.Resources));
}

const ofType = (resources, type) =>
  Object.values(resources)
    .filter(({ Type }) => Type === type)
    .map(({ Properties }) => Properties);

/** A part of a template as AWS would hold it, or a little longer. */
const expanded = (value) =>
  JSON.stringify(value, (_, inner) => inner?.['Fn::Sub'] ?? (inner?.['Fn::GetAtt'] ? 'x'.repeat(200) : inner))
    .replace(/\$\{AWS::Region\}/g, LONGEST_REGION)
    .replace(/\$\{AWS::Partition\}/g, 'aws-us-gov')
    .replace(/\$\{AWS::AccountId\}/g, HUB.account);

const many = (count, make) => Array.from({ length: count }, (_, index) => make(String(index).padStart(3, '0')));

describe("AWS's limits", () => {
  it('hold every name, with the longest stage, region and worker', () => {
    const resources = resourcesOf(ALL_OPTIONS, { stage: LONG_STAGE });
    const longest = (type, property) =>
      Math.max(...ofType(resources, type).map((one) => JSON.parse(expanded(one[property])).length));
    expect([LONG_STAGE.length, LONG_WORKER.length]).toEqual([63, 40]);
    expect(longest('AWS::SQS::Queue', 'QueueName')).toBe(80);
    expect(longest('AWS::Events::Rule', 'Name')).toBeLessThanOrEqual(64);
    expect(longest('AWS::IAM::Role', 'RoleName')).toBeLessThanOrEqual(64);
    expect(longest('AWS::IAM::ManagedPolicy', 'ManagedPolicyName')).toBeLessThanOrEqual(128);
    expect(functionName(LONG_STAGE, 'discover').length).toBeLessThanOrEqual(64);
  });

  it('hold a stack with as much of everything as the settings allow', () => {
    const stack = {
      ...ALL_OPTIONS.stack,
      clusterRoleArns: many(19, (n) => `arn:aws:iam::011122223333:role/${'r'.repeat(55)}${n}`),
      clusterSecretIds: many(19, (n) => `clusters/on-premises-${n}`),
    };
    const accounts = [...many(MAXIMUM.admittedAccounts, (n) => `011122223${n}`), ...ALL_OPTIONS.accounts.slice(2)];
    const resources = resourcesOf(
      { ...ALL_OPTIONS, subscriptions: {}, accounts, stack, workers: many(MAXIMUM.workers, (n) => `w${n}`) },
      { stage: LONG_STAGE },
    );
    const addedByServerless = 32 + MAXIMUM.workers;
    expect(Object.keys(resources).length + addedByServerless).toBeLessThanOrEqual(500);
    for (const { Policies } of ofType(resources, 'AWS::IAM::Role'))
      expect(expanded(Policies).length).toBeLessThan(10_240);
    const busPolicy = ofType(resources, 'AWS::Events::EventBusPolicy').map(({ Statement }) => Statement);
    expect(expanded(busPolicy).length).toBeLessThan(10_240);
  });
});

describe('names', () => {
  it('stay as they are for an ordinary stage, since clusters and people rely on them', () => {
    expect(functionName('prod', 'admin')).toBe('kubenudge-prod-admin');
    expect(roleName('prod', 'eu-west-1', 'nudge')).toBe('kubenudge-prod-eu-west-1-nudge');
  });

  it('differ for long stages that start alike', () => {
    expect(namePrefix(`${LONG_STAGE}1`)).not.toBe(namePrefix(`${LONG_STAGE}2`));
  });

  it('never have two hyphens in a row, which CloudTrail refuses in the name of a trail', () => {
    expect(namePrefix('platform-infra-production')).toMatch(/^kubenudge-platform-infra-[0-9a-f]{6}$/);
    expect(stageName.safeParse('prod--eu').success).toBe(false);
  });

  it('differ for workers whose names differ only in hyphens', () => {
    const resources = resourcesOf({ workers: ['eu-1', 'eu1', 'e-u1'] });
    expect(ofType(resources, 'AWS::SQS::Queue').filter(({ QueueName }) => QueueName.includes('-w-'))).toHaveLength(3);
    expect(
      ofType(resources, 'AWS::IAM::ManagedPolicy').filter((each) => expanded(each).includes('-worker-')),
    ).toHaveLength(3);
  });
});

describe('a stack', () => {
  it.each([{}, ALL_OPTIONS])(
    'encrypts every queue, and gives every queue and rule a place for dead letters: %#',
    (settings) => {
      const resources = resourcesOf(settings);
      const queues = ofType(resources, 'AWS::SQS::Queue');
      expect(ofType(resources, 'AWS::SQS::QueuePolicy')).toHaveLength(queues.length);
      for (const queue of queues) {
        expect(queue.KmsMasterKeyId ?? queue.SqsManagedSseEnabled).toBe(settings.stack?.kmsKeyArn ?? true);
        expect('RedrivePolicy' in queue).toBe(!queue.QueueName.includes('-dead'));
      }
      // A notification that a topic refuses is no lost event, and must not be redriven as one.
      const { NotificationsRule, ...others } = resources;
      for (const { Targets } of ofType(others, 'AWS::Events::Rule')) expect(Targets[0].DeadLetterConfig).toBeDefined();
    },
  );

  it("lets every function write its log under a customer's key", () => {
    const { CanaryRole, NotificationsRole, ...others } = resourcesOf(ALL_OPTIONS);
    const roles = ofType(others, 'AWS::IAM::Role');
    expect(roles).toHaveLength(8);
    for (const { Policies } of roles) {
      expect(JSON.parse(expanded(Policies[0].PolicyDocument.Statement))).toContainEqual(
        expect.objectContaining({
          Action: expect.arrayContaining(['kms:Encrypt', 'kms:GenerateDataKey*']),
          Resource: [ALL_OPTIONS.stack.kmsKeyArn],
          Condition: { StringEquals: { 'kms:ViaService': [`logs.${LONGEST_REGION}.amazonaws.com`] } },
        }),
      );
    }
  });

  it('names no partition but through the pseudo parameter', () => {
    expect(JSON.stringify(resourcesOf({ workers: ['a'], accounts: [HUB.account] }))).not.toContain('arn:aws');
  });

  it.each([
    [{}, undefined],
    [{ accounts: [ALL_OPTIONS.accounts[2]] }, undefined],
    [
      { accounts: ['011122223333', '011122223333'] },
      { Principal: { AWS: [{ 'Fn::Sub': expect.stringMatching(/:011122223333:root$/) }] } },
    ],
    [ALL_OPTIONS, { Principal: '*', Condition: { StringEquals: { 'aws:PrincipalOrgID': 'o-a1b2c3d4e5' } } }],
  ])('admits to its bus only whom the settings name: %#', (settings, expected) => {
    expect(resourcesOf(settings).BusPolicy?.Properties.Statement).toEqual(
      expected && expect.objectContaining(expected),
    );
  });

  it('admits its own account to its bus, whoever else is', () => {
    for (const settings of [{}, { accounts: ['011122223333'] }])
      expect(expanded(resourcesOf(settings).OwnAccountBusPolicy.Properties.Statement.Principal)).toContain(HUB.account);
  });

  it("shares no id of a bus policy's statement with another stage", () => {
    const ids = ['prod', 'test', LONG_STAGE]
      .flatMap((stage) => ofType(resourcesOf(ALL_OPTIONS, { stage }), 'AWS::Events::EventBusPolicy'))
      .map(({ StatementId }) => StatementId);
    expect(new Set(ids).size).toBe(6);
    for (const id of ids) expect(id).toMatch(/^[\w-]{1,64}$/);
  });

  it('has a runbook entry for every alarm', () => {
    const runbook = readFileSync(new URL('../../../docs/operating.md', import.meta.url), 'utf8');
    const headings = runbook.match(/^### .*/gm)?.map((heading) => heading.slice(4).toLowerCase().replaceAll(' ', '-'));
    for (const { AlarmDescription } of ofType(resourcesOf(ALL_OPTIONS), 'AWS::CloudWatch::Alarm'))
      expect(headings).toContain(AlarmDescription.split('#')[1]);
  });

  it('has a dashboard of outcomes and latency', async () => {
    const { widgets } = JSON.parse(resourcesOf().Dashboard.Properties.DashboardBody['Fn::Sub']);
    await expect(`${widgets.map((widget) => JSON.stringify(widget)).join('\n')}\n`).toMatchFileSnapshot(
      'golden/dashboard.jsonl',
    );
  });
});

describe('packaging', () => {
  it.each([
    [
      { stack: { kmsKeyArn: ALL_OPTIONS.stack.kmsKeyArn.replace(HUB.region, 'us-east-2') } },
      'stack.kmsKeyArn: it is in us-east-2',
    ],
    [{ stack: { alarmTopicArn: `arn:aws:sns:us-east-2:${HUB.account}:t` } }, 'stack.alarmTopicArn: it is in us-east-2'],
    [{ stack: { clusterRoleArns: [`arn:aws-cn:iam::${HUB.account}:role/r`] } }, 'not in the partition of eu-west-1'],
    [{ workers: ['aks', 'AKS'] }, 'aks is listed twice'],
    [{ workers: ['dead'] }, 'taken by a dead-letter queue'],
    [{ workers: many(MAXIMUM.workers + 1, (n) => `w${n}`) }, `room for ${MAXIMUM.workers}`],
    [{ accounts: many(MAXIMUM.admittedAccounts + 1, (n) => `011122223${n}`) }, 'set subscriptions.organization'],
    [{ accounts: [HUB.account], azure: { secretId: 's' } }, 'lists no Azure subscription'],
    [{ accounts: [HUB.account], google: ALL_OPTIONS.google }, 'lists no Google Cloud project'],
    [{ google: { serviceAccount: 'dana@example.com' } }, 'expected the e-mail of a service account'],
    [{ accounts: [ALL_OPTIONS.accounts[2]], subscriptions: ALL_OPTIONS.subscriptions }, 'lists no AWS account'],
    [
      {
        azure: { secretId: `arn:aws:secretsmanager:${HUB.region}:${HUB.account}:secret:s-AbC123` },
        stack: { clusterSecretIds: ['s'] },
      },
      'also in stack.clusterSecretIds',
    ],
    [{ stack: { clusterSecretIds: many(60, (n) => `s${n}`) } }, 'no room for so many'],
    [{ stack: { tags: Object.fromEntries(many(50, (n) => [n, 'x'])) } }, 'stack.tags: AWS has room'],
    [{ stack: { clusterRoleArns: [`arn:aws:iam::${HUB.account}:role/*`] } }, 'expected the ARN of an IAM role'],
    [{ stack: { clusterSecretIds: ['clusters/*'] } }, "expected a secret's name"],
    [{ stack: { kmsKeyArn: `arn:aws:kms:${HUB.region}:${HUB.account}:alias/main` } }, 'not of an alias'],
    [{ stack: { tags: { owner: `$${'{env:USER}'}` } } }, 'a tag value that AWS allows'],
    [{ stack: { tags: { 'cost-centre': 42 } } }, 'put the value in quotes'],
    [{ stack: { tags: { 'aws:owner': 'me' } } }, 'a tag key that AWS allows'],
    [{ stack: { logRetentionDays: 10 } }, 'stack.logRetentionDays'],
    [{ stack: { vpc: { subnetIds: ['subnet-01234567'] } } }, 'stack.vpc.securityGroupIds'],
  ])('refuses settings that cannot work, with the reason: %# $1', (settings, reason) => {
    expect(() => resourcesOf(settings)).toThrow(reason);
  });
});
