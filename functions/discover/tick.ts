import { sumBy } from 'es-toolkit';
import pMap from 'p-map';
import { type Deadline, SECOND } from '../../shared/clock.ts';
import { hasHeartbeat } from '../../shared/clouds/index.ts';
import type { RequestSync } from '../../shared/discovery/request.ts';
import { messageOf } from '../../shared/errors.ts';
import { hubSilentAfter, isOverdue, withArrival } from '../../shared/feeds/arrivals.ts';
import { type FeedOverview, readFeedOverview } from '../../shared/feeds/routes.ts';
import { isInGap } from '../../shared/feeds/state.ts';
import { type FeedState, feedId } from '../../shared/model/feed.ts';
import type { Ports } from '../../shared/runtime/ports.ts';
import { readBacklogs } from '../../shared/table/budgets.ts';
import { type Cluster, type Control, readControl } from '../../shared/table/control.ts';
import { readAhead } from '../../shared/table/items.ts';
import { providersKey, readProviderFacts } from '../../shared/table/providers.ts';
import { putTicks, readTicks } from '../../shared/table/signals.ts';
import { putSweepRequest } from '../../shared/table/sweeps.ts';
import { clusterSyncKey, readClusterSync } from '../../shared/table/syncs.ts';
import { orderHistories } from './history.ts';
import { tallyJournal } from './journal.ts';
import { type NotifyContext, notify } from './notify/notify.ts';
import { sweepSpacing } from './plan.ts';
import { sweep } from './sweeps.ts';

const AT_ONCE = { concurrency: 8 };
const FEEDS_LOGGED = 20;

/**
 * The tick is the invocation that the schedule starts every minute. It hands syncs and reads of history to other
 * invocations. The metrics for alarms, the sweeps, the journal and the notifications are its own work.
 */
export async function tick(context: NotifyContext, requestSync: RequestSync, deadline: Deadline): Promise<void> {
  await recordTick(context);
  const control = await readControl(context.table);
  const { clusters } = control;
  await pMap(clusters.keys(), (cluster) => requestSync({ cluster }), { ...AT_ONCE, stopOnError: false });
  const names = [...clusters.keys()];
  // One call reads both items of every cluster.
  const table = await readAhead(context.table, [...names.map(clusterSyncKey), ...names.map(providersKey)]);
  await measureDiscovery({ ...context, table }, [...clusters.values()]);
  const providers = new Map(await pMap(names, async (name) => [name, await readProviderFacts(table, name)] as const));
  await measureBacklog(context, control);
  const overview = await readFeedOverview(context, clusters.keys());
  measureFeeds(context, overview);
  await runEach(context, [
    () => orderHistories(context, requestSync, overview.inUse),
    () => sweep(context, { control, feeds: overview.feeds, providers }, deadline),
    () => tallyJournal(context, control, deadline),
    () => notify(context, control, overview.feeds),
  ]);
}

/** A step that fails does not keep the later ones from running. The first failure then fails the invocation. */
async function runEach({ telemetry }: Ports, steps: readonly (() => Promise<void>)[]): Promise<void> {
  const errors: unknown[] = [];
  for (const step of steps) await step().catch((error: unknown) => errors.push(error));
  for (const error of errors.slice(1)) telemetry.log('error', 'step of the tick failed', { error: messageOf(error) });
  if (errors.length > 0) throw errors[0];
}

/**
 * A long break between two ticks means that the hub was down, which counts as a gap in every feed. The sweep for that
 * gap waits until each feed has had time to send its signals again.
 */
async function recordTick({ table, clock, config }: Ports): Promise<void> {
  const { silentAfter } = config.timing;
  const last = await readTicks(table);
  const now = clock.now();
  if (isOverdue(last, now, hubSilentAfter(silentAfter)))
    await putSweepRequest(table, { from: last?.at, notBefore: now + sweepSpacing(silentAfter) });
  await putTicks(table, withArrival(last, now, hubSilentAfter(silentAfter)));
}

const secondsSinceOldest = (times: readonly number[], now: number): number => (now - Math.min(now, ...times)) / SECOND;

async function measureDiscovery({ table, clock, telemetry }: Ports, clusters: readonly Cluster[]): Promise<void> {
  const syncs = await pMap(clusters, ({ name }) => readClusterSync(table, name), AT_ONCE);
  const syncedAt = clusters.map(({ addedAt }, index) => syncs[index]?.syncedAt ?? addedAt);
  const failingKinds = sumBy(syncs, (sync) => sync?.failingKinds ?? 0);
  telemetry.measure('discovery.age', secondsSinceOldest(syncedAt, clock.now()));
  telemetry.measure('discovery.failing-kinds', failingKinds);
  for (const [index, { name, addedAt }] of clusters.entries()) {
    telemetry.measure('discovery.age', secondsSinceOldest([syncs[index]?.syncedAt ?? addedAt], clock.now()), name);
    telemetry.measure('discovery.failing-kinds', syncs[index]?.failingKinds ?? 0, name);
  }
}

async function measureBacklog({ table, clock, telemetry }: Ports, control: Control): Promise<void> {
  const now = clock.now();
  const [{ endsAt } = { endsAt: now }] = await readBacklogs(table, control, now);
  telemetry.measure('backlog.remaining', (endsAt - now) / SECOND);
}

function measureFeeds({ clock, telemetry }: Ports, { feeds, unplaced }: FeedOverview): void {
  const routesOf = (some: typeof feeds): number => sumBy(some, ({ routes }) => routes);
  const routesIn = (state: FeedState): number => routesOf(feeds.filter((feed) => feed.state === state));
  telemetry.measure('feeds.silent-routes', routesOf(feeds.filter(isInGap)) + unplaced.inGap);
  telemetry.measure('feeds.unproven-routes', routesIn('unproven') + unplaced.unproven);
  telemetry.measure('feeds.unheard-routes', routesIn('unheard') + unplaced.unheard);

  const heartbeats = feeds.filter(hasHeartbeat).flatMap(({ heardAt }) => heardAt ?? []);
  if (heartbeats.length > 0) telemetry.measure('heartbeat.age', secondsSinceOldest(heartbeats, clock.now()));

  const troubled = feeds.filter(({ state }) => state !== 'live');
  const worst = troubled.slice(0, FEEDS_LOGGED).map((feed) => `${feedId(feed)} ${feed.state} ${feed.routes}`);
  if (troubled.length > 0) telemetry.log('warn', 'feeds not live', { feeds: troubled.length, worst });
}
