import type { JSONObject } from '@jmespath-community/jmespath';
import type { Budget } from '../config/delivery.ts';
import type { KindRule } from '../config/matching.ts';
import type { Config } from '../config/schema.ts';
import type { Caller } from '../model/caller.ts';
import type { Dismissal, FeedHints, Heartbeat } from '../model/event.ts';
import type { Feed, FeedState } from '../model/feed.ts';
import type { Scope, ScopedKey } from '../model/key.ts';
import type { KubeObject } from '../model/target.ts';
import type { CloudSettings } from './settings.ts';
import type { View } from './view.ts';

/** All that the rest of kubenudge asks of a cloud. A method gives nothing for input that is not its cloud's. */
export interface Cloud extends CloudSettings, Names {
  /** Rules for the kinds whose keys `resourceOf` does not find. Every rule that fits a kind applies. */
  readonly kindRules: readonly KindRule[];
  /** The other data that decides an object's keys. When it changes, discovery lists every object again. */
  readonly keyData: unknown;
  readonly feeds: Feeds;
  /** Absent if its ProviderConfigs show no account. */
  readonly providerConfigs?: ProviderConfigs;
  /** Only the home cloud is asked, since the `service` of a kind rule is one of its services. */
  readonly bareNames?: BareNames;

  /** Makes the reader of its events. Users' event rules may name the resources of any cloud, hence `names`. */
  createReader(config: Config, names: Names): (event: JSONObject) => Finding | undefined;
  /** The service that the kinds of an API group belong to, as `serviceOf` spells it. */
  serviceOfGroup(group: string): string | undefined;
  /** The resource that an object stands for. `configured` is the account of its ProviderConfig, if that is known. */
  resourceOf(view: View, configured: string | undefined): Resource | undefined;
  /** A short name for one of its callers, if the principal itself is not one. */
  nameOfCaller?(caller: Caller): string | undefined;
  traitsOf(service: string): ServiceTraits | undefined;
  /** The name that `serviceOf` gives to a service, where people have other spellings for it. */
  serviceNamed?(typed: string): string;
  /** Whether a principal is the configured one, where a plain glob does not show it. */
  isPrincipal?(configured: string, principal: string): boolean;
  /** How long the work of an action may go on after its event, if no event reports its end. */
  durationOf?(action: string): number | undefined;
  /** The services that report some changes only by events of their own, which history lacks. `any` if that is unknown. */
  servicesWithNotices?(config: Config): readonly string[] | 'any';
  /** Whether the resource's name is in the middle of this key. A DNS record's key, for example, ends in its type. */
  hasNameInside?(key: string): boolean;
}

/** What the commands in a fix have to know of the stack. None of these values needs quoting in a shell. */
export interface Hub {
  readonly stage: string;
  readonly region: string;
  readonly account: string;
}

/** Whether this is the feed that the stack itself subscribes. The hub's account with no region stands for that feed. */
export const isHubsOwn = ({ account, region }: Scope, hub: Hub): boolean =>
  account === hub.account && (region ?? hub.region) === hub.region;

/** The command that prints a template for this hub, between backticks. */
export const templateCommand = ({ stage, region }: Hub, ...flags: string[]): string =>
  `\`kubenudge subscriptions template --stage ${stage} --region ${region} ${flags.join(' ')}\``;

/** How a cloud's events reach the hub, and what shows that they do. */
export interface Feeds {
  /**
   * Where one feed carries a whole account, this word stands in place of its region, as `global` does for Azure. A
   * stored feed's cloud is told by it, so it must differ from every other cloud's label and from every AWS region.
   */
  readonly label?: string;
  /** Whether a text has the form of a region. Only a cloud with a feed for each region has this. */
  isRegion?(text: string): boolean;
  /** Where changes to one of its keys are reported, as far as the key shows that. */
  of(key: ScopedKey, stackRegion?: string): Scope;
  /** The one region in which a global service reports all its changes. Undefined for a regional service. */
  regionOfGlobal?(service: string, stackRegion: string): string | undefined;
  /** What the settings lack for a service's events to arrive. `reason` is one of `lacks`. */
  lackOf(config: Config, service: string): { readonly reason: string; readonly about?: string } | undefined;
  /** For each such reason, a clause that spells it out, and the thing to set up. */
  readonly lacks: Readonly<Record<string, { readonly meaning: string; need(about?: string): string }>>;
  /** What to do about a feed that has never been heard. */
  fixUnheard(hub: Hub, feed: Scope): string;
  /** What to do about a feed that was heard and has stopped. */
  readonly fixSilent: string;
  /** Absent if its feeds send no regular signal. Each event then counts as a sign of life, and as proof. */
  readonly canaries?: Canaries;
  /** Absent if it keeps no history that the hub reads. `connectHistory` gives the way to read it. */
  readonly history?: { fixNoRole(hub: Hub, feed: Feed): string };
}

