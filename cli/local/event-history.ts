/**
 * A model of CloudTrail's `LookupEvents`, for the local stack, the tests' recording proxy and the simulation. It follows
 * AWS's documentation, and has never been compared with the real service.
 */
import { createHash } from 'node:crypto';
import type { LookupEventsCommandInput, LookupEventsCommandOutput } from '@aws-sdk/client-cloudtrail';
import sortedIndexBy from 'es-toolkit/compat/sortedIndexBy';
import { type Clock, DAY, MINUTE, SECOND } from '../../shared/clock.ts';
import { isRecord, textAt, valueAt } from '../../shared/json.ts';
import { type Feed, feedId } from '../../shared/model/feed.ts';

const REQUESTS_PER_SECOND = 2;
const PAGE_SIZE = 50;
const KEPT_FOR = 90 * DAY;

/** The attributes that the model can look up by, and the fields that hold them. */
const ATTRIBUTES = new Map([
  ['EventId', 'eventID'],
  ['EventName', 'eventName'],
  ['EventSource', 'eventSource'],
  ['ReadOnly', 'readOnly'],
]);

/** An error of the API. Its `name` is AWS's code for it. */
export class LookupError extends Error {
  constructor(name: string, message: string) {
    super(message);
    this.name = name;
  }
}

interface Kept {
  readonly record: Record<string, unknown>;
  readonly time: number;
  readonly showsAt: number;
  /** Sorts as `time` does, and is different for each record. */
  readonly position: string;
}

const indexOf = (records: readonly Pick<Kept, 'position'>[], position: string): number =>
  sortedIndexBy(records, { position }, (each) => each.position);

export class EventHistory {
  /** The longest that a call takes to appear in history. Each call's delay is random, so they appear out of order. */
  longestDelay = 15 * MINUTE;
  readonly #clock: Pick<Clock, 'now' | 'random'>;
  /** Each feed's records, oldest first. */
  readonly #records = new Map<string, Kept[]>();
  /** The times of each feed's last requests. */
  readonly #requests = new Map<string, number[]>();

  constructor(clock: Pick<Clock, 'now' | 'random'>) {
    this.#clock = clock;
  }

  /**
   * Stores a CloudTrail record, bare or inside its EventBridge event. It returns false for anything but a management
   * event, since the real history holds no data events.
   */
  record(event: unknown, delay = this.#clock.random() * this.longestDelay): boolean {
    const record = textAt(event, 'eventSource') ? event : valueAt(event, 'detail');
    const account =
      textAt(event, 'account') ?? textAt(record, 'recipientAccountId') ?? textAt(record, 'userIdentity.accountId');
    const region = textAt(record, 'awsRegion') ?? textAt(event, 'region');
    const isCall = textAt(record, 'eventSource') && textAt(record, 'eventName');
    const isManagement = (textAt(record, 'eventCategory') ?? 'Management') === 'Management';
    if (!isRecord(record) || !account || !region || !isCall || !isManagement) return false;

    const madeAt = Date.parse(textAt(record, 'eventTime') ?? textAt(event, 'time') ?? '') || this.#clock.now();
    const time = Math.floor(madeAt / SECOND) * SECOND;
    const id = feedId({ account, region });
    const records = this.#records.get(id) ?? [];
    this.#records.set(id, records);
    const position = [time, records.length].map((part) => String(part).padStart(15, '0')).join('-');
    const always = {
      eventID: textAt(event, 'id') ?? position,
      eventTime: new Date(time).toISOString(),
      readOnly: false,
    };
    const kept = { record: { ...always, ...record }, time, showsAt: time + delay, position };
    records.splice(indexOf(records, position), 0, kept);
    return true;
  }

  /** One page, newest first. */
  lookUp(feed: Feed, input: LookupEventsCommandInput): Pick<LookupEventsCommandOutput, 'Events' | 'NextToken'> {
    const now = this.#clock.now();
    this.#admit(feed, now);
    const { NextToken, MaxResults = PAGE_SIZE, LookupAttributes = [], StartTime, EndTime } = input;
    const [from, until] = [Math.max(StartTime?.getTime() ?? 0, now - KEPT_FOR), EndTime?.getTime() ?? now];
    if (StartTime && until < StartTime.getTime())
      throw new LookupError('InvalidTimeRangeException', 'The start time is after the end time.');
    if (MaxResults < 1 || MaxResults > PAGE_SIZE)
      throw new LookupError('InvalidMaxResultsException', `MaxResults must be from 1 to ${PAGE_SIZE}.`);
    const [attribute, ...others] = LookupAttributes;
    const field = ATTRIBUTES.get(attribute?.AttributeKey ?? '');
    if (attribute && (!field || others.length > 0))
      throw new LookupError('InvalidLookupAttributesException', `The model takes one of ${[...ATTRIBUTES.keys()]}.`);
    const query = createHash('sha256')
      .update(JSON.stringify([feedId(feed), attribute, StartTime, EndTime]))
      .digest('hex');
    const [tokenQuery, before] = NextToken?.split('/') ?? [query];
    if (tokenQuery !== query) throw new LookupError('InvalidNextTokenException', 'The token is for other parameters.');

    const records = this.#records.get(feedId(feed)) ?? [];
    const found: Kept[] = [];
    for (let index = before ? indexOf(records, before) : records.length; found.length <= MaxResults; ) {
      const kept = records[--index];
      if (!kept || kept.time < from) break;
      const fits = !field || String(kept.record[field]) === attribute?.AttributeValue;
      if (fits && kept.showsAt <= now && kept.time <= until) found.push(kept);
    }
    const page = found.slice(0, MaxResults);
    return {
      Events: page.map(({ record, time }) => ({
        EventId: textAt(record, 'eventID'),
        EventName: textAt(record, 'eventName'),
        EventSource: textAt(record, 'eventSource'),
        ReadOnly: String(record.readOnly),
        EventTime: new Date(time),
        CloudTrailEvent: JSON.stringify(record),
      })),
      NextToken: found.length > page.length ? `${query}/${page.at(-1)?.position}` : undefined,
    };
  }

  #admit(feed: Feed, now: number): void {
    const recent = (this.#requests.get(feedId(feed)) ?? []).filter((at) => now - at < SECOND);
    if (recent.length >= REQUESTS_PER_SECOND) throw new LookupError('ThrottlingException', 'Rate exceeded');
    this.#requests.set(feedId(feed), [...recent, now]);
  }
}
