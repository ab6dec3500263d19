/** Turns one entry of the journal into figures. No I/O. */
import { nameOfCaller } from '../clouds/index.ts';
import { groupBy } from '../collections.ts';
import { LIMITS } from '../limits.ts';
import type { Rank } from '../model/hit.ts';
import {
  type Count,
  type Example,
  type Figures,
  histogramOf,
  type Row,
  sumFigures,
  type Tally,
} from '../model/tally.ts';
import { kindId, targetId } from '../model/target.ts';
import type { DeliveryRecord } from '../table/deliveries.ts';
import type { ChangeEntry, Reached, StatusEntry, UnnamedEntry, Verdict } from '../table/journal.ts';

/** What became of the nudge that a change scheduled for one target. */
export interface NudgeHistory {
  readonly reached: Reached;
  /** The record of its patch, or of the patch that shadow mode left out. */
  readonly nudge?: DeliveryRecord;
  readonly answer?: DeliveryRecord;
  readonly open: boolean;
}

const isOwn = ({ reached }: NudgeHistory): boolean => reached.outcome === 'own-write';

/** An own write is a correction unless it only repeats, for one of its targets, what a loop has written many times. */
export const isRepeat = ({ reached }: ChangeEntry): boolean => reached.some(({ repeats }) => repeats);

function figuresOfNudge({ changedAt }: ChangeEntry, history: NudgeHistory): Figures {
  const { reached, nudge, answer } = history;
  return {
    counts: {
      nudges: Number(nudge?.outcome === 'sent'),
      shadowNudges: Number(nudge?.outcome === 'shadow'),
      confirmed: Number(answer?.outcome === 'confirmed'),
      unanswered: Number(answer?.outcome === 'unanswered'),
      neverConverging: Number(reached.neverConverges === true),
    },
    // The nudge for an own write is put off on purpose.
    durations: nudge && !isOwn(history) ? { nudgeDelay: histogramOf(nudge.at - changedAt) } : {},
  };
}

const categoryOf = (verdict: Verdict | undefined) => (!verdict ? 'unjudged' : verdict.by ? 'announced' : 'unannounced');

/** A change or a correction counts once, however many targets it reached: by the one that has one of these `ranks`. */
function figuresOf(
  entry: ChangeEntry,
  histories: readonly NudgeHistory[],
  verdict: Verdict | undefined,
  ranks: readonly Rank[],
): Figures {
  const all = histories.map((history) => figuresOfNudge(entry, history));
  const counted = histories.filter(({ reached }) => (reached.rank ? ranks.includes(reached.rank) : !entry.continued));
  if (!counted.every(isOwn)) {
    all.push({ counts: { changes: 1 }, durations: { arrivalDelay: histogramOf(entry.arrivedAt - entry.changedAt) } });
  }
  if (counted.some(isOwn)) {
    const durations = verdict?.lead === undefined ? {} : { lead: histogramOf(verdict.lead) };
    const counts = isRepeat(entry) ? { repeatedWrites: 1 } : { corrections: 1, [categoryOf(verdict)]: 1 };
    all.push({ counts, durations });
  }
  return sumFigures(all);
}

function examplesOf(
  { action, changedAt }: ChangeEntry,
  { reached }: NudgeHistory,
  verdict: Verdict | undefined,
): Example[] {
  const about = { target: targetId(reached.target), kind: kindId(reached.target), action, at: changedAt };
  const category = categoryOf(verdict);
  return [
    ...(category === 'unjudged' ? [] : [{ ...about, of: category, by: verdict?.by } as const]),
    ...(reached.neverConverges || reached.stillDiverges ? [{ ...about, of: 'neverConverging' } as const] : []),
  ];
}

function rowsOfCaller(entry: ChangeEntry, { counts: { changes } }: Figures): Row[] {
  if (!changes) return [];
  const figures = { counts: { changes }, durations: {} };
  return [
    { by: 'caller', name: nameOfCaller(entry), ...figures },
    { by: 'via', name: entry.via ?? 'unknown', ...figures },
  ];
}

export function tallyChange(
  entry: ChangeEntry,
  histories: readonly NudgeHistory[],
  verdict: Verdict | undefined,
): Tally {
  const whole = figuresOf(entry, histories, verdict, ['first']);
  const kinds = [...groupBy(histories, ({ reached }) => kindId(reached.target))];
  return {
    rows: [
      { by: 'total', name: '', ...whole },
      { by: 'feed', name: entry.feed, ...whole },
      ...rowsOfCaller(entry, whole),
      ...kinds.map(
        ([name, some]): Row => ({ by: 'kind', name, ...figuresOf(entry, some, verdict, ['first', 'first-of-kind']) }),
      ),
    ],
    examples: histories.filter(isOwn).flatMap((history) => examplesOf(entry, history, verdict)),
  };
}

/** What stands in the place of a call's name. */
export const describeStatusChange = ({ status }: StatusEntry): string =>
  `status: ${status.fields.join(', ')}`.slice(0, LIMITS.identifierLength);

export function tallyStatus(entry: StatusEntry, verdict: Verdict | undefined): Tally {
  const category = categoryOf(verdict);
  const figures = { counts: { statusChanges: 1, [`${category}Changes` satisfies Count]: 1 }, durations: {} };
  const about = { target: targetId(entry.target), kind: kindId(entry.target), at: entry.arrivedAt };
  return {
    rows: [
      { by: 'total', name: '', ...figures },
      { by: 'kind', name: about.kind, ...figures },
    ],
    examples: category === 'unannounced' ? [{ ...about, of: category, action: describeStatusChange(entry) }] : [],
  };
}

/** An unnamed write has no target, and so no kind. Its service is the nearest that is known. */
export const tallyUnnamed = ({ unnamed }: UnnamedEntry): Tally => ({
  rows: unnamed.flatMap(({ feed, service, count }): Row[] => {
    const figures = { counts: { unnamed: count }, durations: {} };
    return [
      { by: 'total', name: '', ...figures },
      { by: 'feed', name: feed, ...figures },
      { by: 'service', name: service, ...figures },
    ];
  }),
  examples: [],
});
