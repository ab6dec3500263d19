/** `kubenudge connect` on a real API server, with the local stack. tests/deploy tries it with a deployed one. */
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { queueObject } from '../../cli/local/sample.ts';
import { CLUSTER_ROLE } from '../../infra/cluster/rbac.ts';
import { LEASE } from '../../shared/model/lease.ts';
import { groupOf } from '../../shared/model/target.ts';
import { resultsOf, runHere, startAdmin } from '../pipeline/admin/support.ts';
import { startApiServer } from '../support/api-server.ts';
import { scratchFolder } from '../support/cli.ts';
import { KINDS, objectOfKind } from '../support/kinds.ts';

const GUARD = { apiVersion: 'batch/v1', kind: 'CronJob', namespace: 'kubenudge', name: 'kubenudge-guard' };
const OBJECT = { ...KINDS.queue, apiVersion: 'kubernetes.crossplane.io/v1', kind: 'Object', plural: 'objects' };

let server;

beforeAll(async () => {
  server = await startApiServer({ users: { viewer: [] } });
  await Promise.all([server.install(KINDS.queue), server.install(OBJECT)]);
  await server.apply(queueObject('orders'));
  await server.apply(objectOfKind(OBJECT, 'database-password'));
});

afterAll(() => server?.close());

/** The stack calls the cluster as the service account of the manifests, so it has just the rights that they grant. */
async function start(settings = {}) {
  const access = {
    async credentials() {
      const path = '/api/v1/namespaces/kubenudge/serviceaccounts/kubenudge/token';
      return {
        ...server.credentials,
        token: (await server.call('POST', path, { spec: {} })).body.status?.token ?? 'none',
      };
    },
  };
  const admin = await startAdmin({ settings, kubeconfig: () => access });
  const folder = scratchFolder({
    admin: server.kubeconfig('prod'),
    viewer: server.kubeconfig('prod', 'viewer'),
    settings: JSON.stringify(settings),
  });
  const argsFor = (user) => [
    'connect',
    'prod',
    '--kubeconfig',
    join(folder, user),
    '--config',
    join(folder, 'settings'),
  ];
  const connect = (...flags) => admin.json(...argsFor('admin'), ...flags);
  return { ...admin, argsFor, connect };
}

const changesOf = ({ steps }) => steps.flatMap(({ change, what }) => (change === 'keep' ? [] : `${change} ${what}`));
const grantedGroups = async () => (await server.find(CLUSTER_ROLE)).rules[0].apiGroups;

it('changes nothing in a dry run, with bad input, or for someone who lacks a right that it needs', async () => {
  const { cli, connect, argsFor, json, url } = await start();
  expect(changesOf(await connect('--manage-polls', '--dry-run'))).toEqual(
    expect.arrayContaining([
      'add ClusterRole kubenudge',
      'add CronJob kubenudge/kubenudge-guard',
      'add the registration of prod: context prod, long polls on',
    ]),
  );
  for (const [flags, message] of [
    [['--controller-role', ' '], '--controller-role is not valid'],
    [['--namespace', 'missing'], 'the cluster has no namespace missing'],
    [['--group', '*'], 'is a wildcard'],
    [['--worker'], 'is not among `workers`'],
    [['--context', 'other'], 'other'],
  ])
    expect(await cli(...argsFor('admin'), ...flags)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(message),
    });
  expect(await cli(...argsFor('viewer'))).toMatchObject({ code: 1, stderr: expect.stringContaining('cluster admin') });
  expect(await runHere(...argsFor('admin'), '--endpoint', `${url}/reader`)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('needs the admin right'),
  });
  expect([await server.find(CLUSTER_ROLE), await json('clusters', 'list')]).toEqual([undefined, []]);
});

