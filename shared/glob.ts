/**
 * Whether `text` fits `pattern`, ignoring case. `*` stands for any run of characters and nothing else is special,
 * so ARNs and API groups need no escaping. Glob libraries give `/` or `!` a meaning, or build regular expressions that
 * can backtrack.
 */
export function fitsGlob(pattern: string, text: string): boolean {
  const [first = '', ...rest] = pattern.toLowerCase().split('*');
  const subject = text.toLowerCase();
  const last = rest.pop();
  if (last === undefined) return subject === first;
  if (!subject.startsWith(first)) return false;
  let from = first.length;
  for (const part of rest) {
    const at = subject.indexOf(part, from);
    if (at < 0) return false;
    from = at + part.length;
  }
  return subject.length - last.length >= from && subject.endsWith(last);
}
