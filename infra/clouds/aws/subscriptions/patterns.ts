import { CANARY, canaryKey, rulesDigest } from '../../../../shared/clouds/aws/canary.ts';
import {
  CLOUDTRAIL_DETAIL_TYPES,
  type EventSources,
  eventSources,
  isSubscribed,
} from '../../../../shared/clouds/aws/sources.ts';
import type { Config } from '../../../../shared/config/schema.ts';
import { InputError } from '../../../../shared/errors.ts';
import { LIMITS } from '../../../../shared/limits.ts';
import { stackName } from '../../../names.ts';
import { eventSourcesOf, refuseUnclearServices } from './services.ts';

export type Pattern = Readonly<Record<string, unknown>>;

export interface NamedPattern {
  readonly id: string;
  readonly description: string;
  readonly pattern: Pattern;
}

/** Text that Serverless or CloudFormation would replace, so a user's event rule may not contain it. */
const PLACEHOLDER = /\$\{|\{\{resolve:/;

/** Only AWS can send with such a source, so a member account cannot make an event up. */
const FROM_AWS = [{ prefix: 'aws.' }];

const absent = { exists: false };
const anythingBut = (values: readonly string[]) => [{ 'anything-but': [...new Set(values)] }];

/** EventBridge refuses an `$or` of one. */
const anyOf = (branches: readonly Pattern[]): Pattern => (branches.length > 1 ? { $or: branches } : { ...branches[0] });

/**
 * A sort of rule. A rule is an `$or` of branches. `frame` adds the conditions that all its branches share, and `canary`
 * turns the pattern of a canary's call into a branch.
 */
interface Sort {
  readonly name: 'calls' | 'notices';
  readonly description: string;
  readonly frame: (either: Pattern) => Pattern;
  readonly canary: (call: Pattern) => Pattern;
}

const CALLS: Sort = {
  name: 'calls',
  description: 'Successful write calls, as CloudTrail reports them',
  frame: (either) => ({
    source: FROM_AWS,
    'detail-type': CLOUDTRAIL_DETAIL_TYPES,
    // Many records lack `readOnly`, so it is not tested. The rule's state already keeps reads out.
    detail: { errorCode: [absent], eventCategory: ['Management', absent], ...either },
  }),
  canary: (call) => ({ eventSource: [CANARY.eventSource], ...call }),
};

const NOTICES: Sort = {
  name: 'notices',
  description: 'Changes that services report themselves',
  frame: (either) => either,
  canary: (call) => ({ source: [CANARY.source], detail: call }),
};

const sizeOf = (pattern: Pattern): number => JSON.stringify(pattern).length;

/** `ruleSize` is that of the smallest rule that holds this part. */
function check(part: Pattern, ruleSize: number): void {
  const text = JSON.stringify(part);
  if (PLACEHOLDER.test(text)) throw new InputError(`events: a source or name cannot hold \${ or {{resolve: in ${text}`);
  if (ruleSize > LIMITS.patternCharacters)
    throw new InputError(
      `a rule has ${LIMITS.patternCharacters} characters, too few for ${text.slice(0, 80)}...; list less in subscriptions.services.exclude or events`,
    );
}

/**
 * Packs alternatives into as few rules as the size limit allows. Each rule also passes its own canary, and only one
 * that has its `digest`, so the canary of a template that was half applied proves nothing.
 */
function spread(
  { name, description, frame, canary }: Sort,
  branches: readonly Pattern[],
  digest: string,
): NamedPattern[] {
  function ruleOf(group: readonly Pattern[], index: number): NamedPattern {
    const id = `${name}-${index + 1}`;
    const call = { requestParameters: { tags: { [canaryKey(id)]: [{ prefix: digest }] } } };
    return { id, description, pattern: frame(anyOf([...group, canary(call)])) };
  }
  const groups: { branches: Pattern[]; room: number }[] = [];
  for (const branch of branches) {
    const alone = sizeOf(ruleOf([branch], groups.length).pattern);
    check(branch, alone);
    const added = sizeOf(branch) + ','.length;
    const withRoom = groups.find(({ room }) => room >= added);
    if (withRoom) {
      withRoom.branches.push(branch);
      withRoom.room -= added;
    } else groups.push({ branches: [branch], room: LIMITS.patternCharacters - alone });
  }
  return groups.map((group, index) => ruleOf(group.branches, index));
}

/** No service is in two branches, so no call is delivered twice. */
function callBranches(config: Config, { routine, ignoredSources }: EventSources['cloudTrail']): Pattern[] {
  const { include, exclude } = config.subscriptions.services;
  const narrowed = new Map<string, Pattern>(
    routine.map(({ eventSource, eventNames }) => [eventSource, { eventName: anythingBut(eventNames) }]),
  );
  // Canaries are calls to SQS. If this branch passed them, they would arrive although their own rules were off.
  const notCanary = { requestParameters: { tags: { [CANARY.tag.key]: [absent] } } };
  narrowed.set(CANARY.eventSource, { ...narrowed.get(CANARY.eventSource), ...notCanary });

  const partly = [...narrowed]
    .filter(([eventSource]) => isSubscribed(config, eventSource))
    .map(([eventSource, conditions]) => ({ eventSource: [eventSource], ...conditions }));
  const handled = [...ignoredSources, ...narrowed.keys()];
  if (include.length === 0)
    return [{ eventSource: anythingBut([...handled, ...exclude.flatMap(eventSourcesOf)]) }, ...partly];
  const whole = [...new Set(include.flatMap(eventSourcesOf))].filter((source) => !handled.includes(source));
  return [...whole.map((source) => ({ eventSource: [source] })), ...partly];
}

/** Patterns that between them pass every event that the matcher could route, and little else. */
export function patternsOf(stage: string, config: Config): NamedPattern[] {
  refuseUnclearServices(config);
  const { cloudTrail, native } = eventSources(config);
  const digest = rulesDigest(stackName(stage), config);
  const notices = native
    .filter(({ source }) => isSubscribed(config, source))
    .map(({ source, detailTypes }) => ({ source: [source], 'detail-type': detailTypes }));
  const patterns = [...spread(CALLS, callBranches(config, cloudTrail), digest), ...spread(NOTICES, notices, digest)];
  if (patterns.length > LIMITS.rules)
    throw new InputError(`the settings need over ${LIMITS.rules} rules; list less in subscriptions.services or events`);
  return patterns;
}

/** Passes whatever a member's rules may have passed. An application's own event may not pose as a call. */
export function forwardedPattern(config: Config): Pattern {
  const own = eventSources(config).native.flatMap(({ source }) => (source.startsWith('aws.') ? [] : source));
  const fromApplications = { source: own, 'detail-type': anythingBut(CLOUDTRAIL_DETAIL_TYPES) };
  const pattern = anyOf([{ source: FROM_AWS }, ...(own.length > 0 ? [fromApplications] : [])]);
  check(pattern, sizeOf(pattern));
  return pattern;
}
