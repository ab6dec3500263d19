/** Whether long polls are safe: the `readiness` of `kubenudge report --json`, and what `--check` goes by. No I/O. */

import { partition, sumBy, uniq } from 'es-toolkit';
import { someOf } from '../../../shared/abridge.ts';
import { inlineCommand } from '../../../shared/admin/commands.ts';
import { fixesByFeed } from '../../../shared/admin/fixes.ts';
import type { Check, ReportedFeed } from '../../../shared/admin/views.ts';
import { DAY } from '../../../shared/clock.ts';
import { isEverywhere } from '../../../shared/model/tally.ts';
import { LONGEST_UNSEEN } from '../../../shared/savings/watch.ts';
import { counted } from '../../output.ts';
import type { Facts } from './gather.ts';
import type { FiguresView } from './summary.ts';
import { spelled } from './words.ts';

/** A week shows what is done only on some days of it. A report covers seven days at most, and one may be missing. */
const DAYS_NEEDED = 6;

const NAMES_SHOWN = 3;

/**
 * `skipped` is a check that could not run, and is no pass. A `warning` is a limit of the verdict. A `pending` check can
 * run only once long polls are turned on, and the stack gives none until it would pass.
 */
interface Finding extends Pick<Check, 'detail' | 'fix'> {
  readonly result: Check['result'] | 'pending';
}

export interface Readiness {
  readonly ready: boolean;
  readonly checks: readonly (Finding & { readonly check: keyof typeof CHECKS })[];
}

const some = (names: readonly string[]): string => someOf(names, NAMES_SHOWN);

const noCluster = (facts: Facts): Finding => ({
  result: 'skipped',
  detail: 'No cluster is registered.',
  fix: `Run ${inlineCommand(facts, 'connect', 'NAME')}.`,
});

const NO_FEED: Finding = {
  result: 'skipped',
  detail: 'No object is known to depend on a feed.',
  fix: 'Run `kubenudge coverage` to see why the objects have no account or region.',
};

const doctor = (facts: Facts): string => inlineCommand(facts, 'doctor');

/** One command for each of these clusters. */
const forEach = (clusters: readonly { readonly name: string }[], command: (name: string) => string): string =>
  some(clusters.map(({ name }) => command(name)));

export function howToRegisterRoles(facts: Facts): string {
  const roleless = facts.clusters.filter(({ hasControllerRole }) => !hasControllerRole);
  const commands = forEach(roleless, (name) => inlineCommand(facts, 'connect', name, '--controller-role', 'ARN'));
  return `Run ${commands}, with the ARN of the controllers' role, in which * matches anything.`;
}

const neededFeeds = ({ feeds }: Facts): ReportedFeed[] => feeds.filter(({ routes }) => routes > 0);

/** For how much of the period a feed was heard. */
function timeHeard({ heardSince, gaps }: ReportedFeed, { since, until }: Facts): number {
  if (heardSince === undefined) return 0;
  const from = Math.max(heardSince, Date.parse(since));
  const lost = sumBy(gaps, (gap) => Math.max(gap.until - Math.max(gap.from, from), 0));
  return Math.max(Date.parse(until) - from - lost, 0);
}

function checkWatched(facts: Facts): Finding {
  const { clusters, until } = facts;
  const stale = clusters.filter(
    ({ syncedAt }) => !syncedAt || Date.parse(until) - Date.parse(syncedAt) > LONGEST_UNSEEN,
  );
  if (stale.length > 0) {
    const detail = `No sync has lately succeeded in ${some(stale.map(({ name }) => name))}.`;
    return { result: 'failed', detail, fix: `Run ${doctor(facts)}.` };
  }
  const all = [
    ...clusters,
    ...neededFeeds(facts).map((each) => ({ name: each.feed, watched: timeHeard(each, facts) })),
  ];
  const short = all.filter(({ watched }) => watched < DAYS_NEEDED * DAY);
  if (short.length > 0) {
    const times = some(short.map(({ name, watched }) => `${name} for ${spelled(watched / 1000)}`));
    return {
      result: 'failed',
      detail: `It takes ${DAYS_NEEDED} days of each cluster and feed. Watched in this period: ${times}.`,
      fix: 'Let kubenudge run for a week, and report on all of it.',
    };
  }
  const least = spelled(Math.min(...all.map(({ watched }) => watched)) / 1000);
  const detail = `Every cluster, and every feed that objects depend on, was watched for ${least} or more.`;
  const unseen = clusters
    .filter(({ uncountedKinds }) => uncountedKinds > 0)
    .map(({ name, uncountedKinds }) => `${counted(uncountedKinds, 'kind')} in ${name}`);
  if (unseen.length === 0) return { result: 'passed', detail };
  return {
    result: 'warning',
    detail: `${detail} The verdict does not hold for ${some(unseen)} that could not be listed or counted.`,
    fix: `Run ${doctor(facts)}, which names the kinds that cannot be listed. Give their providers no long flag.`,
  };
}

