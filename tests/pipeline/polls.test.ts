import { describe, expect, it } from 'vitest';
import { MINUTE, systemClock } from '../../shared/clock.ts';
import { POLL_ANNOTATION, parseOwnPoll } from '../../shared/controllers/poll-interval.ts';
import { LEASE } from '../../shared/model/lease.ts';
import { readClusterSync } from '../../shared/table/syncs.ts';
import { scratchFolder } from '../support/cli.ts';
import { KINDS, objectOfKind } from '../support/kinds.ts';
import { annotated, conditions, times, withStatus } from '../support/objects.ts';
import { eventually, patched } from '../support/pipeline.ts';
import { nextSync, registerWorker, startWorker } from '../support/worker.ts';
import { ACCOUNT, queueArn, startAdmin } from './admin/support.ts';

const FEED = { account: ACCOUNT, region: 'us-east-1' };
/** Stands for the feed's signals among the events that `after` sends. */
const beat = Symbol('signals');

const queue = (name, parameters = {}, kind = KINDS.queue) =>
  objectOfKind(kind, name, {
    spec: { forProvider: { region: 'us-east-1', ...parameters } },
    status: { atProvider: { arn: queueArn(name) }, conditions: conditions({ Ready: 'True', Synced: 'True' }) },
  });

/** A stack whose clock a test moves on, with a live feed. */
async function start(objects, settings = {}) {
  let ahead = 0;
  const clock = { ...systemClock, now: () => Date.now() + ahead };
  const admin = await startAdmin({ clock, settings: { polls: { after: '0s' }, ...settings } });
  const prod = await admin.cluster('prod', objects);
  const runGuard = await admin.guard(prod);
  /** Lets some minutes pass, and then has these events arrive and two syncs run. The second sees what the first did. */
  async function after(minutes, ...events) {
    ahead += minutes * MINUTE;
    if (minutes > 0) await runGuard();
    if (events.length > 0)
      await admin.send(...events.flatMap((each) => (each === beat ? admin.signalsOf(FEED, minutes * MINUTE) : each)));
    await admin.settle();
    for (let syncs = 0; syncs < 2; syncs++) {
      await admin.sync('prod');
      await admin.settle({ delayed: true });
    }
  }
  await after(0, beat);
  const pollOf = async (object) => (await prod.find(object)).metadata.annotations?.[POLL_ANNOTATION];
  async function register(...flags) {
    expect(await admin.cli('clusters', 'add', 'prod', ...flags)).toMatchObject({ code: 0 });
    // Grants wait for the renewal that follows this sync.
    await admin.settle();
    await admin.sync('prod');
    await after(0);
  }
  const polls = async () => (await admin.json('status')).clusters[0].polls;
  const skip = (minutes) => (ahead += minutes * MINUTE);
  return { ...admin, prod, skip, after, pollOf, register, polls };
}

