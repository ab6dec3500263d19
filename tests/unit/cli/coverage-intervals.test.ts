/** Every way in which a controller's poll interval is set, as `coverage` reads it. */
import { describe, expect, it, onTestFinished } from 'vitest';
import { parse } from 'yaml';
import { assess } from '../../../cli/commands/coverage/assess.ts';
import { check } from '../../../cli/commands/coverage/check.ts';
import { plan } from '../../../cli/commands/coverage/plan.ts';
import { surveyObjects } from '../../../cli/commands/coverage/scan.ts';
import { formatCheck } from '../../../cli/commands/coverage/text/check.ts';
import { formatCoverage } from '../../../cli/commands/coverage/text/kinds.ts';
import { HOUR, MINUTE, SECOND } from '../../../shared/clock.ts';
import { configFrom } from '../../../shared/config/load.ts';
import { arn } from '../../fixtures/events/builders.ts';
import { ack, community, upjet } from '../../fixtures/matching/objects.ts';
import { ackDeployment, kindOf, ofPackages, provider, runtimeConfig } from '../../fixtures/providers.ts';
import { runCli, scratchFolder } from '../../support/cli.ts';
import { KINDS, objectOfKind } from '../../support/kinds.ts';
import { ackQueue } from '../../support/objects.ts';
import { startStandIn } from '../../support/stand-in.ts';

const survey = (objects, settings = {}, poll = undefined) =>
  surveyObjects(objects, { config: configFrom(settings).config, poll });

function intervalOf(...args) {
  const [{ provider }, ...others] = survey(...args);
  expect(others).toEqual([]);
  return [provider.poll, provider.pollFrom];
}

const env = (values) => Object.entries(values).map(([name, value]) => ({ name, value }));
const fromConfigMap = (name) => ({ name, valueFrom: { configMapKeyRef: { name: 'tuning', key: 'poll' } } });
const envFrom = (prefix = undefined) => [{ prefix, configMapRef: { name: 'tuning' } }];
const queue = upjet('Queue.sqs', 'jobs', { arn: arn('sqs', 'jobs') });
const uncovered = { ...queue, spec: { forProvider: { keySecretRef: { name: 'a' } } } };
const sqs = provider('provider-aws-sqs');

