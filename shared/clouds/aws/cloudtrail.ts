import type { JSONObject } from '@jmespath-community/jmespath';
import { type EventRule, isCallName } from '../../config/matching.ts';
import type { Config } from '../../config/schema.ts';
import { fitsGlob } from '../../glob.ts';
import { isRecord, textAt, valueAt } from '../../json.ts';
import { LIMITS } from '../../limits.ts';
import type { ScopedKey } from '../../model/key.ts';
import { changed, type Finding, ignored, invalid, type Meaning, type Names } from '../cloud.ts';
import { wordList } from '../words.ts';
import { isAwsAccount, isAwsRegion, parseArn } from './arn.ts';
import { callerOfRecord } from './callers.ts';
import { keysOfCall } from './calls.ts';
import { isCanary, pathOfCanary } from './canary.ts';
import { keysOfArn, type Place } from './keys.ts';
import { applyRules, eventRules } from './rules.ts';
import { serviceFacts, serviceName, serviceOfSource } from './services/index.ts';
import type { Churn } from './services/service.ts';
import { sideEffectsOfCall } from './side-effects/index.ts';
import { eventSources } from './sources.ts';

/** Many records lack `readOnly`, and some reads say that it is false. */
const READS =
  /^(Batch|Admin)?(Get|List|Describe|Head|Lookup|Search|Query|Scan|Select|Check|Validate|Test(?!Failover)|Simulate|Preview|Estimate|Filter|Discover|Download|View)(?![a-z])/;
/** Reads whose verb other services use for writes, for records that lack `readOnly`. */
const READS_BY_OTHER_NAMES = /^(Verify|(Generate|Verify)Mac|Generate(DataKey.*|Random|.*Report|.*AccessedDetails))$/;
/** Calls that, in any service, use a resource and change none of its settings. */
const TRAFFIC =
  wordList(`Acknowledge* Calculate* Count* Evaluate* BatchEvaluate* Export* Flush* Invoke* PollFor* Respond*
  Retrieve* Send* Signal* *Heartbeat *IsAuthorized* IsMemberInGroups TestInvoke*`);
/** The endings of service events that report how a call, or a step that the service took by itself, has turned out. */
const OUTCOME = /(Result|Started|Succeeded|Completed|Failed|Abandoned|Event)$/;
/** Lambda and CloudFront put their API's version in a call's name. */
const API_VERSION = /20\d\d_?\d\d_?\d\d(v\d+)?$/;

const hasFailed = (record: unknown): boolean => ['errorCode', 'errorMessage'].some((path) => textAt(record, path));

const isRead = (record: unknown, name: string): boolean =>
  String(valueAt(record, 'readOnly')) === 'true' || READS.test(name) || READS_BY_OTHER_NAMES.test(name);

/** Older records have no category, but in S3 only a call on an object has a `key`. */
const isDataEvent = (record: unknown, source: string): boolean =>
  (textAt(record, 'eventCategory') ?? 'Management') !== 'Management' ||
  valueAt(record, 'managementEvent') === false ||
  (source === 's3.amazonaws.com' && textAt(record, 'requestParameters.key') !== undefined);

function isChurn(record: unknown, { calls, by, caller, unless }: Churn, name: string): boolean {
  const fits = (pattern: RegExp, path: string): boolean => pattern.test(textAt(record, path) ?? '');
  return (
    calls.test(name) &&
    (fits(by, 'userAgent') || fits(by, 'userIdentity.invokedBy')) &&
    (caller === undefined || fits(caller, 'userIdentity.arn')) &&
    (unless === undefined || valueAt(record, `requestParameters.${unless}`) !== true)
  );
}

/**
 * Whether CloudTrail left a call's parameters out because they passed 100 KB. It may say so in their place. If they
 * are simply missing, that means the same only for a call that is known to grow so large: many calls have none.
 */
function isOversized(record: unknown, service: string, name: string): boolean {
  const given = valueAt(record, 'requestParameters');
  if (!isRecord(given)) return serviceFacts(service).largeCalls?.includes(name) ?? false;
  return String(given.omitted) === 'true';
}

const isServiceEvent = (event: JSONObject): boolean =>
  textAt(event, 'detail.eventType')?.toLowerCase() === 'awsserviceevent';

/** A service event has details in place of parameters, and often holds them in one more structure, such as a status. */
function keysOfDetails(record: unknown, name: string, place: Place): ScopedKey[] {
  const details = ['serviceEventDetails', 'additionalEventData'].map((part) => valueAt(record, part)).filter(isRecord);
  const wrapped = details
    .flatMap(Object.entries)
    .filter(([key]) => /(Status|Details?)$/.test(key))
    .map(([, value]) => value);
  return [...details, ...wrapped].flatMap((request) =>
    keysOfCall({ name: name.replace(OUTCOME, ''), request, response: null }, place),
  );
}

