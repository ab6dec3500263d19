import * as z from 'zod/mini';
import { MINUTE } from '../clock.ts';
import type { Scope } from './key.ts';

/**
 * A feed is the events of one account and region. Some clouds send all the events of an account together, and `region`
 * then holds that cloud's `feeds.label`.
 */
export const feed = z.object({ account: z.string(), region: z.string() });

/** A feed, or one service in it. */
export const feedPart = z.extend(feed, { service: z.optional(z.string()) });

export type Feed = z.infer<typeof feed>;
export type FeedPart = z.infer<typeof feedPart>;

/**
 * How often a heartbeat and each canary are sent. The default of `timing.silentAfter` allows for three to be missed.
 */
export const SIGNAL_INTERVAL = 5 * MINUTE;

/** What a canary says of the way that it came. */
export interface CanaryPath {
  /** The rule that passed it, such as `calls-2`. */
  readonly rule: string;
  /** All the rules of its sender that have a canary. */
  readonly rules: readonly string[];
  /** A digest of what those rules pass. */
  readonly digest: string;
}

export const FEED_STATES = ['live', 'unproven', 'silent', 'no-calls', 'unheard'] as const;

export type FeedState = (typeof FEED_STATES)[number];

/** A time in which events may have been lost. It has no `until` while it lasts. */
export interface Gap {
  readonly from: number;
  readonly until?: number;
}

const UNKNOWN = '*';

/** `111122223333/eu-west-1`. An account or region that is unknown is written as `*`. */
export const feedId = ({ account = UNKNOWN, region = UNKNOWN }: Scope): string => `${account}/${region}`;

export function parseFeedId(id: string): Scope {
  const [account, region] = id.split('/').map((part) => (part === UNKNOWN ? undefined : part));
  return { account, region };
}
