import { historyRoleName } from '../../../shared/clouds/aws/history.ts';
import { allow, arn, type Statement } from '../../cloudformation.ts';
import type { Deployment } from '../../deployment.ts';
import { namePrefix } from '../../names.ts';

/** What it takes to read CloudTrail's history. IAM cannot limit `LookupEvents` to a resource. */
export function readingHistory({ stage, config }: Deployment): Statement[] {
  if (config.timing.historyEvery === 0) return [];
  const roles = arn('iam', `role/${historyRoleName(namePrefix(stage), '*')}`, { region: '', account: '*' });
  return [
    allow('ReadHistory', ['cloudtrail:LookupEvents'], ['*']),
    allow('AssumeHistoryRoles', ['sts:AssumeRole'], [roles]),
  ];
}
