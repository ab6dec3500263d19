/** How a message holds a nudge. Format 2 is the nudge as it is. Format 1 is read only, and turned into format 2. */
import * as z from 'zod/mini';
import { attempt, earlierNudge, type Nudge, nudge, work } from './nudge.ts';
import { PURPOSES, WORK_CLASSES } from './purposes.ts';

const format1 = z.extend(z.omit(work, { class: true, earlier: true, interval: true, unreached: true }), {
  v: z.literal(1),
  class: z.optional(z.enum(WORK_CLASSES)),
  follows: z.optional(earlierNudge),
  /** Makes a catch-up a change of the poll interval. */
  poll: z.optional(z.object({ interval: z.optional(z.number()) })),
  ...z.pick(attempt, { notBefore: true, heldSince: true, failure: true }).shape,
  /**
   * Either means that it was waiting for its budgets. In format 1 a nudge booked a slot, which is a time at which they
   * had room.
   */
  wantsSlot: z.optional(z.unknown()),
  slot: z.optional(z.unknown()),
});

/** Each nudge gets a `notBefore`, which makes `dispatch` put it into the backlog. Its booked slot is dropped. */
function fromFormat1(stored: z.infer<typeof format1>): Nudge {
  const { v: _, follows, poll, notBefore = stored.due, heldSince, failure, wantsSlot, slot, ...rest } = stored;
  const changeOfPoll = poll?.interval === undefined ? 'withdrawal' : 'grant';
  const purpose = poll ? changeOfPoll : rest.purpose;
  return {
    ...rest,
    purpose,
    class: (poll ? undefined : rest.class) ?? PURPOSES[purpose].class,
    earlier: follows,
    interval: poll?.interval,
    attempt: { notBefore: Math.max(notBefore, rest.due), heldSince, failure, paced: Boolean(wantsSlot ?? slot) },
  };
}

export const nudgeOfFormat1 = z.pipe(format1, z.transform(fromFormat1));

/** Reads what `encodeNudge` writes, and what earlier releases wrote. */
export const storedNudge = z.union([
  z.pipe(
    z.extend(nudge, { v: z.literal(2) }),
    z.transform(({ v: _, ...rest }): Nudge => rest),
  ),
  nudgeOfFormat1,
]);

export const encodeNudge = (of: Nudge): z.input<typeof storedNudge> => ({ v: 2, ...of });
