/** Each account and region forwards its events through EventBridge, with a heartbeat and a canary for each rule. */

import { serviceOf } from '../../model/key.ts';
import type { Canaries, Feeds } from '../cloud.ts';
import { isAwsRegion } from './arn.ts';
import { sufficientDigests } from './canary.ts';
import { serviceFacts } from './services/index.ts';
import { isSubscribed } from './sources.ts';

/** Where a global service reports, in the partition of `stackRegion`. */
function homeOf(service: string, stackRegion: string): string | undefined {
  const { home } = serviceFacts(service);
  if (home === undefined) return undefined;
  if (stackRegion.startsWith('us-gov-')) return 'us-gov-west-1';
  return stackRegion.startsWith('cn-') ? (home['aws-cn'] ?? 'cn-northwest-1') : home.aws;
}

const SEE_RUNBOOK = 'see docs/runbook.md#silence';
const APPLY = 'apply the current `kubenudge subscriptions template` there, with the settings of the hub';
const TRAIL_OR_RULE = 'the trail there is off or does not cover the region, or a rule is disabled';

const CANARIES: Canaries = {
  sufficientDigests,
  fixFor({ state, canaryAt, rulesDiffer }) {
    if (state === 'no-calls') return `${TRAIL_OR_RULE}; ${SEE_RUNBOOK}`;
    if (rulesDiffer) return APPLY;
    const fix = canaryAt === undefined ? `${APPLY}; if it is applied, ${TRAIL_OR_RULE}` : 'a rule there is disabled';
    return `${fix}; see docs/runbook.md#unproven-feeds`;
  },
};

export const FEEDS: Feeds = {
  isRegion: isAwsRegion,
  of: ({ key, account, region }, stackRegion = 'us-east-1') => ({
    account,
    region: homeOf(serviceOf(key), stackRegion) ?? region,
  }),
  lackOf: (config, service) =>
    isSubscribed(config, service) ? undefined : { reason: 'not-subscribed', about: service },
  lacks: {
    'not-subscribed': {
      meaning: 'subscriptions.services leaves its service out',
      need: (service) => `${service} events (subscriptions.services)`,
    },
  },
  fixUnheard: 'apply `kubenudge subscriptions template` there, and allow five minutes for a heartbeat',
  fixSilent: SEE_RUNBOOK,
  canaries: CANARIES,
  history: { fixNoRole: `${APPLY}, and leave its history role on` },
};
