/**
 * A nudge is one patch that wakes a target's controller, and also the message or the entry in the backlog that asks for
 * that patch. It has two halves. Its work says what has to be done, and never changes. Its attempt says how far that
 * has come, and is replaced whenever the work is put off.
 */
import * as z from 'zod/mini';
import { type ScopedKey, serviceOf } from './key.ts';
import { leaseReport } from './lease.ts';
import { NUDGE_OUTCOMES } from './outcomes.ts';
import { PURPOSE_NAMES, PURPOSES, WORK_CLASSES } from './purposes.ts';
import { type Target, target } from './target.ts';
import { parseToken } from './token.ts';

/** The nudge that some later work depends on. */
export const earlierNudge = z.object({
  token: z.string(),
  /** How many checks came before this one. */
  round: z.number(),
  /** When the later work gives up. */
  until: z.number(),
  /**
   * The object's generation, if it was quiet when it was nudged. Only then can a new stamp by ACK be taken for an
   * answer.
   */
  quietGeneration: z.optional(z.number()),
  /**
   * A digest of the object's status when it was nudged. Where no token is echoed, a changed status shows that the
   * controller has looked.
   */
  statusDigest: z.optional(z.string()),
});

/** What has to be done. No failure or wait changes it. */
export const work = z.object({
  purpose: z.enum(PURPOSE_NAMES),
  class: z.enum(WORK_CLASSES),
  target,
  /** With `account`, this says whose budget the nudge spends. */
  service: z.string(),
  account: z.optional(z.string()),
  /** A digest of whoever made the change, so that callers can take turns. */
  caller: z.optional(z.string()),
  /** Any patch that starts after this time does the work. With `purpose` and `cause`, it also identifies the work. */
  due: z.number(),
  /** The id of the event that scheduled the work, or of whatever else asked for it. */
  cause: z.string(),
  /** When the change happened, by the cloud's clock. */
  changedAt: z.optional(z.number()),
  /**
   * The target's kind is known to answer nudges, so its confirmation waits for an answer. Only a manual nudge sets
   * this.
   */
  kindAnswers: z.optional(z.boolean()),
  /** Only a follow-up, a check or a confirmation has this. */
  earlier: z.optional(earlierNudge),
  /** The long poll that a grant gives, or how long a renewal of the Lease lasts. */
  interval: z.optional(z.number()),
  /** Only a renewal has this: the objects and kinds whose long polls the guard is to take back. See `unreachedName`. */
  unreached: z.optional(z.array(z.string())),
});

/** A run of failed attempts. */
const failure = z.object({
  /** When it began. Time that was spent waiting for a budget or a pause is left out. */
  since: z.number(),
  count: z.number(),
  reason: z.string(),
  /** The last attempt was refused by RBAC or by admission control. */
  refused: z.optional(z.boolean()),
});

/** How far the work has come. shared/delivery/transitions.ts says how it changes. */
export const attempt = z.object({
  /** The earliest time to try, if that is not the work's `due`. It is also the nudge's position in the backlog. */
  notBefore: z.optional(z.number()),
  /** When the present hold began. Time that was spent waiting for anything else is left out. */
  heldSince: z.optional(z.number()),
  failure: z.optional(failure),
  /** It is ready to be patched, and waits only for room in its budgets. */
  paced: z.optional(z.boolean()),
  /** The key of the pause that holds it back: see `pauseKeyOf`. */
  parkedBy: z.optional(z.string()),
});

export const nudge = z.extend(work, {
  attempt,
  /** The id of this attempt in the backlog. A nudge that has never had to wait has none. */
  ticket: z.optional(z.string()),
  /** Its permit: its budgets have been charged, so it may patch if it is picked up by this time. */
  permitUntil: z.optional(z.number()),
  /** The hub sets this to tell a worker that its cluster is in shadow mode. */
  shadow: z.optional(z.boolean()),
});

/** What came of picking a nudge up once. It holds identifiers only, so a worker may send it. */
export const result = z.object({
  outcome: z.enum(NUDGE_OUTCOMES),
  reason: z.optional(z.string()),
  /** The token that was written. */
  token: z.optional(z.string()),
  /** Whether the object said that it matches the cloud, where it says so. */
  synced: z.optional(z.boolean()),
  /** The cluster could not be reached, or would not take a call from us at all. */
  unreachable: z.optional(z.boolean()),
  /** The next attempt, if the work is not over. */
  next: z.optional(nudge),
  /** The follow-up, check and confirmation that the patch calls for. */
  steps: z.optional(z.array(nudge)),
  /** Only a renewal has this. */
  lease: z.optional(leaseReport),
});

export type EarlierNudge = z.infer<typeof earlierNudge>;
export type Work = z.infer<typeof work>;
export type Attempt = z.infer<typeof attempt>;
export type Nudge = z.infer<typeof nudge>;
export type Result = z.infer<typeof result>;

/** The same work with another attempt. The ticket and the permit belong to the last attempt, so they are dropped. */
export function withAttempt(of: Work & Partial<Nudge>, next: Attempt): Nudge {
  const { ticket: _ticket, permitUntil: _permit, shadow: _shadow, ...rest } = of;
  return { ...rest, attempt: next };
}

/** A first attempt at some work. */
export const newNudge = (of: Work, notBefore?: number): Nudge => withAttempt(of, { notBefore });

/** The cause of every nudge that discovery queues. The nudges of its checks carry it too. */
export const CATCH_UP = 'catch-up';

/** The budget's service for a target that has no key. */
const NO_SERVICE = 'none';

/** A nudge that no event scheduled, due at once. `key` picks its budget. */
export const directNudge = (
  purpose: 'catch-up' | 'manual' | 'grant' | 'withdrawal',
  to: Target,
  key: ScopedKey | undefined,
  cause: string,
  now: number,
): Nudge =>
  newNudge({
    purpose,
    class: PURPOSES[purpose].class,
    target: to,
    service: key ? serviceOf(key.key) : NO_SERVICE,
    account: key?.account,
    due: now,
    cause,
  });

/**
 * Gives a target a long poll, or with no `interval` takes it back. Such a patch wakes the controller as a token does.
 */
export function pollChange(to: Target, key: ScopedKey | undefined, interval: number | undefined, due: number): Nudge {
  const purpose = interval === undefined ? 'withdrawal' : 'grant';
  return { ...directNudge(purpose, to, key, `poll-${purpose}`, due), interval };
}

export const changesPoll = ({ purpose }: Pick<Work, 'purpose'>): boolean => PURPOSES[purpose].patches === 'interval';

export type WorkId = Pick<Work, 'purpose' | 'cause' | 'due'>;

export const isSameWork = (a: WorkId, b: WorkId): boolean =>
  a.purpose === b.purpose && a.cause === b.cause && a.due === b.due;

/** The earliest time at which the attempt may be made. */
export const readyAt = ({ due, attempt: { notBefore = due } }: Nudge): number => notBefore;

/** When the nudge was sent that this work follows up. For work that follows none, when it was due. */
export const openedAt = ({ earlier, due }: Work): number => parseToken(earlier?.token)?.writtenAt ?? due;

/**
 * Whether the attempt is likely to patch. Any other reads its object first, and only then asks for room in its budgets.
 */
export const expectsToPatch = ({ earlier, attempt: { paced, failure, heldSince } }: Nudge): boolean =>
  paced === true || !(earlier || failure || heldSince !== undefined);
