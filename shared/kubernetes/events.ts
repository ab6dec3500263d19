/** Kubernetes Events, which show in `kubectl describe` and Argo CD who changed an object's resource. */
import { createHash } from 'node:crypto';
import { isEqual } from 'es-toolkit';
import pMap from 'p-map';
import { SECOND } from '../clock.ts';
import { valueAt } from '../json.ts';
import type { ObjectEvent } from '../model/notification.ts';
import { targetId } from '../model/target.ts';
import type { ClusterClient } from './client.ts';
import { ClusterError, type ClusterFault, orFault } from './errors.ts';
import { collectionPath } from './paths.ts';
import { CLIENT_NAME } from './transport.ts';

/** The only RBAC rule that recording Events needs, since none is ever read or changed. */
export const EVENTS_RULE = { apiGroups: [''], resources: ['events'], verbs: ['create'] };

/** The core API, since only there can an Event have the `lastTimestamp` that most readers sort by. */
const EVENTS = { apiVersion: 'v1', kind: 'Event', plural: 'events' };

/** The API server takes the Events of cluster-scoped objects only here, and `kubectl describe` finds them. */
const FOR_CLUSTER_SCOPED = 'default';

const GIVE_UP_AFTER = 15 * SECOND;
const AT_ONCE = 4;

/** These faults mean that the Event exists already, or that its object has been deleted. */
const HARMLESS: readonly ClusterFault[] = ['conflict', 'gone'];

/** Its name follows from the change and the object, so the API server refuses a repeat. */
function manifestOf({ target, change, at, message }: ObjectEvent, uid: string | undefined) {
  const { apiVersion, kind, namespace, name } = target;
  const hash = createHash('sha256').update(`${change} ${targetId(target)}`);
  const time = new Date(at).toISOString().replace(/\.\d+Z$/, 'Z');
  return {
    apiVersion: EVENTS.apiVersion,
    kind: EVENTS.kind,
    metadata: { name: `${CLIENT_NAME}.${hash.digest('hex').slice(0, 32)}`, namespace: namespace ?? FOR_CLUSTER_SCOPED },
    involvedObject: { apiVersion, kind, namespace, name, uid },
    type: 'Normal',
    reason: 'OutsideChange',
    message,
    source: { component: CLIENT_NAME },
    firstTimestamp: time,
    lastTimestamp: time,
    count: 1,
  };
}

/** Records one cluster's Events. What the cluster refuses is logged and not tried again. */
export async function recordEvents(
  client: ClusterClient,
  events: readonly ObjectEvent[],
  log: (level: 'warn', message: string, fields: { cluster?: string; events: number; error?: string }) => void,
): Promise<void> {
  const signal = AbortSignal.timeout(GIVE_UP_AFTER);
  async function record(event: ObjectEvent): Promise<void> {
    // Readers look for an object's Events by its uid, which a manual route lacks.
    const uid = event.target.uid ?? (await client.api(signal).get(event.target)).metadata.uid;
    const body = manifestOf(event, uid);
    await client.request({ method: 'POST', path: collectionPath(EVENTS, body.metadata.namespace), body, signal });
  }
  const results = await pMap(events, (event) => orFault(record(event)), { concurrency: AT_ONCE });
  const failures = results
    .filter((each) => each instanceof ClusterError)
    .filter(({ fault }) => !HARMLESS.includes(fault));
  const about = { cluster: events[0]?.target.cluster, events: failures.length, error: failures[0]?.message };
  if (failures.length > 0) log('warn', 'Kubernetes Events not recorded', about);
}

/**
 * Whether the cluster grants exactly `EVENTS_RULE`. A wildcard, as cluster-admin has, does not count, since it does not
 * show that the operator wants Events.
 */
export async function grantsEvents(client: ClusterClient, signal: AbortSignal): Promise<boolean> {
  const path = '/apis/authorization.k8s.io/v1/selfsubjectrulesreviews';
  const body = { spec: { namespace: FOR_CLUSTER_SCOPED } };
  const review = await orFault(client.request({ method: 'POST', path, body, signal }));
  const rules = review instanceof ClusterError ? [] : valueAt(review, 'status.resourceRules');
  return Array.isArray(rules) && rules.some((rule) => isEqual(rule, EVENTS_RULE));
}
