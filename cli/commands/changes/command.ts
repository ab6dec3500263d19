import { type Command, InvalidArgumentError, Option } from 'commander';
import type { OutputOf } from '../../../shared/admin/operations.ts';
import type { ChangeView } from '../../../shared/admin/views.ts';
import { SECOND } from '../../../shared/clock.ts';
import { LIMITS } from '../../../shared/limits.ts';
import { RETENTION } from '../../../shared/table/items.ts';
import { connect } from '../../admin/client.ts';
import { show, toSeconds } from '../../admin/format.ts';
import {
  adminCommand,
  type PeriodOptions,
  RESOURCE_HELP,
  type ScopeOptions,
  type SelectorOptions,
  sinceOption,
  warnIfPastHistory,
  withObjectFlags,
} from '../../admin/options.ts';
import { formatInterval, plain, print, tableOf } from '../../output.ts';
import { CSV_COLUMNS, csvOf } from './csv.ts';
import { countBy, GROUPINGS, type Grouping } from './groups.ts';
import { layOut, terminalWidth } from './table.ts';

interface Options extends PeriodOptions, SelectorOptions, ScopeOptions {
  readonly by?: string;
  readonly outside?: boolean;
  readonly limit?: number;
  readonly groupBy?: Grouping;
  readonly csv?: boolean;
}

/** No page is empty. */
type Pages = AsyncIterable<readonly ChangeView[]>;

export function register(program: Command): void {
  adminCommand(
    withObjectFlags(program.command('changes'))
      .summary('show who changed what')
      .description("List the changes that reached a target, newest first. A composite's include those of its children.")
      .argument('[resource]', RESOURCE_HELP)
      .option('--account <id>', 'only changes in this account')
      .option('--kind <kind>', 'only objects of this Kind or Kind.group; * matches anything')
      .addOption(sinceOption('1h'))
      .option('--by <text>', "only changes whose principal, session's name or source identity holds this text")
      .option('--outside', "leave out the controllers' own writes")
      .addOption(new Option('--group-by <what>', 'count the changes').choices(Object.keys(GROUPINGS)))
      .option('--limit <count>', 'only the newest so many, or the largest so many groups', parseCount)
      .addOption(new Option('--csv', 'print CSV, for a spreadsheet').conflicts('json')),
    {
      notes: ["With `--csv`, a cell that a spreadsheet would run as a formula gets a `'` in front."],
      right: 'reading',
      exit: 'It exits with 2 for a name that has neither a route nor a change.',
      json: '`[{id, target, action, caller, via, principal?, session?, sourceIdentity?, feed, changedAt, arrivedAt, outcome, correctedAt?}]`. With `--group-by caller` it prints `[{caller, changes, corrected, lastAt}]`, and likewise for the other groups',
      examples: [
        'changes --since 24h --by alice@example.com',
        'changes xdatabase/orders --since 7d',
        'changes --since 7d --outside --group-by caller',
      ],
    },
  ).action(changes);
}

function parseCount(text: string): number {
  if (!/^[1-9]\d*$/.test(text.trim())) throw new InvalidArgumentError('Expected a whole number above 0.');
  return Number(text);
}

async function changes(resource: string | undefined, options: Options): Promise<void> {
  warnIfPastHistory(options);
  if (options.groupBy) return printGroups(readPages(resource, options), options.groupBy, options);
  const pages = readPages(resource, options, options.limit);
  if (options.json) return printArray(pages);
  return options.csv ? printCsv(pages) : printTable(pages, options);
}

/** Each page is printed before the next is asked for, so that any number of changes fits into memory. */
async function* readPages(resource: string | undefined, options: Options, limit = Number.POSITIVE_INFINITY): Pages {
  const { since: within, by, outside, cluster, namespace, account, kind } = options;
  const call = connect(options);
  let cursor: OutputOf<'changes'>['cursor'];
  let left = limit;
  do {
    const page = await call('changes', { resource, cluster, namespace, account, kind, within, by, outside, cursor });
    if (page.changes.length > 0) yield page.changes.slice(0, left);
    left -= page.changes.length;
    cursor = page.cursor;
  } while (cursor && left > 0);
}

const nothingFound = ({ since }: Options): string =>
  `No change was found in the last ${since >= RETENTION ? '7d' : formatInterval(since / SECOND)}.`;

/**
 * Prints the changes as one JSON array, a page at a time. The last line of a page is held back, since it needs a comma
 * only if another page follows.
 */
async function printArray(pages: Pages): Promise<void> {
  let pending: string | undefined;
  for await (const page of pages) {
    const lines = JSON.stringify(page, undefined, 2).split('\n').slice(1, -1).map(plain);
    await print([pending === undefined ? '[' : `${pending},`, ...lines.slice(0, -1)].join('\n'));
    pending = lines.at(-1);
  }
  await print(pending === undefined ? '[]' : `${pending}\n]`);
}

/** The headings go out with the first page, so that a command which is refused prints nothing. */
async function printCsv(pages: Pages): Promise<void> {
  const cells = Object.values(CSV_COLUMNS);
  const headings = [Object.keys(CSV_COLUMNS)];
  for await (const page of pages)
    await print(csvOf([...headings.splice(0), ...page.map((change) => cells.map((cell) => cell(change)))]));
  if (headings.length > 0) await print(csvOf(headings));
}

async function printTable(pages: Pages, options: Options): Promise<void> {
  let table: ReturnType<typeof layOut> | undefined;
  for await (const page of pages) {
    if (!table) {
      const more = page.length >= LIMITS.adminPageItems;
      table = layOut(page, { period: options.since, width: terminalWidth(), more });
      await print(table.heading);
    }
    await print(page.map(table.line).join('\n'));
  }
  if (!table) await print(nothingFound(options));
}

async function printGroups(pages: Pages, grouping: Grouping, options: Options): Promise<void> {
  const groups = (await countBy(grouping, pages)).slice(0, options.limit);
  const headings = [grouping, 'changes', 'corrected', 'lastAt'];
  const rows = groups.map(({ name, changes, corrected, lastAt }) => [name, changes, corrected, toSeconds(lastAt)]);
  if (options.csv) return print(csvOf([headings, ...rows]));
  await show(
    options,
    groups.map(({ name, ...counts }) => ({ [grouping]: name, ...counts })),
    () => tableOf([grouping.toUpperCase(), 'CHANGES', 'CORRECTED', 'LAST'], rows) || nothingFound(options),
  );
}
