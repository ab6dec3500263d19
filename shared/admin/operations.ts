import * as z from 'zod/mini';
import { DAY } from '../clock.ts';
import { clusterName } from '../fields.ts';
import { LIMITS } from '../limits.ts';
import { connection, roleArn } from '../model/connection.ts';
import { readCounts, readsLine } from '../model/reads.ts';
import { tally } from '../model/tally.ts';
import { DEAD_REPORTS } from '../queues/queues.ts';
import { after, changesCursor, readsCursor, routesCursor, tallyCursor } from './cursors.ts';
import {
  account,
  controllerRoles,
  fitsItem,
  instant,
  narrowing,
  pageOf,
  pausedScope,
  returnedRoute,
  returnedTarget,
  routeEntry,
  scope,
  selector,
  shortText,
  typedName,
} from './inputs.ts';
import {
  changeView,
  check,
  clusterView,
  deadLetter,
  explanation,
  pauseView,
  reportedFeed,
  reportPeriod,
  requestedNudge,
  routeView,
  statusView,
  syncView,
  targetView,
} from './views.ts';

export const DEAD_QUEUES = ['events-dead', 'nudges-dead', 'rules-dead', DEAD_REPORTS] as const;

/** A right is the permission to invoke the function of that name. `admin` serves every operation, and `reader` only its own. */
export type Right = 'reader' | 'admin';

/** An unknown field is refused, so that a mistyped filter cannot quietly widen a request. */
const declare =
  (right: Right, isLogged: boolean) =>
  <In extends z.core.$ZodLooseShape, Out extends z.core.$ZodLooseShape>(input: In, output: Out) => ({
    input: z.strictObject(input),
    output: z.object(output),
    right,
    isLogged,
  });

/** An operation that writes nothing. It must still answer where the function may call no cluster. */
const reads = declare('reader', false);

/** An operation that writes. It is logged with its caller. */
const changes = declare('admin', true);

/** A further step of a command that writes, such as a look at its progress. It may write too, and is not logged again. */
const assists = declare('admin', false);

const flag = z.optional(z.boolean());
const lines = z.array(z.string());
const routes = z.array(routeView);
const checks = z.array(check);
const pauseTerms = {
  reason: z.optional(shortText),
  /** In milliseconds, from when the request arrives. */
  duration: z.optional(
    z.number().check(z.positive(), z.maximum(LIMITS.pauseDays * DAY, `expected at most ${LIMITS.pauseDays}d`)),
  ),
};
/** How many objects with a long poll a pause covers. The count is partial if time ran out. */
const pausedPolls = { longPolls: z.number(), longPollsIsPartial: flag };
const sweepFilter = { ...narrowing, account: z.optional(account), kind: z.optional(shortText) };
const sweepSize = { targets: z.number(), estimatedSeconds: z.number() };
const queue = z.enum(DEAD_QUEUES);

/** How far to look back, in milliseconds. */
const within = z.number().check(z.nonnegative());

