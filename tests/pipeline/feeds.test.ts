import { describe, expect, it } from 'vitest';
import { apiCall, queueChanged, recordObject } from '../../cli/local/sample.ts';
import { MINUTE, systemClock } from '../../shared/clock.ts';
import { collect } from '../../shared/collections.ts';
import { POLL_ANNOTATION } from '../../shared/controllers/poll-interval.ts';
import { sweepPages } from '../../shared/feeds/sweep.ts';
import { putEntries } from '../../shared/table/inventory.ts';
import { toItem } from '../../shared/table/items.ts';
import { putManualRoutes } from '../../shared/table/manual.ts';
import { PARTITIONS } from '../../shared/table/partitions.ts';
import { putSignal } from '../../shared/table/signals.ts';
import { readSweeps } from '../../shared/table/sweeps.ts';
import { putKindSync, readKindSyncs, unsynced } from '../../shared/table/syncs.ts';
import { canaryEvent } from '../fixtures/events/builders.ts';
import { gridEvent } from '../support/azure.ts';
import { KINDS, objectOfKind, targetOfKind } from '../support/kinds.ts';
import { ackQueue, annotated, conditions, role, times, withMetadata } from '../support/objects.ts';
import { eventually, patched } from '../support/pipeline.ts';
import { nextSync, registerWorker, startWorker } from '../support/worker.ts';
import { ACCOUNT, apps, queueArn, queueIn, startAdmin } from './admin/support.ts';

const OTHER = '444455556666';
const REGION = 'us-east-1';
/** These stand for a feed's signals among the events that `after` sends. By default only the latest arrive. */
const beat =
  (account, span = 0) =>
  (stack) =>
    stack.signalsOf({ account, region: REGION }, span * MINUTE);
const withoutTrail = (account, span) => (stack) =>
  beat(account, span)(stack).filter(({ source }) => source === 'aws.events');

/** A stack whose clock a test moves on. */
async function start(objects, options = {}) {
  let ahead = 0;
  const clock = { ...systemClock, now: () => Date.now() + ahead };
  const admin = await startAdmin({ clock, ...options });
  const cluster = await admin.cluster('prod', objects);
  const addRoute = async (...args) => expect(await admin.cli('routes', 'add', ...args)).toMatchObject({ code: 0 });
  async function tick() {
    await admin.invoke('discover', {});
    await admin.settle();
  }
  /** Lets some minutes pass, and then has these events arrive and the schedule run. */
  async function after(minutes, ...events) {
    ahead += minutes * MINUTE;
    if (events.length > 0)
      await admin.send(...events.flatMap((each) => (typeof each === 'function' ? each(admin) : each)));
    await admin.settle();
    await tick();
  }
  const feeds = async () =>
    (await admin.json('status')).feeds.map((each) => `${each.account}/${each.region} ${each.state} ${each.routes}`);
  const check = async (stage) => (await admin.call('doctor.stack', {})).checks.find((each) => each.stage === stage);
  const sweepsStarted = () => admin.logs.filter(({ message }) => message === 'sweep started');
  return { ...admin, prod: cluster, addRoute, after, feeds, check, sweepsStarted };
}

