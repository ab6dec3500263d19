/** Applies a target's hits to its stored schedule. The decisions are made in merge.ts and own-writes.ts. */
import { uniqBy } from 'es-toolkit';
import { MINUTE } from '../../shared/clock.ts';
import { durationOf } from '../../shared/clouds/index.ts';
import type { Timing } from '../../shared/config/schema.ts';
import { profileFor } from '../../shared/controllers/profiles.ts';
import { samePrincipal } from '../../shared/matching/principals.ts';
import type { Hit } from '../../shared/model/hit.ts';
import { type Nudge, newNudge } from '../../shared/model/nudge.ts';
import type { RouteOutcome } from '../../shared/model/outcomes.ts';
import { type Target, targetId } from '../../shared/model/target.ts';
import type { Ports } from '../../shared/runtime/ports.ts';
import { untilUncontended } from '../../shared/table/contention.ts';
import type { Control, ControlCache } from '../../shared/table/control.ts';
import { readDelivery } from '../../shared/table/deliveries.ts';
import {
  type Cause,
  type OwnWrite,
  readOwnWrite,
  readSchedule,
  replaceOwnWrite,
  replaceSchedule,
} from '../../shared/table/schedules.ts';
import { putUnannounced } from '../../shared/table/unannounced.ts';
import type { Heard } from './journal.ts';
import { causeOf, merge, UNSCHEDULED } from './merge.ts';
import { nextRound } from './own-writes.ts';
import type { ReadPeers } from './peers.ts';

/** Nudges for the end of a slow call are rounded up to a multiple of this, so that repeated calls do not fill a row. */
const LATE_STEP = 5 * MINUTE;

export interface Scheduler extends Ports {
  readonly control: ControlCache;
}

/** A scheduler for one batch. It adds to `heard` what became of each hit. */
type BatchScheduler = Scheduler & { readonly heard: Heard[]; readonly readPeers: ReadPeers };

/** Whether a controller of the target's own cluster wrote to the target's resource. */
export function isOwnWrite({ clusters }: Control, { change, target, sideEffect }: Hit): boolean {
  const roles = clusters.get(target.cluster)?.controllerRoles ?? [];
  return !sideEffect && roles.some((role) => samePrincipal(role, change.principal));
}

/** Records one target's events of a batch, and returns the nudges that then have to be queued. */
export async function scheduleTarget(context: BatchScheduler, hits: readonly [Hit, ...Hit[]]): Promise<Nudge[]> {
  const [{ target }] = hits;
  const control = await context.control.recent();
  const isOwn = (hit: Hit): boolean => isOwnWrite(control, hit);
  const outside = hits.filter((hit) => !isOwn(hit));
  const isNews = Boolean(context.config.notifications || control.clusters.get(target.cluster)?.events);
  return [
    ...(await scheduleChanges(context, target, outside, isNews)),
    ...(await scheduleOwnWrites(context, target, hits.filter(isOwn))),
    ...hits.flatMap((hit) => lateNudges(hit, context.clock.now())),
  ];
}

/**
 * Some calls start work that takes minutes and whose end no event reports. This is the nudge for that end. It is timed
 * from the event's own time, so a redelivery gives the same work again, which adds nothing to the backlog.
 */
function lateNudges({ change, target, service, account, caller }: Hit, now: number): Nudge[] {
  const duration = durationOf(change.action);
  if (duration === undefined) return [];
  const due = Math.ceil(((change.time ?? now) + duration) / LATE_STEP) * LATE_STEP;
  const cause = `end-of-${change.action}`;
  return [newNudge({ purpose: 'change', class: 'bulk', target, service, account, caller, due, cause })];
}

async function scheduleChanges(
  context: BatchScheduler,
  target: Target,
  hits: readonly Hit[],
  isNews: boolean,
): Promise<Nudge[]> {
  const { table, clock, config, telemetry } = context;
  if (hits.length === 0) return [];
  const merged = await untilUncontended(clock, `the schedule of ${targetId(target)}`, async () => {
    const stored = (await readSchedule(table, target)) ?? UNSCHEDULED;
    const now = clock.now();
    let schedule = stored;
    const results = hits.map((hit) => {
      const result = merge(schedule, hit, now, config.timing);
      schedule = result.schedule;
      return { ...result, hit };
    });
    return schedule === stored || (await replaceSchedule(table, target, schedule, now)) ? results : undefined;
  });

  for (const { hit, outcome, looping, schedule } of merged) {
    announce(context, hit, outcome);
    // The journal gets the outcome of the event's first delivery, which may have crashed before it wrote its entry.
    const first = schedule.causes.find(({ id }) => id === hit.change.id);
    context.heard.push({
      hit,
      isNews,
      isFirst: outcome === 'scheduled',
      outcome: first?.outcome ?? outcome,
      due: first?.outcome === 'scheduled' ? first.due : undefined,
    });
    if (!looping) continue;
    telemetry.count('target.looping', target.cluster);
    telemetry.log('warn', 'looping', { target: targetId(target), principal: hit.change.principal });
  }
  const nudges = merged.flatMap(({ hit, send }) => (send ? nudgeFor(hit, send) : []));
  return uniqBy(nudges, ({ cause, caller }) => `${cause}/${caller}`);
}

