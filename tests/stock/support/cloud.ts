import { startMoto } from '../../support/moto.ts';
import type { CallEvent } from '../../support/recording-proxy/cloudtrail.ts';
import { type ProxyOptions, type Reply, startRecordingProxy } from '../../support/recording-proxy/proxy.ts';

export const REGION = 'us-east-1';

/** The role of each access key that a controller signs with. */
export const ROLES = {
  crossplane: 'arn:aws:iam::123456789012:role/crossplane',
  ack: 'arn:aws:iam::123456789012:role/ack',
  terraform: 'arn:aws:iam::123456789012:role/upjet',
};

/** A person who signs in through IAM Identity Center. The proxy names a session after its access key. */
const PEOPLE = {
  dana: 'arn:aws:iam::123456789012:role/aws-reserved/sso.amazonaws.com/AWSReservedSSO_Admin_0a1b2c3d4e5f6a7b',
};

export type Amendment = NonNullable<ProxyOptions['amend']>;

/** provider-aws cannot save an Instance's status without a field that AWS always sends and moto leaves out. */
const withPrivateDnsName: Amendment = ({ operation }, body) =>
  operation === 'DescribeInstances'
    ? { body: body.replaceAll('</primary>', '$&<privateDnsName>ip.ec2.internal</privateDnsName>') }
    : undefined;

const SSE_S3 =
  '<ApplyServerSideEncryptionByDefault><SSEAlgorithm>AES256</SSEAlgorithm></ApplyServerSideEncryptionByDefault>';

/** AWS encrypts every bucket, so ACK does not expect moto's 404. */
const withDefaultEncryption: Amendment = ({ operation }, body) =>
  operation === 'GetBucketEncryption' && body.includes('ServerSideEncryptionConfigurationNotFound')
    ? {
        status: 200,
        body: `<ServerSideEncryptionConfiguration><Rule>${SSE_S3}</Rule></ServerSideEncryptionConfiguration>`,
      }
    : undefined;

/** AWS as an engineer calls it. moto checks no signature, so the header only says who is calling which service. */
function clientOf(endpoint: string, accessKey = 'engineer', always = {}) {
  async function rest(service: string, method: string, path: string, body?: string | URLSearchParams, headers = {}) {
    const authorization = `AWS4-HMAC-SHA256 Credential=${accessKey}/20260101/${REGION}/${service}/aws4_request, SignedHeaders=host, Signature=0`;
    const reply = await fetch(endpoint + path, { method, body, headers: { authorization, ...always, ...headers } });
    const text = await reply.text();
    if (!reply.ok) throw new Error(`${service} answered ${reply.status}: ${text.slice(0, 500)}`);
    return text;
  }
  const query =
    (service: string, Version: string) =>
    (Action: string, fields: Record<string, string> = {}) =>
      rest(service, 'POST', '/', new URLSearchParams({ Action, Version, ...fields }));
  const json = (service: string, prefix: string) => async (action: string, fields: object) => {
    const headers = { 'x-amz-target': `${prefix}.${action}`, 'content-type': 'application/x-amz-json-1.0' };
    return JSON.parse((await rest(service, 'POST', '/', JSON.stringify(fields), headers)) || '{}');
  };
  const xml = (service: string, root: string) => (method: string, path: string, body?: string) =>
    rest(service, method, root + path, body, { 'content-type': 'application/xml' });
  return {
    ec2: query('ec2', '2016-11-15'),
    iam: query('iam', '2010-05-08'),
    dynamodb: json('dynamodb', 'DynamoDB_20120810'),
    sqs: json('sqs', 'AmazonSQS'),
    route53: xml('route53', '/2013-04-01'),
    s3: xml('s3', ''),
  };
}

export type Aws = ReturnType<typeof clientOf>;
export type Cloud = Awaited<ReturnType<typeof startCloud>>;

/** moto behind the recording proxy, whose `calls`, `events` and `withhold` it has too. */
export async function startCloud() {
  const listeners = new Set<(event: CallEvent) => unknown>();
  const amendments = new Set([withPrivateDnsName, withDefaultEncryption]);
  const moto = await startMoto();
  const proxy = await startRecordingProxy({
    upstream: moto.aws.endpoint,
    roles: { ...ROLES, ...PEOPLE },
    onEvent: (event) => Promise.all([...listeners].map((listener) => listener(event))),
    amend(call, original) {
      const changes: Partial<Reply> = {};
      for (const amend of amendments) Object.assign(changes, amend(call, changes.body ?? original));
      return changes;
    },
  });
  const addTo =
    <Member>(set: Set<Member>) =>
    (member: Member) => {
      set.add(member);
      return () => void set.delete(member);
    };

  return {
    ...proxy,
    /** Its writes become events, as any engineer's do. */
    aws: clientOf(proxy.endpoint),
    /** The same calls as dana makes them from a browser. */
    console: clientOf(proxy.endpoint, 'dana', { 'user-agent': 'Mozilla/5.0 (X11; Linux x86_64) Firefox/140.0' }),
    /** Calls the listener with each event, until the returned function is called. */
    onEvent: addTo(listeners),
    /** Changes moto's replies, until the returned function is called. */
    amend: addTo(amendments),
    /** The controllers' calls whose request holds any of these names or ids. */
    controllerCalls: (...names: string[]) =>
      proxy.calls.filter(
        ({ accessKey, request: { url, body } }) =>
          accessKey in ROLES && names.some((name) => `${url} ${body}`.includes(name)),
      ),
    stop: () => proxy.stop().finally(moto.stop),
  };
}