describe('feeds', () => {
  it('show the routes that depend on them, and `doctor` fails on one that was never heard', async () => {
    const objects = [queueIn(ACCOUNT, 'orders'), role('deployer'), queueIn(OTHER, 'a'), queueIn(OTHER, 'b'), apps];
    const { prod, cli, addRoute, after, feeds, check, measured, sync, sweepsStarted } = await start(objects);
    await addRoute(queueArn('config', OTHER), 'kustomization/apps', '-n', 'flux-system');
    await after(18, beat(ACCOUNT));
    expect(await feeds()).toEqual([`${OTHER}/${REGION} unheard 3`, `${ACCOUNT}/${REGION} live 2`]);
    expect(await check('feeds')).toMatchObject({
      result: 'failed',
      detail: `3 routes depend on ${OTHER}/${REGION}, which has never been heard`,
    });
    expect([measured('feeds.unheard-routes'), measured('feeds.silent-routes')]).toEqual([[3], [0]]);
    expect((await cli('status')).stdout).toMatch(new RegExp(`${OTHER} +${REGION} +unheard +3 +never +never`));

    await prod.apply(queueIn(ACCOUNT, 'b'));
    await sync('prod');
    await after(1, beat(OTHER));
    expect(await feeds()).toEqual([`${ACCOUNT}/${REGION} live 3`, `${OTHER}/${REGION} live 2`]);
    expect(await check('feeds')).toMatchObject({ result: 'passed' });
    expect(sweepsStarted()).toEqual([]);
  });

  it('have their routes and their state after an upgrade, which starts no sweep', async () => {
    const { table, feeds, after, prod } = await start([queueIn(ACCOUNT, 'orders'), queueIn(OTHER, 'a')]);
    for (const sync of await readKindSyncs(table, 'prod'))
      await putKindSync(table, { ...sync, routesByFeed: undefined });
    const key = { pk: PARTITIONS.heartbeats, sk: `${ACCOUNT}/${REGION}` };
    await table.put(toItem(key, { account: ACCOUNT, region: REGION, at: Date.now() - 4 * MINUTE }));
    expect(await feeds()).toEqual([`${ACCOUNT}/${REGION} unproven 1`, `${OTHER}/${REGION} unheard 1`]);
    const expected = [`${OTHER}/${REGION} unheard 1`, `${ACCOUNT}/${REGION} live 1`];
    await after(1, beat(ACCOUNT));
    expect([await feeds(), patched(prod)]).toEqual([expected, []]);
    await prod.apply(objectOfKind(KINDS.queue, 'not-created-yet'));
    await after(1);
    const counted = (await readKindSyncs(table, 'prod')).filter(({ routes }) => routes > 0);
    expect(counted).toMatchObject([{ routesByFeed: { [key.sk]: 1 } }]);
  });

  it('a stopped canary shows as no-calls within 20 minutes, and its return starts a sweep of that feed', async () => {
    const { prod, after, feeds, check, measured } = await start([queueIn(ACCOUNT, 'ours'), queueIn(OTHER, 'theirs')]);
    await after(0, beat(ACCOUNT), beat(OTHER));
    await after(10, beat(ACCOUNT, 10), withoutTrail(OTHER, 10));
    await after(8, beat(ACCOUNT, 8), withoutTrail(OTHER, 8));
    expect(await feeds()).toEqual([`${OTHER}/${REGION} no-calls 1`, `${ACCOUNT}/${REGION} live 1`]);
    expect([(await check('canaries')).result, (await check('feeds')).result]).toEqual(['failed', 'failed']);
    expect([measured('feeds.silent-routes'), patched(prod)]).toEqual([[0, 0, 1], []]);

    await after(1, beat(OTHER));
    expect(patched(prod)).toEqual(['theirs']);
    expect(await check('canaries')).toMatchObject({ result: 'passed' });
  });

  it('without a trail give no long poll, raise an alarm and fail `doctor`, until `POST /feeds` proves them', async () => {
    const orders = objectOfKind(KINDS.queue, 'orders', {
      spec: { forProvider: { region: REGION } },
      status: { atProvider: { arn: queueArn('orders') }, conditions: conditions({ Ready: 'True', Synced: 'True' }) },
    });
    const { url, table, prod, guard, register, after, feeds, cli, json, measured } = await start([orders], {
      settings: { polls: { after: '0s' } },
    });
    await guard(prod);
    await register('prod', { managePolls: true });
    const pollOf = async () => (await prod.find(orders)).metadata.annotations?.[POLL_ANNOTATION];
    // Its first canary is overdue.
    await putSignal(table, 'heartbeat', {
      account: ACCOUNT,
      region: REGION,
      at: Date.now(),
      firstAt: Date.now() - 18 * MINUTE,
    });
    await after(0, withoutTrail(ACCOUNT));
    expect([await feeds(), await pollOf()]).toEqual([[`${ACCOUNT}/${REGION} unproven 1`], undefined]);
    expect(measured('feeds.unproven-routes')).toEqual([1]);
    expect((await json('explain', queueArn('orders'))).targets[0].poll).toMatchObject({ reason: 'feed-unproven' });
    expect((await json('report')).feeds).toMatchObject([{ state: 'unproven' }]);
    expect(await cli('doctor')).toMatchObject({ code: 1, stdout: expect.stringContaining('is unproven') });

    expect((await fetch(`${url}/feeds/${ACCOUNT}/${REGION}`, { method: 'POST' })).status).toBe(202);
    await after(0);
    expect([await feeds(), measured('feeds.unproven-routes')]).toEqual([[`${ACCOUNT}/${REGION} live 1`], [1, 0]]);
    await eventually(async () => expect(await pollOf()).toBeDefined());
  });

  it('`status` and `doctor` name the rule that is off, and a member whose template is old', async () => {
    const { after, cli, check } = await start([queueIn(ACCOUNT, 'ours'), queueIn(OTHER, 'theirs')]);
    const lacking = (stack) => beat(ACCOUNT)(stack).filter(({ id }) => !id.includes('calls-2'));
    const oldCanary = canaryEvent(OTHER, REGION, {}, { eventTime: new Date().toISOString() });
    await after(0, lacking, withoutTrail(OTHER), oldCanary);
    expect((await cli('status')).stdout).toMatch(/unproven.*none through calls-2.*\n.*unproven.*of other rules/);
    expect(await check('feeds')).toMatchObject({
      result: 'failed',
      detail: expect.stringMatching(/never sent a canary through calls-2; .*may be older or narrower/),
    });
  });

  it('`POST /feeds` refuses a path that names no AWS feed, and queues nothing', async () => {
    const { url, settle, count } = await startAdmin();
    const statusOf = async (path, method = 'POST') => (await fetch(`${url}/feeds/${path}`, { method })).status;
    const paths = [
      `1234/${REGION}`,
      `${ACCOUNT}/europe`,
      `${ACCOUNT}/global`,
      `${ACCOUNT}/`,
      ACCOUNT,
      `${ACCOUNT}/a/b`,
    ];
    expect(await Promise.all(paths.map((path) => statusOf(path)))).toEqual([400, 400, 400, 400, 404, 404]);
    expect(await statusOf(`${ACCOUNT}/${REGION}`, 'GET')).toBe(405);
    await settle();
    expect(count('event.heartbeat')).toBe(0);
  });

  it('an Azure subscription is live on any event, and its events do not each cost a write', async () => {
    const { send, settle, calls, json } = await startAdmin();
    await send(...times(30, (n) => ({ ...gridEvent(`identity-${n}`), eventTime: new Date().toISOString() })));
    await settle();
    expect(calls.filter((call) => call.function === 'route' && call.command === 'PutItemCommand')).toHaveLength(1);
    expect(await json('status')).toMatchObject({ feeds: [{ region: 'global', state: 'live' }], heartbeats: [] });
  });
});

