/**
 * One item for each cluster's drain. It holds the lease that lets one invocation at a time run the drain, and what the
 * next holder and the other clusters' drains have to know. This lease is unrelated to the guard's Kubernetes Lease.
 */
import * as z from 'zod/mini';
import { DAY } from '../clock.ts';
import { collect } from '../collections.ts';
import { readItems, toItem } from './items.ts';
import { PARTITIONS } from './partitions.ts';
import type { Condition, ItemKey, Table } from './table.ts';

/**
 * A claim says that a drain has work waiting for a full budget. A new change for that budget then joins the backlog and
 * cannot overtake the work, and other clusters' drains leave room for it if it comes before their own.
 */
const claim = z.object({
  /** How many lone changes wait. */
  lone: z.number(),
  /** The index in `WORK_CLASSES` of the most urgent class among the other waiting work. */
  rank: z.optional(z.number()),
});

/**
 * Kept for a share that has been served and has more waiting. Its next turn begins past the ticket key `after`, or else
 * at its first ticket.
 */
const turn = z.object({ servedAt: z.number(), after: z.optional(z.string()) });

const drainState = z.object({
  cluster: z.string(),
  holder: z.string(),
  /** When the lease ends. */
  until: z.number(),
  /** Counts the wake-up calls that found the lease taken. */
  count: z.number(),
  /** When the delayed message arrives that a holder last left to wake its successor. */
  wakeAt: z.optional(z.number()),
  /** By the name of the budget. They hold until `claimsUntil`. */
  claims: z.record(z.string(), claim),
  claimsUntil: z.number(),
  /** By the prefix of the share. */
  turns: z.record(z.string(), turn),
});

export type Claim = z.infer<typeof claim>;
export type Turn = z.infer<typeof turn>;
export type DrainState = z.infer<typeof drainState>;

const stateKey = (cluster: string): ItemKey => ({ pk: PARTITIONS.drains, sk: cluster });

export const readDrains = (table: Table): Promise<DrainState[]> =>
  collect(readItems(table, drainState, PARTITIONS.drains));

/** The drains whose claims have not lapsed. */
export const claiming = (drains: readonly DrainState[], now: number): DrainState[] =>
  drains.filter(({ claimsUntil }) => claimsUntil > now);

const put = (table: Table, state: DrainState, now: number, condition: Condition): Promise<boolean> =>
  table.put(toItem(stateKey(state.cluster), state, now + DAY), condition);

/** False if another holds the lease. */
export const takeLease = (table: Table, state: DrainState, now: number): Promise<boolean> =>
  put(table, state, now, { field: 'until', below: now });

/** False if another has taken the lease over. */
export const renewLease = (table: Table, state: DrainState, now: number): Promise<boolean> =>
  put(table, state, now, { field: 'holder', equals: state.holder });

/** False if someone has called since `state` was read, and so may have added work that the holder has not seen. */
export const releaseLease = (table: Table, state: DrainState, now: number): Promise<boolean> =>
  put(table, { ...state, until: 0 }, now, { field: 'count', equals: state.count });

/** Keeps the holder from leaving before it has looked at the backlog again. */
export const callHolder = (table: Table, cluster: string): Promise<number> =>
  table.increment(toItem(stateKey(cluster), {}), 1);
