/** Which context of the kubeconfig `connect` acts on, and what that context says of its cluster. */
import { compact } from 'es-toolkit';
import { InputError } from '../../../shared/errors.ts';
import {
  clusterNameOf,
  contextNames,
  currentContext,
  loadKubeconfig,
  selectContext,
} from '../../../shared/kubernetes/kubeconfig-file.ts';
import type { Connection } from '../../../shared/model/connection.ts';
import type { KubeconfigOptions } from '../../kubernetes.ts';

export interface Context {
  readonly name: string;
  /** Whether the operator named it, by a flag or by giving the cluster its name. Any other may be the wrong one. */
  readonly isNamed: boolean;
  readonly server: string;
  /** The kubeconfig's own name for the cluster. */
  readonly clusterName: string;
  /** The arguments of the program that gets its credentials. */
  readonly pluginArgs: readonly string[];
}

/** Prefers `--context`, then a context that leads to the `known` cluster, then one with the cluster's name, then the current one. */
export function chooseContext(cluster: string, options: KubeconfigOptions, known: Connection | undefined): Context {
  const kubeconfig = loadKubeconfig(options.kubeconfig);
  const current = currentContext(kubeconfig);
  const all = contextNames(kubeconfig);
  const namesake = all.find((name) => name.toLowerCase() === cluster);
  const leadsThere = (name: string): boolean =>
    known?.type === 'eks'
      ? clusterNameOf(kubeconfig, name) === known.arn
      : known?.type === 'kubeconfig' && name === known.context;
  const name = options.context ?? compact([namesake, current, ...all]).find(leadsThere) ?? namesake ?? current;
  const selected = selectContext(kubeconfig, name);
  return {
    name: name ?? '',
    isNamed: options.context !== undefined || name === namesake,
    server: selected.cluster.server,
    clusterName: clusterNameOf(kubeconfig, name ?? '') ?? '',
    pluginArgs: selected.user.exec?.args ?? [],
  };
}

/** Applying one cluster's manifests to another would take the stack's rights away there. */
export const wrongContext = (cluster: string, context: Context, why: string): InputError =>
  new InputError(`nothing was changed, because the context ${context.name} ${why}; name ${cluster}'s with --context`);
