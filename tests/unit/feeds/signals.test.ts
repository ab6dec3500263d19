/** What the reader finds in an event about its feed. */
import { describe, expect, it } from 'vitest';
import { memberCloudFormation } from '../../../infra/clouds/aws/members/cloudformation.ts';
import { canaryQueueTags } from '../../../infra/clouds/aws/subscriptions/canary.ts';
import { hubRule, sourceRules } from '../../../infra/clouds/aws/subscriptions/rules.ts';
import { generate } from '../../../infra/generate.ts';
import { rulesDigest } from '../../../shared/clouds/aws/canary.ts';
import { createEventReader } from '../../../shared/matching/read.ts';
import {
  ACCOUNT,
  CALLER,
  callEvent,
  canaryEvent,
  eventGridEvent,
  REGION,
  RESOURCE_GROUP,
  SUBSCRIPTION,
} from '../../fixtures/events/builders.ts';
import { matches } from '../infra/event-pattern.ts';
import { deploymentOf, LONG_STAGE } from '../infra/settings.ts';

const read = (event, settings = {}) => createEventReader(deploymentOf(settings).config)(event);
const CANARY = { type: 'heartbeat', canary: true, account: ACCOUNT, region: REGION };

/** The calls that a template's schedules make, as CloudTrail would report them. */
function callsOf(resources) {
  const schedules = Object.values(resources).filter(({ Type }) => Type === 'AWS::Scheduler::Schedule');
  return schedules.map(({ Properties }) => {
    const { QueueUrl, Tags } = JSON.parse(Properties.Target.Input['Fn::Sub']);
    const { QueueName, Tags: declared } = resources[QueueUrl.slice(2, -1)].Properties;
    expect(Object.fromEntries(declared.map(({ Key, Value }) => [Key, Value]))).toMatchObject(Tags);
    const queueUrl = `https://sqs.${REGION}.amazonaws.com/${ACCOUNT}/${QueueName}`;
    return canaryEvent(ACCOUNT, REGION, { queueUrl, tags: Tags });
  });
}