/** A canary is a harmless write that is made on a schedule, and so tests the whole way from the cloud to the hub. */
export interface Canaries {
  /** Set if its feeds send no heartbeat besides, so that a canary counts as one too. */
  readonly areHeartbeats?: true;
  /** A canary carries a digest of its sender's rules. These are the digests of rules that pass all that the stack needs. */
  sufficientDigests(stack: string, config: Config): string[];
  /** What to do about a feed that is heard, and whose canaries are missing or prove nothing. */
  fixFor(
    feed: Feed & { readonly state: FeedState; readonly canaryAt?: number; readonly rulesDiffer?: true },
    hub: Hub,
  ): string;
}

/** What the ProviderConfigs of a cloud's Crossplane providers show without any credential. */
export interface ProviderConfigs {
  /** Their API groups. That of a managed object ends with one of these. */
  readonly groups: readonly string[];
  accountOf(config: KubeObject): string | undefined;
  /** The words between a ProviderConfig and its account in a message: "ProviderConfig prod assumes a role in 1111…". */
  readonly verb: string;
  /** The principal that the provider makes its calls as. It ends up in a command, so it has to be well formed. */
  principalOf(config: KubeObject): string | undefined;
}

/** For the names in kind rules that mean something only within a service, an account and a region. */
export interface BareNames {
  /** The account and region that an object's fields state, even if it is of no known cloud. */
  scopeOf(view: View, configured: string | undefined): Scope;
  /** The keys of a template with `values` in its placeholders. */
  keysOf(template: string, values: readonly string[], place: Scope & { readonly service: string }): ScopedKey[];
}

/** Turns the texts that people and events have for resources into keys. */
export interface Names {
  /** The keys of a text that says by itself what it names, such as a key, an ARN or an ARM id. */
  keysOfReference(text: string, around?: Scope): ScopedKey[] | undefined;
  /** The keys that a resource may have, given as people type it: a reference, or an id that the cloud generated. */
  keysForName(text: string): ScopedKey[];
}

/** An object's cloud resource. */
export interface Resource extends Scope {
  /** The service that a bare name in a kind rule belongs to, if the cloud has bare names. */
  readonly service?: string;
  /** Its keys by the generic rules. They are worked out on demand, since a kind rule may replace them. */
  keys(): ScopedKey[];
  /** The keys of the side effects that reach it, such as that of its parent's deletion. `own` are its other keys. */
  sideEffects(own: readonly ScopedKey[]): ScopedKey[];
  /** Gives one of the object's keys the scope that it is stored with, where that differs from an event's. */
  readonly narrow?: (key: ScopedKey) => ScopedKey;
}

/** What delivery has to know of a service. */
export interface ServiceTraits {
  /** Its budget, where the default would use up too much of its rate limit. */
  readonly budget?: Budget;
  /** Whether it may answer a read with what was true before the last write. */
  readonly readsLag?: boolean;
}

/** What a cloud's reader makes of an event, before the filters and bounds that all clouds share. */
export interface Finding extends FeedHints, Readonly<Caller> {
  readonly id?: string;
  readonly action?: string;
  readonly time?: string;
  readonly account?: string;
  readonly region?: string;
  readonly meaning: Meaning;
}

/** Whether an event is a change, a heartbeat, or neither and why. */
export type Meaning =
  | {
      readonly type: 'change';
      readonly keys: readonly ScopedKey[];
      readonly urgent?: boolean;
      readonly ruleFailed?: boolean;
    }
  | Pick<Dismissal, 'type' | 'reason'>
  | Omit<Heartbeat, 'id'>;

export const ignored = (reason: string): Meaning => ({ type: 'ignored', reason });

export const invalid = (reason: string): Meaning => ({ type: 'invalid', reason });

/** A change, or a write that names no resource if there are no keys. */
export function changed(
  { keys, urgent, ruleFailed }: Omit<Extract<Meaning, { type: 'change' }>, 'type'>,
  whyUnnamed = ruleFailed ? 'rule-failed' : 'no-identifier',
): Meaning {
  return keys.length > 0 ? { type: 'change', keys, urgent, ruleFailed } : { type: 'unnamed', reason: whyUnnamed };
}
