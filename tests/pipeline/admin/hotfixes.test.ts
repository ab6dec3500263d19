import { describe, expect, it } from 'vitest';
import { apiCall, instanceObject, instanceTagged, queueChanged, queueObject } from '../../../cli/local/sample.ts';
import { HOUR, systemClock } from '../../../shared/clock.ts';
import { KINDS, objectOfKind } from '../../support/kinds.ts';
import { ackQueue, withMetadata } from '../../support/objects.ts';
import { eventually, patched } from '../../support/pipeline.ts';
import { ACCOUNT, apps, queueArn, startAdmin } from './support.ts';

const INSTANCE = 'i-0123456789abcdef0';
const OTHER_ACCOUNT = '210987654321';
const ORDERS = 'prod/Queue.sqs.aws.upbound.io/orders';

async function withObjects(options = {}) {
  const admin = await startAdmin(options);
  const mail = withMetadata(ackQueue('mail'), { namespace: 'shop' });
  const objects = [queueObject('orders'), queueObject('jobs'), instanceObject('web', INSTANCE), mail, apps];
  const prod = await admin.cluster('prod', objects);
  async function changeAll() {
    await admin.send(...['orders', 'jobs', 'mail'].map((name) => queueChanged(name)), instanceTagged(INSTANCE));
    await admin.settle();
  }
  return { ...admin, prod, changeAll, nudged: () => [...new Set(patched(prod))].sort() };
}

describe('pause RESOURCE', () => {
  it('parks that resource alone, in every cluster, and any of its names lifts it', async () => {
    const { cluster, cli, json, changeAll, nudged } = await withObjects();
    const standby = await cluster('standby', [queueObject('orders')]);
    expect((await cli('pause', queueArn('orders'), '--reason', 'hotfix')).code).toBe(0);
    await changeAll();
    expect([nudged(), patched(standby)]).toEqual([['jobs', 'mail', 'web'], []]);
    expect((await json('explain', ORDERS)).targets[0].notes).toEqual([expect.stringMatching(/^paused by .*: hotfix$/)]);

    expect(await json('resume', 'queue/orders', '--cluster', 'prod')).toMatchObject({
      lifted: true,
      released: 1,
      pauses: [{ scope: { cluster: 'standby', name: 'orders' } }],
    });
    await eventually(() => expect(nudged()).toContain('orders'));
    expect(await json('resume', 'orders', '--discard')).toMatchObject({ discarded: 1, released: 0, pauses: [] });
  });

  it('says that the controller still polls, and prints what stops it', async () => {
    const { cli } = await withObjects();
    expect((await cli('pause', 'orders')).stdout).toMatch(
      /still polls.*\n {2}in prod: kubectl annotate queue.sqs.aws.upbound.io\/orders --overwrite crossplane.io\/paused=true/,
    );
    expect((await cli('pause', 'kustomization/apps', '-n', 'flux-system')).stdout).toContain(
      `/apps -n flux-system --type=merge -p '{"spec":{"suspend":true}}'`,
    );
    expect((await cli('pause', 'mail')).stdout).toContain('no switch is known');
    expect((await cli('pause')).stdout).toContain('crossplane.io/paused=true');
  });

  it('can be lifted after its object is gone', async () => {
    const { prod, cli, json, sync } = await withObjects();
    await cli('pause', 'orders');
    await prod.remove({ ...KINDS.queue, name: 'orders' });
    await sync('prod');
    expect((await cli('resume', queueArn('orders'))).stderr).toContain(`kubenudge resume ${ORDERS}`);
    expect(await json('resume', ORDERS)).toMatchObject({ lifted: true, pauses: [] });
  });
});

it('--namespace parks the objects of that namespace alone', async () => {
  const { cli, changeAll, nudged } = await withObjects();
  await cli('pause', '-n', 'Shop');
  await changeAll();
  expect(nudged()).toEqual(['jobs', 'orders', 'web']);
  await cli('resume', '--namespace', 'shop');
  await eventually(() => expect(nudged()).toContain('mail'));
});

it('--except-kind rolls out one kind, and pausing again widens the roll-out', async () => {
  const { cli, json, changeAll, nudged } = await withObjects();
  await cli('pause', '--cluster', 'prod', '--except-kind', 'Instance');
  await changeAll();
  expect(nudged()).toEqual(['web']);

  const { stderr } = await cli('pause', '--cluster', 'prod', '--except-kind', 'Instance, *.services.k8s.aws');
  expect(stderr).toContain('replaces the pause of cluster prod except Instance');
  await eventually(() => expect(nudged()).toEqual(['mail', 'web']));
  expect(await json('resume', '--cluster', 'prod')).toMatchObject({ released: 2, pauses: [] });
});

