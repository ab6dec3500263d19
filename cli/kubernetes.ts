/** What the commands that call a cluster through a kubeconfig have in common. */
import { Option } from 'commander';
import type { ClusterApi } from '../shared/kubernetes/api.ts';
import { type ClusterClient, connectCluster } from '../shared/kubernetes/client.ts';
import { kubeconfigAccess } from '../shared/kubernetes/kubeconfig.ts';

export interface KubeconfigOptions {
  readonly kubeconfig?: string;
  readonly context?: string;
}

export const kubeconfigOption = (): Option =>
  new Option('--kubeconfig <file>', 'the kubeconfig to reach the cluster with (default: the one that kubectl uses)');

export const contextOption = (): Option =>
  new Option('--context <name>', "the kubeconfig's context (default: its current one)");

/** Connects to the cluster that the flags name, for as long as `work` takes. */
export async function withCluster<Result>(
  { kubeconfig: file, context }: KubeconfigOptions,
  work: (api: ClusterApi, client: ClusterClient) => Promise<Result>,
): Promise<Result> {
  const client = connectCluster(kubeconfigAccess({ file, context }));
  try {
    return await work(client.api(), client);
  } finally {
    client.close();
  }
}
