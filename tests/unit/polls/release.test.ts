import { expect, it, onTestFinished } from 'vitest';
import { queueObject, recordObject } from '../../../cli/local/sample.ts';
import { HOUR, SECOND } from '../../../shared/clock.ts';
import { configFrom } from '../../../shared/config/load.ts';
import { formatOwnPoll, POLL_ANNOTATION } from '../../../shared/controllers/poll-interval.ts';
import { releasePolls } from '../../../shared/guard/release.ts';
import { connectCluster } from '../../../shared/kubernetes/client.ts';
import { runHere } from '../../pipeline/admin/support.ts';
import { scratchFolder } from '../../support/cli.ts';
import { KINDS } from '../../support/kinds.ts';
import { annotated, times, withMetadata } from '../../support/objects.ts';
import { startStandIn } from '../../support/stand-in.ts';
import { stoppedClock } from '../clusters/clock.ts';

const OURS = formatOwnPoll(12 * HOUR);
const slow = (object, value = OURS) => annotated(object, { [POLL_ANNOTATION]: value });
const slowQueue = (name, value = OURS) => slow(queueObject(name), value);
const slowRecord = (n) => slow(recordObject(`record-${n}`, 'Z1', `r${n}.example.com`));
const CREATING = { 'crossplane.io/external-create-pending': '2026-03-01T12:00:00Z' };

/** A stand-in with `objects`, and a clock that jumps where it would sleep. */
async function start(objects, settings = {}) {
  const server = await startStandIn();
  const client = connectCluster(server.access);
  onTestFinished(() => {
    client.close();
    return server.close();
  });
  for (const kind of [KINDS.queue, KINDS.record]) server.install(kind);
  for (const object of objects) server.apply(object);
  const clock = stoppedClock();
  const began = clock.time;
  clock.sleep = async (milliseconds) => {
    clock.time += milliseconds;
  };
  const patches = [];
  server.onPatch(({ object }) => patches.push({ name: object.metadata.name, at: clock.time - began }));
  const kubeconfig = `${scratchFolder({ kubeconfig: server.kubeconfig('test') })}/kubeconfig`;
  return {
    server,
    clock,
    timesOf: (prefix) => patches.filter(({ name }) => name.startsWith(prefix)).map(({ at }) => at),
    pollOf: (name) => server.find(queueObject(name)).metadata.annotations[POLL_ANNOTATION],
    release: () => releasePolls({ api: client.api(), config: configFrom(settings).config, clock, say() {} }),
    cli: (...flags) => runHere('polls', 'release', '--kubeconfig', kubeconfig, ...flags),
  };
}

const mostWithin = (ats, window) =>
  Math.max(...ats.map((from) => ats.filter((at) => at >= from && at < from + window).length));

it("takes back ours, leaves a user's, and finds nothing the second time; a dry run only counts", async () => {
  const { cli, pollOf } = await start([slowQueue('a'), slowQueue('b'), slowQueue('users', '12h'), queueObject('c')]);
  expect(await cli('--dry-run')).toMatchObject({ code: 0, stdout: 'Would release 2 long polls.\n' });
  const { code, stdout } = await cli('--json');
  expect([code, JSON.parse(stdout)]).toEqual([0, { released: 2, left: [], unlisted: [] }]);
  expect(['a', 'b', 'users'].map(pollOf)).toEqual([undefined, undefined, '12h']);
  expect(await cli()).toMatchObject({ code: 0, stdout: 'Released 0 long polls.\n' });
});

it('warns of a cluster with no managed kinds, and fails on one that does not answer', async () => {
  const { server, cli } = await start([]);
  for (const kind of [KINDS.queue, KINDS.record]) server.uninstall(kind);
  expect(await cli()).toMatchObject({ code: 0, stderr: expect.stringContaining('no managed kinds') });
  await server.close();
  expect(await cli('--json')).toMatchObject({ code: 1, stdout: '', stderr: expect.stringContaining('unreachable') });
});

it('takes back those of excluded kinds and ignored objects too', async () => {
  const objects = [slowRecord(0), annotated(slowQueue('a'), { 'kubenudge.io/ignore': 'true' })];
  const { release } = await start(objects, { exclude: { kinds: ['Record.*'] } });
  expect(await release()).toMatchObject({ released: 2, left: [] });
});

it("keeps to each service's and composite's budget, and a slow one holds up no other", async () => {
  const ownerReferences = [{ uid: 'shop', controller: true }];
  const children = times(9, (n) => withMetadata(slowQueue(`queue-child-${n}`), { ownerReferences }));
  const { release, timesOf } = await start([
    ...children,
    ...times(40, (n) => slowQueue(`queue-free-${n}`)),
    ...times(10, slowRecord),
  ]);
  expect(await release()).toMatchObject({ released: 59, left: [] });
  expect(mostWithin(timesOf('queue-child'), 30 * SECOND)).toBe(3);
  expect(mostWithin(timesOf('queue'), SECOND)).toBe(5);
  expect(mostWithin(timesOf('record'), SECOND)).toBeLessThanOrEqual(2);
  expect(Math.max(...timesOf('queue-free'), ...timesOf('record'))).toBeLessThan(15 * SECOND);
});

it('leaves a value that a user sets after the listing', async () => {
  const { server, release, pollOf } = await start([slowQueue('a')]);
  server.intercept(({ method }) => void (method === 'PATCH' && server.apply(slowQueue('a', '5m'))));
  expect(await release()).toMatchObject({ released: 0, left: [] });
  expect(pollOf('a')).toBe('5m');
});

it('waits for a create to end, and reports one that does not', async () => {
  const { server, clock, release, pollOf } = await start(
    ['a', 'stuck'].map((name) => annotated(slowQueue(name), CREATING)),
  );
  clock.sleep = async () => {
    if (pollOf('a')) server.apply(slowQueue('a'));
  };
  expect(await release()).toMatchObject({
    released: 1,
    left: [{ name: 'stuck', reason: expect.stringContaining('is creating it') }],
  });
  expect(['a', 'stuck'].map(pollOf)).toEqual([undefined, OURS]);
});

it('says so, and exits with 1, when a stack gives the long poll again', async () => {
  const { server, cli } = await start([slowQueue('a')]);
  server.onPatch(() => server.apply(slowQueue('a')));
  expect(await cli()).toMatchObject({ code: 1, stdout: expect.stringContaining('a stack still manages polls') });
});

it('a kind that it may not list fails the command, and the other kinds are released', async () => {
  const { server, cli } = await start([slowQueue('a'), slowRecord(0)]);
  server.intercept(({ path }) => (path.endsWith('/records') ? { status: 403 } : undefined));
  const { code, stdout } = await cli('--json');
  expect([code, JSON.parse(stdout)]).toMatchObject([
    1,
    { released: 1, unlisted: [{ kind: expect.stringMatching(/^Record/) }] },
  ]);
});

it('a passing fault is tried again, and a kind whose patches all fail is not tried to its end', async () => {
  const { server, release } = await start([slowQueue('a'), ...times(50, slowRecord)]);
  const tries = { queues: 0, records: 0 };
  server.intercept(({ method, path }) => {
    if (method !== 'PATCH') return undefined;
    const count = ++tries[path.split('/').at(-2)];
    return path.includes('/records/') || count === 1 ? { status: 500 } : undefined;
  });
  const { released, left } = await release();
  expect([released, left.length, tries]).toEqual([1, 50, { queues: 2, records: 9 }]);
});
