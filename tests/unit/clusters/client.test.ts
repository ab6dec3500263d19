import { once } from 'node:events';
import { createServer } from 'node:https';
import pMap from 'p-map';
import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { loopbackCertificate } from '../../../cli/local/stand-in/certificate.ts';
import { MINUTE } from '../../../shared/clock.ts';
import { cachedAccess } from '../../../shared/kubernetes/cached-access.ts';
import { connectCluster } from '../../../shared/kubernetes/client.ts';
import { LIMITS } from '../../../shared/limits.ts';
import { KINDS, objectOfKind, targetOfKind } from '../../support/kinds.ts';
import { startStandIn } from '../../support/stand-in.ts';
import { stoppedClock } from './clock.ts';

const { queue, bucket } = KINDS;
const target = targetOfKind(queue, 'orders');
const annotation = 'crossplane.io/reconcile-requested-at';

let standIn;
let clock;
let api;
let object;
let requests;
let closers;

function connect(access, options) {
  const client = connectCluster(access, { clock, timeouts: { object: MINUTE }, ...options });
  closers.push(client.close);
  return client;
}

const connectWith = (changes) => connect({ credentials: async () => ({ ...standIn.credentials, ...changes }) }).api();
const failure = (call) =>
  call.then(
    () => expect.unreachable('the call succeeded'),
    (error) => error,
  );

/** Records requests from now on, and lets `answer` step in. */
function intercept(answer = () => undefined) {
  requests = [];
  standIn.intercept((request) => answer(request, requests.push(request)));
}

/** For answers that the stand-in never gives: those that are endless or stop halfway. */
async function serving(handler) {
  const pair = await loopbackCertificate();
  const server = createServer(pair, handler);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  closers.push(() => server.close().closeAllConnections());
  return { credentials: async () => ({ server: `https://127.0.0.1:${server.address().port}`, ca: pair.cert }) };
}

beforeEach(async () => {
  standIn = await startStandIn({ watchSecond: 20 });
  closers = [standIn.close];
  clock = stoppedClock();
  standIn.install(queue);
  object = standIn.apply(objectOfKind(queue, 'orders', { spec: { password: 'hunter2' } }));
  api = connect(standIn.access).api();
  intercept();
});

afterEach(async () => {
  vi.unstubAllEnvs();
  for (const close of closers) await close();
});

describe('on the wire', () => {
  it('a nudge is a merge patch of one annotation with two preconditions, in our name', async () => {
    await api.annotate(target, { object, annotation, value: 'one' });
    const [{ method, path, query, headers, body }] = requests;
    const { uid, resourceVersion } = object.metadata;
    expect(`${method} ${path}?${query}`).toBe(
      'PATCH /apis/sqs.aws.upbound.io/v1beta1/queues/orders?fieldManager=kubenudge',
    );
    expect(headers).toMatchObject({ 'content-type': 'application/merge-patch+json', 'user-agent': 'kubenudge' });
    expect(body).toEqual({ metadata: { uid, resourceVersion, annotations: { [annotation]: 'one' } } });
  });

  it('a path in the address of the server is kept', async () => {
    await failure(connectWith({ server: `${standIn.credentials.server}/k8s/clusters/c-1/` }).get(target));
    expect(requests[0].path).toBe('/k8s/clusters/c-1/apis/sqs.aws.upbound.io/v1beta1/queues/orders');
  });

  it.each([
    { name: '..' },
    { namespace: '.' },
    { plural: 'queues/../secrets' },
    { apiVersion: '../v1' },
    { name: '\ud800' },
  ])('nothing is sent for a target with %j', async (wrong) => {
    expect(await failure(api.get({ ...target, ...wrong }))).toMatchObject({ fault: 'gone' });
    expect(requests).toEqual([]);
  });
});

it.each([
  ['a proxy', undefined],
  ['a Status that names nothing', { kind: 'Status', details: {} }],
  ['a Status about another object', { kind: 'Status', details: { name: 'orders', kind: 'namespaces' } }],
])('a 404 from %s does not say that the object is gone', async (_, body) => {
  intercept(() => ({ status: 404, body }));
  expect(await failure(api.get(target))).toMatchObject({ fault: 'not-served' });
});

