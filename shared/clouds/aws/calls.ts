import { isRecord } from '../../json.ts';
import type { ScopedKey } from '../../model/key.ts';
import { type Field, fieldsOf, type Noun, nounOf } from '../fields.ts';
import { isGeneratedId, parseArn } from './arn.ts';
import { isIdentifier, isMentioned, isReference, isSubject } from './identifiers.ts';
import { awsKey, keysOfValue, type Place, partOf, typedKeys } from './keys.ts';
import { serviceFacts, serviceName } from './services/index.ts';

/** A write as CloudTrail records it. */
export interface Call {
  readonly name: string;
  readonly request: unknown;
  readonly response: unknown;
}

const CREATES = /^(Create|Run|Allocate|Copy|Import|Register|Request|Restore|Purchase|Provision|Subscribe|Issue)$/;
/** A link changes what is at both of its ends. */
const LINKS = /^(Attach|Detach|Associate|Disassociate|Replace)$/;
/** Other services' calls are full of these, and never change them. */
const NETWORK_ID = /^(vpc|subnet|sg)-[0-9a-f]+$/;
const EC2_ID = /^[a-z][a-z0-9-]*-[0-9a-z]+$/i;
const DEEPEST_FIELD = 2;
/** A resource has few parents, and each costs a lookup. */
const MOST_PARENTS = 3;
/** A batch's top-level parameters are read again with each of its items, so they are bounded. No real batch has more. */
const MOST_SHARED_PARAMETERS = 8;

/** A call's fields, by what they say about it. */
interface CallFields {
  readonly verb: string;
  readonly noun: Noun;
  /** The request's own parameters, less what they only refer to. */
  readonly parameters: Field[];
  /** The request's identifiers, at any depth. */
  readonly requestIds: Field[];
  /** The response's fields that name the subject, or failing that, the identifiers that it gives a new resource. */
  readonly result: Field[];
  /** The top level of the response, where the request has no such field. */
  readonly echoed: Field[];
}

function shallowest(fields: readonly Field[]): Field[] {
  const depth = fields.reduce((least, field) => Math.min(least, field.depth), DEEPEST_FIELD);
  return fields.filter((field) => field.depth === depth);
}

const firstFound = (...choices: Field[][]): Field[] => choices.find((fields) => fields.length > 0) ?? [];

function parse(call: Call): CallFields {
  const [, verb = '', rest = call.name] = /^(?:Batch|Admin)?([A-Z][a-z]+)(.*)$/.exec(call.name) ?? [];
  // What follows `From` is where a new resource comes from.
  const noun = nounOf(CREATES.test(verb) ? rest.replace(/(From|To|With)[A-Z].*/, '') : rest);
  // The target of a copy is what it makes.
  const isUsed = (field: Field): boolean =>
    isReference(field, noun) && !(/^(Copy|Restore)$/.test(verb) && field.words[0] === 'target');
  const request = fieldsOf(call.request, DEEPEST_FIELD);
  const names = new Set(request.filter(({ depth }) => depth === 0).map(({ name }) => name));
  const values = new Set(request.map(({ value }) => value));
  const response = fieldsOf(call.response, DEEPEST_FIELD).filter((field) => !isUsed(field));
  // A response describes all that its resource uses, and deep inside it `resourceId` is something else's.
  const responseIds = response.filter(
    (field) => isIdentifier(field, noun) && (field.depth === 0 || field.name !== 'resourceid'),
  );
  const newIds =
    CREATES.test(verb) || LINKS.test(verb) ? shallowest(responseIds).filter(({ value }) => !values.has(value)) : [];
  const responseSubjects = shallowest(responseIds.filter((field) => isSubject(field, noun)));
  return {
    verb,
    noun,
    parameters: request.filter((field) => field.depth === 0 && !isUsed(field)),
    requestIds: request.filter((field) => isIdentifier(field, noun)),
    // If the response's subject fields only repeat the request, its new ids are taken too. One may be the resource's.
    result: responseSubjects.some(({ value }) => !values.has(value))
      ? responseSubjects
      : [...responseSubjects, ...newIds.filter(isIdOrArn)],
    echoed: response.filter(({ depth, name }) => depth === 0 && !names.has(name)),
  };
}

const isIdOrArn = ({ suffix }: Field): boolean => suffix === 'id' || suffix === 'arn';

/** The subject of a call and its parents: whatever the request names at its top level, and does not merely use. */
function changedFields({ verb, noun, parameters, requestIds, result }: CallFields): Field[] {
  const subjects = shallowest(requestIds.filter((field) => isSubject(field, noun)));
  const named = [...parameters.filter((field) => isIdentifier(field, noun)), ...subjects];
  const fromResponse = subjects.length > 0 ? result.filter(isIdOrArn) : result;
  // Only a creation can leave it to the response to say what it is about.
  const isNamedByResponse = CREATES.test(verb) && fromResponse.length > 0;
  const requested = named.length > 0 || isNamedByResponse ? named : shallowest(requestIds);
  return [...requested, ...fromResponse].filter(({ value }) => !NETWORK_ID.test(value));
}