describe('a Crossplane provider', () => {
  it.each([
    [2 * HOUR, { args: ['--debug', '--poll=2h'] }],
    [90 * MINUTE, { args: ['--poll', '1h30m'] }],
    [2 * HOUR, { args: ['--poll-interval=2h'] }],
    [24 * HOUR, { args: ['--poll=1d'] }],
    [2 * HOUR, { command: ['/usr/local/bin/provider', '--poll=2h'] }],
    [2 * HOUR, { command: ['sh', '-c'], args: ['exec provider --poll "2h"'] }],
    [2 * HOUR, { args: ['--poll=$(EVERY)'], env: env({ HOURS: '2', EVERY: '$(HOURS)h' }) }],
    [2 * HOUR, { args: ['$(EXTRA)'], env: env({ EXTRA: '--poll=2h' }) }],
    [2 * HOUR, { env: env({ PROVIDER_POLL: '2h' }) }],
    [2 * HOUR, { command: ['/opt/sqs-provider'], env: env({ SQS_PROVIDER_POLL: '2h' }) }],
    [2 * HOUR, { args: ['--poll=2h'], env: env({ PROVIDER_POLL: '5m' }), envFrom: envFrom() }],
    [2 * HOUR, { env: env({ PROVIDER_POLL: '2h' }), envFrom: envFrom() }],
    [10 * MINUTE, { env: env({ PROVIDER_POLL: '', PROVIDER_POLL_STATE_METRIC: '2h' }) }],
    [10 * MINUTE, { env: [fromConfigMap('HTTPS_PROXY')], envFrom: envFrom('PROXY_') }],
  ])('polls every %i ms with %j', (poll, container) => {
    expect(intervalOf([queue, sqs, runtimeConfig(container)])).toEqual([poll, 'cluster']);
  });

  it.each([
    ['PROVIDER_POLL', { env: [fromConfigMap('PROVIDER_POLL')] }],
    ['envFrom', { envFrom: envFrom() }],
    ['envFrom', { envFrom: envFrom('PROVIDER_') }],
    ['$(EVERY)', { args: ['--poll=$(EVERY)'], env: [fromConfigMap('EVERY')] }],
    ['$(EXTRA)', { args: ['--debug', '$(EXTRA)'], env: [fromConfigMap('EXTRA')] }],
    ['@/etc/flags', { args: ['@/etc/flags'] }],
    ['soon', { args: ['--poll=soon'] }],
    ['POLL_INTERVAL', { env: env({ POLL_INTERVAL: '2h' }) }],
  ])('has an assumed interval, and the report and the check say that %s is why', (cause, container) => {
    const kinds = survey([uncovered, sqs, runtimeConfig(container)]);
    expect(check(kinds).assumed).toEqual(['provider-aws-sqs']);
    for (const text of [formatCheck(check(kinds)), formatCoverage(assess(kinds, 12 * HOUR))])
      expect(text.split('\n').find((line) => line.includes('assumed to be 10m'))).toContain(cause);
  });

  it("reads the variable that is named after provider-aws's own program", () => {
    const objects = (name) => [
      community('VPC.ec2', 'a'),
      provider('provider-aws'),
      runtimeConfig({ env: env({ [name]: '2h' }) }),
    ];
    expect(intervalOf(objects('CROSSPLANE_AWS_PROVIDER_POLL'))).toEqual([2 * HOUR, 'cluster']);
    expect(intervalOf(objects('PROVIDER_POLL'))).toEqual([MINUTE, 'assumed']);
  });

  it.each([
    [HOUR, { args: ['--poll=1h'] }, { args: ['--poll=2h'] }],
    [2 * HOUR, { env: env({ PROVIDER_POLL: '1h' }) }, { args: ['--poll=2h'] }],
    [HOUR, { env: env({ PROVIDER_POLL: '1h' }) }, { env: env({ PROVIDER_POLL: '2h' }) }],
    [10 * MINUTE, { args: ['--debug'] }, { args: ['--poll=2h'] }],
  ])('lays a ControllerConfig over its runtime config: %i ms for %j over %j', (poll, spec, container) => {
    const both = provider('provider-aws-sqs', { controllerConfigRef: { name: 'old' } });
    const objects = [queue, both, ofPackages('ControllerConfig', 'old', spec), runtimeConfig(container)];
    expect(intervalOf(objects)).toEqual([poll, 'cluster']);
  });

  it('takes the runtime config of the ImageConfig with the longest prefix over its own', () => {
    const imageConfig = (name, prefix) =>
      ofPackages('ImageConfig', name, { matchImages: [{ prefix }], runtime: { configRef: { name } } });
    const objects = [
      [imageConfig('all', 'packages.example.org'), runtimeConfig({ args: ['--poll=1h'] }, 'all')],
      [imageConfig('aws', 'packages.example.org/contrib/provider-aws'), runtimeConfig({ args: ['--poll=2h'] }, 'aws')],
      [imageConfig('other', 'packages.example.org/contrib/provider-azure-'), runtimeConfig({}), queue, sqs],
    ];
    expect(intervalOf(objects.flat())).toEqual([2 * HOUR, 'cluster']);
  });

  it('knows the kinds of provider-aws that ignore its flag, and expects no saving of them', () => {
    const gateway = community('TransitGateway.ec2', 'tgw-0123456789abcdef0', {}, { ownerID: '111122223333' });
    const objects = [gateway, provider('provider-aws'), runtimeConfig({ args: ['--poll=2h'] })];
    expect(intervalOf(objects)).toEqual([MINUTE, 'built-in']);
    expect(assess(survey(objects), 12 * HOUR).totals.computedCallsPerHour).toEqual({ now: 60, after: 60 });
  });

  it('goes by the narrowest key of the setting before the cluster, and by --poll before both', () => {
    const objects = [queue, sqs, runtimeConfig({ args: ['--poll=2h'] })];
    const settings = { polls: { providerIntervals: { '*': '5m', 'provider-aws-*': '1h', 'provider-azure-*': '3h' } } };
    expect(intervalOf(objects, settings)).toEqual([HOUR, 'setting']);
    expect(intervalOf(objects, settings, 4 * HOUR)).toEqual([4 * HOUR, 'option']);
  });
});

