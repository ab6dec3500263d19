/**
 * Turns the outbox into notifications and Kubernetes Events. `route` and the journal's tally put news into the outbox,
 * so no nudge waits for any of this. Each tick takes the outbox as a whole, which makes a bulk change one notification.
 *
 * One conditional write stores the notifications and marks their news as taken, and only then are they sent. So one
 * that is sent again after a crash or a refusal has the same id. Kubernetes Events are tried only once.
 */
import { isEqual, partition, takeRightWhile, uniqBy } from 'es-toolkit';
import pMap from 'p-map';
import { groupBy } from '../../../shared/collections.ts';
import { pauseOver } from '../../../shared/delivery/pauses.ts';
import { isKindMissed, missesByKind } from '../../../shared/evidence/findings.ts';
import { tolerantReader } from '../../../shared/evidence/unreadable.ts';
import type { FeedStatus } from '../../../shared/feeds/state.ts';
import type { ClusterClient } from '../../../shared/kubernetes/client.ts';
import { recordEvents } from '../../../shared/kubernetes/events.ts';
import { LIMITS } from '../../../shared/limits.ts';
import { feedId, parseFeedId } from '../../../shared/model/feed.ts';
import type { ObjectEvent } from '../../../shared/model/notification.ts';
import { clusterKindId, kindId, type Target } from '../../../shared/model/target.ts';
import { otherVersionOf, sendObjectEvents } from '../../../shared/queues/workers.ts';
import type { Ports } from '../../../shared/runtime/ports.ts';
import { recordFailed } from '../../../shared/runtime/telemetry.ts';
import type { Cluster, Control } from '../../../shared/table/control.ts';
import { RETENTION } from '../../../shared/table/items.ts';
import {
  deleteNews,
  type News,
  type Notification,
  readNews,
  readTold,
  replaceTold,
  type StoredNews,
  type Told,
  UNSENT_FOR,
} from '../../../shared/table/outbox.ts';
import { readClusterSync, readKindSync } from '../../../shared/table/syncs.ts';
import { readUnannounced } from '../../../shared/table/unannounced.ts';
import type { Publish } from './bus.ts';
import { feedChanges, kindsUncovered, objectEventOf, outsideChanges, unannouncedChanges } from './compose.ts';

const AT_ONCE = { concurrency: 8 };

export interface NotifyContext extends Ports {
  readonly publish: Publish;
  clientOf(cluster: Cluster): ClusterClient;
}

/** It makes no call unless notifications are on or some cluster records Events. */
export async function notify(context: NotifyContext, control: Control, feeds: readonly FeedStatus[]): Promise<void> {
  const { table, clock, config } = context;
  const recording = [...control.clusters.values()].filter(({ events, shadow }) => events && !shadow);
  if (!config.notifications && recording.length === 0) return;

  const last = await readTold(table);
  const found = await takeNews(context);
  const taken = new Set(last.taken);
  const news = found.filter(({ sk }) => !taken.has(sk));
  const next = config.notifications ? await withNotifications(context, last, news, feeds) : { ...last, unsent: [] };
  if (found.length + next.unsent.length === 0 && isEqual(next, last)) return;
  // If two ticks overlap, only the one whose write succeeds goes on.
  const stored = await replaceTold(table, { ...next, taken: found.map(({ sk }) => sk) }, clock.now());
  if (!stored) return;

  const [unsent] = await Promise.all([
    context.publish(stored.unsent),
    pMap(recording, (cluster) => recordIn(context, cluster, eventsFor(context, control, cluster, news)), AT_ONCE),
    deleteNews(table, stored.taken),
  ]);
  await replaceTold(table, { ...stored, taken: [], unsent }, clock.now());
}

async function takeNews(context: Ports): Promise<StoredNews[]> {
  const news: StoredNews[] = [];
  for await (const each of readNews(tolerantReader(context), context.clock.now()))
    if (news.push(each) === LIMITS.outboxItemsPerTick) break;
  return news;
}

/**
 * The next state to store. It adds notifications of the news, and of the feeds and kinds that have changed since
 * `last`.
 */
