/** Writes down what `route` has heard, for `kubenudge changes` and `report`. It runs once the nudges are queued. */
import { partition } from 'es-toolkit';
import pMap from 'p-map';
import { MINUTE, SECOND, uniqueId } from '../../shared/clock.ts';
import { groupBy } from '../../shared/collections.ts';
import type { Config } from '../../shared/config/schema.ts';
import { LIMITS } from '../../shared/limits.ts';
import { callerOf } from '../../shared/model/caller.ts';
import type { Reading } from '../../shared/model/event.ts';
import { feedId } from '../../shared/model/feed.ts';
import type { Hit } from '../../shared/model/hit.ts';
import { targetId } from '../../shared/model/target.ts';
import type { Ports } from '../../shared/runtime/ports.ts';
import { FUNCTION_TIMEOUTS } from '../../shared/runtime/stack.ts';
import { recordFailed } from '../../shared/runtime/telemetry.ts';
import {
  addToJournal,
  type ChangeEntry,
  positionAt,
  putInJournal,
  type Reached,
  type UnnamedEntry,
} from '../../shared/table/journal.ts';
import { type News, putNews } from '../../shared/table/outbox.ts';
import { partsOf } from './parts.ts';

/** A hit, and what became of it. */
export interface Heard extends Omit<Reached, 'target'> {
  readonly hit: Hit;
  /**
   * This delivery of the event scheduled the nudge. No earlier delivery can have a better entry, so its entry may
   * overwrite any.
   */
  readonly isFirst?: boolean;
  /** It is an outside change that someone is to be told of. */
  readonly isNews?: boolean;
}

export interface Journal {
  /** Counts an event if it is an unnamed write, which is one that names no resource. It does no I/O. */
  note(reading: Reading): void;
  /** It never rejects: the nudges are on their way, and a redelivery would only repeat them. */
  write(heard: readonly Heard[]): Promise<void>;
}

/** Make one for each process. It writes one entry for each routed change, and its unnamed writes once a minute. */
export function createJournal(context: Pick<Ports, 'table' | 'clock' | 'telemetry'> & { config: Config }): Journal {
  const { table, clock, config, telemetry } = context;
  const { explainsFor } = config.timing;
  // An entry is tallied `explainsFor` after its position, and has to be in the table by then.
  const lateAfter = explainsFor - Math.min(FUNCTION_TIMEOUTS.route * SECOND, explainsFor / 2);
  const unnamed = new Map<string, UnnamedEntry['unnamed'][number]>();
  let unnamedWrittenAt = Number.NEGATIVE_INFINITY;
  let unnamedSince: number | undefined;
  let unnamedDue = false;

  const isLate = ({ changedAt }: ChangeEntry): boolean => clock.now() - changedAt > lateAfter;

  /**
   * Writes an entry unless the journal has it already, in which case it is added to `repeats`. A late entry also gets a
   * copy at the present time, since the tally may have passed its position.
   */
  async function writeChange(entry: ChangeEntry, repeats: Set<ChangeEntry>): Promise<void> {
    const late = isLate(entry);
    const isNew = await addToJournal(table, { ...entry, late: late || undefined });
    if (!isNew) repeats.add(entry);
    else if (late)
      await addToJournal(table, { ...entry, position: positionAt(clock.now(), entry.position), copy: true });
  }

  async function writeUnnamed(): Promise<void> {
    if (!unnamedDue) return;
    const counts = [...unnamed.values()];
    unnamed.clear();
    unnamedDue = false;
    unnamedSince = undefined;
    unnamedWrittenAt = clock.now();
    await addToJournal(table, { position: positionAt(clock.now(), uniqueId(clock)), unnamed: counts });
  }

  const orReport = (write: Promise<void>): Promise<void> =>
    write.catch((error: unknown) => recordFailed(telemetry, 'journal not written', error));

  return {
    note(reading) {
      if (reading.type === 'unnamed') {
        const { feed = feedId({}), action = '' } = reading;
        const [service = ''] = action.split(/[:/]/, 1);
        const key = `${feed}#${service}`;
        unnamed.set(key, { feed, service, count: (unnamed.get(key)?.count ?? 0) + 1 });
        unnamedSince ??= clock.now();
        unnamedDue ||= unnamed.size >= LIMITS.journalEntryItems || clock.now() - unnamedSince >= MINUTE;
      }
      // A single unnamed write is not worth a write to the table, so its count is stored with the next heartbeat.
      if (reading.type === 'heartbeat') unnamedDue ||= unnamed.size > 0 && clock.now() - unnamedWrittenAt >= MINUTE;
    },
    async write(heard) {
      const changes = [...groupBy(heard, ({ hit }) => hit.change.id).values()];
      const repeatable = new Set(heard.filter(({ isFirst }) => !isFirst).map(({ hit }) => hit.change.id));
      // Most entries need no condition, and so share one call.
      const [plain, conditional] = partition(
        changes.flatMap((each) => entriesOf(each, clock.now())),
        (entry) => !repeatable.has(entry.id) && !isLate(entry),
      );
      const repeats = new Set<ChangeEntry>();
      await Promise.all([
        orReport(putInJournal(table, plain)),
        pMap(conditional, (entry) => orReport(writeChange(entry, repeats)), { concurrency: 16 }),
        orReport(writeUnnamed()),
      ]);
      const news = newsOf([...plain, ...conditional.filter((entry) => !repeats.has(entry))], heard);
      if (news.length > 0) await orReport(putNews(table, news, clock.now()));
    },
  };
}

/**
 * The entries of one change. A position depends only on the event and its targets, so a redelivery adds no second
 * entry.
 */
function entriesOf(heard: readonly [Heard, ...Heard[]], now: number): ChangeEntry[] {
  const { change } = heard[0].hit;
  const { id, action, feed = feedId({}), time = now, inHistory, recovered } = change;
  const changedAt = time > now + MINUTE ? now : time;
  // A batch can hold an event twice. Only the first copy says what the event did, since the second is a duplicate.
  const parts = partsOf(heard, ({ hit }) => hit).map((part) => part.map(([first]) => first));
  return parts.map((part, index) => ({
    position: positionAt(changedAt, `${id}#${part[0] && targetId(part[0].hit.target)}`),
    id,
    action,
    ...callerOf(change),
    feed,
    changedAt,
    arrivedAt: now,
    inHistory,
    recovered,
    reached: part.map(({ hit, isFirst: _first, isNews: _news, ...what }) => ({
      ...what,
      target: hit.target,
      rank: hit.rank,
    })),
    continued: index > 0 || undefined,
  }));
}

function newsOf(entries: readonly ChangeEntry[], heard: readonly Heard[]): News[] {
  const told = new Set(heard.filter(({ isNews }) => isNews).map(({ hit }) => hit.target));
  return entries.flatMap((entry) => {
    const { position, id: event, action, feed, changedAt: at, reached } = entry;
    const targets = reached.flatMap(({ target, outcome }) =>
      outcome !== 'own-write' && told.has(target) ? target : [],
    );
    return targets.length > 0
      ? { of: 'outside-change', position, event, action, ...callerOf(entry), feed, at, targets }
      : [];
  });
}
