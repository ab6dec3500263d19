import { expect, it } from 'vitest';
import { localFunctionName } from '../../../cli/local/functions.ts';
import { OPERATIONS } from '../../../shared/admin/operations.ts';
import { VERSION } from '../../../shared/admin/protocol.ts';
import { positionAt, startOf } from '../../../shared/table/journal.ts';
import { KINDS, targetOfKind } from '../../support/kinds.ts';
import { ACCOUNT, apps, queueArn, queueIn, startAdmin } from './support.ts';

const now = Date.now();
const since = now - 60_000;
const position = positionAt(now, 'a change');
const resource = queueArn('orders');
const { cluster, apiVersion, kind, plural } = targetOfKind(KINDS.kustomization, 'apps');
const target = { cluster, apiVersion, kind, plural, namespace: 'flux-system', name: 'apps' };
const place = { account: ACCOUNT, region: 'us-east-1' };
const added = { addedBy: 'someone', addedAt: '2031-04-05T06:07:08.000Z' };
const route = { key: 'aws:s3:logs', ...place, target, origin: 'manual', ...added };
const scope = { cluster, account: ACCOUNT, kind: 'Queue', namespace: 'flux-system' };
const selector = { resource, cluster, namespace: 'shop' };
const role = `arn:aws:iam::${ACCOUNT}:role/crossplane`;
const longRegion = `eu-${'w'.repeat(1100)}-1`;
const longProject = `${'a'.repeat(1100)}.com:shop-prod`;

/** A sound request for each operation that makes a key, an item or a place to read from out of what it is given. */
const REQUESTS = [
  ['routes.list', { cursor: { cluster, section: '~manual', after: 'a' } }],
  ['routes.list', { cursor: { cluster, section: 'Queue.sqs.aws.upbound.io', after: 'a' } }],
  ['routes.get', { ...selector, after: 'a' }],
  ['routes.add', { resource, target: 'kustomization/apps', cluster, namespace: 'flux-system' }],
  ['routes.resolve', { entries: [{ resource, ...place, ...target, ...added }] }],
  ['routes.write', { put: [route], remove: [route] }],
  ['sync.progress', { cluster, since }],
  ['explain', selector],
  ['changes', { within: 60_000, by: 'someone', cursor: { since, after: position, writes: [['a', now]] } }],
  ['report.begin', { within: 60_000 }],
  ['report.tally', { since, cursor: { tallied: startOf(since), after: position } }],
  ['report.tally', { since }],
  ['report.feeds', { since, after: 'a' }],
  ['report.reads', { since, cluster, after: `census#Queue#${startOf(now)}` }],
  ['report.reads', { since, cluster, after: `woken#${startOf(now)}#a` }],
  ['report.daily', { after: `2031-04-05#${cluster}` }],
  ['nudge.progress', { id: 'manual-1', targets: [target] }],
  ['pause', { scope, reason: 'an incident', duration: 60_000 }],
  ['pause', { scope: { exceptKinds: ['Queue'] } }],
  ['resume', { scope }],
  ['clusters.add', { name: 'edge', connection: { type: 'worker' }, controllerRoles: [role] }],
] as const;

const WRONG = {
  // The euro sign takes three bytes, and the table counts bytes.
  string: (text) => ['', '0', '~', '\ud800', text.padEnd(256, '€'), text.padEnd(1500, '€'), text.padEnd(500_000, 'a')],
  number: (number) => [-1e300, 0.5, number + 3_600_000, 9e15, 1e300],
};

/** Copies of a value that each have one text or number wrong, with the path to it. */
function* spoiled(value, path = '') {
  for (const wrong of WRONG[typeof value]?.(value) ?? []) yield [`${path} = ${String(wrong).slice(-9)}`, wrong];
  if (typeof value !== 'object') return;
  for (const [field, part] of Object.entries(value))
    for (const [where, wrong] of spoiled(part, `${path}.${field}`))
      yield [where, Object.assign(structuredClone(value), { [field]: wrong })];
}

async function start() {
  const admin = await startAdmin({ settings: { workers: ['edge'] } });
  await admin.cluster(cluster, [queueIn(ACCOUNT, 'orders'), apps]);
  const ask = (operation, input) => admin.invoke('admin', { version: VERSION, operation, input });
  return { ...admin, ask };
}

it('answers a request with any one field wrong, and never fails on it', async () => {
  const { ask } = await start();
  const failures = [];
  for (const [operation, input] of REQUESTS) {
    expect(await ask(operation, input), operation).toHaveProperty('output');
    for (const [where, wrong] of spoiled(input)) {
      // What the schema refuses goes no further, so only the rest is worth a call.
      if (!OPERATIONS[operation].input.safeParse(wrong).success) continue;
      await ask(operation, wrong).catch(({ message }) =>
        failures.push(`${operation}${where}: ${message.slice(0, 70)}`),
      );
    }
  }
  expect(failures).toEqual([]);
});

it('refuses fields that do not fit the table, alone or together', async () => {
  const { ask } = await start();
  const long = 'a'.repeat(250);
  const longTarget = { ...target, apiVersion: `${long}/v1`, kind: `A${long}`, namespace: long, name: long };
  for (const [operation, input] of [
    ['routes.resolve', { entries: [{ resource, ...longTarget }] }],
    ['routes.write', { put: [{ ...route, target: longTarget }], remove: [] }],
    ['pause', { scope: { ...scope, kind: '€'.repeat(256), namespace: long } }],
    ['pause', { scope: { exceptKinds: Array(1000).fill('€'.repeat(256)) } }],
    ['changes', { within: 0, cursor: { since: now + 1, after: position, writes: [] } }],
    ['routes.resolve', { entries: [{ resource, ...target, addedAt: '+020000-01-01' }] }],
    ['routes.write', { put: [{ ...route, region: longRegion }], remove: [] }],
    ['routes.resolve', { entries: [{ resource, ...target, account: longProject }] }],
    ['sweep', { account: longProject }],
    ['clusters.add', { name: 'edge', connection: { type: 'secret', secretId: 'a'.repeat(500_000) } }],
  ])
    expect.soft(await ask(operation, input).catch(String), operation).toMatchObject({ error: { type: 'input' } });
});

it("refuses what is overlong or bottomless on the local stack's own routes", async () => {
  const { url, settle, count } = await startAdmin();
  const post = async (path, body) => (await fetch(url + path, { method: 'POST', body })).status;
  const bottomless = `{"a":${'['.repeat(100_000)}${']'.repeat(100_000)}}`;
  for (const path of [`/feeds/${ACCOUNT}/${longRegion}`, `/feeds/${longProject}/google`])
    expect.soft(await post(path)).toBe(400);
  for (const path of ['/token', `/2015-03-31/functions/${localFunctionName('admin')}/invocations`])
    expect.soft(await post(path, bottomless), path).toBe(400);
  const putEvents = { method: 'POST', headers: { 'x-amz-target': 'AWSEvents.PutEvents' }, body: bottomless };
  expect.soft((await fetch(url, putEvents)).status).toBe(400);

  const resources = [`arn:aws:events:us-east-1:${ACCOUNT}:rule/kubenudge-prod-heartbeat`];
  const heartbeat = { source: 'aws.events', 'detail-type': 'Scheduled Event', account: ACCOUNT, resources };
  expect(await post('/events', JSON.stringify({ ...heartbeat, region: longRegion }))).toBe(202);
  await settle();
  expect([count('event.invalid'), count('event.heartbeat')]).toEqual([1, 0]);
});
