/** The table of `changes`. It is printed a page at a time, so its first page decides the widths of the columns. */
import { sum } from 'es-toolkit';
import type { ChangeView } from '../../../shared/admin/views.ts';
import { DAY } from '../../../shared/clock.ts';
import { objectName } from '../../../shared/model/target.ts';
import { paint } from '../../output.ts';

const GAP = '  ';
const NARROWEST = 80;
const DEFAULT_WIDTH = 120;

/** The terminal's width, or that which a shell passes on in COLUMNS. */
export const terminalWidth = (): number =>
  Math.max(process.stdout.columns || Number(process.env.COLUMNS) || DEFAULT_WIDTH, NARROWEST);

interface Column {
  readonly heading: string;
  /** A fixed width. The columns without one share the rest of the line. */
  readonly width?: number;
  /** The cell's possible texts, the longest first. */
  readonly texts: (change: ChangeView) => readonly string[];
}

const columnsFor = (period: number): Column[] => [
  period <= DAY
    ? { heading: 'UTC', width: 8, texts: ({ changedAt }) => [changedAt.slice(11, 19)] }
    : { heading: 'UTC', width: 11, texts: ({ changedAt }) => [changedAt.slice(5, 16).replace('T', ' ')] },
  {
    heading: 'TARGET',
    texts: ({ target }) => [
      `${target.cluster}/${target.kind}/${objectName(target)}`,
      `${target.kind}/${target.name}`,
      target.name,
    ],
  },
  { heading: 'CALL', texts: ({ action }) => [action, action.replace(/^[^:/]*[:/]/, '')] },
  { heading: 'VIA', width: 9, texts: ({ via }) => [via] },
  { heading: 'WHO', texts: ({ caller }) => [caller, caller.replace(/(?<=.[@.]).*/, '…')] },
  {
    heading: 'OUTCOME',
    width: 9,
    texts: ({ outcome, correctedAt, recovered }) => [correctedAt ? 'corrected' : recovered ? 'recovered' : outcome],
  },
];

/** Clouds and clusters name things in ASCII. Any other character could steer the terminal, or be of any width. */
const inAscii = (text: string): string =>
  text.replace(/[^ -~…]/g, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);

/** The first text that fits. If none does, the last one is shortened in the middle. */
function fitted(texts: readonly string[], width: number): string {
  let text = '';
  for (const each of texts) {
    text = inAscii(each);
    if (text.length <= width) return text.padEnd(width);
  }
  const tail = Math.floor(width / 3);
  return `${text.slice(0, width - tail - 1)}…${text.slice(-tail)}`;
}

/** A column of short texts gets the width that it needs, and the others share what is left equally. */
function widthsOf(columns: readonly Column[], sample: readonly ChangeView[], total: number, more: boolean): number[] {
  const wanted = columns.map(
    ({ heading, width, texts }) =>
      width ?? Math.max(heading.length, ...sample.map((change) => inAscii(texts(change)[0] ?? '').length)),
  );
  const room = total - GAP.length * (columns.length - 1);
  const isShared = (index: number): boolean => columns[index]?.width === undefined;
  const upTo = (most: number): number[] => wanted.map((each, index) => (isShared(index) ? Math.min(each, most) : each));
  let most = room;
  while (sum(upTo(most)) > room) most--;
  // Later pages may have longer names.
  const spare = more ? Math.floor((room - sum(upTo(most))) / columns.filter((_, index) => isShared(index)).length) : 0;
  return upTo(most).map((each, index) => each + (isShared(index) ? spare : 0));
}

interface Layout {
  /** How far back the changes go, in milliseconds. */
  readonly period: number;
  readonly width: number;
  /** Whether more pages may follow the sample. */
  readonly more: boolean;
}

export function layOut(
  sample: readonly ChangeView[],
  { period, width, more }: Layout,
): { heading: string; line: (change: ChangeView) => string } {
  const columns = columnsFor(period);
  const widths = widthsOf(columns, sample, width, more);
  const lineOf = (textsOf: (column: Column) => readonly string[]): string =>
    columns
      .map((column, index) => fitted(textsOf(column), widths[index] ?? 0))
      .join(GAP)
      .trimEnd();
  return {
    heading: paint.bold(lineOf(({ heading }) => [heading])),
    line: (change) => lineOf(({ texts }) => texts(change)),
  };
}
