/** What the stack reads of a cluster's providers: their intervals for `status`, and their roles for `doctor`. */
import { describe, expect, it } from 'vitest';
import { DAY, HOUR, MINUTE } from '../../../shared/clock.ts';
import { kindId } from '../../../shared/model/target.ts';
import { putReview } from '../../../shared/table/polls.ts';
import { providerConfig } from '../../fixtures/matching/objects.ts';
import { kindOf, ofPackages, provider, runtimeConfig } from '../../fixtures/providers.ts';
import { KINDS, PROVIDER_CONFIGS } from '../../support/kinds.ts';
import { times } from '../../support/objects.ts';
import { nextSync, registerWorker, startWorker } from '../../support/worker.ts';
import { ACCOUNT, queueIn, startAdmin } from './support.ts';

const OTHER = '444455556666';
const roleIn = (account) => `arn:aws:iam::${account}:role/crossplane`;
const assuming = (account, name = 'default') => providerConfig(name, account, PROVIDER_CONFIGS[0]);
const HOURLY = [provider('provider-aws-sqs'), runtimeConfig({ args: ['--poll=1h'] })];

async function prepare(reach, objects, { settings = {}, refused = undefined } = {}) {
  const admin = await startAdmin({ settings: { workers: ['prod'], ...settings } });
  const cluster = await admin.context('prod');
  for (const object of objects) {
    await cluster.install(kindOf(object));
    await cluster.apply(object);
  }
  await cluster.apply(queueIn(ACCOUNT, 'jobs'));
  const refuse = (status, part = refused) =>
    cluster.server.intercept(({ path }) =>
      path.endsWith(part) ? { status, body: { kind: 'Status', message: 'no' } } : undefined,
    );
  if (refused) refuse(403);
  if (reach === 'direct') await admin.register('prod');
  if (reach === 'worker') {
    await registerWorker(admin, 'prod');
    await startWorker(admin, 'prod', cluster.access, { discoverEvery: 500 });
    await nextSync(admin, 'prod');
  }
  const check = async (stage) =>
    (await admin.call('doctor.cluster', { cluster: 'prod' })).checks.find((each) => each.stage === stage);

  /** The polls in `status` of a cluster in which ten queues have a poll of 12 hours. */
  async function polls() {
    const readsSaved = 10 * (DAY / (10 * MINUTE) - DAY / (12 * HOUR));
    const counts = { long: 10, readsSaved, granting: 0, withdrawing: 0, short: {} };
    const review = { cluster: 'prod', kindId: kindId(KINDS.queue), at: 0, feeds: [], basis: '', position: '', counts };
    await putReview(admin.table, review);
    return (await admin.call('clusters.list', {})).clusters[0];
  }
  return { ...admin, cluster, refuse, check, polls };
}

describe.each(['direct', 'worker'])('%s', (reach) => {
  it("the reads saved are counted from the provider's own flag", async () => {
    const { polls } = await prepare(reach, HOURLY);
    expect((await polls()).polls).toMatchObject({ readsSavedPerDay: 220, assumedIntervals: [] });
  });

  it('without the right to read that flag, syncs succeed and the interval is said to be assumed', async () => {
    const { polls } = await prepare(reach, HOURLY, { refused: '/deploymentruntimeconfigs' });
    const because = expect.stringMatching(/DeploymentRuntimeConfig.*kubenudge connect/);
    const { syncError, failingKinds, polls: shown } = await polls();
    expect([syncError, failingKinds]).toEqual([undefined, []]);
    expect(shown).toMatchObject({
      readsSavedPerDay: 1420,
      assumedIntervals: [{ provider: 'provider-aws-sqs', pollSeconds: 600, because }],
    });
  });

  it('doctor gives the controller roles to add, and names a setting that disagrees with one', async () => {
    const objects = [assuming(ACCOUNT), assuming(OTHER, 'team')];
    const { check, cli } = await prepare(reach, objects, { settings: { providerConfigs: { team: ACCOUNT } } });
    expect(await check('accounts')).toMatchObject({
      result: 'warning',
      detail: expect.stringContaining(`team assumes a role in ${OTHER}, but providerConfigs has "team: ${ACCOUNT}"`),
    });

    const { stderr } = await cli('clusters', 'add', 'prod', '--controller-role', roleIn(ACCOUNT));
    // The flags replace the list, so the advice repeats the role that is there.
    const command = `kubenudge clusters add prod --controller-role ${roleIn(ACCOUNT)} --controller-role ${roleIn(OTHER)}`;
    expect(stderr).toContain(command);
    expect(await check('controller-role')).toMatchObject({ result: 'warning', fix: expect.stringContaining(command) });

    expect((await cli('clusters', 'add', 'prod', '--controller-role', roleIn('*'))).stderr).not.toContain(
      '--controller-role',
    );
    expect(await check('controller-role')).toMatchObject({ result: 'passed' });
  });
});

