/**
 * The one definition of covered: every change that the poll of an object's controller would find also reaches it as an
 * event. That takes three things: nothing about the object itself stands in the way (`ownCoverOf`), the settings let
 * its events in, and the stack hears its feeds.
 */
import { uniqBy } from 'es-toolkit';
import { cloudOfService, feedOf } from '../clouds/index.ts';
import type { Config } from '../config/schema.ts';
import { KNOWN_GAPS } from '../matching/gaps.ts';
import { type FeedState, feedId } from '../model/feed.ts';
import { type ScopedKey, serviceOf } from '../model/key.ts';
import { COVERED } from './object.ts';

/** What is known of one object. */
export interface CoverFacts {
  readonly keys: readonly ScopedKey[];
  /** What `ownCoverOf` said. A stored item may lack this, and its object then counts as `not-assessed`. */
  readonly ownCover: string | undefined;
  /** The name of its known gap, if it has one. */
  readonly gap?: string;
  /** What `findingOf` said: why it has lately been seen to need its poll. */
  readonly finding: string | undefined;
}

export interface StackState {
  readonly config: Config;
  /** The stack's region, which decides where a global service reports. */
  readonly region: string;
  /** As `readFeeds` gives them. */
  readonly feeds: ReadonlyMap<string, { readonly state: FeedState; readonly liveSince?: number }>;
}

export interface Uncovered {
  readonly covered: false;
  /** A name to count by. `meaningOf` spells it out. */
  readonly reason: string;
  /** The service or feed at fault, or a clause that says which gap it is, if the reason has one. */
  readonly about?: string;
}

/** `liveSince` is the time since which none of the object's feeds has had a gap. */
export type Cover = { readonly covered: true; readonly liveSince: number } | Uncovered;

const uncovered = (reason: string, about?: string): Uncovered => ({ covered: false, reason, about });

/** A reason that `ownCoverOf` gave, and for a known gap, what the gap is. */
export const ownReason = (reason: string, gap = ''): Pick<Uncovered, 'reason' | 'about'> => ({
  reason,
  about: reason === 'known-gap' ? KNOWN_GAPS[gap]?.reason : undefined,
});

/** What the settings lack for the events of these keys to arrive. This much can be told without a stack. */
export function missingSettings(config: Config, keys: readonly ScopedKey[]): Uncovered[] {
  const lacks = [...new Set(keys.map(({ key }) => serviceOf(key)))].flatMap((service) => {
    const lack = cloudOfService(service).feeds.lackOf(config, service);
    return lack ? uncovered(lack.reason, lack.about) : [];
  });
  // All the services of a cloud may lack the same function.
  return uniqBy(lacks, ({ reason, about }) => `${reason} ${about}`);
}

export function coverOf({ keys, ownCover, gap, finding }: CoverFacts, stack: StackState): Cover {
  if (ownCover !== COVERED) return { covered: false, ...ownReason(ownCover ?? 'not-assessed', gap) };
  // An entry loses keys while its routes are being changed.
  if (keys.length === 0) return uncovered('not-assessed');
  const [missing] = missingSettings(stack.config, keys);
  if (missing) return missing;

  let liveSince = 0;
  for (const key of keys) {
    // A global service's key leads to the feed of its home region, so that one has to be forwarded too.
    const id = feedId(feedOf(key, stack.region));
    const { state = 'unheard', liveSince: since } = stack.feeds.get(id) ?? {};
    if (state !== 'live') return uncovered(`feed-${state}`, id);
    if (since === undefined) return uncovered('hub-silent');
    liveSince = Math.max(liveSince, since);
  }
  return finding ? uncovered(finding) : { covered: true, liveSince };
}
