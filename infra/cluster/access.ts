import { InputError } from '../../shared/errors.ts';
import { eksClusterOf } from '../../shared/model/connection.ts';
import { admissionPolicy } from './admission.ts';
import { clusterRole, clusterRoleBinding } from './rbac.ts';
import { EKS_GROUP, type Manifest, manifest, NAME, type ServiceAccount, type Subject } from './subject.ts';

export interface Grant {
  readonly subject: Subject;
  /** API groups, by their full names. */
  readonly groups: readonly string[];
  /** The annotations that a nudge may write. */
  readonly annotations: readonly string[];
  /** Whether it may also give objects long polls. */
  readonly managePolls?: boolean;
  /** Whether it may also record Kubernetes Events. */
  readonly events?: boolean;
}

/** All that a cluster grants kubenudge. The policy comes first, so that the rights are never applied without it. */
export const accessManifests = ({ subject, groups, annotations, managePolls, events }: Grant): Manifest[] => [
  ...admissionPolicy(subject, annotations, managePolls),
  clusterRole(groups, events),
  clusterRoleBinding(subject),
];

/** The subject for a cluster outside EKS, and for a worker. */
export function serviceAccount(namespace: string = NAME): ServiceAccount {
  if (!/^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$/.test(namespace)) {
    throw new InputError(
      `${JSON.stringify(namespace)} is no namespace: use up to 63 small letters, digits and inner hyphens`,
    );
  }
  return { kind: 'ServiceAccount', namespace, name: NAME };
}

/** The service account alone. Whether its namespace gets a manifest too is up to the caller. */
export const serviceAccountManifest = (
  { namespace, name }: ServiceAccount,
  annotations?: Record<string, string>,
): Manifest => manifest('v1', 'ServiceAccount', { name, namespace, ...(annotations && { annotations }) });

/** A Secret that the cluster fills with the account's token and its own CA, to be copied into Secrets Manager. */
export const tokenSecret = ({ namespace, name }: ServiceAccount): Manifest =>
  manifest(
    'v1',
    'Secret',
    { name: `${name}-token`, namespace, annotations: { 'kubernetes.io/service-account.name': name } },
    { type: 'kubernetes.io/service-account-token' },
  );

/** The input of EKS's CreateAccessEntry. */
export interface AccessEntry {
  readonly clusterName: string;
  readonly principalArn: string;
  readonly type: 'STANDARD';
  readonly kubernetesGroups: string[];
}

/** Puts one IAM role in kubenudge's group, and grants it no more. */
export const eksAccessEntry = (clusterArn: string, principalArn: string): AccessEntry => ({
  clusterName: eksClusterOf(clusterArn).name,
  principalArn,
  type: 'STANDARD',
  kubernetesGroups: [EKS_GROUP.name],
});
