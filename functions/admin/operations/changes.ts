import { sortBy, uniqBy } from 'es-toolkit';
import type { Selector } from '../../../shared/admin/inputs.ts';
import type { InputOf } from '../../../shared/admin/operations.ts';
import { type ChangeView, maybeTimeView, timeView } from '../../../shared/admin/views.ts';
import { nameOfCaller } from '../../../shared/clouds/index.ts';
import { digest } from '../../../shared/digest.ts';
import { InputError } from '../../../shared/errors.ts';
import { correctionsAmong } from '../../../shared/evidence/corrected.ts';
import { LONGEST_POLL } from '../../../shared/evidence/judge.ts';
import { tolerantReader } from '../../../shared/evidence/unreadable.ts';
import { LIMITS } from '../../../shared/limits.ts';
import { callerOf } from '../../../shared/model/caller.ts';
import { parseFeedId } from '../../../shared/model/feed.ts';
import { isKindCalled, type Target, targetId } from '../../../shared/model/target.ts';
import { RETENTION } from '../../../shared/table/items.ts';
import { type ChangeEntry, type Reached, readJournal, startOf, timeOf } from '../../../shared/table/journal.ts';
import { type Admin, clustersIn, type Operation, withList } from '../context.ts';
import { locateWithChildren } from '../lookup/composites.ts';
import { isObjectCalled, isWithin, parseObjectName } from '../lookup/objects.ts';

/** A change as it reached one target. `writtenAt` is when the target's controller next wrote to the cloud. */
interface Row extends Reached {
  readonly change: ChangeEntry;
  readonly writtenAt?: number;
}

export const listChanges: Operation<'changes'> = async (admin, input) => {
  const { within, cursor, resource, cluster, namespace, kind } = input;
  const since = cursor?.since ?? admin.clock.now() - Math.min(within, RETENTION);
  const { picks, reasons } = await targetFilter(admin, { resource, cluster, namespace });
  // The journal is read backwards, so a correction is met before its change, perhaps on an earlier page.
  const writes = new Map(cursor?.writes);
  const rows: Row[] = [];
  let isKnown = cursor !== undefined;
  for await (const { changes, after } of runsOf(admin, since, cursor?.after)) {
    for (const change of changes) {
      for (const reached of change.reached) {
        if (!picks(reached.target) || (kind !== undefined && !isKindCalled(kind, reached.target))) continue;
        isKnown = true;
        const row = withNextWrite(writes, { ...reached, change });
        if (isWanted(input, row)) rows.push(row);
      }
    }
    if (rows.length < LIMITS.adminPageItems && !admin.softDeadline.aborted) continue;
    const recent = [...writes].filter(([, at]) => at < timeOf(after) + LONGEST_POLL).slice(-LIMITS.writesCarried);
    return { changes: await viewsOf(admin, rows), cursor: { since, after, writes: recent } };
  }
  if (reasons && !isKnown) throw unknown(resource, reasons);
  return { changes: await viewsOf(admin, rows) };
};

/** The journal's changes, newest first, in runs that have the same time. `after` is where to go on from a run. */
async function* runsOf(
  admin: Admin,
  since: number,
  start: string | undefined,
): AsyncGenerator<{ changes: ChangeEntry[]; after: string }> {
  const range = { descending: true, after: start, until: startOf(since) };
  let changes: ChangeEntry[] = [];
  let rows = 0;
  let after: string | undefined;
  // CloudTrail's times are in whole seconds. Within one, the order of arrival is the best there is.
  const inOrder = (): ChangeEntry[] => sortBy(changes, [({ arrivedAt }) => -arrivedAt]);
  for await (const entry of readJournal(tolerantReader(admin), range)) {
    if (after !== undefined && (timeOf(entry.position) !== timeOf(after) || rows >= LIMITS.adminPageItems)) {
      yield { changes: inOrder(), after };
      [changes, rows] = [[], 0];
    }
    after = entry.position;
    if (!('reached' in entry) || entry.copy) continue;
    changes.push(entry);
    rows += entry.reached.length;
  }
  if (after !== undefined && changes.length > 0) yield { changes: inOrder(), after };
}

/**
 * `writes` holds each target's next write by its controller. An own write is stored there, and moves to the end of the
 * map so that a page hands on the entries that were met last. An outside change gets that time as its `writtenAt`.
 */
function withNextWrite(writes: Map<string, number>, row: Row): Row {
  const key = digest(targetId(row.target));
  const { changedAt } = row.change;
  if (row.outcome !== 'own-write') {
    const at = writes.get(key);
    return at !== undefined && at < changedAt + LONGEST_POLL ? { ...row, writtenAt: at } : row;
  }
  writes.delete(key);
  // A controller that keeps writing would have written anyway.
  if (!row.repeats) writes.set(key, changedAt);
  return row;
}

function isWanted({ by, outside, account }: InputOf<'changes'>, { change, outcome }: Row): boolean {
  if (outside && outcome === 'own-write') return false;
  if (account !== undefined && parseFeedId(change.feed).account !== account) return false;
  if (by === undefined) return true;
  const names = [change.principal, change.session, nameOfCaller(change)];
  return names.some((name) => name?.toLowerCase().includes(by.toLowerCase()));
}

async function viewsOf(admin: Admin, all: readonly Row[]): Promise<ChangeView[]> {
  // An event that is delivered again after its routes have changed may split its targets among other entries.
  const rows = uniqBy(all, ({ change, target }) => `${change.id} ${targetId(target)}`);
  const followed = rows.filter((row): row is Row & { writtenAt: number } => row.writtenAt !== undefined);
  const corrections = await correctionsAmong(admin, followed).catch((error: unknown) => {
    tolerantReader(admin).passOver(error);
    return [];
  });
  const corrected = new Set<Row>(corrections);
  return rows.map((row) => {
    const { change, target, outcome, writtenAt } = row;
    const { id, action, feed, via = 'unknown' } = change;
    return {
      ...{ id, target, action, ...callerOf(change), via, caller: nameOfCaller(change), feed, outcome },
      recovered: change.recovered ?? false,
      changedAt: timeView(change.changedAt),
      arrivedAt: timeView(change.arrivedAt),
      correctedAt: maybeTimeView(corrected.has(row) ? writtenAt : undefined),
    };
  });
}

const unknown = (resource: string | undefined, reasons: readonly string[]): InputError =>
  new InputError(
    withList(`${resource} has no route, and no change of it is on record. The likeliest reasons:`, reasons),
  );

/** There are `reasons` if nothing has that name now. An object that has been deleted still has its changes. */
async function targetFilter(
  admin: Admin,
  { resource, ...narrowing }: Partial<Selector>,
): Promise<{ picks: (target: Target) => boolean; reasons?: string[] }> {
  if (resource === undefined) {
    const { cluster, namespace } = narrowing;
    const clusters = cluster && clustersIn(admin, cluster);
    return {
      picks: (target) => (!clusters || target.cluster === cluster) && (!namespace || target.namespace === namespace),
    };
  }
  const selector = { resource, ...narrowing };
  const { matches, reasons } = await locateWithChildren(admin, selector);
  const ids = new Set(matches.map(({ target }) => targetId(target)));
  if (ids.size > 0) return { picks: (target) => ids.has(targetId(target)) };
  const object = parseObjectName(admin, selector);
  const isNamed = (target: Target): boolean => target.name === resource.toLowerCase() && isWithin(narrowing, target);
  return { picks: (target) => (object ? isObjectCalled(object, target) : isNamed(target)), reasons };
}
