import { createServer } from 'node:http';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { listen, shutDown } from '../../../cli/local/loopback.ts';
import { queueObject } from '../../../cli/local/sample.ts';
import { DAY, MINUTE, systemClock } from '../../../shared/clock.ts';
import { putCluster, putPause } from '../../../shared/table/control.ts';
import { putSignal } from '../../../shared/table/signals.ts';
import { putSweep } from '../../../shared/table/sweeps.ts';
import { KINDS } from '../../support/kinds.ts';
import { role } from '../../support/objects.ts';
import { HEALTHY, TRAIL } from './sound-account.ts';
import { ACCOUNT, apps, fakeAws, fakeSecrets, queueIn, resultsOf, startAdmin } from './support.ts';

const selecting =
  (...FieldSelectors) =>
  () => ({ AdvancedEventSelectors: [{ FieldSelectors }] });
const listing = (fields) => ({ DescribeTrails: () => ({ trailList: [{ ...TRAIL, ...fields }] }) });
const management = { Field: 'eventCategory', Equals: ['Management'] };

const refuse = () => {
  throw new Error('not authorized');
};

async function startWithAws(settings = {}) {
  const aws = { ...HEALTHY };
  const url = await fakeAws(aws);
  let ahead = 0;
  const clock = { ...systemClock, now: () => Date.now() + ahead };
  const admin = await startAdmin({ clock, settings, endpoints: { cloudtrail: url, events: url } });
  const skip = (minutes) => {
    ahead += minutes * MINUTE;
  };
  const check = async (stage) => (await admin.call('doctor.stack', {})).checks.find((each) => each.stage === stage);
  const beat = (account, region, age = 0) =>
    putSignal(admin.table, 'heartbeat', { account, region, at: clock.now() - age });
  return { ...admin, aws, check, beat, skip };
}

