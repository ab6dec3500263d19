/** Each account and region forwards its events through EventBridge, with a heartbeat and a canary for each rule. */

import { serviceOf } from '../../model/key.ts';
import { type Canaries, type Feeds, type Hub, isHubsOwn, templateCommand } from '../cloud.ts';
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

const SEE_MANUAL = 'see docs/operating.md#silence';
const applyTemplate = (hub: Hub): string =>
  `run ${templateCommand(hub, '--account', hub.account)} with the hub's settings, apply what it prints there`;
const TRAIL_OR_RULE = 'the trail there is off or does not cover the region, or a rule is disabled';

/** The members' template creates no rule in the hub's own account and region, so it is never the fix there. */
const OWN = {
  unheard:
    'the stack subscribes this feed itself, so allow five minutes for a heartbeat; if none comes, see the checks `rules` and `queues` of doctor',
  unproven:
    'allow five minutes after a deploy for its canaries, which need a CloudTrail trail; if none comes, see the checks `trail` and `rules` of doctor',
};

const CANARIES: Canaries = {
  sufficientDigests,
  fixFor(feed, hub) {
    const { state, canaryAt, rulesDiffer } = feed;
    if (state === 'no-calls') return `${TRAIL_OR_RULE}; ${SEE_MANUAL}`;
    if (isHubsOwn(feed, hub)) return OWN.unproven;
    if (rulesDiffer) return `${applyTemplate(hub)}, and allow five minutes for its canaries`;
    const fix =
      canaryAt === undefined
        ? `${applyTemplate(hub)}, and allow five minutes; if it is applied, ${TRAIL_OR_RULE}`
        : 'a rule there is disabled';
    return `${fix}; see docs/operating.md#unproven-feeds`;
  },
};

export const FEEDS: Feeds = {
  isRegion: isAwsRegion,
  of: ({ key, account, region }, stackRegion = 'us-east-1') => ({
    account,
    region: homeOf(serviceOf(key), stackRegion) ?? region,
  }),
  regionOfGlobal: homeOf,
  lackOf: (config, service) =>
    isSubscribed(config, service) ? undefined : { reason: 'not-subscribed', about: service },
  lacks: {
    'not-subscribed': {
      meaning: 'subscriptions.services leaves its service out',
      need: (service) => `${service} events (subscriptions.services)`,
    },
  },
  fixUnheard: (hub, feed) =>
    isHubsOwn(feed, hub) ? OWN.unheard : `${applyTemplate(hub)}, and allow five minutes for a heartbeat`,
  fixSilent: `its rules were disabled or deleted, or the hub's bus refuses its events; ${SEE_MANUAL}`,
  canaries: CANARIES,
  history: {
    // In its own account the hub reads history with no other role.
    fixNoRole: (hub, { account }) =>
      account === hub.account
        ? 'check that no permissions boundary or service control policy denies cloudtrail:LookupEvents to the discover function'
        : `${applyTemplate(hub)}, and leave its history role on`,
  },
};
