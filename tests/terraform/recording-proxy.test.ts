import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { startMoto } from '../support/moto.ts';
import { startRecordingProxy } from '../support/recording-proxy/proxy.ts';

const ROLE = 'arn:aws:iam::123456789012:role/controllers/crossplane';

let moto;
let proxy;

beforeAll(async () => {
  moto = await startMoto();
  proxy = await startRecordingProxy({
    upstream: moto.aws.endpoint,
    roles: { controller: ROLE },
    amend: (call, body) => (call.operation === 'CreateTopic' ? { body: body.replace('plain', 'amended') } : undefined),
  });
});

afterAll(async () => {
  await moto.stop();
  await proxy.stop();
});

/** Makes a call as an SDK would send it, and returns the reply and the record that it left, if any. */
async function send(service, { method = 'POST', path = '/', headers = {}, body, key = 'ana' }) {
  const before = proxy.events.length;
  const authorization = `AWS4-HMAC-SHA256 Credential=${key}/20260101/eu-west-1/${service}/aws4_request, SignedHeaders=host, Signature=0`;
  const reply = await fetch(proxy.endpoint + path, { method, body, headers: { authorization, ...headers } });
  return { status: reply.status, text: await reply.text(), record: proxy.events[before]?.detail };
}

const query = (service, Version) => (Action, fields) =>
  send(service, { body: new URLSearchParams({ Action, Version, ...fields }) });
const ec2 = query('ec2', '2016-11-15');
const json = (service, target, fields, key) =>
  send(service, {
    key,
    headers: { 'x-amz-target': target, 'content-type': 'application/x-amz-json-1.0' },
    body: JSON.stringify(fields),
  });
const sqs = (name, fields, key) => json('sqs', `AmazonSQS.${name}`, fields, key);

describe('the recording proxy spells as CloudTrail does', () => {
  it('a JSON call, whose maps keep their keys', async () => {
    const { record } = await sqs('CreateQueue', { QueueName: 'orders', Attributes: { DelaySeconds: '5' } });
    expect(record).toMatchObject({
      eventSource: 'sqs.amazonaws.com',
      eventName: 'CreateQueue',
      awsRegion: 'eu-west-1',
    });
    expect(record.requestParameters).toEqual({ queueName: 'orders', attributes: { DelaySeconds: '5' } });
    expect(record.responseElements.queueUrl).toMatch(/\/123456789012\/orders$/);
  });

  it('a query call, in the home region of a global service', async () => {
    const fields = { UserName: 'ana', 'Tags.member.1.Key': 'team', 'Tags.member.1.Value': 'a' };
    const { record } = await query('iam', '2010-05-08')('CreateUser', fields);
    expect(record.awsRegion).toBe('us-east-1');
    expect(record.requestParameters).toEqual({ userName: 'ana', tags: [{ key: 'team', value: 'a' }] });
    expect(record.responseElements.user.arn).toBe('arn:aws:iam::123456789012:user/ana');
  });

  it('an old EC2 call in sets of items, and a new one as it was sent', async () => {
    const { vpcId } = (await ec2('CreateVpc', { CidrBlock: '10.0.0.0/16' })).record.responseElements.vpc;
    const tagged = await ec2('CreateTags', { 'ResourceId.1': vpcId, 'Tag.1.Key': 'team', 'Tag.1.Value': 'a' });
    expect(tagged.record.requestParameters).toEqual({
      resourcesSet: { items: [{ resourceId: vpcId }] },
      tagSet: { items: [{ key: 'team', value: 'a' }] },
    });

    const made = await ec2('CreateVpcEndpoint', {
      VpcId: vpcId,
      ServiceName: 'com.amazonaws.eu-west-1.s3',
      VpcEndpointType: 'Gateway',
    });
    const { vpcEndpointId } = made.record.responseElements.CreateVpcEndpointResponse.vpcEndpoint;
    expect((await ec2('DeleteVpcEndpoints', { 'VpcEndpointId.1': vpcEndpointId })).record.requestParameters).toEqual({
      DeleteVpcEndpointsRequest: { VpcEndpointId: { tag: 1, content: vpcEndpointId } },
    });
  });

  it("a call on a bucket, under S3's own name for it", async () => {
    const put = (path, body) => send('s3', { method: 'PUT', path, body });
    const place = '<LocationConstraint>eu-west-1</LocationConstraint>';
    await put('/logs', `<CreateBucketConfiguration>${place}</CreateBucketConfiguration>`);
    const block =
      '<PublicAccessBlockConfiguration><BlockPublicAcls>true</BlockPublicAcls></PublicAccessBlockConfiguration>';
    expect((await put('/logs?publicAccessBlock', block)).record).toMatchObject({
      eventName: 'PutBucketPublicAccessBlock',
      requestParameters: { bucketName: 'logs', publicAccessBlock: '' },
      responseElements: null,
    });
    expect(await put('/logs/a.txt', 'data')).toMatchObject({ status: 200, record: undefined });
  });

  it('a REST call with an XML body', async () => {
    const post = (path, body) => send('route53', { path: `/2013-04-01${path}`, body });
    const zone = '<Name>example.com</Name><CallerReference>1</CallerReference>';
    const made = await post('/hostedzone', `<CreateHostedZoneRequest>${zone}</CreateHostedZoneRequest>`);
    const { id } = made.record.responseElements.hostedZone;
    const values = '<ResourceRecords><ResourceRecord><Value>192.0.2.7</Value></ResourceRecord></ResourceRecords>';
    const set = `<ResourceRecordSet><Name>a.example.com</Name><Type>A</Type><TTL>60</TTL>${values}</ResourceRecordSet>`;
    const batch = `<ChangeBatch><Changes><Change><Action>CREATE</Action>${set}</Change></Changes></ChangeBatch>`;
    const root = 'ChangeResourceRecordSetsRequest';
    const resourceRecordSet = { name: 'a.example.com', type: 'A', tTL: 60, resourceRecords: [{ value: '192.0.2.7' }] };
    expect((await post(`${id}/rrset/`, `<${root}>${batch}</${root}>`)).record.requestParameters).toEqual({
      hostedZoneId: id.replace('/hostedzone/', ''),
      changeBatch: { changes: [{ action: 'CREATE', resourceRecordSet }] },
    });
  });

  it('a REST call with a JSON body', async () => {
    const call = (method, path, fields) =>
      send('elasticfilesystem', { method, path: `/2015-02-01/file-systems${path}`, body: JSON.stringify(fields) });
    const { fileSystemId } = (await call('POST', '', { CreationToken: '1' })).record.responseElements;
    const policies = { LifecyclePolicies: [{ TransitionToIA: 'AFTER_7_DAYS' }] };
    expect((await call('PUT', `/${fileSystemId}/lifecycle-configuration`, policies)).record).toMatchObject({
      eventName: 'PutLifecycleConfiguration',
      requestParameters: { fileSystemId, lifecyclePolicies: [{ transitionToIA: 'AFTER_7_DAYS' }] },
    });
  });
});

