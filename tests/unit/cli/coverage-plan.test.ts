import { describe, expect, it, onTestFinished } from 'vitest';
import { parse } from 'yaml';
import { check } from '../../../cli/commands/coverage/check.ts';
import { nextStepsFor } from '../../../cli/commands/coverage/next-steps.ts';
import { plan, stoodInToday } from '../../../cli/commands/coverage/plan.ts';
import { surveyObjects } from '../../../cli/commands/coverage/scan.ts';
import { formatCheck } from '../../../cli/commands/coverage/text/check.ts';
import { formatPlan, formatPlanBriefly } from '../../../cli/commands/coverage/text/plan.ts';
import { HOUR, MINUTE } from '../../../shared/clock.ts';
import { configFrom } from '../../../shared/config/load.ts';
import { ACCOUNT, arn } from '../../fixtures/events/builders.ts';
import { ack, community, providerConfig } from '../../fixtures/matching/objects.ts';
import { runCli, scratchFolder } from '../../support/cli.ts';
import { KINDS, objectOfKind } from '../../support/kinds.ts';
import { annotated } from '../../support/objects.ts';
import { startStandIn } from '../../support/stand-in.ts';

const queue = (name, { kind = KINDS.queue, spec = {}, ...status } = {}) =>
  objectOfKind(kind, name, { spec, status: { atProvider: { arn: arn('sqs', name) }, ...status } });
const uncovered = (name, more = {}) => queue(name, { spec: { forProvider: { keySecretRef: { name: 'a' } } }, ...more });
const polling = (interval, object) => annotated(object, { 'crossplane.io/poll-interval': interval });
const ignored = (object) => annotated(object, { 'kubenudge.io/ignore': 'true' });
const MODERN = { lastHandledReconcileAt: 'x' };
const ackQueue = ack('Queue.sqs', {}, { arn: arn('sqs', 'jobs') });

const ofPackages = (kind, name, spec) => ({ apiVersion: 'pkg.crossplane.io/v1beta1', kind, metadata: { name }, spec });
const provider = (image, spec = { runtimeConfigRef: { name: 'ours' } }) =>
  ofPackages('Provider', 'installed', { package: image, ...spec });
const runtimeConfig = (...args) =>
  ofPackages('DeploymentRuntimeConfig', 'ours', {
    deploymentTemplate: { spec: { template: { spec: { containers: [{ name: 'package-runtime', args }] } } } },
  });
const SQS = 'example.com:5000/crossplane-contrib/provider-aws-sqs:v2.6.0';

const survey = (objects, poll) => surveyObjects(objects, { config: configFrom({}).config, poll });
const planned = (...objects) => plan(survey(objects), 12 * HOUR);

