import type { ServedKind } from '../../shared/model/target.ts';
import { objectOfKind } from './kinds.ts';
import { conditions } from './objects.ts';

export const PROJECT = 'shop-prod';
export const PUSHER = 'kubenudge-push@platform-logs.iam.gserviceaccount.com';
export const WITH_GOOGLE = { google: { serviceAccount: PUSHER } };

/** The claims of the token that Pub/Sub sends to the local stack. */
export const CLAIMS = {
  iss: 'https://accounts.google.com',
  aud: 'kubenudge-local',
  email: PUSHER,
  email_verified: true,
};

/** As provider-upjet-gcp serves it. */
export const TOPIC: ServedKind = {
  apiVersion: 'pubsub.gcp.upbound.io/v1beta2',
  kind: 'Topic',
  plural: 'topics',
  namespaced: false,
  categories: ['crossplane', 'managed', 'gcp'],
};

export const topicObject = (name: string, project = PROJECT) =>
  objectOfKind(TOPIC, name, {
    metadata: { annotations: { 'crossplane.io/external-name': name } },
    spec: { forProvider: { project } },
    status: {
      atProvider: { id: `projects/${project}/topics/${name}`, project },
      conditions: conditions({ Ready: 'True', Synced: 'True' }),
    },
  });

/** What a log entry holds that must never be stored. */
export const PRIVATE = ['hunter2-in-a-label', '192.0.2.7'];

export const topicUpdated = (name: string, project = PROJECT) => ({
  logName: `projects/${project}/logs/cloudaudit.googleapis.com%2Factivity`,
  insertId: `update-${name}`,
  timestamp: new Date().toISOString(),
  resource: { type: 'pubsub_topic', labels: { project_id: project, topic_id: `projects/${project}/topics/${name}` } },
  protoPayload: {
    serviceName: 'pubsub.googleapis.com',
    methodName: 'google.pubsub.v1.Publisher.UpdateTopic',
    resourceName: `projects/${project}/topics/${name}`,
    authenticationInfo: { principalEmail: 'dana@example.com' },
    requestMetadata: { callerIp: PRIVATE[1] },
    request: { topic: { name: `projects/${project}/topics/${name}`, labels: { password: PRIVATE[0] } } },
  },
});

/** The body of a push, with a log entry or any text as its data. */
export const pushOf = (data: unknown) => ({
  message: {
    data: Buffer.from(typeof data === 'string' ? data : JSON.stringify(data)).toString('base64'),
    messageId: '2070443601311540',
    publishTime: '2026-03-04T05:06:07.123Z',
  },
  subscription: 'projects/platform-logs/subscriptions/kubenudge-local',
});

/** Pushes to a local stack as Pub/Sub would, and gives the status. `signer` is the stack whose key signs the token. */
export async function push(url: string, data: unknown, claims = {}, signer = url): Promise<number> {
  const signed = await fetch(`${signer}/token`, { method: 'POST', body: JSON.stringify({ ...CLAIMS, ...claims }) });
  const headers = { authorization: `Bearer ${(await signed.json()).token}` };
  return (await fetch(`${url}/google`, { method: 'POST', headers, body: JSON.stringify(pushOf(data)) })).status;
}