describe('the recording proxy', () => {
  it('counts reads and failed writes, and makes no event of them', async () => {
    expect((await sqs('ListQueues', {})).record).toBeUndefined();
    expect((await sqs('DeleteQueue', { QueueUrl: `${proxy.endpoint}/123456789012/none` })).record).toBeUndefined();
    expect(proxy.calls.slice(-2)).toMatchObject([
      { service: 'sqs', operation: 'ListQueues', accessKey: 'ana', write: false, status: 200 },
      { service: 'sqs', operation: 'DeleteQueue', accessKey: 'ana', write: true, status: 400 },
    ]);
  });

  it('takes the caller from the access key', async () => {
    const by = async (key) => (await sqs('CreateQueue', { QueueName: key }, key)).record.userIdentity;
    expect((await by('controller')).sessionContext.sessionIssuer.arn).toBe(ROLE);
    expect((await by('ana')).arn).toBe('arn:aws:iam::123456789012:user/ana');
  });

  it('keeps a withheld call in the history that it serves', async () => {
    proxy.history.longestDelay = 0;
    const release = proxy.withhold();
    await sqs('CreateQueue', { QueueName: 'only-in-history' });
    release();
    const [{ detail }] = proxy.withheld.splice(0);
    const { text } = await json('cloudtrail', 'CloudTrail_20131101.LookupEvents', { MaxResults: 1 });
    expect(JSON.parse(JSON.parse(text).Events[0].CloudTrailEvent)).toEqual(detail);
  });

  it('withholds events until told to stop', async () => {
    const release = proxy.withhold((event) => event.source === 'aws.sqs');
    expect(await sqs('CreateQueue', { QueueName: 'unheard' })).toMatchObject({ status: 200, record: undefined });
    release();
    expect((await sqs('CreateQueue', { QueueName: 'heard' })).record).toBeDefined();
    expect(proxy.withheld.map((event) => event.detail.requestParameters.queueName)).toEqual(['unheard']);
  });

  it('gives an amended reply to the caller and to the event', async () => {
    const { text, record } = await query('sns', '2010-03-31')('CreateTopic', { Name: 'plain' });
    expect(text).toContain(':amended');
    expect(record.responseElements.topicArn).toMatch(/:amended$/);
  });
});
