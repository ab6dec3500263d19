import { CANARY } from '../../../../shared/clouds/aws/canary.ts';
import { historyRoleName } from '../../../../shared/clouds/aws/history.ts';
import {
  ACCOUNT,
  allow,
  allowService,
  arn,
  arnOf,
  denyPlainHttp,
  LONGEST_RETENTION,
  PARTITION,
  policy,
  queuePolicy,
  REGION,
  type Resources,
  ref,
  sub,
  variable,
} from '../../../cloudformation.ts';
import type { Deployment } from '../../../deployment.ts';
import { busName, namePrefix, roleName } from '../../../names.ts';
import { partitionOf } from '../../../regions.ts';
import { canaryQueueTags, canaryResources } from '../subscriptions/canary.ts';
import { ruleArn, ruleId, ruleProperties, sourceRules } from '../subscriptions/rules.ts';

/** The hub that a member forwards to, and what the member's template holds besides. */
export interface Member extends Deployment {
  /** The hub's account. Without it the template asks. */
  readonly account?: string;
  /** Add the trail without which EventBridge hears of no API call. */
  readonly trail: boolean;
}

export const TRAIL_LOG_DAYS = 7;

const equals = (parameter: string, value: unknown) => ({ 'Fn::Equals': [ref(parameter), value] });
const not = (condition: unknown) => ({ 'Fn::Not': [condition] });

const onlyIf = (Condition: string, resources: Resources): Resources =>
  Object.fromEntries(Object.entries(resources).map(([id, resource]) => [id, { Condition, ...resource }]));

const boundary = arn('iam', `policy/${variable('PermissionsBoundaryName')}`, { region: '' });
const PermissionsBoundary = { 'Fn::If': ['HasBoundary', boundary, ref('AWS::NoValue')] };

function forwarding({ stage, config }: Member): Resources {
  const rules = sourceRules(stage, config);
  const ruleArns = rules.map((rule) => ruleArn(rule));
  const hubBus = arn('events', `event-bus/${busName(stage)}`, {
    region: variable('HubRegion'),
    account: variable('HubAccount'),
  });
  const resources: Resources = {
    Role: {
      Type: 'AWS::IAM::Role',
      Properties: {
        AssumeRolePolicyDocument: policy([allowService('events', ['sts:AssumeRole'], undefined, ruleArns)]),
        PermissionsBoundary,
        Policies: [
          { PolicyName: 'forward', PolicyDocument: policy([allow('Forward', ['events:PutEvents'], [hubBus])]) },
        ],
      },
    },
    DeadLetters: {
      Type: 'AWS::SQS::Queue',
      Properties: {
        QueueName: `${namePrefix(stage)}-${CANARY.queues.member}`,
        MessageRetentionPeriod: LONGEST_RETENTION,
        SqsManagedSseEnabled: true,
        Tags: canaryQueueTags(stage, config),
      },
    },
    DeadLettersPolicy: queuePolicy('DeadLetters', ruleArns),
    ...canaryResources(stage, config, 'DeadLetters', { PermissionsBoundary }),
  };
  for (const rule of rules) {
    resources[ruleId(rule)] = {
      Type: 'AWS::Events::Rule',
      DependsOn: ['DeadLettersPolicy'],
      Properties: {
        ...ruleProperties(rule),
        Targets: [{ Id: 'hub', Arn: hubBus, RoleArn: arnOf('Role'), DeadLetterConfig: { Arn: arnOf('DeadLetters') } }],
      },
    };
  }
  return resources;
}

/**
 * The role through which the hub reads this region's event history. It names the function's role in a condition, since
 * a principal would have to exist already, and would no longer match once the hub had been deployed anew.
 */
function history({ stage }: Member): Resources {
  const hub = `arn:${PARTITION}:iam::${variable('HubAccount')}`;
  const reader = sub(`${hub}:role/${roleName(stage, variable('HubRegion'), 'discover')}`);
  const lookUp = allow('LookUp', ['cloudtrail:LookupEvents'], ['*'], {
    StringEquals: { 'aws:RequestedRegion': ref('AWS::Region') },
  });
  return {
    HistoryRole: {
      Type: 'AWS::IAM::Role',
      Properties: {
        RoleName: sub(historyRoleName(namePrefix(stage), REGION)),
        AssumeRolePolicyDocument: policy([
          {
            Effect: 'Allow',
            Principal: { AWS: [sub(`${hub}:root`)] },
            Action: ['sts:AssumeRole'],
            Condition: { ArnEquals: { 'aws:PrincipalArn': reader } },
          },
        ]),
        PermissionsBoundary,
        Policies: [{ PolicyName: 'history', PolicyDocument: policy([lookUp]) }],
      },
    },
  };
}

