import { createHash } from 'node:crypto';
import type { JSONObject } from '@jmespath-community/jmespath';
import { type Finding, invalid } from '../clouds/cloud.ts';
import { CLOUDS, keysForName, keysOfReference } from '../clouds/index.ts';
import type { Config } from '../config/schema.ts';
import { isRecord, textAt } from '../json.ts';
import { LIMITS } from '../limits.ts';
import { isPlausibleTime, type Reading } from '../model/event.ts';
import { feedId } from '../model/feed.ts';
import { distinctKeys } from '../model/key.ts';
import { createAccountFilter } from './accounts.ts';
import { samePrincipal } from './principals.ts';

const clip = (text: string): string => text.slice(0, LIMITS.identifierLength);

/** An id that is missing or too long gives way to a hash. Cutting it could make two events one, and lose the second. */
function stableId(id: string | undefined, event: JSONObject): string {
  if (id !== undefined && id.length <= LIMITS.identifierLength) return id;
  return createHash('sha256')
    .update(id ?? JSON.stringify(event))
    .digest('hex');
}

/**
 * Says what an event changed, or why it calls for no lookup. The reader is pure and throws for no JSON value. It takes
 * an event of any cloud, in any form that the cloud's reader knows.
 */
export function createEventReader(config: Config): (event: unknown) => Reading {
  const readers = CLOUDS.map((cloud) => cloud.createReader(config, { keysOfReference, keysForName }));
  const refuseAccount = createAccountFilter(config);

  function find(event: JSONObject): Finding {
    for (const read of readers) {
      const finding = read(event);
      if (finding) return finding;
    }
    return { id: textAt(event, 'id'), meaning: invalid('unknown-format') };
  }

  function exclusionOf({ account, principal }: Finding): string | undefined {
    const byPrincipal = config.exclude.principals.some((excluded) => samePrincipal(excluded, principal));
    return refuseAccount(account) ?? (byPrincipal ? 'excluded-principal' : undefined);
  }

  return (input) => {
    const event = withinBounds(input);
    if (typeof event === 'string') return { type: 'invalid', reason: event };
    const finding = find(event);
    const { meaning, account, region, principal, session, sourceIdentity, via, signOfLife, oversized } = finding;
    const id = stableId(finding.id, event);
    const action = clip(finding.action ?? '');
    const time = Date.parse(finding.time ?? '');
    const when = isPlausibleTime(time) && { time };
    const sign = signOfLife && !refuseAccount(account) && { signOfLife: { ...signOfLife, ...when } };
    const about = { id, ...(action && { action }), ...sign };
    if (meaning.type === 'invalid' || meaning.type === 'ignored') return { ...meaning, ...about };

    const exclusion = exclusionOf(finding);
    if (exclusion) return { type: 'excluded', reason: exclusion, ...about };
    if (meaning.type === 'heartbeat') return { ...meaning, id, ...when };
    const history = finding.inHistory && config.timing.historyEvery > 0 && { inHistory: finding.inHistory };
    const write = { ...about, feed: feedId({ account, region }), ...(oversized && { oversized }), ...history };
    if (meaning.type !== 'change') return { ...meaning, ...write };

    const keys = distinctKeys(meaning.keys);
    if (keys.length > LIMITS.keysPerEvent) return { type: 'invalid', reason: 'too-many-keys', ...about };
    return {
      type: 'change',
      ...write,
      action,
      ...when,
      ...(account && { account }),
      ...(principal && { principal: clip(principal) }),
      ...(session && { session: clip(session) }),
      ...(sourceIdentity && { sourceIdentity: clip(sourceIdentity) }),
      ...(via && { via }),
      keys,
      urgent: meaning.urgent ?? false,
      ...(meaning.ruleFailed && { ruleFailed: true }),
    };
  };
}

/** The event, or the bound that it breaks. It walks level by level, so no input can overflow the stack. */
function withinBounds(event: unknown): JSONObject | 'not-an-object' | 'too-deep' | 'too-large' {
  if (!isJsonObject(event)) return 'not-an-object';
  // This count is never more than the length of the event's JSON, so an event within the limit is never refused.
  let size = 0;
  let level: unknown[] = [event];
  for (let depth = 0; level.length > 0; depth++) {
    if (depth > LIMITS.eventDepth) return 'too-deep';
    const next: unknown[] = [];
    for (const value of level) {
      if (typeof value === 'string') size += value.length;
      else if (isRecord(value)) size += Object.keys(value).reduce((sum, key) => sum + key.length, 0);
      const children = Array.isArray(value) ? value : isRecord(value) ? Object.values(value) : [];
      size += children.length;
      if (size > LIMITS.eventBytes) return 'too-large';
      for (const child of children) next.push(child);
    }
    level = next;
  }
  return event;
}

/** Events are parsed from JSON, so whatever an object holds is JSON too. */
const isJsonObject = (value: unknown): value is JSONObject => isRecord(value);
