import { historyRoleName } from '../../../../shared/clouds/aws/history.ts';
import { LONGEST_RETENTION } from '../../../cloudformation.ts';
import { busName, namePrefix, roleName } from '../../../names.ts';
import { partitionOf } from '../../../regions.ts';
import { quoted } from '../../hcl.ts';
import { CANARY_DESCRIPTION, type Canary, canariesOf } from '../subscriptions/canary.ts';
import { type Rule, SIGNAL_SCHEDULE, sourceRules } from '../subscriptions/rules.ts';
import { type Member, TRAIL_LOG_DAYS } from './cloudformation.ts';

/** The parts of the module that no setting changes. */
const TERRAFORM_FILES = {
  forwarding: 'infra/clouds/aws/members/forwarding.tf',
  trail: 'infra/clouds/aws/members/trail.tf',
} as const;

const ruleEntry = (rule: Rule): string => `    ${quoted(rule.name)} = {
      description = ${quoted(rule.description)}
      pattern     = ${'pattern' in rule ? quoted(JSON.stringify(rule.pattern)) : 'null'}
      schedule    = ${'schedule' in rule ? quoted(rule.schedule) : 'null'}
    }`;

function canaryEntry({ name, tags }: Canary): string {
  const width = Math.max(...Object.keys(tags).map((key) => quoted(key).length));
  const lines = Object.entries(tags).map(([key, value]) => `      ${quoted(key).padEnd(width)} = ${quoted(value)}`);
  return [`    ${quoted(name)} = {`, ...lines, '    }'].join('\n');
}

/** A module for all regions of one account: the values that the settings decide, and then the fixed parts. */
export function memberTerraform(member: Member, read: (file: string) => string): string {
  const { stage, region, account, config, trail } = member;
  const values = `variable "hub_account" {
  description = "The account that runs kubenudge."
  type        = string${account ? `\n  default     = ${quoted(account)}` : ''}
}

variable "read_history" {
  description = "Whether the hub may read this account's CloudTrail event history, to recover lost events."
  type        = bool
  default     = ${config.timing.historyEvery > 0}
}

locals {
  name           = ${quoted(namePrefix(stage))}
  hub_region     = ${quoted(region)}
  hub_bus        = ${quoted(busName(stage))}
  history_reader = ${quoted(roleName(stage, region, 'discover'))}
  history_role   = ${quoted(historyRoleName(namePrefix(stage), '%s'))}
  global_regions = [${partitionOf(region).globalRegions.map(quoted).join(', ')}]
  keep_seconds   = ${LONGEST_RETENTION}${trail ? `\n  trail_log_days = ${TRAIL_LOG_DAYS}` : ''}

  canary = {
    description = ${quoted(CANARY_DESCRIPTION)}
    schedule    = ${quoted(SIGNAL_SCHEDULE)}
  }

  # The tags that each canary sets, by the name of its schedule.
  canary_tags = {
${canariesOf(stage, config).map(canaryEntry).join('\n')}
  }

  rules = {
${sourceRules(stage, config).map(ruleEntry).join('\n')}
  }
}
`;
  return [values, read(TERRAFORM_FILES.forwarding), ...(trail ? [read(TERRAFORM_FILES.trail)] : [])]
    .join('\n')
    .trimEnd();
}
