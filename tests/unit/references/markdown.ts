import { readFileSync } from 'node:fs';

/** Makes a text of the code fit for a page in docs/. Outside backticks, `*` is literal and a page's path is a link. */
export const prose = (text: string): string =>
  text.replace(/`[^`]*`|docs\/([\w-]+\.md(?:#[\w-]+)?)|[*<]/g, (found, page) => {
    if (page) return `[${page}](${page})`;
    return found.startsWith('`') ? found : `\\${found}`;
  });

export const table = (headings: string[], rows: string[][]): string =>
  [headings, headings.map(() => '---'), ...rows]
    .map((cells) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`)
    .join('\n');

export const blocks = (...texts: (string | undefined | false)[]): string => texts.filter(Boolean).join('\n\n');

export const fenced = (language: string, text: string): string => `\`\`\`${language}\n${text.trimEnd()}\n\`\`\``;

/** The page's frame, which lies beside this file, with each `{{name}}` replaced by that part. */
export function fillFrame(page: string, parts: Record<string, string>): string {
  const frame = readFileSync(new URL(`${page}.frame.md`, import.meta.url), 'utf8');
  const notice = `<!-- Generated from the code and tests/unit/references/${page}.frame.md by \`npx vitest run references -u\`. -->`;
  const unplaced = Object.keys(parts).filter((name) => !frame.includes(`{{${name}}}`));
  if (unplaced.length > 0) throw new Error(`${page}.frame.md has no place for ${unplaced.join(', ')}`);
  return `${notice}\n\n${frame.replace(/\{\{([\w ]+)\}\}/g, (_, name) => parts[name])}`;
}
