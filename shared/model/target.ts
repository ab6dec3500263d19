import * as z from 'zod/mini';
import { fitsGlob } from '../glob.ts';

const ownerReference = z.object({
  apiVersion: z.optional(z.string()),
  kind: z.optional(z.string()),
  name: z.optional(z.string()),
  uid: z.string(),
  controller: z.optional(z.boolean()),
});

/** A Kubernetes object, less the parts of its metadata that nothing here reads. */
export const kubeObject = z.object({
  apiVersion: z.string(),
  kind: z.string(),
  metadata: z.object({
    name: z.string(),
    namespace: z.optional(z.string()),
    uid: z.optional(z.string()),
    resourceVersion: z.optional(z.string()),
    generation: z.optional(z.number()),
    creationTimestamp: z.nullish(z.string()),
    deletionTimestamp: z.nullish(z.string()),
    annotations: z.nullish(z.record(z.string(), z.string())),
    labels: z.nullish(z.record(z.string(), z.string())),
    ownerReferences: z.nullish(z.array(ownerReference)),
  }),
  spec: z.optional(z.unknown()),
  status: z.optional(z.unknown()),
});

export type KubeObject = z.infer<typeof kubeObject>;

/** What it takes to address a kind on an API server. */
export const kindRef = z.object({ apiVersion: z.string(), kind: z.string(), plural: z.string() });

export type KindRef = z.infer<typeof kindRef>;

/** A kind as an API server advertises it. */
export interface ServedKind extends KindRef {
  readonly namespaced: boolean;
  readonly categories: readonly string[];
}

/** A Kubernetes object in a cluster. Without a uid it stands for whichever object has that name. */
export const target = z.extend(kindRef, {
  cluster: z.string(),
  namespace: z.optional(z.string()),
  name: z.string(),
  uid: z.optional(z.string()),
  /**
   * The uid of its controlling owner, such as a composite, when discovery last saw it. It is no part of the target's
   * identity.
   */
  owner: z.optional(z.string()),
});

export type Target = z.infer<typeof target>;

/** The uid of an object's controlling owner. */
export const ownerOf = ({ metadata }: KubeObject): string | undefined =>
  metadata.ownerReferences?.find(({ controller }) => controller)?.uid;

/** The two fields that say what kind an object is, by Kubernetes' own name for them. */
export type TypeMeta = Pick<KindRef, 'apiVersion' | 'kind'>;

type Named = Pick<Target, 'namespace' | 'name'>;

export const groupOf = ({ apiVersion }: Pick<KindRef, 'apiVersion'>): string =>
  apiVersion.slice(0, Math.max(apiVersion.indexOf('/'), 0));

/** `Queue.sqs.aws.upbound.io`, as kubectl spells a kind. The version is no part of a kind's identity. */
export const kindId = (of: TypeMeta): string => [of.kind, groupOf(of)].filter(Boolean).join('.');

/** Whether a kind is among those that patterns such as `*.sqs.aws.upbound.io` stand for. */
export const fitsKind = (patterns: readonly string[], of: TypeMeta): boolean =>
  patterns.some((pattern) => fitsGlob(pattern, kindId(of)));

/** Whether a kind is the one typed: by name or plural, with as much of its group as was given, or by a glob. */
export const isKindCalled = (typed: string, kind: KindRef): boolean =>
  fitsGlob(typed, kindId(kind)) ||
  [kind.kind, kind.plural].some((name) =>
    `${name}.${groupOf(kind)}.`.toLowerCase().startsWith(`${typed.toLowerCase()}.`),
  );

/** `namespace/name`, or `name` for a cluster-scoped object. */
export const objectName = ({ namespace, name }: Named): string => (namespace ? `${namespace}/${name}` : name);

/** `prod/Queue.sqs.aws.m.upbound.io` */
export const clusterKindId = (of: TypeMeta & Pick<Target, 'cluster'>): string => `${of.cluster}/${kindId(of)}`;

/** `prod/Queue.sqs.aws.m.upbound.io/shop/orders` */
export const targetId = (of: TypeMeta & Named & Pick<Target, 'cluster'>): string =>
  `${clusterKindId(of)}/${objectName(of)}`;
