import { CloudFormationClient, DescribeStackResourceCommand, GetTemplateCommand } from '@aws-sdk/client-cloudformation';
import { GetObjectCommand, S3Client } from '@aws-sdk/client-s3';
import { mockClient } from 'aws-sdk-client-mock';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { readDeployed, stackIn } from '../../../cli/stack/deployed.ts';
import { describePlan, planOf, removalsOf } from '../../../cli/stack/plan.ts';
import { decide } from '../../../cli/stack/preflight.ts';
import { allow, arnOf, policy, sub } from '../../../infra/cloudformation.ts';
import { record } from '../../../infra/stack/record.ts';
import { LIMITS } from '../../../shared/limits.ts';

const QUEUE = { Type: 'AWS::SQS::Queue', Properties: { QueueName: 'q' } };
const stack = (parts = {}) => ({ version: '1.2.0', settings: {}, resources: {}, ...parts });
const role = (...statements) => ({
  resources: { Role: { Type: 'AWS::IAM::Role', Properties: { Policies: [{ PolicyDocument: policy(statements) }] } } },
});

describe('a plan', () => {
  it('names each setting and list item that is added, changed or removed, and not a new order', () => {
    const from = { workers: ['a', 'b', 'c'], azure: { secretId: 's' }, stack: { logRetentionDays: 7 } };
    const to = { workers: ['c', 'a'], stack: { logRetentionDays: 30, tags: { constructor: 'me' } } };
    expect(describePlan(planOf(stack({ settings: from }), stack({ settings: to }))).slice(0, 6)).toEqual([
      'Version: 1.2.0',
      'Settings:',
      '  - workers: "b"',
      '  - azure.secretId: "s"',
      '  ~ stack.logRetentionDays: 7 -> 30',
      '  + stack.tags.constructor: "me"',
    ]);
  });

  it("names changed properties, and takes no function's new zip folder for a change", () => {
    const fn = (S3Key, Timeout) => ({ Type: 'AWS::Lambda::Function', Properties: { Code: { S3Key }, Timeout } });
    const plan = planOf(
      stack({ resources: { Same: fn('1', 5), Slower: fn('1', 5), Old: QUEUE } }),
      stack({ resources: { Same: fn('2', 5), Slower: fn('2', 9), New: QUEUE } }),
    );
    expect(plan.resources.map(({ change, id, properties }) => [change, id, properties])).toEqual([
      ['change', 'Slower', ['Timeout']],
      ['remove', 'Old', undefined],
      ['add', 'New', undefined],
    ]);
    expect(removalsOf(plan)).toEqual(['- Old (AWS::SQS::Queue)']);
  });

  it('shows the permissions that differ, however their statements are named or grouped', () => {
    const [table, queue] = [arnOf('Table'), sub('arn:queue')];
    const only = (...partitions) => ({ StringLike: { 'dynamodb:LeadingKeys': partitions } });
    const before = role(allow('A', ['s:Get', 's:List'], [table, queue]), allow('B', ['s:Put'], [table], only('x')));
    const after = role(
      allow('C', ['s:List', 's:Get', 's:Purge', 's:Tag'], [queue]),
      allow('D', ['s:Get', 's:List'], [table]),
      allow('B', ['s:Put'], [table], only('x', 'y')),
    );
    expect(describePlan(planOf(stack(before), stack(after))).filter((line) => line.includes('Allow'))).toEqual([
      '  - Role: Allow s:Put on Table.Arn if StringLike dynamodb:LeadingKeys x',
      '  + Role: Allow s:Purge, s:Tag on arn:queue',
      '  + Role: Allow s:Put on Table.Arn if StringLike dynamodb:LeadingKeys x, y',
    ]);
  });

  it('counts who may invoke a function among the permissions', () => {
    const Properties = { Action: 'lambda:InvokeFunctionUrl', Principal: '*', FunctionName: arnOf('Azure') };
    const { iam } = planOf(stack(), stack({ resources: { Url: { Type: 'AWS::Lambda::Permission', Properties } } }));
    expect(iam).toEqual([
      { change: 'add', id: 'Url', effect: 'Allow', actions: ['lambda:InvokeFunctionUrl'], on: 'Azure.Arn for *' },
    ]);
  });

  it('shows an ARN that the template joins from parts as one ARN', () => {
    const Resource = { 'Fn::Join': ['', ['arn:', { Ref: 'AWS::Partition' }, ':s3:::', { Ref: 'Bucket' }, '/*']] };
    const Policy = { Type: 'AWS::S3::BucketPolicy', Properties: { Effect: 'Deny', Action: 's3:*', Resource } };
    const [{ on }] = planOf(stack(), stack({ resources: { Policy } })).iam;
    expect(on).toBe(`arn:\${AWS::Partition}:s3:::\${Bucket}/*`);
  });
});

