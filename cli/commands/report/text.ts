import ms from 'ms';
import { andMore } from '../../../shared/abridge.ts';
import { SECOND } from '../../../shared/clock.ts';
import { causedIn } from '../../../shared/model/reads.ts';
import { bad, relative, toSeconds } from '../../admin/format.ts';
import { formatAssumed } from '../../assumed-intervals.ts';
import { type Cell, counted, paint, paragraphs, plain, tableOf } from '../../output.ts';
import { CHECK_TITLES, RESULT_WORDS, type Readiness, verdictOf } from './readiness.ts';
import type { ReadsView, Savings } from './savings.ts';
import type { FiguresView, Spread, Summary } from './summary.ts';
import { dollars, percent, spelled, whole } from './words.ts';

/** How many rows each table shows. `--json` has them all. */
const SHOWN = { rows: 30, unannounced: 20, announced: 5, services: 10 };

const short = (seconds: number): string => ms(Math.round(seconds * SECOND));
const was = (count: number): string => `${count} ${count === 1 ? 'was' : 'were'}`;

/** `Of 412 corrections, 405 were announced, a median of 4.8 minutes earlier; 7 were not, all of kind X.` */
export function correctionsSentence({ totals, kinds }: Summary): string {
  const { corrections, announced, unannounced, unjudged, lead } = totals;
  if (corrections === 0) return 'No write by a registered controller role was heard.';
  const share = lead && lead.count < announced ? `, ${lead.count} of them by an event` : '';
  const earlier = lead ? `${share}, a median of ${spelled(lead.medianSeconds)} earlier` : '';
  const [worst, ...others] = kinds.filter((kind) => kind.unannounced > 0);
  const which = worst?.unannounced === unannounced ? 'all' : worst?.unannounced;
  const ofKind = worst ? `, ${unannounced === 1 && others.length === 0 ? '' : `${which} `}of kind ${worst.kind}` : '';
  const open = unjudged > 0 ? `; ${unjudged} cannot be judged so far` : '';
  return `Of ${counted(corrections, 'correction')}, ${was(announced)} announced${earlier}; ${was(unannounced)} not${ofKind}${open}.`;
}

/** `Of 96 changes that a status showed, 94 were announced; 2 were not.` */
function statusSentence({ totals }: Summary): string {
  const { statusChanges, announcedChanges, unannouncedChanges, unjudgedChanges } = totals;
  if (statusChanges === 0) return "No object's status showed a change to its resource.";
  const open = unjudgedChanges > 0 ? `; ${unjudgedChanges} cannot be judged so far` : '';
  return `Of ${counted(statusChanges, 'change')} that a status showed, ${was(announcedChanges)} announced; ${was(unannouncedChanges)} not${open}.`;
}

/** What `--json` gives as its `summary`. */
export const briefly = (summary: Summary): string =>
  [correctionsSentence(summary), summary.totals.statusChanges > 0 && statusSentence(summary)].filter(Boolean).join(' ');

function loopsSentence({ totals: { repeatedWrites }, examples }: Summary): string | undefined {
  const { length } = examples.neverConverging;
  if (length + repeatedWrites === 0) return undefined;
  const named = length > 0 ? ' The targets that never converge are listed below.' : '';
  return `That leaves out ${counted(repeatedWrites, 'write')} that followed ten others to the same target.${named}`;
}

function changesSentences({ since, totals, shadowClusters }: Summary): string {
  const { changes, nudges, shadowNudges, arrivalDelay, nudgeDelay } = totals;
  const spread = ({ medianSeconds, p99Seconds }: Spread): string =>
    `a median of ${spelled(medianSeconds)} (p99 ${spelled(p99Seconds)})`;
  return [
    `Since ${toSeconds(since)}: ${counted(changes, 'change')} heard, ${counted(nudges, 'nudge')} sent.`,
    (shadowNudges > 0 || shadowClusters.length > 0) && `Shadow mode held back ${counted(shadowNudges, 'nudge')}.`,
    totals.recovered > 0 && `${counted(totals.recovered, 'lost event')} had to be recovered from history.`,
    arrivalDelay && `From a change to its event took ${spread(arrivalDelay)}.`,
    nudgeDelay && `From a change to its nudge took ${spread(nudgeDelay)}.`,
  ]
    .filter(Boolean)
    .join('\n');
}

const HEADINGS = ['CHANGES', 'DELAY', 'NUDGES', 'CONFIRMED', 'CORRECTIONS', 'UNANNOUNCED', 'NEVER CONVERGE'];

const alarming = (count: number): Cell => (count > 0 ? bad(String(count)) : 0);

function lossCell({ checked, recovered, lossRate }: FiguresView): Cell {
  if (lossRate === undefined) return undefined;
  return recovered > 0
    ? bad(`${recovered} of ${checked} (${Number((100 * lossRate).toPrecision(2))}%)`)
    : `0 of ${checked}`;
}

function cellsOf(figures: FiguresView): Cell[] {
  const { changes, nudgeDelay, nudges, shadowNudges, confirmed, unanswered } = figures;
  return [
    changes,
    nudgeDelay && short(nudgeDelay.medianSeconds),
    shadowNudges > 0 ? `${nudges} (+${shadowNudges} shadow)` : nudges,
    confirmed + unanswered > 0 ? `${confirmed} of ${confirmed + unanswered}` : undefined,
    figures.corrections,
    alarming(figures.unannounced),
    alarming(figures.neverConverging),
  ];
}

