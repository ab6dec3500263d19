/**
 * Which fields of `status.atProvider` are no settings, because they change with nobody changing the resource. The words
 * come from the fields that provider-aws and the upjet providers only observe.
 */
import { words } from 'es-toolkit';

const setOf = (text: string): ReadonlySet<string> => new Set(text.trim().split(/\s+/));

/** As in `approximateNumberOfMessages`, `latestRestorableTime` or `roleLastUsed`. */
const ANYWHERE = setOf(`
  approximate estimated predicted count counts usage used percent progress
  last latest earliest next current pending expected timestamp
  status statuses state states substate health etag deferred outbound
`);

/** As in `createdAt`, `tableSizeBytes` or `platformVersion`. Elsewhere these do name settings, as in `timeZone`. */
const AT_THE_END = setOf(`
  time date at on created modified updated expiration expiry expires expired
  bytes number nodes instances points running available capacity
  reason message error errors details events logs token version actual revision
  fingerprint generation metageneration
  ip ips address addresses dns subscriptions
`);

/** As in `numberOfMountTargets` or `activeNodes`. */
const AT_THE_START = setOf('number num total active in');

export function isVolatile(name: string): boolean {
  const parts = words(name.replace('eTag', 'etag')).map((word) => word.toLowerCase());
  const [first = '', last = ''] = [parts.at(0), parts.at(-1)];
  return AT_THE_START.has(first) || AT_THE_END.has(last) || parts.some((word) => ANYWHERE.has(word));
}
