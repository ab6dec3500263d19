// Events reach users inside other things: logs, messages, the answers of the AWS CLI, and whatever `--query` or jq made
// of those. No list of these envelopes would be complete, so anything that is not an event is searched for events.
import { gunzipSync } from 'node:zlib';
import { InputError, messageOf } from '../../shared/errors.ts';
import { isRecord, textAt } from '../../shared/json.ts';
import { LIMITS } from '../../shared/limits.ts';
import { parseShallowJson } from './nesting.ts';

/** The fields that mark an event of EventBridge, of CloudTrail, of CloudEvents, of Event Grid, and of Cloud Logging. */
const EVENT_FIELDS = [
  ['detail-type'],
  ['eventSource', 'eventName'],
  ['specversion', 'type'],
  ['eventType', 'eventTime'],
  ['logName'],
  ['protoPayload.methodName'],
];

/** Fields that list only events. An entry of theirs that holds no event counts as invalid. */
const LISTS = [
  'Records', // A CloudTrail log, or a batch that Lambda gets from SQS, SNS or Kinesis
  'records', // A batch that Lambda gets from Firehose
  'Events', // aws cloudtrail lookup-events
  'Messages', // aws sqs receive-message
  'events', // aws logs filter-log-events and get-log-events
  'results', // aws logs get-query-results
  'entries', // Cloud Logging's entries.list
  'logEvents', // A subscription to CloudWatch Logs
];

/** Logs Insights puts the whole event here, beside some fields of it that could pass for the event itself. */
const WHOLE_MESSAGE = '@message';

/** How base64 starts when it holds gzip, or a JSON object or array. */
const BASE64 = /^(H4sI|e[wy]|W[3wy])[A-Za-z\d+/]{8}/;

export const isEvent = (value: unknown): boolean =>
  EVENT_FIELDS.some((fields) => fields.every((field) => textAt(value, field))) &&
  // Lambda's own records have CloudTrail's fields too, with a source such as `aws:kinesis`.
  !textAt(value, 'eventSource')?.startsWith('aws:');

/** What services write among the events for their own purposes. */
const isBookkeeping = (value: unknown): boolean =>
  textAt(value, 'digestStartTime') !== undefined ||
  textAt(value, 'messageType') === 'CONTROL_MESSAGE' ||
  textAt(value, 'Type') === 'SubscriptionConfirmation';

/** A row of a query's results, whose other columns are no events: plain values, or Logs Insights' named fields. */
const isRow = (value: unknown): value is unknown[] =>
  Array.isArray(value) && value.length > 0 && value.every((cell) => !isRecord(cell) || 'field' in cell);

/** How many more bytes may be unzipped. Envelopes share it, or zips inside zips could grow without bound. */
export interface Allowance {
  bytes: number;
}

/** The events that a document holds, in order. An entry that holds none comes out as it is, to be counted as invalid. */
export function* unwrap(document: unknown, allowance: Allowance = { bytes: LIMITS.documentBytes }): Generator<unknown> {
  function* open(value: unknown, depth: number): Generator<unknown> {
    if (depth > LIMITS.envelopeDepth) return yield value;
    if (typeof value === 'string') {
      const held = jsonIn(BASE64.test(value) ? fromBase64(value, allowance) : value);
      return held === undefined ? yield value : yield* open(held, depth + 1);
    }
    if (Array.isArray(value)) {
      for (const entry of value) yield* isRow(entry) ? search(entry, entry, depth + 1) : open(entry, depth + 1);
      return;
    }
    if (!isRecord(value)) return yield value;
    if (WHOLE_MESSAGE in value) return yield* open(value[WHOLE_MESSAGE], depth + 1);
    if (isEvent(value) || isBookkeeping(value)) return yield value;
    const list = LISTS.map((field) => value[field]).find(Array.isArray);
    yield* list ? open(list, depth + 1) : search(value, Object.values(value), depth);
  }

  /** Opens the parts that hold an event or bookkeeping, and passes over the rest. */
  function* search(whole: unknown, parts: readonly unknown[], depth: number): Generator<unknown> {
    const found = parts
      .map((part) => [...open(part, depth + 1)])
      .filter((entries) => entries.some((entry) => isEvent(entry) || isBookkeeping(entry)));
    yield* found.length > 0 ? found.flat() : [whole];
  }

  for (const entry of open(document, 0)) if (!isBookkeeping(entry)) yield entry;
}

/** Parses a text as JSON. Failing that, it parses the object inside the text, as in a log line `INFO got {…}`. */
function jsonIn(text: string): unknown {
  const whole = /^\s*(\{|\[|"\{)/.test(text) ? parseShallowJson(text) : undefined;
  const [start, end] = [text.indexOf('{'), text.lastIndexOf('}')];
  return whole ?? (start > 0 && end > start ? parseShallowJson(text.slice(start, end + 1)) : undefined);
}

function fromBase64(text: string, allowance: Allowance): string {
  const bytes = Buffer.from(text, 'base64');
  if (!text.startsWith('H4sI')) return bytes.toString();
  try {
    const unzipped = gunzipSync(bytes, { maxOutputLength: Math.max(1, allowance.bytes) });
    allowance.bytes -= unzipped.length;
    return unzipped.toString();
  } catch (cause) {
    // Damaged data is one invalid entry, like any other text that holds no event.
    if (textAt(cause, 'code')?.startsWith('Z_')) return text;
    throw new InputError(`a zipped envelope holds too much; split it up: ${messageOf(cause)}`, { cause });
  }
}
