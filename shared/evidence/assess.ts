/**
 * Finds out what came of the journal's entries: whether each nudge was sent and answered, and whether events missed
 * anything. `discover` stores the result, and `report` runs the same code on the entries that are too new for that.
 *
 * Two things can show a miss. One is a correction, which is a write to the cloud by a controller's registered role
 * (`judge.ts`). The other is a change in an object's status (`judge-status.ts`). Either is announced if an event, a
 * nudge or an edit explains it. Otherwise it is unannounced, which raises an alarm and costs the object its cover
 * (`findings.ts`). While the evidence is incomplete, it stays unjudged.
 */
import { once } from 'es-toolkit';
import pMap from 'p-map';
import type { Clock } from '../clock.ts';
import type { Config } from '../config/schema.ts';
import { profileFor } from '../controllers/profiles.ts';
import { isWatched, mayYetExplain } from '../feeds/history.ts';
import { type FeedStatus, readFeeds } from '../feeds/state.ts';
import { LIMITS } from '../limits.ts';
import type { Tally } from '../model/tally.ts';
import type { Target } from '../model/target.ts';
import type { Telemetry } from '../runtime/telemetry.ts';
import type { Control } from '../table/control.ts';
import { type DeliveryRecord, isFinal, readDeliveries } from '../table/deliveries.ts';
import { readEntries } from '../table/inventory.ts';
import { type ChangeEntry, type JournalEntry, type Reached, timeOf, type Verdict } from '../table/journal.ts';
import { readReceipts } from '../table/receipts.ts';
import { readSchedule } from '../table/schedules.ts';
import { readClusterSync, readKindSync } from '../table/syncs.ts';
import type { Table } from '../table/table.ts';
import { judgeStatus } from './assess-status.ts';
import { isRepeat, type Loss, type NudgeHistory, tallyChange, tallyStatus, tallyUnnamed } from './count.ts';
import { type Evidence, explain, hasForgotten, latestCause } from './judge.ts';
import { tolerantReader } from './unreadable.ts';

export interface AssessContext {
  readonly table: Table;
  readonly telemetry: Telemetry;
  readonly clock: Clock;
  readonly config: Config;
  readonly region: string;
}

export interface Assessment {
  readonly entry: JournalEntry;
  /** The entry's figures as they stand. */
  readonly tally: Tally;
  /** Absent if the entry is neither a correction nor a change of status, or if that cannot be judged so far. */
  readonly verdict?: Verdict;
  /** Its nudge has not ended or its verdict has to wait, so it should be assessed again later. */
  readonly open: boolean;
}

function itemsIn(entry: JournalEntry): number {
  if ('status' in entry) return 1;
  return 'unnamed' in entry ? entry.unnamed.length : entry.reached.length;
}

/** The entries that are assessed together: at least one, and none past the first that `fits` refuses. */
export async function takeSlice(
  entries: AsyncIterable<JournalEntry>,
  fits: (entry: JournalEntry, first: JournalEntry) => boolean = () => true,
): Promise<JournalEntry[]> {
  const slice: JournalEntry[] = [];
  let items = 0;
  for await (const entry of entries) {
    if (slice[0] && !fits(entry, slice[0])) break;
    slice.push(entry);
    items += itemsIn(entry);
    if (items >= LIMITS.talliedTogether) break;
  }
  return slice;
}

export function assess(
  context: AssessContext,
  control: Control,
  slice: readonly JournalEntry[],
): Promise<Assessment[]> {
  const feeds = once(() => readFeeds(context));
  const assessOne = async (entry: JournalEntry): Promise<Assessment> => {
    if ('unnamed' in entry) return fromEntryAlone(entry);
    if ('status' in entry) {
      const judged = await judgeStatus({ ...context, control, feeds: await feeds() }, entry);
      const verdict = typeof judged === 'object' ? judged : undefined;
      return { entry, tally: tallyStatus(entry, verdict), verdict, open: judged === 'not-yet' };
    }
    const histories = await pMap(entry.reached, (reached) => historyOf(context, entry, reached), { concurrency: 8 });
    const feed = entry.inHistory && (await feeds()).get(entry.feed);
    const judged = entry.verdict ?? (await judge(context, control, entry, feed));
    const verdict = typeof judged === 'object' ? judged : undefined;
    const open = judged === 'not-yet' || histories.some((history) => history.open);
    return { entry, tally: tallyChange(entry, histories, verdict, await lossOf(context, entry, feed)), verdict, open };
  };
  const counted = slice.filter((entry) => !('late' in entry && entry.late));
  const assessTolerantly = (entry: JournalEntry): Promise<Assessment> =>
    assessOne(entry).catch((error: unknown) => {
      tolerantReader(context).passOver(error);
      return fromEntryAlone(entry);
    });
  return pMap(counted, assessTolerantly, { concurrency: 8 });
}

