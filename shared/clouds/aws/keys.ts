import { bounded, type Scope, type ScopedKey, scoped } from '../../model/key.ts';
import { type Field, LONGEST_IDENTIFIER, labelOf, type Noun } from '../fields.ts';
import { memoize } from '../memo.ts';
import { fillings, placeholdersOf, render } from '../template.ts';
import { type Arn, isAwsAccount, isAwsRegion, parseArn } from './arn.ts';
import { isSubject } from './identifiers.ts';
import { serviceFacts, serviceName } from './services/index.ts';
import type { ResourceType } from './services/service.ts';

/** Where a name was found, which is all that a bare name has to go on. */
export interface Place extends Scope {
  readonly service: string;
}

/** The key of a name within a service. Every AWS key is made here, so both sides spell and scope it alike. */
export function awsKey(name: string, { service, account, region }: Place): ScopedKey {
  const { normalise, home, regionless, shared } = serviceFacts(service);
  const normal = normalise?.(name.slice(0, LONGEST_IDENTIFIER)) ?? name;
  const key = bounded(`aws:${service}:${normal}`);
  if (shared?.test(normal)) return { key };
  return scoped(key, account, home || regionless?.test(normal) ? undefined : region);
}

/** An ARN's own service, account and region, with `around` for what it leaves out. */
export const placeOf = (arn: Arn, around: Scope = {}): Place => ({
  service: serviceName(arn.service),
  account: isAwsAccount(arn.account) ? arn.account : around.account,
  region: isAwsRegion(arn.region) ? arn.region : around.region,
});

/** `role` for `role/{roleName}`, and empty for a template that does not start with a type. */
const prefixOf = memoize((template) => /^([\w-]+)\/\{/.exec(template)?.[1] ?? '');

/** The ways in which an ARN fills a type's template. */
function fillingsFromArn({ name, arn }: ResourceType, { resource }: Arn): string[][] {
  if (arn) return arn.map((pattern) => pattern.exec(resource)?.slice(1)).filter((values) => values !== undefined);
  const prefix = prefixOf(name);
  if (prefix === '' || !resource.startsWith(prefix) || !/[/:]/.test(resource.charAt(prefix.length))) return [];
  const rest = resource.slice(prefix.length + 1);
  const count = placeholdersOf(name).length;
  const values = count === 1 ? [rest] : rest.split('/');
  return values.length === count ? [values] : [];
}

const namesAs = (type: ResourceType, arn: Arn): string[] =>
  fillingsFromArn(type, arn).map((values) => render(type.name, values));

/** The names of an ARN whose type the service's entry lists, or none. */
export function typedNames(arn: Arn): string[] {
  const type = serviceFacts(serviceName(arn.service)).types?.find((one) => fillingsFromArn(one, arn).length > 0);
  return type ? namesAs(type, arn) : [];
}

/** By default a name is what follows the ARN's type, which is also what calls and objects hold. */
function namesOfArn(arn: Arn): string[] {
  const typed = typedNames(arn);
  if (typed.length > 0) return typed;
  // An SNS ARN has no type: it starts with the topic's name.
  return [arn.service === 'sns' ? arn.resource : arn.resource.replace(/^\/?[\w-]+[/:](?=.)/, '')];
}

/** The keys of an ARN. What AWS itself owns, such as a managed policy, has none. */
export const keysOfArn = (arn: Arn, around?: Scope): ScopedKey[] =>
  arn.account === 'aws' ? [] : namesOfArn(arn).map((name) => awsKey(name, placeOf(arn, around)));

/**
 * The keys of an identifier that a service's call or object holds. Another service's ARN is filed under this service,
 * so that associating a web ACL with a load balancer wakes the association and not the load balancer.
 */
export function keysOfValue(value: string, place: Place): ScopedKey[] {
  const arn = parseArn(value);
  if (arn === undefined) return [awsKey(value, place)];
  const service = serviceName(arn.service);
  return service === place.service ? keysOfArn(arn, place) : [awsKey(`${service}/${arn.resource}`, place)];
}

/** A value as one part of a longer name: an ARN gives way to the name at its end. */
export function partOf(value: string): string {
  const arn = parseArn(value);
  if (arn === undefined) return value;
  const [name = value] = namesOfArn(arn);
  return name.slice(name.lastIndexOf('/') + 1);
}

/** The keys of a filled template. If the last value is an ARN of this service, that ARN's own keys are more exact. */
export function keysOfFilling(type: ResourceType, values: readonly string[], place: Place): ScopedKey[] {
  const arn = parseArn(values.at(-1) ?? '');
  if (arn === undefined || serviceName(arn.service) !== place.service) {
    return [awsKey(render(type.name, values.map(partOf)), place)];
  }
  const names = namesAs(type, arn);
  return names.length > 0 ? names.map((name) => awsKey(name, placeOf(arn, place))) : keysOfArn(arn, place);
}

export interface TypedKeys {
  readonly keys: ScopedKey[];
  /** How many fields went into the keys. A child's key has more than its parent's, so the highest is the most specific. */
  readonly parts: number;
}

/** The listed types of a service that a call or a kind with this noun may name. */
const typesAbout = memoize((service) =>
  memoize((noun) => (serviceFacts(service).types ?? []).filter(({ about }) => about?.test(noun) ?? true)),
);

/** The values of a type's placeholder. A bare `name` fills the one that the noun is about. */
function valuesFor(placeholder: string, fields: readonly Field[], noun: Noun): string[] {
  const label = labelOf(placeholder);
  const named = fields.filter(({ name }) => name === label.name);
  const stands = named.length === 0 && label.suffix !== undefined && label.words.length > 0 && isSubject(label, noun);
  const found = stands ? fields.filter(({ name }) => name === 'name' || name === 'identifier') : named;
  return found.map(({ value }) => value);
}

/** The keys of each listed type that the fields name. */
export function typedKeys(fields: readonly Field[], noun: Noun, place: Place): TypedKeys[] {
  return typesAbout(place.service)(noun.text)
    .map((type) => ({
      keys: fillings(type.name, (field) => valuesFor(field, fields, noun)).flatMap((values) =>
        keysOfFilling(type, values, place),
      ),
      parts: placeholdersOf(type.name).length,
    }))
    .filter(({ keys }) => keys.length > 0);
}