describe('an ACK controller', () => {
  const jobs = ack('Queue.sqs', {}, { arn: arn('sqs', 'jobs') });
  const endpoint = ack('Endpoint.sagemaker', {}, { arn: arn('sagemaker', 'endpoint/ranker') });
  const [ALL, ONE] = ['--reconcile-default-resync-seconds', '--reconcile-resource-resync-seconds'];

  it.each([
    [10 * HOUR, 'cluster', { args: ['--aws-region', '$(AWS_REGION)'], env: [fromConfigMap('AWS_REGION')] }],
    [10 * HOUR, 'cluster', { args: [`${ALL}=0`] }],
    [HOUR, 'cluster', { args: [ALL, '$(SECONDS)'], env: env({ SECONDS: '3600' }) }],
    [HOUR, 'cluster', { args: [`${ALL}=60`, ONE, '$(Q)', `${ONE}=Other=5`], env: env({ Q: 'queue=3600' }) }],
    [10 * HOUR, 'assumed', { args: [ALL, '$(SECONDS)'], envFrom: envFrom() }],
    [HOUR, 'assumed', { args: [`${ALL}=3600`, ONE, '$(Q)'], env: [fromConfigMap('Q')] }],
  ])('resyncs every %i ms (%s) with %j', (poll, from, container) => {
    expect(intervalOf([jobs, ackDeployment('sqs', container)])).toEqual([poll, from]);
  });

  it("takes no other service's interval, and the longest of its own Deployments'", () => {
    const every = (service, seconds) => ackDeployment(service, { args: [`${ALL}=${seconds}`] });
    expect(intervalOf([jobs, every('sns', 60)])).toEqual([10 * HOUR, 'assumed']);
    expect(intervalOf([jobs, every('sqs', 60), every('sqs', 7200), every('sqs', 90)])).toEqual([2 * HOUR, 'cluster']);
  });

  it("lets a kind's built-in period win over the default, and the kind's flag over both", () => {
    const running = (...args) => [endpoint, ackDeployment('sagemaker', { args })];
    expect(intervalOf([endpoint])).toEqual([30 * SECOND, 'assumed']);
    expect(intervalOf(running(`${ALL}=43200`))).toEqual([30 * SECOND, 'built-in']);
    expect(intervalOf(running(`${ONE}=Endpoint=7200`))).toEqual([2 * HOUR, 'cluster']);
  });

  it('fails the check where an uncovered kind is slowed past its own built-in period', () => {
    const slowed = ackDeployment('sagemaker', { args: [`${ONE}=Endpoint=7200`] });
    expect(check(survey([ack('Endpoint.sagemaker', {}), slowed])).result).toBe('failed');
  });

  it('gets a plan that names each kind which the default does not reach', () => {
    const kinds = survey([jobs, ackDeployment('sqs', { args: [`${ALL}=86400`, `${ONE}=Queue=60`] })]);
    const [{ yaml, flag, computedReadsPerHour }] = plan(kinds, 12 * HOUR);
    expect(parse(yaml).reconcile).toEqual({ defaultResyncPeriod: 43_200, resourceResyncPeriods: { Queue: 43_200 } });
    expect([flag, computedReadsPerHour]).toEqual([`${ALL}=43200 ${ONE}=Queue=43200`, { now: 60, after: 0.08 }]);
  });
});

it('the report promises the reads that the plan does, those of standing in included', () => {
  const topic = upjet('Topic.sns', 'news', { arn: arn('sns', 'news') });
  const kinds = survey([queue, queue, uncovered, topic]);
  expect(plan(kinds, 12 * HOUR).map(({ computedReadsPerHour }) => computedReadsPerHour.after)).toEqual([6.17, 0.08]);
  expect(assess(kinds, 12 * HOUR).totals.computedCallsPerHour).toEqual({ now: 24, after: 6.25 });
});

it("reads ACK's Deployment in a cluster, and ends with the plan's total though an excluded kind has no row", async () => {
  const cluster = await startStandIn();
  onTestFinished(() => cluster.close());
  const deployment = ackDeployment('sqs', { args: ['--reconcile-default-resync-seconds=1800'] });
  for (const kind of [kindOf(deployment), KINDS.ackQueue, KINDS.queue, KINDS.queuePolicy]) cluster.install(kind);
  const orders = objectOfKind(KINDS.queue, 'orders', { status: { atProvider: { arn: arn('sqs', 'orders') } } });
  for (const object of [deployment, ackQueue('jobs'), orders, objectOfKind(KINDS.queuePolicy, 'open')])
    cluster.apply(object);
  const cwd = scratchFolder({
    kubeconfig: cluster.kubeconfig('prod'),
    'kubenudge.yaml': 'exclude: { kinds: [QueuePolicy.*] }',
  });
  const run = async (...flags) => (await runCli(['coverage', '--kubeconfig', 'kubeconfig', ...flags], { cwd })).stdout;

  const [report, planned] = await Promise.all([run(), run('--plan')]);

  expect(report).toMatch(/^Queue\.sqs\.services\.k8s\.aws .* 30m /m);
  expect(report).not.toMatch(/QueuePolicy|^Deployment/m);
  for (const text of [report, planned]) expect(text).toContain('14 now, 12.1 after');
});