describe('the plan', () => {
  it('groups kinds by the program that serves them', () => {
    const objects = [
      KINDS.queue,
      KINDS.namespacedQueue,
      KINDS.instance,
      KINDS.communityInstance,
      KINDS.communityRecord,
    ];
    const plans = planned(...objects.map((kind) => objectOfKind(kind, 'a')), ackQueue);
    expect(plans.map(({ provider, kinds }) => [provider, kinds.length])).toEqual([
      ['provider-aws', 2],
      ['provider-aws-sqs', 2],
      ['ack-sqs-controller', 1],
      ['provider-aws-ec2', 1],
    ]);
  });

  it('gives the flag, as YAML from which coverage reads it back', () => {
    const [{ yaml, ...rest }] = planned(queue('a'));
    expect(rest).toMatchObject({
      action: 'set-flag',
      flag: '--poll=12h',
      computedReadsPerHour: { now: 6, after: 0.08 },
    });
    const applied = parse(yaml);
    const [after] = planned(queue('a'), applied, provider(SQS, { runtimeConfigRef: applied.metadata }));
    expect(after).toMatchObject({ provider: 'installed', action: 'keep', computedReadsPerHour: { now: 0.08 } });
  });

  it("gives ACK's interval only together with its feature gate", () => {
    const values = { reconcile: { defaultResyncPeriod: 43_200 }, featureGates: { IgnoreFieldDrift: true } };
    expect(parse(planned(ackQueue)[0].yaml)).toEqual(values);
  });

  it('names every object in the way, a short annotation included, and then gives no flag and no saving', () => {
    const objects = [
      queue('a'),
      ignored(queue('b')),
      uncovered('c'),
      polling('1m', queue('d')),
      polling('24h', queue('e')),
    ];
    const [{ blockers, computedReadsPerHour: reads, ...rest }] = planned(...objects);
    expect(rest).toMatchObject({ action: 'blocked', flag: null, yaml: null });
    expect(blockers.map(({ object, reason }) => `${object} ${reason}`)).toEqual(['b ignored', 'd short-interval']);
    expect(reads.after).toBe(reads.now);
  });

  it('gives the flag where the budgets can poll the uncovered objects, and says what that takes and risks', () => {
    const plans = planned(queue('a'), uncovered('b'));
    expect(plans).toMatchObject([
      {
        action: 'set-flag',
        standIn: { objects: 1, everySeconds: 600, passSeconds: 1 },
        computedReadsPerHour: { now: 12, after: 6.08 },
      },
    ]);
    expect(formatPlan(plans, nextStepsFor({}))).toMatch(
      /nudges 1 uncovered object every 10m.*\n.*Nothing can take a flag back/,
    );
  });

  it('gives it only to the providers for which the shared budgets have room', () => {
    const { config } = configFrom({
      providerConfigs: { default: ACCOUNT },
      budgets: { cluster: { nudges: 1, per: '4m' } },
    });
    const bucket = (name, forProvider) =>
      objectOfKind(KINDS.bucket, name, {
        spec: { forProvider },
        status: { atProvider: { arn: `arn:aws:s3:::${name}`, region: 'eu-west-1' } },
      });
    const buckets = [bucket('d', { keySecretRef: { name: 'a' } }), bucket('e', {})];
    const objects = [queue('a'), uncovered('b'), uncovered('c'), ...buckets];
    const plans = plan(surveyObjects(objects, { config, poll: MINUTE }), 12 * HOUR, config);
    expect(plans.map(({ action, standIn }) => [action, standIn.passSeconds])).toEqual([
      ['set-flag', 480],
      ['blocked', 720],
    ]);
    expect(plans[1].covered).toBe(1);
    expect(formatPlan(plans, nextStepsFor({}))).toContain('the budgets take 12m for that. Raise the budgets');
  });

  it.each([
    ['saves no read', [uncovered('a')], 12 * HOUR],
    ['is too short for the stack to stand in', [queue('a'), uncovered('b')], 30 * MINUTE],
  ])('gives no flag that %s', (_, objects, target) => {
    expect(plan(survey(objects), target)).toMatchObject([
      { action: 'blocked', blockers: [{ reason: 'secret-reference' }] },
    ]);
  });

  it('lets a poll that renews a credential block, whatever else its object lacks', () => {
    const eks = community('Cluster.eks', undefined);
    const keyless = { ...eks, spec: { ...eks.spec, writeConnectionSecretToRef: { name: 'kubeconfig' } } };
    expect(planned(keyless)).toMatchObject([{ action: 'blocked', standIn: null }]);
  });

  it("tells the stack of ACK's flag, which it cannot read", () => {
    const { config } = configFrom(parse(planned(ackQueue)[0].settings));
    expect(config.polls.providerIntervals).toEqual({ 'ack-sqs-controller': 12 * HOUR });
  });

  it('leaves the flag of a provider that reads annotations short', () => {
    const [modern] = planned(queue('a', MODERN), uncovered('b'));
    expect(modern).toMatchObject({
      action: 'manage-polls',
      flag: null,
      computedReadsPerHour: { now: 12, after: 6.08 },
    });
  });

  it('does not advise --manage-polls where no object would get a long poll', () => {
    const [modern] = planned(uncovered('a', MODERN));
    expect(modern).toMatchObject({ action: 'blocked', covered: 0, blockers: [{ reason: 'secret-reference' }] });
  });
});