function firstRows(headings: readonly string[], rows: readonly Cell[][], most: number): string {
  const rest = rows.length > most ? `\n... ${andMore(rows.length - most)}, which --json lists.` : '';
  return tableOf(headings, rows.slice(0, most)) + rest;
}

/** `In 7.0 days, long polls spared 1,000 reads and kubenudge caused 40. That saves 960 of 1,200 (80%).` */
export function savingsSentence({ watchedSeconds, totals: { before, saved, spared, caused } }: Savings): string {
  if (watchedSeconds === 0) return 'No time has been watched yet, so no savings are known.';
  const reads = `long polls spared ${whole(spared)} of ${whole(before)} reads, and kubenudge caused ${whole(causedIn(caused))}`;
  const net = saved > 0 ? `That saves ${whole(saved)} (${percent(saved, before)}).` : 'That saves nothing.';
  return `In the ${spelled(watchedSeconds)} watched, ${reads}. ${net}`;
}

function formatSavings(savings: Savings): string {
  const { kinds, accounts, cost, method, assumedIntervals, watchedSeconds } = savings;
  if (watchedSeconds === 0) return savingsSentence(savings);
  const headings = ['READS BEFORE', 'SPARED', 'CAUSED', 'SAVED'];
  const cellsOfReads = ({ before, spared, caused, saved }: ReadsView): Cell[] =>
    [before, spared, causedIn(caused), saved].map(whole);
  const sentences = [
    savingsSentence(savings),
    cost && `The stack cost ${dollars(cost.dollars)} in that time, or ${dollars(cost.dollarsPerMonth)} a month.`,
    paint.dim(`Counted: ${method.counted}.\nComputed: ${method.computed}.`),
    formatAssumed(assumedIntervals),
  ];
  return paragraphs(
    sentences.filter(Boolean).join('\n'),
    firstRows(
      ['KIND', ...headings],
      kinds.map((each) => [each.kind, ...cellsOfReads(each)]),
      SHOWN.rows,
    ),
    firstRows(
      ['ACCOUNT', ...headings],
      accounts.map((each) => [each.account, ...cellsOfReads(each)]),
      SHOWN.rows,
    ),
  );
}

const RESULT_COLORS = {
  passed: paint.green,
  warning: paint.yellow,
  pending: paint.yellow,
  failed: paint.red,
  skipped: paint.yellow,
};

export const formatReadiness = (readiness: Readiness): string =>
  paragraphs(
    paint.bold(`${verdictOf(readiness)}.`),
    ...readiness.checks.map(({ check, result, detail, fix }) =>
      [`${CHECK_TITLES[check]}: ${RESULT_COLORS[result](RESULT_WORDS[result])}`, plain(detail), fix && `Next: ${fix}`]
        .filter(Boolean)
        .join('\n  '),
    ),
  );

/** `checkCommand` prints the reasons for this report's verdict. */
export function formatSummary(summary: Summary, checkCommand: string): string {
  const { kinds, feeds, unnamed, examples, cannotKnow, savings, readiness } = summary;
  const exampleRow = ({ target, action, at }: Summary['examples']['announced'][number]) => [
    target,
    action,
    relative(at),
  ];
  return paragraphs(
    [changesSentences(summary), plain(correctionsSentence(summary)), loopsSentence(summary), statusSentence(summary)]
      .filter(Boolean)
      .join('\n'),
    cannotKnow.map((text) => paint.yellow(`! ${plain(text)}`)).join('\n'),
    firstRows(
      ['KIND', ...HEADINGS, 'UNANNOUNCED IN STATUS'],
      kinds.map((each) => [each.kind, ...cellsOf(each), alarming(each.unannouncedChanges)]),
      SHOWN.rows,
    ),
    firstRows(
      ['FEED', 'STATE', ...HEADINGS, 'UNNAMED', 'LOST', 'GAPS'],
      feeds.map(({ feed, state, gaps, gapSeconds, ...each }) => [
        feed,
        state,
        ...cellsOf(each),
        each.unnamed,
        lossCell(each),
        gaps > 0 ? bad(`${gaps} (${short(gapSeconds)})`) : 0,
      ]),
      SHOWN.rows,
    ),
    firstRows(['UNANNOUNCED', 'CALL OR FIELDS', 'WHEN'], examples.unannounced.map(exampleRow), SHOWN.unannounced),
    firstRows(['NEVER CONVERGES', 'CALL', 'WHEN'], examples.neverConverging.map(exampleRow), SHOWN.unannounced),
    firstRows(
      ['ANNOUNCED', 'CALL', 'WHEN', 'BY'],
      examples.announced.map((each) => [...exampleRow(each), each.explainedBy]),
      SHOWN.announced,
    ),
    firstRows(
      ['SERVICE', 'UNNAMED WRITES'],
      unnamed.map(({ service, writes }) => [service, writes]),
      SHOWN.services,
    ),
    formatSavings(savings),
    `${verdictOf(readiness)}. ${checkCommand} says why.`,
  );
}
