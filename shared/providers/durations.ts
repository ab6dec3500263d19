/** Poll intervals as Go programs spell them. */
import { DAY, HOUR, MINUTE, SECOND } from '../clock.ts';

const UNITS = { ns: 1e-6, us: 1e-3, µs: 1e-3, μs: 1e-3, ms: 1, s: SECOND, m: MINUTE, h: HOUR };
const TERM = /(\d+(?:\.\d*)?|\.\d+)([nuµμm]?s|[mhdw])/gy;

function parse(text: string, units: Readonly<Record<string, number>>): number | undefined {
  const unsigned = text.replace(/^\+/, '');
  let total = 0;
  let length = 0;
  for (const [term, count, unit = ''] of unsigned.matchAll(TERM)) {
    total += Number(count) * (units[unit] ?? Number.NaN);
    length += term.length;
  }
  return length === unsigned.length && total > 0 && Number.isFinite(total) ? total : undefined;
}

/** The milliseconds of an annotation such as `1h30m`. A provider ignores any other text, `1d` and `0s` included. */
export const parseGoDuration = (text: string): number | undefined => parse(text, UNITS);

/** The same for a provider's flag, whose parser also knows days and weeks. */
export const parseFlagDuration = (text: string): number | undefined => parse(text, { ...UNITS, d: DAY, w: 7 * DAY });
