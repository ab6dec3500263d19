import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { hubRule, sourceRules } from '../../../infra/clouds/aws/subscriptions/rules.ts';
import { SERVICES } from '../../../shared/clouds/aws/services/index.ts';
import { ROUTINE_CALLS, ROUTINE_SERVICES } from '../../../shared/clouds/aws/sources.ts';
import { LIMITS } from '../../../shared/limits.ts';
import { createEventReader } from '../../../shared/matching/read.ts';
import { AWS_EVENTS, arn, callEvent, nativeEvent } from '../../fixtures/events/index.ts';
import { runCli, scratchFolder } from '../../support/cli.ts';
import { matches } from './event-pattern.ts';
import { deploymentOf, HUB, LONG_STAGE } from './settings.ts';

const patternsIn = (rules) => rules.filter((rule) => rule.pattern).map((rule) => rule.pattern);

/** How many times the rules on a default bus deliver an event. */
function deliveries(settings = {}) {
  const patterns = patternsIn(sourceRules('prod', deploymentOf(settings).config));
  return (event) => patterns.filter((pattern) => matches(pattern, event)).length;
}

const services = (choice) => ({ subscriptions: { services: choice } });
const write = (call, more = {}) =>
  callEvent(call, { name: 'orders', arn: arn(call.split(':')[0], 'thing/orders') }, null, more);

describe('the rules', () => {
  it.each(AWS_EVENTS.filter(({ type }) => type === 'change' || type === 'unnamed'))(
    'deliver $name once',
    ({ event }) => {
      expect(deliveries()(event)).toBe(1);
    },
  );

  it('deliver every call that the matcher would route, once, whatever the service, call and settings', () => {
    const labels = [...Object.keys(ROUTINE_CALLS), ...ROUTINE_SERVICES, ...Object.keys(SERVICES), 'brand-new'];
    const names = [...Object.values(ROUTINE_CALLS).flat(), 'UpdateThing', 'DeleteThing', 'TagResource'];
    const claims = [
      { source: 'aws.ecr', name: 'Put*', ids: 'detail.requestParameters.name' },
      { source: 'aws.sts', name: '*', ids: 'detail.requestParameters.name' },
    ];
    const stacks = [{}, { events: claims }].map((settings) => ({
      read: createEventReader(deploymentOf(settings).config),
      delivered: deliveries(settings),
    }));
    const ownCalls = Object.entries(ROUTINE_CALLS).flatMap(([label, calls]) => calls.map((name) => `${label}:${name}`));
    const anyCall = fc.tuple(fc.constantFrom(...labels), fc.constantFrom(...names)).map((parts) => parts.join(':'));
    const fields = fc.record({
      readOnly: fc.constantFrom(false, undefined),
      eventCategory: fc.constantFrom('Management', 'Management', 'Data', undefined),
      eventType: fc.constantFrom('AwsApiCall', 'AwsServiceEvent'),
    });
    let routed = 0;
    fc.assert(
      fc.property(
        fc.constantFrom(...stacks),
        fc.oneof(anyCall, fc.constantFrom(...ownCalls)),
        fields,
        (stack, call, more) => {
          const event = JSON.parse(JSON.stringify(write(call, more)));
          if (!['change', 'unnamed'].includes(stack.read(event).type)) return;
          routed++;
          expect(stack.delivered(event)).toBe(1);
        },
      ),
      { seed: 5, numRuns: 3600 },
    );
    expect(routed).toBeGreaterThan(1000);
  });

  it("deliver what a user's own event rule asks for", () => {
    const event = nativeEvent('aws.elasticache', 'Cache Updated', {}, [arn('elasticache', 'serverlesscache:hot')]);
    expect(
      deliveries({ events: [{ source: event.source, name: 'Cache Warmed', ids: 'resources' }] })({
        ...event,
        'detail-type': 'Cache Warmed',
      }),
    ).toBe(1);
  });

  it.each([
    ['a failed call', write('ec2:StopInstances', { errorCode: 'AccessDenied' })],
    ['a data event', write('s3:RestoreObject', { eventCategory: 'Data' })],
    ['a routine call', write('logs:CreateLogStream')],
    ['a routine service', write('sts:AssumeRole')],
    ['a notice that no event rule reads', nativeEvent('aws.s3', 'Object Created', {})],
    ['a call that someone other than AWS sent', { ...write('ec2:StopInstances'), source: 'made.up' }],
  ])('drop %s at the bus', (_, event) => {
    expect(deliveries()(event)).toBe(0);
  });

  it("each fit EventBridge's limit, however many services are listed", () => {
    const many = services({ include: Array.from({ length: 300 }, (_, index) => `service${index}`) });
    for (const settings of [{}, many]) {
      for (const pattern of patternsIn(sourceRules('prod', deploymentOf(settings).config)))
        expect(JSON.stringify(pattern).length).toBeLessThanOrEqual(LIMITS.patternCharacters);
    }
    expect(deliveries(many)(write('service299:UpdateThing'))).toBe(1);
  });

  it.each(['prod', LONG_STAGE])("carry the heartbeat of stage %s through the hub's bus to the matcher", (stage) => {
    const { config } = deploymentOf();
    const tickOf = (rule) => nativeEvent('aws.events', 'Scheduled Event', {}, [arn('events', `rule/${rule}`)]);
    const tick = tickOf(sourceRules(stage, config).find((rule) => 'schedule' in rule)?.name);
    expect(matches(hubRule(stage, config).pattern, tick)).toBe(true);
    expect(createEventReader(config)(tick).type).toBe('heartbeat');
  });

  it("on the hub's bus pass what a member's do, but no call that someone other than AWS sent", () => {
    const { pattern } = hubRule('prod', deploymentOf({ events: [{ source: 'shop', name: 'Sold', ids: 'id' }] }).config);
    const forwarded = [...AWS_EVENTS.map(({ event }) => event).filter(deliveries()), nativeEvent('shop', 'Sold', {})];
    expect(forwarded.filter((event) => !matches(pattern, event))).toEqual([]);
    for (const source of ['made.up', 'shop'])
      expect(matches(pattern, { ...write('ec2:StopInstances'), source })).toBe(false);
  });
});

