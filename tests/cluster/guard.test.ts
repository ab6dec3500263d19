/** What `clusters manifests --manage-polls` prints, on a real API server. */
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { queueObject } from '../../cli/local/sample.ts';
import { EKS_GROUP } from '../../infra/cluster/subject.ts';
import { HOUR, MINUTE, systemClock } from '../../shared/clock.ts';
import { formatOwnPoll, POLL_ANNOTATION } from '../../shared/controllers/poll-interval.ts';
import { connectCluster } from '../../shared/kubernetes/client.ts';
import { objectPath } from '../../shared/kubernetes/paths.ts';
import { CHECK_IN_ANNOTATION, RENEWAL_PREFIX } from '../../shared/lease/contents.ts';
import { renewLease } from '../../shared/lease/renew.ts';
import { LEASE, leaseOf, unreachedName } from '../../shared/model/lease.ts';
import { groupOf } from '../../shared/model/target.ts';
import { runHere } from '../pipeline/admin/support.ts';
import { startApiServer } from '../support/api-server.ts';
import { guardIn, kubectlApply } from '../support/guard.ts';
import { KINDS, targetOfKind } from '../support/kinds.ts';
import { annotated, CROSSPLANE_ANNOTATION } from '../support/objects.ts';

const OURS = formatOwnPoll(12 * HOUR);
const withPoll = (name, value) => annotated(queueObject(name), { [POLL_ANNOTATION]: value });
const annotations = (changed) => ({ metadata: { annotations: changed } });
const pathOf = (name) => objectPath(targetOfKind(KINDS.queue, name));
const LEASE_PATH = objectPath(LEASE);

let server;
let manifests;

const pollOf = async (name) => (await server.find(queueObject(name))).metadata.annotations[POLL_ANNOTATION];

/** The status code of a patch in a dry run. */
const tryPatch = async (credentials, path, patch) =>
  (await server.call('PATCH', `${path}?dryRun=All`, patch, credentials)).code;

async function renew({ stack = 'eu-west-1.111122223333.kubenudge-prod', ago = 0, unreached } = {}) {
  const client = connectCluster(server.accessOf('lambda'));
  onTestFinished(client.close);
  return renewLease(client.api(), systemClock, {
    target: leaseOf('prod'),
    cause: stack,
    due: Date.now() - ago,
    unreached,
  });
}

beforeAll(async () => {
  server = await startApiServer({ users: { lambda: [EKS_GROUP.name] } });
  await server.install(KINDS.queue);
  for (const object of [queueObject('plain'), withPoll('ours', OURS), withPoll('users', '30m')])
    await server.apply(object);
  const eks = ['--eks', 'arn:aws:eks:eu-west-1:111122223333:cluster/prod', '--region', 'eu-west-1'];
  const flags = [...eks, '--group', groupOf(KINDS.queue), '--manage-polls', '--json'];
  manifests = JSON.parse((await runHere('clusters', 'manifests', ...flags)).stdout).items;
});

afterAll(() => server?.close());

it('a renewal is refused until the manifests are applied', async () => {
  expect(await renew()).toMatchObject({ lease: { refused: true } });
  await kubectlApply(server, manifests);
  await server.until('the rights', async () => (await renew()).outcome === 'sent');
  const guard = await guardIn(server);
  await server.until('the policies', async () => {
    const { body } = await server.call('PATCH', `${pathOf('plain')}?dryRun=All`, { spec: { a: 1 } }, guard);
    return body.message?.includes("'kubenudge-guard' with binding");
  });
});

it('the pod meets the restricted Pod Security Standard', async () => {
  const labels = { 'pod-security.kubernetes.io/enforce': 'restricted' };
  await server.merge({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'kubenudge', labels } });
  const { pod } = await guardIn(server);
  const create = (spec) =>
    server.call('POST', '/api/v1/namespaces/kubenudge/pods?dryRun=All', { metadata: { name: 'guard' }, spec });
  await server.until('the standard', async () => {
    return (await create({ ...pod, securityContext: {} })).body.message?.includes('PodSecurity');
  });
  expect(await create(pod)).toMatchObject({ code: 201 });
});

