import { CANARY_METHOD, canaryTopicOf } from '../../../shared/clouds/google/canary.ts';
import { GOOGLE } from '../../../shared/clouds/google/settings.ts';
import type { CloudInfra } from '../cloud.ts';
import { template } from './template.ts';

/** The audit log entry that a project's canary leaves. */
const canaryEntry = (project: string, serviceAccount: string, time: number): object => ({
  logName: `projects/${project}/logs/cloudaudit.googleapis.com%2Factivity`,
  insertId: `canary-${time}`,
  timestamp: new Date(time).toISOString(),
  resource: { type: 'pubsub_topic', labels: { project_id: project } },
  protoPayload: {
    serviceName: 'pubsub.googleapis.com',
    methodName: CANARY_METHOD,
    resourceName: `projects/${project}/topics/${canaryTopicOf(serviceAccount)}`,
  },
});

export const google = {
  ...GOOGLE,
  webhook: {
    sender: 'Pub/Sub',
    description: "Puts the entries of Google Cloud's audit logs on the events queue",
    setsJunkAside: true,
  },
  template,
  signals:
    (_, config) =>
    ({ account }, time) =>
      config.google ? [{ rule: 'sink', event: canaryEntry(account, config.google.serviceAccount, time) }] : [],
} satisfies CloudInfra;
