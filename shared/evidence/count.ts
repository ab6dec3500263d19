/** Turns one entry of the journal into figures. No I/O. */
import { partition, uniq } from 'es-toolkit';
import { nameOfCaller } from '../clouds/index.ts';
import { groupBy } from '../collections.ts';
import { LIMITS } from '../limits.ts';
import { parseFeedId } from '../model/feed.ts';
import type { Rank } from '../model/hit.ts';
import type { ReadsLine } from '../model/reads.ts';
import {
  type Count,
  type Example,
  type Figures,
  histogramOf,
  placeId,
  type Row,
  sumTallies,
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
  /** How many patches it has led to, with its follow-up and its checks. */
  readonly patches?: number;
  readonly open: boolean;
}

/** Figures, and where their targets are. */
type Placed = Figures & Pick<Row, 'places'>;

const placesOf = (histories: readonly NudgeHistory[]): string[] =>
  uniq(histories.map(({ reached }) => placeId(reached.target))).sort();

const rowsOf = (by: Row['by'], name: string, all: readonly Placed[]): Row[] =>
  all.map((figures) => ({ by, name, ...figures }));

export type Loss = Pick<Figures['counts'], 'checked' | 'recovered'>;

const isOwn = ({ reached }: NudgeHistory): boolean => reached.outcome === 'own-write';

/** A controller's own write counts as a correction, unless it repeats what a looping controller keeps writing. */
export const isRepeat = ({ reached }: ChangeEntry): boolean => reached.some(({ repeats }) => repeats);

function figuresOfNudge({ changedAt }: ChangeEntry, history: NudgeHistory): Placed {
  const { reached, nudge, answer } = history;
  return {
    places: placesOf([history]),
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

/**
 * A change or a correction counts once, however many targets it reached. `route` ranks one target as the first of all
 * and one as the first of each kind, and only a target with one of `ranks` is counted.
 */
function figuresOfChange(
  entry: ChangeEntry,
  histories: readonly NudgeHistory[],
  verdict: Verdict | undefined,
  ranks: readonly Rank[],
  loss: Loss,
): Placed[] {
  const all: Placed[] = [];
  const counted = histories.filter(({ reached }) => (reached.rank ? ranks.includes(reached.rank) : !entry.continued));
  const [own, outside] = partition(histories, isOwn);
  if (counted.length > 0 && loss.checked) all.push({ places: placesOf(histories), counts: loss, durations: {} });
  if (!counted.every(isOwn)) {
    const durations = { arrivalDelay: histogramOf(entry.arrivedAt - entry.changedAt) };
    all.push({ places: placesOf(outside), counts: { changes: 1 }, durations });
  }
  if (counted.some(isOwn)) {
    const durations = verdict?.lead === undefined ? {} : { lead: histogramOf(verdict.lead) };
    const counts = isRepeat(entry) ? { repeatedWrites: 1 } : { corrections: 1, [categoryOf(verdict)]: 1 };
    all.push({ places: placesOf(own), counts, durations });
  }
  return all;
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

export function tallyChange(
  entry: ChangeEntry,
  histories: readonly NudgeHistory[],
  verdict: Verdict | undefined,
  loss: Loss = {},
): Tally {
  const nudgesOf = (some: readonly NudgeHistory[]): Placed[] => some.map((history) => figuresOfNudge(entry, history));
  const change = figuresOfChange(entry, histories, verdict, ['first'], loss);
  const whole = [...change, ...nudgesOf(histories)];
  const outside = change.filter(({ counts }) => counts.changes).map((each) => ({ ...each, durations: {} }));
  const kinds = [...groupBy(histories, ({ reached }) => kindId(reached.target))];
  const rows = [
    ...rowsOf('total', '', whole),
    ...rowsOf('feed', entry.feed, whole),
    ...rowsOf('hour', hourOf(entry), outside),
    ...rowsOf('caller', nameOfCaller(entry), outside),
    ...rowsOf('via', entry.via ?? 'unknown', outside),
    ...kinds.flatMap(([name, some]) =>
      rowsOf('kind', name, [
        ...figuresOfChange(entry, some, verdict, ['first', 'first-of-kind'], loss),
        ...nudgesOf(some),
      ]),
    ),
  ];
  const examples = histories.filter(isOwn).flatMap((history) => examplesOf(entry, history, verdict));
  return sumTallies([{ rows, examples, reads: histories.flatMap((history) => readsOf(entry, history)) }]);
}

/** A change is put in the hour of its arrival, since an event may bear any time at all. */
const hourOf = ({ arrivedAt }: ChangeEntry): string => new Date(arrivedAt).toISOString().slice(0, 13);

function readsOf({ feed }: ChangeEntry, { reached: { target }, patches }: NudgeHistory): ReadsLine[] {
  const { cluster, namespace } = target;
  const { account } = parseFeedId(feed);
  return patches ? [{ cluster, kind: kindId(target), account, namespace, counts: { nudges: patches } }] : [];
}

/** A change of status has no call's name, so reports show this instead, as in `status: tags`. */
export const describeStatusChange = ({ status }: StatusEntry): string =>
  `status: ${status.fields.join(', ')}`.slice(0, LIMITS.identifierLength);

export function tallyStatus(entry: StatusEntry, verdict: Verdict | undefined): Tally {
  const category = categoryOf(verdict);
  const counts = { statusChanges: 1, [`${category}Changes` satisfies Count]: 1 };
  const figures = { places: [placeId(entry.target)], counts, durations: {} };
  const about = { target: targetId(entry.target), kind: kindId(entry.target), at: entry.arrivedAt };
  return {
    rows: [
      { by: 'total', name: '', ...figures },
      { by: 'kind', name: about.kind, ...figures },
    ],
    examples: category === 'unannounced' ? [{ ...about, of: category, action: describeStatusChange(entry) }] : [],
  };
}

/** A write that names no resource has no target and so no kind. It is counted under its service. */
export const tallyUnnamed = ({ unnamed }: UnnamedEntry): Tally => ({
  rows: unnamed.flatMap(({ feed, service, count }): Row[] => {
    const figures = { places: [], counts: { unnamed: count }, durations: {} };
    return [
      { by: 'total', name: '', ...figures },
      { by: 'feed', name: feed, ...figures },
      { by: 'service', name: service, ...figures },
    ];
  }),
  examples: [],
});
