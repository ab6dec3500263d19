/** Decides which kinds to review, and what a review does about each object. No I/O: the time is a parameter. */

import { DAY, HOUR, MINUTE } from '../clock.ts';
import { WEBHOOKS } from '../config/clouds.ts';
import { profileFor } from '../controllers/profiles.ts';
import { NO_GAP, nextGap } from '../delivery/gap.ts';
import { digest } from '../digest.ts';
import { unreachedOfKind } from '../model/lease.ts';
import { type Nudge, newNudge, pollChange } from '../model/nudge.ts';
import { positionOf } from '../model/scan.ts';
import { kindId } from '../model/target.ts';
import { hasLapsed } from '../table/control.ts';
import type { Entry } from '../table/inventory.ts';
import type { PollCounts, Review } from '../table/polls.ts';
import type { KindSync } from '../table/syncs.ts';
import {
  type DesiredPoll,
  desiredPollOf,
  isOursToTakeBack,
  isOutTooLong,
  obstacleOfKind,
  type PollSituation,
} from './desired.ts';
import { comingPollOf, longPollOf } from './entries.ts';

const ENTRIES_A_MINUTE = 250;

/**
 * How long to wait before all the entries of a kind are read again, for work that is not urgent. Reading costs money,
 * so the wait is a minute for each `ENTRIES_A_MINUTE` objects: none for 200, and 20 minutes for 5,000.
 */
export const waitBeforeRereading = (objects: number, longest: number): number =>
  Math.min(Math.floor(objects / ENTRIES_A_MINUTE) * MINUTE, longest);

/** The longest wait for a routine review. It is shorter while polls are changing, since an operator may be watching. */
const LONGEST_WAIT = { whileChanging: 10 * MINUTE, otherwise: HOUR };

/** A digest of all that a kind's desired polls depend on, apart from its objects and the time. */
export function basisOf(situation: PollSituation, sync: KindSync, feedIds: readonly string[]): string {
  const { config, cluster, control, feeds, findings, now } = situation;
  const ofKind = `${cluster.name}/${kindId(sync.kind)}/`;
  const inputs = [
    [config.polls, config.subscriptions, ...WEBHOOKS.map((name) => config[name] !== undefined)],
    [
      cluster.shadow,
      situation.guard,
      obstacleOfKind(situation, sync),
      ...unreachedOfKind(situation.unreached, sync.kind),
    ],
    control.pauses
      .filter((pause) => !hasLapsed(pause, now) && (pause.scope.cluster ?? cluster.name) === cluster.name)
      .map(({ scope }) => scope)
      .filter(({ name, kind }) => name === undefined || kind?.toLowerCase() === kindId(sync.kind).toLowerCase()),
    feedIds.map((id) => [feeds.get(id)?.state, feeds.get(id)?.liveSince, isOutTooLong(situation, id)]),
    [...findings].filter(([id]) => id.startsWith(ofKind)),
  ];
  return digest(inputs);
}

/** Whether a review has gone by something that no longer holds, so that any object of the kind may have lost cover. */
export const isOutdated = (situation: PollSituation, sync: KindSync, last: Review): boolean =>
  last.basis !== basisOf(situation, sync, last.feeds);

/**
 * Whether a kind is due for a review that can only bring grants and new counts. Discovery marks any object that may
 * have lost its cover, so no withdrawal waits for this.
 */
export function isRoutineDue({ now }: PollSituation, sync: KindSync, last: Review): boolean {
  const longest =
    last.counts.granting + last.counts.withdrawing > 0 ? LONGEST_WAIT.whileChanging : LONGEST_WAIT.otherwise;
  const mayHaveChanged =
    last.position !== positionOf(sync.cursor) || (last.changesAt !== undefined && last.changesAt <= now);
  return mayHaveChanged && now >= last.at + waitBeforeRereading(sync.objects, longest);
}

/** What a review does about one object. */
export interface Step {
  readonly entry: Entry;
  readonly desired: DesiredPoll;
  /** The work to queue, and then the entry to store. */
  readonly change?: Nudge;
  readonly updated?: Entry;
  /** The change that is under way is no longer wanted. */
  readonly callsOff?: boolean;
  /** The gap between this object's grants has reached its longest, so something keeps removing the annotation. */
  readonly looping?: boolean;
  /** When the object has to be looked at again, even if nothing else changes. */
  readonly changesAt?: number;
}

export function stepFor(situation: PollSituation, sync: KindSync, entry: Entry): Step {
  const { config, now } = situation;
  const { target, keys, decided } = entry;
  const desired = desiredPollOf(situation, sync, entry);
  const { interval } = desired;
  const isNew = interval !== comingPollOf(entry);
  const decide = (at: number, grants = decided?.grants): Entry => ({
    ...entry,
    decided: { interval, at, grants },
  });
  // Decisions are ordered by their times, and the last may have been made by a clock that is ahead of this one.
  const at = Math.max(now, (decided?.at ?? 0) + 1);
  const step = { entry, desired, changesAt: desired.from };

  if (interval !== longPollOf(entry)) {
    // Work that has not landed by the time its retries end is a dead letter or has expired.
    const askAgainAt = (decided?.at ?? now) + config.timing.retryFor;
    if (isNew || askAgainAt <= now) {
      const change = pollChange(target, keys[0], interval, at);
      const changesAt = at + config.timing.retryFor;
      if (interval === undefined) return { ...step, change, updated: decide(at), changesAt };
      // Something may remove the annotation as often as it is set, so grants keep a doubling gap as changes do.
      const { looping, ...grants } = nextGap(decided?.grants ?? NO_GAP, now, config.timing);
      return { ...step, change: newNudge(change, grants.dueAt), updated: decide(at, grants), changesAt, looping };
    }
    step.changesAt = askAgainAt;
  }
  return isNew ? { ...step, updated: decide(at), callsOff: true } : step;
}

export const noCounts = (): PollCounts => ({ long: 0, readsSaved: 0, granting: 0, withdrawing: 0, short: {} });

/**
 * Adds one object to its kind's counts. `readsSaved` goes by the provider's default interval, and `status` corrects it
 * where the real interval is known.
 */
export function countStep({ config, cluster }: PollSituation, counts: PollCounts, { entry, desired }: Step): void {
  const long = longPollOf(entry);
  const { reason } = desired;
  if (long !== undefined) {
    const { defaultPoll = long } = profileFor(config, { ...entry.target, spec: { forProvider: {} } });
    counts.long++;
    // Another stack's long poll is shown, but what it saves is that stack's to report.
    if (isOursToTakeBack(cluster, entry)) counts.readsSaved += Math.max(DAY / defaultPoll - DAY / long, 0);
    if (desired.interval === undefined) counts.withdrawing++;
  } else if (reason === undefined) counts.granting++;
  else counts.short[reason] = (counts.short[reason] ?? 0) + 1;
}