describe('the checks of the stack', () => {
  it('all pass on a sound one', async () => {
    const { cluster, call, send, signalsOf, settle } = await startWithAws();
    await cluster('prod', [queueObject('orders')]);
    await send(...signalsOf({ account: ACCOUNT, region: 'us-east-1' }));
    await settle();
    // The local stack has no quota of concurrency, and no tick has read its history.
    const { concurrency, history, ...results } = resultsOf((await call('doctor.stack', {})).checks);
    expect(Object.values(results)).toEqual(Array(10).fill('passed'));
  });

  it('cannot tell on a new stack until its first signals are overdue, and fail from then on', async () => {
    const { cluster, cli, call, beat, skip } = await startWithAws();
    await cluster('prod', [queueIn(ACCOUNT, 'orders')]);
    const { addedAt } = (await call('clusters.list', {})).clusters[0];
    const until = new Date(Date.parse(addedAt) + 17 * MINUTE).toISOString();
    const results = async () => resultsOf((await call('doctor.stack', {})).checks);
    const { code, stdout } = await cli('doctor');
    expect([code, stdout]).toEqual([0, expect.not.stringContaining('template')]);
    for (const stage of ['heartbeats', 'feeds'])
      expect(stdout).toMatch(new RegExp(`^skipped +${stage} +cannot tell yet.* until ${until}`, 'm'));
    skip(18);
    expect(await results()).toMatchObject({ heartbeats: 'failed', feeds: 'failed' });

    // The first heartbeat starts the wait for the first canaries.
    await beat(ACCOUNT, 'us-east-1');
    expect(await results()).toMatchObject({ heartbeats: 'passed', canaries: 'skipped', feeds: 'skipped' });
  });

  it('on the local stack, those that cannot apply are skipped', async () => {
    const { cluster, cli } = await startAdmin();
    await cluster('prod', [queueObject('orders')]);
    const { code, stdout } = await cli('doctor', '--json');
    const skipped = JSON.parse(stdout).flatMap(({ stage, result }) =>
      result === 'passed' ? [] : `${stage} ${result}`,
    );
    const stages = [
      'trail',
      'rules',
      'heartbeats',
      'global-services',
      'canaries',
      'feeds',
      'history',
      'concurrency',
      'admission',
      'ack-gate',
    ];
    expect([code, skipped]).toEqual([0, stages.map((stage) => `${stage} skipped`)]);
  });

  it("a new account's Lambda quota fails, and so does one that the workers outgrow", async () => {
    let UnreservedConcurrentExecutions;
    const lambda = createServer((_, response) => {
      response.end(JSON.stringify({ AccountLimit: { ConcurrentExecutions: 1000, UnreservedConcurrentExecutions } }));
    });
    onTestFinished(() => shutDown(lambda));
    const { call } = await startAdmin({
      settings: { workers: ['a', 'b'] },
      endpoints: { lambda: await listen(lambda) },
    });
    const results = [];
    for (UnreservedConcurrentExecutions of [10, 50, 1000])
      results.push(resultsOf((await call('doctor.stack', {})).checks).concurrency);
    expect(results).toEqual(['failed', 'failed', 'passed']);
  });

  it('each fault of a trail or a rule is named', async () => {
    const { aws, check } = await startWithAws();
    for (const [stage, result, detail, fault] of [
      ['trail', 'failed', 'no trail covers', { DescribeTrails: () => ({}) }],
      ['trail', 'failed', 'single-region', listing({ IsMultiRegionTrail: false })],
      ['trail', 'failed', 'global services', listing({ IncludeGlobalServiceEvents: false })],
      ['trail', 'failed', 'audit is not logging', { GetTrailStatus: () => ({ IsLogging: false }) }],
      [
        'trail',
        'failed',
        'leaves out',
        { GetEventSelectors: () => ({ EventSelectors: [{ ReadWriteType: 'ReadOnly' }] }) },
      ],
      ['trail', 'failed', 'leaves out', { GetEventSelectors: selecting({ Field: 'eventCategory', Equals: ['Data'] }) }],
      [
        'trail',
        'failed',
        'leaves out',
        { GetEventSelectors: selecting(management, { Field: 'readOnly', Equals: ['true'] }) },
      ],
      ['trail', 'passed', 'audit logs', { GetEventSelectors: selecting(management) }],
      ['trail', 'warning', 'audit cannot be read', { GetTrailStatus: refuse }],
      ['trail', 'failed', 'cannot be checked: not authorized', { DescribeTrails: refuse }],
      [
        'rules',
        'failed',
        'calls-1 on the bus default has another pattern',
        { ListRules: ({ NamePrefix }) => ({ Rules: [{ Name: NamePrefix, EventPattern: '{"source":["aws.ec2"]}' }] }) },
      ],
      ['rules', 'failed', 'on the bus default is missing', { ListRules: () => ({}) }],
      [
        'rules',
        'failed',
        'is disabled',
        { ListRules: ({ NamePrefix }) => ({ Rules: [{ Name: NamePrefix, State: 'DISABLED' }] }) },
      ],
      [
        'rules',
        'failed',
        'on the bus kubenudge-local does not lead',
        { ListTargetsByRule: ({ EventBusName }) => (EventBusName === 'default' ? HEALTHY.ListTargetsByRule() : {}) },
      ],
    ]) {
      Object.assign(aws, HEALTHY, fault);
      const found = await check(stage);
      expect(found).toMatchObject({ result, detail: expect.stringContaining(detail) });
      expect(found.fix === undefined).toBe(result === 'passed');
    }
  });

  it('the fix for a missing trail is a whole command, and says where to apply its template', async () => {
    const { aws, check } = await startWithAws();
    aws.DescribeTrails = () => ({});
    expect((await check('trail')).fix).toContain(
      `template --stage local --region us-east-1 --account ${ACCOUNT} --trail\` prints in ${ACCOUNT}, in us-east-1`,
    );
  });

  it('a silent account or region fails, and so does an account whose IAM routes lack us-east-1', async () => {
    const { beat, check, cluster, sync, skip } = await startWithAws({ accounts: [ACCOUNT] });
    const prod = await cluster('prod', [queueObject('orders')]);
    skip(18);
    const failing = (detail) => ({ result: 'failed', detail: expect.stringContaining(detail) });
    expect(await check('heartbeats')).toMatchObject(failing(`nothing has come from ${ACCOUNT}`));
    await beat(ACCOUNT, 'eu-west-1');
    expect(await check('heartbeats')).toMatchObject({ result: 'passed' });
    expect(await check('global-services')).toMatchObject({
      result: 'skipped',
      detail: expect.stringMatching(/^no route needs/),
    });
    await prod.apply(role('deployer'));
    await sync('prod');
    expect(await check('global-services')).toMatchObject(failing(`${ACCOUNT} us-east-1`));
    await beat(ACCOUNT, 'us-east-1', 20 * MINUTE);
    expect(await check('heartbeats')).toMatchObject(failing(`${ACCOUNT} us-east-1 since`));
    expect(await check('global-services')).toMatchObject({ result: 'failed' });
  });

  it('shadow mode and an old pause are warned of, and a sweep that gets nowhere fails', async () => {
    const { check, cluster, table } = await startWithAws();
    await cluster('prod', [], { shadow: true });
    expect(await check('clusters')).toMatchObject({ result: 'warning', detail: expect.stringMatching(/shadow.*prod/) });
    await putPause(table, { scope: {}, addedBy: 'x', addedAt: Date.now() - 1.5 * DAY });
    expect((await check('clusters')).detail).toContain('paused: everything for over a day');
    const createdAt = Date.now() - 30 * MINUTE;
    await putSweep(table, { id: 'sweep-1', automatic: true, reason: '', filter: {}, createdAt, queued: 0 });
    expect(await check('sweeps')).toMatchObject({ result: 'failed', detail: expect.stringContaining('sweep-1') });
  });

  it('dead letters and having no cluster fail, and a backlog and a pause warn', async () => {
    const { check, queues, cluster, cli } = await startWithAws({ workers: ['brain-dead'] });
    expect(await check('clusters')).toMatchObject({ result: 'failed' });
    await cluster('prod');
    await cli('pause');
    expect(await check('clusters')).toMatchObject({ result: 'warning' });
    await queues.send('w-brain-dead', Array(1001).fill({ body: '{}' }));
    expect(await check('queues')).toMatchObject({ result: 'warning', detail: 'w-brain-dead holds 1001' });
    await queues.send('nudges-dead', [{ body: '{}' }]);
    expect(await cli('doctor')).toMatchObject({
      code: 1,
      stdout: expect.stringMatching(/failed +queues +nudges-dead holds 1\n +fix: /),
    });
  });
});

