import { GetQueueAttributesCommand } from '@aws-sdk/client-sqs';
import { sortBy } from 'es-toolkit';
import pMap from 'p-map';
import { VERSION } from '../../shared/admin/protocol.ts';
import { type FeedView, maybeTimeView, type QueueView, timeView } from '../../shared/admin/views.ts';
import { hasHeartbeat } from '../../shared/clouds/index.ts';
import { standingOf } from '../../shared/feeds/history.ts';
import { type RoutedFeed, readFeedOverview } from '../../shared/feeds/routes.ts';
import { DEAD_REPORTS, QUEUES, type QueueName, workerQueues } from '../../shared/queues/queues.ts';
import { readBacklogs } from '../../shared/table/budgets.ts';
import { readSweeps, readSweepTimes } from '../../shared/table/sweeps.ts';
import { type Admin, AT_ONCE, clusterNamed, hubOf, type Operation } from './context.ts';
import { fixOf } from './lookup/feeds.ts';
import { listClusters } from './operations/clusters.ts';
import { pauseViewOf } from './operations/pauses.ts';

export const queueUrl = ({ environment }: Admin, name: QueueName): string => environment.KUBENUDGE_QUEUE_PREFIX + name;

export async function measureQueue(admin: Admin, name: QueueName): Promise<QueueView> {
  const command = new GetQueueAttributesCommand({ QueueUrl: queueUrl(admin, name), AttributeNames: ['All'] });
  const { Attributes = {} } = await admin.sqs.send(command);
  return {
    name,
    ready: Number(Attributes.ApproximateNumberOfMessages ?? 0),
    inFlight: Number(Attributes.ApproximateNumberOfMessagesNotVisible ?? 0),
    delayed: Number(Attributes.ApproximateNumberOfMessagesDelayed ?? 0),
  };
}

export const queuesOf = ({ config: { workers } }: Admin): QueueName[] => [
  ...QUEUES,
  ...workers.flatMap((cluster) => Object.values(workerQueues(cluster))),
  ...(workers.length > 0 ? ([DEAD_REPORTS] as const) : []),
];

/** A worker's queues are named after its cluster, and a cluster's name may end in `-dead` too. */
export const isDeadQueue = (name: string): boolean => name === DEAD_REPORTS || /^(?![wr]-).*-dead$/.test(name);

function historyViewOf({ clock, config }: Admin, feed: RoutedFeed): FeedView['history'] {
  const state = standingOf(feed, clock.now(), config.timing);
  const { routedUntil, skipped, error } = feed.history ?? {};
  const span = skipped && { from: timeView(skipped.from), until: timeView(skipped.until) };
  return state && { state, routedUntil: maybeTimeView(routedUntil), skipped: span, error };
}

const feedViewOf = ({ gaps, heardAt, canaryAt, liveSince, provenAt: _, history, ...feed }: RoutedFeed): FeedView => ({
  ...feed,
  heardAt: maybeTimeView(heardAt),
  canaryAt: maybeTimeView(canaryAt),
  liveSince: maybeTimeView(liveSince),
  gaps: gaps.length,
});

/** The stack as if it had only this cluster. Sweeps, and the queues that all clusters share, stay as they are. */
function narrowedTo(admin: Admin, name: string): Admin {
  const { config, control } = admin;
  return {
    ...admin,
    config: { ...config, workers: config.workers.filter((worker) => worker === name) },
    control: {
      clusters: new Map([[name, clusterNamed(admin, name)]]),
      pauses: control.pauses.filter(({ scope }) => (scope.cluster ?? name) === name),
    },
  };
}

export const status: Operation<'status'> = async (whole, { cluster }) => {
  const admin = cluster === undefined ? whole : narrowedTo(whole, cluster);
  const [{ clusters }, queues, { feeds: all, unplaced }, sweeps, backlogs, { stoodIn }] = await Promise.all([
    listClusters(admin, {}),
    pMap(queuesOf(admin), (name) => measureQueue(admin, name), AT_ONCE),
    readFeedOverview(admin, admin.control.clusters.keys()),
    readSweeps(admin.table),
    readBacklogs(admin.table, admin.control, admin.clock.now()),
    readSweepTimes(admin.table),
  ]);
  // A route whose feed is unknown may depend on any.
  const feeds = cluster === undefined || unplaced.routes > 0 ? all : all.filter(({ routes }) => routes > 0);
  return {
    version: VERSION,
    clusters,
    pauses: admin.control.pauses.map(pauseViewOf),
    queues,
    deadLetters: queues.filter(({ name }) => isDeadQueue(name)).reduce((sum, { ready }) => sum + ready, 0),
    heartbeats: sortBy(feeds.filter(hasHeartbeat), ['account', 'region']).flatMap(({ account, region, heardAt }) =>
      heardAt === undefined ? [] : { account, region, at: timeView(heardAt) },
    ),
    feeds: feeds.map((feed) => ({
      ...feedViewOf(feed),
      history: historyViewOf(admin, feed),
      fix: fixOf(feed, hubOf(admin)),
    })),
    backlogs: backlogs.map((backlog) => ({ ...backlog, endsAt: timeView(backlog.endsAt) })),
    unplacedRoutes: unplaced.routes,
    standingIn: stoodIn && { at: timeView(stoodIn.at), reason: stoodIn.reason, queued: stoodIn.queued },
    sweeps: sweeps.map(({ id, reason, createdAt, queued }) => ({ id, reason, startedAt: timeView(createdAt), queued })),
  };
};
