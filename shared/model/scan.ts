/** A scan is one listing or one short watch of a kind. These are its cursor and what it reports. */
import * as z from 'zod/mini';
import { digest } from '../digest.ts';
import { lifecycle } from './activity.ts';
import { composite } from './composite.ts';
import { scopedKey } from './key.ts';
import { observation } from './observation.ts';
import { kindRef } from './target.ts';

/** One write to one object. */
const write = z.object({ uid: z.string(), resourceVersion: z.string() });

/** Where the next scan of a kind goes on from. */
export const cursor = z.object({
  /** The fingerprint of the key rules, and the version of the kind, for which it is valid. */
  rules: z.string(),
  apiVersion: z.string(),
  resourceVersion: z.string(),
  /** A digest of the ProviderConfigs' accounts for which it is valid. Absent if they showed none. */
  accounts: z.optional(z.string()),
  /** When the last listing began. */
  listedAt: z.number(),
  /** That listing was complete and found nothing. */
  empty: z.optional(z.boolean()),
  /** Whether the kind's provider honours a poll interval on an object. Absent if that listing did not find out. */
  honoursPoll: z.optional(z.boolean()),
  /** The newest write that was seen. The next watch has to show it again, or the cluster's history has changed. */
  lastWrite: z.optional(write),
  /** That listing has more pages. */
  listing: z.optional(z.object({ id: z.string(), index: z.number(), next: z.string() })),
});

const named = z.object({ namespace: z.optional(z.string()), name: z.string() });

/**
 * What an object shows that decides its poll interval. A stored item or a queued report may lack this, and the object
 * then counts as `not-assessed`.
 */
export const pollFacts = z.object({
  /** What `ownCoverOf` says. */
  ownCover: z.optional(z.string()),
  /** The name of its known gap, if it has one. */
  gap: z.optional(z.string()),
  /** Its poll interval annotation, whoever set it. */
  poll: z.optional(z.string()),
  /** Since when it has been Ready. Absent if it is not. */
  readySince: z.optional(z.number()),
  /** Why its interval must not be changed now: `paused`, `creating` or `deleting`. */
  frozen: z.optional(z.string()),
});

export type PollFacts = z.infer<typeof pollFacts>;

/** Whether an object shows an operation in the cloud. It is reported only for objects that checks would follow. */
export const settling = z.object({
  settled: z.boolean(),
  /**
   * A digest of the cause of the object's last nudge. Absent if it is settled, or if discovery itself queued that
   * nudge.
   */
  wokenFor: z.optional(z.string()),
});

export type Settling = z.infer<typeof settling>;

/**
 * One step of a scan: a page of a listing, or what a watch saw. It holds identifiers and digests only, so a worker may
 * send it.
 */
export const report = z.object({
  kind: kindRef,
  found: z.array(
    z.extend(named, {
      uid: z.optional(z.string()),
      owner: z.optional(z.string()),
      keys: z.array(scopedKey),
      reason: z.optional(z.string()),
      excludedKeys: z.optional(z.array(scopedKey)),
      partOf: z.optional(composite),
      settling: z.optional(settling),
      /** Its versions since the last scan, oldest first. Only an object whose own cover is good has them. */
      observations: z.optional(z.array(observation)),
      ...lifecycle.shape,
      ...pollFacts.shape,
    }),
  ),
  deleted: z.array(named),
  page: z.optional(z.object({ listing: z.string(), index: z.number(), last: z.boolean() })),
  cursor,
});

export type Cursor = z.infer<typeof cursor>;
export type Write = z.infer<typeof write>;
export type Report = z.infer<typeof report>;

/** A digest of a cursor. It goes field by field, since the table does not keep the order of an item's fields. */
export function positionOf(cursor: Cursor | undefined): string {
  const { rules, apiVersion, resourceVersion, listedAt, listing } = cursor ?? {};
  return digest([rules, apiVersion, resourceVersion, listedAt, listing?.id, listing?.index]);
}

/** How far the rotation through a cluster's empty kinds has come: the `kindId` of the last one listed, and when. */
export const rotation = z.object({
  after: z.string(),
  at: z.number(),
  /** Counts syncs, so that the kinds of ProviderConfig can take turns too. */
  syncs: z.optional(z.number()),
});

export type Rotation = z.infer<typeof rotation>;
