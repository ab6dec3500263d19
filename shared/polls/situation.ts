import { weighFindings } from '../evidence/findings.ts';
import { type FeedAccess, readFeeds } from '../feeds/state.ts';
import { guardStateOf } from '../lease/presence.ts';
import type { Cluster, Control } from '../table/control.ts';
import { type GuardRecord, readGuardRecord } from '../table/guards.ts';
import { readClusterSync } from '../table/syncs.ts';
import { readUnannounced } from '../table/unannounced.ts';
import { type PollSituation, UNSEEN_AFTER } from './desired.ts';

export interface Situation extends PollSituation {
  /** When the last sync that reached every kind began. */
  readonly syncedAt: number;
  readonly guardRecord?: GuardRecord;
}

/** What a review and `explain` both go by. It reads no object and no route. */
export async function readSituation(
  access: FeedAccess & { readonly region: string },
  control: Control,
  cluster: Cluster,
): Promise<Situation> {
  const { table, clock, config, region } = access;
  const [feeds, findings, last, guardRecord] = await Promise.all([
    readFeeds(access),
    readUnannounced(table, cluster.name, clock.now()),
    readClusterSync(table, cluster.name),
    readGuardRecord(table, cluster.name),
  ]);
  const syncedAt = last?.syncedAt ?? cluster.addedAt;
  const isOutOfSync = last !== undefined && clock.now() - syncedAt > UNSEEN_AFTER;
  return {
    config,
    region,
    feeds,
    cluster,
    control,
    syncedAt,
    isOutOfSync,
    guardRecord,
    guard: guardStateOf(guardRecord, clock.now()),
    unreached: guardRecord?.unreached ?? [],
    findings,
    findingOf: weighFindings(findings),
    now: clock.now(),
  };
}
