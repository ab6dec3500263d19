import { once } from 'node:events';
import colors from 'picocolors';
import { getBorderCharacters, table } from 'table';

/** Colour only on a terminal, and not even there under NO_COLOR. */
export const paint = colors.createColors(process.stdout.isTTY === true && !process.env.NO_COLOR);

/** Text from events, clusters and files, made safe for a terminal: control characters are shown, not obeyed. */
export const plain = (text: string): string =>
  text.replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, (c) => `\\u${c.charCodeAt(0).toString(16).padStart(4, '0')}`);

/** Writes a result to standard output, and waits if its reader is behind. */
export async function print(text: string): Promise<void> {
  if (!process.stdout.write(`${text}\n`)) await once(process.stdout, 'drain');
}

/** JSON leaves some control characters as they are. `plain` escapes them in a way that JSON reads back. */
export const printJson = (value: unknown, indent = 2): Promise<void> =>
  print(JSON.stringify(value, undefined, indent).split('\n').map(plain).join('\n'));

/** Writes what is not a result (progress, warnings, errors) to standard error. */
export function note(text: string): void {
  process.stderr.write(`${text.split('\n').map(plain).join('\n')}\n`);
}

export const warn = (warning: string): void => note(`warning: ${warning}`);

export const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;

/** In the largest unit that loses nothing: 90m, not 2h. */
export function formatInterval(seconds: number): string {
  if (seconds % 3600 === 0) return `${seconds / 3600}h`;
  return seconds % 60 === 0 ? `${seconds / 60}m` : `${seconds}s`;
}

export type Cell = string | number | undefined | { readonly text: string; readonly color: (text: string) => string };

function render(cell: Cell): string {
  if (typeof cell === 'object') return cell.color(plain(cell.text));
  return cell === undefined || cell === '' ? '-' : plain(String(cell));
}

/** Aligned columns without borders, as kubectl prints them. */
export const formatTable = (headings: readonly string[], rows: readonly (readonly Cell[])[]): string =>
  table([headings.map((heading) => paint.bold(heading)), ...rows.map((row) => row.map(render))], {
    border: getBorderCharacters('void'),
    columnDefault: { paddingLeft: 0, paddingRight: 3 },
    drawHorizontalLine: () => false,
  })
    .replace(/ +$/gm, '')
    .trimEnd();

/** A table, or nothing if it would have no rows. */
export const tableOf = (headings: readonly string[], rows: readonly (readonly Cell[])[]): string =>
  rows.length > 0 ? formatTable(headings, rows) : '';

export const paragraphs = (...texts: readonly string[]): string => texts.filter(Boolean).join('\n\n');