it('the guard may remove our values and check in, and nothing else', async () => {
  const guard = await guardIn(server);
  expect(await tryPatch(guard, pathOf('ours'), annotations({ [POLL_ANNOTATION]: null }))).toBe(200);
  expect(await tryPatch(guard, LEASE_PATH, annotations({ [CHECK_IN_ANNOTATION]: 'now' }))).toBe(200);
  for (const [path, patch] of [
    [pathOf('users'), annotations({ [POLL_ANNOTATION]: null })],
    [pathOf('plain'), annotations({ [POLL_ANNOTATION]: OURS })],
    [pathOf('plain'), annotations({ [CROSSPLANE_ANNOTATION]: 'now' })],
    [pathOf('plain'), annotations({ [CHECK_IN_ANNOTATION]: 'now' })],
    [pathOf('plain'), { metadata: { labels: { a: 'b' } } }],
    [LEASE_PATH, { spec: { leaseDurationSeconds: 5 } }],
    [LEASE_PATH, annotations({ [`${RENEWAL_PREFIX}other`]: '{}' })],
  ])
    expect(await tryPatch(guard, path, patch), JSON.stringify(patch)).toBe(403);
  expect((await server.call('DELETE', `${LEASE_PATH}?dryRun=All`, undefined, guard)).code).toBe(403);
});

it("a stack can neither check in for the guard, nor use the Lease's rights on other objects", async () => {
  const stack = server.credentialsOf('lambda');
  expect(await tryPatch(stack, LEASE_PATH, annotations({ [CHECK_IN_ANNOTATION]: 'now' }))).toBe(403);
  expect(await tryPatch(stack, pathOf('plain'), { spec: { holderIdentity: 'a' } })).toBe(403);
  expect(await tryPatch(stack, pathOf('plain'), annotations({ [`${RENEWAL_PREFIX}a`]: '{}' }))).toBe(403);
});

it("the CronJob's command checks in, and applying the manifests again undoes neither that nor a renewal", async () => {
  const guard = await guardIn(server);
  expect(await guard.run()).toMatchObject({ code: 0, stale: false, released: 0, stderr: '' });
  const before = await server.find(LEASE);
  await kubectlApply(server, manifests);
  const lease = manifests.find(({ kind }) => kind === 'Lease');
  expect(await server.call('PATCH', `${LEASE_PATH}?fieldManager=gitops&force=true`, lease)).toMatchObject({
    code: 200,
  });
  expect(await server.find(LEASE)).toMatchObject({
    spec: before.spec,
    metadata: { annotations: before.metadata.annotations },
  });
  expect((await renew()).lease.checkIn.at).toBeGreaterThan(Date.now() - 5 * MINUTE);
});

it("under a fresh Lease, the CronJob's command takes back only the long polls that a renewal names", async () => {
  const guard = await guardIn(server);
  await server.apply(withPoll('refusing', OURS));
  const unreached = ['refusing', 'users', 'deleted'].map((name) => unreachedName(targetOfKind(KINDS.queue, name)));
  expect(await renew({ unreached })).toMatchObject({ outcome: 'sent' });
  expect(await guard.run()).toMatchObject({ code: 0, stale: false, released: 1, stderr: '' });
  expect(await Promise.all(['refusing', 'ours', 'users'].map(pollOf))).toEqual([undefined, OURS, '30m']);
  expect((await renew()).lease.checkIn.releasing).toBe(false);
});

it("the CronJob's command takes back a dead stack's long polls, and then forgets that stack", async () => {
  const guard = await guardIn(server);
  await renew({ stack: 'dead', ago: HOUR });
  await renew();
  expect(await guard.run()).toMatchObject({ code: 0, stale: true, released: 1, stderr: '' });
  expect([await pollOf('ours'), await pollOf('users')]).toEqual([undefined, '30m']);
  expect(await guard.run()).toMatchObject({ code: 0, stale: false });
});
