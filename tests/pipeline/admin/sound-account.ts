/** What CloudTrail and EventBridge answer `doctor` in an account where nothing is wrong. */
import { hubRule, sourceRules } from '../../../infra/clouds/aws/subscriptions/rules.ts';
import { configFrom } from '../../../shared/config/load.ts';
import { ACCOUNT } from './support.ts';

export const TRAIL = {
  Name: 'audit',
  IsMultiRegionTrail: true,
  TrailARN: `arn:aws:cloudtrail:us-east-1:${ACCOUNT}:trail/audit`,
};

const { config } = configFrom({});
const RULES = [...sourceRules('local', config), hubRule('local', config)];

export const HEALTHY = {
  DescribeTrails: () => ({ trailList: [TRAIL] }),
  GetTrailStatus: () => ({ IsLogging: true }),
  GetEventSelectors: () => ({ EventSelectors: [{ ReadWriteType: 'WriteOnly', IncludeManagementEvents: true }] }),
  ListRules: ({ NamePrefix }) => {
    const { pattern } = RULES.find(({ name }) => name === NamePrefix) ?? {};
    return { Rules: [{ Name: NamePrefix, State: 'ENABLED', EventPattern: JSON.stringify(pattern) }] };
  },
  ListTargetsByRule: () => ({ Targets: [{ Arn: `arn:aws:sqs:us-east-1:${ACCOUNT}:kubenudge-local-events` }] }),
};
