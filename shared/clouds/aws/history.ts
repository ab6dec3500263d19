/** CloudTrail's event history, which every account and region has whether or not there is a trail. */
import type { LookupEventsCommandInput, LookupEventsCommandOutput } from '@aws-sdk/client-cloudtrail';
import { SECOND } from '../../clock.ts';
import type { Config } from '../../config/schema.ts';
import { isRecord, parseJson, textAt } from '../../json.ts';
import type { Feed } from '../../model/feed.ts';
import { type History, type HistoryPage, NoRoleError, ThrottledError } from '../history.ts';
import { isSubscribed } from './sources.ts';

/** `LookupEvents` allows two requests a second in each account and region. We leave half of that to other tools. */
const INTERVAL = SECOND;
const PAGE_SIZE = 50;

/** The sorts of record that the subscriptions pass. A sign-in, for example, has another. */
const DETAIL_TYPES = new Map([
  ['awsapicall', 'AWS API Call via CloudTrail'],
  ['awsserviceevent', 'AWS Service Event via CloudTrail'],
]);

/** The role in a member's account through which the hub reads one region. `prefix` begins all of the stack's names. */
export const historyRoleName = (prefix: string, region: string): string => `${prefix}-history-${region}`;

type Answer = Pick<LookupEventsCommandOutput, 'Events' | 'NextToken'>;

/** Gives the way to call `LookupEvents` in one feed. */
export type ConnectLookup = (feed: Feed, signal: AbortSignal) => (input: LookupEventsCommandInput) => Promise<Answer>;

/** Records have their times in whole seconds. */
const wholeSecond = (time: number): Date => new Date(Math.floor(time / SECOND) * SECOND);

function named(error: unknown): unknown {
  if (!(error instanceof Error)) return error;
  if (error.name.startsWith('Throttling')) return new ThrottledError(error.message, { cause: error });
  return error.name.startsWith('AccessDenied') ? new NoRoleError(error.message, { cause: error }) : error;
}

/** A record as EventBridge would have delivered it, since users' event rules may read any field of that. */
function eventOf(config: Config, { account, region }: Feed, text: string): Record<string, unknown> | undefined {
  const detail = parseJson(text);
  const source = textAt(detail, 'eventSource');
  const detailType = DETAIL_TYPES.get(textAt(detail, 'eventType')?.toLowerCase() ?? 'awsapicall');
  if (!isRecord(detail) || !source || !detailType || !isSubscribed(config, source)) return undefined;
  return {
    version: '0',
    id: detail.eventID,
    'detail-type': detailType,
    source: `aws.${source.split('.')[0]}`,
    account,
    time: detail.eventTime,
    region,
    resources: [],
    detail,
  };
}

function pageOf(config: Config, feed: Feed, { Events = [], NextToken }: Answer): HistoryPage {
  const events = Events.flatMap(({ CloudTrailEvent = '', EventTime }) => {
    const event = eventOf(config, feed, CloudTrailEvent);
    return event && EventTime ? { event, time: EventTime.getTime() } : [];
  });
  return { events, oldest: Events.at(-1)?.EventTime?.getTime(), isLast: !NextToken };
}

export const cloudTrailHistory = (config: Config, connect: ConnectLookup): History => ({
  interval: INTERVAL,
  open(feed, { from, until }, signal) {
    const lookUp = connect(feed, signal);
    let NextToken: string | undefined;
    return async () => {
      const answer = await lookUp({
        LookupAttributes: [{ AttributeKey: 'ReadOnly', AttributeValue: 'false' }],
        StartTime: wholeSecond(from),
        EndTime: wholeSecond(until),
        MaxResults: PAGE_SIZE,
        NextToken,
      }).catch((error: unknown) => Promise.reject(named(error)));
      NextToken = answer.NextToken;
      return pageOf(config, feed, answer);
    };
  },
});
