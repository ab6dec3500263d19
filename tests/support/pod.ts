/** No kubelet runs beside the real API server, so a folder and a child process stand for a pod. */
import { SERVICE_ACCOUNT_FOLDER } from '../../shared/kubernetes/pod.ts';
import type { ApiServer } from './api-server.ts';
import { scratchFolder } from './cli.ts';

/** The files that a pod's volumes hold, by their paths. `find` gives a ConfigMap by its name. */
export async function mountedFiles(pod, find) {
  const files = {};
  for (const { name, mountPath } of pod.containers[0].volumeMounts) {
    const { data = {}, binaryData } = await find(pod.volumes.find((volume) => volume.name === name).configMap.name);
    for (const [file, text] of Object.entries(data)) files[`${mountPath}/${file}`] = text;
    for (const [file, text] of Object.entries(binaryData)) files[`${mountPath}/${file}`] = Buffer.from(text, 'base64');
  }
  return files;
}

/** How to start a pod's container with its volumes and token, on the image's major version of Node if that is at hand. */
export async function podOnDisk(server: ApiServer, namespace: string, pod) {
  const path = `/api/v1/namespaces/${namespace}/serviceaccounts/${pod.serviceAccountName}/token`;
  const { token } = (await server.call('POST', path, { spec: {} })).body.status;
  const root = scratchFolder({
    [`${SERVICE_ACCOUNT_FOLDER}/token`]: token,
    [`${SERVICE_ACCOUNT_FOLDER}/ca.crt`]: server.credentials.ca,
    ...(await mountedFiles(pod, (name) => server.find({ apiVersion: 'v1', kind: 'ConfigMap', namespace, name }))),
  });
  const [{ command, args = [], workingDir }] = pod.containers;
  const { hostname, port } = new URL(server.credentials.server);
  const env = { KUBERNETES_SERVICE_HOST: hostname, KUBERNETES_SERVICE_PORT: port, KUBENUDGE_POD_ROOT: root };
  const program = command[0] === 'node' ? (process.env.KUBENUDGE_NODE24 ?? process.execPath) : command[0];
  return { token, program, args: [...command.slice(1), ...args], options: { cwd: root + workingDir, env } };
}
