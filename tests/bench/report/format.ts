/** Rounds to three significant digits. */
export const figure = (value: number) => value.toLocaleString('en-US', { maximumSignificantDigits: 3 });
export const whole = (value: number) => Math.round(value).toLocaleString('en-US');
export const time = (ms: number) => (ms < 1000 ? `${figure(ms)} ms` : `${figure(ms / 1000)} s`);
export const dollars = (value: number) => `$${value.toFixed(2)}`;

export const table = (head: readonly string[], rows: readonly (readonly unknown[])[]) =>
  [head, head.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');

/** One line of a table of results. */
export interface Finding {
  readonly measure: string;
  readonly ours: string;
  readonly baseline?: string;
  readonly ratio?: string;
  readonly target?: string;
  readonly met?: boolean;
  /** True if the figure does not depend on the machine's speed, so that missing its target fails the run. */
  readonly counted?: boolean;
  /** True if the line goes in docs/performance.md. The others go in the benchmark's README. */
  readonly isHeadline?: boolean;
}

export const atMost = (most: number, ratio: number, unit = '×') => ({
  ratio: figure(ratio) + unit,
  target: `at most ${most}${unit}`,
  met: ratio <= most,
});

export const atLeast = (least: number, ratio: number, unit = '×') => ({
  ratio: figure(ratio) + unit,
  target: `at least ${least}${unit}`,
  met: ratio >= least,
});

export const exactly = (wanted: number, count = 0) => ({
  ours: figure(count),
  target: String(wanted),
  met: count === wanted,
  counted: true,
});

/** Milliseconds of CPU time for each of `per` things, by process, with a column for each of `runs`. */
export function cpuTable(runs: Record<string, { cpuMs: Record<string, number> }>, per: (run) => number) {
  const columns = Object.values(runs).map((run) => (name: string) => (run.cpuMs[name] ?? 0) / per(run));
  const largest = (name: string) => Math.max(...columns.map((column) => column(name)));
  const names = [...new Set(Object.values(runs).flatMap(({ cpuMs }) => Object.keys(cpuMs)))];
  return table(
    ['Process', ...Object.keys(runs)],
    names
      .filter((name) => largest(name) >= 0.005)
      .sort((a, b) => largest(b) - largest(a))
      .map((name) => [name, ...columns.map((column) => column(name).toFixed(2))]),
  );
}
