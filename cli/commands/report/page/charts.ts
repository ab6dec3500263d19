/** The page's charts, which Observable Plot draws as SVG. Each bar has its figure as a label and as a tooltip. */
import * as Plot from '@observablehq/plot';
import { plain } from '../../../output.ts';
import { compact, whole } from '../words.ts';
import { document, type Element } from './html.ts';

export const COLORS = { accent: '#1f6feb', muted: '#b6c0cc', good: '#8fd0a8', bad: '#cf222e', text: '#1f2733' };

/** A chart fills a column of the page, or a phone's screen, at about this size. So its text is never scaled far. */
const WIDTH = 400;

const ROW = { label: 20, bar: 12, gap: 8 };

/** Room for the figure at the end of a bar. */
const FIGURE_WIDTH = 96;

function draw(title: string, options: Plot.PlotOptions): Element {
  const style = { fontFamily: 'inherit', fontSize: '12px', background: 'none' };
  return Plot.plot({ document, width: WIDTH, ariaLabel: title, className: 'chart', style, ...options });
}

interface Bar {
  readonly value: number;
  readonly color?: string;
  /** What a screen reader says, and what a pointer shows. */
  readonly label: string;
}

const labelled = {
  // linkedom escapes the quotes in an attribute, but not its ampersands.
  ariaLabel: ({ label }: Bar) => plain(label).replaceAll('&', '&amp;'),
  title: ({ label }: Bar) => plain(label),
  fill: ({ color = COLORS.accent }: Bar) => color,
};

/** Names stand above their bars, where they have the chart's whole width. */
const namesAbove = (names: readonly string[], height: number): Plot.Markish =>
  Plot.text(names, {
    text: plain,
    y: (_, index) => index * height + ROW.label / 2,
    frameAnchor: 'left',
    lineWidth: 31,
    textOverflow: 'ellipsis-middle',
    fill: COLORS.text,
  });

/** One row for each name, with one or more horizontal bars. */
export function rankedBars(title: string, rows: readonly { name: string; bars: readonly Bar[] }[]): Element {
  const rowHeight = ROW.label + ROW.gap + (rows[0]?.bars.length ?? 1) * (ROW.bar + 2);
  const height = rows.length * rowHeight;
  const bars = rows.flatMap((row, index) =>
    row.bars.map((bar, place) => ({ ...bar, top: index * rowHeight + ROW.label + place * (ROW.bar + 2) })),
  );
  return draw(title, {
    height,
    margin: 0,
    marginRight: FIGURE_WIDTH,
    x: { axis: null, domain: [0, Math.max(1, ...bars.map(({ value }) => value))] },
    y: { axis: null, domain: [height, 0] },
    color: { type: 'identity' },
    marks: [
      namesAbove(
        rows.map(({ name }) => name),
        rowHeight,
      ),
      Plot.rect(bars, { ...labelled, x1: 0, x2: 'value', y1: 'top', y2: ({ top }) => top + ROW.bar, rx: 2 }),
      Plot.text(bars, {
        text: ({ value }) => whole(value),
        x: 'value',
        y: ({ top }) => top + ROW.bar / 2,
        dx: 6,
        textAnchor: 'start',
      }),
    ],
  });
}

/** A chart with more columns than this names only some of them, and shows no figure above them. */
const NAMED_COLUMNS = 8;

/** Upright bars in the order given. */
export function columns(title: string, bars: readonly (Bar & { name: string })[]): Element {
  const step = bars.length > NAMED_COLUMNS ? Math.ceil(bars.length / (NAMED_COLUMNS - 3)) : 1;
  const places = bars.map((_, index) => index);
  const values = bars.map(({ value }) => value);
  const x = (_: Bar, index: number): number => index;
  return draw(title, {
    height: 190,
    marginLeft: 42,
    marginRight: 20,
    x: {
      type: 'band',
      round: false,
      domain: places,
      padding: bars.length < 4 ? 0.6 : 0.2,
      ticks: places.filter((index) => index % step === 0),
      tickFormat: (index: number) => bars[index]?.name,
      tickSize: 0,
      label: null,
    },
    y: {
      domain: [Math.min(0, ...values), Math.max(1, ...values)],
      grid: true,
      nice: true,
      ticks: Math.min(4, Math.max(1, ...values.map(Math.abs))),
      tickFormat: (value: number) => compact(value),
      tickSize: 0,
      label: null,
    },
    color: { type: 'identity' },
    marks: [
      Plot.barY(bars, { ...labelled, x, y: 'value' }),
      step === 1
        ? Plot.text(bars, { x, y: 'value', dy: -8, text: ({ value }) => (value > 0 ? compact(value) : '') })
        : null,
      Plot.ruleY([0], { stroke: COLORS.muted }),
    ],
  });
}

export interface Stretch extends Omit<Bar, 'value'> {
  readonly from: number;
  readonly until: number;
}

/** One row for each name. Later stretches are drawn over earlier ones, and even the shortest can be seen. */
export function timelines(
  title: string,
  { from, until }: Pick<Stretch, 'from' | 'until'>,
  rows: readonly { name: string; stretches: readonly Stretch[] }[],
  formatTime: (at: number) => string,
): Element {
  const rowHeight = ROW.label + ROW.bar + ROW.gap;
  const height = rows.length * rowHeight;
  const least = (until - from) / 200;
  const stretches = rows.flatMap((row, index) =>
    row.stretches.map((each) => ({ ...each, top: index * rowHeight + ROW.label })),
  );
  const ends = { frameAnchor: 'bottom', dy: 14, text: formatTime, x: (at: number) => at } as const;
  return draw(title, {
    height: height + 18,
    margin: 0,
    marginBottom: 18,
    x: { axis: null, type: 'linear', domain: [from, until] },
    y: { axis: null, domain: [height, 0] },
    color: { type: 'identity' },
    marks: [
      namesAbove(
        rows.map(({ name }) => name),
        rowHeight,
      ),
      Plot.rect(stretches, {
        ...labelled,
        x1: (each) => Math.min(each.from, each.until - least),
        x2: 'until',
        y1: 'top',
        y2: ({ top }) => top + ROW.bar,
      }),
      Plot.text([from], { ...ends, textAnchor: 'start' }),
      Plot.text([until], { ...ends, textAnchor: 'end' }),
    ],
  });
}