/** One trail of write calls for all of an account's regions. Nothing reads its logs, so they soon expire. */
function trail({ stage }: Member): Resources {
  const name = namePrefix(stage);
  const trails = [arn('cloudtrail', `trail/${name}`)];
  const inBucket = (path: string) => sub(`${variable('TrailBucket.Arn')}/${path}`);
  return {
    TrailBucket: {
      Type: 'AWS::S3::Bucket',
      // CloudFormation cannot delete a bucket that holds anything.
      DeletionPolicy: 'RetainExceptOnCreate',
      UpdateReplacePolicy: 'Retain',
      Properties: {
        LifecycleConfiguration: { Rules: [{ Status: 'Enabled', ExpirationInDays: TRAIL_LOG_DAYS }] },
        PublicAccessBlockConfiguration: {
          BlockPublicAcls: true,
          BlockPublicPolicy: true,
          IgnorePublicAcls: true,
          RestrictPublicBuckets: true,
        },
      },
    },
    TrailBucketPolicy: {
      Type: 'AWS::S3::BucketPolicy',
      Properties: {
        Bucket: ref('TrailBucket'),
        PolicyDocument: policy([
          allowService('cloudtrail', ['s3:GetBucketAcl'], [arnOf('TrailBucket')], trails),
          allowService('cloudtrail', ['s3:PutObject'], [inBucket(`AWSLogs/${ACCOUNT}/*`)], trails),
          denyPlainHttp('s3', [arnOf('TrailBucket'), inBucket('*')]),
        ]),
      },
    },
    Trail: {
      Type: 'AWS::CloudTrail::Trail',
      DependsOn: ['TrailBucketPolicy'],
      Properties: {
        TrailName: name,
        S3BucketName: ref('TrailBucket'),
        IsLogging: true,
        IsMultiRegionTrail: true,
        IncludeGlobalServiceEvents: true,
        EnableLogFileValidation: true,
        EventSelectors: [{ ReadWriteType: 'WriteOnly', IncludeManagementEvents: true }],
      },
    },
  };
}

/** A template for one account and region. A StackSet can apply it everywhere, since it skips the hub's own. */
export function memberCloudFormation(member: Member) {
  const { globalRegions } = partitionOf(member.region);
  return {
    AWSTemplateFormatVersion: '2010-09-09',
    Description: `Forwards change events to ${namePrefix(member.stage)}. Apply it to every region in use, and to ${globalRegions.join(' and ')} for IAM, Route 53 and CloudFront.`,
    Parameters: {
      HubAccount: { Type: 'String', AllowedPattern: '^\\d{12}$', Default: member.account },
      HubRegion: { Type: 'String', AllowedPattern: '^[a-z0-9-]+$', Default: member.region },
      PermissionsBoundaryName: { Type: 'String', Description: "A policy in the member's own account", Default: '' },
      ReadHistory: {
        Type: 'String',
        Description: "Whether the hub may read this region's CloudTrail event history, to recover lost events",
        AllowedValues: ['true', 'false'],
        Default: String(member.config.timing.historyEvery > 0),
      },
    },
    Conditions: {
      IsMember: not({
        'Fn::And': [equals('HubAccount', ref('AWS::AccountId')), equals('HubRegion', ref('AWS::Region'))],
      }),
      // In its own account the hub needs no role.
      HasHistoryRole: { 'Fn::And': [equals('ReadHistory', 'true'), not(equals('HubAccount', ref('AWS::AccountId')))] },
      HasBoundary: not(equals('PermissionsBoundaryName', '')),
      ...(member.trail && { HoldsTrail: equals('AWS::Region', globalRegions[0]) }),
    },
    Resources: {
      ...onlyIf('IsMember', forwarding(member)),
      ...onlyIf('HasHistoryRole', history(member)),
      ...(member.trail && onlyIf('HoldsTrail', trail(member))),
    },
  };
}
