import { describe, expect, it } from 'vitest';
import { queueChanged, queueObject, roleArnOf } from '../../../cli/local/sample.ts';
import { collect } from '../../../shared/collections.ts';
import { putCluster } from '../../../shared/table/control.ts';
import { withSyncLease } from '../../../shared/table/lease.ts';
import { PARTITIONS } from '../../../shared/table/partitions.ts';
import { routesFrom } from '../../../shared/table/routes.ts';
import { eventually, patched } from '../../support/pipeline.ts';
import { registerWorker } from '../../support/worker.ts';
import { apps, queueArn, startAdmin } from './support.ts';

const forbidden = { status: 403, body: { message: 'User "kubenudge" cannot list resource "queues"' } };

describe('clusters add', () => {
  it('saves nothing unless the stack gets in, and names the stage that failed', async () => {
    const { context, cli, json } = await startAdmin();
    const { server } = await context('prod');
    const add = () => cli('clusters', 'add', 'prod', '--context', 'prod');

    expect(await cli('clusters', 'add', 'prod', '--context', 'typo')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('credentials check failed'),
    });
    server.intercept(() => ({ status: 401 }));
    expect((await add()).stderr).toContain('identity check failed');
    server.intercept(({ path }) => (path.split('/').length > 4 ? forbidden : undefined));
    expect((await add()).stderr).toContain('rbac check failed');
    expect(await json('clusters', 'list')).toEqual([]);

    server.intercept(({ path }) => (path.includes('/s3.aws.upbound.io/v1beta1/') ? forbidden : undefined));
    expect(await add()).toMatchObject({ code: 0, stderr: expect.stringMatching(/warning: may not .* Bucket/) });
  });

  it('changes only the settings that are given, even while the cluster is down', async () => {
    const { context, cli, json } = await startAdmin();
    const cluster = await context('prod');
    const [first, second] = ['crossplane', 'ack'].map(roleArnOf);
    const add = async (...flags) => (await json('clusters', 'add', 'Prod', ...flags)).cluster;

    const added = await add('--context', 'prod', '--shadow', '--controller-role', first, '--controller-role', second);
    expect(await add('--context', 'prod')).toMatchObject({ shadow: true, controllerRoles: [first, second] });
    await cluster.close();
    expect(await add('--no-shadow')).toMatchObject({
      shadow: false,
      controllerRoles: [first, second],
      connection: added.connection,
      addedAt: added.addedAt,
    });
    expect((await cli('clusters', 'add', 'prod', '--controller-role', first)).stderr).toContain(
      `${second} is no longer`,
    );
    const accounts = ['a@shop.iam.gserviceaccount.com', 'b@shop.iam.gserviceaccount.com'];
    const listed = [`${first},with-a-comma`, ...accounts];
    expect(await add('--controller-role', listed.join(','))).toMatchObject({ controllerRoles: listed });
    expect(await add('--no-controller-role')).toMatchObject({ controllerRoles: [] });
  });

  it('refuses a new cluster with no way in, two ways in, a worker with no queues, and a role without EKS', async () => {
    const { cli } = await startAdmin();
    for (const [flags, message] of [
      [[], 'needs one of --eks'],
      [['--worker', '--secret', 'x'], 'cannot be used with'],
      [['--worker'], 'add it to `workers`'],
      [['--secret', 'x', '--role-arn', roleArnOf('x')], '--role-arn is for'],
      [['--eks', 'prod'], 'expected the ARN of an EKS cluster'],
    ]) {
      const result = await cli('clusters', 'add', 'prod', ...flags);
      expect(result).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
    }
  });

  it("keeps an EKS cluster's role when its ARN is given again", async () => {
    const { cli, table, calls } = await startAdmin();
    const [arn, roleArn] = ['arn:aws:eks:us-east-1:123456789012:cluster/prod', roleArnOf('kubenudge-cluster-prod')];
    const connection = { type: 'eks', arn, roleArn };
    await putCluster(table, { name: 'prod', connection, controllerRoles: [], shadow: true, addedBy: 'x', addedAt: 0 });

    expect((await cli('clusters', 'add', 'prod', '--eks', arn)).stderr).toContain(`sts:AssumeRole of ${roleArn}`);
    expect((await cli('clusters', 'add', 'prod', '--no-role-arn')).stderr).toContain(`eks:DescribeCluster of ${arn}`);
    expect(calls.filter(({ service }) => service === 'sts')).toHaveLength(1);
  });

  it('a name that is moved to another cluster gets its routes, and no nudge', async () => {
    const { cluster, context, cli, json, settle } = await startAdmin();
    await cluster('prod', [queueObject('old')]);
    const green = await context('green');
    await green.apply(queueObject('new'));
    await cli('clusters', 'add', 'prod', '--context', 'green');
    await cli('routes', 'sync');
    await settle();
    expect((await json('routes', 'list')).map(({ key }) => key)).toEqual(['aws:sqs:new']);
    expect(patched(green)).toEqual([]);
  });

  it('a cluster that no longer has a worker is swept, since nobody reads what is left in its inbox', async () => {
    const admin = await startAdmin({ settings: { workers: ['edge'] } });
    const edge = await admin.cluster('edge', [queueObject('orders')]);
    const [{ connection }] = await admin.json('clusters', 'list');
    await registerWorker(admin, 'edge');
    await admin.call('clusters.add', { name: 'edge', connection });
    await admin.invoke('discover', {});
    await eventually(() => expect(patched(edge)).toEqual(['orders']));
  });

  it('a worker cluster is registered and asked to sync through its queue', async () => {
    const { cli, depth } = await startAdmin({ settings: { workers: ['edge'] } });
    expect(await cli('clusters', 'add', 'edge', '--worker')).toMatchObject({ code: 0 });
    expect(await cli('routes', 'sync', '--timeout', '0s')).toMatchObject({
      code: 1,
      stdout: expect.stringContaining('running'),
    });
    expect((await depth('w-edge')).ready).toBe(2);
    expect((await cli('routes', 'add', queueArn('orders'), 'kustomization/apps')).stderr).toContain('runs a worker');
  });
});

