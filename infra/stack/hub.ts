import type { Config } from '../../shared/config/schema.ts';
import {
  arn,
  arnOf,
  queuePolicy,
  REGION,
  type Resource,
  type Resources,
  type Statement,
  sub,
  type TemplatePart,
} from '../cloudformation.ts';
import { canaryResources, HUB_CANARY_QUEUE } from '../clouds/aws/subscriptions/canary.ts';
import { hubRule, type Rule, ruleArn, ruleId, ruleProperties, sourceRules } from '../clouds/aws/subscriptions/rules.ts';
import { awsAccountsOf, type Deployment } from '../deployment.ts';
import { busName, DEFAULT_STAGE, namePrefix } from '../names.ts';
import { notificationResources } from './notifications.ts';
import { queueId, RULE_TARGETS } from './queues.ts';

const BUS_NAME = { 'Fn::GetAtt': ['Bus', 'Name'] };

/** Which other accounts may forward events. */
function admitted(config: Config): Pick<Statement, 'Principal' | 'Condition'> | undefined {
  const { organization } = config.subscriptions;
  if (organization) return { Principal: '*', Condition: { StringEquals: { 'aws:PrincipalOrgID': organization } } };
  const roots = awsAccountsOf(config).map((account) => arn('iam', 'root', { region: '', account }));
  return roots.length > 0 ? { Principal: { AWS: roots } } : undefined;
}

/** Statement ids include the stage, because they may have to be unique in an account and region, even across buses. */
function busPolicies(stage: string, config: Config): Resources {
  const admit = (StatementId: string, who: Pick<Statement, 'Principal' | 'Condition'>): Resource => ({
    Type: 'AWS::Events::EventBusPolicy',
    Properties: {
      EventBusName: BUS_NAME,
      StatementId,
      Statement: { Effect: 'Allow', Action: 'events:PutEvents', Resource: arnOf('Bus'), ...who },
    },
  });
  // AWS documents that the receiving bus needs a policy, even for the other regions of its own account.
  const own = admit(`${namePrefix(stage)}-own-account`, { Principal: { AWS: [arn('iam', 'root', { region: '' })] } });
  const members = admitted(config);
  if (!members) return { OwnAccountBusPolicy: own };
  // Deployed stacks of the default stage have the id `members`. Changing it would replace the statement, and for a
  // moment the policy would have to hold the list of accounts twice, which may not fit.
  const id = stage === DEFAULT_STAGE ? 'members' : `${namePrefix(stage)}-members`;
  // A bus's policy takes one change at a time.
  return { BusPolicy: admit(id, members), OwnAccountBusPolicy: { ...own, DependsOn: ['BusPolicy'] } };
}

/** How events reach the events queue: from this account and region's default bus, and from the others by the hub's. */
export function hub({ stage, config }: Deployment): TemplatePart {
  const bus = busName(stage);
  const own = sourceRules(stage, config);
  // Any rule on our own bus is admitted, so that a deployment which replaces the rule loses no event in between.
  const ruleArns = [...own.map((rule) => ruleArn(rule)), arn('events', `rule/${bus}/*`)];
  const policies = RULE_TARGETS.map(queueId).map((id) => [`${id}Policy`, queuePolicy(id, ruleArns)] as const);
  const toQueue = (rule: Rule, EventBusName?: typeof BUS_NAME) => ({
    Type: 'AWS::Events::Rule',
    // An event that a queue refuses is not tried again.
    DependsOn: policies.map(([id]) => id),
    Properties: {
      ...ruleProperties(rule),
      EventBusName,
      Targets: [
        { Id: 'events', Arn: arnOf(queueId('events')), DeadLetterConfig: { Arn: arnOf(queueId('rules-dead')) } },
      ],
    },
  });

  const Resources: Resources = {
    Bus: { Type: 'AWS::Events::EventBus', Properties: { Name: bus } },
    ...canaryResources(stage, config, queueId(HUB_CANARY_QUEUE), {
      RoleName: sub(`${namePrefix(stage)}-${REGION}-canary`),
      PermissionsBoundary: config.stack.permissionsBoundaryArn,
    }),
  };
  for (const [id, policy] of policies) Resources[id] = policy;
  for (const rule of own) Resources[ruleId(rule)] = toQueue(rule);
  Resources.ForwardedRule = toQueue(hubRule(stage, config), BUS_NAME);
  return {
    Resources: { ...Resources, ...busPolicies(stage, config), ...notificationResources({ stage, config }) },
    Outputs: { BusArn: { Description: 'Where other accounts and regions forward their events', Value: arnOf('Bus') } },
  };
}
