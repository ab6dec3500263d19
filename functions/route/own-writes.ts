/**
 * An own write is a change that a cluster's controller has made to the cloud itself. Nudging for each would be a loop,
 * so they are counted in rounds. A round begins with a write, and takes in all those that follow until it is due. If
 * the controller would not read again by itself, it gets a nudge at that time. The next write begins the next round.
 *
 * A provider that applies one setting in each reconcile is done after a few rounds. One that is still writing after
 * `MOST_ROUNDS` has a permanent diff, such as a policy that the cloud always rewrites. Its target never converges, and
 * gets no more nudges for own writes.
 */
import { MINUTE, SECOND } from '../../shared/clock.ts';
import type { Timing } from '../../shared/config/schema.ts';
import { type Cause, FORGIVE_AFTER, MOST_ROUNDS, type OwnWrite } from '../../shared/table/schedules.ts';

/** The longest round. It leaves time for the calls in between, so that a round's nudge comes within a minute. */
const LONGEST_WAIT = 45 * SECOND;

/** A permanent diff is reported again this often, which keeps its hourly alarm raised. */
const REPORT_EVERY = 50 * MINUTE;

export interface OwnWriteHistory {
  readonly last?: OwnWrite;
  /** The id of the target's last outside event. */
  readonly outsideEvent?: string;
  /** When an object that the write reached was last created or got a new generation. */
  readonly editedAt?: number;
  /** When the last round's nudge ended. A backlog can put a round off for hours. */
  readonly nudgedAt?: number;
}

export interface OwnWriteRound {
  /** What to store, if anything has changed. */
  readonly record?: OwnWrite;
  /** The write that begins a round. Its nudge may be queued once the record is stored. */
  readonly send?: Cause;
  /** This write is the first past the last round. */
  readonly neverConverges?: boolean;
  /** The writes have gone on since the permanent diff was last reported. */
  readonly stillDiverges?: boolean;
  /** These rounds have had so many writes that this one counts as no new correction. */
  readonly repeats?: boolean;
}

type Rounds = NonNullable<OwnWrite['rounds']>;

/** The rounds that a write at `now` continues. An outside event, an edit or a quiet spell starts them afresh. */
function roundsSoFar(history: OwnWriteHistory, now: number, timing: Timing): Rounds | undefined {
  const { last, outsideEvent, editedAt = 0, nudgedAt = 0 } = history;
  const { rounds } = last ?? {};
  if (!last || !rounds || outsideEvent !== rounds.outsideEvent || editedAt > (rounds.editedAt ?? 0)) return undefined;
  const quiet = rounds.exceeded
    ? now - last.arrivedAt > FORGIVE_AFTER
    : now - Math.max(rounds.dueAt, nudgedAt) > timing.longestGap;
  return quiet ? undefined : rounds;
}

export function nextRound(history: OwnWriteHistory, write: Cause, now: number, timing: Timing): OwnWriteRound {
  const { last, outsideEvent, editedAt } = history;
  const { revision = 0, rounds: stored } = last ?? {};
  // Its first delivery may have crashed between recording and sending. The token makes a second message harmless.
  if (stored?.scheduledBy === write.id) return { send: { ...write, due: stored.dueAt } };
  if (last?.id === write.id) return {};

  const rounds = roundsSoFar(history, now, timing);
  const writes = (rounds?.writes ?? 0) + 1;
  const repeats = writes > MOST_ROUNDS;
  if (stored && stored.dueAt > now + timing.clockMargin) {
    const joined = rounds ? { ...stored, writes } : stored;
    return { repeats, record: { ...write, due: stored.dueAt, revision, rounds: joined } };
  }

  const count = rounds?.count ?? 0;
  if (rounds && count >= MOST_ROUNDS) {
    const isDue = now - (rounds.reportedAt ?? 0) >= REPORT_EVERY;
    const reportedAt = isDue ? now : rounds.reportedAt;
    return {
      repeats: true,
      neverConverges: !rounds.exceeded,
      stillDiverges: rounds.exceeded && isDue,
      record: { ...write, revision, rounds: { ...rounds, writes, exceeded: true, reportedAt } },
    };
  }
  const dueAt = now + Math.min(timing.firstGap * 2 ** count, LONGEST_WAIT);
  const send = { ...write, due: dueAt };
  const next = { count: count + 1, writes, dueAt, scheduledBy: write.id, outsideEvent, editedAt };
  return { send, repeats, record: { ...send, revision, rounds: next } };
}
