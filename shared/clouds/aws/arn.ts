import { unescape as decode } from 'node:querystring';
import { LIMITS } from '../../limits.ts';
import { LONGEST_IDENTIFIER } from '../fields.ts';
import { AWS } from './settings.ts';

export interface Arn {
  readonly service: string;
  readonly region: string;
  readonly account: string;
  /** All that follows the account, such as `role/teams/deployer`. */
  readonly resource: string;
}

export const isAwsAccount = (text: string): boolean => AWS.account.pattern.test(text);

export const isAwsRegion = (text: string): boolean =>
  text.length <= LIMITS.regionLength && /^[a-z]{2,4}(-[a-z]+)+-\d{1,2}$/.test(text);

/** Reads an ARN of any partition. A queue URL says as much as the queue's ARN, so it reads as one. */
export function parseArn(spelled: string): Arn | undefined {
  if (spelled.length > LONGEST_IDENTIFIER || !/^(arn|http)/i.test(spelled)) return undefined;
  // CloudTrail leaves an ARN encoded where it was part of the request's path.
  const text = /^arn%3A/i.test(spelled) ? decode(spelled) : spelled;
  const [, service, region = '', account = '', resource] =
    /^arn:aws[a-z-]*:([a-z0-9.-]+):([a-z0-9-]*):([^:]*):(.+)$/i.exec(text) ?? [];
  if (service === undefined || resource === undefined) return parseQueueUrl(text);
  return { service: service.toLowerCase(), region: region.toLowerCase(), account, resource };
}

function parseQueueUrl(text: string): Arn | undefined {
  const [, host, account, resource] = /^https?:\/\/([^/]+)\/(\d{12})\/([\w.-]+)\/?$/i.exec(text) ?? [];
  if (host === undefined || account === undefined || resource === undefined) return undefined;
  return { service: 'sqs', region: host.toLowerCase().split('.').find(isAwsRegion) ?? '', account, resource };
}

/** Whether AWS made the id up, as with `i-0abc…` or a UUID, so that it needs neither a type nor a parent to be unique. */
export const isGeneratedId = (text: string): boolean =>
  /^([a-z][a-z0-9]*(-[a-z]+){0,4}-([0-9a-f]{8}|[0-9a-f]{16,32})|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})$/.test(text);