describe('--manage-polls', () => {
  it('lengthens the polls of covered objects alone, and `status` and `explain` say why not the rest', async () => {
    const [a, b] = [queue('a'), queue('b')];
    const secret = queue('secret', { keySecretRef: { name: 'key', key: 'value' } });
    const theirs = annotated(queue('theirs'), { [POLL_ANNOTATION]: '5m' });
    const unready = withStatus(queue('unready'), { conditions: conditions({ Ready: 'False', Synced: 'True' }) });
    const old = queue('old', {}, KINDS.namespacedQueue);
    const { prod, after, register, pollOf, polls, cli, json, count } = await start([a, b, secret, theirs, unready]);
    await prod.install(KINDS.namespacedQueue, { declares: [] });
    await prod.apply(old);
    await after(0);
    expect(await polls()).toBeUndefined();
    prod.patches.length = 0;

    await register('--manage-polls');
    expect(patched(prod).sort()).toEqual(['a', 'b']);
    const intervals = [parseOwnPoll(await pollOf(a)), parseOwnPoll(await pollOf(b))];
    expect(intervals[0]).not.toBe(intervals[1]);
    expect(await polls()).toEqual({
      long: 2,
      granting: 0,
      withdrawing: 0,
      short: ['not-ready', 'secret-reference', 'unsupported', 'user-interval'].map((reason) => ({
        reason,
        objects: 1,
      })),
      afterSeconds: 0,
      readsSavedPerDay: 284,
      assumedIntervals: [{ provider: 'provider-aws-sqs', pollSeconds: 600, because: 'no sync has read its Provider' }],
    });
    expect((await cli('status')).stdout).toContain('The interval of prod/provider-aws-sqs is assumed to be 10m');
    expect((await cli('status')).stdout).toMatch(/prod +2 +4 +0 +0 +284\n[^$]*secret-reference +it reads a Secret/);
    expect((await cli('explain', queueArn('a'))).stdout).toContain(`Covered: yes\n  Poll: long, ${await pollOf(a)}`);
    expect((await json('explain', queueArn('secret'))).targets[0]).toMatchObject({
      cover: { covered: false, reason: 'secret-reference' },
      poll: { state: 'short' },
    });

    await register('--no-manage-polls');
    expect([await pollOf(a), await pollOf(b), await pollOf(theirs)]).toEqual([undefined, undefined, '5m']);
    expect([count('polls.granted'), count('polls.withdrawn')]).toEqual([2, 2]);
    expect(await polls()).toBeUndefined();
  });

  it('waits for polls.after, stands in while the feed is silent, and gives the poll back after polls.withdrawAfter', async () => {
    const orders = queue('orders');
    const { prod, after, register, pollOf, polls, cli, json, invoke, settle, count } = await start([orders], {
      polls: { after: '10m', withdrawAfter: '40m' },
    });
    await register('--manage-polls');
    const { reason, from } = (await json('explain', queueArn('orders'))).targets[0].poll;
    expect([reason, (await polls()).firstAt]).toEqual(['settling', from]);
    for (const command of [['status'], ['explain', queueArn('orders')]])
      expect((await cli(...command)).stdout).toContain(` at ${from.slice(0, 19)}Z (in `);
    await after(11, beat);
    expect((await polls()).firstAt).toBeUndefined();
    expect(await pollOf(orders)).toBeDefined();

    await after(18);
    await invoke('discover', {});
    await settle();
    expect(await pollOf(orders)).toBeDefined();
    expect([patched(prod).length, count('polls.stood-in')]).toEqual([2, 1]);
    expect((await json('explain', queueArn('orders'))).targets[0].poll).toMatchObject({ reason: 'standing-in' });
    expect((await json('status')).standingIn).toMatchObject({
      queued: 1,
      reason: expect.stringContaining(FEED.region),
    });

    await after(23);
    expect(await pollOf(orders)).toBeUndefined();
    await invoke('discover', {});
    await settle();
    expect(count('polls.stood-in')).toBe(1);
    await after(1, beat);
    // The skips so far were interruptions, and the Lease is whole again only after renewals that come on time.
    for (const minutes of [5, 5, 5]) await after(minutes, beat);
    expect(await pollOf(orders)).toBeDefined();
  });

  it("is not needed to stand in under a provider's long flag, which the stack reads from the cluster", async () => {
    const secret = queue('secret', { keySecretRef: { name: 'key', key: 'value' } });
    const { prod, cli, invoke, settle } = await start([queue('orders'), secret]);
    const containers = [{ name: 'package-runtime', args: ['--poll=12h'] }];
    for (const [kind, name, spec] of [
      ['Provider', 'sqs', { package: 'example.com/contrib/provider-aws-sqs:v2.6.0' }],
      ['DeploymentRuntimeConfig', 'default', { deploymentTemplate: { spec: { template: { spec: { containers } } } } }],
    ]) {
      const apiVersion = 'pkg.crossplane.io/v1beta1';
      await prod.install({ apiVersion, kind, plural: `${kind.toLowerCase()}s`, namespaced: false, categories: [] });
      await prod.apply({ apiVersion, kind, metadata: { name }, spec });
    }
    await cli('routes', 'sync');
    await invoke('discover', {});
    await settle();
    expect(patched(prod)).toEqual(['secret']);
    const { stdout } = await cli('explain', queueArn('secret'));
    expect(stdout).toMatch(/long, 12h, by its provider's flag, so kubenudge nudges it[^$]*\(stand-in\)/);
    expect((await cli('status')).stdout).toContain('queued 1 nudge (standing in: a provider has a long flag)');
  });

  it('takes no notice of a moment of not being Synced', async () => {
    const orders = queue('orders');
    const { prod, register, after, pollOf } = await start([orders]);
    await prod.apply(withStatus(orders, { conditions: conditions({ Ready: 'True', Synced: 'False' }) }));
    await register('--manage-polls');
    await after(0);
    expect(await pollOf(orders)).toBeDefined();
  });

  it('gives none without a guard, which `status`, `explain`, `doctor` and the alarm all say', async () => {
    const orders = queue('orders');
    const { prod, guard, register, after, pollOf, polls, cli, json, call, measured } = await start([orders]);
    const check = async () =>
      (await call('doctor.cluster', { cluster: 'prod' })).checks.find(({ stage }) => stage === 'guard');
    await prod.remove(LEASE);
    expect(await check()).toBeUndefined();
    await register('--manage-polls');
    expect([await pollOf(orders), (await polls()).short]).toEqual([undefined, [{ reason: 'no-guard', objects: 1 }]]);
    expect((await cli('status')).stdout).toMatch(/prod +missing +never +never +gone/);
    expect((await cli('explain', queueArn('orders'))).stdout).toContain('guard has not checked in within the hour');
    expect(await check()).toMatchObject({ result: 'failed', fix: expect.stringContaining('--manage-polls') });
    expect([measured('guard.missing')[0], (await json('status')).deadLetters]).toEqual([1, 0]);

    await guard(prod);
    await after(0);
    expect(await pollOf(orders)).toBeDefined();
    const shown = (await json('status')).clusters[0].guard;
    expect(shown).toEqual({ state: 'present', checkedInAt: expect.any(String), renewedAt: expect.any(String) });
    expect(await check()).toMatchObject({ result: 'passed', detail: expect.stringContaining(shown.checkedInAt) });
  });

  it('takes back that of an object whose nudge is refused, which `status`, `explain` and `doctor` all say', async () => {
    const [orders, other] = [queue('orders'), queue('other')];
    const { prod, register, pollOf, cli, call, sync, settle, skip } = await start([orders, other]);
    await register('--manage-polls');
    const isNudge = ({ method, body }) => method === 'PATCH' && JSON.stringify(body).includes('reconcile-requested-at');
    prod.server.intercept((request) => (isNudge(request) ? { status: 403, body: { kind: 'Status' } } : undefined));
    await cli('nudge', queueArn('orders'));
    await settle();
    skip(5);
    // The nudge's retries go on for a day, so what is delayed is not waited for.
    for (let syncs = 0; syncs < 3; syncs++) await sync('prod').then(() => settle());
    expect([await pollOf(orders), await pollOf(other)]).toEqual([undefined, expect.any(String)]);
    const named = 'nudges do not reach Queue.sqs.aws.upbound.io/orders';
    expect((await cli('status')).stdout).toContain(named);
    expect((await cli('explain', queueArn('orders'))).stdout).toContain('are refused or keep failing');
    const { checks } = await call('doctor.cluster', { cluster: 'prod' });
    expect(checks.find(({ stage }) => stage === 'guard')).toMatchObject({
      result: 'failed',
      detail: expect.stringContaining(named),
    });
  });

  it('knows its own value after a restore, and leaves one that a user sets later', async () => {
    const [restored, taken] = [queue('restored'), queue('taken')];
    const { prod, register, after, pollOf } = await start([restored, taken]);
    await register('--manage-polls');
    const backup = annotated(restored, { [POLL_ANNOTATION]: await pollOf(restored) });
    await prod.remove(restored);
    await prod.apply(backup);
    await prod.apply(annotated(taken, { [POLL_ANNOTATION]: '12h' }));
    await after(0);
    await register('--no-manage-polls');
    expect([await pollOf(restored), await pollOf(taken)]).toEqual([undefined, '12h']);
  });

  it('only reports in shadow mode, apart from taking back what it gave', async () => {
    const orders = queue('orders');
    const { prod, register, polls, pollOf } = await start([orders]);
    await register('--manage-polls', '--shadow');
    expect(await polls()).toMatchObject({ long: 0, short: [{ reason: 'shadow', objects: 1 }] });
    expect(patched(prod)).toEqual([]);
    await register('--no-shadow');
    expect(await pollOf(orders)).toBeDefined();
    await register('--shadow');
    expect(await pollOf(orders)).toBeUndefined();
  });

  it('leaves the interval of a paused object until the pause ends', async () => {
    const orders = queue('orders');
    const { register, after, pollOf, cli } = await start([orders], { polls: { after: '0s', withdrawAfter: '10m' } });
    await register('--manage-polls');
    await cli('pause', queueArn('orders'));
    await after(18);
    expect(await pollOf(orders)).toBeDefined();
    await cli('resume', queueArn('orders'));
    await after(0);
    expect(await pollOf(orders)).toBeUndefined();
  });

  it.for([
    { where: 'for other accounts', settings: { accounts: ['444455556666'] }, flags: [] },
    { where: 'beside this one in shadow mode', settings: {}, flags: ['--shadow'] },
  ])('leaves the long polls of a stack that serves the cluster $where', async ({ settings, flags }) => {
    const theirs = annotated(queue('theirs'), { [POLL_ANNOTATION]: '11h0m0s582ns' });
    const { prod, register, after, cli } = await start([], settings);
    await register('--manage-polls', ...flags);
    await prod.apply(theirs);
    await after(11, beat);
    expect((await cli('explain', 'queue/theirs')).stdout).toContain('Poll: long, 11h0m0s582ns');
    await after(18);
    expect(await cli('clusters', 'remove', 'prod', '--yes')).toMatchObject({ code: 0 });
    expect(patched(prod)).toEqual([]);
  });

  it('reads no object and writes nothing more in an idle sync', async () => {
    const { register, sync, calls } = await start(times(5, (n) => queue(`queue-${n}`)));
    async function idleCalls() {
      calls.length = 0;
      await sync('prod');
      return calls.map((call) => JSON.stringify(call));
    }
    const writes = (made) => made.filter((call) => /PutItem|BatchWriteItem|DeleteItem/.test(call)).length;
    const unmanaged = await idleCalls();
    await register('--manage-polls');
    const managed = await idleCalls();
    expect(writes(managed)).toBe(writes(unmanaged));
    expect(managed.filter((call) => call.includes('kind#prod'))).toEqual([]);
  });

  it('works through a worker', async () => {
    const admin = await startAdmin({ settings: { workers: ['factory'], polls: { after: '0s' } } });
    const [factory, orders] = [await admin.context('factory'), queue('orders')];
    await factory.apply(orders);
    await admin.guard(factory);
    await admin.send(...admin.signalsOf(FEED));
    await registerWorker(admin, 'factory', { managePolls: true });
    await startWorker(admin, 'factory', factory.access, { discoverEvery: 100 });
    await nextSync(admin, 'factory');
    const reviewed = (polls) =>
      eventually(async () => {
        await admin.sync('factory');
        expect((await admin.json('status')).clusters[0].polls).toEqual(polls);
      });
    await reviewed(expect.objectContaining({ long: 1 }));
    await registerWorker(admin, 'factory');
    await reviewed(undefined);
    expect(patched(factory)).toEqual(['orders', 'orders']);
    expect((await readClusterSync(admin.table, 'factory')).error).toBeUndefined();
  });
});

describe('pause', () => {
  it('says how many long polls it covers, and the alarm has them measured until it is lifted', async () => {
    const secret = queue('secret', { keySecretRef: { name: 'key', key: 'value' } });
    const { register, after, cli, json, measured } = await start([queue('a'), queue('b'), secret]);
    expect((await cli('pause', '--account', ACCOUNT, '--for', '1ms')).stdout).toContain('covers no long polls');
    await register('--manage-polls');
    expect(await json('pause', queueArn('secret'))).toMatchObject({ longPolls: 0 });
    expect(await json('pause', '--kind', 'SecurityGroup')).toMatchObject({ longPolls: 0 });
    await after(0);
    expect(measured('polls.paused')).toEqual([]);

    expect(await json('pause', queueArn('a'))).toMatchObject({ longPolls: 1 });
    expect(await json('pause', '--kind', 'Queue')).toMatchObject({ longPolls: 2 });
    expect((await cli('pause', '--kind', 'Queue')).stdout).toContain('The pause covers 2 long polls.');
    await after(0);
    expect(measured('polls.paused')).toEqual([2]);
    await cli('resume', '--kind', 'Queue');
    await after(0);
    expect(measured('polls.paused').at(-1)).toBe(1);
  });
});

describe('clusters add, with a new connection', () => {
  const orders = queue('orders');
  const REFUSED = { code: 1, stderr: expect.stringContaining('1 of its objects have a long poll') };

  it('refuses another cluster, also in an import, until the long polls of the old one are taken back', async () => {
    const { register, context, cli, json, pollOf } = await start([orders]);
    await register('--manage-polls');
    // A namesake, even with the same annotation, is another object.
    await (await context('green')).apply(annotated(orders, { [POLL_ANNOTATION]: await pollOf(orders) }));
    expect(await cli('clusters', 'add', 'prod', '--context', 'green')).toMatchObject(REFUSED);
    const file = (await cli('clusters', 'export')).stdout.replace('context: prod', 'context: green');
    const folder = scratchFolder({ 'clusters.yaml': file });
    expect(await cli('clusters', 'import', `${folder}/clusters.yaml`)).toMatchObject(REFUSED);
    expect(await json('clusters', 'list')).toMatchObject([{ connection: { context: 'prod' }, managePolls: true }]);

    await register('--no-manage-polls');
    await register('--context', 'green');
    expect(await pollOf(orders)).toBeUndefined();
  });

  it('takes another way into the same cluster, whose long polls stay and cost no patch', async () => {
    const { prod, register, contexts, polls } = await start([orders]);
    await register('--manage-polls');
    contexts.set('tunnel', prod);
    await register('--context', 'tunnel');
    expect([await polls(), patched(prod)]).toMatchObject([{ long: 1 }, ['orders']]);
  });

  it("takes a worker only on the operator's word, and then takes the long polls back through it", async () => {
    const admin = await start([orders], { workers: ['prod'] });
    const { prod, register, cli, pollOf, sync } = admin;
    await register('--manage-polls');
    expect(await cli('clusters', 'add', 'prod', '--worker')).toMatchObject(REFUSED);
    expect(await cli('clusters', 'add', 'prod', '--worker', '--leave-polls')).toMatchObject({ code: 0 });
    await startWorker(admin, 'prod', prod.access, { discoverEvery: 100 });
    await cli('clusters', 'add', 'prod', '--no-manage-polls');
    await eventually(async () => {
      await sync('prod');
      expect(await pollOf(orders)).toBeUndefined();
    });
  });
});

describe('clusters remove', () => {
  it('takes the long polls back before it removes the cluster', async () => {
    const orders = queue('orders');
    const { register, after, settle, pollOf, cli } = await start([orders]);
    await register('--manage-polls');
    const refused = await cli('clusters', 'remove', 'prod', '--yes');
    expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining('1 of its objects would be left') });
    await settle();
    await after(0);
    expect(await pollOf(orders)).toBeUndefined();
    expect(await cli('clusters', 'remove', 'prod', '--yes')).toMatchObject({ code: 0 });
  });

  it('holds up no other removal of an import, which says what it did and what is left', async () => {
    const { register, cluster, cli, json } = await start([queue('orders')]);
    await register('--manage-polls');
    await cluster('spare', []);
    const folder = scratchFolder({ 'clusters.yaml': 'version: 1\nclusters: []' });
    expect(await cli('clusters', 'import', `${folder}/clusters.yaml`, '--prune')).toMatchObject({
      code: 1,
      stdout: expect.stringMatching(/^- spare.*\n0 added, 0 changed, 1 removed/),
      stderr: expect.stringMatching(/clusters remove.*\n.*prod was not removed/),
    });
    expect(await json('clusters', 'list')).toMatchObject([{ name: 'prod' }]);
  });

  it('leaves them if told to, and makes up for the time between once the cluster is added again', async () => {
    const orders = queue('orders');
    const { prod, register, pollOf, polls, cli } = await start([orders]);
    await register('--manage-polls');
    expect(await cli('clusters', 'remove', 'prod', '--yes', '--leave-polls')).toMatchObject({ code: 0 });
    expect(await pollOf(orders)).toBeDefined();
    await register('--context', 'prod', '--manage-polls');
    expect([await polls(), patched(prod)]).toMatchObject([{ long: 1 }, ['orders', 'orders']]);
  });
});