describe('clusters remove', () => {
  it("clears all that the table holds of the cluster, and nothing of another's", async () => {
    const { cluster, cli, json, send, table } = await startAdmin();
    await cluster('prod', [queueObject('orders'), apps]);
    await cluster('standby', [queueObject('orders')]);
    await cli('routes', 'add', queueArn('orders'), 'kustomization/apps', '-n', 'flux-system');
    await cli('pause', '--cluster', 'prod');
    await send(queueChanged('orders'));
    await eventually(async () => expect((await json('status')).clusters[0].parked).toBe(2));

    expect(await cli('clusters', 'remove', 'prod')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('--yes'),
    });
    expect(await cli('clusters', 'remove', 'prod', '--yes')).toMatchObject({ code: 0 });
    expect((await routesFrom(table, 'aws:sqs:orders')).map(({ target }) => target.cluster)).toEqual(['standby']);
    const { manual, parked, sync, inventory } = PARTITIONS;
    for (const partition of [
      manual('prod'),
      parked('prod'),
      sync('prod'),
      inventory('prod', 'Queue.sqs.aws.upbound.io'),
    ])
      expect(await collect(table.query(partition))).toEqual([]);
    expect((await json('status')).pauses).toEqual([]);
    expect(await cli('clusters', 'remove', 'prod', '--yes')).toMatchObject({ code: 2 });
  });

  /** Removal that gets as far as forgetting the cluster, because a sync holds the lease until time is up. */
  async function interruptedRemoval() {
    const admin = await startAdmin({ timeouts: { admin: 9 } });
    const prod = await admin.cluster('prod', [queueObject('orders')]);
    await withSyncLease({ table: admin.table, clock: admin.runtime.clock }, 'prod', Date.now() + 60_000, async () => {
      expect(await admin.call('clusters.remove', { name: 'prod' })).toEqual({ more: true });
    });
    expect(await routesFrom(admin.table, 'aws:sqs:orders')).toHaveLength(1);
    return { ...admin, prod };
  }

  it('finishes when run again after an interruption', async () => {
    const { cli, table } = await interruptedRemoval();
    expect(await cli('clusters', 'remove', 'prod', '--yes')).toMatchObject({ code: 0 });
    expect(await routesFrom(table, 'aws:sqs:orders')).toEqual([]);
  });

  it('a cluster that is added again after an interruption gets no catch-up nudge', async () => {
    const { cli, json, settle, prod } = await interruptedRemoval();
    await prod.apply(queueObject('made-meanwhile'));
    expect(await cli('clusters', 'add', 'prod', '--context', 'prod')).toMatchObject({ code: 0 });
    await cli('routes', 'sync');
    await settle();
    expect(await json('routes', 'list')).toHaveLength(2);
    expect(patched(prod)).toEqual([]);
  });
});

describe('routes sync', () => {
  it('waits for a sync that began after it asked, though an earlier one was in the way', async () => {
    const { cluster, call, table, runtime, functions } = await startAdmin();
    await (await cluster('prod')).apply(queueObject('orders'));
    const since = await withSyncLease({ table, clock: runtime.clock }, 'prod', Date.now() + 60_000, async () => {
      const started = await call('sync.start', { cluster: 'prod' });
      await functions.idle();
      return started.since;
    });
    expect(await call('sync.progress', { cluster: 'prod', since, askAgain: true })).toMatchObject({ state: 'running' });
    await functions.idle();
    expect(await call('sync.progress', { cluster: 'prod', since })).toMatchObject({ state: 'synced', routes: 1 });
  });

  it('fails, naming the kind or the cause, when a kind or the cluster cannot be read', async () => {
    const { cluster, cli } = await startAdmin();
    const prod = await cluster('prod');
    prod.server.intercept(({ path }) => (path.endsWith('/buckets') ? forbidden : undefined));
    expect(await cli('routes', 'sync')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('Bucket.s3.aws.upbound.io: forbidden'),
    });
    expect((await cli('status')).stdout).toMatch(/prod +Bucket\.s3\.aws\.upbound\.io +forbidden/);
    await prod.close();
    expect(await cli('routes', 'sync')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('prod: unreachable'),
    });
  });
});
