/** The resources that an audit log entry is about. That is its `resourceName`, with what some services leave out of it. */
import { textAt, valueAt } from '../../json.ts';
import { listAt, subjectFieldsOf, verbOf } from './entry.ts';
import {
  above,
  anyNumber,
  below,
  byProjectNumber,
  isProjectId,
  isWholeName,
  lastStepOf,
  type Name,
  ownStepsOf,
  parseName,
} from './names.ts';

/** An entry, with what has been read of it. */
export interface Call {
  readonly entry: unknown;
  readonly api: string;
  readonly method: string;
  /** The project whose log it is in. */
  readonly project: string | undefined;
}

const payloadText = ({ entry }: Call, path: string): string | undefined => textAt(entry, `protoPayload.${path}`);
const label = ({ entry }: Call, name: string): string | undefined => textAt(entry, `resource.labels.${name}`);
/** An entry that was too large is split at any point of its request. */
const isSplit = ({ entry }: Call): boolean => valueAt(entry, 'split') !== undefined;

/** `resourceName` may be only the parent or the collection, and then the request or the response has the rest. */
function statedNames(call: Call): Name[] {
  const resourceName = payloadText(call, 'resourceName');
  const named = resourceName === undefined ? [] : [parseName(call.api, resourceName)];
  const subjects = subjectFieldsOf(call.entry).flatMap((field) => [`request.${field}`, `request.${field}.name`]);
  const others = ['request.name', 'request.resource', 'response.name', ...subjects].flatMap((path) => {
    const text = payloadText(call, path);
    if (text === undefined || /(^|\/)operations\//.test(text)) return [];
    if (isWholeName(text, call.api, lastStepOf(resourceName ?? ''))) return parseName(call.api, text);
    return named.filter((name) => ownStepsOf(name).length % 2 === 1).map((collection) => below(collection, text));
  });
  return [...named, ...others];
}

/** Methods that can write to every member of a collection. Their entries may name only what the collection lies in. */
const COLLECTION_WRITES = new Map([
  ['BatchUpdateIngressRules', 'firewall/ingressRules'],
  ['CommitServicePerimeters', 'servicePerimeters'],
  ['ReplaceAccessLevels', 'accessLevels'],
  ['ReplaceServicePerimeters', 'servicePerimeters'],
]);

function collectionNames(call: Call, names: Name[]): Name[] {
  const collection = COLLECTION_WRITES.get(verbOf(call.method));
  if (collection === undefined) return names;
  return names.map((name) => (name.path.endsWith(collection) ? name : below(name, collection)));
}

/** Only the request lists the services that are turned on together. Without it, the call is about all of them. */
function serviceUsageNames(call: Call, names: Name[]): Name[] {
  if (verbOf(call.method) !== 'BatchEnableServices') return names;
  const all = { api: call.api, path: 'services', project: names[0]?.project };
  const ids = listAt(call.entry, 'protoPayload.request.serviceIds');
  if (ids.length > 0 && !isSplit(call)) return ids.map((id) => below(all, String(id)));
  return names.some(({ path }) => path.startsWith('services/')) ? names : [all];
}

/** A call may give a resource's number for its name. Many kinds show that as a float, which has lost its last digits. */
const computeNames = (_: Call, names: Name[]): Name[] =>
  names.flatMap((name) => {
    const number = lastStepOf(name.path);
    if (!/^\d{1,20}$/.test(number)) return name;
    const rounded = String(Number(number));
    return [name, ...(rounded === number ? [] : [below(above(name, 1), rounded)]), ...anyNumber(name)];
  });

/** BigQuery's older log format names only the collection that a dataset or table is added to. */
function bigQueryNames(call: Call, names: Name[]): Name[] {
  const [dataset, table] = ['datasetInsertRequest.resource.datasetName', 'tableInsertRequest.resource.tableName'];
  const datasetId = [dataset, table].map((at) => payloadText(call, `serviceData.${at}.datasetId`)).find(Boolean);
  const tableId = payloadText(call, `serviceData.${table}.tableId`);
  if (datasetId === undefined) return names;
  return [{ api: call.api, path: tableId ? `datasets/${datasetId}/tables/${tableId}` : `datasets/${datasetId}` }];
}

/** A call on a user, database or certificate may name only the instance. It is then about all of that collection. */
function cloudSqlNames(call: Call, names: Name[]): Name[] {
  const [collection = 'instances'] = call.method.split('.').slice(-2, -1);
  const [type, given, ...rest] = names.slice(0, 1).flatMap(ownStepsOf);
  // Either may be written `project:instance`.
  const instance = ((type === 'instances' && given) || label(call, 'database_id'))?.split(':').at(-1);
  if (!instance) return [];
  const name = { api: call.api, path: `instances/${instance}`, project: names[0]?.project };
  if (collection === 'instances') return [name];
  return [collection === 'databases' && rest.length === 2 ? below(name, ...rest) : below(name, collection)];
}

/** The records in a request: those of a change, or the one that is in its path or its body. */
function recordsOf({ entry }: Call): unknown[] {
  const request = valueAt(entry, 'protoPayload.request');
  const single = [request, valueAt(request, 'resourceRecordSet'), valueAt(request, 'rrset')];
  return [
    ...['additions', 'deletions'].flatMap((list) => listAt(request, `change.${list}`)),
    ...single.filter((record) => textAt(record, 'name') !== undefined),
  ];
}

/** A change of records names their zone, and only its request has the records. */
function dnsNames(call: Call, names: Name[]): Name[] {
  const [name] = names;
  const [collection] = call.method.split('.').slice(-2, -1);
  if (name === undefined || ownStepsOf(name).length > 3) return names;
  const holder = { ...name, path: ownStepsOf(name).slice(0, 2).join('/') };
  if (collection === 'responsePolicyRules') return [below(holder, 'rules')];
  // A caller may give a zone's number for its name.
  const zones = [
    holder,
    ...[label(call, 'zone_name') ?? []].flat().map((zone) => parseName('dns', `managedZones/${zone}`)),
  ];
  if (collection !== 'changes' && collection !== 'resourceRecordSets')
    return collection === 'managedZones' ? zones : names;
  const records = recordsOf(call).map((record) =>
    [textAt(record, 'name'), textAt(record, 'type')].filter((part) => part !== undefined),
  );
  const isWhole = !isSplit(call) && records.every(({ length }) => length === 2);
  const steps = isWhole && records.length > 0 ? records : [[]];
  return zones.flatMap((zone) => steps.map((record) => below(zone, 'rrsets', ...record)));
}

/** An entry has a service account's number, where most objects have its address. */
function iamNames(call: Call, names: Name[]): Name[] {
  const email = label(call, 'email_id');
  if (email === undefined) return names;
  const byEmail = ({ path }: Name): string =>
    path.replace(/^(serviceAccounts\/\d+(?=\/|$)|$)/, () => `serviceAccounts/${email}`);
  return names.flatMap((name) => (name.path === '' ? [] : [name]).concat({ ...name, path: byEmail(name) }));
}

/** A new version of a key is only in the labels. */
function kmsNames(call: Call, names: Name[]): Name[] {
  const version = label(call, 'crypto_key_version_id');
  const keys = names.filter((name) => ownStepsOf(name).at(-2) === 'cryptoKeys');
  return version === undefined ? names : [...names, ...keys.map((key) => below(key, 'cryptoKeyVersions', version))];
}

/** Version 1 of Cloud Run's API leaves the region out of its names. */
function runNames(call: Call, names: Name[]): Name[] {
  const [current] = listAt(call.entry, 'protoPayload.resourceLocation.currentLocations');
  const location = label(call, 'location') ?? current;
  if (typeof location !== 'string') return names;
  return names.map((name) =>
    name.path.startsWith('locations/') ? name : below({ ...name, path: '' }, 'locations', location, name.path),
  );
}

function dataflowNames(call: Call, names: Name[]): Name[] {
  const [region, job] = [label(call, 'region'), label(call, 'job_id')];
  return region && job ? [parseName(call.api, `locations/${region}/jobs/${job}`)] : names;
}

/** An entry has the number of a backend service, where an object has its name. */
const iapNames = (_: Call, names: Name[]): Name[] =>
  names.flatMap((name) => (/\/compute\/services\/\d+$/.test(name.path) ? [name, above(name, 1)] : name));

const secretNames = (_: Call, names: Name[]): Name[] =>
  names.flatMap((name) => [name, ...byProjectNumber(name, names[0]?.projectNumber)]);

const SPECIAL_NAMES = new Map(
  Object.entries({
    accesscontextmanager: collectionNames,
    appengine: collectionNames,
    bigquery: bigQueryNames,
    cloudkms: kmsNames,
    cloudsql: cloudSqlNames,
    compute: computeNames,
    dataflow: dataflowNames,
    dns: dnsNames,
    iam: iamNames,
    iap: iapNames,
    run: runNames,
    secretmanager: secretNames,
    serviceusage: serviceUsageNames,
  }),
);

/** Names that are unique across projects. An object may not know the project of such a resource, or may have it wrong. */
const GLOBAL_NAME = /^(storage:buckets|iam:serviceAccounts|secretmanager:projects)\//;

export function subjectsOf(call: Call): Name[] {
  const stated = statedNames(call);
  const names = SPECIAL_NAMES.get(call.api)?.(call, stated) ?? stated;
  const project = [call.project, label(call, 'project_id')].find((id) => id !== undefined && isProjectId(id));
  return names.map((name) => ({
    ...name,
    project: GLOBAL_NAME.test(`${name.api}:${name.path}`) ? undefined : (name.project ?? project),
  }));
}
