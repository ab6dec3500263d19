import type { Config } from '../../config/schema.ts';
import { textAt, valueAt } from '../../json.ts';
import { LIMITS } from '../../limits.ts';
import type { ScopedKey } from '../../model/key.ts';
import { changed, type Finding, ignored, type Meaning } from '../cloud.ts';
import { wordList } from '../words.ts';
import { callerOfEntry } from './callers.ts';
import { FEED_LABEL, meaningOfCanary } from './canary.ts';
import { listAt, reduceEntry, reportsDrop, verbOf } from './entry.ts';
import { deletionKey, keyOf, policyKeys } from './keys.ts';
import { above, type Name, ownStepsOf } from './names.ts';
import { apiOfHost } from './services.ts';
import { type Call, subjectsOf } from './subjects.ts';

/**
 * A few reads are in the Admin Activity log. A controller makes them whenever it observes, so acting on one would loop.
 * Any other method there counts as a write, whatever it is called: BigQuery's `Query` can drop a dataset.
 */
const READS = /^(aggregatedList|batchGet|get|list|testIamPermissions)/i;
/** Calls that use a resource and change none of its settings. */
const ROUTINE = wordList(`cloudsql.instances.connect cloudsql.instances.login cloudsql.instances.export
  cloudsql.instances.automatedBackup cloudsql.backupRuns.* *compute.urlMaps.invalidateCache
  *compute.instances.migrateOnHostMaintenance google.ssh-serialport.* *.CreateBuild *.RunBuildTrigger *.RunJob *.RunTask
  *.PurgeQueue *.GenerateUploadUrl *.GenerateDownloadUrl *.Subscriber.Seek`);

const SETS_POLICY = /^setIam(Policy|Permissions)$/i;
/** `DeleteSchemaRevision` only takes a part away. So do `deleteAccessConfig` and its like, which start with a small letter. */
const DELETES = /^(delete$|Delete(?!\w+Revision$)|DisableService$|DropDatabase$|Internal.*Expire)/;

/** Collections whose members also show in their parent, as a cluster's node pools do. */
const SHOWN_IN_PARENT = ['bigtableadmin:clusters', 'cloudkms:cryptoKeyVersions', 'container:nodePools'];

const resourceKeys = (name: Name): ScopedKey[] =>
  SHOWN_IN_PARENT.includes(`${name.api}:${ownStepsOf(name).at(-2)}`)
    ? [keyOf(name), keyOf(above(name, 1))]
    : [keyOf(name)];

const DELTAS = ['serviceData.policyDelta', 'metadata.policyDelta', 'metadata.tableChange'];

/** The keys of the parts of a policy that its delta names. There are none if the entry has no delta. */
function deltaKeys(entry: unknown, name: Name): ScopedKey[] {
  const deltas = (list: string): unknown[] => DELTAS.flatMap((delta) => listAt(entry, `protoPayload.${delta}.${list}`));
  const ofBindings = deltas('bindingDeltas').flatMap((delta) => {
    const [role, member] = [textAt(delta, 'role'), textAt(delta, 'member')];
    if (role === undefined || member === undefined) return policyKeys.unknownPart(name);
    return [policyKeys.role(name, role), policyKeys.member(name, role, member)];
  });
  const ofAudits = deltas('auditConfigDeltas').map((delta) => {
    const service = textAt(delta, 'service');
    return service === undefined ? policyKeys.unknownPart(name) : policyKeys.auditConfig(name, service);
  });
  return [...ofBindings, ...ofAudits];
}

/** A delta that is missing or too large to look up leaves every part of the policy in doubt. */
function keysOfPolicyChange(names: readonly Name[], parts: readonly ScopedKey[]): ScopedKey[] {
  const isKnown = parts.length > 0 && parts.length + names.length <= LIMITS.keysPerEvent;
  return [...(isKnown ? parts : names.map(policyKeys.unknownPart)), ...names.map(policyKeys.any)];
}

function keysOfCall(call: Call): ScopedKey[] {
  const verb = verbOf(call.method);
  const names = subjectsOf(call);
  const parts = names.flatMap((name) => deltaKeys(call.entry, name));
  if (SETS_POLICY.test(verb)) return keysOfPolicyChange(names, parts);
  // An entry may name the parent of what was deleted as well.
  const isInnermost = ({ path }: Name): boolean =>
    !names.some((other) => other.path.startsWith(path ? `${path}/` : '') && other.path !== path);
  const gone = DELETES.test(verb) || reportsDrop(call.entry) ? names.filter(isInnermost) : [];
  const ofPolicy = parts.length > 0 ? keysOfPolicyChange(names, parts) : [];
  return [...names.flatMap(resourceKeys), ...gone.map(deletionKey), ...ofPolicy];
}

function meaningOf(entry: unknown, log: string | undefined, project: string | undefined): Meaning {
  const [service = '', method] = ['serviceName', 'methodName'].map((field) => textAt(entry, `protoPayload.${field}`));
  // Kubernetes's own audit trail is in the same log, and holds kubenudge's patches.
  if (service === 'k8s.io') return ignored('routine');
  const api = apiOfHost(service);
  if (log === undefined || api === undefined || method === undefined) return ignored('no-rule');
  if (READS.test(verbOf(method))) return ignored('read-only');
  if (log === 'data_access') return ignored('data-event');
  if (ROUTINE.has(method)) return ignored('routine');
  const [isFirst, isLast] = ['first', 'last'].map((end) => valueAt(entry, `operation.${end}`) === true);
  // An operation that fails at its end may have done a part of its work.
  const isRefused = Number(valueAt(entry, 'protoPayload.status.code') ?? 0) !== 0 && !isLast;
  if (isRefused || log === 'policy') return ignored('failed');
  if (isFirst && !isLast) return ignored('operation-started');
  return changed({ keys: keysOfCall({ entry, api, method, project }), urgent: verbOf(method) === 'preempted' });
}

/** Which audit log an entry is in. One that was saved without the name of its log counts as Admin Activity. */
const auditLogOf = (logName: string | undefined): string | undefined =>
  logName === undefined ? 'activity' : /\/logs\/cloudaudit\.googleapis\.com(?:%2F|\/)(\w+)$/i.exec(logName)?.[1];

/** Reads a LogEntry, bare or in the CloudEvent that Eventarc makes of it. */
function readEvent(config: Config, event: unknown): Finding | undefined {
  const isCloudEvent = textAt(event, 'type') === 'google.cloud.audit.log.v1.written';
  // Reducing it first makes a saved entry match exactly as one does that came through the queue.
  const entry = reduceEntry(isCloudEvent ? valueAt(event, 'data') : event);
  if (entry === undefined) return undefined;
  const [logName, insertId, time] = ['logName', 'insertId', 'timestamp'].map((field) => textAt(entry, field));
  const project = /^projects\/([^/]{1,100})\//.exec(logName ?? '')?.[1];
  const log = auditLogOf(logName);
  return {
    // An `insertId` is unique only within a log and a moment.
    id: insertId && `${logName?.split('/', 2).at(-1) ?? '-'}/${time ?? '-'}/${insertId}`,
    action: textAt(entry, 'protoPayload.methodName'),
    time,
    account: project,
    region: FEED_LABEL,
    ...callerOfEntry(entry, log === 'system_event'),
    meaning: (log === 'activity' && meaningOfCanary(config, entry, project)) || meaningOf(entry, log, project),
  };
}

export const createReader =
  (config: Config) =>
  (event: unknown): Finding | undefined =>
    readEvent(config, event);
