/**
 * A canary is a harmless write that Cloud Scheduler makes in every subscribed project: it gives a spare topic the
 * labels that it already has. Its audit log entry takes the way that every other does, so it stops when the project
 * leaves the sink's folder, or when the sink, the topic or the subscription fails. An entry is sure to hold only the
 * resource's name, so that says all that the hub has to know:
 *
 *   projects/shop-prod/topics/kubenudge-canary-5f0c1d9a-b3e2a7c4
 *
 * The first digest is of the service account that pushes to the hub, and the second is of the sink's filter.
 */
import { createHash } from 'node:crypto';
import type { Config } from '../../config/schema.ts';
import { textAt, valueAt } from '../../json.ts';
import { ignored, type Meaning } from '../cloud.ts';

/** The two audit logs that report changes and cannot be turned off, less Kubernetes's own audit trail. */
export const SINK_FILTER =
  '(log_id("cloudaudit.googleapis.com/activity") OR log_id("cloudaudit.googleapis.com/system_event")) AND NOT protoPayload.serviceName="k8s.io"';

const digestOf = (text: string): string => createHash('sha256').update(text).digest('hex').slice(0, 8);

export const FILTER_DIGEST = digestOf(SINK_FILTER);

/** The label of Google Cloud's feeds. It is not `global`, which is Azure's, and also a location of Google's. */
export const FEED_LABEL = 'google';

/** A project's events all pass through one sink, so that is the only rule that a canary has to prove. */
const RULE = 'sink';

export const CANARY_METHOD = 'google.pubsub.v1.Publisher.UpdateTopic';

export const canaryTopicOf = (serviceAccount: string): string =>
  `kubenudge-canary-${digestOf(serviceAccount)}-${FILTER_DIGEST}`;

const CANARY_TOPIC = /^projects\/[^/]+\/topics\/kubenudge-canary-([0-9a-f]{8})-([0-9a-f]{8})$/;

/** What a LogEntry means if it is a canary. `project` is the one whose log it is in. */
export function meaningOfCanary({ google }: Config, entry: unknown, project: string | undefined): Meaning | undefined {
  if (project === undefined || textAt(entry, 'protoPayload.methodName') !== CANARY_METHOD) return undefined;
  const [, sender, digest] = CANARY_TOPIC.exec(textAt(entry, 'protoPayload.resourceName') ?? '') ?? [];
  // Anyone can make a call that is refused, and name any topic in it.
  if (digest === undefined || Number(valueAt(entry, 'protoPayload.status.code') ?? 0) !== 0) return undefined;
  // Two stacks may hear one project. Each then gets the other's canary, which says nothing of its own sink's filter.
  if (google && sender !== digestOf(google.serviceAccount)) return ignored('routine');
  return {
    type: 'heartbeat',
    account: project,
    region: FEED_LABEL,
    canary: true,
    path: { rule: RULE, rules: [RULE], digest },
  };
}
