/** Made-up objects and events, in the shapes that the providers and CloudTrail give them. */

import { randomUUID } from 'node:crypto';
import { LOCAL } from '../../shared/runtime/local.ts';
import type { WholeObject } from './stand-in/index.ts';

const { account, region } = LOCAL;

export const roleArnOf = (role: string): string => `arn:aws:iam::${account}:role/${role}`;
export const queueUrlOf = (name: string): string => `https://sqs.${region}.amazonaws.com/${account}/${name}`;

function managed(
  apiVersion: string,
  kind: string,
  name: string,
  id: string,
  forProvider: object,
  atProvider: object,
): WholeObject {
  const metadata = { name, annotations: { 'crossplane.io/external-name': id } };
  return { apiVersion, kind, metadata, spec: { forProvider }, status: { atProvider: { id, ...atProvider } } };
}

export const queueObject = (name: string): WholeObject =>
  managed(
    'sqs.aws.upbound.io/v1beta1',
    'Queue',
    name,
    queueUrlOf(name),
    { region, name, visibilityTimeoutSeconds: 30 },
    {
      arn: `arn:aws:sqs:${region}:${account}:${name}`,
      url: queueUrlOf(name),
    },
  );

export const instanceObject = (name: string, id: string): WholeObject =>
  managed(
    'ec2.aws.upbound.io/v1beta1',
    'Instance',
    name,
    id,
    { region },
    {
      arn: `arn:aws:ec2:${region}:${account}:instance/${id}`,
    },
  );

export const recordObject = (name: string, zoneId: string, fqdn: string): WholeObject =>
  managed(
    'route53.aws.upbound.io/v1beta1',
    'Record',
    name,
    `${zoneId}_${fqdn}_A`,
    { zoneId, name: fqdn, type: 'A' },
    {
      zoneId,
      fqdn,
      name: fqdn,
      type: 'A',
    },
  );

/** Its password is in a Kubernetes Secret, and no cloud event reports a change to that. */
export const databaseObject = (name: string): WholeObject =>
  managed(
    'rds.aws.upbound.io/v1beta1',
    'Instance',
    name,
    'db-SAMPLE',
    { region, identifier: name, passwordSecretRef: { namespace: 'default', name, key: 'password' } },
    { arn: `arn:aws:rds:${region}:${account}:db:${name}`, identifier: name, status: 'available' },
  );

/** A call as EventBridge delivers it. `detail` adds to, or replaces, the fields of the CloudTrail record. */
export function apiCall(service: string, eventName: string, requestParameters: object | null, detail: object = {}) {
  const time = new Date().toISOString();
  return {
    version: '0',
    id: randomUUID(),
    'detail-type': 'AWS API Call via CloudTrail',
    source: `aws.${service}`,
    account,
    time,
    region,
    resources: [],
    detail: {
      eventID: randomUUID(),
      eventTime: time,
      eventSource: `${service}.amazonaws.com`,
      eventName,
      eventCategory: 'Management',
      awsRegion: region,
      recipientAccountId: account,
      readOnly: false,
      requestParameters,
      responseElements: null,
      ...calledBy('operator'),
      ...detail,
    },
  };
}

export const calledBy = (role: string): object => ({
  userIdentity: {
    type: 'AssumedRole',
    arn: `arn:aws:sts::${account}:assumed-role/${role}/session`,
    sessionContext: { sessionIssuer: { type: 'Role', arn: roleArnOf(role) } },
  },
});

export const queueChanged = (name: string, detail?: object) =>
  apiCall('sqs', 'SetQueueAttributes', { queueUrl: queueUrlOf(name), attributes: { VisibilityTimeout: '5' } }, detail);

export const instanceTagged = (id: string, detail?: object) =>
  apiCall('ec2', 'CreateTags', { resourcesSet: { items: [{ resourceId: id }] } }, detail);

export function recordsChanged(zoneId: string, names: readonly string[], detail?: object) {
  const changes = names.map((name) => ({ action: 'UPSERT', resourceRecordSet: { name: `${name}.`, type: 'A' } }));
  return apiCall('route53', 'ChangeResourceRecordSets', { hostedZoneId: zoneId, changeBatch: { changes } }, detail);
}
