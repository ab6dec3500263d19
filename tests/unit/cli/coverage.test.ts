import { describe, expect, it, onTestFinished } from 'vitest';
import { assess } from '../../../cli/commands/coverage/assess.ts';
import { surveyObjects } from '../../../cli/commands/coverage/scan.ts';
import { startProgress } from '../../../cli/progress.ts';
import { DAY, HOUR, MINUTE, SECOND } from '../../../shared/clock.ts';
import { configFrom } from '../../../shared/config/load.ts';
import { LIMITS } from '../../../shared/limits.ts';
import { ACCOUNT, arn, REGION } from '../../fixtures/events/builders.ts';
import { ack, providerConfig, upjet } from '../../fixtures/matching/objects.ts';
import { identityId } from '../../support/azure.ts';
import { runCli, scratchFolder } from '../../support/cli.ts';
import { KINDS, objectOfKind } from '../../support/kinds.ts';
import { annotated } from '../../support/objects.ts';
import { startStandIn } from '../../support/stand-in.ts';

const arnOf = (name) => `arn:aws:sqs:eu-west-1:111122223333:${name}`;
const queue = (name, kind = KINDS.queue, status = {}) =>
  objectOfKind(kind, name, { status: { atProvider: { arn: arnOf(name) }, ...status } });
const ackQueue = objectOfKind(KINDS.ackQueue, 'jobs', { status: { ackResourceMetadata: { arn: arnOf('jobs') } } });
const identity = objectOfKind(KINDS.azureIdentity, 'app', { status: { atProvider: { id: identityId('app') } } });
const uncreated = objectOfKind(KINDS.instance, 'new');
const running = objectOfKind(KINDS.instance, 'web', { status: { atProvider: { id: 'i-0123456789abcdef0' } } });

function assessed(objects, { settings = {}, targetPoll = 12 * HOUR, ...survey } = {}) {
  const { config } = configFrom(settings);
  return assess(surveyObjects(objects, { config, ...survey }), targetPoll).kinds[0];
}

describe('whether a kind can poll less', () => {
  const services = (choice) => ({ subscriptions: { services: choice } });

  it.each([
    ['yes', 'if every object is routable', [queue('a'), queue('b')], {}],
    ['partly', 'if one is not', [running, uncreated], {}],
    ['no', 'if none is', [uncreated], {}],
    ['no', 'if it is excluded', [queue('a')], { exclude: { kinds: ['Queue.*'] } }],
    ['conditional', "on ACK's feature gate", [ackQueue], {}],
    ['conditional', 'on the Azure function', [identity], {}],
    ['yes', 'once that is set up', [identity], { azure: { secretId: 'azure' } }],
    ['conditional', 'if its service is excluded', [queue('a')], services({ exclude: ['sqs'] })],
    ['conditional', 'if its service is not included', [queue('a')], services({ include: ['ec2'] })],
    ['yes', 'if it is', [queue('a')], services({ include: ['sqs'] })],
  ])('is %s %s', (answer, _, objects, settings) => {
    expect(assessed(objects, { settings }).canPollLess).toBe(answer);
  });
});

describe('a routable object that is not covered', () => {
  const withSpec = (spec) => ({ ...queue('a'), spec });
  const accelerator = upjet('Accelerator.globalaccelerator', arn('globalaccelerator', 'accelerator/a1', ''));
  const foreign = { ...upjet('Bucket.storage', 'assets'), apiVersion: 'storage.example.upbound.io/v1beta1' };
  const settings = {
    kinds: [{ kind: 'Bucket.storage.example.upbound.io', service: 'storage', ids: '{externalName}' }],
  };
  const password = { users: [{ passwordSecretRef: { name: 'db', key: 'password' } }] };

  it.each([
    ['secret-reference', 'no', withSpec({ forProvider: password })],
    ['region-not-forwarded', 'conditional', accelerator],
    ['unknown-cloud', 'no', foreign],
    ['known-gap', 'partly', upjet('NetworkACL.ec2', 'acl-0aa11bb2', { ownerId: ACCOUNT })],
    ['unknown-account', 'conditional', upjet('Bucket.s3', 'assets')],
  ])('has the reason %s, and its kind says %s', (reason, canPollLess, object) => {
    const uncovered = [{ reason, objects: 1 }];
    expect(assessed([object], { settings })).toMatchObject({ routable: 1, covered: 0, uncovered, canPollLess });
  });

  it.each([
    ['its Secret is only written', [withSpec({ forProvider: {}, writeConnectionSecretToRef: { name: 'out' } })]],
    ['its home region is forwarded', [accelerator], [REGION, 'us-west-2']],
    ['a later ProviderConfig shows its account', [upjet('Bucket.s3', 'assets'), providerConfig('default', ACCOUNT)]],
  ])('is covered if %s', (_, objects, forwarded) => {
    expect(assessed(objects, { forwarded })).toMatchObject({ covered: 1, uncovered: [], canPollLess: 'yes' });
  });

  it('includes one whose own region is not among those forwarded', () => {
    expect(assessed([queue('a')], { forwarded: ['us-east-1'] }).needs).toEqual([expect.stringContaining('eu-west-1')]);
  });
});