describe('the preflight check', () => {
  const PLANS = {
    'adds only': planOf(stack(), stack({ version: '1.10.0', settings: { workers: ['a'] }, resources: { QUEUE } })),
    'removes a resource': planOf(stack({ resources: { QUEUE } }), stack()),
    'removes only a setting': planOf(stack({ settings: { exclude: { kinds: ['*'] } } }), stack()),
    'cannot read the settings': planOf(stack({ settings: undefined }), stack()),
    'cannot read the stack': undefined,
    'goes back': planOf(stack({ version: '1.10.0' }), stack()),
    'goes back to a prerelease': planOf(stack(), stack({ version: '1.2.0-rc.1' })),
  };

  it.each([
    // With a settings file in a script and on a terminal, then the same without one.
    ['adds only', ['deploy', 'deploy', 'deploy', 'deploy']],
    ['removes a resource', ['deploy', 'ask', 'refuse', 'refuse']],
    ['removes only a setting', ['deploy', 'ask', 'refuse', 'refuse']],
    ['cannot read the settings', ['deploy', 'ask', 'refuse', 'refuse']],
    ['cannot read the stack', ['deploy', 'ask', 'refuse', 'refuse']],
    ['goes back', ['deploy', 'ask', 'deploy', 'ask']],
    ['goes back to a prerelease', ['deploy', 'ask', 'deploy', 'ask']],
  ])('decides on a deploy that %s, which --yes lets through with the same warnings', (name, actions) => {
    const cases = [true, false].flatMap((settingsFile) =>
      [false, true].map((terminal) => ({ settingsFile, terminal })),
    );
    expect(cases.map((each) => decide(PLANS[name], { ...each, yes: false }).action)).toEqual(actions);
    for (const each of cases) {
      const { warnings } = decide(PLANS[name], { ...each, yes: false });
      expect(warnings.length > 0).toBe(name !== 'adds only');
      expect(decide(PLANS[name], { ...each, yes: true })).toEqual({ action: 'deploy', warnings });
    }
  });
});

describe("a stack's record", () => {
  it('gives back settings that Serverless or CloudFormation would alter', () => {
    const settings = { stack: { tags: { a: `\${self:custom}`, b: 'Zürich 🚀' } } };
    const template = { ...record(settings, true), Resources: {} };
    expect(JSON.stringify(template)).toMatch(/^[ -#%-~]+$/);
    expect(stackIn(template).settings).toEqual(settings);
  });

  it('leaves out settings that would crowd the template', () => {
    const template = { ...record({ a: 'x'.repeat(LIMITS.recordedSettingsBytes) }, true), Resources: {} };
    expect(stackIn(template)).toMatchObject({ settings: undefined, settingsFile: true });
  });

  it('still gives its version in a later format', () => {
    const Metadata = { kubenudge: { format: 2, version: '3.0.0', settings: { packed: true } } };
    expect(stackIn({ Metadata, Resources: {} })).toMatchObject({ version: '3.0.0', settings: undefined });
  });
});

describe('reading the deployed stack', () => {
  function mockAws() {
    const [cloudFormation, s3] = [mockClient(CloudFormationClient), mockClient(S3Client)];
    const stderr = vi.spyOn(process.stderr, 'write').mockReturnValue(true);
    onTestFinished(() => {
      for (const mock of [cloudFormation, s3]) mock.restore();
      stderr.mockRestore();
    });
    return { cloudFormation, s3, stderr };
  }
  const failure = (name, message) => Object.assign(new Error(message), { name });

  it('takes a missing stack for an empty one, and no other failure', async () => {
    const { cloudFormation } = mockAws();
    cloudFormation.rejects(failure('ValidationError', 'Stack with id kubenudge-prod does not exist'));
    expect(await readDeployed({}, 'kubenudge-prod')).toEqual({ resources: {}, settings: {} });
    cloudFormation.rejects(failure('AccessDenied', 'not authorized'));
    await expect(readDeployed({}, 'kubenudge-prod')).rejects.toThrow('not authorized');
  });

  it("does not take a released stack's settings for empty when its zip cannot be read", async () => {
    const { cloudFormation, s3, stderr } = mockAws();
    cloudFormation.on(GetTemplateCommand).resolves({ TemplateBody: JSON.stringify({ Resources: { Table: QUEUE } }) });
    cloudFormation.on(DescribeStackResourceCommand).resolves({});
    s3.on(GetObjectCommand).rejects(failure('NoSuchKey', 'no such key'));
    expect(await readDeployed({}, 'kubenudge-prod')).toEqual({ version: '0.1.0', resources: { Table: QUEUE } });
    expect(stderr).toHaveBeenCalledWith(expect.stringContaining('no such key'));
  });
});
