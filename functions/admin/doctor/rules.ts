import { EventBridgeClient, ListRulesCommand, ListTargetsByRuleCommand } from '@aws-sdk/client-eventbridge';
import { isEqual } from 'es-toolkit';
import { hubRule, type Rule, sourceRules } from '../../../infra/clouds/aws/subscriptions/rules.ts';
import { busName, namePrefix } from '../../../infra/names.ts';
import type { Check } from '../../../shared/admin/views.ts';
import { parseJson } from '../../../shared/json.ts';
import { type Admin, hubOf } from '../context.ts';
import { failed, passed, someOf } from './checks.ts';

/** Whether the rules that the stack was deployed with are still there, on, unchanged, and aimed at its events queue. */
export async function checkRules(admin: Admin): Promise<Check> {
  const client = new EventBridgeClient(admin.aws('events'));
  const { stage } = hubOf(admin);
  const buses = [
    { EventBusName: 'default', rules: sourceRules(stage, admin.config) },
    { EventBusName: busName(stage), rules: [hubRule(stage, admin.config)] },
  ];

  async function flawOf(EventBusName: string, wanted: Rule): Promise<string | undefined> {
    const { name } = wanted;
    // A name sorts before all others that it is the prefix of, so one page is enough.
    const { Rules = [] } = await client.send(new ListRulesCommand({ EventBusName, NamePrefix: name }));
    const rule = Rules.find(({ Name }) => Name === name);
    if (!rule) return 'is missing';
    if (rule.State === 'DISABLED') return 'is disabled';
    if ('pattern' in wanted && !isEqual(parseJson(rule.EventPattern ?? ''), wanted.pattern))
      return 'has another pattern';
    const { Targets = [] } = await client.send(new ListTargetsByRuleCommand({ EventBusName, Rule: name }));
    return Targets.some(({ Arn }) => Arn?.endsWith(`:${namePrefix(stage)}-events`))
      ? undefined
      : 'does not lead to the events queue';
  }

  const flaws: string[] = [];
  for (const { EventBusName, rules } of buses) {
    for (const rule of rules) {
      const flaw = await flawOf(EventBusName, rule);
      if (flaw) flaws.push(`${rule.name} on the bus ${EventBusName} ${flaw}`);
    }
  }
  if (flaws.length === 0)
    return passed('rules', `${buses.flatMap(({ rules }) => rules).length} rules lead to the events queue`);
  const fix =
    "the rule was changed by hand, which a deployment does not undo; restore it as the stack's CloudFormation drift report shows";
  return failed('rules', someOf(flaws, '; '), fix);
}
