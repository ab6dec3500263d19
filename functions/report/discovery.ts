/**
 * Keeps the table in step with a worker's discovery. The caller holds the cluster's sync lease.
 *
 * Each report of a scan names the cursor that it follows, so a report that comes after a lost one is skipped. A round,
 * which is one sync of the worker, ends with a digest of each kind. Where the table disagrees with a digest, the worker
 * is asked to list that kind again. So a restart, a lost report and a wiped table all mend themselves.
 */

import { filterAsync } from 'es-toolkit';
import { applyReport } from '../../shared/discovery/apply.ts';
import { kindDigest } from '../../shared/discovery/position.ts';
import { holdsLongPolls, retireIfDone } from '../../shared/discovery/unwanted.ts';
import { messageOf } from '../../shared/errors.ts';
import { positionOf, type Report } from '../../shared/model/scan.ts';
import { type KindRef, kindId } from '../../shared/model/target.ts';
import { wakeDrain } from '../../shared/queues/nudges.ts';
import { type DiscoveryMessage, otherVersionOf, type Round, sendSyncCommand } from '../../shared/queues/workers.ts';
import type { Ports } from '../../shared/runtime/ports.ts';
import { updateProviderFacts } from '../../shared/table/providers.ts';
import {
  type ClusterSync,
  type KindSync,
  putClusterSync,
  putKindSync,
  readClusterSync,
  readKindSync,
  readKindSyncs,
  unsynced,
} from '../../shared/table/syncs.ts';

/** Keeps a repair command within one message. The next round asks about the rest. */
const MISSING_PER_COMMAND = 500;

/** The first protocol that has the command `refused`. An older worker would make a dead letter of it. */
const FIRST_TO_KNOW_REFUSAL = 4;

export interface WorkerDiscovery extends Ports {
  /** The fingerprint of the stack's own key rules. */
  readonly rules: string;
}

export async function applyDiscovery(context: WorkerDiscovery, cluster: string, sent: DiscoveryMessage): Promise<void> {
  const syncOf = async (kind: KindRef): Promise<KindSync> =>
    (await readKindSync(context.table, cluster, kind)) ?? unsynced(cluster, kind);
  switch (sent.type) {
    case 'scan':
      return applyScan(context, await syncOf(sent.report.kind), sent.report, sent.follows);
    case 'health':
      return void (await putKindSync(context.table, { ...(await syncOf(sent.kind)), error: sent.error }));
    case 'retired':
      return void (await retireIfDone(context, await syncOf(sent.kind), sent.isUninstalled === true));
    case 'providers':
      return updateProviderFacts(context.table, cluster, sent.facts);
    case 'round':
      return endRound(context, cluster, sent);
    case 'unreachable':
      context.telemetry.count('cluster.unreachable', cluster);
      context.telemetry.log('warn', 'sync', { result: 'failed', cluster, error: sent.error });
      return recordSync(context, cluster, sent, { error: sent.error });
  }
}

/** A report that is skipped or fails leaves the kind's cursor behind. The end of the round then asks for a repair. */
async function applyScan(
  context: WorkerDiscovery,
  sync: KindSync,
  report: Report,
  previousPosition?: string,
): Promise<void> {
  const about = { cluster: sync.cluster, kind: kindId(sync.kind) };
  if (report.page?.index !== 0 && previousPosition !== positionOf(sync.cursor)) {
    return context.telemetry.log('info', 'report out of step', about);
  }
  try {
    await applyReport(context, sync, report);
  } catch (error) {
    // Having it delivered again would make every other kind of the cluster wait behind this one.
    context.telemetry.log('warn', 'kind failed', { ...about, error: messageOf(error) });
    await putKindSync(context.table, { ...sync, error: `its report could not be applied: ${messageOf(error)}` });
  }
}

async function endRound(context: WorkerDiscovery, cluster: string, round: Round): Promise<void> {
  const theirs = new Map(Object.entries(round.kinds));
  const syncs = await readKindSyncs(context.table, cluster);
  const ours = new Map(syncs.map((sync) => [kindId(sync.kind), sync]));
  const relist = [...theirs.keys()].filter((id) => kindDigest(ours.get(id) ?? {}) !== theirs.get(id));
  const missing = syncs.filter(({ kind }) => !theirs.has(kindId(kind))).slice(0, MISSING_PER_COMMAND);
  if (relist.length + missing.length > 0) {
    const kept = await filterAsync(missing, (sync) => holdsLongPolls(context.table, sync), { concurrency: 16 });
    await sendSyncCommand(context.queues, cluster, {
      type: 'repair',
      relist,
      missing: missing.map(({ kind }) => kind),
      ...(kept.length > 0 && { keep: kept.map(({ kind }) => kindId(kind)) }),
    });
  }

  // Under other rules, the keys of objects may not match those of events. The sync then counts as failed, which raises
  // the alarm.
  const otherRules = `the worker's key rules (${round.rules}) are not the stack's (${context.rules}); give it the stack's version and settings`;
  const error =
    otherVersionOf({ cluster, workerProtocol: round.protocol }) ??
    (round.rules === context.rules ? undefined : otherRules);
  const failingKinds = syncs.filter((sync) => sync.error !== undefined).length;
  const behind = missing.length > 0 || relist.some((id) => ours.get(id)?.error === undefined);
  const failed = error !== undefined || (failingKinds > 0 && failingKinds === syncs.length);
  const result = failed ? 'failed' : behind ? 'unfinished' : 'synced';
  await recordSync(context, cluster, round, { failingKinds, error, synced: result === 'synced' });
  context.telemetry.log(failed ? 'warn' : 'info', 'sync', { result, cluster, kinds: theirs.size, failingKinds, error });
}

async function recordSync(
  { table, queues, clock }: Ports,
  cluster: string,
  sent: Pick<Round, 'startedAt' | 'protocol' | 'listedSince'>,
  { synced, ...summary }: Partial<Pick<ClusterSync, 'failingKinds' | 'error'>> & { synced?: boolean },
): Promise<void> {
  // A clock that runs ahead must not keep a silent worker looking fresh.
  const startedAt = Math.min(sent.startedAt, clock.now());
  const last = await readClusterSync(table, cluster);
  const syncedAt = synced ? startedAt : last?.syncedAt;
  await putClusterSync(table, {
    cluster,
    startedAt,
    syncedAt,
    failingKinds: last?.failingKinds ?? 0,
    workerProtocol: sent.protocol,
    listedSince: sent.listedSince,
    ...summary,
  });
  if (sent.protocol === last?.workerProtocol) return;

  // The worker is new or has changed its version. It now either gets its backlog, or is told why it does not.
  const reason = otherVersionOf({ cluster, workerProtocol: sent.protocol });
  if (!reason) await wakeDrain(queues, cluster);
  else if ((sent.protocol ?? 1) >= FIRST_TO_KNOW_REFUSAL)
    await sendSyncCommand(queues, cluster, { type: 'refused', reason });
}