/** An answer with `more: true` ran out of time. The same request with `continued: true` goes on with the work. */
const DEFINITIONS = {
  'clusters.add': changes(
    {
      name: clusterName,
      connection: z.optional(connection.check(fitsItem)),
      /** Null drops the role. A field that is left out keeps its registered value. */
      roleArn: z.nullish(roleArn.check(fitsItem)),
      controllerRoles: z.optional(controllerRoles),
      shadow: flag,
      managePolls: flag,
      events: flag,
      /** Take a new connection even if it may not reach the objects that have long polls. */
      leavePolls: flag,
      /** Run the checks, and save nothing. */
      dryRun: flag,
    },
    { cluster: clusterView, created: z.boolean(), warnings: lines },
  ),
  'clusters.list': reads({}, { clusters: z.array(clusterView) }),
  'clusters.remove': changes({ name: clusterName, leavePolls: flag, continued: flag }, { more: z.boolean() }),

  'routes.list': reads(
    { ...scope.shape, origin: z.optional(routeView.shape.origin), cursor: routesCursor },
    { routes, cursor: routesCursor },
  ),
  /** An answer with `after` is one page, and the same request with that `after` gives the next. */
  'routes.get': reads({ ...selector.shape, after }, { routes, reasons: lines, after }),
  'routes.add': changes({ resource: typedName, target: typedName, ...narrowing }, { routes, warnings: lines }),
  'routes.remove': changes({ ...selector.shape, target: z.optional(typedName) }, { removed: routes, kept: routes }),
  /** What each entry of a file stands for, in order. */
  'routes.resolve': reads(
    { entries: pageOf(routeEntry) },
    { entries: z.array(z.object({ routes, problem: z.optional(z.string()), warning: z.optional(z.string()) })) },
  ),
  'routes.write': changes({ put: pageOf(returnedRoute), remove: pageOf(returnedRoute) }, {}),

  /** The answer has no `since` if time ran out while a rebuild waited for a running sync to end. */
  'sync.start': changes({ cluster: clusterName, rebuild: flag }, { since: z.optional(z.number()) }),
  'sync.progress': assists({ cluster: clusterName, since: instant, askAgain: flag }, syncView.shape),

  explain: reads(selector.shape, explanation.shape),
  changes: reads(
    {
      resource: z.optional(typedName),
      ...narrowing,
      ...scope.shape,
      within,
      by: z.optional(shortText),
      outside: flag,
      cursor: changesCursor,
    },
    { changes: z.array(changeView), cursor: changesCursor },
  ),
  'report.begin': reads({ within, cluster: narrowing.cluster }, reportPeriod.shape),
  /** The tallies of all pages add up to that of the period. */
  'report.tally': reads(
    { since: instant, ...narrowing, cursor: tallyCursor },
    { tally, lacksPlaces: z.boolean(), cursor: tallyCursor },
  ),
  'report.feeds': reads(
    { since: instant, cluster: narrowing.cluster, after },
    {
      feeds: z.array(reportedFeed),
      /** As `FeedOverview` has it. It is the same on every page. */
      unplaced: z.object({ routes: z.number(), inGap: z.number(), unproven: z.number(), unheard: z.number() }),
      after,
    },
  ),
  'report.reads': reads(
    { since: instant, ...narrowing, cluster: clusterName, after: readsCursor },
    { lines: z.array(readsLine), after: readsCursor },
  ),
  'report.daily': reads(
    { cluster: narrowing.cluster, after },
    { days: z.array(z.object({ day: z.string(), counts: readCounts })), after },
  ),
  'nudge.start': changes(selector.shape, {
    id: z.string(),
    targets: z.array(targetView),
    /** How many more were nudged than the answer can list. */
    moreTargets: z.optional(z.number()),
    warnings: lines,
  }),
  'nudge.progress': assists({ id: shortText, targets: pageOf(returnedTarget) }, { nudges: z.array(requestedNudge) }),
  'sweep.measure': reads(sweepFilter, sweepSize),
  /** There is no `id` if no sweep was started. */
  sweep: changes(sweepFilter, { ...sweepSize, id: z.optional(z.string()) }),

  status: reads({ cluster: narrowing.cluster }, statusView.shape),
  /** `include` is the setting that would keep only the services in use. `unsynced` clusters may hold more. */
  'services.list': reads(
    {},
    {
      services: z.array(z.object({ service: z.string(), kinds: lines, subscribed: z.boolean() })),
      include: z.optional(lines),
      unsynced: lines,
    },
  ),
  'doctor.stack': reads({}, { checks, clusters: lines }),
  'doctor.cluster': reads({ cluster: clusterName }, { checks }),

  pause: changes({ scope: pausedScope, ...pauseTerms }, { ...pauseView.shape, ...pausedPolls, warnings: lines }),
  'pause.resource': changes(
    { ...selector.shape, ...pauseTerms },
    {
      pauses: z.array(pauseView),
      ...pausedPolls,
      controllers: z.array(z.object({ target: targetView, stopCommand: z.optional(z.string()) })),
      warnings: lines,
    },
  ),
  /** With a `resource`, the scope's cluster and namespace narrow it down. */
  resume: changes(
    { scope: pausedScope, resource: z.optional(typedName), discard: flag, continued: flag },
    {
      lifted: z.boolean(),
      released: z.number(),
      releasedIsPartial: z.optional(z.boolean()),
      discarded: z.number(),
      pauses: z.array(pauseView),
      more: z.boolean(),
    },
  ),
  'redrive.count': assists({ queue }, { messages: z.number() }),
  'redrive.take': changes(
    { queue, dryRun: flag, most: z.int().check(z.positive(), z.maximum(LIMITS.adminPageItems)) },
    { messages: z.array(deadLetter) },
  ),
  'redrive.release': assists({ queue, receipts: pageOf(z.string()) }, {}),
};

export type OperationName = keyof typeof DEFINITIONS;
export type InputOf<Name extends OperationName> = z.infer<(typeof DEFINITIONS)[Name]['input']>;
export type OutputOf<Name extends OperationName> = z.infer<(typeof DEFINITIONS)[Name]['output']>;

/** All that the CLI can ask of the stack. Each side validates both directions. */
export const OPERATIONS: {
  readonly [Name in OperationName]: {
    readonly input: z.ZodMiniType<InputOf<Name>>;
    readonly output: z.ZodMiniType<OutputOf<Name>>;
    readonly right: Right;
    readonly isLogged: boolean;
  };
} = DEFINITIONS;

export const isOperation = (name: string): name is OperationName => Object.hasOwn(OPERATIONS, name);
