import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { queueObject } from '../../cli/local/sample.ts';
import { admissionPolicy } from '../../infra/cluster/admission.ts';
import { EKS_GROUP } from '../../infra/cluster/subject.ts';
import { HOUR, SECOND } from '../../shared/clock.ts';
import { formatOwnPoll, POLL_ANNOTATION, POLL_BOUNDS, pollSetBy } from '../../shared/controllers/poll-interval.ts';
import { objectPath } from '../../shared/kubernetes/paths.ts';
import { groupOf } from '../../shared/model/target.ts';
import { fakeSecrets, runHere, startAdmin } from '../pipeline/admin/support.ts';
import { startApiServer } from '../support/api-server.ts';
import { scratchFolder } from '../support/cli.ts';
import { KINDS, objectOfKind, targetOfKind } from '../support/kinds.ts';
import { annotated, CROSSPLANE_ANNOTATION } from '../support/objects.ts';
import { eventually } from '../support/pipeline.ts';

const { queue } = KINDS;
const { shortest, longest } = POLL_BOUNDS;
const OURS = formatOwnPoll(12 * HOUR);
const withPoll = (name, value) => annotated(queueObject(name), { [POLL_ANNOTATION]: value });

let server;

beforeAll(async () => {
  server = await startApiServer({ users: { lambda: [EKS_GROUP.name] } });
  await server.install(queue);
  await server.apply(objectOfKind(queue, 'bare'));
  for (const object of [queueObject('plain'), withPoll('ours', OURS), withPoll('users', '30m')]) {
    await server.apply(object);
  }
});

afterAll(() => server?.close());

/** `admitted`, or the message of the refusal. */
async function annotate(name, annotations) {
  const path = `${objectPath(targetOfKind(queue, name))}?dryRun=All`;
  const { code, body } = await server.call(
    'PATCH',
    path,
    { metadata: { annotations } },
    server.credentialsOf('lambda'),
  );
  return code === 200 ? 'admitted' : `${code} ${body.message}`;
}

const setPoll = (name, value) => annotate(name, { [POLL_ANNOTATION]: value });

async function applyManifests(...flags) {
  const eks = ['--eks', 'arn:aws:eks:eu-west-1:111122223333:cluster/prod', '--region', 'eu-west-1'];
  const { stdout } = await runHere('clusters', 'manifests', ...eks, '--group', groupOf(queue), '--json', ...flags);
  for (const manifest of JSON.parse(stdout).items) await server.apply(manifest);
  const refusal = flags.length > 0 ? 'only to a value of its own' : 'printed without --manage-polls';
  await server.until('the policy to take effect', async () => (await setPoll('plain', '1s')).includes(refusal));
}

describe.each([
  ['without --manage-polls', []],
  ['with --manage-polls', ['--manage-polls']],
])('%s', (_, flags) => {
  beforeAll(() => applyManifests(...flags));

  it.each([shortest, 12 * HOUR, longest].map(formatOwnPoll))('%s is admitted only with the flag', async (value) => {
    for (const name of value === OURS ? ['bare', 'plain'] : ['bare', 'plain', 'ours']) {
      expect(await setPoll(name, value)).toMatch(flags.length > 0 ? /^admitted/ : /^403 .* without --manage-polls/);
    }
  });

  it.each([
    ...[0, shortest - SECOND, longest + SECOND].map(formatOwnPoll),
    ...['23h99m0s582ns', '100h0m0s582ns', `-${OURS}`, `9999h${OURS}`, `${OURS}\n`, '12h', 'never', ''],
  ])('%j is refused', async (value) => {
    for (const name of ['bare', 'plain', 'ours']) {
      expect(await setPoll(name, value)).toMatch(/^403 .*kubenudge may (not )?set/);
    }
  });

  it("a user's value can be neither changed nor removed", async () => {
    for (const value of [OURS, '1h', null]) expect(await setPoll('users', value)).toMatch(/^403 .* someone else set/);
  });

  it('our own value can be withdrawn', async () => {
    expect(await setPoll('ours', null)).toBe('admitted');
  });

  it("a nudge is admitted whatever the object's interval, and no other annotation beside a withdrawal", async () => {
    for (const name of ['bare', 'plain', 'ours', 'users']) {
      expect(await annotate(name, { [CROSSPLANE_ANNOTATION]: 'now' })).toBe('admitted');
    }
    const pause = { [POLL_ANNOTATION]: null, 'crossplane.io/paused': 'true' };
    expect(await annotate('ours', pause)).toMatch(/^403 .*crossplane.io\/paused/);
  });
});

it('doctor tells a policy that is too narrow or too wide from a sound one, and says what it could not try', async () => {
  const secretsmanager = await fakeSecrets({ 'kubenudge/local/prod': server.credentialsOf('lambda') });
  const { cli, call } = await startAdmin({ endpoints: { secretsmanager } });
  const check = async () =>
    (await call('doctor.cluster', { cluster: 'prod' })).checks.find(({ stage }) => stage === 'poll-policy');
  const becomes = (result, detail) =>
    eventually(async () => expect(await check()).toMatchObject({ result, detail: expect.stringMatching(detail) }));

  await applyManifests('--manage-polls');
  expect(await cli('clusters', 'add', 'prod', '--secret', 'kubenudge/local/prod')).toMatchObject({ code: 0 });
  await cli('routes', 'sync');
  await becomes('warning', /admits long polls, but the cluster does not manage polls/);

  await applyManifests();
  await eventually(async () => expect(await check()).toBeUndefined());

  await cli('clusters', 'add', 'prod', '--manage-polls');
  await becomes('failed', /kubenudge needs it: a long poll \(denied: ValidatingAdmissionPolicy 'kubenudge'/);
  expect(await cli('doctor', '--cluster', 'prod')).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('kubenudge connect prod --manage-polls'),
  });

  // As if the annotation had been added by hand to those of a nudge.
  const [policy] = admissionPolicy(EKS_GROUP, [CROSSPLANE_ANNOTATION]);
  await server.apply({ ...policy, spec: { ...policy.spec, validations: policy.spec.validations.slice(0, 3) } });
  await becomes('failed', /^nothing stops: too short a poll, too long a poll, .* removing a user's value$/);

  await applyManifests('--manage-polls');
  await becomes('passed', /^admitted: a long poll.*; refused: too short a poll, .* removing a user's value/);
  expect((await server.find(withPoll('users', ''))).metadata.annotations[POLL_ANNOTATION]).toBe('30m');

  // No feed is heard here, so the stack takes its long poll back, which the policy has to let through.
  await cli('routes', 'sync');
  await eventually(async () => expect(pollSetBy(await server.find(queueObject('ours')))).toBeUndefined());

  await server.remove(withPoll('users', ''));
  await becomes('passed', /not tried, .*replacing a user's value, removing a user's value$/);
});

it("polls release works as kubenudge's own identity, under manifests without the flag", async () => {
  await applyManifests();
  for (const object of [withPoll('ours', OURS), withPoll('users', '30m')]) await server.apply(object);
  const file = `${scratchFolder({ kubeconfig: server.kubeconfig('prod', 'lambda') })}/kubeconfig`;
  const { code, stdout } = await runHere('polls', 'release', '--kubeconfig', file, '--json');
  expect([code, JSON.parse(stdout)]).toEqual([0, { released: 1, left: [], unlisted: [] }]);
  const pollOf = async (name) => (await server.find(queueObject(name))).metadata.annotations[POLL_ANNOTATION];
  expect([await pollOf('ours'), await pollOf('users')]).toEqual([undefined, '30m']);
});
