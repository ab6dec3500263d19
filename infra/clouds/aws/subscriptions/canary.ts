import { CANARY, canaryTags, rulesDigest } from '../../../../shared/clouds/aws/canary.ts';
import type { Config } from '../../../../shared/config/schema.ts';
import {
  allow,
  allowService,
  arn,
  arnOf,
  PARTITION,
  pascalCase,
  policy,
  type Resource,
  type Resources,
  sub,
  type Value,
  variable,
} from '../../../cloudformation.ts';
import { namePrefix, stackName } from '../../../names.ts';
import { patternsOf } from './patterns.ts';
import { ruleId, SIGNAL_SCHEDULE } from './rules.ts';

/** The queue that the hub's own canaries tag. */
export const HUB_CANARY_QUEUE = CANARY.queues.hub;

export const CANARY_DESCRIPTION = 'Shows that API calls in this account and region reach kubenudge through one rule';

export interface Canary {
  /** The id of the rule that passes it. */
  readonly rule: string;
  /** The name of its schedule. */
  readonly name: string;
  readonly tags: Readonly<Record<string, string>>;
}

/** One canary for each rule that has a pattern. */
export function canariesOf(stage: string, config: Config): Canary[] {
  const rules = patternsOf(stage, config).map(({ id }) => id);
  const digest = rulesDigest(stackName(stage), config);
  return rules.map((rule) => ({
    rule,
    name: `${namePrefix(stage)}-canary-${rule}`,
    tags: canaryTags({ rule, rules, digest }),
  }));
}

/** The queue is declared with the tags that the canaries set, so that they never show as drift. */
export function canaryQueueTags(stage: string, config: Config): { Key: string; Value: string }[] {
  const tags = new Map(canariesOf(stage, config).flatMap((canary) => Object.entries(canary.tags)));
  return [...tags].map(([Key, Value]) => ({ Key, Value }));
}

interface RoleSettings {
  readonly RoleName?: Value;
  readonly PermissionsBoundary: Value | undefined;
}

const scheduleOf = ({ rule, name, tags }: Canary, queue: string): Resource => ({
  Type: 'AWS::Scheduler::Schedule',
  // A canary that is sent before its rule is there would be lost.
  DependsOn: [ruleId({ id: rule })],
  Properties: {
    Name: name,
    Description: CANARY_DESCRIPTION,
    ScheduleExpression: SIGNAL_SCHEDULE,
    FlexibleTimeWindow: { Mode: 'OFF' },
    Target: {
      Arn: sub(`arn:${PARTITION}:scheduler:::aws-sdk:sqs:tagQueue`),
      RoleArn: arnOf('CanaryRole'),
      Input: sub(JSON.stringify({ QueueUrl: variable(queue), Tags: tags })),
      // A canary that is not sent counts as lost, and starts a sweep. So a call that fails is tried again.
      RetryPolicy: { MaximumRetryAttempts: 2, MaximumEventAgeInSeconds: 120 },
    },
  },
});

/** The schedules that tag the queue whose logical id is `queue`, and a role that may do only that. */
export function canaryResources(stage: string, config: Config, queue: string, role: RoleSettings): Resources {
  // Scheduler gives the schedule's group as the source of its calls, and never the schedule itself.
  const sources = [arn('scheduler', 'schedule-group/default')];
  const resources: Resources = {
    CanaryRole: {
      Type: 'AWS::IAM::Role',
      Properties: {
        ...role,
        AssumeRolePolicyDocument: policy([allowService('scheduler', ['sts:AssumeRole'], undefined, sources)]),
        Policies: [{ PolicyName: 'canary', PolicyDocument: policy([allow('Tag', ['sqs:TagQueue'], [arnOf(queue)])]) }],
      },
    },
  };
  for (const canary of canariesOf(stage, config))
    resources[`${pascalCase(canary.rule)}Canary`] = scheduleOf(canary, queue);
  return resources;
}
