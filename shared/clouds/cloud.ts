import type { JSONObject } from '@jmespath-community/jmespath';
import type { Budget } from '../config/delivery.ts';
import type { KindRule } from '../config/matching.ts';
import type { Config } from '../config/schema.ts';
import type { Caller } from '../model/caller.ts';
import type { Dismissal, FeedHints, Heartbeat } from '../model/event.ts';
import type { Scope, ScopedKey } from '../model/key.ts';
import type { View } from './view.ts';

/** All that the rest of kubenudge asks of a cloud. A method gives nothing for input that is not its cloud's. */
export interface Cloud extends Names {
  /** What its keys start with. */
  readonly name: string;
  /** Rules for the kinds whose keys `resourceOf` does not find. Every rule that fits a kind applies. */
  readonly kindRules: readonly KindRule[];
  /** The other data that decides an object's keys. When it changes, discovery lists every object again. */
  readonly keyData: unknown;

  /** Makes the reader of its events. Users' event rules may name the resources of any cloud, hence `names`. */
  createReader(config: Config, names: Names): (event: JSONObject) => Finding | undefined;
  /** The service that the kinds of an API group belong to, as `serviceOf` spells it. */
  serviceOfGroup(group: string): string | undefined;
  /** The resource that an object stands for. `configured` is the account of its ProviderConfig, if that is known. */
  resourceOf(view: View, configured: string | undefined): Resource | undefined;
  /** A short name for one of its callers, if the principal itself is not one. */
  nameOfCaller?(caller: Caller): string | undefined;
  traitsOf(service: string): ServiceTraits | undefined;
  /** Where changes to one of its keys are reported, as far as the key shows that. */
  feedOf(key: ScopedKey, stackRegion: string): Scope;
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
