import { textAt } from '../../json.ts';
import { type Scope, type ScopedKey, scoped, serviceOf } from '../../model/key.ts';
import { groupOf } from '../../model/target.ts';
import type { Resource } from '../cloud.ts';
import { type Field, labelOf, type Noun, nounOf } from '../fields.ts';
import { memoize } from '../memo.ts';
import { isAck, type View } from '../view.ts';
import { type Arn, isAwsAccount, isAwsRegion, isGeneratedId, parseArn } from './arn.ts';
import { isIdentifier, isReference, isSubject } from './identifiers.ts';
import { awsKey, keysOfArn, keysOfValue, type Place, partOf, placeOf, typedKeys, typedNames } from './keys.ts';
import { serviceFacts, serviceName } from './services/index.ts';
import { sideEffectsOn } from './side-effects/index.ts';

/** Terraform makes up an id for a resource that has none in the cloud: a prefix, a timestamp and a counter. */
const MADE_UP_ID = /\d{18}[0-9a-f]{8}$/;
/** Kinds that are a setting of something else, or a link between two things. */
const DEPENDENT_KIND =
  /(Association|Attachment|Membership|Permission|Policy|Accepter|Route|Tag|Options|Settings?|Configuration|State|Principal)$/;

/** What an object says about its AWS resource. */
interface Clues {
  readonly noun: Noun;
  readonly place: Place;
  readonly arn: Arn | undefined;
  /** The provider's id, then the external name. */
  readonly ids: readonly string[];
  /** Its fields, less what they only refer to. */
  readonly fields: readonly Field[];
  /** The fields that are named after the kind. */
  readonly subjects: readonly Field[];
}

const valuesOf = (fields: readonly Field[]): string[] => fields.map(({ value }) => value);

function keysOf(values: readonly string[], place: Place): ScopedKey[] {
  const keys: ScopedKey[] = [];
  for (const value of new Set(values)) keys.push(...keysOfValue(value, place));
  return keys;
}

/** `sqs` for the SQS groups of provider-upjet-aws, provider-aws and ACK. */
export function serviceOfGroup(group: string): string | undefined {
  const [, label] = /^([^.]+)\.(aws\.(m\.)?(upbound|crossplane)\.io|services\.k8s\.aws)$/.exec(group) ?? [];
  return label && serviceName(label);
}

const nounOfKind = memoize(nounOf);

export function resourceOf(view: View, configured: string | undefined): Resource | undefined {
  const { kind } = view.object;
  const service = serviceOfGroup(groupOf(view.object));
  if (service === undefined) return undefined;
  const noun = nounOfKind(kind);
  const arn = ownArn(view, noun, service);
  const [own, stated] = [arn && placeOf(arn), statedScope(view, configured)];
  const account = own?.account ?? stated.account ?? accountOfRelatives(view, noun, service);
  const region = own?.region ?? stated.region;
  const place = { service, account, region };
  // A name that is unique across regions, such as a bucket's, has no region in its key. The route gets one all the
  // same, to show which feed it depends on. The event's key still has none, so it matches the route in any region.
  const reportedIn = serviceFacts(service).regionOfKind?.(kind, region);
  const narrow = (key: ScopedKey): ScopedKey =>
    serviceOf(key.key) === service ? scoped(key.key, key.account, key.region ?? reportedIn) : key;
  return {
    service,
    account,
    region,
    keys: () => keysOfResource(view, noun, arn, place),
    sideEffects: (ownKeys) => sideEffectsOn(view, place, ownKeys),
    narrow: reportedIn ? narrow : undefined,
  };
}

/** The first value that fits, of the first name that has one. */
function firstValue(
  fields: readonly Field[],
  names: readonly string[],
  fits: (text: string) => boolean,
): string | undefined {
  for (const wanted of names) {
    const found = fields.find(({ name, value }) => name === wanted && fits(value));
    if (found) return found.value;
  }
  return undefined;
}

const OWNER_FIELDS = ['owneraccountid', 'ownerid', 'awsaccountid', 'registryid', 'catalogid'];

/** The account and region that an object's fields state, or failing that, the account of its ProviderConfig. */
export function statedScope({ object, fields }: View, configured: string | undefined): Scope {
  return {
    // Each provider has its own `default` ProviderConfig, so the configured account may be another cloud's.
    account: firstValue(fields, OWNER_FIELDS, isAwsAccount) ?? [configured ?? ''].find(isAwsAccount),
    region: isAck(groupOf(object))
      ? textAt(object, 'status.ackResourceMetadata.region')
      : firstValue(fields, ['region'], isAwsRegion),
  };
}

/** A child with no ARN of its own is in the account of the ARNs of its service that it holds, if they agree. */
function accountOfRelatives({ fields }: View, noun: Noun, service: string): string | undefined {
  const accounts = new Set<string>();
  for (const field of fields) {
    const arn = parseArn(field.value);
    const place = arn && !isReference(field, noun) ? placeOf(arn) : undefined;
    if (place?.account && place.service === service) accounts.add(place.account);
  }
  return accounts.size === 1 ? [...accounts][0] : undefined;
}

/** The ARN of the object's own resource, as opposed to those that it uses. */
function ownArn(view: View, noun: Noun, service: string): Arn | undefined {
  const arns = view.observed.filter((field) => field.suffix === 'arn' && isSubject(field, noun));
  // Terraform joins an id from a parent's ARN and more with one of these.
  const ids = view.ids.filter((id) => !/[,|]/.test(id));
  for (const text of [...valuesOf(arns.filter(({ name }) => name === 'arn')), ...ids, ...valuesOf(arns)]) {
    const arn = parseArn(text);
    if (arn && serviceName(arn.service) === service) return arn;
  }
  return undefined;
}

