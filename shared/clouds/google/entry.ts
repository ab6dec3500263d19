/** A LogEntry, and the fields of it that matching reads. The rest can hold secrets, so it is never kept. */
import type { JSONObject, JSONValue } from '@jmespath-community/jmespath';
import { isRecord, textAt, valueAt } from '../../json.ts';
import { isWholeName } from './names.ts';

/** `true` keeps a plain value. A shape applies to each item of a list. */
type Shape = true | { readonly [field: string]: Shape };

const fields = (names: string): Record<string, Shape> =>
  Object.fromEntries(names.split(' ').map((name) => [name, true]));

const RECORD_SET = fields('name type');
const DATASET = { resource: { datasetName: fields('projectId datasetId') } };
const TABLE = { resource: { tableName: fields('projectId datasetId tableId') } };
const POLICY_DELTA = { bindingDeltas: fields('role member'), auditConfigDeltas: fields('service') };

/** BigQuery logs a statement under the method of its job, so only these say that it has dropped something. */
const DROPS = ['datasetDeletion', 'routineDeletion', 'tableDeletion'];

const REQUEST = {
  ...fields('name resource type serviceIds'),
  resourceRecordSet: RECORD_SET,
  rrset: RECORD_SET,
  change: { additions: RECORD_SET, deletions: RECORD_SET },
};

const PAYLOAD = {
  ...fields('serviceName methodName resourceName'),
  status: fields('code'),
  resourceLocation: fields('currentLocations'),
  authenticationInfo: {
    ...fields('principalEmail principalSubject'),
    serviceAccountDelegationInfo: { firstPartyPrincipal: fields('principalEmail') },
  },
  requestMetadata: fields('callerSuppliedUserAgent'),
  response: fields('name'),
  serviceData: { policyDelta: POLICY_DELTA, datasetInsertRequest: DATASET, tableInsertRequest: TABLE },
  metadata: {
    ...Object.fromEntries(DROPS.map((drop) => [drop, {}])),
    policyDelta: POLICY_DELTA,
    tableChange: POLICY_DELTA,
  },
};

const ENTRY = {
  ...fields('logName insertId timestamp'),
  operation: fields('first last'),
  split: fields('totalSplits'),
  resource: {
    labels: fields('project_id location region database_id email_id zone_name job_id crypto_key_version_id'),
  },
};

function pick(value: unknown, shape: Shape, isItem = false): JSONValue | undefined {
  if (Array.isArray(value)) return isItem ? undefined : value.flatMap((item) => pick(item, shape, true) ?? []);
  if (shape !== true) return isRecord(value) ? pickFields(value, shape) : undefined;
  return typeof value === 'string' || typeof value === 'number' || typeof value === 'boolean' ? value : undefined;
}

function pickFields(record: Record<string, unknown>, shape: Exclude<Shape, true>): JSONObject {
  const kept: JSONObject = {};
  for (const [field, inner] of Object.entries(shape)) {
    const value = pick(valueAt(record, field), inner);
    if (value !== undefined) kept[field] = value;
  }
  return kept;
}

/** The last word of a method: `UpdateTopic`, or `insert` for `v1.compute.instances.insert`. */
export const verbOf = (method: string): string => method.slice(method.lastIndexOf('.') + 1);

/** The fields of a request that are named after what its method acts on, such as `metric` for `CreateLogMetric`. */
export function subjectFieldsOf(entry: unknown): string[] {
  const verb = verbOf(textAt(entry, 'protoPayload.methodName') ?? '');
  const noun = /^(?:Create|Update|Patch|Delete|Detach)(\w+)$/.exec(verb)?.[1]?.toLowerCase();
  const request = valueAt(entry, 'protoPayload.request');
  if (noun === undefined || !isRecord(request)) return [];
  return Object.keys(request).filter(
    (field) => /^[a-z]\w*$/.test(field) && noun.endsWith(field.replace(/_|name$/gi, '').toLowerCase()),
  );
}

/** What to keep of a request. A subject field's text is kept only if it is a resource's name, since it may be a password. */
function shapeOfRequest(entry: unknown): Shape {
  const subjects = subjectFieldsOf(entry).map((field): [string, Shape] => [
    field,
    isWholeName(textAt(entry, `protoPayload.request.${field}`) ?? '') || fields('name'),
  ]);
  return { ...Object.fromEntries(subjects), ...REQUEST };
}

export const isLogEntry = (value: unknown): value is Record<string, unknown> =>
  /^\w+\/[^/]+\/logs\//.test(textAt(value, 'logName') ?? '') || textAt(value, 'protoPayload.methodName') !== undefined;

/** A LogEntry with only the identifiers that matching reads, or nothing for any other value. It gives the same keys. */
export function reduceEntry(value: unknown): JSONObject | undefined {
  if (!isLogEntry(value)) return undefined;
  return pickFields(value, { ...ENTRY, protoPayload: { ...PAYLOAD, request: shapeOfRequest(value) } });
}

export const reportsDrop = (entry: unknown): boolean =>
  DROPS.some((drop) => valueAt(entry, `protoPayload.metadata.${drop}`) !== undefined);

/** The items of the list at a dotted path. */
export function listAt(value: unknown, path: string): unknown[] {
  const found = valueAt(value, path);
  return Array.isArray(found) ? found : [];
}
