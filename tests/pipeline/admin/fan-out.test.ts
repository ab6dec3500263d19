// @module-tag scale
import { expect, it, vi } from 'vitest';
import { collect } from '../../../shared/collections.ts';
import { LIMITS } from '../../../shared/limits.ts';
import { putRoutes } from '../../../shared/table/routes.ts';
import { ticketsOf } from '../../../shared/table/tickets.ts';
import { KINDS } from '../../support/kinds.ts';
import { times } from '../../support/objects.ts';
import { ACCOUNT, startAdmin, targetsOf } from './support.ts';

const TARGETS = 3000;
const { apiVersion, kind, plural } = KINDS.queue;

/** A key with 3,000 targets in prod and one in standby. */
async function withBusyKey(key = 'aws:sqs:shared', nameOf = (n: number) => `queue-${n}`) {
  const admin = await startAdmin();
  for (const name of ['prod', 'standby']) await admin.cluster(name);
  const routeTo = (cluster, name) => ({
    key,
    account: ACCOUNT,
    region: 'us-east-1',
    origin: 'discovered',
    target: { cluster, apiVersion, kind, plural, name },
  });
  await putRoutes(admin.table, [...times(TARGETS, (n) => routeTo('prod', nameOf(n))), routeTo('standby', 'copy')]);
  return { ...admin, key };
}

const SELECTIONS = [
  [[], TARGETS + 1],
  [['--cluster', 'prod'], TARGETS],
];

it('explain shows the first of 3,000 targets, and says how many more there are', async () => {
  const { cli, json, key } = await withBusyKey();
  for (const [flags, total] of SELECTIONS) {
    const { targets, moreTargets } = await json('explain', key, ...flags);
    expect([targets.length, moreTargets]).toEqual([LIMITS.explainedTargets, total - LIMITS.explainedTargets]);
  }
  expect((await cli('explain', key)).stdout).toContain('and 2901 more targets');
  expect(await json('explain', key, '--cluster', 'standby')).not.toHaveProperty('moreTargets');
});

it('routes get shows all 3,000 routes, even if they do not fit in one answer', async () => {
  const { call, json, key } = await withBusyKey(`aws:sqs:${'k'.repeat(980)}`, (n) => `${'q'.repeat(248)}${n}`);
  expect((await call('routes.get', { resource: key })).routes.length).toBeLessThan(TARGETS);
  for (const [flags, total] of SELECTIONS) {
    const targets = targetsOf(await json('routes', 'get', key, ...flags));
    expect([targets.length, new Set(targets).size]).toEqual([total, total]);
  }
});

it('nudge queues a nudge for each of 3,000 targets, and can wait for them all', async () => {
  const { cli, json, key, functions, table } = await withBusyKey();
  // Delivering them within the budgets would take minutes, so the drain is kept away and they are counted in the backlog.
  const invoke = functions.invoke.bind(functions);
  vi.spyOn(functions, 'invoke').mockImplementation(async (name, event) =>
    name.endsWith('-nudge') ? { batchItemFailures: [] } : invoke(name, event),
  );
  const waitingIn = async (cluster) => (await collect(ticketsOf(table, cluster))).length;
  const { code, stdout } = await cli('nudge', key, '--cluster', 'prod', '--timeout', '1ms', '--json');
  expect([code, JSON.parse(stdout).filter(({ timedOut }) => timedOut).length]).toEqual([1, TARGETS]);
  expect(await waitingIn('prod')).toBe(TARGETS);
  expect(await json('nudge', key)).toHaveLength(TARGETS + 1);
  expect([await waitingIn('prod'), await waitingIn('standby')]).toEqual([TARGETS, 1]);
});