describe('connections', () => {
  it('1,000 patches share as many connections as there are callers', async () => {
    const patch = () => api.annotate(target, { object, annotation, value: 'one', dryRun: true });
    await pMap(Array.from({ length: 1000 }), patch, { concurrency: 8 });
    expect(requests).toHaveLength(1000);
    expect(new Set(requests.map(({ connection }) => connection)).size).toBeLessThanOrEqual(8);
  });

  it('a request is sent again on a new connection when the idle ones have gone stale', async () => {
    await Promise.all([1, 2, 3].map(() => api.get(target)));
    const stale = requests.map(({ connection }) => connection);
    intercept(({ connection }) => (stale.includes(connection) ? 'drop' : undefined));
    await api.annotate(target, { object, annotation, value: 'one' });
    expect(requests).toHaveLength(2);
  });

  it('a request is not sent a third time', async () => {
    await api.get(target);
    intercept(() => 'drop');
    expect(await failure(api.get(target))).toMatchObject({ fault: 'unreachable' });
    expect(requests).toHaveLength(2);
  });

  it('a server that hangs, before or in the middle of its answer, meets the timeout', async () => {
    intercept(() => 'hang');
    for (const access of [standIn.access, await serving((_, response) => response.write('{"metadata":'))]) {
      const impatient = connect(access, { timeouts: { object: 200, write: 200 } }).api();
      await expect(impatient.get(target)).rejects.toThrow(/^unreachable: no answer from 127.0.0.1:\d+ within 0.2 s$/);
    }
  });

  it("as many hung patches as a worker has in flight leave a connection for another kind's nudge", async () => {
    const caller = new AbortController();
    const slow = connect(standIn.access).api(caller.signal);
    intercept(({ method }) => (method === 'PATCH' ? 'hang' : undefined));
    const patch = () => failure(slow.annotate(target, { object, annotation, value: 'one' }));
    const hogs = Array.from({ length: 200 }, patch);
    expect(await Promise.race([slow.get(target), ...hogs])).toMatchObject({ kind: queue.kind });
    caller.abort();
  }, 30_000);

  it('a request that waits for a connection meets its timeout too', async () => {
    const client = connect(standIn.access);
    const caller = new AbortController();
    intercept(() => 'hang');
    const hogs = Array.from({ length: 256 }, () => failure(client.api(caller.signal).get(target)));
    const waiting = failure(client.request({ path: '/apis', timeout: 100, signal: caller.signal }));
    expect((await Promise.race([waiting, ...hogs])).message).toContain('within 0.1 s');
    caller.abort();
  });

  it("the caller's signal ends a request, a wait for credentials, and all that come after", async () => {
    const caller = new AbortController();
    intercept(() => {
      caller.abort();
      return 'hang';
    });
    const waiting = connect({ credentials: () => new Promise(() => {}) }).api(caller.signal);
    const asking = connect(standIn.access).api(caller.signal);
    const errors = await Promise.all([failure(waiting.get(target)), failure(asking.get(target))]);
    errors.push(await failure(asking.list(queue)));
    expect(errors).toMatchObject(Array(3).fill({ fault: 'unreachable' }));
    expect(requests).toHaveLength(1);
  });

  it('a closed port is unreachable, and the error says why', async () => {
    await standIn.close();
    await expect(api.get(target)).rejects.toThrow(
      /^unreachable: the connection to 127.0.0.1:\d+ failed \(ECONNREFUSED\)/,
    );
  });

  it('an endless answer is cut off at the limit', async () => {
    const megabyte = Buffer.alloc(2 ** 20, ' ');
    const access = await serving((_, response) => response.on('drain', () => response.write(megabyte)).write(megabyte));
    await expect(connect(access).api().get(target)).rejects.toThrow(`limit of ${LIMITS.clusterResponseBytes} bytes`);
  });
});

describe('credentials', () => {
  it('go to no server that is unverified, whatever the environment says', async () => {
    vi.stubEnv('NODE_TLS_REJECT_UNAUTHORIZED', '0');
    const plain = standIn.credentials.server.replace('https', 'http');
    for (const wrong of [{ ca: (await loopbackCertificate()).cert }, { server: plain }, { server: 'prod' }]) {
      expect(await failure(connectWith(wrong).get(target))).toMatchObject({ fault: 'untrusted' });
    }
    expect(requests).toEqual([]);
  });

  it('do not follow a redirect', async () => {
    intercept(() => ({ status: 307, headers: { location: `${standIn.credentials.server}/elsewhere` } }));
    await expect(api.get(target)).rejects.toThrow('redirects are never followed');
    expect(requests).toHaveLength(1);
  });

  it('are refreshed once for all the requests that the old ones failed', async () => {
    const load = vi.fn(async () => ({ value: standIn.credentials, until: Infinity }));
    load.mockResolvedValueOnce({ value: { ...standIn.credentials, token: 'expired' }, until: Infinity });
    const renewing = connect(cachedAccess(clock, load)).api();
    await Promise.all(Array.from({ length: 20 }, () => renewing.get(target)));
    expect(load).toHaveBeenCalledTimes(2);
  });

  it('are not tried a third time', async () => {
    expect(await failure(connectWith({ token: 'wrong' }).get(target))).toMatchObject({ fault: 'unauthenticated' });
    expect(requests).toHaveLength(2);
  });

  it.each([{ token: 'two\nlines' }, { cert: 'junk', key: 'junk' }])('are called malformed for %j', async (wrong) => {
    expect(await failure(connectWith(wrong).get(target))).toMatchObject({ fault: 'no-credentials' });
  });
});

