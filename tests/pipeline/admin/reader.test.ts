import { createServer } from 'node:http';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { listen, shutDown } from '../../../cli/local/loopback.ts';
import { queueChanged, queueObject } from '../../../cli/local/sample.ts';
import { OPERATIONS } from '../../../shared/admin/operations.ts';
import { VERSION as version } from '../../../shared/admin/protocol.ts';
import { scratchFolder } from '../../support/cli.ts';
import { registerWorker } from '../../support/worker.ts';
import { HEALTHY } from './sound-account.ts';
import { ACCOUNT, APPS, apps, fakeAws, helpPages, queueArn, resultsOf, runHere, startAdmin } from './support.ts';

const ORDERS = queueArn('orders');
const operationsFor = (right) => Object.keys(OPERATIONS).filter((name) => OPERATIONS[name].right === right);

/** Every command that calls the stack has to be in one of these two, with arguments that make it do its work. */
const READING = {
  status: [],
  'clusters list': [],
  'clusters export': [],
  'routes list': [],
  'routes get': [ORDERS],
  'routes export': [],
  'subscriptions services': [],
  explain: [ORDERS],
  changes: [],
  report: [],
  doctor: [],
};
const WRITING = {
  'clusters add': ['prod', '--shadow'],
  'clusters remove': ['prod', '--yes'],
  'clusters import': ['clusters.yaml'],
  'routes add': [queueArn('other'), 'queue/orders'],
  'routes remove': [ORDERS],
  'routes import': ['routes.yaml'],
  'routes sync': [],
  nudge: [ORDERS],
  pause: [],
  resume: [],
  sweep: [],
  redrive: [],
};

/** The other dry runs do more than read: they try a patch in a cluster, or hide dead letters while they look at them. */
const DRY_RUNS_THAT_READ = ['sweep', 'routes import'];

const READS = /^(Get|BatchGet|Query|List|Describe)/;

async function start(options = {}) {
  const admin = await startAdmin({ settings: { workers: ['edge'] }, ...options });
  const prod = await admin.cluster('prod', [queueObject('orders'), apps]);
  await admin.cli('routes', 'add', ORDERS, `prod/${APPS}`);
  await admin.send(queueChanged('orders'), ...admin.signalsOf({ account: ACCOUNT, region: 'us-east-1' }));
  await admin.settle({ delayed: true });
  const folder = scratchFolder({
    'routes.yaml': (await admin.cli('routes', 'export')).stdout.replace('orders', 'other'),
    'clusters.yaml': (await admin.cli('clusters', 'export')).stdout.replace('shadow: false', 'shadow: true'),
  });
  const asReader = (command, ...more) => {
    const args = (READING[command] ?? WRITING[command]).map((arg) => arg.replace(/^\w+\.yaml$/, `${folder}/$&`));
    return runHere(...command.split(' '), ...args, ...more, '--endpoint', `${admin.url}/reader`);
  };
  admin.calls.length = 0;
  return { ...admin, prod, asReader };
}

describe('the reading right', () => {
  it('is tried here with every command that calls the stack', async () => {
    const calling = (await helpPages()).filter(([, help]) => help.includes('Which stack:')).map(([command]) => command);
    // `connect` needs a real API server, so tests/cluster/connect.test.ts tries it.
    expect(calling.sort()).toEqual(['connect', ...Object.keys({ ...READING, ...WRITING })].sort());
  });

  it('is refused every command that writes, and its function every operation of those', async () => {
    const { asReader, invoke, calls } = await start();
    const refused = { code: 1, stderr: expect.stringContaining('needs the admin right') };
    for (const command of Object.keys(WRITING)) expect(await asReader(command), command).toMatchObject(refused);
    for (const command of ['redrive', 'clusters import'])
      expect(await asReader(command, '--dry-run'), command).toMatchObject(refused);
    expect(calls.filter((call) => call.function !== 'reader' || !READS.test(call.command))).toEqual([]);

    for (const operation of operationsFor('admin')) {
      const { error } = await invoke('reader', { version, operation, input: {} });
      expect(error.message).toContain(`${operation} needs the admin right`);
    }
  });

  it('serves every command that reads, with no write and no call to a cluster', async () => {
    const { asReader, cli, calls, prod, functions } = await start();
    const credentials = vi.spyOn(prod.access, 'credentials');
    const invoked = vi.spyOn(functions, 'invoke');
    for (const command of Object.keys(READING)) expect(await asReader(command), command).toMatchObject({ code: 0 });
    for (const command of DRY_RUNS_THAT_READ)
      expect(await asReader(command, '--dry-run'), command).toMatchObject({ code: 0 });

    expect(new Set(invoked.mock.calls.map(([, { operation }]) => operation))).toEqual(new Set(operationsFor('reader')));
    expect(calls.filter((call) => call.function !== 'reader' || !READS.test(call.command))).toEqual([]);
    expect(credentials).not.toHaveBeenCalled();
    expect((await asReader('changes', '--json')).stdout).toBe((await cli('changes', '--json')).stdout);
    await cli('explain', ORDERS);
    expect(credentials).toHaveBeenCalled();
  });

  it('says what it could not ask a cluster, and checks the stack as admin does', async () => {
    const aws = await fakeAws(HEALTHY);
    const lambda = createServer((_, response) => {
      response.end(JSON.stringify({ AccountLimit: { UnreservedConcurrentExecutions: 1000 } }));
    });
    onTestFinished(() => shutDown(lambda));
    const admin = await start({ endpoints: { cloudtrail: aws, events: aws, lambda: await listen(lambda) } });
    const { asReader, call } = admin;
    await registerWorker(admin, 'edge');

    const checks = JSON.parse((await asReader('doctor', '--json')).stdout);
    const ofStack = resultsOf(checks.filter(({ cluster }) => cluster === undefined));
    expect(ofStack).toEqual(resultsOf((await call('doctor.stack', {})).checks));
    expect(ofStack).toMatchObject({ trail: 'passed', rules: 'passed', concurrency: 'passed' });
    expect(checks.find(({ cluster, stage }) => cluster === 'prod' && stage === 'rbac')).toMatchObject({
      result: 'skipped',
      detail: 'only the admin right reaches clusters',
    });
    expect((await asReader('explain')).stdout).toMatch(/cannot be read now: .*only the admin right reaches clusters/);
  });
});
