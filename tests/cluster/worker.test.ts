import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { queueChanged, queueObject } from '../../cli/local/sample.ts';
import { kubeconfigText } from '../../cli/local/stand-in/certificate.ts';
import { objectPath } from '../../shared/kubernetes/paths.ts';
import { scratchFolder, startCli, startProgram } from '../support/cli.ts';
import { kubectlApply } from '../support/guard.ts';
import { KINDS, targetOfKind } from '../support/kinds.ts';
import { eventually, patched, startPipeline } from '../support/pipeline.ts';
import { podOnDisk } from '../support/pod.ts';
import { realCluster } from '../support/test-cluster.ts';
import { nextSync, registerWorker } from '../support/worker.ts';
import { printManifests } from '../unit/manifests/print.ts';

const NAMESPACE = '/api/v1/namespaces/kubenudge';

let cluster;

beforeAll(async () => {
  cluster = await realCluster();
  await cluster.install(KINDS.queue, { statusSubresource: true });
  await cluster.apply(queueObject('orders'));
});

afterAll(() => cluster?.close());

/** Applies what `clusters manifests --worker` prints, and returns the objects by kind. */
async function applyManifests(server) {
  const flags = '--worker factory --account 123456789012 --region us-east-1';
  const text = await printManifests([...flags.split(' '), '--stage', 'local', '--kubeconfig', server.kubeconfigFile]);
  const objects = parseAllDocuments(text, { version: '1.1' }).map((document) => document.toJS());
  await kubectlApply(server, objects);
  return Object.fromEntries(objects.map((object) => [object.kind, object]));
}

it("the worker's pod meets the restricted Pod Security Standard, and has no unknown field", async () => {
  const { server } = cluster;
  const { Deployment } = await applyManifests(server);
  await server.call('PATCH', NAMESPACE, {
    metadata: { labels: { 'pod-security.kubernetes.io/enforce': 'restricted' } },
  });
  const create = (spec) =>
    server.call('POST', `${NAMESPACE}/pods?dryRun=All&fieldValidation=Strict`, { metadata: { name: 'worker' }, spec });
  const { spec } = Deployment.spec.template;
  await eventually(async () =>
    expect((await create({ ...spec, securityContext: {} })).body.message).toContain('PodSecurity'),
  );
  expect(await create(spec)).toMatchObject({ code: 201 });
});

const HEALTH = ['--health-address=127.0.0.1', '--health-port=0'];

const asThePod = ({ program, args, options }, sqs) =>
  startProgram(program, [...args, ...HEALTH], { ...options, env: { ...options.env, AWS_ENDPOINT_URL: sqs } });

function asTheCommand({ token }, sqs) {
  const kubeconfig = kubeconfigText('pod', { ...cluster.credentials, token });
  const cwd = scratchFolder({ kubeconfig, 'kubenudge.yaml': 'workers: [factory]' });
  const flags = ['--cluster=factory', '--kubeconfig=kubeconfig', `--endpoint=${sqs}`];
  return startCli(['worker', ...flags, ...HEALTH], { cwd });
}

it.each([
  ["the pod's own command, from its ConfigMaps,", asThePod],
  ['`kubenudge worker`', asTheCommand],
])('under the printed manifests, %s discovers, nudges and stops', async (_, start) => {
  const { server } = cluster;
  cluster.patches.length = 0;
  const { spec } = (await applyManifests(server)).Deployment.spec.template;
  const { containers } = spec;
  const pod = await podOnDisk(server, 'kubenudge', spec);
  const { token } = pod;
  await server.until('the policy to take effect', async () => {
    const path = `${objectPath(targetOfKind(KINDS.queue, 'orders'))}?dryRun=All`;
    const { body } = await server.call('PATCH', path, { spec: { probe: true } }, { token });
    return body.message?.includes('kubenudge may not change spec');
  });

  const pipeline = await startPipeline({ settings: { workers: ['factory'], budgets: {} } });
  await registerWorker(pipeline, 'factory');
  const worker = start(pod, pipeline.logs.find(({ message }) => message === 'worker queues').fields.endpoint);
  onTestFinished(() => worker.stop('SIGKILL'));
  const logs = () =>
    worker.output.stderr
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
  const early = worker.exited.then(({ stderr }) => stderr);
  expect(await Promise.race([nextSync(pipeline, 'factory'), early])).toMatchObject({ failingKinds: 0 });

  await pipeline.send(queueChanged('orders'));
  await eventually(() => expect([patched(cluster), pipeline.count('nudge.sent')]).toEqual([['orders'], 1]));
  for (const { httpGet } of [containers[0].livenessProbe, containers[0].readinessProbe]) {
    const url = `http://127.0.0.1:${logs()[0].healthPort}${httpGet.path}`;
    await eventually(async () => expect((await fetch(url)).status).toBe(200));
  }
  const metrics = await (await fetch(`http://127.0.0.1:${logs()[0].healthPort}/metrics`)).text();
  expect(metrics).toContain('kubenudge_worker_up{part="discovery",cluster="factory"} 1');
  expect(metrics).toContain('process_resident_memory_bytes');

  expect(await worker.stop('SIGTERM')).toMatchObject({ code: 0, stdout: '' });
  expect(logs()).toContainEqual(expect.objectContaining({ message: 'nudge', outcome: 'sent', cluster: 'factory' }));
  expect(logs().at(-1).message).toBe('stopped');
});
