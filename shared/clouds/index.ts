import type { Caller } from '../model/caller.ts';
import type { Scope, ScopedKey } from '../model/key.ts';
import { dnsName } from './aws/dns.ts';
import { aws } from './aws/index.ts';
import { azure } from './azure/index.ts';
import type { Cloud, ServiceTraits } from './cloud.ts';

export const CLOUDS: readonly Cloud[] = [aws, azure];

/** The answer of the first cloud that has one. */
export function askClouds<Answer>(ask: (cloud: Cloud) => Answer | undefined): Answer | undefined {
  for (const cloud of CLOUDS) {
    const answer = ask(cloud);
    if (answer !== undefined) return answer;
  }
  return undefined;
}

/** What delivery has to know of a service, by the name that `serviceOf` gives. */
export const traitsOf = (service: string): ServiceTraits => askClouds((cloud) => cloud.traitsOf(service)) ?? {};

/**
 * The account and region whose feed reports changes to a route's key. One that is unknown is left out. The stack's
 * region tells the partition, which decides where a global service reports.
 */
export const feedOf = (key: ScopedKey, stackRegion = 'us-east-1'): Scope =>
  CLOUDS.find(({ name }) => key.key.startsWith(`${name}:`))?.feedOf(key, stackRegion) ?? {};

/** A caller as people would say it: the person if one is known, and otherwise the role, user or service. */
export const nameOfCaller = (caller: Caller): string =>
  caller.sourceIdentity ??
  askClouds((cloud) => cloud.nameOfCaller?.(caller)) ??
  caller.principal ??
  (caller.via === 'service' ? 'a service' : 'unknown');

/** The service that the kinds of an API group belong to, if it is a group of a known cloud. */
export const serviceOfGroup = (group: string): string | undefined => askClouds((cloud) => cloud.serviceOfGroup(group));

/** The keys of a text that says by itself what it names: a key, an ARN, a queue URL or an ARM id. */
export const keysOfReference = (text: string, around?: Scope): ScopedKey[] | undefined =>
  askClouds((cloud) => cloud.keysOfReference(text, around));

/** The keys that a resource may have, given as people have it. A bare name has none: `keyHasName` searches for it. */
export const keysForName = (typed: string): ScopedKey[] => CLOUDS.flatMap((cloud) => cloud.keysForName(typed.trim()));

/** Whether a stored key is of a resource called `text`, whatever its case and however a DNS name is spelled. */
export function keyHasName(key: string, text: string): boolean {
  const wanted = dnsName(text.trim()).replace(/^\//, '');
  if (wanted === '') return false;
  const name = `/${key.replace(/^\w+:(\w+:)?/, '').toLowerCase()}`;
  // A record's name is followed by its type, and any other resource's name comes last.
  return name.endsWith(`/${wanted}`) || (key.startsWith('aws:route53:') && name.includes(`/${wanted}/`, 1));
}
