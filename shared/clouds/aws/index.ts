import type { JSONObject } from '@jmespath-community/jmespath';
import type { Config } from '../../config/schema.ts';
import { textAt } from '../../json.ts';
import type { Cloud, Finding, Names } from '../cloud.ts';
import { nameOfCaller } from './callers.ts';
import { createCloudTrailReader } from './cloudtrail.ts';
import { FEEDS } from './feeds.ts';
import { IDENTIFIER_WORDS } from './identifiers.ts';
import { keysOfFilling } from './keys.ts';
import { KIND_RULES } from './kinds.ts';
import { keysForName, keysOfReference } from './names.ts';
import { createNativeReader } from './native.ts';
import { resourceOf, serviceOfGroup, statedScope } from './objects.ts';
import { isPrincipal } from './principals.ts';
import { PROVIDER_CONFIGS } from './provider-configs.ts';
import { servicesWithNotices } from './rules.ts';
import { SERVICES, serviceFacts, serviceName } from './services/index.ts';
import { AWS } from './settings.ts';
import { SIDE_EFFECTS } from './side-effects/index.ts';
import { PRINCIPAL_FIELDS } from './side-effects/principals.ts';
import { durationOf } from './side-effects/slow.ts';
import { CLOUDTRAIL_DETAIL_TYPES } from './sources.ts';

/** Reads an EventBridge event or a bare CloudTrail record. */
function createReader(config: Config, names: Names): (event: JSONObject) => Finding | undefined {
  const readCloudTrail = createCloudTrailReader(config, names);
  const readNative = createNativeReader(config, names);
  return (event) => {
    const source = textAt(event, 'source');
    const detailType = textAt(event, 'detail-type');
    if (detailType && CLOUDTRAIL_DETAIL_TYPES.includes(detailType)) return readCloudTrail(event);
    if (detailType && source) return readNative(event, source, detailType);
    return textAt(event, 'eventSource') ? readCloudTrail({ detail: event }) : undefined;
  };
}

/** The services' entries without their budgets and their facts about events, since those change no object's keys. */
const keyFacts = Object.entries(SERVICES).map(
  ([
    name,
    { budget, readsLag, routine, traffic, churn, largeCalls, crossAccount, events, routineNotices, ...facts },
  ]) => [name, facts],
);

export const aws: Cloud = {
  ...AWS,
  kindRules: KIND_RULES,
  keyData: [keyFacts, IDENTIFIER_WORDS, SIDE_EFFECTS, PRINCIPAL_FIELDS],
  feeds: FEEDS,
  providerConfigs: PROVIDER_CONFIGS,
  bareNames: {
    scopeOf: statedScope,
    keysOf: (name, values, place) => keysOfFilling({ name }, values, { ...place, service: serviceName(place.service) }),
  },
  createReader,
  serviceOfGroup,
  resourceOf,
  keysOfReference,
  keysForName,
  nameOfCaller,
  traitsOf: (service) => (Object.hasOwn(SERVICES, service) ? serviceFacts(service) : undefined),
  serviceNamed: serviceName,
  isPrincipal,
  durationOf,
  servicesWithNotices,
  hasNameInside: (key) => key.startsWith('aws:route53:'),
};
