/** What happens to an object in its cluster that wakes its controller, and so explains a write to the cloud. */
import * as z from 'zod/mini';
import { span } from './observation.ts';

/** What one look at an object shows. A stored item or a queued report may lack this, which then counts as unknown. */
export const lifecycle = z.object({
  generation: z.optional(z.number()),
  createdAt: z.optional(z.number()),
});

/**
 * A change of an object's spec or poll interval. Pausing or unpausing it counts as one of its spec. Discovery sees
 * only that it was made between two syncs.
 */
export const edit = z.object({ of: z.enum(['spec', 'poll']), ...span.shape });

export type Lifecycle = z.infer<typeof lifecycle>;
export type Edit = z.infer<typeof edit>;

export interface Activity extends Lifecycle {
  /** The latest, oldest first. */
  readonly edits?: readonly Edit[];
}

/**
 * What can explain a correction, which is a write by a registered controller role. One that nothing explains is
 * unannounced.
 */
export const CORRECTION_CAUSES = ['event', 'nudge', 'spec-change', 'poll-change', 'creation', 'deletion'] as const;

export type CorrectionCause = (typeof CORRECTION_CAUSES)[number];

/** When discovery last saw the object get a new spec, or else when it was created. It is 0 if neither is known. */
export const lastEditOf = ({ createdAt = 0, edits = [] }: Activity = {}): number =>
  Math.max(createdAt, ...edits.filter(({ of }) => of === 'spec').map(({ until }) => until));
