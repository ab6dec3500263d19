import { CALLS_PER_SECOND } from '../rig/corrections.ts';
import { callsPerHour, nudgedCallsPerHour } from '../rows/drift.ts';
import { time, whole } from './format.ts';

const SIZE = { width: 720, height: 400, left: 70, right: 690, top: 50, bottom: 345 };
const WAITS = {
  '10 ms': 10,
  '100 ms': 100,
  '1 s': 1e3,
  '10 s': 1e4,
  '1 min': 6e4,
  '10 min': 6e5,
  '1 h': 36e5,
  '12 h': 432e5,
};
const POLLS = { '12 h': 720, '1 h': 60, '10 min': 10 };
const COLOURS = { polling: '#b35806', nudged: '#1b62a5', grid: '#dddddd', text: '#222222' };

const logScale = (low: number, high: number, from: number, to: number) => (value: number) =>
  Math.round(from + ((to - from) * Math.log(value / low)) / Math.log(high / low));

const text = (x: number, y: number, anchor: string, words: string, colour = COLOURS.text) =>
  `<text x="${x}" y="${y}" text-anchor="${anchor}" fill="${colour}">${words}</text>`;

const line = (points: number[][], colour: string) =>
  `<polyline points="${points.join(' ')}" fill="none" stroke="${colour}"/>`;

/** Drift time against cloud calls. Filled points were timed. A hollow one is computed, as half of a poll's interval. */
export function chartOf(drift) {
  const { width, height, left, right, top, bottom } = SIZE;
  const limit = CALLS_PER_SECOND * 3600;
  const polls = Object.entries(POLLS).map(([name, minutes]) => ({
    label: `poll every ${name}`,
    calls: callsPerHour(drift, minutes),
    wait: (minutes * 60_000) / 2,
    colour: COLOURS.polling,
  }));
  const timed = (name: string, calls: number, { p50 }, colour: string) => ({
    label: `${name}: ${time(p50)}`,
    calls,
    wait: p50,
    colour,
    fill: colour,
  });
  const polling = [...polls, timed('polling at the limit', limit, drift.polling, COLOURS.polling)];
  const nudged = timed('kubenudge with a 12 h poll', nudgedCallsPerHour(drift), drift.nudged, COLOURS.nudged);

  const fewest = Math.floor(Math.log10(polls[0].calls));
  const decades = Array.from({ length: 6 - fewest }, (_, index) => 10 ** (fewest + index));
  const x = logScale(decades[0], decades.at(-1), left, right);
  const y = logScale(WAITS['10 ms'], WAITS['12 h'], bottom, top);
  const title = `Median time from drift to correction, ${whole(drift.resources)} resources`;

  const parts = [
    `<title>${title}</title>`,
    `<rect width="${width}" height="${height}" fill="#ffffff"/>`,
    text(left, 26, 'start', title),
    text(right, 26, 'end', '● timed  ○ computed'),
    text((left + right) / 2, height - 14, 'middle', 'Cloud calls an hour (computed)'),
    ...decades.flatMap((calls) => [
      line(
        [
          [x(calls), top],
          [x(calls), bottom],
        ],
        COLOURS.grid,
      ),
      text(x(calls), bottom + 18, 'middle', whole(calls)),
    ]),
    ...Object.entries(WAITS).flatMap(([name, wait]) => [
      line(
        [
          [left, y(wait)],
          [right, y(wait)],
        ],
        COLOURS.grid,
      ),
      text(left - 8, y(wait) + 4, 'end', name),
    ]),
    line(
      polling.map(({ calls, wait }) => [x(calls), y(wait)]),
      COLOURS.polling,
    ),
    ...[...polling, nudged].flatMap(({ label, calls, wait, colour, fill = '#ffffff' }) => [
      `<circle cx="${x(calls)}" cy="${y(wait)}" r="5" fill="${fill}" stroke="${colour}" stroke-width="2"/>`,
      calls === limit
        ? text(x(calls), y(wait) + 21, 'middle', label, colour)
        : text(x(calls) + 9, y(wait) - 7, 'start', label, colour),
    ]),
  ];
  const attributes = `viewBox="0 0 ${width} ${height}" role="img" font-family="sans-serif" font-size="13"`;
  return `<svg xmlns="http://www.w3.org/2000/svg" ${attributes}>\n${parts.map((part) => `  ${part}\n`).join('')}</svg>\n`;
}