describe('an automatic sweep', () => {
  it("makes up for a gap in the hub's own running, once for all feeds", async () => {
    const { prod, after, sweepsStarted, json } = await start([queueIn(ACCOUNT, 'a'), queueIn(OTHER, 'b')]);
    await after(0, beat(ACCOUNT), beat(OTHER));
    await after(120, beat(ACCOUNT));
    await after(4, beat(OTHER));
    await after(4);
    await after(8);
    expect([sweepsStarted().length, patched(prod).sort()]).toEqual([1, ['a', 'b']]);
    expect((await json('status')).feeds).toMatchObject([{ gaps: 1 }, { gaps: 1 }]);
  });

  it('follows a write that was too large to report, for that service and at most hourly', async () => {
    const { prod, after, calls } = await start([queueIn(ACCOUNT, 'orders'), recordObject('www', 'Z1', 'www.test')]);
    const large = () => apiCall('route53', 'ChangeResourceRecordSets', null);
    await after(0, apiCall('sqs', 'SetQueueAttributes', null), queueChanged('unrouted'));
    expect(calls.filter((call) => call.function === 'route' && call.command === 'PutItemCommand')).toEqual([]);
    await after(0, large());
    expect(patched(prod)).toEqual(['www']);
    for (let minutes = 14; minutes < 60; minutes += 14) await after(14, ...(minutes < 30 ? [large()] : []));
    expect(patched(prod)).toEqual(['www']);
    await after(5);
    expect(patched(prod)).toEqual(['www', 'www']);
  });
});

