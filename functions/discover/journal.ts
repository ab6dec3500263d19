/**
 * Turns the journal into the sums that `report` reads, so that neither `nudge` nor a worker has to write any.
 *
 * The journal has an entry for each routed change, and for each change that discovery saw in a status. Once an entry is
 * `timing.explainsFor` old, a tick looks up what came of it (`shared/evidence/assess.ts`). The figures of a run of
 * consecutive entries, called a stretch, are stored as one item. An entry is open if its nudge has not ended or its
 * verdict has to wait. It is then copied to a later time in the journal, and counted there.
 */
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
  // An open entry is copied at least `explainsFor` ahead. A stretch is shorter than that, or the cursor would move past
  // a copy that was never counted.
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
      await storeStretch(context, await assess(context, control, slice), { first, last });
      after = last;
    } while (clock.now() < stopAt);
  });
}

/** Every write can be repeated, and the stretch that moves the cursor is written last, so a crash loses nothing. */
async function storeStretch(
  { table, clock, config, telemetry }: TallyContext,
  assessments: readonly Assessment[],
  span: { first: string; last: string },
): Promise<void> {
  const misses = assessments.flatMap((each) => missOf(each) ?? []);
  const findings = misses.flatMap((miss) => miss.targets.map((target) => ({ ...miss, target })));
  await pMap(findings, ({ target, action, at, of }) => putUnannounced(table, target, action, at, of), AT_ONCE);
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

/** A copy that already holds a verdict is no new miss, since it was reported when that verdict was reached. */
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

/** The copy of an open entry for a later look. The wait doubles with each copy. */
function carriedOver({ entry, verdict, open }: Assessment, explainsFor: number): JournalEntry | undefined {
  if (!open || 'unnamed' in entry) return undefined;
  const { position, arrivedAt } = entry;
  const age = timeOf(position) - arrivedAt;
  if (age > OPEN_FOR) return undefined;
  const next = positionAt(timeOf(position) + Math.max(age, explainsFor), position);
  return { ...entry, position: next, copy: true, carriedFrom: position, verdict };
}
