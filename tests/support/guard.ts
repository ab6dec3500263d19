/** The guard on a real API server. */
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { systemClock } from '../../shared/clock.ts';
import { configSchema } from '../../shared/config/schema.ts';
import { runGuard } from '../../shared/guard/guard.ts';
import { connectCluster } from '../../shared/kubernetes/client.ts';
import { LEASE } from '../../shared/model/lease.ts';
import type { ApiServer } from './api-server.ts';
import { podOnDisk } from './pod.ts';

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
  const { token, program, args: command, options } = await podOnDisk(server, namespace, pod);

  async function run(...args: string[]) {
    const output = {};
    const child = execFile(program, [...command, ...args], options, (_, stdout, stderr) =>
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
