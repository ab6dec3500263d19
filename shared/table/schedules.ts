/**
 * What `route` keeps for each target: its schedule (see functions/route/merge.ts), and its controller's last own write
 * (see functions/route/own-writes.ts).
 */
import * as z from 'zod/mini';
import { DAY, HOUR } from '../clock.ts';
import { collect } from '../collections.ts';
import { ROUTE_OUTCOMES } from '../model/outcomes.ts';
import { type Target, targetId } from '../model/target.ts';
import { RETENTION, readAhead, readItem, readItems, replaceItem } from './items.ts';
import { PARTITIONS } from './partitions.ts';
import type { ItemKey, Table } from './table.ts';

/** An event that reached a target, and what became of it there. */
const cause = z.object({
  id: z.string(),
  action: z.string(),
  principal: z.optional(z.string()),
  session: z.optional(z.string()),
  /** When the change happened, by the cloud's clock. */
  changedAt: z.optional(z.number()),
  arrivedAt: z.number(),
  outcome: z.enum(ROUTE_OUTCOMES),
  /** The `due` of the nudge that covers it. */
  due: z.optional(z.number()),
  urgent: z.optional(z.boolean()),
  /** A digest of its caller and of the key that led here. */
  via: z.optional(z.string()),
});

const schedule = z.object({
  /** Counts the writes, and is the condition of the next. */
  revision: z.number(),
  /** When the last nudge to be scheduled is due. */
  dueAt: z.number(),
  /** How long after `dueAt` the next may be. */
  gap: z.number(),
  /**
   * The id of the event that scheduled the nudge for `dueAt`, and so has to queue it. It is always among the causes.
   */
  scheduledBy: z.optional(z.string()),
  /** Oldest first. */
  causes: z.array(cause),
});

/** How many rounds in a row a controller's own writes may take, with no outside event or edit between them. */
export const MOST_ROUNDS = 10;

/**
 * A target that never converges gets new rounds after this long with no own write. Each poll makes its controller write
 * again, so this is longer than any poll interval.
 */
export const FORGIVE_AFTER = DAY + HOUR;

/** A controller's last write to a target's resource. It is kept apart from the causes, which it would push out. */
const ownWrite = z.extend(cause, {
  /** Counts the writes of this item, and is the condition of the next. */
  revision: z.optional(z.number()),
  /** When the controller last wrote before its present run of writes. */
  priorWriteAt: z.optional(z.number()),
  /** The rounds that own writes have taken in a row, and the last of them. */
  rounds: z.optional(
    z.object({
      count: z.number(),
      /** The writes in all of these rounds. */
      writes: z.optional(z.number()),
      dueAt: z.number(),
      scheduledBy: z.string(),
      /** The last outside event before these rounds. Another one starts them again. */
      outsideEvent: z.optional(z.string()),
      /** The last edit that was known when the last round began. A later one starts the rounds again. */
      editedAt: z.optional(z.number()),
      /** The controller wrote again after the last round, so the target never converges. */
      exceeded: z.optional(z.boolean()),
      /** When that was last reported. */
      reportedAt: z.optional(z.number()),
    }),
  ),
});

export type OwnWrite = z.infer<typeof ownWrite>;
export type Cause = z.infer<typeof cause>;
export type Schedule = z.infer<typeof schedule>;

const partitionOf = (target: Target): string => PARTITIONS.target(targetId(target));

/**
 * The key holds the uid, or a recreated object's event could merge into a nudge that is addressed to its predecessor.
 */
const scheduleKey = (target: Target): ItemKey => ({ pk: partitionOf(target), sk: `schedule#${target.uid ?? ''}` });
const ownWriteKey = (target: Target): ItemKey => ({ pk: partitionOf(target), sk: 'own-write' });

export const readSchedule = (table: Table, target: Target): Promise<Schedule | undefined> =>
  readItem(table, schedule, scheduleKey(target));

/** A table on which the first `readSchedule` of each of these targets costs no call. */
export const readSchedulesAhead = (table: Table, targets: readonly Target[]): Promise<Table> =>
  readAhead(table, targets.map(scheduleKey));

/** Writes `next` if the stored schedule is still the one that it was made from. */
export const replaceSchedule = (table: Table, target: Target, next: Schedule, now: number): Promise<boolean> =>
  replaceItem(table, scheduleKey(target), next, now + RETENTION);

export const readOwnWrite = (table: Table, target: Target): Promise<OwnWrite | undefined> =>
  readItem(table, ownWrite, ownWriteKey(target));

/** Writes `next` if the stored item is still the one that it was made from. */
export const replaceOwnWrite = (table: Table, target: Target, next: OwnWrite): Promise<boolean> =>
  replaceItem(table, ownWriteKey(target), next, next.arrivedAt + RETENTION);

/** The recent events of every object that had the target's name, with its controller's last own write. Oldest first. */
export async function recentCauses(table: Table, target: Target): Promise<Cause[]> {
  const [schedules, own] = await Promise.all([
    collect(readItems(table, schedule, partitionOf(target), { prefix: 'schedule#' })),
    readItem(table, cause, ownWriteKey(target)),
  ]);
  const causes = [...schedules.flatMap((each) => each.causes), ...(own ? [own] : [])];
  return causes.sort((a, b) => a.arrivedAt - b.arrivedAt);
}
