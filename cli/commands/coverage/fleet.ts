/** Sums up what several contexts showed, and counts each cluster once. No I/O. */
import { partition, sortBy, sumBy } from 'es-toolkit';
import { SECOND } from '../../../shared/clock.ts';
import { sumRecords } from '../../../shared/collections.ts';
import type { Config } from '../../../shared/config/schema.ts';
import type { Coverage } from './assess.ts';
import type { Check } from './check.ts';
import type { NamedContext } from './contexts.ts';
import { countUnlisted, type Findings, type Options } from './findings.ts';
import { stoodInToday, stoodInUnderPlan } from './plan.ts';
import { sumOfReads } from './reads.ts';
import type { SurveyedCluster } from './scan.ts';
import { sharedLoadOf } from './stand-in.ts';

/** What is kept of a context that was read. It names no object, so its size hardly depends on the cluster's. */
export interface Outline extends NamedContext, Pick<SurveyedCluster, 'uids'> {
  readonly totals: Coverage['totals'];
  readonly unlistedKinds: number;
  /** The kinds whose provider's interval is assumed. */
  readonly assumedKinds: number;
  readonly checkResult?: Check['result'];
  readonly slowObjects: number;
  /** What standing in takes of the budgets that clusters share: under `--standing-in` today, and under the plan. */
  readonly load: Partial<Record<'today' | 'planned', Readonly<Record<string, number>>>>;
}

export interface UnreadContext {
  readonly context: string;
  readonly error: string;
}

/** A budget that the clusters together need for longer than `polls.standInEvery` to nudge each object once. */
export interface OverdrawnBudget {
  readonly budget: string;
  readonly passSeconds: number;
  readonly everySeconds: number;
}

export interface Fleet<Cluster extends Outline = Outline> {
  readonly clusters: readonly (Cluster & { readonly otherContexts: readonly string[] })[];
  readonly unread: readonly UnreadContext[];
  /** False if the totals leave out a context, or a kind that could not be listed. */
  readonly complete: boolean;
  readonly totals: Coverage['totals'] & { readonly clusters: number; readonly unlistedKinds: number };
  readonly plan?: { readonly overdrawn: readonly OverdrawnBudget[] };
  readonly check?: {
    readonly result: Check['result'];
    readonly slowObjects: number;
    readonly overdrawn: readonly OverdrawnBudget[];
  };
}

export function outlineOf(
  named: NamedContext,
  { kinds, uids }: SurveyedCluster,
  findings: Findings,
  { plan, standingIn, targetPoll }: Options,
  config: Config,
): Outline {
  return {
    ...named,
    uids,
    totals: findings.totals,
    unlistedKinds: countUnlisted(findings),
    assumedKinds: findings.kinds.filter(({ pollDoubt }) => pollDoubt).length,
    checkResult: findings.check?.result,
    slowObjects: findings.check?.slow.length ?? 0,
    load: {
      today: standingIn ? sharedLoadOf(config, stoodInToday(kinds, config)) : undefined,
      planned: plan ? sharedLoadOf(config, stoodInUnderPlan(kinds, targetPoll, config)) : undefined,
    },
  };
}

/**
 * Two contexts are of one cluster if they show the same object. Their addresses do not tell, since a cluster can have
 * several, and a proxy can serve many clusters at one. The context that shows the most stands for the cluster.
 * A copy from an etcd snapshot has the same uids, so a context with more slow objects always keeps its own row.
 */
function distinctClusters<Cluster extends Outline>(outlines: readonly Cluster[]): Fleet<Cluster>['clusters'] {
  const bestFirst = sortBy(outlines, [
    'unlistedKinds',
    'assumedKinds',
    ({ isNameGiven }) => !isNameGiven,
    ({ totals }) => totals.unknownAccount,
    ({ name, context }) => name !== context,
  ]);
  const otherContexts = new Map<Cluster, string[]>();
  for (const outline of bestFirst) {
    const same = [...otherContexts.keys()].find(
      ({ uids, slowObjects }) => slowObjects >= outline.slowObjects && [...outline.uids].some((uid) => uids.has(uid)),
    );
    if (same) otherContexts.get(same)?.push(outline.context);
    else otherContexts.set(outline, []);
  }
  return outlines.flatMap((outline) => {
    const others = otherContexts.get(outline);
    return others ? { ...outline, otherContexts: others } : [];
  });
}

/** Each cluster was judged as if it had the budgets to itself, but a service's budget is one for the whole account. */
function overdrawnBy(loads: readonly Outline['load']['today'][], { polls }: Config): OverdrawnBudget[] {
  return Object.entries(sumRecords(loads))
    .filter(([, pass]) => pass > polls.standInEvery)
    .map(([budget, pass]) => ({
      budget,
      passSeconds: Math.ceil(pass / SECOND),
      everySeconds: polls.standInEvery / SECOND,
    }))
    .sort((a, b) => b.passSeconds - a.passSeconds);
}

export function fleetOf<Cluster extends Outline>(
  readings: readonly (Cluster | UnreadContext)[],
  options: Options,
  config: Config,
): Fleet<Cluster> {
  const [unread, outlines] = partition(readings, (reading): reading is UnreadContext => 'error' in reading);
  const clusters = distinctClusters(outlines);
  const sumOf = (figure: 'objects' | 'routable' | 'covered' | 'unknownAccount'): number =>
    sumBy(clusters, ({ totals }) => totals[figure]);
  const overdrawn = (when: keyof Outline['load']): OverdrawnBudget[] =>
    overdrawnBy(
      clusters.map(({ load }) => load[when]),
      config,
    );
  const unlistedKinds = sumBy(clusters, (cluster) => cluster.unlistedKinds);
  const complete = unread.length === 0 && unlistedKinds === 0;

  function check(): Fleet['check'] {
    const found = { slowObjects: sumBy(clusters, ({ slowObjects }) => slowObjects), overdrawn: overdrawn('today') };
    if (found.slowObjects > 0 || found.overdrawn.length > 0) return { result: 'failed', ...found };
    return { result: complete ? 'passed' : 'incomplete', ...found };
  }

  return {
    complete,
    totals: {
      clusters: clusters.length,
      objects: sumOf('objects'),
      routable: sumOf('routable'),
      covered: sumOf('covered'),
      unknownAccount: sumOf('unknownAccount'),
      unlistedKinds,
      computedCallsPerHour: sumOfReads(clusters.map(({ totals }) => totals.computedCallsPerHour)),
    },
    plan: options.plan ? { overdrawn: overdrawn('planned') } : undefined,
    check: options.check ? check() : undefined,
    unread,
    clusters,
  };
}
