import { textAt } from '../../json.ts';
import type { ScopedKey } from '../../model/key.ts';
import { changed, type Finding, ignored, type Meaning } from '../cloud.ts';
import { wordList } from '../words.ts';
import { callerOfApplication } from './callers.ts';
import { ALL_REGIONS } from './feeds.ts';
import { azureKey, childrenKey, deletionKey, isArmId, parentOf, spellingsOf } from './keys.ts';

/** Actions that only read. A controller lists keys whenever it observes, so acting on that would loop. */
const READS =
  /\/(list|get|read|check|validate|query|search|export|retrieve|preview|test|whatif|generate(?!credentials))[^/]*\/action$/i;
/** What Azure's own services report of a resource, and actions that use one and change none of its settings. */
const ROUTINE = wordList(`Microsoft.Advisor/*/action Microsoft.Authorization/policies/*/action
  Microsoft.Insights/*/Activated/action Microsoft.Insights/*/Resolved/action Microsoft.PolicyInsights/*/action
  Microsoft.ResourceHealth/*/action Microsoft.Security/*/alerts/*/action Microsoft.Cdn/*/purge/action
  */backup/action */createRun/action */publishxml/action */run/action */runCommand/action */scheduleRun/action
  */sharedKeys/action */syncfunctiontriggers/action`);
/** A move is reported on the resource group that the resources leave, and does not say which resources they are. */
const MOVE = /\/resourceGroups\/moveResources\/action$/i;
const TAGS = /\/providers\/microsoft\.resources\/tags\/default$/i;

/** The resource, the parent that may hold it inline, and the children that it may hold. */
function changedKeys(id: string): ScopedKey[] {
  if (TAGS.test(id)) return [azureKey(id.replace(TAGS, ''))];
  const parent = parentOf(id);
  return [azureKey(id), ...(parent ? [azureKey(parent)] : []), ...childrenKey(id)];
}

function meaningOf(type: string, operation: string, id: string | undefined): Meaning {
  const [, verb, result] =
    /^Microsoft\.Resources\.Resource(Write|Delete|Action)(Success|Failure|Cancel)$/i.exec(type) ?? [];
  if (verb === undefined) return ignored('no-rule');
  if (result?.toLowerCase() !== 'success') return ignored('failed');
  if (READS.test(operation)) return ignored('read-only');
  if (ROUTINE.has(operation)) return ignored('routine');
  const ids = id === undefined ? [] : spellingsOf(id);
  const gone = verb.toLowerCase() === 'delete' || MOVE.test(operation) ? ids.filter((one) => !TAGS.test(one)) : [];
  return changed({ keys: [...ids.flatMap(changedKeys), ...gone.map(deletionKey)] });
}

/** Reads an event of Azure Resource Manager, in Event Grid's schema or as a CloudEvent. */
export function readEvent(event: unknown): Finding | undefined {
  const isCloudEvent = textAt(event, 'specversion') !== undefined;
  const type = textAt(event, isCloudEvent ? 'type' : 'eventType');
  const topic = textAt(event, isCloudEvent ? 'source' : 'topic') ?? '';
  // Any cloud may send a CloudEvent. Azure's have a type of Microsoft's, or come from a topic that has an ARM id.
  if (type === undefined || !(/^Microsoft\./i.test(type) || isArmId(topic))) return undefined;
  const id = ['data.resourceUri', 'subject'].map((path) => textAt(event, path) ?? '').find(isArmId);
  const operation = textAt(event, 'data.operationName') ?? type;
  const account = id === undefined ? undefined : azureKey(id).account;
  return {
    id: textAt(event, 'id'),
    action: operation,
    time: textAt(event, 'eventTime') ?? textAt(event, 'time'),
    account,
    region: ALL_REGIONS,
    signOfLife: account === undefined ? undefined : { account, region: ALL_REGIONS },
    ...callerOfApplication(textAt(event, 'data.claims.appid') ?? textAt(event, 'data.claims.azp')),
    meaning: meaningOf(type, operation, id),
  };
}
