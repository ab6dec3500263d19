import type { Command } from 'commander';
import { countBy } from 'es-toolkit';
import { inlineCommand, type NamedStack } from '../../shared/admin/commands.ts';
import { fixesByFeed } from '../../shared/admin/fixes.ts';
import type { FeedView, StatusView } from '../../shared/admin/views.ts';
import { hasHeartbeat } from '../../shared/clouds/index.ts';
import { feedId } from '../../shared/model/feed.ts';
import { connect, namedStack } from '../admin/client.ts';
import { formatFirstLongPolls } from '../admin/first-long-poll.ts';
import { bad, good, lastSyncOf, modeOf, pausesTable, relative, show } from '../admin/format.ts';
import { type AdminOptions, adminCommand } from '../admin/options.ts';
import { formatPolls, formatStandingIn } from '../admin/polls.ts';
import { type Cell, counted, paint, paragraphs, plain, tableOf } from '../output.ts';

/** Feeds that are not live come first in the stack's answer, so live ones are the first to be cut off. */
const FEEDS_SHOWN = 25;

/** The stack lists the longest backlogs first. */
const BACKLOGS_SHOWN = 10;

export function register(program: Command): void {
  adminCommand(
    program
      .command('status')
      .summary('show what is pending')
      .description(
        "Show each cluster's routes, last sync and long polls, pauses, queues, backlogs, dead letters, feeds and sweeps.",
      )
      .option('--cluster <name>', 'only this cluster, and the feeds that it depends on'),
    {
      notes: [
        "It also shows the stack's version, what a cluster's first long poll is waiting for, the last round of standing in, and about when each backlog of over 20 s will end.",
      ],
      right: 'reading',
      exit: 'It exits with 0 whatever it finds.',
      json: '`{version, clusters: Cluster[], pauses: Pause[], queues: [{name, ready, inFlight, delayed}], deadLetters, backlogs: [{cluster, account?, service, endsAt}], heartbeats: [{account, region, at}], feeds: Feed[], unplacedRoutes, standingIn?: {at, reason, queued}, sweeps: [{id, reason, startedAt, queued}]}`',
      examples: ['status', 'status --stage test --region eu-west-1 --json'],
    },
  ).action(status);
}

async function status(options: AdminOptions & { readonly cluster?: string }): Promise<void> {
  const view = await connect(options)('status', { cluster: options.cluster });
  await show(options, view, () => formatStatus(view, namedStack(options)));
}

const formatStatus = (
  { version, clusters, pauses, queues, deadLetters, sweeps, backlogs, standingIn, ...rest }: StatusView,
  stack: NamedStack,
): string =>
  paragraphs(
    `The stack runs kubenudge ${plain(version)}.`,
    tableOf(
      ['CLUSTER', 'MODE', 'OBJECTS', 'DISCOVERED', 'MANUAL', 'PARKED', 'SYNCED'],
      clusters.map((each) => [
        each.name,
        modeOf(each),
        each.objects,
        each.discoveredRoutes,
        each.manualRoutes,
        each.parkedIsPartial ? `${each.parked}+` : each.parked,
        lastSyncOf(each),
      ]),
    ) || plain(`No cluster is registered; add one with ${inlineCommand(stack, 'connect', 'NAME')}.`),
    tableOf(
      ['FAILING', 'KIND', 'ERROR'],
      clusters.flatMap(({ name, syncError, failingKinds }) => [
        ...(syncError ? [[name, 'all', syncError]] : []),
        ...failingKinds.map(({ kind, error }) => [name, kind, error]),
      ]),
    ),
    formatPolls(clusters),
    formatFirstLongPolls(clusters, stack),
    formatStandingIn(standingIn),
    pausesTable(pauses),
    tableOf(
      ['QUEUE', 'READY', 'IN FLIGHT', 'DELAYED'],
      queues.map(({ name, ready, inFlight, delayed }) => [name, ready, inFlight, delayed]),
    ),
    tableOf(
      ['BACKLOG IN', 'ACCOUNT', 'SERVICE', 'ENDS'],
      backlogs
        .slice(0, BACKLOGS_SHOWN)
        .map(({ cluster, account, service, endsAt }) => [cluster, account, service, relative(endsAt)]),
    ),
    deadLetters > 0
      ? paint.red(
          plain(`${counted(deadLetters, 'dead letter')}; ${inlineCommand(stack, 'redrive', '--dry-run')} shows why.`),
        )
      : '',
    formatFeeds(rest),
    tableOf(
      ['SWEEP', 'STARTED', 'QUEUED', 'REASON'],
      sweeps.map(({ id, startedAt, queued, reason }) => [id, relative(startedAt), queued, reason]),
    ),
  );

const ago = (time: string | undefined): string => (time ? relative(time) : 'never');

function canaryCell({ canaryAt, quietRules, rulesDiffer }: FeedView): Cell {
  if (quietRules) return bad(`none through ${quietRules.join(', ')}`);
  return rulesDiffer ? bad(`${ago(canaryAt)}, of other rules`) : ago(canaryAt);
}

const feedRow = (feed: FeedView): Cell[] => [
  feed.account,
  feed.region,
  feed.state === 'live' ? good(feed.state) : bad(feed.state),
  feed.routes,
  ago(feed.heardAt),
  hasHeartbeat(feed) ? canaryCell(feed) : undefined,
  feed.gaps,
  feed.history && (feed.history.state === 'read' ? good : bad)(feed.history.state),
];

function formatFeeds({ feeds, unplacedRoutes }: Pick<StatusView, 'feeds' | 'unplacedRoutes'>): string {
  const hidden = Object.entries(countBy(feeds.slice(FEEDS_SHOWN), ({ state }) => state));
  return [
    tableOf(
      ['ACCOUNT', 'REGION', 'FEED', 'ROUTES', 'HEARD', 'CANARY', 'GAPS', 'HISTORY'],
      feeds.slice(0, FEEDS_SHOWN).map(feedRow),
    ),
    hidden.length > 0 && `Not shown: ${hidden.map(([state, n]) => `${n} ${state}`).join(', ')}. --json lists all.`,
    feeds.every(({ state }) => state === 'unheard') && 'No heartbeat has arrived.',
    unplacedRoutes && `The account or region is unknown for ${counted(unplacedRoutes, 'route')}.`,
    ...fixesByFeed(feeds.map((feed) => ({ feed: feedId(feed), fix: feed.fix }))).map(plain),
  ]
    .filter(Boolean)
    .join('\n');
}
