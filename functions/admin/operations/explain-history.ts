/** Joins a target's events to what became of their nudges. No I/O. */

import { type EventView, maybeTimeView, type NudgeView, timeView } from '../../../shared/admin/views.ts';
import { isPlausibleTime } from '../../../shared/model/event.ts';
import { isSameWork, type Nudge, readyAt } from '../../../shared/model/nudge.ts';
import type { NudgeOutcome } from '../../../shared/model/outcomes.ts';
import { PURPOSES } from '../../../shared/model/purposes.ts';
import { parseToken } from '../../../shared/model/token.ts';
import type { DeliveryRecord } from '../../../shared/table/deliveries.ts';
import type { Cause } from '../../../shared/table/schedules.ts';

/** Nudges that no event caused are limited, so that a week of them does not hide the events. */
const OTHER_NUDGES_SHOWN = 16;

const ANSWERS: readonly NudgeOutcome[] = ['confirmed', 'unconfirmable', 'unanswered'];

/** What the object itself says: the controller has handled every token up to some time, or it cannot say so at all. */
export type LiveAnswer = { readonly confirmedUpTo: number } | 'unconfirmable' | undefined;

const patches = ({ purpose }: DeliveryRecord): boolean => PURPOSES[purpose].patches === 'always';

/** A later nudge of the target may have done the work of one that waited. */
const isPassedOn = (record: DeliveryRecord): boolean =>
  record.outcome === 'parked' || (patches(record) && (record.outcome === 'paced' || record.outcome === 'superseded'));

/** The records, and in their order what waits in the backlog and has not been tried yet. Steps that lie ahead are left out. */
export function withWaiting(
  records: readonly DeliveryRecord[],
  waiting: readonly Nudge[],
  now: number,
): DeliveryRecord[] {
  const untried = waiting.filter((nudge) => !nudge.earlier && !records.some((record) => isSameWork(record, nudge)));
  const asRecord = (nudge: Nudge): DeliveryRecord => {
    const { purpose, due, cause } = nudge;
    const state =
      readyAt(nudge) > now
        ? ({ outcome: 'waiting', nextAt: readyAt(nudge) } as const)
        : ({ outcome: 'paced' } as const);
    return { purpose, due, cause, at: now, ...state };
  };
  return [...records, ...untried.map(asRecord)].sort((a, b) => a.due - b.due);
}

export function historyOf(
  causes: readonly Cause[],
  records: readonly DeliveryRecord[],
  live: LiveAnswer,
): { events: EventView[]; nudges: NudgeView[] } {
  const nudges = records.filter(({ purpose }) => purpose !== 'confirm');

  function answerTo(sent: DeliveryRecord): Pick<DeliveryRecord, 'outcome' | 'reason'> {
    const writtenAt = parseToken(sent.token)?.writtenAt ?? sent.at;
    const recorded = records.find(
      ({ purpose, due, cause, outcome }) =>
        purpose === 'confirm' && due === sent.due && cause === sent.cause && ANSWERS.includes(outcome),
    );
    if (recorded) return recorded;
    if (live === 'unconfirmable')
      return { outcome: live, reason: 'it was sent, but this kind has never been seen to report a nudge' };
    return live && live.confirmedUpTo >= writtenAt ? { outcome: 'confirmed' } : sent;
  }

  function viewOf(record: DeliveryRecord): NudgeView {
    const { purpose, due, at, nextAt } = record;
    const { outcome, reason } = record.outcome === 'sent' ? answerTo(record) : record;
    return { purpose, outcome, reason, due: timeView(due), at: timeView(at), nextAt: maybeTimeView(nextAt) };
  }

  const successorOf = (record: DeliveryRecord): DeliveryRecord =>
    (isPassedOn(record) && nudges.find((later) => later.due >= record.due && patches(later) && !isPassedOn(later))) ||
    record;

  const shown = new Set<DeliveryRecord>();
  function nudgeFor(due: number): NudgeView {
    const record = nudges.find((each) => each.purpose === 'change' && each.due === due);
    if (!record) return { purpose: 'change', outcome: 'waiting', due: timeView(due) };
    shown.add(record).add(successorOf(record));
    return viewOf(successorOf(record));
  }

  const events = causes.map(({ id, action, principal, session, changedAt, arrivedAt, outcome, due }) => ({
    id,
    action,
    principal,
    session,
    // A stored cause may have the absurd year that its event claimed.
    changedAt: maybeTimeView(isPlausibleTime(changedAt) ? changedAt : undefined),
    arrivedAt: timeView(arrivedAt),
    outcome,
    nudge: due === undefined ? undefined : nudgeFor(due),
  }));
  const others = nudges.filter((record) => !shown.has(record) && successorOf(record) === record);
  return { events, nudges: others.slice(-OTHER_NUDGES_SHOWN).map(viewOf) };
}
