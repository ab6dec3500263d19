import * as z from 'zod/mini';
import { caller } from './caller.ts';
import { WORK_CLASSES } from './purposes.ts';
import { target } from './target.ts';

/** Lets a change with many targets be counted once in all, by its `first` target, and once for each kind. */
export const rank = z.enum(['first', 'first-of-kind', 'other']);

/** A hit is a change together with one target that it has reached. */
const hit = z.object({
  change: z.object({
    id: z.string(),
    action: z.string(),
    time: z.optional(z.number()),
    ...caller.shape,
    feed: z.optional(z.string()),
    urgent: z.boolean(),
    inHistory: z.optional(z.literal(true)),
    recovered: z.optional(z.literal(true)),
  }),
  target,
  /** A digest of the caller and of the key whose route led to the target. */
  via: z.string(),
  /**
   * The change was made to another resource, and affects the target's as a side effect. So it never counts as an own
   * write.
   */
  sideEffect: z.optional(z.literal(true)),
  rank: z.optional(rank),
  /** The remaining fields are copied into the nudge that the change may cause: see `Work`. */
  class: z.enum(WORK_CLASSES),
  service: z.string(),
  account: z.optional(z.string()),
  caller: z.string(),
});

export type Rank = z.infer<typeof rank>;
export type Hit = z.infer<typeof hit>;

/** What `route` puts back on its queue when an event reaches more targets than one invocation has time for. */
export const remainingHits = z.object({ v: z.literal(1), remainingHits: z.array(hit) });