function checkFeeds(facts: Facts): Finding {
  const feeds = neededFeeds(facts);
  const out = feeds.filter(({ state }) => state !== 'live');
  if (out.length > 0) {
    return {
      result: 'failed',
      detail: `Not live: ${some(out.map(({ feed, state }) => `${feed} (${state})`))}.`,
      fix: fixesByFeed(out).join(' '),
    };
  }
  const { routes, inGap, unproven, unheard } = facts.unplaced;
  const unplaced = `${counted(routes, 'route')} with no account or region`;
  if (inGap + unproven + unheard > 0) {
    return {
      result: 'failed',
      detail: `A feed that is not live may be needed for ${unplaced}.`,
      fix: `Run ${doctor(facts)} for the feeds, and \`kubenudge coverage\` to see what the objects lack.`,
    };
  }
  if (feeds.length === 0) return NO_FEED;
  const rest = routes > 0 ? ` No feed is known for ${unplaced}.` : '';
  return {
    result: 'passed',
    detail: `Every feed that objects are known to depend on is live (${feeds.length}).${rest}`,
  };
}

/** What to do about a history in this state. There is nothing to do if it is read, untried or absent. */
function fixForHistory(facts: Facts, history: ReportedFeed['history']): string | undefined {
  if (history === 'read' || history === 'untried' || history === 'none') return undefined;
  if (history === 'off') return 'Remove `timing.historyEvery: 0s` from kubenudge.yaml, and deploy.';
  return `Run ${doctor(facts)}, which says what keeps each history from being read.`;
}

function checkHistory(facts: Facts): Finding {
  const feeds = neededFeeds(facts);
  if (feeds.length === 0) return NO_FEED;
  const namesOf = (state: ReportedFeed['history']): string[] =>
    feeds.filter(({ history }) => history === state).map(({ feed }) => feed);
  const unread = feeds.filter(({ history }) => fixForHistory(facts, history));
  if (unread.length > 0) {
    const detail = `History is not read for ${some(unread.map(({ feed, history }) => `${feed} (${history})`))}.`;
    return {
      result: 'failed',
      detail,
      fix: uniq(unread.map(({ history }) => fixForHistory(facts, history))).join(' '),
    };
  }
  if (namesOf('untried').length > 0) {
    const detail = `History has not been tried yet for ${some(namesOf('untried'))}.`;
    return { result: 'skipped', detail, fix: 'Check again once those feeds have been heard for half an hour.' };
  }
  if (namesOf('none').length === 0)
    return { result: 'passed', detail: 'The history of every such feed is read, so a lost event is made up for.' };
  return {
    result: 'warning',
    detail:
      `kubenudge can read no history in the cloud of ${some(namesOf('none'))}. It stands in while such a feed is out, ` +
      'but a single lost event waits for the next long poll.',
    fix: 'Leave kinds for which that is too long out of `polls.kinds`.',
  };
}

