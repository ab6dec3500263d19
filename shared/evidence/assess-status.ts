/** Gathers what is known of a change in an object's status, and has it judged. */
import { partition } from 'es-toolkit';
import { feedOf } from '../clouds/index.ts';
import { coverOf } from '../coverage/cover.ts';
import { mayYetExplain } from '../feeds/history.ts';
import type { FeedAccess, FeedStatus } from '../feeds/state.ts';
import { LIMITS } from '../limits.ts';
import { feedId } from '../model/feed.ts';
import type { Control } from '../table/control.ts';
import { readEntries } from '../table/inventory.ts';
import type { StatusEntry, Verdict } from '../table/journal.ts';
import { recentCauses } from '../table/schedules.ts';
import { hasForgotten } from './judge.ts';
import { explainStatus } from './judge-status.ts';

export interface StatusContext extends FeedAccess {
  readonly region: string;
  readonly control: Control;
  readonly feeds: ReadonlyMap<string, FeedStatus>;
}

/** A change counts as unannounced only if its event should have come, and has had its time to. */
export async function judgeStatus(
  context: StatusContext,
  { target, status: change }: StatusEntry,
): Promise<Verdict | 'not-yet' | 'cannot-know'> {
  const { table, clock, config, control, feeds, region } = context;
  const { explainsFor } = config.timing;
  const [[entry], causes] = await Promise.all([
    readEntries(table, [target]),
    // Causes are stored under the target's name, so they include the events that came by a manual route.
    recentCauses(table, target),
  ]);
  if (!entry || entry.target.uid !== target.uid) return { by: 'deletion' };
  const [[ownWrite], events] = partition(causes, ({ outcome }) => outcome === 'own-write');
  const hasControllerRole = (control.clusters.get(target.cluster)?.controllerRoles.length ?? 0) > 0;
  const by = explainStatus(change, { entry, events, ownWrite, hasControllerRole }, config.timing);
  if (by) return { by };

  // A change from before the feed was live says nothing of what its events miss.
  const cover = coverOf({ keys: entry.keys, ownCover: entry.ownCover, finding: undefined }, context);
  if (!cover.covered || cover.liveSince > change.from - explainsFor) return 'cannot-know';
  const eventsCutShort = events.length >= LIMITS.causesPerTarget;
  if (hasForgotten({ changedAt: change.from - explainsFor }, { events, eventsCutShort })) return 'cannot-know';

  const itsFeeds = entry.keys.map((key) => feeds.get(feedId(feedOf(key, region))));
  if (itsFeeds.some((feed) => mayYetExplain(feed, change.until, clock.now(), config.timing))) return 'not-yet';

  // A feed that has stopped is still `live` for a while, so one that has not been heard since gets twice the time.
  const wasHeardSince = itsFeeds.every((feed) => (feed?.heardAt ?? 0) > change.until);
  return clock.now() < change.until + explainsFor * (wasHeardSince ? 1 : 2) ? 'not-yet' : {};
}
