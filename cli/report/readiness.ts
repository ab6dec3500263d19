/** Whether long polls are safe: the `readiness` of `kubenudge report --json`, and what `--check` goes by. No I/O. */
import { uniq } from 'es-toolkit';
import type { Check, ReportedFeed } from '../../shared/admin/views.ts';
import { DAY } from '../../shared/clock.ts';
import { isEverywhere } from '../../shared/model/tally.ts';
import { LONGEST_UNSEEN } from '../../shared/savings/watch.ts';
import { counted } from '../output.ts';
import type { Facts } from './gather.ts';
import type { FiguresView } from './summary.ts';
import { spelled } from './words.ts';

/** A week shows what is done only on some days of it. A report covers seven days at most, and one may be missing. */
const DAYS_NEEDED = 6;

const NAMES_SHOWN = 3;

/** `skipped` is a check that could not run, and is no pass. A `warning` is a limit that no step can lift. */
type Finding = Pick<Check, 'result' | 'detail' | 'fix'>;

export interface Readiness {
  readonly ready: boolean;
  readonly checks: readonly (Finding & { readonly check: keyof typeof CHECKS })[];
}

function some(names: readonly string[]): string {
  const rest = names.length > NAMES_SHOWN ? ` and ${names.length - NAMES_SHOWN} more` : '';
  return names.slice(0, NAMES_SHOWN).join(', ') + rest;
}

const NO_CLUSTER: Finding = {
  result: 'skipped',
  detail: 'No cluster is registered.',
  fix: 'Run `kubenudge clusters add`.',
};

const NO_FEED: Finding = {
  result: 'skipped',
  detail: 'No object is known to depend on a feed.',
  fix: 'Run `kubenudge coverage` to see why the objects have no account or region.',
};

function checkWatched({ clusters, until }: Facts): Finding {
  const stale = clusters.filter(
    ({ syncedAt }) => !syncedAt || Date.parse(until) - Date.parse(syncedAt) > LONGEST_UNSEEN,
  );
  if (stale.length > 0) {
    const detail = `No sync has lately succeeded in ${some(stale.map(({ name }) => name))}.`;
    return { result: 'failed', detail, fix: 'Run `kubenudge doctor`.' };
  }
  const short = clusters.filter(({ watched }) => watched < DAYS_NEEDED * DAY);
  const least = spelled(Math.min(...clusters.map(({ watched }) => watched)) / 1000);
  if (short.length === 0) return { result: 'passed', detail: `Every cluster was watched for ${least} or more.` };
  const times = some(short.map(({ name, watched }) => `${name} for ${spelled(watched / 1000)}`));
  return {
    result: 'failed',
    detail: `It takes ${DAYS_NEEDED} days. Watched in this period: ${times}.`,
    fix: 'Let kubenudge run for a week, and report on all of it.',
  };
}

const neededFeeds = ({ feeds }: Facts): ReportedFeed[] => feeds.filter(({ routes }) => routes > 0);

function checkFeeds(facts: Facts): Finding {
  const feeds = neededFeeds(facts);
  if (feeds.length === 0) return NO_FEED;
  const out = feeds.filter(({ state }) => state !== 'live');
  if (out.length === 0)
    return { result: 'passed', detail: `Every feed that objects depend on is live (${feeds.length}).` };
  return {
    result: 'failed',
    detail: `Not live: ${some(out.map(({ feed, state }) => `${feed} (${state})`))}.`,
    fix: 'Run `kubenudge doctor`, which says what each feed lacks.',
  };
}

const HISTORY_FIXES: Partial<Record<ReportedFeed['history'], string>> = {
  'no-role': 'Deploy `kubenudge subscriptions template` there, with its role for history.',
  off: 'Remove `timing.historyEvery: 0s` from kubenudge.yaml, and deploy.',
  'too-busy': 'Run `kubenudge doctor`, which says what keeps history from being read.',
  failing: 'Run `kubenudge doctor`, which says what keeps history from being read.',
  behind: 'Run `kubenudge doctor`, which says what keeps history from being read.',
};

function checkHistory(facts: Facts): Finding {
  const feeds = neededFeeds(facts);
  if (feeds.length === 0) return NO_FEED;
  const namesOf = (state: ReportedFeed['history']): string[] =>
    feeds.filter(({ history }) => history === state).map(({ feed }) => feed);
  const unread = feeds.filter(({ history }) => history in HISTORY_FIXES);
  if (unread.length > 0) {
    const detail = `History is not read for ${some(unread.map(({ feed, history }) => `${feed} (${history})`))}.`;
    return { result: 'failed', detail, fix: uniq(unread.map(({ history }) => HISTORY_FIXES[history])).join(' ') };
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

function checkGuard({ clusters }: Facts): Finding {
  const managed = clusters.filter(({ managePolls }) => managePolls);
  const namesOf = (wanted: typeof clusters): string => some(wanted.map(({ name }) => name));
  const lacking = managed.filter(({ guard }) => guard === 'missing' || guard === 'releasing');
  if (lacking.length > 0) {
    return {
      result: 'failed',
      detail: `The guard is ${some(lacking.map(({ name, guard }) => `${guard} in ${name}`))}.`,
      fix: 'Apply `kubenudge clusters manifests --manage-polls`, and run `kubenudge doctor`.',
    };
  }
  if (managed.length < clusters.length) {
    return {
      result: 'skipped',
      detail: `No guard is looked for in ${namesOf(clusters.filter(({ managePolls }) => !managePolls))}.`,
      fix: 'Give --manage-polls to `kubenudge clusters manifests` and `clusters add`, or check one --cluster.',
    };
  }
  const awaited = managed.filter(({ guard }) => guard === 'awaited');
  if (awaited.length === 0)
    return { result: 'passed', detail: 'Every cluster has a guard, which restores short polls if the stack fails.' };
  return {
    result: 'skipped',
    detail: `The guard has not checked in yet in ${namesOf(awaited)}.`,
    fix: 'Apply `kubenudge clusters manifests --manage-polls`, and check again in half an hour.',
  };
}

function checkAnnounced({ clusters, place, lacksPlaces }: Facts, totals: FiguresView): Finding {
  const missed = totals.unannounced + totals.unannouncedChanges;
  const announced = totals.announced + totals.announcedChanges;
  const roleless = clusters.filter(({ hasControllerRole }) => !hasControllerRole).map(({ name }) => name);
  if (missed > 0) {
    return {
      result: 'failed',
      detail: `Polls found drift that no event had announced, ${counted(missed, 'time')}.`,
      fix: "Look up each target that `kubenudge report` lists as unannounced in the cloud's history.",
    };
  }
  if (roleless.length > 0) {
    return {
      result: 'skipped',
      detail: `Corrections cannot be recognised in ${some(roleless)}, since no controller role is registered.`,
      fix: 'Run `kubenudge clusters add NAME --controller-role ARN`.',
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
  failed: 'failed',
  skipped: 'could not run',
};

export function readinessOf(facts: Facts, totals: FiguresView): Readiness {
  const checks = (['watched', 'feeds', 'history', 'guard', 'announced'] as const).map((check) => ({
    check,
    ...(facts.clusters.length > 0 ? CHECKS[check](facts, totals) : NO_CLUSTER),
  }));
  return { ready: checks.every(({ result }) => result === 'passed' || result === 'warning'), checks };
}

export function verdictOf({ ready, checks }: Readiness): string {
  if (!ready) return 'Long polls are not yet proven safe';
  return checks.some(({ result }) => result === 'warning')
    ? 'Long polls are safe, within a limit'
    : 'Long polls are safe';
}