/** The record's own list of resources. A call's also holds those that it only uses, so there it is the last resort. */
function keysOfResources(record: unknown, place: Place): ScopedKey[] {
  const resources = valueAt(record, 'resources');
  return (Array.isArray(resources) ? resources : [])
    .map((resource) => parseArn(textAt(resource, 'ARN') ?? textAt(resource, 'arn') ?? ''))
    .flatMap((arn) => (arn && serviceName(arn.service) === place.service ? keysOfArn(arn, place) : []));
}

/** The keys that a call names, in any account if it may act on another's resources, and then those of its side effects. */
function withReach(keys: readonly ScopedKey[], service: string, name: string): ScopedKey[] {
  const named = serviceFacts(service).crossAccount?.has(name) ? keys.map(({ key }) => ({ key })) : keys;
  return [...named, ...sideEffectsOfCall(service, name, named)];
}

/** Reads the CloudTrail record in an EventBridge event's `detail`. */
export function createCloudTrailReader(config: Config, names: Names): (event: JSONObject) => Finding {
  const { routine, ignoredSources } = eventSources(config).cloudTrail;
  const routineCalls = new Set(routine.flatMap((of) => of.eventNames.map((name) => `${of.eventSource}:${name}`)));
  const rules = eventRules(config).map((rule) => ({
    rule,
    service: serviceOfSource(rule.source),
    calls: rule.name.filter((name) => isCallName(rule.source, name)),
  }));

  const rulesFor = (service: string, name: string): EventRule[] =>
    rules
      .filter((one) => one.service === service && one.calls.some((call) => fitsGlob(call, name)))
      .map(({ rule }) => rule);

  function reasonToIgnore(record: unknown, source: string, name: string): string | undefined {
    if (hasFailed(record)) return 'failed';
    if (isRead(record, name)) return 'read-only';
    if (isDataEvent(record, source)) return 'data-event';
    const isRoutine = ignoredSources.includes(source) || routineCalls.has(`${source}:${name}`);
    return isRoutine || isTraffic(record, serviceOfSource(source), name) ? 'routine' : undefined;
  }

  function isTraffic(record: unknown, service: string, name: string): boolean {
    const { traffic, churn = [] } = serviceFacts(service);
    if (churn.some((one) => isChurn(record, one, name))) return true;
    // A call that has a rule matters to whoever wrote the rule.
    return (TRAFFIC.has(name) || traffic?.has(name) === true) && rulesFor(service, name).length === 0;
  }

  function meaningOf(event: JSONObject, name: string, place: Place): Meaning {
    const record = event.detail;
    const byRules = applyRules(rulesFor(place.service, name), event, place, names);
    if (byRules.only) return changed({ ...byRules, keys: withReach(byRules.keys, place.service, name) });

    const given = valueAt(record, 'requestParameters');
    const response = valueAt(record, 'responseElements');
    const found = [
      ...byRules.keys,
      ...keysOfCall({ name, request: given, response }, place),
      ...(isRecord(given) && !isServiceEvent(event) ? [] : keysOfDetails(record, name, place)),
      ...(isServiceEvent(event) ? keysOfResources(record, place) : []),
    ];
    const omitted = !isRecord(given) || valueAt(given, 'omitted') !== undefined;
    const reason = omitted ? 'parameters-omitted' : undefined;
    const keys = found.length > 0 ? found : keysOfResources(record, place);
    return changed({ ...byRules, keys: withReach(keys, place.service, name) }, reason);
  }

  return (event) => {
    const record = event.detail;
    const id = textAt(record, 'eventID') ?? textAt(event, 'id');
    const source = textAt(record, 'eventSource');
    const versioned = textAt(record, 'eventName');
    // Notifications of S3 and Lambda's records from streams have these fields too, with a source such as `aws:s3`.
    const isRecordOfCall = source && versioned && !source.startsWith('aws:');
    if (!isRecordOfCall || Math.max(source.length, versioned.length) > LIMITS.identifierLength) {
      return { id, meaning: invalid('not-a-cloudtrail-record') };
    }
    const name = versioned.replace(API_VERSION, '');
    const first = (paths: string[], fits: (text: string) => boolean): string | undefined =>
      paths.map((path) => textAt(event, path) ?? '').find(fits);
    const place = {
      service: serviceOfSource(source),
      account: first(['account', 'detail.recipientAccountId', 'detail.userIdentity.accountId'], isAwsAccount),
      region: first(['detail.awsRegion', 'region'], isAwsRegion),
    };
    const reason = reasonToIgnore(record, source, name);
    const { account, region, service } = place;
    const feed = account && region ? { account, region } : undefined;
    const time = textAt(record, 'eventTime') ?? textAt(event, 'time');
    // A canary has no principal, so `exclude.principals` cannot silence it.
    if (feed && !reason && isCanary(record))
      return { id, time, account, meaning: { type: 'heartbeat', ...feed, canary: true, path: pathOfCanary(record) } };
    return {
      id,
      action: `${place.service}:${name}`,
      time,
      account,
      region,
      oversized: feed && isOversized(record, service, name) ? { ...feed, service } : undefined,
      inHistory: true,
      ...callerOfRecord(record),
      meaning: reason === undefined ? meaningOf(event, name, place) : ignored(reason),
    };
  };
}
