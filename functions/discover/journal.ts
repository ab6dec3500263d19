/** Judges the journal's corrections and changes of status, and sums its entries up, each `timing.explainsFor` after it happened. */
import pMap from 'p-map';
import { DAY, type Deadline, SECOND } from '../../shared/clock.ts';
import type { Config } from '../../shared/config/schema.ts';
import { type Assessment, assess, takeSlice } from '../../shared/evidence/assess.ts';
import { describeStatusChange } from '../../shared/evidence/count.ts';
import { tolerantReader } from '../../shared/evidence/unreadable.ts';
import { sumTallies } from '../../shared/model/tally.ts';
import { type Target, targetId } from '../../shared/model/target.ts';
import type { Ports } from '../../shared/runtime/ports.ts';
import type { Control } from '../../shared/table/control.ts';
import {
  addToJournal,
  type JournalEntry,
  positionAt,
  readJournal,
  startOf,
  timeOf,
} from '../../shared/table/journal.ts';
import { withJournalLease } from '../../shared/table/lease.ts';
import { putNews } from '../../shared/table/outbox.ts';
import { putStretch, readTallied } from '../../shared/table/tallies.ts';
import { type FindingSort, putUnannounced } from '../../shared/table/unannounced.ts';

/** No stretch is begun after this, so that the next tick finds the lease free. */
const WORK_FOR = 45 * SECOND;

/** An entry whose nudge or verdict is still open after this long is counted as it stands. */
const OPEN_FOR = DAY;

const AT_ONCE = { concurrency: 8 };

type TallyContext = Ports & { readonly config: Config };

export async function tallyJournal(context: TallyContext, control: Control, deadline: Deadline): Promise<void> {
  const { table, clock, config, telemetry } = context;
  const { explainsFor } = config.timing;
  const stopAt = Math.min(clock.now() + WORK_FOR, deadline.at);
  const until = startOf(clock.now() - explainsFor);
  // What a stretch carries over lands `explainsFor` or more ahead, which has to be past the stretch's own end.
  const fits = (entry: JournalEntry, first: JournalEntry): boolean =>
    timeOf(entry.position) < timeOf(first.position) + explainsFor;

  await withJournalLease(context, deadline.at, async () => {
    let after = await readTallied(table);
    do {
      const isDue = after === undefined || after < until;
      const slice = isDue ? await takeSlice(readJournal(tolerantReader(context), { after, until }), fits) : [];
      const [first, last] = [slice.at(0)?.position, slice.at(-1)?.position];
      telemetry.measure('journal.lag', (timeOf(until) - timeOf(first ?? until)) / SECOND);
      if (first === undefined || last === undefined) return;
      await settle(context, await assess(context, control, slice), { first, last });
      after = last;
    } while (clock.now() < stopAt);
  });
}

/** Every write can be repeated, and the stretch comes last, so a crash loses nothing. */
async function settle(
  { table, clock, config, telemetry }: TallyContext,
  assessments: readonly Assessment[],
  span: { first: string; last: string },
): Promise<void> {
  const misses = assessments.flatMap((each) => missOf(each) ?? []);
  const marks = misses.flatMap((miss) => miss.targets.map((target) => ({ ...miss, target })));
  await pMap(marks, ({ target, action, at, of }) => putUnannounced(table, target, action, at, of), AT_ONCE);
  if (config.notifications && misses.length > 0) await putNews(table, misses, clock.now());

  const copies = assessments.map((each) => carriedOver(each, config.timing.explainsFor));
  await pMap(copies, (copy) => copy && addToJournal(table, copy), AT_ONCE);
  const closed = assessments.filter((_, index) => !copies[index]);
  await putStretch(table, { ...span, ...sumTallies(closed.map(({ tally }) => tally)) });

  for (const { of, event, action, targets } of misses) {
    // Both sorts raise the same alarm.
    telemetry.count('correction.unannounced', targets[0]?.cluster);
    telemetry.log('warn', of.replace('-', ' '), { event, action, targets: targets.map(targetId) });
  }
}

/** A correction, or a change of status, that nothing announced. */
interface Miss {
  readonly of: Exclude<FindingSort, 'never-converges'>;
  readonly position: string;
  readonly event?: string;
  readonly action: string;
  readonly at: number;
  readonly targets: readonly Target[];
}

/** A copy that carries its verdict was reported when that was reached. */
function missOf({ entry, verdict }: Assessment): Miss | undefined {
  if (!verdict || verdict.by) return undefined;
  const { position } = entry;
  if ('status' in entry)
    return {
      position,
      of: 'unannounced-change',
      action: describeStatusChange(entry),
      at: entry.arrivedAt,
      targets: [entry.target],
    };
  if ('unnamed' in entry || entry.verdict) return undefined;
  const targets = entry.reached.filter(({ outcome }) => outcome === 'own-write').map(({ target }) => target);
  return {
    of: 'unannounced-correction',
    position,
    event: entry.id,
    action: entry.action,
    at: entry.changedAt,
    targets,
  };
}

/** The copy by which an open entry is looked at again, each time after twice as long. */
function carriedOver({ entry, verdict, open }: Assessment, explainsFor: number): JournalEntry | undefined {
  if (!open || 'unnamed' in entry) return undefined;
  const { position, arrivedAt } = entry;
  const age = timeOf(position) - arrivedAt;
  if (age > OPEN_FOR) return undefined;
  const next = positionAt(timeOf(position) + Math.max(age, explainsFor), position);
  return { ...entry, position: next, copy: true, carriedFrom: position, verdict };
}
