/** `gcloud logging read` prints YAML unless it is told otherwise, with one document for each entry. */
import { parseYamlDocuments } from '../../shared/config/yaml.ts';
import { InputError } from '../../shared/errors.ts';
import { LIMITS } from '../../shared/limits.ts';
import type { JsonDocument } from './documents.ts';
import type { Line } from './lines.ts';

/** Whether a text starts as such entries do. JSON would have quotes around these names. */
export const isYamlOfEntries = (start: string): boolean =>
  /^(- | {2})?(insertId|logName|protoPayload):(\s|$)/m.test(start);

/** It holds one document at a time, so a broken one harms no other. */
export async function* yamlDocuments(lines: AsyncIterable<Line>): AsyncGenerator<JsonDocument> {
  let [line, latest, text] = [1, 1, ''];
  for await (const part of lines) {
    const startsLine = part.number > latest;
    if (startsLine && /^\ufeff?---\s*$/.test(part.text)) {
      yield* parse(text, line);
      [line, text] = [part.number, ''];
    } else if (text.length <= LIMITS.eventBytes) text += startsLine ? `\n${part.text}` : part.text;
    latest = part.number;
  }
  yield* parse(text, line);
}

function parse(text: string, line: number): JsonDocument[] {
  if (text.length > LIMITS.eventBytes) return [{ line, fault: 'too-large' }];
  try {
    return parseYamlDocuments(text, 'an entry').flatMap((value) => (value === null ? [] : { line, value }));
  } catch (error) {
    if (error instanceof InputError) return [{ line, fault: 'not-json' }];
    throw error;
  }
}