async function scheduleOwnWrites(context: BatchScheduler, target: Target, hits: readonly Hit[]): Promise<Nudge[]> {
  const { table, clock, config, telemetry } = context;
  const { afterWrite } = profileFor(config, target);
  const nudges: Nudge[] = [];
  for (const hit of hits) {
    const { action } = hit.change;
    const { count: peers, editedAt } = await context.readPeers(hit);
    const round = await untilUncontended(clock, `the schedule of ${targetId(target)}`, async () => {
      const [last, schedule] = await Promise.all([readOwnWrite(table, target), readSchedule(table, target)]);
      const nudgedAt = await lastRoundNudgedAt(context, target, last);
      const history = { last, outsideEvent: schedule?.causes.at(-1)?.id, editedAt, nudgedAt };
      const write = causeOf(hit, 'own-write', clock.now());
      const next = nextRound(history, write, clock.now(), config.timing);
      // This goes first: once the record is stored, a redelivery of the write finds nothing to report.
      if (next.neverConverges || next.stillDiverges)
        await putUnannounced(table, target, action, write.arrivedAt, 'never-converges');
      const priorWriteAt = beforeThisRun(last, write, config.timing);
      const isRecorded = !next.record || (await replaceOwnWrite(table, target, { ...next.record, priorWriteAt }));
      return isRecorded ? { ...next, priorWriteAt } : undefined;
    });

    // A controller that reads again by itself does so only for the object that it wrote for. The event does not say
    // which of several objects that was, so each of them gets a nudge.
    const needsNudge = afterWrite === 'waits' || (afterWrite === 'reads-again' && peers > 1);
    const send = needsNudge ? round.send : undefined;
    announce(context, hit, 'own-write');
    context.heard.push({
      hit,
      outcome: 'own-write',
      due: send?.due,
      priorWriteAt: round.priorWriteAt,
      neverConverges: round.neverConverges || undefined,
      stillDiverges: round.stillDiverges || undefined,
      repeats: round.repeats || undefined,
    });
    if (send) nudges.push({ ...nudgeFor(hit, send), class: 'bulk', changedAt: undefined });
    if (!round.neverConverges && !round.stillDiverges) continue;
    telemetry.count('target.never-converges', target.cluster);
    telemetry.log('warn', 'never converges', { target: targetId(target), action });
  }
  return nudges;
}

/**
 * When the last round's nudge ended. A backlog may have put that nudge off, and the wait must not pass for a quiet
 * spell. It is read only if the round was due long enough ago for that to matter.
 */
async function lastRoundNudgedAt(
  ports: Ports,
  target: Target,
  last: OwnWrite | undefined,
): Promise<number | undefined> {
  const { rounds } = last ?? {};
  if (!rounds || rounds.exceeded || ports.clock.now() - rounds.dueAt <= ports.config.timing.longestGap)
    return undefined;
  const round = { target, purpose: 'change', due: rounds.dueAt, cause: rounds.scheduledBy } as const;
  return (await readDelivery(ports.table, round))?.at;
}

/** When the controller last wrote before its present run of writes. One correction may take several calls. */
const beforeThisRun = (last: OwnWrite | undefined, write: Cause, { explainsFor }: Timing): number | undefined =>
  last && write.arrivedAt - last.arrivedAt > explainsFor ? last.arrivedAt : last?.priorWriteAt;

function announce({ telemetry }: Ports, { change, target }: Hit, outcome: RouteOutcome): void {
  telemetry.count(`route.${outcome}`, target.cluster);
  telemetry.log('info', 'route', { outcome, event: change.id, action: change.action, target: targetId(target) });
}

function nudgeFor(hit: Hit, { id, arrivedAt, due = arrivedAt, changedAt }: Cause): Nudge {
  const { target, service, account, caller } = hit;
  return newNudge({ purpose: 'change', class: hit.class, target, service, account, caller, due, cause: id, changedAt });
}
