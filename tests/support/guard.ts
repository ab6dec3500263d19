/** The guard on a real API server. No kubelet runs there, so a folder and a child process stand for its pod. */
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { systemClock } from '../../shared/clock.ts';
import { configSchema } from '../../shared/config/schema.ts';
import { runGuard } from '../../shared/guard/guard.ts';
import { connectCluster } from '../../shared/kubernetes/client.ts';
import { SERVICE_ACCOUNT_FOLDER } from '../../shared/kubernetes/pod.ts';
import { LEASE } from '../../shared/model/lease.ts';
import type { ApiServer } from './api-server.ts';
import { scratchFolder } from './cli.ts';

/** Applies as client-side `kubectl apply` does: each object keeps a copy of itself, and others' fields stay. */
export async function kubectlApply(server: ApiServer, manifests): Promise<void> {
  for (const manifest of manifests) {
    const copy = { 'kubectl.kubernetes.io/last-applied-configuration': JSON.stringify(manifest) };
    const { metadata } = manifest;
    const object = { ...manifest, metadata: { ...metadata, annotations: { ...metadata.annotations, ...copy } } };
    await ((await server.find(object)) ? server.merge(object) : server.apply(object));
  }
}

/** The credentials of the guard's service account, and the pod that its CronJob describes, as the API server has them. */
export async function guardIn(server: ApiServer, namespace = 'kubenudge') {
  const cronJob = await server.find({ apiVersion: 'batch/v1', kind: 'CronJob', namespace, name: 'kubenudge-guard' });
  const pod = cronJob.spec.jobTemplate.spec.template.spec;
  const path = `/api/v1/namespaces/${namespace}/serviceaccounts/${pod.serviceAccountName}/token`;
  const { token } = (await server.call('POST', path, { spec: {} })).body.status;
  const [{ command, workingDir, volumeMounts }] = pod.containers;
  const files = {
    [`${SERVICE_ACCOUNT_FOLDER}/token`]: token,
    [`${SERVICE_ACCOUNT_FOLDER}/ca.crt`]: server.credentials.ca,
  };
  for (const { name, mountPath } of volumeMounts) {
    const { configMap } = pod.volumes.find((volume) => volume.name === name);
    const { data, binaryData } = await server.find({ apiVersion: 'v1', kind: 'ConfigMap', namespace, ...configMap });
    for (const [file, text] of Object.entries(data)) files[`${mountPath}/${file}`] = text;
    for (const [file, text] of Object.entries(binaryData)) files[`${mountPath}/${file}`] = Buffer.from(text, 'base64');
  }
  const root = scratchFolder(files);
  const { hostname, port } = new URL(server.credentials.server);
  const env = { KUBERNETES_SERVICE_HOST: hostname, KUBERNETES_SERVICE_PORT: port, KUBENUDGE_POD_ROOT: root };

  /** Runs the container's command with the ConfigMap's files, on the image's major version of Node if that is at hand. */
  async function run(...args: string[]) {
    const node = command[0] === 'node' ? (process.env.KUBENUDGE_NODE24 ?? process.execPath) : command[0];
    const output = {};
    const child = execFile(node, [...command.slice(1), ...args], { cwd: root + workingDir, env }, (_, stdout, stderr) =>
      Object.assign(output, { stderr, ...JSON.parse(stdout || '{}') }),
    );
    const [code] = await once(child, 'close');
    return { code, ...output };
  }
  return { pod, token, run };
}

/** Gives a cluster its Lease if it has none, and runs the guard once in this process. Its check-in lasts an hour. */
export async function runGuardOn(server: ApiServer, clock = systemClock) {
  const { apiVersion, kind, namespace, name } = LEASE;
  if (!(await server.find(LEASE))) await server.apply({ apiVersion, kind, metadata: { namespace, name } });
  const client = connectCluster(server.access);
  const context = { api: client.api(), config: configSchema.parse({}), clock, say() {}, warn() {} };
  return runGuard(context).finally(client.close);
}