it.each([
  ['not-created-yet', {}, []],
  ['no-identifier', {}, [{ type: 'ACK.ResourceSynced', status: 'True' }]],
  ['no-identifier', { 'services.k8s.aws/adopted': 'true' }, [{ type: 'ACK.ResourceSynced', status: 'False' }]],
])('an ACK record with no zone id is %s with %j and %j', (reason, annotations, conditions) => {
  const spec = { name: 'www', recordType: 'A', hostedZoneRef: { from: { name: 'zone' } } };
  const record = annotated(ack('RecordSet.route53', spec, { conditions }), annotations);
  expect(assessed([record]).unroutable).toMatchObject([{ reason }]);
});

describe('computed calls', () => {
  const polling = (interval) => annotated(queue('a'), { 'crossplane.io/poll-interval': interval });

  it.each([
    ['30s', 120, 120],
    ['1h0m0s', 1, 1],
    ['1.5h30m', 0.5, 0.5],
    ['10h0m0s582ns', 0.1, 0.1],
    ...['1d', '2', '0s', '-2s', '1h ', ''].map((ignored) => [ignored, 6, 0.08]),
  ])('go by an interval of %j as the provider does', (interval, now, after) => {
    expect(assessed([polling(interval)]).computedCallsPerHour).toEqual({ now, after });
  });

  it('leave out a paused object', () => {
    const paused = annotated(queue('b'), { 'crossplane.io/paused': 'true' });
    expect(assessed([queue('a'), paused]).computedCallsPerHour.now).toBe(6);
  });

  it("start from the controller's own default", () => {
    expect(assessed([queue('a')]).computedCallsPerHour).toEqual({ now: 6, after: 0.08 });
    expect(assessed([objectOfKind(KINDS.communityInstance, 'a')]).computedCallsPerHour.now).toBe(60);
    expect(assessed([objectOfKind(KINDS.kustomization, 'a')]).computedCallsPerHour).toBeNull();
  });

  it('stay as they are where an object that is not routable stands in the way of a flag', () => {
    const { computedCallsPerHour } = assessed([running, uncreated], { poll: MINUTE, targetPoll: HOUR });
    expect(computedCallsPerHour).toEqual({ now: 120, after: 120 });
  });

  it('never rise', () => {
    expect(assessed([queue('a')], { poll: DAY }).computedCallsPerHour).toEqual({ now: 0.04, after: 0.04 });
  });
});

it('a Crossplane kind confirms only if one of its objects shows an echo', () => {
  const annotations = { 'crossplane.io/reconcile-requested-at': 'x' };
  const nudged = { ...queue('n'), metadata: { name: 'n', annotations } };
  expect(assessed([queue('a'), nudged]).confirms).toBe('no');
  expect(assessed([queue('a')]).confirms).toBe('unknown');
  expect(assessed([nudged, queue('b', KINDS.queue, { lastHandledReconcileAt: 'x' })]).confirms).toBe('yes');
});