describe('a canary', () => {
  it.each([
    ['prod', {}],
    [LONG_STAGE, { subscriptions: { services: { include: ['ec2'] } } }],
    ['prod', { subscriptions: { services: { include: Array.from({ length: 600 }, (_, n) => `service${n}`) } } }],
    ['prod', { subscriptions: { services: { exclude: ['sqs'] } }, exclude: { principals: [CALLER] } }],
    ['prod', { events: [{ source: 'aws.sqs', name: '*', ids: 'detail.requestParameters.queueUrl' }] }],
  ])('of the hub and of a member goes through each rule, and through no other: %#', (stage, settings) => {
    const deployment = deploymentOf(settings, { stage });
    const { queues, rules } = generate(deployment);
    const withPattern = sourceRules(stage, deployment.config).filter(({ pattern }) => pattern);
    const ids = withPattern.map(({ id }) => id);
    const passing = (event) => withPattern.filter(({ pattern }) => matches(pattern, event)).map(({ id }) => id);
    for (const template of [{ ...queues.Resources, ...rules.Resources }, memberCloudFormation(deployment).Resources]) {
      const calls = callsOf(template);
      expect(calls.map(passing)).toEqual(ids.map((id) => [id]));
      expect(calls.filter((call) => !matches(hubRule(stage, deployment.config).pattern, call))).toEqual([]);
      expect(calls.map((call) => read(call, settings))).toMatchObject(
        ids.map((rule) => ({ ...CANARY, path: { rule, rules: ids } })),
      );
    }
  });

  it('does not go through the rules of a template that differs from its own', () => {
    const older = sourceRules('prod', deploymentOf({ subscriptions: { services: { exclude: ['glue'] } } }).config);
    for (const call of callsOf(memberCloudFormation(deploymentOf()).Resources))
      expect(older.filter(({ pattern }) => pattern && matches(pattern, call))).toEqual([]);
  });

  it('is the same whatever order the settings list things in', () => {
    const events = ['shop', 'billing'].map((source) => ({ source, name: 'Changed', ids: 'resources' }));
    const digestOf = (include, some) =>
      rulesDigest('kubenudge-prod', deploymentOf({ subscriptions: { services: { include } }, events: some }).config);
    expect(digestOf(['shop', 'billing'], events)).toBe(digestOf(['billing', 'shop'], events.toReversed()));
  });

  it.each([
    { 'kubenudge-canary-calls-1': 'true' },
    { 'kubenudge-canary-calls-2': '0123456789ab/calls=1' },
    { 'kubenudge-canary-calls-1': '0123456789ab/calls=999999999' },
  ])('names no rule if its tag is %j', (tag) => {
    const reading = read(canaryEvent(ACCOUNT, REGION, { tags: { 'kubenudge-canary': 'true', ...tag } }));
    expect(reading).toMatchObject({ ...CANARY, path: undefined });
  });

  it('is recognised by its caller if the record hides its tags', () => {
    const hidden = { tags: 'HIDDEN_DUE_TO_SECURITY_REASONS' };
    const event = canaryEvent(ACCOUNT, REGION, hidden, { userAgent: 'AmazonEventBridgeScheduler aws-sdk-java/2' });
    expect(read(event)).toMatchObject(CANARY);
  });

  it.each([
    ["someone else's tag on our queue", { tags: { team: 'shop' } }, {}],
    ['our tag on another queue', { queueUrl: `https://sqs.${REGION}.amazonaws.com/${ACCOUNT}/orders` }, {}],
    [
      'a deployment that sets all the tags',
      {
        tags: Object.fromEntries(canaryQueueTags('prod', deploymentOf().config).map(({ Key, Value }) => [Key, Value])),
      },
      {},
    ],
    ['a call that failed', {}, { errorCode: 'AccessDenied' }],
  ])('is not %s', (_, request, more) => {
    expect(read(canaryEvent(ACCOUNT, REGION, request, more)).type).not.toBe('heartbeat');
  });
});

describe('an event of an Azure subscription', () => {
  const write = eventGridEvent('WriteSuccess', 'Microsoft.Resources/tags/write', RESOURCE_GROUP);

  it.each([write, eventGridEvent('WriteFailure', 'Microsoft.Resources/tags/write', RESOURCE_GROUP)])(
    'is a sign of life: $eventType',
    (event) => {
      expect(read(event).signOfLife).toEqual({
        account: SUBSCRIPTION,
        region: 'global',
        time: Date.parse(event.eventTime),
      });
    },
  );

  it('is none if the stack does not serve the subscription', () => {
    expect(read(write, { accounts: [ACCOUNT] }).signOfLife).toBeUndefined();
  });
});

describe('a write is oversized', () => {
  const marker = { omitted: true, originalSize: 150_000, reason: 'requestParameters too large' };
  const batch = { changeInfo: { id: '/change/C0123456789', status: 'PENDING' } };

  it.each([
    ['route53', callEvent('route53:ChangeResourceRecordSets', null, batch)],
    ['route53', callEvent('route53:ChangeResourceRecordSets', marker, batch)],
    ['iam', callEvent('iam:PutRolePolicy', { ...marker, omitted: 'true' })],
  ])('if CloudTrail says so, or a call of %s that always has parameters lacks them', (service, event) => {
    expect(read(event).oversized).toEqual({ account: ACCOUNT, region: 'us-east-1', service });
  });

  it.each([
    ['has no parameters', callEvent('ec2:EnableSerialConsoleAccess', null), {}],
    ['names nothing', callEvent('sqs:SetQueueAttributes', { attributes: {} }), {}],
    ['failed', callEvent('iam:PutRolePolicy', marker, null, { errorCode: 'LimitExceeded' }), {}],
    ['is excluded', callEvent('iam:PutRolePolicy', marker), { exclude: { principals: [CALLER] } }],
  ])('not if it merely %s', (_, event, settings) => {
    expect(read(event, settings).oversized).toBeUndefined();
  });
});
