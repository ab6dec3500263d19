/** What is printed for several contexts: the plan or the check of each cluster, and then a table of them all. */
import { someOf } from '../../../../shared/abridge.ts';
import { type Cell, counted, formatInterval, formatTable, paint, paragraphs, plain } from '../../../output.ts';
import type { Coverage } from '../assess.ts';
import type { Check } from '../check.ts';
import type { Findings } from '../findings.ts';
import type { Fleet, Outline, OverdrawnBudget } from '../fleet.ts';
import type { NextSteps } from '../next-steps.ts';
import { formatCheck } from './check.ts';
import { formatPlanBriefly } from './plan.ts';
import { figure, ON_FEEDS, ON_READS, SHOWN, section, someLines, someNames } from './words.ts';

const RESULT_COLORS = { passed: paint.green, failed: paint.red, incomplete: paint.yellow };

const hasRemarks = ({ result, stoodIn, assumedIntervals, gated }: Check): boolean =>
  result !== 'passed' || stoodIn + assumedIntervals.length + gated.length > 0;

/** What there is to say of one cluster besides its row. It is empty for a check that passed with no proviso. */
export function formatDetails({ kinds, plan, check }: Findings, steps: NextSteps): string {
  const unlisted = kinds.flatMap(({ kind, error }) => (error ? plain(`${kind} could not be listed: ${error}`) : []));
  return paragraphs(
    someLines(unlisted, SHOWN.names).join('\n'),
    plan ? formatPlanBriefly(plan, steps) : '',
    check && hasRemarks(check) ? formatCheck(check, []) : '',
  );
}

export const formatFleet = (fleet: Fleet<Outline & { readonly details: string }>): string =>
  paragraphs(
    ...fleet.clusters.map(({ context, details }) => details && `${paint.bold(`== ${plain(context)}`)}\n${details}`),
    tableOfClusters(fleet),
    fleet.unread.map(({ context, error }) => plain(`${context} could not be read: ${onOneLine(error)}`)).join('\n'),
    formatOverdrawn('Do not set all these flags as they are. Under them,', fleet.plan?.overdrawn),
    formatOverdrawn('Under the flags of today,', fleet.check?.overdrawn),
    [...remarksOn(fleet).map(plain), ON_FEEDS, ON_READS].join('\n'),
  );

const onOneLine = (text: string): string => text.replace(/\s*\n\s*/g, ' ');

function tableOfClusters({ clusters, unread, totals, complete, check }: Fleet): string {
  const figuresOf = ({ objects, routable, covered, computedCallsPerHour: reads }: Coverage['totals']): Cell[] =>
    [objects, routable, covered, reads.now, reads.after].map((count) => figure(count));
  const unknown: Cell[] = Array.from({ length: 5 });
  const ifChecked = (result: Check['result'] = 'incomplete'): Cell[] =>
    check ? [{ text: result, color: RESULT_COLORS[result] }] : [];
  const lack = (text: string): Cell => ({ text, color: paint.red });
  return formatTable(
    ['CONTEXT', 'CLUSTER', 'OBJECTS', 'ROUTABLE', 'COVERED', 'READS/H*', 'AFTER*', ...(check ? ['CHECK'] : []), 'READ'],
    [
      ...clusters.map(({ context, name, totals, checkResult, unlistedKinds }) => [
        context,
        name,
        ...figuresOf(totals),
        ...ifChecked(checkResult),
        unlistedKinds > 0 ? lack('partly') : 'yes',
      ]),
      ...unread.map(({ context }) => [context, undefined, ...unknown, ...ifChecked(), lack('no')]),
      [
        { text: 'TOTAL', color: paint.bold },
        counted(clusters.length, 'cluster'),
        ...(clusters.length > 0 ? figuresOf(totals) : unknown),
        ...ifChecked(check?.result),
        complete ? 'yes' : lack(clusters.length > 0 ? 'partly' : 'no'),
      ],
    ],
  );
}

function formatOverdrawn(lead: string, budgets: readonly OverdrawnBudget[] = []): string {
  if (budgets.length === 0) return '';
  const lines = budgets.map(
    ({ budget, passSeconds, everySeconds }) =>
      `${budget} takes ${formatInterval(passSeconds)} for what has to be nudged every ${formatInterval(everySeconds)}`,
  );
  return section(`${lead} the clusters together need more of these budgets than there is:`, [
    ...someLines(lines),
    'Raise the budgets or polls.standInEvery, cover more objects, or keep the short flag in some clusters.',
  ]);
}

/** What the totals leave out, as phrases. */
function leftOutOf({ clusters, unread, totals }: Fleet, list: (names: readonly string[]) => string): string[] {
  const partlyRead = clusters.filter(({ unlistedKinds }) => unlistedKinds > 0);
  const contextsOf = (some: readonly { context: string }[]): string => list(some.map(({ context }) => context));
  return [
    unread.length > 0 && `${counted(unread.length, 'context')} that could not be read (${contextsOf(unread)})`,
    partlyRead.length > 0 &&
      `${counted(totals.unlistedKinds, 'kind')} that could not be listed (in ${contextsOf(partlyRead)})`,
  ].filter((phrase) => phrase !== false);
}

function remarksOn(fleet: Fleet): string[] {
  const { clusters, complete, plan } = fleet;
  const sameClusters = clusters.flatMap(({ context, otherContexts }) =>
    otherContexts.map((other) => `${other} is the same cluster as ${context}, which is counted once.`),
  );
  const assumed = clusters.filter(({ assumedKinds }) => assumedKinds > 0).map(({ context }) => context);
  return [
    !complete && `The total leaves out ${leftOutOf(fleet, someNames).join(' and ')}.`,
    ...someLines(sameClusters, SHOWN.names),
    assumed.length > 0 && `Some providers' intervals could not be read, and are assumed, in ${someNames(assumed)}.`,
    plan
      ? clusters.some(({ isNameGiven }) => !isNameGiven) &&
        'Names are taken from the contexts. For a cluster that is registered under another, give --cluster NAME=CONTEXT.'
      : "Give one --context to see that cluster's kinds.",
  ].filter((remark) => remark !== false);
}

/** Each reason to exit with 1. */
export function failuresOf(fleet: Fleet): string[] {
  const { clusters, complete, plan, check } = fleet;
  const some = (names: readonly string[]): string => someOf(names, SHOWN.names);
  const failed = clusters.filter(({ slowObjects }) => slowObjects > 0).map(({ context }) => context);
  const isOverdrawn = [plan, check].some((each) => each && each.overdrawn.length > 0);
  return [
    !complete && `the report is incomplete: it leaves out ${leftOutOf(fleet, some).join(' and ')}`,
    failed.length > 0 && `uncovered objects that poll slowly: ${check?.slowObjects} (in ${some(failed)})`,
    isOverdrawn && 'the budgets that these clusters share cannot stand in for all their uncovered objects',
  ].filter((failure) => failure !== false);
}
