/** Serves the model of history over HTTP: CloudTrail's `LookupEvents`, and STS's `AssumeRole` for members' history roles. */
import type { IncomingHttpHeaders } from 'node:http';
import { LookupAttributeKey } from '@aws-sdk/client-cloudtrail';
import * as z from 'zod/mini';
import { HOUR, SECOND } from '../../shared/clock.ts';
import { parseShallowJson } from '../input/nesting.ts';
import { type EventHistory, LookupError } from './event-history.ts';

export interface HistoryApi {
  readonly history: EventHistory;
  /** The account of a caller who has assumed no role. */
  readonly account: string;
  /** The accounts that refuse `AssumeRole`, as a member without the history role would. */
  readonly withoutRole: Set<string>;
}

export interface WireAnswer {
  readonly status: number;
  readonly headers: Record<string, string>;
  readonly text: string;
}

const HISTORY_ROLE = /^arn:[\w-]+:iam::(\d{12}):role\/kubenudge-[\w-]+-history-[\w-]+$/;

/**
 * `assumeRole` puts the account into the access key id that it hands out. A signed request names its key id and region,
 * so `lookUp` can tell from the signature which feed is meant.
 */
const KEY_PREFIX = 'HISTORY';
const SIGNED_BY = new RegExp(`Credential=(?:${KEY_PREFIX}(\\d{12})|[^/]*)/\\d+/([\\w-]+)/`);

const epochSeconds = z.pipe(
  z.number(),
  z.transform((seconds) => new Date(seconds * SECOND)),
);

const lookUpInput = z.partial(
  z.object({
    LookupAttributes: z.array(z.object({ AttributeKey: z.enum(LookupAttributeKey), AttributeValue: z.string() })),
    StartTime: epochSeconds,
    EndTime: epochSeconds,
    MaxResults: z.int(),
    NextToken: z.string(),
  }),
);

/** Undefined for a request that is neither of the two. */
export function answerHistoryCall(api: HistoryApi, headers: IncomingHttpHeaders, body: string): WireAnswer | undefined {
  if (String(headers['x-amz-target']).endsWith('.LookupEvents')) return lookUp(api, headers, body);
  const form = new URLSearchParams(body.startsWith('{') ? '' : body);
  const account = HISTORY_ROLE.exec(form.get('RoleArn') ?? '')?.[1];
  return form.get('Action') === 'AssumeRole' && account ? assumeRole(api, account) : undefined;
}

function lookUp({ history, account: own }: HistoryApi, headers: IncomingHttpHeaders, body: string): WireAnswer {
  const json = (status: number, value: object): WireAnswer => ({
    status,
    headers: { 'content-type': 'application/x-amz-json-1.1' },
    text: JSON.stringify(value),
  });
  const [, account = own, region] = SIGNED_BY.exec(headers.authorization ?? '') ?? [];
  const input = lookUpInput.safeParse(parseShallowJson(body)).data;
  if (!input || !region) return json(400, { __type: 'ValidationException', message: 'The request is malformed.' });
  try {
    const { Events = [], NextToken } = history.lookUp({ account, region }, input);
    return json(200, {
      Events: Events.map((each) => ({ ...each, EventTime: Number(each.EventTime) / SECOND })),
      NextToken,
    });
  } catch (error) {
    if (error instanceof LookupError) return json(400, { __type: error.name, message: error.message });
    throw error;
  }
}

function assumeRole({ withoutRole }: HistoryApi, account: string): WireAnswer {
  const xml = (status: number, text: string): WireAnswer => ({ status, headers: { 'content-type': 'text/xml' }, text });
  if (withoutRole.has(account)) {
    const error = '<Code>AccessDenied</Code><Message>not authorized to perform: sts:AssumeRole</Message>';
    return xml(403, `<ErrorResponse><Error>${error}</Error></ErrorResponse>`);
  }
  const credentials = Object.entries({
    AccessKeyId: KEY_PREFIX + account,
    SecretAccessKey: 'local',
    SessionToken: 'local',
    Expiration: new Date(Date.now() + HOUR).toISOString(),
  }).map(([name, value]) => `<${name}>${value}</${name}>`);
  const result = `<AssumeRoleResult><Credentials>${credentials.join('')}</Credentials></AssumeRoleResult>`;
  return xml(200, `<AssumeRoleResponse>${result}</AssumeRoleResponse>`);
}
