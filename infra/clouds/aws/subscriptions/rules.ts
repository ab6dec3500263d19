import { MINUTE } from '../../../../shared/clock.ts';
import type { Config } from '../../../../shared/config/schema.ts';
import { SIGNAL_INTERVAL } from '../../../../shared/model/feed.ts';
import { arn, pascalCase, type Value } from '../../../cloudformation.ts';
import { namePrefix } from '../../../names.ts';
import { forwardedPattern, type Pattern, patternsOf } from './patterns.ts';

/**
 * An EventBridge rule without its target. A deploy can move a service from one rule to another, and an event can slip
 * between the two in the seconds that they take to update.
 */
export type Rule = {
  /** Unique within a bus. */
  readonly id: string;
  readonly name: string;
  readonly description: string;
} & ({ readonly pattern: Pattern } | { readonly schedule: string });

export const SIGNAL_SCHEDULE = `rate(${SIGNAL_INTERVAL / MINUTE} minutes)`;

const HEARTBEAT = { id: 'heartbeat', description: 'Shows that this account and region can reach kubenudge' };
const FORWARDED = { id: 'forwarded', description: 'What other accounts and regions forward' };

const named = <Fields extends { id: string }>(stage: string, rule: Fields) => ({
  ...rule,
  name: `${namePrefix(stage)}-${rule.id}`,
});

/** The rules on the default bus of every subscribed account and region, the hub's own included. */
export const sourceRules = (stage: string, config: Config): Rule[] =>
  [...patternsOf(stage, config), { ...HEARTBEAT, schedule: SIGNAL_SCHEDULE }].map((rule) => named(stage, rule));

/** The hub's bus has a single rule, so every signal of a member proves it. The members' rules have done the filtering. */
export const hubRule = (stage: string, config: Config): Rule =>
  named(stage, { ...FORWARDED, pattern: forwardedPattern(config) });

/** The logical id of a rule on a default bus. */
export const ruleId = ({ id }: Pick<Rule, 'id'>): string => `${pascalCase(id)}Rule`;

/** The ARN is written out and not looked up, so that a policy which names the rule can be created before it. */
export const ruleArn = ({ name }: Rule): Value => arn('events', `rule/${name}`);

/** The properties of a rule that do not depend on where it is. */
export const ruleProperties = (rule: Rule) => ({
  Name: rule.name,
  Description: rule.description,
  // Not ENABLED_WITH_ALL_CLOUDTRAIL_MANAGEMENT_EVENTS, which would add every read.
  State: 'ENABLED',
  ...('pattern' in rule ? { EventPattern: rule.pattern } : { ScheduleExpression: rule.schedule }),
});
