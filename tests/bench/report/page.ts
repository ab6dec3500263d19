/** Writes the stored figures into the pages that show them. */
import { mapValues, partition } from 'es-toolkit';
import { groupBy } from '../../../shared/collections.ts';
import { timesFewer } from '../rows/calls.ts';
import { callsPerHour, nudgedCallsPerHour } from '../rows/drift.ts';
import { ROWS } from '../rows/index.ts';
import { perMillion, WAITING } from '../rows/requests.ts';
import { idleBill, organisationBill } from './bills.ts';
import { dollars, type Finding, figure, table, time, whole } from './format.ts';

export const RESULTS_FILE = 'docs/performance.json';
export const CHART_FILE = 'docs/performance.svg';
export const PAGES = ['README.md', 'docs/performance.md', 'tests/bench/README.md'];

/** For each row that has been run: its `figures`, and the `conditions` of that run. */
export type Results = Record<string, { conditions: string; figures: object }>;

const measured = (results: Results) => Object.keys(ROWS).filter((name) => name in results);

export const figuresOf = (results: Results) => mapValues(results, ({ figures }) => figures);

export const findingsOf = (results: Results): Finding[] =>
  measured(results).flatMap((name) => ROWS[name].findings(results[name].figures, figuresOf(results)));

export const tableOf = (findings: readonly Finding[]) =>
  table(
    ['Measure', 'kubenudge', 'Against', 'Ratio', 'Target', 'Met'],
    findings.map(({ measure, ours, baseline = '', ratio = '', target = '', met }) => [
      ...[measure, ours, baseline, ratio, target],
      target && (met ? 'yes' : '**no**'),
    ]),
  );

/** One sentence if all rows come from one run. Otherwise each run is listed with its rows. */
export function conditionsOf(results: Results) {
  const runs = [...groupBy(measured(results), (name) => results[name].conditions)];
  return runs
    .map(([conditions, names]) => `${runs.length > 1 ? `- ${names.join(', ')}: ` : ''}${conditions}`)
    .join('\n');
}

/** Every row in full, for whoever is tuning. */
export const detailsOf = (results: Results) =>
  measured(results)
    .map((name) => `## ${name}\n\n${ROWS[name].details(results[name].figures)}`)
    .join('\n\n');

/** What stands as a paragraph or table of its own. A block is undefined if its rows have not been measured. */
function blocksOf(results: Results): Record<string, string | undefined> {
  const figures = figuresOf(results);
  const { requests, sync } = figures;
  // A missed target always goes on the users' page.
  const [summary, further] = partition(findingsOf(results), ({ isHeadline, met }) => isHeadline || met === false);
  return {
    summary: tableOf(summary),
    further: tableOf(further),
    conditions: conditionsOf(results),
    idle: requests && sync && idleBill(requests, sync).table,
    organisation: requests && sync && organisationBill(requests, sync).table,
    ...mapValues(ROWS, ({ details }, name) => figures[name] && details(figures[name])),
  };
}

/** The single figures that a sentence or a table's cell can quote. */
function quotesOf(results: Results): Record<string, string | undefined> {
  const { drift, polling, calls, requests, sync } = figuresOf(results);
  const costOfMillion = (name: string) => requests && dollars(perMillion(requests.single[name]));
  return {
    'drift-nudged': drift && time(drift.nudged.p50),
    'drift-polling': polling && time(polling.p50),
    'hourly-calls-nudged': drift && whole(nudgedCallsPerHour(drift)),
    'hourly-calls-polling': drift && whole(callsPerHour(drift, 10)),
    'times-fewer-calls': calls && figure(timesFewer(calls)),
    'cost-nudged': costOfMillion('Nudged'),
    'cost-checked': costOfMillion('Nudged and checked'),
    'cost-waiting': costOfMillion(WAITING),
    'cost-idle': requests && sync && dollars(idleBill(requests, sync).total),
    'cost-organisation': requests && sync && `$${whole(organisationBill(requests, sync).total)}`,
  };
}

/** Rewrites what stands between `<!-- bench:NAME -->` and `<!-- /bench -->`, and leaves the prose alone. */
export function fillIn(page: string, results: Results) {
  const [blocks, quotes] = [blocksOf(results), quotesOf(results)];
  return page.replace(/(<!-- bench:(\S+) -->).*?(<!-- \/bench -->)/gs, (_, open, name, close) => {
    if (name in quotes) return `${open}${quotes[name] ?? '(not measured)'}${close}`;
    if (name in blocks) return `${open}\n\n${blocks[name] ?? 'This has not been measured.'}\n\n${close}`;
    throw new Error(`the benchmark has no figure named ${name}`);
  });
}
