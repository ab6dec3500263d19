import type { Config } from '../config/schema.ts';
import type { Caller } from '../model/caller.ts';
import { type Feed, feedId } from '../model/feed.ts';
import { cloudNameOf, type Scope, type ScopedKey } from '../model/key.ts';
import { aws } from './aws/index.ts';
import { azure } from './azure/index.ts';
import type { Cloud, ServiceTraits } from './cloud.ts';
import { dnsName } from './dns.ts';
import { google } from './google/index.ts';

export const CLOUDS: readonly Cloud[] = [aws, azure, google];

/** The cloud that the stack itself runs in. Its events come through EventBridge, with a feed for each region. */
export const HOME: Cloud = aws;

const BY_NAME = new Map(CLOUDS.map((cloud) => [cloud.name, cloud]));

/** The answer of the first cloud that has one. */
export function askClouds<Answer>(ask: (cloud: Cloud) => Answer | undefined): Answer | undefined {
  for (const cloud of CLOUDS) {
    const answer = ask(cloud);
    if (answer !== undefined) return answer;
  }
  return undefined;
}

/** What delivery has to know of a service, by the name that `serviceOf` gives. */
export const traitsOf = (service: string): ServiceTraits => cloudOfService(service).traitsOf(service) ?? {};

export const cloudOfKey = (key: string): Cloud | undefined => BY_NAME.get(cloudNameOf(key));

/** A service's name starts with its cloud's, as in `google-compute`. Those of the home cloud have no such prefix. */
export const cloudOfService = (service: string): Cloud => BY_NAME.get(service.replace(/-.*/s, '')) ?? HOME;

export const cloudOfFeed = ({ region }: Feed): Cloud => CLOUDS.find(({ feeds }) => feeds.label === region) ?? HOME;

/** Only for an account that someone typed. A key, a service and a feed each say which cloud they are of. */
export const cloudOfAccount = (id: string): Cloud | undefined => CLOUDS.find(({ account }) => account.pattern.test(id));

/** Whether a name that someone typed is that of a service. */
export const isServiceCalled = (typed: string, service: string): boolean =>
  (cloudOfService(service).serviceNamed?.(typed) ?? typed.trim().toLowerCase()) === service;

/** How long the work of a change may go on after its event, if no event reports its end. */
export const durationOf = (action: string): number | undefined => askClouds((cloud) => cloud.durationOf?.(action));

/**
 * The account and region whose feed reports changes to a route's key. One that is unknown is left out. The stack's
 * region tells the partition, which decides where a global service reports.
 */
export const feedOf = (key: ScopedKey, stackRegion?: string): Scope =>
  cloudOfKey(key.key)?.feeds.of(key, stackRegion) ?? {};

/** Whether a feed sends a regular signal. For any other, each event counts as one. */
export const hasHeartbeat = (feed: Feed): boolean => cloudOfFeed(feed).feeds.canaries !== undefined;

/** The ids under which routes that may depend on a feed are counted: its own, and those with `*` for a part. */
export function scopeIdsOf(feed: Feed): string[] {
  const regions = cloudOfFeed(feed) === HOME ? [feed.region, undefined] : [feed.region];
  return regions.flatMap((region) => [feedId({ account: feed.account, region }), feedId({ region })]);
}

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
  return (
    name.endsWith(`/${wanted}`) || (cloudOfKey(key)?.hasNameInside?.(key) === true && name.includes(`/${wanted}/`, 1))
  );
}

/** The services whose changes history may lack. Only one cloud has a history. */
export const servicesWithNotices = (config: Config): readonly string[] | 'any' =>
  askClouds((cloud) => cloud.servicesWithNotices?.(config)) ?? [];
