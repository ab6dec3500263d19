import type { Config } from '../../shared/config/schema.ts';
import { DEAD_LETTERS, DEAD_REPORTS, MAX_RECEIVES, type QueueName, workerQueues } from '../../shared/queues/queues.ts';
import { type FunctionName, visibilityOf } from '../../shared/runtime/stack.ts';
import {
  arnOf,
  LONGEST_RETENTION,
  pascalCase,
  queuePolicy,
  type Resource,
  type Resources,
  type TemplatePart,
} from '../cloudformation.ts';
import { canaryQueueTags, HUB_CANARY_QUEUE } from '../clouds/aws/subscriptions/canary.ts';
import type { Deployment } from '../deployment.ts';
import { namePrefix } from '../names.ts';

interface Queue {
  readonly name: QueueName;
  /** The function whose work a message is. A worker does the work of `nudge`. */
  readonly consumer?: FunctionName;
  readonly deadLetters?: QueueName;
}

export const deadQueuesOf = ({ workers }: Config): QueueName[] => [
  'events-dead',
  'nudges-dead',
  'rules-dead',
  ...(workers.length > 0 ? ([DEAD_REPORTS] as const) : []),
];

const queuesOf = (config: Config): Queue[] => [
  { name: 'events', consumer: 'route', deadLetters: DEAD_LETTERS.events },
  { name: 'nudges', consumer: 'nudge', deadLetters: DEAD_LETTERS.nudges },
  { name: 'bulk', consumer: 'nudge', deadLetters: DEAD_LETTERS.bulk },
  ...deadQueuesOf(config).map((name) => ({ name })),
  ...config.workers.map(workerQueues).flatMap(({ inbox, reports }): Queue[] => [
    { name: inbox, consumer: 'nudge', deadLetters: 'nudges-dead' },
    { name: reports, consumer: 'report', deadLetters: DEAD_REPORTS },
  ]),
];

/** A cluster's name as part of a logical id. The hyphens leave a trace, so that `eu-1` and `eu1` stay apart. */
export const clusterId = (cluster: string): string => cluster.replaceAll('-', 'X');

export function queueId(name: QueueName): string {
  const [, role, cluster] = /^([wr])-([^.]+)/.exec(name) ?? [];
  if (cluster === undefined) return `${pascalCase(name)}Queue`;
  return `${role === 'w' ? 'Inbox' : 'Reports'}Queue${clusterId(cluster)}`;
}

function queueResource({ stage, config }: Deployment, { name, consumer, deadLetters }: Queue): Resource {
  const { kmsKeyArn } = config.stack;
  return {
    Type: 'AWS::SQS::Queue',
    Properties: {
      QueueName: `${namePrefix(stage)}-${name}`,
      MessageRetentionPeriod: LONGEST_RETENTION,
      ...(kmsKeyArn ? { KmsMasterKeyId: kmsKeyArn } : { SqsManagedSseEnabled: true }),
      ...(name.endsWith('.fifo') && { FifoQueue: true, ContentBasedDeduplication: true }),
      ...(name === HUB_CANARY_QUEUE && { Tags: canaryQueueTags(stage, config) }),
      ...(consumer && { VisibilityTimeout: visibilityOf(consumer) }),
      ...(deadLetters && {
        RedrivePolicy: { deadLetterTargetArn: arnOf(queueId(deadLetters)), maxReceiveCount: MAX_RECEIVES },
      }),
    },
  };
}

/** The queues that rules send to. Their policies name the rules, and come with them. */
export const RULE_TARGETS: readonly QueueName[] = ['events', 'rules-dead'];

export function queues(deployment: Deployment): TemplatePart {
  const Resources: Resources = {};
  for (const queue of queuesOf(deployment.config)) {
    const id = queueId(queue.name);
    Resources[id] = queueResource(deployment, queue);
    if (!RULE_TARGETS.includes(queue.name)) Resources[`${id}Policy`] = queuePolicy(id, []);
  }
  return { Resources };
}