describe('kubenudge sweep', () => {
  it('counts each target that fits once, and a dry run nudges none', async () => {
    const objects = [
      queueIn(ACCOUNT, 'orders'),
      queueIn(OTHER, 'theirs'),
      annotated(queueIn(ACCOUNT, 'ignored'), { 'kubenudge.io/ignore': 'true' }),
      objectOfKind(KINDS.queue, 'not-created-yet'),
      withMetadata(ackQueue('jobs'), { namespace: 'shop' }),
      recordObject('www', 'Z1', 'www.test'),
      apps,
    ];
    const { prod, cli, addRoute, json, cluster, table, settle } = await start(objects);
    await cluster('test', [queueIn(ACCOUNT, 'copy')]);
    for (const name of ['a', 'b'])
      await addRoute(queueArn(name), 'kustomization/apps', '-n', 'flux-system', '--cluster', 'prod');
    await addRoute(queueArn('c'), 'Queue.sqs.aws.upbound.io/orders', '--cluster', 'prod');
    for (const [flags, targets] of [
      [[], 6],
      [['--cluster', 'test'], 1],
      // The record's account is unknown, so it may be this one.
      [['--account', OTHER], 2],
      [['--account', '6f1c2a9e-0b7d-4c35-9a41-52d8e7b3c0aa'], 0],
      [['--kind', 'queue'], 4],
      [['--kind', '*.route53.aws.upbound.io'], 1],
      [['--namespace', ' Shop'], 1],
      [['--namespace', 'flux-system', '--kind', 'Queue'], 0],
    ])
      expect(await json('sweep', '--dry-run', ...flags), flags.join(' ')).toEqual({
        targets,
        estimatedSeconds: expect.any(Number),
      });
    expect([await readSweeps(table), patched(prod)]).toEqual([[], []]);
    for (const flags of [
      ['--cluster', 'nowhere'],
      ['--account', '12'],
    ])
      expect(await cli('sweep', ...flags)).toMatchObject({ code: 2 });

    expect(await json('sweep', '--cluster', 'prod')).toMatchObject({
      targets: 5,
      id: expect.stringMatching(/^sweep-/),
    });
    await settle();
    expect(patched(prod).sort()).toEqual(['apps', 'jobs', 'orders', 'theirs', 'www']);
    expect(await readSweeps(table)).toEqual([]);
  });

  it('says how long the budgets will take', async () => {
    const settings = { budgets: { enabled: true, service: { nudges: 5, per: '10s' } } };
    const { cli, json } = await start(
      times(20, (n) => queueIn(ACCOUNT, `queue-${n}`)),
      { settings },
    );
    expect(await json('sweep', '--dry-run')).toEqual({ targets: 20, estimatedSeconds: 40 });
    expect((await cli('sweep', '--dry-run')).stdout).toContain('would nudge 20 targets, which takes about 40 seconds');
  });

  it('goes on from any stored cursor, and meets each target once', async () => {
    const { table } = await startAdmin();
    const targetOf = (kind, name) => ({ ...targetOfKind(kind, name), cluster: 'prod' });
    const entries = times(600, (n) => ({ target: targetOf(KINDS.queue, `q${n}`), keys: [{ key: `aws:sqs:q${n}` }] }));
    await putEntries(table, entries);
    await putKindSync(table, unsynced('prod', KINDS.queue));
    // Three routes for each target, so that one target's routes lie on both sides of a page's end.
    const manual = times(510, (n) => ({
      key: `aws:sqs:m${n}`,
      target: targetOf(KINDS.kustomization, `k${Math.floor(n / 3)}`),
      origin: 'manual',
    }));
    await putManualRoutes(table, manual);
    const pagesFrom = (cursor?) => collect(sweepPages({ table, region: REGION }, 'prod', {}, cursor));
    const namesIn = (pages) => pages.flatMap(({ targets }) => targets.map(({ target }) => target.name));

    const pages = await pagesFrom();
    expect([pages.length, namesIn(pages).length, new Set(namesIn(pages)).size]).toEqual([4, 770, 770]);
    for (const [index, { cursor }] of pages.entries()) {
      const names = [...namesIn(pages.slice(0, index + 1)), ...namesIn(await pagesFrom(cursor))];
      expect(new Set(names).size).toBe(770);
      expect(names.length).toBeLessThanOrEqual(771);
    }
  });

  it('reaches a cluster that has a worker', async () => {
    const admin = await startAdmin({ settings: { workers: ['edge'] } });
    const edge = await admin.context('edge');
    await edge.apply(queueIn(ACCOUNT, 'orders'));
    await registerWorker(admin, 'edge');
    await startWorker(admin, 'edge', edge.access);
    await nextSync(admin, 'edge');
    expect(await admin.json('status')).toMatchObject({ feeds: [{ account: ACCOUNT, routes: 1 }] });
    await admin.cli('sweep');
    await eventually(() => expect(patched(edge)).toEqual(['orders']));
  });
});
