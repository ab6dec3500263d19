/** How `status` and `explain` put cover and long polls into words. */
import { sumBy } from 'es-toolkit';
import type { ClusterView, PollView, StatusView, TargetExplanation } from '../../shared/admin/views.ts';
import { describeUnreached } from '../../shared/lease/presence.ts';
import { meaningOfPollReason } from '../../shared/polls/desired.ts';
import { formatAssumed } from '../assumed-intervals.ts';
import { counted, formatInterval, paragraphs, plain, tableOf } from '../output.ts';
import { exactAndRelative, relative } from './format.ts';

const formatGuards = (clusters: readonly ClusterView[]): string =>
  tableOf(
    ['GUARD IN', 'STATE', 'CHECKED IN', 'LEASE RENEWED', 'PROBLEM'],
    clusters.flatMap(({ name, guard }) => {
      const times = [guard?.checkedInAt, guard?.renewedAt].map((time) => (time ? relative(time) : 'never'));
      const problem = guard?.error ?? (guard?.unreached && describeUnreached(guard.unreached));
      return guard ? [[name, guard.state, ...times, problem]] : [];
    }),
  );

export function formatPolls(clusters: readonly ClusterView[]): string {
  const managed = clusters.flatMap(({ name, polls }) => (polls ? { name, ...polls } : []));
  return paragraphs(
    tableOf(
      ['POLLS IN', 'LONG', 'SHORT', 'GRANTING', 'WITHDRAWING', 'READS SAVED A DAY'],
      managed.map(({ name, long, short, granting, withdrawing, readsSavedPerDay }) => [
        name,
        long,
        sumBy(short, ({ objects }) => objects),
        granting,
        withdrawing,
        readsSavedPerDay,
      ]),
    ),
    formatGuards(clusters),
    formatAssumed(
      managed.flatMap(({ name, assumedIntervals }) =>
        assumedIntervals.map((each) => ({ ...each, provider: `${name}/${each.provider}` })),
      ),
    ),
    tableOf(
      ['SHORT IN', 'OBJECTS', 'REASON', 'MEANING'],
      managed.flatMap(({ name, short }) =>
        short.map(({ reason, objects }) => [name, objects, reason, meaningOfPollReason(reason)]),
      ),
    ),
  );
}

export const formatStandingIn = (round: StatusView['standingIn']): string =>
  round
    ? plain(
        `The last round began ${relative(round.at)}, and queued ${counted(round.queued, 'nudge')} (${round.reason}).`,
      )
    : '';

function describePoll({ state, interval, reason, from, longFlag }: PollView): string {
  if (state === 'short' && longFlag) {
    const standingIn = longFlag.standsIn ? ', so kubenudge nudges it every polls.standInEvery' : '';
    return `long, ${formatInterval(longFlag.pollSeconds)}, by its provider's flag${standingIn}`;
  }
  if (state === 'set-by-user') return `${interval}, which someone else set and kubenudge leaves alone`;
  const what = {
    long: `long, ${interval}`,
    withdrawing: `long, ${interval}, and to be withdrawn`,
    granting: 'short, and to be lengthened',
    short: 'short',
  }[state];
  return [
    what,
    reason && `, since ${meaningOfPollReason(reason)}`,
    from && `; the wait ends at ${exactAndRelative(from)}`,
  ]
    .filter(Boolean)
    .join('');
}

export function formatCoverAndPoll({ cover, poll }: Pick<TargetExplanation, 'cover' | 'poll'>): string {
  if (!cover || !poll) return '';
  const why = cover.reason && `no, since ${meaningOfPollReason(cover.reason)}${cover.about ? ` (${cover.about})` : ''}`;
  const brief = poll.reason === cover.reason ? { ...poll, reason: undefined } : poll;
  return [`Covered: ${cover.covered ? 'yes' : why}`, `Poll: ${describePoll(brief)}`].map(plain).join('\n');
}