/** For an entry that has no evidence, or whose evidence cannot be read. It counts with no nudge and no new verdict. */
function fromEntryAlone(entry: JournalEntry): Assessment {
  if ('unnamed' in entry) return { entry, tally: tallyUnnamed(entry), open: false };
  if ('status' in entry) return { entry, tally: tallyStatus(entry, undefined), open: false };
  const histories = entry.reached.map((reached) => ({ reached, open: false }));
  return { entry, tally: tallyChange(entry, histories, entry.verdict), open: false };
}

/**
 * Counts an event towards its feed's loss rate, if history would have noticed its loss. A recovered event whose
 * original has arrived since was only late, and does not count as lost.
 */
async function lossOf({ table, clock, config }: AssessContext, entry: ChangeEntry, feed?: FeedStatus): Promise<Loss> {
  const { id, changedAt, recovered } = entry;
  if (!recovered) return { checked: Number(isWatched(feed, changedAt, clock.now(), config.timing)) };
  const receipt = (await readReceipts(table, [id])).get(id);
  return { checked: 1, recovered: Number(!receipt || receipt.recovered === true) };
}

/** What became of the nudge that a change scheduled for one target. */
async function historyOf(
  { table, clock, config }: AssessContext,
  { id }: ChangeEntry,
  reached: Reached,
): Promise<NudgeHistory> {
  if (reached.due === undefined) return { reached, open: false };
  const records = await readDeliveries(table, reached.target, reached.due);
  const nudges = records.filter(({ purpose }) => purpose === 'change');
  const own = (each: DeliveryRecord): boolean => each.cause === id;
  const nudge = nudges.find((each) => own(each) && (each.outcome === 'sent' || each.outcome === 'shadow'));
  if (!nudge) {
    // A pause keeps only one nudge for each target, so a later change's nudge may have been sent in place of this one.
    const isOver = nudges.some((each) => isFinal(each.outcome) && (own(each) || each.outcome === 'sent'));
    return { reached, open: !isOver };
  }
  const answer = records.find((each) => each.purpose === 'confirm' && own(each) && isFinal(each.outcome));
  const asksForAnswer = nudge.outcome === 'sent' && profileFor(config, reached.target).gate !== undefined;
  const open = asksForAnswer && !answer && clock.now() < nudge.at + config.timing.confirmWithin;
  const patches = records.filter((each) => own(each) && each.outcome === 'sent').length;
  return { reached, nudge, answer, patches, open };
}

/** A correction counts as unannounced only once every kind of evidence has had its time to arrive. */
async function judge(
  context: AssessContext,
  control: Control,
  entry: ChangeEntry,
  feed: FeedStatus | undefined,
): Promise<Verdict | 'not-yet' | 'cannot-know' | undefined> {
  const { timing } = context.config;
  const own = entry.reached.filter(({ outcome }) => outcome === 'own-write');
  if (own.length === 0 || isRepeat(entry)) return undefined;
  const targets = await pMap(own, (reached) => evidenceOf(context, control, entry, reached), { concurrency: 8 });
  const verdict = explain(entry, targets, timing);
  if (verdict) return verdict;
  if (targets.some((known) => known.editsUnseen || hasForgotten(entry, known))) return 'cannot-know';

  const firstDueAt = entry.carriedFrom === undefined ? timeOf(entry.position) : entry.arrivedAt;
  if (context.clock.now() < firstDueAt + timing.explainsFor) return 'not-yet';
  const since = latestCause(entry, timing);
  if (mayYetExplain(feed, since, context.clock.now(), timing)) return 'not-yet';
  const known = await pMap(own, ({ target }) => readEditsKnownUntil(context.table, target), { concurrency: 8 });
  return known.every((until) => until >= since) ? {} : 'not-yet';
}

async function evidenceOf(
  { table, config: { timing } }: AssessContext,
  { clusters }: Control,
  { changedAt }: ChangeEntry,
  { target, priorWriteAt }: Reached,
): Promise<Evidence & { editsUnseen: boolean }> {
  const [schedule, deliveries, [stored]] = await Promise.all([
    readSchedule(table, target),
    // A nudge can be sent long after it was due.
    readDeliveries(table, target, changedAt - timing.explainsFor - timing.holdFor - timing.retryFor),
    readEntries(table, [target]),
  ]);
  const events = schedule?.causes ?? [];
  return {
    shadow: clusters.get(target.cluster)?.shadow ?? false,
    priorWriteAt,
    events,
    eventsCutShort: events.length >= LIMITS.causesPerTarget,
    deliveries,
    deleted: stored?.frozen === 'deleting' || (target.uid !== undefined && target.uid !== stored?.target.uid),
    activity: stored,
    editsUnseen: stored !== undefined && stored.generation === undefined,
  };
}

/** Discovery would know of any edit to the target before this time. It is 0 while the kind cannot be listed. */
export async function readEditsKnownUntil(table: Table, target: Target): Promise<number> {
  const [cluster, kind] = await Promise.all([
    readClusterSync(table, target.cluster),
    readKindSync(table, target.cluster, target),
  ]);
  return kind?.error === undefined ? (cluster?.syncedAt ?? 0) : 0;
}
