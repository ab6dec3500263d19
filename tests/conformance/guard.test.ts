/** A stack dies under crossplane-runtime's own reconciler, with the printed manifests on a real API server. */
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { EKS_GROUP } from '../../infra/cluster/subject.ts';
import { groupOf } from '../../shared/model/target.ts';
import { ACCOUNT, runHere, startAdmin } from '../pipeline/admin/support.ts';
import { startFakeCloud } from '../support/fake-cloud.ts';
import { guardIn, kubectlApply } from '../support/guard.ts';
import { times } from '../support/objects.ts';
import { eventually } from '../support/pipeline.ts';
import { buildProvider, PROVIDER_CRD, PROVIDER_KIND, providerObject, startProvider } from '../support/provider.ts';
import { realCluster } from '../support/test-cluster.ts';

const OBJECTS = 5;
const POLL = 2000;
const PATIENCE = 120_000;

test("killing the stack brings the short polls back through the CronJob's command", async () => {
  await buildProvider();
  const [cluster, cloud] = await Promise.all([realCluster({ users: { lambda: [EKS_GROUP.name] } }), startFakeCloud()]);
  const { server } = cluster;
  let provider: ReturnType<typeof startProvider>;
  onTestFinished(async () => {
    await provider?.stop();
    await Promise.all([cloud.close(), cluster.close()]);
  });
  await cluster.install(PROVIDER_KIND, PROVIDER_CRD);
  const ids = times(OBJECTS, () => cloud.add().instanceId);
  for (const id of ids) await cluster.apply(providerObject(id, id));
  provider = startProvider(server, cloud, { poll: `${POLL}ms` });

  const eks = ['--eks', 'arn:aws:eks:eu-west-1:111122223333:cluster/prod', '--region', 'eu-west-1'];
  const flags = [...eks, '--group', groupOf(PROVIDER_KIND), '--manage-polls', '--json'];
  await kubectlApply(server, JSON.parse((await runHere('clusters', 'manifests', ...flags)).stdout).items);
  const guard = await guardIn(server);
  await eventually(async () => expect(await guard.run()).toMatchObject({ code: 0, stale: false }));

  const stack = await startAdmin({ settings: { providerConfigs: { default: ACCOUNT }, polls: { after: '0s' } } });
  stack.contexts.set('prod', { ...cluster, access: server.accessOf('lambda') });
  await stack.send(...stack.signalsOf({ account: ACCOUNT, region: 'us-east-1' }));
  await stack.register('prod', { managePolls: true });
  await eventually(async () => {
    await stack.sync('prod');
    expect((await stack.json('status')).clusters[0].polls).toMatchObject({ long: OBJECTS });
  }, PATIENCE);
  await stack.close();

  // While the last renewal lasts, the guard does nothing, and nothing polls.
  expect(await guard.run()).toMatchObject({ code: 0, stale: false });
  await sleep(2 * POLL);
  const quietFrom = cloud.calls.length;
  await sleep(3 * POLL);
  expect(cloud.calls.slice(quietFrom)).toEqual([]);

  expect(await guard.run('--stale-after=10s')).toMatchObject({ code: 0, stale: true, released: OBJECTS });
  const start = cloud.calls.length;
  const readsOf = (id) => cloud.calls.slice(start).filter(({ instanceId }) => instanceId === id).length;
  await eventually(() => expect(Math.min(...ids.map(readsOf))).toBeGreaterThanOrEqual(3), PATIENCE);
}, 900_000);
