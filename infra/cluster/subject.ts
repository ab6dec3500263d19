/** The name of the objects that let a stack into a cluster, and of the group that an EKS access entry gives it. */
export const NAME = 'kubenudge';

/** The names of the guard's own objects, and of the worker's. */
export const GUARD = `${NAME}-guard`;
export const WORKER = `${NAME}-worker`;

export interface ServiceAccount {
  readonly kind: 'ServiceAccount';
  readonly namespace: string;
  readonly name: string;
}

/** Who kubenudge is to an API server, as a role binding names it. */
export type Subject = { readonly kind: 'Group'; readonly name: string } | ServiceAccount;

export const EKS_GROUP: Subject = { kind: 'Group', name: NAME };

export interface Manifest {
  readonly apiVersion: string;
  readonly kind: string;
  readonly metadata: { readonly name: string; readonly namespace?: string; readonly [field: string]: unknown };
  readonly [field: string]: unknown;
}

/** Every manifest has one label, by which `kubectl get` and `kubectl delete` find them all. */
export const manifest = (apiVersion: string, kind: string, metadata: Manifest['metadata'], body = {}): Manifest => ({
  apiVersion,
  kind,
  metadata: { ...metadata, labels: { 'app.kubernetes.io/name': NAME } },
  ...body,
});
