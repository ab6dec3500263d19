import type { JSONObject } from '@jmespath-community/jmespath';
import type { Config } from '../../config/schema.ts';
import { textAt } from '../../json.ts';
import { serviceOf } from '../../model/key.ts';
import type { Cloud, Finding, Names } from '../cloud.ts';
import { nameOfCaller } from './callers.ts';
import { createCloudTrailReader } from './cloudtrail.ts';
import { IDENTIFIER_WORDS } from './identifiers.ts';
import { KIND_RULES } from './kinds.ts';
import { keysForName, keysOfReference } from './names.ts';
import { createNativeReader } from './native.ts';
import { resourceOf, serviceOfGroup } from './objects.ts';
import { SERVICES, serviceFacts } from './services/index.ts';
import { SIDE_EFFECTS } from './side-effects/index.ts';
import { PRINCIPAL_FIELDS } from './side-effects/principals.ts';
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

/** Where a global service reports, in the partition of `stackRegion`. */
function homeOf(service: string, stackRegion: string): string | undefined {
  const { home } = serviceFacts(service);
  if (home === undefined) return undefined;
  if (stackRegion.startsWith('us-gov-')) return 'us-gov-west-1';
  return stackRegion.startsWith('cn-') ? (home['aws-cn'] ?? 'cn-northwest-1') : home.aws;
}

/** An entry less its budget and what it says of events, since those change no object's keys. */
const keyFacts = Object.entries(SERVICES).map(
  ([
    name,
    { budget, readsLag, routine, traffic, churn, largeCalls, crossAccount, events, routineNotices, ...facts },
  ]) => [name, facts],
);

export const aws: Cloud = {
  name: 'aws',
  kindRules: KIND_RULES,
  keyData: [keyFacts, IDENTIFIER_WORDS, SIDE_EFFECTS, PRINCIPAL_FIELDS],
  createReader,
  serviceOfGroup,
  resourceOf,
  keysOfReference,
  keysForName,
  nameOfCaller,
  traitsOf: (service) => (Object.hasOwn(SERVICES, service) ? serviceFacts(service) : undefined),
  feedOf: ({ key, account, region }, stackRegion) => ({
    account,
    region: homeOf(serviceOf(key), stackRegion) ?? region,
  }),
};