/** The keys of an AWS resource, by its ARN, its ids and the names of its fields. */
function keysOfResource(view: View, noun: Noun, arn: Arn | undefined, place: Place): ScopedKey[] {
  const ids = view.ids.filter((id) => !MADE_UP_ID.test(id) && !isAwsAccount(id) && !isAwsRegion(id));
  const fields = view.fields.filter((field) => !isReference(field, noun));
  const nested = view.observed.filter(({ depth, words }) => depth > 0 && words.length > 0);
  const subjects = nested
    .concat(fields)
    .filter((field) => field.name !== 'id' && isSubject(field, noun) && isIdentifier(field, noun));
  const generated = [...ids, ...valuesOf(subjects.filter(({ suffix }) => suffix === 'id'))].filter(isGeneratedId);
  const certain = [...(arn ? keysOfArn(arn, place) : []), ...keysOf(generated, place)];
  if (arn && typedNames(arn).length > 0) return certain;
  const clues = { noun, place, arn, ids, fields, subjects };
  return [...certain, ...(keysByType(clues, view.externalName) ?? keysByParts(clues))];
}

/** The keys of the most specific listed type that the fields name, if they name any. */
function keysByType({ noun, place, ids, fields, subjects }: Clues, externalName?: string): ScopedKey[] | undefined {
  const isNamed = externalName === undefined || fields.some(({ name }) => name === 'name');
  const named = isNamed ? fields : [...fields, { value: externalName, depth: 0, ...labelOf('name') }];
  const typed = typedKeys(named, noun, place);
  if (typed.length === 0) return undefined;
  const most = Math.max(...typed.map(({ parts }) => parts));
  const keys = typed.filter(({ parts }) => parts === most).flatMap((found) => found.keys);
  if (most === 0) return keys;
  // The type may be only its parent, as a user is of an access key. An id that contains no field is then its own.
  const own = [
    ...ids.slice(0, 1).filter((id) => !fields.some(({ name, value }) => name !== 'id' && id.includes(value))),
    ...valuesOf(subjects.filter(({ suffix }) => suffix === 'id')),
  ];
  const isNew = (id: string): boolean => !keys.some(({ key }) => key.toLowerCase().endsWith(id.toLowerCase()));
  return [...keys, ...keysOf(own.filter(isNew), place)];
}

const delimit = (text: string): string => `/${text.replace(/[:,|#]/g, '/')}/`;

/** Whether the field is one of the parts that an id was joined from. A long id may be joined with no delimiter. */
const isPartOf = (wholes: readonly string[], { value, suffix }: Field): boolean =>
  wholes.some(
    (whole) =>
      whole.includes(value) && ((suffix === 'id' && value.length > 5) || delimit(whole).includes(delimit(value))),
  );

/** Whether the field could name a resource other than the object's own. */
const isOfAnother = (field: Field, noun: Noun, own: readonly Field[]): boolean =>
  field.name !== 'id' &&
  !isSubject(field, noun) &&
  !isAwsAccount(field.value) &&
  !isAwsRegion(field.value) &&
  !own.some(({ value }) => value === field.value);

/** Terraform joins an id from the fields that calls address the resource by: its parents, and its own name if any. */
function keysByParts({ noun, place, arn, ids, fields, subjects }: Clues): ScopedKey[] {
  const wholes = [...ids, ...(arn ? [arn.resource] : [])];
  // A name that is in no id is only a label, and two resources may share it.
  const own = subjects.filter(
    (field) => field.suffix === 'id' || field.suffix === 'arn' || wholes.length === 0 || isPartOf(wholes, field),
  );
  const parents = fields.filter((field) => isPartOf(wholes, field) && isOfAnother(field, noun, own));
  const plainIds = ids.filter((id) => !parents.some(({ value }) => id.includes(value)));
  const names = [...valuesOf(own), ...plainIds];

  if (parents.length === 0) {
    const isDependent = arn === undefined && DEPENDENT_KIND.test(noun.text);
    const holders = isDependent
      ? fields.filter((field) => isOfAnother(field, noun, own) && isIdentifier(field, noun))
      : [];
    return keysOf([...names, ...valuesOf(holders)], place);
  }
  // An id made of nothing but parents is that of a setting, which calls address by those parents alone.
  const isSetting = plainIds.length === 0 && !own.some((field) => isPartOf(wholes, field));
  if (isSetting) return keysOf([...names, ...valuesOf(parents)], place);
  // An external name need not be in any field. It is then the name that the id has after its parents.
  const isLastPart = (name: string): boolean =>
    ids[0] !== name && ids[0]?.endsWith(name) === true && !own.some(({ value }) => value === name);
  // A name that users choose is unique only within its parent: every user pool may have a group called admins.
  const needsParent = (name: string): boolean =>
    parents.some(({ suffix }) => suffix !== undefined) &&
    (own.some(({ value, suffix }) => value === name && suffix === 'name') || isLastPart(name));
  return names.flatMap((name) => {
    if (isGeneratedId(name) || parseArn(name)) return keysOfValue(name, place);
    const nested = parents.map(({ value }) => awsKey(`${partOf(value)}/${name}`, place));
    return needsParent(name) ? nested : [...nested, awsKey(name, place)];
  });
}
