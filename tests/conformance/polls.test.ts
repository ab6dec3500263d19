/** Managed poll intervals against crossplane-runtime's own reconciler with a short `--poll`, on a real API server. */

import { setTimeout as sleep } from 'node:timers/promises';
import pMap from 'p-map';
import { expect, onTestFinished, test } from 'vitest';
import { MINUTE, systemClock } from '../../shared/clock.ts';
import { groupBy } from '../../shared/collections.ts';
import { ACCOUNT, startAdmin } from '../pipeline/admin/support.ts';
import { startFakeCloud } from '../support/fake-cloud.ts';
import { runGuardOn } from '../support/guard.ts';
import { times } from '../support/objects.ts';
import { eventually } from '../support/pipeline.ts';
import { buildProvider, PROVIDER_CRD, PROVIDER_KIND, providerObject, startProvider } from '../support/provider.ts';
import { realCluster } from '../support/test-cluster.ts';

const COVERED = 200;
const POLL = 4000;
const PATIENCE = 120_000;

/** Under the default budget each of the three rounds would take 50 s. The simulation checks that budgets are kept. */
const BUDGETS = { service: { nudges: 100 }, cluster: { nudges: 100 } };

test('covered objects stop polling, are stood in for while their feed is silent, and poll again after polls.withdrawAfter', async () => {
  await buildProvider();
  const [cluster, cloud] = await Promise.all([realCluster(), startFakeCloud()]);
  let provider: ReturnType<typeof startProvider>;
  onTestFinished(async () => {
    await provider?.stop();
    await Promise.all([cloud.close(), cluster.close()]);
  });
  await cluster.install(PROVIDER_KIND, PROVIDER_CRD);
  const covered = times(COVERED, () => cloud.add().instanceId);
  await pMap(covered, (id) => cluster.apply(providerObject(id, id)), { concurrency: 8 });
  // Its account is unknown, since no setting names this ProviderConfig.
  const uncovered = cloud.add().instanceId;
  const stranger = providerObject('stranger', uncovered);
  await cluster.apply({ ...stranger, spec: { ...stranger.spec, providerConfigRef: { name: 'elsewhere' } } });
  provider = startProvider(cluster.server, cloud, { poll: `${POLL}ms` });

  let ahead = 0;
  const clock = { ...systemClock, now: () => Date.now() + ahead };
  const { contexts, settle, register, send, signalsOf, sync, cli, json, count, invoke } = await startAdmin({
    clock,
    settings: {
      providerConfigs: { default: ACCOUNT },
      budgets: BUDGETS,
      polls: { withdrawAfter: '40m' },
      timing: { historyEvery: '0s' },
    },
  });
  contexts.set('prod', cluster);
  await register('prod');
  async function renewAndCheckIn() {
    expect(await runGuardOn(cluster.server, clock)).toMatchObject({ released: 0 });
    await invoke('discover', {});
    await sync('prod');
    await settle();
  }
  /** Lets the stack's time pass, while the feed sends its signals. */
  async function hearFeedFor(minutes) {
    for (let passed = 0; passed <= minutes; passed += 5) {
      ahead += passed && 5 * MINUTE;
      const signals = signalsOf({ account: ACCOUNT, region: 'us-east-1' });
      const heard = count('event.heartbeat') + signals.length;
      await send(...signals);
      await eventually(() => expect(count('event.heartbeat')).toBe(heard));
      await renewAndCheckIn();
    }
  }
  const untilLong = (long) =>
    eventually(async () => {
      await sync('prod');
      expect((await json('status')).clusters[0].polls).toMatchObject({ long, granting: 0, withdrawing: 0 });
    }, PATIENCE);

  const readsSince = (start) => groupBy(cloud.calls.slice(start), ({ instanceId }) => instanceId);
  /** A patch causes one read, so a second one is a poll. */
  async function expectAllToPoll() {
    const start = cloud.calls.length;
    const polling = () => [...readsSince(start).values()].filter((reads) => reads.length >= 2);
    await eventually(() => expect(polling()).toHaveLength(COVERED + 1), PATIENCE);
  }
  /** The uncovered object is the clock: while it is polled three times, no other may be read. */
  async function expectOnlyUncoveredToPoll() {
    await sleep(POLL);
    const start = cloud.calls.length;
    await eventually(() => expect(readsSince(start).get(uncovered)?.length).toBeGreaterThanOrEqual(3), PATIENCE);
    expect([...readsSince(start).keys()]).toEqual([uncovered]);
  }

  await expectAllToPoll();
  await hearFeedFor(75);
  expect(await cli('clusters', 'add', 'prod', '--manage-polls')).toMatchObject({ code: 0 });
  await untilLong(COVERED);
  await expectOnlyUncoveredToPoll();
  expect((await json('status')).clusters[0].polls.short).toEqual([{ reason: 'unknown-account', objects: 1 }]);

  ahead += 18 * MINUTE;
  const silentFrom = cloud.calls.length;
  await invoke('discover', {});
  await eventually(() => expect(readsSince(silentFrom).size).toBe(COVERED + 1), PATIENCE);
  await untilLong(COVERED);
  await expectOnlyUncoveredToPoll();
  expect(count('polls.stood-in')).toBe(COVERED);

  // The stack and its guard go on running, in steps that are too short to be a gap of the hub.
  for (let steps = 0; steps < 2; steps++) {
    ahead += 12 * MINUTE;
    await renewAndCheckIn();
  }
  await untilLong(0);
  await expectAllToPoll();

  await hearFeedFor(75);
  await untilLong(COVERED);
  await expectOnlyUncoveredToPoll();
  expect([count('polls.granted'), count('polls.withdrawn')]).toEqual([2 * COVERED, COVERED]);
}, 900_000);
