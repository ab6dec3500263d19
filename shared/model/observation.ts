/** What an object's status shows of its resource in the cloud, as digests. */
import * as z from 'zod/mini';

/** One version of an object, as a scan reports it. */
export const observation = z.object({
  /** The digests of the settings under each field of `status.atProvider`, by its name, and those of `Ready`. */
  digests: z.record(z.string(), z.string()),
  /** It is Ready and Synced with no operation under way, so nothing is expected to change by itself. */
  atRest: z.boolean(),
  /** When the last nudge before this version was written. */
  nudgedAt: z.optional(z.number()),
});

/** A period of time. It also dates what discovery finds, which is only known to have happened between two syncs. */
export const span = z.object({ from: z.number(), until: z.number() });

/** The last observation, as an inventory entry keeps it. */
export const observed = z.object({
  digests: z.string(),
  atRest: z.boolean(),
  /** When the digests last changed. */
  changed: z.optional(span),
});

/** A change to an object at rest that its controller found. Something has to explain it. */
export const statusChange = z.object({
  ...span.shape,
  /** The names of the fields that changed. */
  fields: z.array(z.string()),
  /** The digests that those settings had before. */
  was: z.string(),
  nudgedAt: z.optional(z.number()),
  /** The change before this one. */
  previous: z.optional(span),
});

export type Observation = z.infer<typeof observation>;
export type Span = z.infer<typeof span>;
export type StatusChange = z.infer<typeof statusChange>;
