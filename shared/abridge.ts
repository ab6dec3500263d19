/** What ends a list that was cut short. */
export const andMore = (count: number): string => `and ${count} more`;

/** The first `most` of some lines, followed by one that counts the rest. */
export const abridge = (lines: readonly string[], most: number): string[] =>
  lines.length > most ? [...lines.slice(0, most), andMore(lines.length - most)] : [...lines];

/** The same on one line, as in "a, b and 3 more". */
export function someOf(names: readonly string[], most: number, separator = ', '): string {
  const parts = abridge(names, most);
  return [parts.slice(0, most).join(separator), ...parts.slice(most)].join(' ');
}
