import { pipeline } from 'node:stream';
import { CsvError, parse as parseCsv } from 'csv-parse';
import { InputError } from '../../shared/errors.ts';
import { isRecord, valueAt } from '../../shared/json.ts';
import { LIMITS } from '../../shared/limits.ts';
import { warn } from '../output.ts';
import { type JsonDocument, jsonDocuments } from './documents.ts';
import { type Allowance, isEvent, unwrap } from './envelopes.ts';
import { type Line, linesOf } from './lines.ts';
import { mistakenForEvents } from './mistakes.ts';
import { filesInFolder, nameOf, peek, readChunks } from './text.ts';
import { isYamlOfEntries, yamlDocuments } from './yaml-entries.ts';

/** The heading of the CSV that the console of CloudWatch Logs exports. Its messages are whole events. */
const LOGS_CSV = /^\s*(?:"?[@\w.]+"?[,;])*"?@?message"?(?:[,;]"?[@\w.]+"?)*\r?\n/;
/** A time before the message: an export of CloudWatch Logs to S3, `aws logs tail`, or a function's own log. */
const TIMESTAMPED = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\S*\s[^{]*(?=\{)/;
/** A row of the AWS CLI's `--output text`, in which one column is the event. */
const TEXT_ROW = /^(?:EVENTS|MESSAGES|RESULTS)\t(?:[^\t]*\t)*?(\{[^\t]*)/;
/** Lines that come with those forms and never hold an event. */
const NO_EVENT = [
  /^(RESOURCES|ATTRIBUTES|SEARCHEDLOGSTREAMS|NEXTTOKEN|RESULTS|STATISTICS)\t/,
  // `aws logs tail --format json` puts the time and the stream on a line of their own.
  /^\d{4}-\d\d-\d\dT\S+ \S+\s*$/,
  // All of the file aws-logs-write-test, which an export leaves beside the logs.
  /^Permission Check Successful\s*$/,
];

/** A text holds no JSON at all. */
class NotJsonError extends InputError {}

/** An event, or why some text is none, and where it was read. */
export type Entry = JsonDocument & { readonly name: string };

/** The entries of a file, of standard input for `-`, or of every file in a folder, in order. */
export async function* readEvents(path: string): AsyncGenerator<Entry> {
  const files = await filesInFolder(path);
  let isEmpty = true;
  for (const file of files ?? [path]) {
    try {
      for await (const entry of entriesIn(readChunks(file), nameOf(file), { warn })) {
        isEmpty = false;
        yield { ...entry, name: nameOf(file) };
      }
    } catch (error) {
      // A folder of logs often holds other files too, so one that is not JSON is skipped unless the user named it.
      if (!files || !(error instanceof NotJsonError)) throw error;
      warn(`skipped, since ${error.message}`);
    }
  }
  if (isEmpty) warn(`${nameOf(path)} holds no events`);
}

interface Options {
  /** Called if the text has entries but none is an event, with a guess at what the text is instead. */
  warn(warning: string): void;
  /** One limit on unzipping for the whole text. Without it, each document gets its own. */
  readonly allowance?: Allowance;
}

/** The events in a text, out of whatever envelopes, each with the line of the document that holds it. */
export async function* entriesIn(
  text: AsyncIterable<string>,
  name: string,
  { warn, allowance }: Options,
): AsyncGenerator<JsonDocument> {
  const [start = '', chunks] = await peek(text);
  const documents = documentsIn(start, chunks, name);
  const notJson = () => {
    const advice = mistakenForEvents(start);
    const problem = advice && !/^\s*[{[]/.test(start) ? `: ${advice}` : ', or has a syntax error; `jq .` shows where';
    return new NotJsonError(`${name} is not JSON${problem}`);
  };

  let first: JsonDocument | undefined;
  let holdsEvent = false;
  for await (const document of someJson(documents, notJson)) {
    for (const entry of unwrapped(document, allowance)) {
      first ??= entry;
      holdsEvent ||= 'value' in entry && isEvent(entry.value);
      yield entry;
    }
  }
  if (first && !holdsEvent) warn(`nothing in ${name} is an event: ${mistakenForEvents(start) ?? describe(first)}`);
}

function documentsIn(start: string, chunks: AsyncIterable<string>, name: string): AsyncIterable<JsonDocument> {
  if (LOGS_CSV.test(start)) return csvRows(chunks, name);
  if (isYamlOfEntries(start)) return yamlDocuments(linesOf(chunks, name));
  return jsonDocuments(withoutLogColumns(linesOf(chunks, name)), isEnvelope);
}

function isEnvelope(value: unknown): boolean {
  const [first] = unwrap(value);
  return first !== value;
}

function* unwrapped(document: JsonDocument, allowance: Allowance | undefined): Generator<JsonDocument> {
  if ('fault' in document) yield document;
  else for (const value of unwrap(document.value, allowance)) yield { line: document.line, value };
}

/** Holds back bad lines until some JSON turns up, so that a file with no JSON gets one error, not one for each line. */
async function* someJson(documents: AsyncIterable<JsonDocument>, notJson: () => Error): AsyncGenerator<JsonDocument> {
  const badLines: number[] = [];
  let isJson = false;
  for await (const document of documents) {
    if (!isJson && 'fault' in document && document.fault === 'not-json') {
      badLines.push(document.line);
      continue;
    }
    isJson = true;
    for (const line of badLines.splice(0)) yield { line, fault: 'not-json' };
    yield document;
  }
  if (badLines.length > 0) throw notJson();
}

/** Strips times and other columns from a log that was saved as text. Plain JSON passes through unchanged. */
async function* withoutLogColumns(lines: AsyncIterable<Line>): AsyncGenerator<Line> {
  for await (const { number, text } of lines) {
    const message = TEXT_ROW.exec(text)?.[1] ?? text.replace(TIMESTAMPED, '');
    if (!NO_EVENT.some((pattern) => pattern.test(message))) yield { number, text: message };
  }
}

async function* csvRows(chunks: AsyncIterable<string>, name: string): AsyncGenerator<JsonDocument> {
  const parser = parseCsv({
    columns: true,
    info: true,
    delimiter: [',', ';'],
    skip_empty_lines: true,
    skip_records_with_empty_values: true,
    relax_column_count: true,
    max_record_size: 2 * LIMITS.eventBytes,
  });
  try {
    for await (const row of pipeline(chunks, parser, () => undefined))
      yield { line: Number(valueAt(row, 'info.lines')), value: valueAt(row, 'record') };
  } catch (cause) {
    if (!(cause instanceof CsvError)) throw cause;
    // The parser's own message quotes the file.
    throw new InputError(`${name} is not valid CSV near line ${parser.info.lines} (${cause.code})`, { cause });
  }
}

/** Describes an entry by the names of its fields only, since its values may be secret. */
function describe(entry: JsonDocument): string {
  if ('fault' in entry) return `its first entry is ${entry.fault}`;
  const fields = isRecord(entry.value) ? Object.keys(entry.value) : [];
  const names = fields.slice(0, 5).map((field) => field.slice(0, 40));
  const shape = names.length > 0 ? `has fields such as ${names.join(', ')}` : 'is no object with fields';
  return `its first entry ${shape}, unlike an event of CloudTrail, EventBridge, Event Grid or Cloud Logging`;
}