describe('--for', () => {
  function movableClock() {
    let ahead = 0;
    return { ...systemClock, now: () => Date.now() + ahead, skip: (time: number) => (ahead += time) };
  }

  it.each([[['orders']], [['--kind', 'Queue.sqs.aws.upbound.io']]])(
    'ends the pause of %j by itself, and the next sync releases what it parked',
    async (scope) => {
      const clock = movableClock();
      const { cli, json, sync, settle, changeAll, nudged } = await withObjects({ clock });
      await cli('pause', ...scope, '--for', '4h');
      await changeAll();
      clock.skip(3.9 * HOUR);
      await sync('prod');
      await settle();
      expect(nudged()).not.toContain('orders');
      expect((await json('status')).pauses).toMatchObject([{ until: expect.any(String) }]);

      clock.skip(0.1 * HOUR);
      await sync('prod');
      await eventually(() => expect(nudged()).toContain('orders'));
      expect((await json('status')).pauses).toEqual([]);
    },
  );

  it('does not outlive a later pause of the same scope that has no end', async () => {
    const { cli, json } = await withObjects();
    await cli('pause', '--for', '1m', '--reason', 'upgrade');
    expect((await cli('pause')).stderr).toContain('which was to end at');
    const [pause] = (await json('status')).pauses;
    expect([pause.reason, pause.until]).toEqual(['upgrade', undefined]);
  });
});

it('a pause that cannot be what was meant is refused', async () => {
  const { cli, json } = await withObjects({ settings: { accounts: [ACCOUNT] } });
  for (const [flags, code, message] of [
    [['--account', OTHER_ACCOUNT], 2, 'not among the accounts of this stack'],
    [['-n', 'shpo'], 2, 'no known object is in the namespace shpo'],
    [['--except-kind', 'queues'], 2, 'Did you mean'],
    [['--for', '4'], 2, 'Expected a duration'],
    [['--for', '0s'], 2, 'Expected more than'],
    [['--for', '99999999999d'], 2, '--for is not valid'],
    [['orders', '--kind', 'Queue'], 2, 'not by --account or --kind'],
    [[''], 2, 'the resource is not valid'],
    [[queueArn('typo')], 1, 'has no target to pause'],
  ])
    expect(await cli('pause', ...flags), String(flags)).toMatchObject({
      code,
      stderr: expect.stringContaining(message),
    });
  expect((await json('status')).pauses).toEqual([]);
});

it('explain says truly what the pause of an account does to a bucket whose account is unknown', async () => {
  const { cluster, cli, json, send, settle } = await startAdmin();
  const metadata = { annotations: { 'crossplane.io/external-name': 'assets' } };
  const status = { atProvider: { id: 'assets', arn: 'arn:aws:s3:::assets' } };
  const prod = await cluster('prod', [objectOfKind(KINDS.bucket, 'assets', { metadata, status })]);
  await cli('pause', '--account', OTHER_ACCOUNT, '--reason', 'audit');
  await send(apiCall('s3', 'PutBucketTagging', { bucketName: 'assets' }));
  await settle();
  await cli('nudge', 'assets');
  await settle();
  expect(patched(prod)).toEqual(['assets']);
  expect((await json('explain', 'assets')).targets).toMatchObject([
    {
      notes: [expect.stringContaining(`parks only its events from ${OTHER_ACCOUNT}, and nudges that no event caused`)],
      events: [{ nudge: { outcome: 'unconfirmable', reason: expect.stringContaining('sent') } }],
      nudges: [{ purpose: 'manual', outcome: 'parked' }],
    },
  ]);
});

it("doctor's advice lifts each pause", async () => {
  const { cli, json, url } = await withObjects();
  await cli('pause', '--cluster', 'prod', '--kind', '*.ec2.aws.upbound.io');
  await cli('pause', 'orders');
  const { fix } = (await json('doctor')).find(({ stage }) => stage === 'clusters');
  const commands = [...fix.matchAll(/`kubenudge (.*?)`/g)].map(([, command]) => command);
  expect(commands).toEqual([
    `resume --cluster prod --kind '*.ec2.aws.upbound.io' --endpoint ${url}`,
    `resume ${ORDERS} --endpoint ${url}`,
  ]);
  for (const command of commands) await cli(...command.replaceAll("'", '').split(' '));
  expect((await json('status')).pauses).toEqual([]);
});