describe('the text', () => {
  const many = (make) => Array.from({ length: 280 }, (_, index) => make(`q${index}`));

  it('names a few of the objects in the way and counts the rest, while the plan holds them all', () => {
    const plans = planned(queue('a'), ...many((name) => ignored(queue(name))));
    expect(formatPlan(plans, nextStepsFor({}))).toMatch(/\n +q4\n +and 275 more, which --json lists\n/);
    expect(plans[0].blockers).toHaveLength(280);
  });

  it('counts the objects in the way whose kinds it leaves out', () => {
    const plans = planned(...many((name) => ({ ...ignored(queue(name)), kind: name })));
    const text = formatPlan(plans, nextStepsFor({}));
    expect(text).toMatch(/Kinds: .* and 275 more, which --json lists/);
    expect(text).toContain('and 260 more of other kinds or reasons');
  });

  it('counts the slow objects that its table leaves out', () => {
    expect(formatCheck(check(survey(many(uncovered), HOUR)))).toMatch(/ q19 .*\nand 260 more, which --json lists\n/);
  });

  it('gives one command for all the providers that read annotations, and keeps a context one word', () => {
    const plans = planned(queue('a', MODERN), queue('b', { kind: KINDS.bucket, ...MODERN }));
    const steps = nextStepsFor({ kubeconfig: 'my config' }, { name: 'prod', context: "it's; prod" });
    expect(plans).toHaveLength(2);
    expect(formatPlanBriefly(plans, steps).match(/kubenudge connect[^`]*/g)).toEqual([
      `kubenudge connect prod --kubeconfig 'my config' --context 'it'\\''s; prod' --manage-polls`,
    ]);
  });
});

describe('the check', () => {
  const legacy = [
    provider('example.com/crossplane-contrib/provider-aws@sha256:0a', { controllerConfigRef: { name: 'old' } }),
    ofPackages('ControllerConfig', 'old', { args: ['--poll=2h'] }),
  ];

  it.each([
    ['passed', 'at the default', [uncovered('a'), ack('VPC.ec2', {})]],
    ['passed', 'if only covered objects are slow', [polling('12h', queue('a')), uncovered('b')]],
    ['failed', "for a user's annotation", [polling('12h', uncovered('a'))]],
    ['failed', "for kubenudge's own", [polling('0h54m0s582ns', uncovered('a'))]],
    ['failed', 'for a flag', [uncovered('a'), provider(SQS), runtimeConfig('--debug', '--poll', '12h')]],
    ['failed', 'for a ControllerConfig', [community('Instance.ec2', undefined), ...legacy]],
    [
      'failed',
      'for the provider of all services',
      [uncovered('a'), provider('upbound/provider-aws:v0.47.0'), runtimeConfig('--poll=1h')],
    ],
    ['passed', "for another provider's flag", [uncovered('a'), ...legacy]],
    ['passed', 'for a like-named flag', [uncovered('a'), provider(SQS), runtimeConfig('--poll-state-metric=1h')]],
    ['failed', 'for --poll', [uncovered('a')], HOUR],
    ['failed', 'for a short annotation that may be ignored', [polling('5m', uncovered('a'))], HOUR],
    ['passed', 'for one that is not', [polling('5m', uncovered('a', MODERN))], HOUR],
  ])('has %s %s', (result, _, objects, poll) => {
    expect(check(survey(objects, poll)).result).toBe(result);
  });

  it('passes over what the stack stands in for, if it is asked to, and over nothing else', () => {
    const kinds = survey([uncovered('a'), ignored(queue('b')), provider(SQS), runtimeConfig('--poll=12h')]);
    expect(check(kinds, stoodInToday(kinds, configFrom({}).config))).toMatchObject({
      stoodIn: 1,
      slow: [{ object: 'b' }],
    });
  });

  it('says what it could not check', () => {
    expect(check(survey([uncovered('a'), ackQueue]))).toMatchObject({
      assumed: ['provider-aws-sqs'],
      gated: ['ack-sqs-controller'],
    });
    expect(check(survey([uncovered('a'), provider(SQS), runtimeConfig()])).assumed).toEqual([]);
  });
});

it("reads a cluster's accounts and flags, and counts the excluded kinds that a flag slows too", async () => {
  const cluster = await startStandIn();
  onTestFinished(() => cluster.close());
  const background = [
    providerConfig('default', ACCOUNT, { apiVersion: 'aws.upbound.io/v1beta1', kind: 'ProviderConfig' }),
    provider(SQS),
    runtimeConfig('--poll=6h'),
  ];
  for (const { apiVersion, kind } of background)
    cluster.install({ apiVersion, kind, plural: `${kind.toLowerCase()}s`, namespaced: false, categories: [] });
  for (const kind of [KINDS.queue, KINDS.queuePolicy, KINDS.bucket]) cluster.install(kind);
  const bucket = objectOfKind(KINDS.bucket, 'assets', {
    status: { atProvider: { id: 'assets', region: 'eu-west-1' } },
  });
  // This provider ignores the annotation, so it does not make the policy's poll short.
  const policy = polling('1m', objectOfKind(KINDS.queuePolicy, 'open'));
  for (const object of [...background, queue('a'), bucket, policy]) cluster.apply(object);
  const cwd = scratchFolder({
    kubeconfig: cluster.kubeconfig('prod'),
    'kubenudge.yaml': 'exclude: { kinds: [QueuePolicy.*] }',
  });
  const args = ['coverage', '--kubeconfig', 'kubeconfig', '--plan', '--check'];

  const [json, text] = await Promise.all([runCli([...args, '--json'], { cwd }), runCli(args, { cwd })]);

  expect([json.code, text.code]).toEqual([1, 1]);
  expect(JSON.parse(json.stdout)).toMatchObject({
    totals: { objects: 3, covered: 2, unknownAccount: 0 },
    plan: [
      { provider: 'installed', honoursAnnotation: 'no', action: 'blocked' },
      { provider: 'provider-aws-s3', action: 'set-flag' },
    ],
    check: {
      result: 'failed',
      slow: [{ object: 'open', reason: 'excluded-kind', pollSeconds: 21_600, setBy: 'provider' }],
    },
  });
  expect(text.stdout).toMatch(/\(excluded-kind\).*\n +open\n/);
  expect(text.stdout).toContain('- --poll=12h');
  expect(text.stdout).toMatch(/^QueuePolicy\S+ +open +6h, by its provider +excluded-kind/m);
});
