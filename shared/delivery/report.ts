/** Tells operators what became of a nudge: in its target's records, the log and the metrics. */
import { SECOND } from '../clock.ts';
import { profileFor } from '../controllers/profiles.ts';
import { changesPoll, type Nudge, openedAt, type Result, readyAt } from '../model/nudge.ts';
import type { NudgeOutcome } from '../model/outcomes.ts';
import { groupOf, targetId } from '../model/target.ts';
import type { Ports } from '../runtime/ports.ts';
import { recordFailed, type Telemetry } from '../runtime/telemetry.ts';
import { recordAnswer } from '../table/answers.ts';
import { putDelivery } from '../table/deliveries.ts';

const TROUBLE: readonly NudgeOutcome[] = ['retrying', 'dead-letter', 'expired', 'unanswered'];

/** Delivery does not depend on the records, so one that cannot be written is only counted and logged. */
export async function report(ports: Ports, nudge: Nudge, result: Result): Promise<void> {
  const { clock, telemetry } = ports;
  const { target } = nudge;
  const now = clock.now();
  try {
    await record(ports, nudge, result, now);
  } catch (error) {
    recordFailed(telemetry, 'record not written', error, { cluster: target.cluster, target: targetId(target) });
  }
  if (result.outcome !== 'waiting') announce(telemetry, nudge, result, now);
}

async function record({ table, config }: Ports, nudge: Nudge, result: Result, at: number): Promise<void> {
  const { target, purpose, due, cause } = nudge;
  const { outcome, reason, token, synced, next } = result;
  const nextAt = outcome === 'paced' || outcome === 'parked' ? undefined : next?.attempt.notBefore;
  await putDelivery(table, target, { purpose, due, cause, outcome, reason, at, nextAt, token, synced });
  if (outcome === 'confirmed' || outcome === 'unanswered') {
    await recordAnswer(table, {
      cluster: target.cluster,
      group: groupOf(target),
      kind: target.kind,
      answered: outcome === 'confirmed',
      conclusive: !profileFor(config, target).gate,
      sentAt: openedAt(nudge),
      reason,
      at,
    });
  }
}

function announce(telemetry: Telemetry, nudge: Nudge, result: Result, now: number): void {
  const { outcome, reason, unreachable } = result;
  const { purpose, cause, changedAt, attempt } = nudge;
  const { cluster } = nudge.target;
  const target = targetId(nudge.target);
  telemetry.log(TROUBLE.includes(outcome) ? 'warn' : 'info', 'nudge', {
    outcome,
    reason,
    purpose,
    event: cause,
    target,
  });
  telemetry.count(`nudge.${outcome}`, cluster);
  if (changesPoll(nudge) && outcome === 'sent')
    telemetry.count(purpose === 'grant' ? 'polls.granted' : 'polls.withdrawn', cluster);
  if (purpose === 'stand-in' && outcome === 'sent') telemetry.count('polls.stood-in', cluster);
  if (unreachable) telemetry.count('cluster.unreachable', cluster);
  // These outcomes can end work that was still waiting its turn in the backlog, which does not make it overdue.
  if (outcome !== 'superseded' && outcome !== 'paused')
    telemetry.measure('nudge.overdue', Math.max(now - (attempt.failure?.since ?? readyAt(nudge)), 0) / SECOND, cluster);
  if (changedAt !== undefined && (outcome === 'sent' || outcome === 'shadow')) {
    telemetry.measure('nudge.latency', Math.max(now - changedAt, 0), cluster);
  }
}