describe('refusals', () => {
  const policy = "ValidatingAdmissionPolicy 'guard' with binding 'guard' denied request: hunter2";
  const webhook = 'admission webhook "guard.example.org" denied the request: hunter2';
  const invalid = (field) => ({ message: `${field}: Invalid value: "hunter2"`, details: { causes: [{ field }] } });

  it.each([
    ['denied', 403, { message: policy }],
    ['denied', 422, { message: policy }],
    ['denied', 400, { message: webhook }],
    ['denied', 404, { message: webhook }],
    ['forbidden', 403, { message: 'queues "orders" is forbidden: User "u" cannot patch resource "queues": hunter2' }],
    ['forbidden', 403, '<html>hunter2</html>'],
    ['recreated', 422, invalid('metadata.uid')],
    ['unexpected', 422, invalid('spec.password')],
    ['conflict', 409, { message: 'hunter2' }],
    ['throttled', 429, undefined],
    ['unreachable', 500, { message: 'conversion webhook failed for hunter2' }],
    ['unreachable', 503, null],
    ['too-old', 504, { details: { causes: [{ reason: 'ResourceVersionTooLarge' }] } }],
    ['unexpected', 200, { metadata: { name: { password: 'hunter2' } } }],
  ])('%s is the fault for %i %j, and quotes nothing of the object', async (fault, status, body) => {
    intercept(() => ({ status, body }));
    const error = await failure(api.get(target));
    expect(error).toMatchObject({ name: 'ClusterError', fault });
    expect(error.message).not.toContain('hunter2');
  });

  it.each([
    ['7', 7000],
    ['Sun, 01 Mar 2026 12:00:30 GMT', 30_000],
    ['Sun, 01 Mar 2026 11:00:00 GMT', 0],
    ['soon', undefined],
  ])('Retry-After: %s is passed on', async (header, retryAfter) => {
    intercept(() => ({ status: 429, headers: { 'retry-after': header } }));
    expect(await failure(api.get(target))).toMatchObject({ fault: 'throttled', retryAfter });
  });
});

describe('listing', () => {
  it('a watch and a half-read listing are too old after a compaction', async () => {
    for (let n = 0; n < LIMITS.listPageObjects; n++) standIn.apply(objectOfKind(queue, `queue-${n}`));
    const { next, resourceVersion } = await api.list(queue);
    standIn.compact();
    expect(await failure(api.list(queue, next))).toMatchObject({ fault: 'too-old' });
    expect(await failure(api.watch(queue, resourceVersion))).toMatchObject({ fault: 'too-old' });
    expect(await api.watch(queue, (await api.list(queue)).resourceVersion)).toMatchObject({ events: [] });
  });

  it('a bookmark moves the version on, and a line cut short does not', async () => {
    const bookmark = JSON.stringify({ type: 'BOOKMARK', object: { metadata: { resourceVersion: '70' } } });
    const access = await serving((_, response) => response.end(`${bookmark}\n{"type":"ADDED","obj`));
    expect(await connect(access).api().watch(queue, '7')).toEqual({ events: [], resourceVersion: '70' });
  });

  it('a stale group neither fails discovery nor loses the kinds that it was known to have', async () => {
    const resources = [{ resource: 'things', responseKind: { kind: 'Thing' }, scope: 'Cluster', verbs: ['list'] }];
    const items = [
      { metadata: { name: 'metrics.k8s.io' }, versions: [{ version: 'v1beta1', freshness: 'Stale' }] },
      {
        metadata: { name: 'down.test' },
        versions: ['v2', 'v1'].map((version) => ({ version, freshness: 'Stale', resources })),
      },
    ];
    intercept(({ path }) => (path === '/api' ? undefined : { status: path === '/apis' ? 200 : 503, body: { items } }));
    expect(await api.kinds(Boolean)).toMatchObject([{ apiVersion: 'down.test/v2', kind: 'Thing' }]);
  });

  it('a server without aggregated discovery is an error, not a cluster without kinds', async () => {
    intercept(() => ({ status: 200, body: { kind: 'APIGroupList', groups: [] } }));
    await expect(api.kinds(Boolean)).rejects.toThrow('Kubernetes 1.27 or later');
  });

  it('stored versions and schemas are fetched once, until a provider may have been upgraded', async () => {
    standIn.install(bucket, { alsoServedAt: ['v1beta2'] });
    const ask = async () => (await Promise.all([api.declares(queue, 'status.id'), api.kinds(Boolean)]))[0];
    await Promise.all([ask(), ask()]);
    standIn.install(queue, { declares: ['status.id'] });
    expect(await ask()).toBe(false);
    expect(
      requests
        .map(({ path }) => path)
        .filter((path) => !/^\/apis?$/.test(path))
        .sort(),
    ).toEqual(['/apis/s3.aws.upbound.io/v1beta2', '/openapi/v3/apis/sqs.aws.upbound.io/v1beta1']);
    clock.time += 5 * MINUTE + 1;
    expect(await ask()).toBe(true);
  });
});
