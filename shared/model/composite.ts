import * as z from 'zod/mini';
import { type KubeObject, kindId } from './target.ts';

/** Crossplane gives this label to all that a composite has made, however deeply its compositions nest. */
const ROOT_LABEL = 'crossplane.io/composite';

/** The same objects also get these labels, if a claim asked for the outermost composite. */
const CLAIM_LABELS = { name: 'crossplane.io/claim-name', namespace: 'crossplane.io/claim-namespace' };

/** The names of what an object is part of. Discovery does not list composites, so this is all that is known of them. */
export const composite = z.object({
  /** The `kindId` of its controlling owner. */
  kind: z.string(),
  name: z.string(),
  /** The name of the outermost composite, if that is not the owner itself. */
  root: z.optional(z.string()),
  claim: z.optional(z.object({ namespace: z.string(), name: z.string() })),
});

export type Composite = z.infer<typeof composite>;

export function compositeOf({ metadata: { ownerReferences, labels } }: KubeObject): Composite | undefined {
  const { apiVersion, kind, name } = ownerReferences?.find(({ controller }) => controller) ?? {};
  if (!apiVersion || !kind || !name) return undefined;
  const root = labels?.[ROOT_LABEL];
  const [claim, namespace] = [labels?.[CLAIM_LABELS.name], labels?.[CLAIM_LABELS.namespace]];
  return {
    kind: kindId({ apiVersion, kind }),
    name,
    ...(root && root !== name && { root }),
    ...(claim && namespace && { claim: { namespace, name: claim } }),
  };
}
