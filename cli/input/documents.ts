// Streaming JSON parsers stop at the first broken document, and readers of JSON Lines take none that spans lines.
// Saved logs have both, so documents are only cut apart here, and JSON.parse reads each.
import { parseJson } from '../../shared/json.ts';
import { LIMITS } from '../../shared/limits.ts';
import type { Line } from './lines.ts';
import { nestingOf, parseShallowJson } from './nesting.ts';

/** A JSON value and the line that it starts on, or why the text there is none. */
export type JsonDocument =
  | { readonly line: number; readonly value: unknown }
  | { readonly line: number; readonly fault: 'not-json' | 'too-large' | 'too-deep' };

/** The start of a document that lists others. */
const LIST = /^\s*(\[|\{\s*"\w+"\s*:\s*\[)/;
const VALUE_START = /^\s*(["{[\d-]|true|false|null)/;

/** A document whose brackets have not closed yet. */
interface OpenDocument {
  readonly line: number;
  readonly indent: number;
  readonly lines: string[];
  length: number;
  depth: number;
  deepest: number;
  /** The last of its lines that would start the next document, should this one turn out to be cut short. */
  restart?: { readonly line: number; readonly index: number };
}

/**
 * Gathers lines into JSON documents, each on one line (JSON Lines) or on several (as jq prints them). It holds one
 * document at a time, and a broken one ends where the next starts, so that it harms no other. A document may be larger
 * than one event only if `mayBeLarge` says so.
 */
export async function* jsonDocuments(
  lines: AsyncIterable<Line>,
  mayBeLarge: (value: unknown) => boolean = () => true,
): AsyncGenerator<JsonDocument> {
  let open: OpenDocument | undefined;
  for await (const { number: line, text: raw } of lines) {
    const text = raw.trimEnd();
    if (text === '') continue;
    if (open && !continues(open, text)) {
      yield* abandon(open);
      open = undefined;
    }
    const indent = indentOf(text);
    if (open && text[indent] === '{' && indent <= open.indent) open.restart = { line, index: open.lines.length };
    open ??= { line, indent, lines: [], length: 0, depth: 0, deepest: 0 };
    if (extend(open, text)) continue;
    yield finish(open, mayBeLarge);
    open = undefined;
  }
  if (open) yield* abandon(open);
}

const indentOf = (text: string): number => text.search(/\S/);

/** Whether a line carries on a document, or else starts another after one that was cut short. */
function continues({ lines, indent }: OpenDocument, text: string): boolean {
  if (/^\s*[,:}\]]/.test(text)) return true;
  const awaitsValue = '[{,:'.includes(lines.at(-1)?.at(-1) ?? '');
  if (awaitsValue && VALUE_START.test(text)) return true;
  // A deeper line still belongs to the document, so that a typo in indented JSON is reported once, and not again for
  // each line after it.
  return indentOf(text) > indent && !/^\s*\{/.test(text);
}

/** Adds a line, and says whether the document is still open. A first line that ends inside a string was cut short. */
function extend(open: OpenDocument, text: string): boolean {
  const { depth, deepest, endsInString } = nestingOf(text, open.depth);
  open.depth = depth;
  open.deepest = Math.max(open.deepest, deepest);
  open.lines.push(text);
  open.length += text.length + 1;
  const isCutShort = endsInString && open.lines.length === 1;
  return depth > 0 && !isCutShort && open.length <= LIMITS.documentBytes;
}

function finish({ line, lines, length, deepest }: OpenDocument, mayBeLarge: (value: unknown) => boolean): JsonDocument {
  if (length - 1 > LIMITS.documentBytes) return { line, fault: 'too-large' };
  const isLarge = length - 1 > LIMITS.eventBytes;
  // Only a large document is refused for its depth. A small one is safe to parse, so one deep entry in a list does not
  // cost the others.
  if (isLarge && deepest > 2 * LIMITS.eventDepth) return { line, fault: 'too-deep' };
  const value = parseLines(lines);
  if (isLarge && !mayBeLarge(value)) return { line, fault: 'too-large' };
  return value === undefined ? { line, fault: 'not-json' } : { line, value };
}

/** Trimming also drops the byte order mark that turns up in the middle when files are joined. */
const parseLines = (lines: readonly string[]): unknown => parseJson(lines.join('\n').trimStart());

/**
 * Reports a document that never closed. If it broke off where a value could follow, as after `{"detail":`, the next
 * document was taken for that value, and is recovered here.
 */
function* abandon({ line, lines, restart }: OpenDocument): Generator<JsonDocument> {
  yield { line, fault: 'not-json' };
  // The last entry of a list that was cut short must not pass for all that the list held.
  if (!restart || (lines.length > 2 && LIST.test(lines.slice(0, 2).join('')))) return;
  const value = parseShallowJson(lines.slice(restart.index).join('\n').trimStart());
  if (value !== undefined) yield { line: restart.line, value };
}
