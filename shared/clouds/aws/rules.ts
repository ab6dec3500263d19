import { compile, type JSONValue, TreeInterpreter } from '@jmespath-community/jmespath';
import { attempt, uniq } from 'es-toolkit';
import { type EventRule, isCallName } from '../../config/matching.ts';
import type { Config } from '../../config/schema.ts';
import { LIMITS } from '../../limits.ts';
import type { Scope, ScopedKey } from '../../model/key.ts';
import type { Names } from '../cloud.ts';
import { awsKey } from './keys.ts';
import { SERVICES, serviceName, serviceOfSource } from './services/index.ts';

export const EVENT_RULES: readonly EventRule[] = Object.entries(SERVICES).flatMap(
  ([service, { eventSource = service, events = [] }]) =>
    events.map((rule) => ({ source: `aws.${eventSource}`, ...rule })),
);

/** The user's event rules, then the built-in ones. */
export const eventRules = (config: Config): EventRule[] => [...config.events, ...EVENT_RULES];

/** What some rules make of an event. */
export interface RuleResult {
  readonly keys: ScopedKey[];
  readonly urgent: boolean;
  /** Whether the keys replace those that the generic rules find. */
  readonly only: boolean;
  /** Whether an expression threw, as a JMESPath function does when a field that it needs is missing. */
  readonly ruleFailed: boolean;
}

const compiled = new WeakMap<EventRule, ReturnType<typeof compile>>();

/** These sources, like users' own, report on the resources of other services. */
const REPORTERS = ['aws.health', 'aws.tag'];

/** The service that a rule's bare names belong to. */
function serviceOfRule({ source, service }: EventRule): string | undefined {
  if (service !== undefined) return serviceName(service);
  return source.startsWith('aws.') && !REPORTERS.includes(source) ? serviceOfSource(source) : undefined;
}

/**
 * The built-in reporters only warn, or repeat what a recorded call has said. A user's rule that names no service may be
 * the only report of a change to anything.
 */
export function servicesWithNotices(config: Config): string[] | 'any' {
  const isForNotice = ({ source, name }: EventRule): boolean => name.some((one) => !isCallName(source, one));
  if (config.events.some((rule) => isForNotice(rule) && serviceOfRule(rule) === undefined)) return 'any';
  return uniq(eventRules(config).flatMap((rule) => (isForNotice(rule) && serviceOfRule(rule)) || []));
}

/** The keys of the ids that a rule picks from an event, or nothing if its expression fails. */
function keysByRule(rule: EventRule, event: JSONValue, scope: Scope, names: Names): ScopedKey[] | undefined {
  const expression = compiled.get(rule) ?? compile(rule.ids);
  compiled.set(rule, expression);
  // Only the fact of an error is passed on, since its message may quote the event.
  const [error, ids] = attempt(() => TreeInterpreter.search(expression, event));
  if (error !== null) return undefined;
  const service = serviceOfRule(rule);
  const keysOfBareName = (id: string): ScopedKey[] =>
    service ? [awsKey(id, { ...scope, service })] : names.keysForName(id).map((key) => ({ ...scope, ...key }));
  const found: unknown[] = [ids];
  return found
    .flat(LIMITS.eventDepth)
    .filter((id): id is string => typeof id === 'string' && id !== '')
    .flatMap((id) => names.keysOfReference(id, scope) ?? keysOfBareName(id));
}

/** Applies the rules that fit an event. A rule's `urgent` and `only` count if it finds a key. */
export function applyRules(rules: readonly EventRule[], event: JSONValue, scope: Scope, names: Names): RuleResult {
  const results = rules.map((rule) => ({ rule, keys: keysByRule(rule, event, scope, names) }));
  const withKeys = results.filter(({ keys }) => keys?.length).map(({ rule }) => rule);
  return {
    keys: results.flatMap(({ keys }) => keys ?? []),
    urgent: withKeys.some(({ urgent }) => urgent),
    only: withKeys.some(({ only }) => only),
    ruleFailed: results.some(({ keys }) => keys === undefined),
  };
}
