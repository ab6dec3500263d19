import type { Caller } from './caller.ts';
import type { CanaryPath, Feed, FeedPart } from './feed.ts';
import type { ScopedKey } from './key.ts';

/** A sign that a feed works. */
export interface SignOfLife extends Feed {
  /** When it was sent, by the cloud's clock, in epoch milliseconds. */
  readonly time?: number;
}

/** What an event says about its feed, whatever becomes of the event itself. */
export interface FeedHints {
  /** The `feedId` of the feed that it came through. Only a change and an unnamed write have it. */
  readonly feed?: string;
  /** Set if the event's feed has no heartbeat. Any event then counts as one. */
  readonly signOfLife?: SignOfLife;
  /** The feed and service of a write whose parameters were too large to report. It may have changed anything there. */
  readonly oversized?: FeedPart;
  /** It is a write that the feed's history keeps too, so it can be recovered if it is lost. */
  readonly inHistory?: true;
}

/** An event that reports a change to the resources in `keys`. It holds identifiers only. */
export interface Change extends FeedHints, Readonly<Caller> {
  readonly type: 'change';
  /** The same for every delivery of the event, and different for every other event. */
  readonly id: string;
  /** Such as `ec2:StopInstances`. */
  readonly action: string;
  /** When the change happened by the cloud's clock, in epoch milliseconds. */
  readonly time?: number;
  readonly account?: string;
  /** Never empty. */
  readonly keys: readonly ScopedKey[];
  /** A warning that cannot wait out a gap: spot interruption, rebalance, lifecycle action. */
  readonly urgent: boolean;
  /** Set if the expression of an event rule failed on this event, so that some keys may be missing. */
  readonly ruleFailed?: true;
  /** Its event had not come, and it was found in history. */
  readonly recovered?: true;
}

/** An event that calls for no lookup. `reason` is a short name such as `read-only`, the same in logs and in `match`. */
export interface Dismissal extends FeedHints {
  readonly type: 'ignored' | 'excluded' | 'unnamed' | 'invalid';
  readonly id?: string;
  readonly action?: string;
  readonly reason: string;
}

/** What a subscribed account and region sends every five minutes, to show that its events get through. */
export interface Heartbeat extends SignOfLife {
  readonly type: 'heartbeat';
  readonly id: string;
  /**
   * It is a canary: a harmless call that came through the cloud's log of calls and a rule, as a change does. A plain
   * heartbeat bypasses both.
   */
  readonly canary?: boolean;
  readonly path?: CanaryPath;
}

/** What an event turns out to be, once it has been read. */
export type Reading = Change | Dismissal | Heartbeat;

/** An event with an absurd year counts as one that has no time. */
export const isPlausibleTime = (time = Number.NaN): boolean => time >= 0 && time < Date.UTC(3000, 0);