describe('kubenudge coverage', () => {
  it('reads a whole cluster without a write, and goes on past a kind that it may not list', async () => {
    const cluster = await startStandIn();
    onTestFinished(() => cluster.close());
    cluster.install(KINDS.queue, { declares: ['status.lastHandledReconcileAt'] });
    for (const kind of [KINDS.instance, KINDS.ackQueue, KINDS.role, KINDS.bucket, KINDS.kustomization])
      cluster.install(kind);
    const queues = Array.from({ length: LIMITS.listPageObjects + 1 }, (_, index) => queue(`q${index}`));
    for (const object of [...queues, running, uncreated, ackQueue, objectOfKind(KINDS.kustomization, 'apps')])
      cluster.apply(object);
    const methods = new Set();
    let throttled = false;
    cluster.intercept(({ method, path, query }) => {
      methods.add(method);
      if (path.endsWith('/roles')) return { status: 403, body: { kind: 'Status', message: 'roles is forbidden' } };
      if (!query.has('continue') || throttled) return undefined;
      throttled = true;
      return { status: 429 };
    });

    const cwd = scratchFolder({ kubeconfig: cluster.kubeconfig('prod') });
    const args = ['coverage', '--kubeconfig', 'kubeconfig', '--context', 'prod', '--json'];
    const { code, stdout, stderr } = await runCli(args, { cwd });

    expect([code, stderr]).toEqual([1, expect.stringContaining('1 of its kinds could not be listed')]);
    expect([...methods]).toEqual(['GET']);
    expect(JSON.parse(stdout)).toMatchObject({
      version: 1,
      targetPollSeconds: 43_200,
      totals: { objects: queues.length + 3, routable: queues.length + 2 },
      kinds: [
        { kind: 'Queue', controller: 'crossplane', objects: queues.length, confirms: 'unknown', canPollLess: 'yes' },
        { kind: 'Instance', confirms: 'no', unroutable: [{ reason: 'not-created-yet', objects: 1, example: 'new' }] },
        { kind: 'Queue', controller: 'ack', confirms: 'yes', needs: [expect.stringContaining('IgnoreFieldDrift')] },
        {
          kind: 'Role',
          canPollLess: 'unknown',
          computedCallsPerHour: null,
          error: expect.stringContaining('forbidden'),
        },
      ],
    });
  });

  it('reports on saved objects, and marks what is computed', async () => {
    const input = JSON.stringify([queue('a'), running, uncreated]);
    const args = ['coverage', '--objects', '-', '--poll', '1m', '--target-poll', '90m'];
    const { code, stdout, stderr } = await runCli(args, { cwd: scratchFolder(), input });
    expect(code).toBe(0);
    expect(stdout).toMatch(/^Instance\.ec2\.aws\.upbound\.io +2 +1 +0 +unknown +1m +120 +120 +partly$/m);
    expect(stdout).toContain('not routable (not-created-yet): new');
    expect(stdout).toContain('180 now, 120.7 after the steps of `coverage --plan`, which lets objects poll every 90m');
    expect(stdout).toMatch(/Computed, not measured.*three or four cloud calls/);
    expect(stderr).toContain('warning: the account of 1 of these objects is unknown');
  });

  it.each([
    [['--poll', '10'], 'with one unit'],
    [['--forwarded', 'eu-west-1,europe'], 'Expected AWS regions'],
    [['--objects', '-', '--context', 'prod'], 'cannot be used with'],
  ])('exits with 2 and the cause for %j', async (args, cause) => {
    expect(await runCli(['coverage', ...args])).toMatchObject({ code: 2, stderr: expect.stringContaining(cause) });
  });
});

describe('progress', () => {
  function written(terminal) {
    const writes = [];
    let time = 0;
    const progress = startProgress({ ...terminal, write: (text) => writes.push(text) }, { now: () => time });
    for (; time <= 6 * SECOND; time += 3 * SECOND) progress.update(`after ${time} ms`);
    progress.done();
    return writes;
  }

  it('reaches a log only when the work is long', () => {
    expect(written({})).toEqual(['after 6000 ms\n']);
  });

  it('stays on one line of a terminal, and leaves it clear', () => {
    const lines = ['after 0 ms', 'after 3000', 'after 6000', ''];
    expect(written({ isTTY: true, columns: 11 })).toEqual(lines.map((line) => `\r\u001b[K${line}`));
  });
});
