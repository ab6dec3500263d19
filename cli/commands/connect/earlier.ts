/** What earlier manifests in a cluster say of the flags that they were made with, so that `connect` can keep to those. */
import * as z from 'zod/mini';
import { GUARD, NAME, WORKER } from '../../../infra/cluster/subject.ts';
import { IRSA_ANNOTATION } from '../../../infra/cluster/worker.ts';
import { textAt, valueAt } from '../../../shared/json.ts';
import type { ClusterClient } from '../../../shared/kubernetes/client.ts';
import { grantedGroups } from '../../manifests/groups.ts';
import { findObject, type LiveObject } from './objects.ts';

export interface Earlier {
  /** Absent for kubenudge's own. */
  readonly namespace?: string;
  /** Absent for the default of any release, so that it follows an upgrade. */
  readonly image?: string;
  /** The groups that are granted. All of them stay, since a long poll can be taken back only in a granted group. */
  readonly groups: readonly string[];
  readonly hasManifests: boolean;
  readonly hasGuard: boolean;
  readonly worker?: { readonly cluster?: string };
  /** The IRSA role of the service account. */
  readonly roleArn?: string;
  /** The tool that would undo a change to the manifests. */
  readonly gitOps?: string;
}

const DEFAULT_IMAGE = /^node:\d+\.\d+\.\d+-slim$/;

const irsa = z.object({ [IRSA_ANNOTATION]: z.string() });

function gitOpsOf(object: LiveObject | undefined): string | undefined {
  const marks = JSON.stringify([object?.metadata.labels, object?.metadata.annotations]);
  if (marks.includes('"argocd.argoproj.io/')) return 'Argo CD';
  return marks.includes('.toolkit.fluxcd.io/name"') ? 'Flux' : undefined;
}

const firstOf = (list: unknown): unknown => (Array.isArray(list) ? list[0] : undefined);

export async function readEarlier(client: ClusterClient): Promise<Earlier> {
  const find = (apiVersion: string, kind: string, name: string, namespace?: string) =>
    findObject(client, { apiVersion, kind, metadata: { name, namespace } });
  const binding = await find('rbac.authorization.k8s.io/v1', 'ClusterRoleBinding', NAME);
  const namespace = textAt(firstOf(valueAt(binding, 'subjects')), 'namespace') ?? NAME;
  const [guard, worker, account, groups] = await Promise.all([
    find('batch/v1', 'CronJob', GUARD, namespace),
    find('apps/v1', 'Deployment', WORKER, namespace),
    find('v1', 'ServiceAccount', NAME, namespace),
    grantedGroups(client),
  ]);
  const container = firstOf(valueAt(worker ?? valueAt(guard, 'spec.jobTemplate'), 'spec.template.spec.containers'));
  const image = textAt(container, 'image');
  const args = [valueAt(container, 'args')].flat().map(String);
  return {
    namespace: namespace === NAME ? undefined : namespace,
    image: image === undefined || DEFAULT_IMAGE.test(image) ? undefined : image,
    groups,
    hasManifests: binding !== undefined,
    hasGuard: guard !== undefined,
    worker: worker && {
      cluster: args.find((arg) => arg.startsWith('--cluster='))?.slice('--cluster='.length),
    },
    roleArn: irsa.safeParse(account?.metadata.annotations).data?.[IRSA_ANNOTATION],
    gitOps: gitOpsOf(binding),
  };
}