it('applies, registers and checks a cluster, and run again keeps its flags and mends only what is stale', async () => {
  const { cli, connect, argsFor, json } = await start();
  const first = await connect('--manage-polls', '--group', 'example.org', '--image', 'mirror.example/node:24');
  const results = resultsOf(first.checks.filter(({ cluster }) => cluster === 'prod'));
  expect(results).toMatchObject({
    rbac: 'passed',
    admission: 'passed',
    'nudge-function': 'passed',
    discovery: 'passed',
  });
  expect(Object.values(results)).not.toContain('failed');
  expect(await json('clusters', 'list')).toMatchObject([{ name: 'prod', managePolls: true, objects: 1 }]);
  expect(await grantedGroups()).not.toContain(groupOf(OBJECT));
  expect(changesOf(await connect())).toEqual([]);

  await server.merge({ ...LEASE, metadata: LEASE, spec: { holderIdentity: 'a stack' } });
  const role = await server.find(CLUSTER_ROLE);
  await server.apply({ ...role, rules: [{ ...role.rules[0], verbs: ['get', 'patch'] }] });
  await server.until('doctor to notice', async () => {
    const { fix } = (await json('doctor', '--cluster', 'prod')).find(({ stage }) => stage === 'rbac');
    return fix?.includes('`kubenudge connect prod --manage-polls --endpoint ');
  });
  const mended = await connect();
  expect(changesOf(mended)).toEqual(['change ClusterRole kubenudge']);
  expect(resultsOf(mended.checks).rbac).toBe('passed');
  expect(await grantedGroups()).toContain('example.org');
  expect((await server.find(LEASE)).spec.holderIdentity).toBeDefined();

  const printed = parseAllDocuments((await cli(...argsFor('admin'), '--print')).stdout).map((each) => each.toJS());
  expect(await server.find(GUARD)).toMatchObject(printed.find(({ kind }) => kind === 'CronJob'));
  expect(JSON.stringify(printed)).toContain('mirror.example/node:24');
});

it('grants a provider that is installed later, so that doctor still passes', async () => {
  const { connect, json } = await start();
  await connect('--manage-polls');
  await server.install(KINDS.bucket);
  const rbac = (await json('doctor', '--cluster', 'prod')).find(({ stage }) => stage === 'rbac');
  expect(rbac).toMatchObject({
    result: 'passed',
    detail: expect.stringMatching(/the 2 kinds.*not granted kubernetes/),
  });
});

it('keeps the rights that long polls depend on, under a second name, a second stack and a new exclusion', async () => {
  const { cli, connect, argsFor } = await start({ exclude: { kinds: ['*.sqs.aws.upbound.io'] } });
  const refused = (text) => ({ code: 2, stderr: expect.stringContaining(text) });
  expect(await cli(...argsFor('admin'))).toMatchObject(refused('has a guard'));
  await connect('--manage-polls', '--shadow');
  expect(await grantedGroups()).toContain('sqs.aws.upbound.io');
  expect(await cli(...argsFor('admin').with(1, 'prd'))).toMatchObject(refused('registered as prod'));
});

it('runs a worker with no image to build, and keeps its role until it is told to drop it', async () => {
  const { connect } = await start({ workers: ['prod'] });
  const account = { apiVersion: 'v1', kind: 'ServiceAccount', namespace: 'kubenudge', name: 'kubenudge' };
  const roleOf = async () => (await server.find(account)).metadata.annotations?.['eks.amazonaws.com/role-arn'];
  const role = 'arn:aws:iam::123456789012:role/worker';
  const first = await connect('--no-manage-polls', '--role-arn', role, '--timeout', '1s');
  expect(changesOf(first)).toContain('add Deployment kubenudge/kubenudge-worker');
  expect(first.warnings).toContainEqual(expect.stringContaining('Attach the IAM policy'));
  // No kubelet starts the pod, so nothing may say that the worker works.
  expect(resultsOf(first.checks).discovery).toBe('failed');
  expect([changesOf(await connect('--timeout', '1s')), await roleOf()]).toEqual([[], role]);
  await connect('--no-role-arn', '--timeout', '1s');
  expect(await roleOf()).toBeUndefined();
});