/** The same for a service whose requests are mostly references. Only what the call's name mentions counts. */
function changedFieldsStrictly({ verb, noun, requestIds, result }: CallFields): Field[] {
  const ids = (fields: Field[]): Field[] =>
    fields.filter(({ suffix, value }) => suffix !== 'name' && (EC2_ID.test(value) || parseArn(value)));
  const [request, response] = [ids(requestIds), ids(result)];
  if (LINKS.test(verb)) return [...shallowest(request), ...response];
  const mentioned = shallowest(request.filter((field) => isMentioned(field, noun)));
  const subjects = (fields: Field[]): Field[] => shallowest(fields.filter((field) => isSubject(field, noun)));
  if (!CREATES.test(verb)) return firstFound([...mentioned, ...subjects(request)], shallowest(request), response);
  const unused = request.filter((field) => field.depth === 0 && !isReference(field, noun));
  return firstFound(subjects(response), [...response, ...mentioned], unused);
}

/**
 * A name that users choose may be unique only within a parent. The parent of the subject may be any other field of the
 * call, and that of another name, such as the user's in ImportSshPublicKey, any id.
 */
function childKeys(fields: readonly Field[], noun: Noun, place: Place): ScopedKey[] {
  const others = fields.filter((field) => !isSubject(field, noun));
  const ids = others.filter(({ suffix }) => suffix === 'id');
  const parentsOf = (field: Field): Field[] => (isSubject(field, noun) ? others : field.suffix === 'name' ? ids : []);
  return fields
    .filter(({ value }) => !isGeneratedId(value) && parseArn(value) === undefined)
    .flatMap((child) =>
      parentsOf(child)
        .slice(0, MOST_PARENTS)
        .map((parent) => awsKey(`${partOf(parent.value)}/${child.value}`, place)),
    );
}

/** A call that renames a resource concerns the objects of both names, so `newGroupName` is a `groupName` too. */
const newNames = (parameters: readonly Field[]): Field[] =>
  parameters
    .filter(({ name }) => name.startsWith('new'))
    .map((field) => ({ ...field, name: field.name.slice('new'.length) }));

/** The calls that a batch stands for: one for each structure in its lists, with the parameters that they share. */
function singleCalls({ name, request }: Call): Call[] {
  if (!name.includes('Batch') || !isRecord(request)) return [];
  const parameters = Object.entries(request);
  const shared = parameters.filter(([, value]) => typeof value === 'string').slice(0, MOST_SHARED_PARAMETERS);
  return parameters
    .flatMap(([key, value]) => (Array.isArray(value) && !/^tag/i.test(key) ? value.filter(isRecord) : []))
    .map((item) => ({
      name: name.replace('Batch', ''),
      request: { ...Object.fromEntries(shared), ...item },
      response: null,
    }));
}

/** The keys of what a call changed, by the names of its fields. */
export const keysOfCall = (call: Call, place: Place): ScopedKey[] =>
  [call, ...singleCalls(call)].flatMap((one) => keysOfSingleCall(one, place));

function keysOfSingleCall(call: Call, place: Place): ScopedKey[] {
  const parsed = parse(call);
  const { verb, noun, parameters, result, echoed } = parsed;
  const { strict } = serviceFacts(place.service);
  const fields = (strict ? changedFieldsStrictly(parsed) : changedFields(parsed)).filter((field) => {
    const arn = parseArn(field.value);
    return arn === undefined || serviceName(arn.service) === place.service || isSubject(field, noun);
  });
  const keysOf = (some: readonly Field[]): ScopedKey[] => some.flatMap(({ value }) => keysOfValue(value, place));

  const candidates = [...parameters, ...newNames(parameters), ...fields, ...result, ...echoed];
  const typed = typedKeys(candidates, noun, place).flatMap(({ keys }) => keys);
  if (typed.length === 0) return [...keysOf(fields), ...(strict ? [] : childKeys(fields, noun, place))];

  // A listed type may be only the parent of the subject, as a user is of an access key.
  const subjects = [...parameters, ...result].filter((field) => isIdentifier(field, noun) && isSubject(field, noun));
  const ends = new Set(typed.map(({ key }) => lastPart(key)));
  const covered = LINKS.test(verb) || (!strict && subjects.some(({ value }) => ends.has(lastPart(value))));
  return [...typed, ...(covered ? [] : keysOf(subjects.filter(isIdOrArn)))];
}

const lastPart = (name: string): string => name.split(/[/:]/).at(-1)?.toLowerCase() ?? '';
