/**
 * Decides which objects kubenudge nudges in place of their polls, which is called standing in. An object that polls
 * every 12 hours relies on events. While they may not reach it, a round nudges it every `polls.standInEvery`, and
 * `functions/discover/plan.ts` decides when.
 *
 * An object polls slowly either by our annotation, a long poll, or because its whole provider was started with a long
 * `--poll`, a long flag. A flag also slows the objects that are not covered. No I/O: the time is a parameter.
 */
import { scopeIdsOf } from '../clouds/index.ts';
import { type Profile, profileFor } from '../controllers/profiles.ts';
import { pauseOver } from '../delivery/pauses.ts';
import { keyFilter, type Selection, type SweptTarget } from '../feeds/sweep.ts';
import type { ScopedKey } from '../model/key.ts';
import type { ProviderFacts } from '../model/providers.ts';
import { kindId } from '../model/target.ts';
import { parseGoDuration } from '../providers/durations.ts';
import { createProviderFinder, type Provider } from '../providers/find.ts';
import { isLongFlag, LONGEST_SHORT_POLL } from '../providers/long-flags.ts';
import type { Entry } from '../table/inventory.ts';
import type { Review } from '../table/polls.ts';
import type { Round, SweepFilter } from '../table/sweeps.ts';
import type { KindSync } from '../table/syncs.ts';
import { coverOfEntry, lacksOnlyItsFeed, type PollSituation } from './desired.ts';
import { canBeNudged, hasOrGetsLongPoll, longPollOf } from './entries.ts';

export interface KindWithProvider {
  readonly sync: KindSync;
  readonly profile: Profile;
  readonly provider: Provider;
}

export function createKindLookup(
  { config }: Pick<PollSituation, 'config'>,
  facts: ProviderFacts | undefined,
): (sync: KindSync) => KindWithProvider {
  const providerOf = createProviderFinder(config, facts ?? { providers: [] });
  return (sync) => {
    const profile = profileFor(config, { ...sync.kind, spec: { forProvider: {} } });
    return { sync, profile, provider: providerOf(sync.kind, profile) };
  };
}

/** The interval that someone else gave the object, if its provider goes by it. */
const usersPollOf = ({ sync }: KindWithProvider, entry: Entry): number | undefined =>
  sync.honoursPoll && longPollOf(entry) === undefined ? parseGoDuration(entry.poll ?? '') : undefined;

export const isUnderLongFlag = (kind: KindWithProvider, entry: Entry): boolean =>
  isLongFlag(kind.provider.poll, kind.profile) && usersPollOf(kind, entry) === undefined;

/** A provider's interval that had to be assumed proves nothing, unless kubenudge has decided on this object's poll. */
function isKnownToPollSoon(kind: KindWithProvider, entry: Entry): boolean {
  const { poll, doubt } = kind.provider;
  const known = usersPollOf(kind, entry) ?? (doubt === undefined || entry.decided ? poll : undefined);
  return known !== undefined && known <= LONGEST_SHORT_POLL;
}

/** Whether a long flag slows the object although it would not be covered with every feed live. */
export function lacksCoverUnderFlag(situation: PollSituation, kind: KindWithProvider, entry: Entry): boolean {
  if (!isUnderLongFlag(kind, entry) || !canBeNudged(entry)) return false;
  return !coverOfEntry(situation, kind.sync, entry).covered && !lacksOnlyItsFeed(situation, kind.sync, entry);
}

/**
 * The targets of one round in one cluster:
 * - those with a long poll of ours, or under a long flag, whose feed is among `out`;
 * - those under a long flag that are not covered;
 * - in an hourly round, all others in a feed that has a gap, unless they are known to poll soon by themselves.
 */
export function roundSelection(
  situation: PollSituation,
  { facts, reviews }: { facts?: ProviderFacts; reviews: readonly Review[] },
  out: SweepFilter,
  { hourly }: Round,
): Selection {
  const { control, region, now } = situation;
  const kindOf = createKindLookup(situation, facts);
  const isOut = keyFilter(out, region);
  const isInGap = keyFilter(hourly ?? { feeds: [] }, region);
  // A kind is skipped if its last review names none of the feeds that are out. Otherwise one feed that stays out would
  // have the whole inventory read in every round.
  const outIds = new Set(out.feeds?.flatMap(scopeIdsOf));
  const isUnconcerned = ({ basis, unfinished, feeds }: Review): boolean =>
    out.feeds !== undefined && basis !== '' && !unfinished && !feeds.some((id) => outIds.has(id));
  const unconcerned = new Set(reviews.filter(isUnconcerned).map((review) => review.kindId));
  const unlessPaused = (swept: SweptTarget): SweptTarget[] =>
    pauseOver(control, { target: swept.target, account: swept.key?.account }, now) ? [] : [swept];

  function pick(kind: KindWithProvider, entry: Entry): SweptTarget[] {
    const { target, keys } = entry;
    if (entry.frozen === 'paused') return [];
    if (lacksCoverUnderFlag(situation, kind, entry)) return unlessPaused({ target, key: keys[0] });
    let key: ScopedKey | undefined;
    if (hasOrGetsLongPoll(entry) || isUnderLongFlag(kind, entry)) key = keys.find(isOut);
    else if (!isKnownToPollSoon(kind, entry)) key = keys.find(isInGap);
    return key ? unlessPaused({ target, key }) : [];
  }

  return {
    ofKind(sync) {
      const kind = kindOf(sync);
      const mayHaveLongPolls =
        sync.honoursPoll !== false && out.feeds?.length !== 0 && !unconcerned.has(kindId(sync.kind));
      const isWorthReading = hourly || mayHaveLongPolls || isLongFlag(kind.provider.poll, kind.profile);
      return isWorthReading ? (entry) => pick(kind, entry) : undefined;
    },
    ofRoute: hourly && ((route) => (isInGap(route) ? unlessPaused({ target: route.target, key: route }) : [])),
  };
}