describe('the checks of a cluster', () => {
  it('fail at the stage where a call stops, and skip those after it', async () => {
    const secrets = {};
    const { context, call, table } = await startAdmin({ endpoints: { secretsmanager: await fakeSecrets(secrets) } });
    const [{ credentials }, closed] = [await context('up'), await context('down')];
    await closed.close();
    const stages = ['credentials', 'network', 'tls', 'identity'];
    Object.assign(secrets, {
      'kubenudge/local/network': closed.credentials,
      'kubenudge/local/tls': { ...credentials, ca: undefined },
      'kubenudge/local/identity': { ...credentials, token: 'revoked' },
    });
    for (const [at, name] of stages.entries()) {
      const connection = { type: 'secret', secretId: `kubenudge/local/${name}` };
      await putCluster(table, { name, connection, controllerRoles: [], shadow: false, addedBy: 'x', addedAt: 0 });
      const { checks } = await call('doctor.cluster', { cluster: name });
      const expected = [...Array(at).fill('passed'), 'failed', ...Array(6 - at).fill('skipped'), 'failed', 'skipped'];
      expect(
        checks.map(({ result }) => result),
        name,
      ).toEqual(expected);
      expect(checks[at]).toMatchObject({ stage: name, fix: expect.any(String) });
    }
  });

  it('a webhook that is slow or down is named, and a check that could not run says so', async () => {
    let skipped = 0;
    const { cluster, call } = await startAdmin({ clock: { ...systemClock, now: () => Date.now() + skipped } });
    const { server } = await cluster('prod', [queueObject('orders')]);
    const message = 'Internal error occurred: failed calling webhook "guard.example.org": context deadline exceeded';
    const takeSixSeconds = () => {
      skipped += 6000;
    };
    for (const [method, name, answer, stage, result, detail] of [
      ['PATCH', 'orders', takeSixSeconds, 'admission', 'warning', /slow to be admitted for Queue.* \(\d+ s\)/],
      ['PATCH', 'orders', () => ({ status: 500, body: { message } }), 'admission', 'failed', /webhook "guard.example/],
      ['PATCH', 'orders', () => 'drop', 'admission', 'failed', /a nudge fails for Queue/],
      ['GET', 'orders', () => ({ status: 503 }), 'admission', 'warning', /could not be checked for Queue/],
      ['PATCH', 'probe', () => ({ status: 404 }), 'rbac', 'warning', /could not find out whether it may patch/],
    ]) {
      server.intercept((request) => (request.method === method && request.path.endsWith(name) ? answer() : undefined));
      const { checks } = await call('doctor.cluster', { cluster: 'prod' });
      expect(checks.find((each) => each.stage === stage)).toMatchObject({
        result,
        detail: expect.stringMatching(detail),
      });
    }
  });

  it('the policy on polls is not called sound when it could not be tried', async () => {
    const { cluster, call, table } = await startAdmin({ settings: { workers: ['factory'] } });
    const check = async (name) =>
      (await call('doctor.cluster', { cluster: name })).checks.find(({ stage }) => stage === 'poll-policy');
    const says = (result, detail) => ({ result, detail: expect.stringMatching(detail) });
    const settings = { controllerRoles: [], shadow: false, managePolls: true, addedBy: 'x', addedAt: 0 };
    await putCluster(table, { name: 'factory', connection: { type: 'worker' }, ...settings });
    expect(await check('factory')).toMatchObject(says('skipped', /runs a worker/));
    await cluster('empty', [], { managePolls: true });
    expect(await check('empty')).toMatchObject(says('skipped', /no Crossplane object/));

    const { server } = await cluster('prod', [queueObject('orders')], { managePolls: true });
    expect(await check('prod')).toMatchObject(says('skipped', /kubeconfig's own user/));
    for (const broken of ['PATCH', 'GET']) {
      server.intercept(({ method, path }) => (method === broken && /queues/.test(path) ? { status: 503 } : undefined));
      expect(await check('prod')).toMatchObject(says('warning', /^could not be checked: a long poll.*HTTP 503/));
    }
  });

  it('a route to a version or a kind that is no longer served is reported', async () => {
    const { cluster, cli, call } = await startAdmin();
    const { server } = await cluster('prod', [apps]);
    const add = () => cli('routes', 'add', 'aws:s3:config', 'kustomization/apps', '--namespace', 'flux-system');
    const versions = async () =>
      (await call('doctor.cluster', { cluster: 'prod' })).checks.filter(({ stage }) => stage === 'versions');
    await add();
    server.install({ ...KINDS.kustomization, apiVersion: 'kustomize.toolkit.fluxcd.io/v2' });
    expect(await versions()).toMatchObject([
      { result: 'warning', detail: expect.stringMatching(/\/v1 \(now .*\/v2\)/) },
    ]);
    await add();
    expect(await versions()).toEqual([]);
    server.uninstall(KINDS.kustomization);
    expect(await versions()).toMatchObject([{ result: 'failed', detail: expect.stringContaining('Kustomization') }]);
  });

  it('find a cluster that lets in admin and not the nudge function, and patch nothing', async () => {
    const { cluster, call, functions } = await startAdmin();
    const prod = await cluster('prod', [queueObject('orders')]);
    const problems = async () => (await call('doctor.cluster', { cluster: 'prod' })).checks.filter(({ fix }) => fix);
    expect(await problems()).toEqual([]);

    // Every local function has the same credential, so the server refuses whatever comes while `nudge` runs.
    const invoke = functions.invoke.bind(functions);
    let refusal = (_request) => ({ status: 401 });
    vi.spyOn(functions, 'invoke').mockImplementation((name, event) => {
      if (!name.endsWith('-nudge')) return invoke(name, event);
      prod.server.intercept((request) => refusal(request));
      return invoke(name, event).finally(() => prod.server.intercept());
    });
    const failing = (detail) => [{ stage: 'nudge-function', result: 'failed', detail: expect.stringMatching(detail) }];
    expect(await problems()).toMatchObject(failing(/cannot nudge Queue.sqs.aws.upbound.io \(unauthenticated/));
    refusal = ({ method, path }) => (method === 'PATCH' && path.includes('/buckets/') ? { status: 403 } : undefined);
    expect(await problems()).toMatchObject(failing(/cannot nudge Bucket.s3.aws.upbound.io \(forbidden/));
    expect(prod.patches).toEqual([]);
  });

  it("a worker's cluster is judged by the table alone", async () => {
    const { cli, json } = await startAdmin({ settings: { workers: ['edge'] } });
    await cli('clusters', 'add', 'edge', '--worker');
    const checks = await json('doctor', '--cluster', 'edge');
    expect(checks.filter(({ result }) => result !== 'skipped')).toMatchObject([
      { stage: 'discovery', result: 'failed', fix: expect.stringContaining('worker') },
    ]);
  });
});