describe('a choice of services', () => {
  const stopped = nativeEvent('aws.ec2', 'EC2 Instance State-change Notification', {});
  const samples = {
    ec2: write('ec2:StopInstances'),
    stopped,
    cloudwatch: write('monitoring:PutMetricAlarm'),
    cognito: write('cognito-idp:UpdateUserPool'),
    iam: write('iam:PutRolePolicy'),
  };
  const passing = (choice) => Object.keys(samples).filter((name) => deliveries(services(choice))(samples[name]) === 1);

  it.each([
    [{ include: ['ec2'] }, ['ec2', 'stopped']],
    [{ include: [' IAM ', 'iam', 'CloudWatch', 'cognitoidp'] }, ['cloudwatch', 'cognito', 'iam']],
    [{ exclude: ['ec2', 'iam'] }, ['cloudwatch', 'cognito']],
    [{ exclude: ['cloudwatch', 'cognito-idp'] }, ['ec2', 'stopped', 'iam']],
  ])('%j passes %j', (choice, expected) => {
    expect(passing(choice)).toEqual(expected);
  });

  it.each([
    [services({ include: ['ec2'], exclude: ['iam'] }), 'include or exclude, not both'],
    [services({ exclude: ['docdb'] }), 'docdb counts as rds'],
    [services({ exclude: Array.from({ length: 100 }, (_, index) => `service${index}`) }), 'a rule has 2048 characters'],
    [services({ include: Array.from({ length: 2000 }, (_, index) => `service${index}`) }), 'need over 40 rules'],
    [{ events: [{ source: 'shop', name: `$${'{env:HOME}'}`, ids: 'resources' }] }, 'a source or name cannot hold'],
  ])('is refused where the rules would not do what it says: %#', (settings, reason) => {
    expect(() => deliveries(settings)).toThrow(reason);
  });
});

describe.concurrent('kubenudge subscriptions', () => {
  const subscriptions = (...args) => runCli(['subscriptions', ...args], { env: { AWS_REGION: undefined } });
  const template = (...args) => subscriptions('template', '--region', HUB.region, '--account', HUB.account, ...args);

  it.for([
    ['member.yaml', ['--trail']],
    ['member.tf', ['--trail', '--format', 'terraform']],
  ])('prints %s, short enough to pass as a template body', async ([file, flags], { expect }) => {
    const { stdout } = await template(...flags);
    expect(stdout.length).toBeLessThan(51_200);
    // From its `terraform` block on, a module is files of this repository as they are.
    await expect(stdout.split('\nterraform {')[0]).toMatchFileSnapshot(`golden/${file}`);
  });

  it("gives a member one role for history, which only the hub's discover may assume and which may only look up", async () => {
    const { Resources, Conditions } = JSON.parse((await template('--json')).stdout);
    const { Condition, Properties } = Resources.HistoryRole;
    const [trust, ...otherTrust] = Properties.AssumeRolePolicyDocument.Statement;
    expect(otherTrust).toEqual([]);
    expect(trust.Condition.ArnEquals['aws:PrincipalArn']['Fn::Sub']).toMatch(/role\/kubenudge-prod-[^*]+-discover$/);
    const statements = Properties.Policies.flatMap(({ PolicyDocument }) => PolicyDocument.Statement);
    expect(statements.flatMap(({ Action }) => Action)).toEqual(['cloudtrail:LookupEvents']);
    expect(Conditions[Condition]['Fn::And']).toContainEqual({ 'Fn::Equals': [{ Ref: 'ReadHistory' }, 'true'] });
  });

  it('lists the rules without a region', async () => {
    const { stdout } = await subscriptions('list', '--json', '--stage', 'Test');
    expect(JSON.parse(stdout).at(-1)).toMatchObject({ name: 'kubenudge-test-heartbeat', schedule: 'rate(5 minutes)' });
  });

  it.each([
    [['template'], '--region'],
    [['template', '--region', 'europe'], 'expected a region'],
    [['template', '--region', HUB.region, '--account', '1234'], '12 digits'],
    [['template', '--region', HUB.region, '--format', 'terraform', '--json'], '--json is for CloudFormation'],
    [['list', '--stage', 'a/b'], 'letters, digits and inner hyphens'],
  ])('refuses %j', async (args, reason) => {
    expect(await subscriptions(...args)).toMatchObject({
      code: 2,
      stdout: '',
      stderr: expect.stringContaining(reason),
    });
  });

  it.sequential('warns of a service that may be misspelt', async () => {
    const cwd = scratchFolder({ 'kubenudge.yaml': 'subscriptions: { services: { include: [ec2, iam, rout53] } }' });
    const { code, stderr } = await runCli(['subscriptions', 'list'], { cwd });
    expect({ code, warned: stderr.match(/spelling of \S+/g) }).toEqual({ code: 0, warned: ['spelling of rout53'] });
  });
});