/** The stack hears of a guard by renewing its Lease, which it does only where it may give long polls. */
function checkGuard(facts: Facts): Finding {
  const { clusters } = facts;
  const connect = (name: string): string => inlineCommand(facts, 'connect', name);
  const [on, off] = partition(clusters, ({ managePolls, shadow }) => managePolls && !shadow);
  const namesOf = (wanted: typeof clusters): string => some(wanted.map(({ name }) => name));
  const lacking = on.filter(({ guard }) => guard === 'missing' || guard === 'releasing');
  if (lacking.length > 0) {
    return {
      result: 'failed',
      detail: `The guard is ${some(lacking.map(({ name, guard }) => `${guard} in ${name}`))}.`,
      fix: `Run ${forEach(lacking, connect)}.`,
    };
  }
  const blocked = on.filter(({ unreached }) => unreached !== undefined);
  if (blocked.length > 0) {
    return {
      result: 'failed',
      detail: `Nudges do not reach some objects in ${namesOf(blocked)}.`,
      fix: `Run ${doctor(facts)}, which names them.`,
    };
  }
  const awaited = on.filter(({ guard }) => guard === 'awaited');
  if (awaited.length > 0) {
    return {
      result: 'skipped',
      detail: `The guard has not checked in yet in ${namesOf(awaited)}.`,
      fix: `Run ${forEach(awaited, connect)}, and check again in half an hour.`,
    };
  }
  if (off.length === 0)
    return { result: 'passed', detail: 'Every cluster has a guard, which restores short polls if the stack fails.' };
  const turnOn = (name: string): string => inlineCommand(facts, 'connect', name, '--manage-polls', '--no-shadow');
  return {
    result: 'pending',
    detail:
      `Long polls are not turned on in ${namesOf(off)}, so no guard has been looked for there. ` +
      'Once they are, kubenudge gives none until the guard has checked in.',
    fix: `Once the other checks pass, start the long polls with ${forEach(off, turnOn)}.`,
  };
}

function checkAnnounced(facts: Facts, totals: FiguresView): Finding {
  const { clusters, place, lacksPlaces } = facts;
  const missed = totals.unannounced + totals.unannouncedChanges;
  const announced = totals.announced + totals.announcedChanges;
  const roleless = clusters.filter(({ hasControllerRole }) => !hasControllerRole).map(({ name }) => name);
  if (missed > 0) {
    return {
      result: 'failed',
      detail: `Polls found drift that no event had announced, ${counted(missed, 'time')}.`,
      fix: `Look up each target that ${inlineCommand(facts, 'report')} lists as unannounced in the cloud's history.`,
    };
  }
  if (roleless.length > 0) {
    return {
      result: 'skipped',
      detail: `Corrections cannot be recognised in ${some(roleless)}, since no controller role is registered.`,
      fix: howToRegisterRoles(facts),
    };
  }
  if (lacksPlaces && !isEverywhere(place)) {
    const detail = "Some of the period's sums cannot be narrowed.";
    return { result: 'skipped', detail, fix: 'Check without --cluster and --namespace.' };
  }
  if (announced === 0) {
    return {
      result: 'skipped',
      detail: 'No correction has been judged, so nothing shows that a missed one would be noticed.',
      fix: 'Change one resource by hand, let its controller correct it, and check again.',
    };
  }
  const open = totals.unjudged + totals.unjudgedChanges;
  const rest = open > 0 ? ` ${open} more cannot be judged so far.` : '';
  return { result: 'passed', detail: `All that controllers corrected or found was announced (${announced}).${rest}` };
}

const CHECKS = {
  watched: checkWatched,
  feeds: checkFeeds,
  history: checkHistory,
  guard: checkGuard,
  announced: checkAnnounced,
};

export const CHECK_TITLES: Readonly<Record<keyof typeof CHECKS, string>> = {
  watched: 'Days watched',
  feeds: 'Feeds proven',
  history: 'History read',
  guard: 'Guard present',
  announced: 'Nothing unannounced',
};

export const RESULT_WORDS: Readonly<Record<Finding['result'], string>> = {
  passed: 'passed',
  warning: 'has a limit',
  pending: 'comes later',
  failed: 'failed',
  skipped: 'could not run',
};

export function readinessOf(facts: Facts, totals: FiguresView): Readiness {
  const checks = (['watched', 'feeds', 'history', 'guard', 'announced'] as const).map((check) => ({
    check,
    ...(facts.clusters.length > 0 ? CHECKS[check](facts, totals) : noCluster(facts)),
  }));
  return { ready: checks.every(({ result }) => result !== 'failed' && result !== 'skipped'), checks };
}

export function verdictOf({ ready, checks }: Readiness): string {
  if (!ready) return 'Long polls are not yet proven safe';
  const has = (wanted: Finding['result']): boolean => checks.some(({ result }) => result === wanted);
  return `Long polls are safe${has('pending') ? ' to turn on' : ''}${has('warning') ? ', within a limit' : ''}`;
}
