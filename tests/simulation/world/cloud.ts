/** The cloud's resources: how an object describes each, and the call that changes it. */
import { EventHistory } from '../../../cli/local/event-history.ts';
import { cloudTrailHistory } from '../../../shared/clouds/aws/history.ts';
import type { Config } from '../../../shared/config/schema.ts';
import { ACCOUNT, arn, callEvent, nativeEvent, REGION } from '../../fixtures/events/builders.ts';
import { KINDS } from '../../support/kinds.ts';
import type { Call } from './process.ts';
import type { World } from './world.ts';

/** Stands in every request and spec, and must turn up in no log, item or nudge. */
export const PAYLOAD = 'confidential-payload';

const ZONE = 'Z0SIMULATED1';
const queueUrl = (id: string) => `https://sqs.${REGION}.amazonaws.com/${ACCOUNT}/${id}`;
const tagging = (ids: string[]) => ({ resourcesSet: { items: ids.map((resourceId) => ({ resourceId })) } });

export const TYPES = {
  queue: {
    kind: KINDS.queue,
    prefix: 'queue-',
    status: (id) => ({ atProvider: { id: queueUrl(id), arn: arn('sqs', id) } }),
    call: 'sqs:SetQueueAttributes',
    request: ([id]) => ({ queueUrl: queueUrl(id) }),
  },
  /** Has an assertion, so it gets checks. */
  instance: {
    kind: KINDS.instance,
    prefix: 'i-',
    status: (id, busy) => ({
      atProvider: { id, arn: arn('ec2', `instance/${id}`), instanceState: busy ? 'pending' : 'running' },
    }),
    call: 'ec2:CreateTags',
    request: tagging,
  },
  securityGroup: {
    kind: KINDS.securityGroup,
    prefix: 'sg-',
    status: (id) => ({ atProvider: { id, arn: arn('ec2', `security-group/${id}`) } }),
    call: 'ec2:CreateTags',
    request: tagging,
  },
  record: {
    kind: KINDS.record,
    prefix: 'host-',
    status: (id) => ({ atProvider: { id: `${ZONE}_${id}.test_A`, zoneId: ZONE, fqdn: `${id}.test`, type: 'A' } }),
    call: 'route53:ChangeResourceRecordSets',
    request: (ids) => ({
      hostedZoneId: ZONE,
      changeBatch: {
        changes: ids.map((id) => ({ action: 'UPSERT', resourceRecordSet: { name: `${id}.test.`, type: 'A' } })),
      },
    }),
  },
  /** Its service's reads lag, so it gets a follow-up. */
  role: {
    kind: KINDS.role,
    prefix: 'role-',
    status: (id) => ({ atProvider: { id, arn: arn('iam', `role/${id}`, '') } }),
    call: 'iam:UpdateRole',
    request: ([roleName]) => ({ roleName }),
  },
  /** ACK's, so it gets holds and confirmations. */
  cache: {
    kind: KINDS.ackReplicationGroup,
    prefix: 'cache-',
    status: (id, busy) => ({
      ackResourceMetadata: { arn: arn('elasticache', `replicationgroup:${id}`), ownerAccountID: ACCOUNT },
      status: busy ? 'modifying' : 'available',
    }),
    call: 'elasticache:ModifyReplicationGroup',
    request: ([replicationGroupId]) => ({ replicationGroupId }),
  },
};

export type Type = keyof typeof TYPES;

export interface Resource {
  readonly type: Type;
  readonly id: string;
  /** When the operation under way ends. No event says so. */
  busyUntil: number;
}

/** Where its changes are reported. */
export const regionOf = (type: Type): string => (type === 'record' || type === 'role' ? 'us-east-1' : REGION);
export const serviceOf = (type: Type): string => TYPES[type].call.split(':')[0];
export const roleArn = (name: string): string => `arn:aws:iam::${ACCOUNT}:role/${name}`;
export const controllerRole = (cluster: string): string => roleArn(`controller-${cluster}`);

/** One call that changes these resources, made in some role or else by the usual person. */
export function changeEvent(id: string, resources: readonly Resource[], role?: string): object {
  const { call, request } = TYPES[resources[0].type];
  const sessionContext = role && { sessionIssuer: { type: 'Role', arn: role } };
  const more = { eventID: id, ...(role && { userIdentity: { type: 'AssumedRole', sessionContext } }) };
  return { ...callEvent(call, { ...request(resources.map(({ id }) => id)), description: PAYLOAD }, null, more), id };
}

export const spotWarning = (id: string, instance: Resource): object => ({
  ...nativeEvent('aws.ec2', 'EC2 Spot Instance Interruption Warning', { 'instance-id': instance.id }),
  id,
});

/** CloudTrail's event history. It is used only where a deployment sets `timing.historyEvery`. */
export class CloudTrail {
  readonly model: EventHistory;
  /** What a lookup meets with at present, by region. One that hangs fails after the client's five seconds. */
  readonly faults = new Map<string, 'no-role' | 'throttled' | 'hung'>();
  /** When each lookup came, by region. */
  readonly lookups: { region: string; at: number }[] = [];

  constructor(readonly world: World) {
    this.model = new EventHistory({ now: () => world.now, random: () => world.random.next() });
  }

  /** Records a call as made now, and returns its event with that time. Any other event is returned as it is. */
  record(event, delay?: number): object {
    if (!event.detail?.eventSource) return event;
    const time = new Date(Math.floor(this.world.now / 1000) * 1000).toISOString();
    const dated = { ...event, time, detail: { ...event.detail, eventTime: time } };
    this.model.record(dated, delay);
    return dated;
  }

  /** The port through which one process reads it. */
  port = (config: Config, call: Call) =>
    cloudTrailHistory(config, (feed) => (input) => {
      const fault = this.faults.get(feed.region);
      const lookUp = () => {
        this.lookups.push({ region: feed.region, at: this.world.now });
        if (!fault) return this.model.lookUp(feed, input);
        const name = { 'no-role': 'AccessDenied', throttled: 'ThrottlingException', hung: 'TimeoutError' }[fault];
        throw Object.assign(new Error(`simulated ${name}`), { name });
      };
      return call(`looks up ${feed.region}`, lookUp, { takes: fault === 'hung' ? 5000 : 0 });
    });
}

/** What can arrive besides changes: a read, a write that names nothing, and something that is no event. */
export const NOISE = [
  (id: string) => callEvent('sqs:GetQueueAttributes', { note: PAYLOAD }, null, { eventID: id, readOnly: true }),
  (id: string) => callEvent('sqs:SetQueueAttributes', null, null, { eventID: id }),
  (id: string) => ({ note: PAYLOAD, id }),
];
