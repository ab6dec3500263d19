/** Figures as the text and the page of a report both write them. */

const UNITS = [
  { name: 'days', symbol: 'd', seconds: 86_400 },
  { name: 'hours', symbol: 'h', seconds: 3600 },
  { name: 'minutes', symbol: 'min', seconds: 60 },
];

/** `4.8 minutes`, or `4.8 min` */
export function spelled(seconds: number, by: 'name' | 'symbol' = 'name'): string {
  const unit = UNITS.find((each) => seconds >= each.seconds) ?? { name: 'seconds', symbol: 's', seconds: 1 };
  return `${(seconds / unit.seconds).toFixed(1)} ${unit[by]}`;
}

/** `12,345` */
export const whole = (count: number): string => count.toLocaleString('en-US');

/** `12K`, `1.2M` */
export const compact = (count: number): string => count.toLocaleString('en-US', { notation: 'compact' });

export const dollars = (amount: number): string =>
  amount > 0 && amount < 0.005 ? 'under $0.01' : amount.toLocaleString('en-US', { style: 'currency', currency: 'USD' });

/** It is rounded down, so that 100% means all. */
export const percent = (part: number, all: number): string => `${Math.floor((100 * part) / all)}%`;