it('a flag that was read still counts, as assumed, where a kind that could override it may not be listed', async () => {
  const objects = [...HOURLY, ofPackages('ImageConfig', 'mirror', {})];
  const { polls } = await prepare('direct', objects, { refused: '/imageconfigs' });
  expect((await polls()).polls).toMatchObject({ readsSavedPerDay: 220, assumedIntervals: [{ pollSeconds: 3600 }] });
});

it('the setting takes the place of an interval that cannot be read', async () => {
  const settings = { polls: { providerIntervals: { 'provider-aws-*': '2h' } } };
  const { polls } = await prepare('direct', HOURLY, { settings, refused: '/providers' });
  expect((await polls()).polls).toMatchObject({ readsSavedPerDay: 100, assumedIntervals: [] });
});

it('a changed flag is read by the next full sync, and a read that fails keeps the last', async () => {
  const { polls, cluster, refuse, cli } = await prepare('direct', HOURLY);
  await cluster.apply(runtimeConfig({ args: ['--poll=24h'] }));
  refuse(500, '/providers');
  await cli('routes', 'sync');
  expect((await polls()).polls.readsSavedPerDay).toBe(220);
  refuse(500, '/nothing');
  await cli('routes', 'sync');
  expect((await polls()).polls.readsSavedPerDay).toBe(0);
});

it('the first `clusters add` gives one wildcard for a role of many accounts, and passes no other text on', async () => {
  const odd = { ...assuming(OTHER, 'odd'), spec: { assumeRoleARN: `${roleIn(OTHER)}' --shadow '` } };
  const { cli } = await prepare('unregistered', [...times(4, (n) => assuming(`${n}`.repeat(12), `team-${n}`)), odd]);
  const { stderr } = await cli('clusters', 'add', 'prod', '--context', 'prod');
  expect(stderr).toContain(`\`kubenudge clusters add prod --controller-role '${roleIn('*')}' --endpoint `);
});

it('doctor does not pass what it may not read', async () => {
  const { check } = await prepare('direct', [assuming(OTHER)], { refused: '/providerconfigs' });
  for (const stage of ['accounts', 'controller-role'])
    expect(await check(stage)).toMatchObject({ result: 'skipped', detail: expect.stringContaining('may not list') });
});

it('--manage-polls warns of no controller role and of no alarm topic, and of neither once they are there', async () => {
  const bare = await prepare('direct', []);
  const { stderr } = await bare.cli('clusters', 'add', 'prod', '--manage-polls');
  expect(stderr).toMatch(/no controller role.*\n.*stack\.alarmTopicArn/);

  const settings = { stack: { alarmTopicArn: `arn:aws:sns:us-east-1:${ACCOUNT}:alarms` } };
  const { cli } = await prepare('direct', [], { settings });
  expect((await cli('clusters', 'add', 'prod', '--manage-polls', '--controller-role', roleIn('*'))).stderr).toBe('');
});
