import { describe, expect, it } from 'vitest';
import { nameOfCaller } from '../../../shared/clouds/index.ts';
import { configFrom } from '../../../shared/config/load.ts';
import { createEventReader } from '../../../shared/matching/read.ts';
import { ACCOUNT, callEvent, eventGridEvent, nativeEvent, RESOURCE_GROUP } from '../../fixtures/events/builders.ts';

const read = createEventReader(configFrom({}).config);
const call = (more) => read(callEvent('s3:PutBucketTagging', { bucketName: 'logs' }, null, more));
const FROM_CONSOLE = { sessionCredentialFromConsole: 'true' };
const TERRAFORM = 'APN/1.0 HashiCorp/1.0 Terraform/1.9.2 terraform-provider-aws/6.1.0 aws-sdk-go-v2/1.36.0 os/linux';
const invokedBy = (service) => ({ userIdentity: { type: 'IAMUser', invokedBy: service }, userAgent: service });

describe('how a call was made', () => {
  it.each([
    ['console', 'Mozilla/5.0 (X11; Linux x86_64) Firefox/140.0'],
    ['console', '[Mozilla/5.0 (Macintosh) Safari/605.1.15]'],
    ['console', '[S3Console/0.4, aws-internal/3 aws-sdk-java/1.12.500]'],
    ['console', 'EC2ConsoleBackend, aws-sdk-java/1.11'],
    ['console', 'AWS CloudWatch Console'],
    ['console', 'console.ec2.amazonaws.com'],
    ['console', 'console.aws.amazon.com'],
    ['console', 'AWS Internal', FROM_CONSOLE],
    ['console', 'aws-sdk-js/3.600.0', FROM_CONSOLE],
    ['console', 'AWS Internal', { ...invokedBy('AWS Internal'), ...FROM_CONSOLE }],
    ['console', 'signin.amazonaws.com', invokedBy('signin.amazonaws.com')],
    ['cli', '[aws-cli/2.27.0 md/awscrt#0.26 lang/python#3.13 md/command#s3api.put-bucket-tagging]'],
    ['cli', 'aws-cli/1.40.0 Python/3.12 botocore/1.38.0'],
    ['cli', 'aws-cli/2.27.0 exec-env/CloudShell', FROM_CONSOLE],
    ['cli', 'AWSPowerShell.Common/4.1.600 .NET_Core/8.0'],
    ['terraform', TERRAFORM],
    ['terraform', `[${TERRAFORM}]`, FROM_CONSOLE],
    ['sdk', `${TERRAFORM} crossplane-provider-aws/v2.1.0`],
    ['sdk', 'APN/1.0 Pulumi/1.0 terraform-provider-aws/dev aws-sdk-go-v2/1.36.0'],
    ['sdk', 'aws-controllers-k8s/s3.services.k8s.aws-1.1.0 (CRDKind/Bucket)'],
    ['sdk', '[Boto3/1.38.0 md/Botocore#1.38.0]'],
    ['sdk', 'backup-job/2 aws-sdk-java/2.31.0'],
    ['service', 'cloudformation.amazonaws.com', { ...invokedBy('cloudformation.amazonaws.com'), ...FROM_CONSOLE }],
    ['service', 'autoscaling.amazonaws.com'],
    ['service', 'AWS Internal', invokedBy('AWS Internal')],
    [undefined, 'AWS Internal'],
    [undefined, 'aws-internal/3 aws-sdk-java/1.12.500'],
    [undefined, 'curl/8.5.0'],
    [undefined, null],
  ])('is %s for the user agent %s %j', (via, userAgent, more = {}) => {
    expect(call({ userAgent, ...more })).toSatisfy((change) => change.type === 'change' && change.via === via);
  });

  it('keeps nothing of the user agent itself', () => {
    expect(JSON.stringify(call({ userAgent: 'aws-cli/2.27.0 laptop-of-dana' }))).not.toContain('dana');
  });

  it("is a service for a service's own notice", () => {
    const notice = nativeEvent('aws.ec2', 'EC2 Instance State-change Notification', {
      'instance-id': 'i-0123456789abcdef0',
    });
    expect(read(notice)).toMatchObject({ via: 'service' });
    expect(nameOfCaller(read(notice))).toBe('a service');
  });

  it('goes by the application in Azure', () => {
    const event = eventGridEvent('WriteSuccess', 'Microsoft.Resources/resourceGroups/write', RESOURCE_GROUP);
    expect(read(event).via).toBeUndefined();
    event.data.claims.appid = 'C44B4083-3BB0-49C1-B47D-974E53CBDF3C';
    expect([read(event).via, nameOfCaller(read(event))]).toEqual(['console', 'Azure portal']);
  });
});

describe("a caller's short name", () => {
  const iam = (resource) => `arn:aws:iam::${ACCOUNT}:${resource}`;
  const sso = iam('role/aws-reserved/sso.amazonaws.com/eu-west-1/AWSReservedSSO_Admin_0a1b2c3d4e5f6a7b');

  it.each([
    ['dana', { principal: sso, session: 'dana' }],
    ['Admin', { principal: sso }],
    ['dana@example.com', { principal: iam('role/admin'), session: 'dana@example.com' }],
    ['dana', { principal: iam('role/admin'), session: 'dana', via: 'console' }],
    ['deploy', { principal: iam('role/ci/deploy'), session: 'run-4711', via: 'terraform' }],
    ['deploy', { principal: `arn:aws:sts::${ACCOUNT}:assumed-role/deploy/run-4711`, session: 'run-4711' }],
    ['dana', { principal: iam('user/staff/dana') }],
    ['root', { principal: iam('root'), via: 'console' }],
    ['autoscaling.amazonaws.com', { principal: 'autoscaling.amazonaws.com' }],
    ['unknown', {}],
  ])('is %s for %j', (name, caller) => expect(nameOfCaller(caller)).toBe(name));

  it('is the source identity, whatever the session is called', () => {
    const sessionContext = { sessionIssuer: { arn: iam('role/admin') }, sourceIdentity: 'dana' };
    const arn = `arn:aws:sts::${ACCOUNT}:assumed-role/admin/someone-else@example.com`;
    expect(nameOfCaller(call({ userIdentity: { arn, sessionContext } }))).toBe('dana');
  });
});

it.each(['+275760-01-01T00:00:00Z', '9999-12-31T23:59:59Z', '-000001-01-01T00:00:00Z'])(
  'takes an event of %s for one that has no time',
  (eventTime) => expect(call({ eventTime })).toSatisfy(({ type, time }) => type === 'change' && time === undefined),
);