async function withNotifications(
  context: Ports,
  last: Told,
  news: readonly News[],
  feeds: readonly FeedStatus[],
): Promise<Told> {
  const now = context.clock.now();
  const [outside, unannounced] = partition(news, ({ of }) => of === 'outside-change');

  const states = feeds.map((feed) => ({ feed: feedId(feed), state: feed.state }));
  const before = new Map(Object.entries(last.feeds).flatMap(([state, ids]) => ids.map((id) => [id, state] as const)));
  const changed = states.filter(({ feed, state }) => state !== (before.get(feed) ?? 'live'));
  const notLive = [...groupBy(states, ({ state }) => state)].filter(([state]) => state !== 'live');

  // A kind is announced at most once a week. Findings last that long, so a later loss of cover is a new one.
  const kinds = new Map(Object.entries(last.kinds).filter(([, at]) => now - at < RETENTION));
  const suspects = unannounced.flatMap(({ targets }) => targets).filter((each) => !kinds.has(clusterKindId(each)));
  const lost = await ofUncoveredKinds(context, uniqBy(suspects, clusterKindId));

  const unsent = [
    ...last.unsent,
    ...outsideChanges(outside, now),
    ...unannouncedChanges(unannounced, now),
    ...feedChanges(changed, now),
    ...kindsUncovered(lost, now),
  ];
  return {
    ...last,
    unsent: withinBounds(context, unsent),
    feeds: Object.fromEntries(notLive.map(([state, all]) => [state, all.map(({ feed }) => feed).sort()])),
    kinds: Object.fromEntries([...kinds, ...lost.map((each) => [clusterKindId(each), now] as const)]),
  };
}

async function ofUncoveredKinds({ table, clock }: Ports, targets: readonly Target[]): Promise<Target[]> {
  const lost: Target[] = [];
  for (const [cluster, some] of groupBy(targets, (target) => target.cluster)) {
    const misses = missesByKind(await readUnannounced(table, cluster, clock.now()));
    const syncs = await pMap(some, (target) => readKindSync(table, cluster, target), AT_ONCE);
    lost.push(...some.filter((each, index) => syncs[index] && isKindMissed(misses[kindId(each)], syncs[index])));
  }
  return lost;
}

function withinBounds({ clock, telemetry }: Ports, unsent: readonly Notification[]): Notification[] {
  let room: number = LIMITS.unsentNotificationBytes;
  const kept = takeRightWhile(unsent, ({ at, detail }) => {
    room -= Buffer.byteLength(detail);
    return room >= 0 && clock.now() - at < UNSENT_FOR;
  });
  if (kept.length < unsent.length)
    telemetry.log('error', 'notifications dropped', { dropped: unsent.length - kept.length });
  return kept;
}

/**
 * A paused object gets no Event, since a pause stops every write. If there are more Events than the limit allows, the
 * callers who changed least come first, so that a bulk change cannot hide a single one.
 */
function eventsFor(
  { clock, telemetry }: Ports,
  control: Control,
  { name }: Cluster,
  news: readonly News[],
): ObjectEvent[] {
  const outside = news.filter(({ of }) => of === 'outside-change');
  const eventsOf = (change: News): ObjectEvent[] => {
    const { account } = parseFeedId(change.feed ?? '*');
    return change.targets
      .filter((target) => target.cluster === name && !pauseOver(control, { target, account }, clock.now()))
      .map((target) => objectEventOf(change, target));
  };
  const all = [...groupBy(outside, ({ principal, session }) => `${principal} ${session}`).values()]
    .map((changes) => changes.flatMap(eventsOf))
    .sort((a, b) => a.length - b.length)
    .flat();
  const dropped = all.splice(LIMITS.kubernetesEventsPerTick).length;
  if (dropped > 0) telemetry.log('warn', 'Kubernetes Events dropped', { cluster: name, dropped });
  return all;
}

/** One cluster's failure holds up neither the others nor the notifications. */
async function recordIn(context: NotifyContext, cluster: Cluster, events: readonly ObjectEvent[]): Promise<void> {
  const { table, queues, telemetry } = context;
  if (events.length === 0) return;
  try {
    if (cluster.connection.type !== 'worker')
      await recordEvents(context.clientOf(cluster), events, (...line) => telemetry.log(...line));
    else if (!otherVersionOf(await readClusterSync(table, cluster.name)))
      await sendObjectEvents(queues, cluster.name, events);
  } catch (error) {
    recordFailed(telemetry, 'Kubernetes Events not recorded', error, { cluster: cluster.name });
  }
}
