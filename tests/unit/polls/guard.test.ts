import { expect, onTestFinished, test } from 'vitest';
import { installGuard } from '../../../cli/local/guard.ts';
import { queueObject } from '../../../cli/local/sample.ts';
import { HOUR, MINUTE } from '../../../shared/clock.ts';
import { configSchema } from '../../../shared/config/schema.ts';
import { formatOwnPoll, POLL_ANNOTATION } from '../../../shared/controllers/poll-interval.ts';
import { connectCluster } from '../../../shared/kubernetes/client.ts';
import { checkInOf, renewalsOf } from '../../../shared/lease/contents.ts';
import { renewLease } from '../../../shared/lease/renew.ts';
import { LEASE, leaseOf } from '../../../shared/model/lease.ts';
import { runCli, scratchFolder } from '../../support/cli.ts';
import { KINDS } from '../../support/kinds.ts';
import { annotated } from '../../support/objects.ts';
import { startStandIn } from '../../support/stand-in.ts';

const withPoll = (name, value = formatOwnPoll(12 * HOUR)) => annotated(queueObject(name), { [POLL_ANNOTATION]: value });

async function start(settings = {}) {
  const server = await startStandIn();
  const client = connectCluster(server.access);
  onTestFinished(() => {
    client.close();
    return server.close();
  });
  let now = Date.now();
  const pass = (time) => {
    now += time;
  };
  const clock = { now: () => now, sleep: async (time) => pass(time), random: Math.random };
  server.install(KINDS.queue);
  server.apply(withPoll('ours'));
  server.apply(withPoll('users', '12h'));
  const guard = installGuard(server, configSchema.parse(settings), clock);
  const renew = ({ stack = 'a', ago = 0, lasts = 45 * MINUTE } = {}) =>
    renewLease(client.api(), clock, { target: leaseOf('prod'), cause: stack, due: now - ago, interval: lasts });
  const pollOf = (name) => server.find(queueObject(name)).metadata.annotations[POLL_ANNOTATION];
  return { server, clock, pass, guard, renew, pollOf, lease: () => server.find(LEASE) };
}

test("a renewal lasts 45 minutes from its sync, and a user's interval outlasts it", async () => {
  const { guard, renew, pass, pollOf } = await start();
  await renew({ ago: 44 * MINUTE });
  expect(await guard()).toMatchObject({ stale: false, released: 0 });
  pass(2 * MINUTE);
  expect(await guard()).toMatchObject({ stale: true, released: 1, checkInError: undefined });
  expect([pollOf('ours'), pollOf('users')]).toEqual([undefined, '12h']);
});

test.for([
  { lasts: 10 * MINUTE, ago: 11 * MINUTE },
  { lasts: 5 * HOUR, ago: 46 * MINUTE },
])("the shorter of the Lease's duration and the guard's own counts: %j", async (renewal) => {
  const { guard, renew } = await start();
  await renew(renewal);
  expect(await guard()).toMatchObject({ stale: true });
});

test('a renewal that comes late undoes no newer one, and still reports the check-in', async () => {
  const { guard, renew, clock } = await start();
  await renew();
  await guard();
  expect((await renew({ ago: HOUR })).lease).toEqual({ checkIn: { at: clock.now(), releasing: false } });
  expect(await guard()).toMatchObject({ stale: false });
});

test('a Lease that was never renewed is stale after 45 minutes', async () => {
  const { guard, pass } = await start();
  expect(await guard()).toMatchObject({ stale: false });
  pass(46 * MINUTE);
  expect(await guard()).toMatchObject({ stale: true, released: 1 });
});

test('a living stack does not vouch for a dead one, and loses its long polls only once', async () => {
  const { server, guard, renew, lease } = await start();
  await renew({ stack: 'dead', ago: HOUR });
  await renew({ stack: 'alive' });
  server.intercept(({ method, path }) => (method === 'PATCH' && path.endsWith('/ours') ? { status: 500 } : undefined));
  expect(await guard()).toMatchObject({ stale: true, released: 0 });
  server.intercept();
  expect(await guard()).toMatchObject({ stale: true, released: 1 });
  expect([...renewalsOf(lease()).keys()]).toEqual(['renewal.kubenudge.io/alive']);
  server.apply(withPoll('ours'));
  expect(await guard()).toMatchObject({ stale: false, released: 0 });
});

test('a long release keeps checking in, and says that it is under way', async () => {
  const { server, guard, renew, clock, lease } = await start({ budgets: { cluster: { nudges: 1, per: '1m' } } });
  for (let each = 0; each < 15; each++) server.apply(withPoll(`queue-${each}`));
  await renew({ ago: HOUR });
  const seen = [];
  server.onPatch(({ object }) => object.kind === 'Queue' && seen.push({ now: clock.now(), ...checkInOf(lease()) }));
  expect(await guard()).toMatchObject({ released: 16 });
  expect(seen.filter(({ now, at, releasing }) => !releasing || now - at > 5 * MINUTE)).toEqual([]);
  expect(checkInOf(lease()).releasing).toBe(false);
});

test('a guard that cannot check in releases all the same', async () => {
  const { server, guard, renew } = await start();
  await renew({ ago: HOUR });
  server.intercept(({ method, path }) => (method === 'PATCH' && path.includes('leases') ? { status: 403 } : undefined));
  expect(await guard()).toMatchObject({ released: 1, checkInError: expect.stringContaining('forbidden') });
});

test('the command exits with 0 on a fresh Lease, with 1 where there is none, and with 2 for a bad duration', async () => {
  const { server, renew } = await start();
  const cwd = scratchFolder({ kubeconfig: server.kubeconfig('prod'), 'kubenudge.yaml': '' });
  const guard = (...flags) => runCli(['guard', '--kubeconfig', 'kubeconfig', '--json', ...flags], { cwd });
  await renew();
  const fresh = await guard();
  expect([fresh.code, JSON.parse(fresh.stdout)]).toEqual([0, { stale: false, released: 0, left: [], unlisted: [] }]);
  expect(await guard('--stale-after', '45')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('--stale-after'),
  });
  server.remove(LEASE);
  server.remove(queueObject('ours'));
  const missing = await guard();
  expect([missing.code, JSON.parse(missing.stdout).stale]).toEqual([1, true]);
  expect(missing.stderr).toContain('cannot read the Lease kubenudge/kubenudge');
}, 60_000);
