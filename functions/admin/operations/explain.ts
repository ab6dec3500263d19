import pMap from 'p-map';
import { inlineCommand } from '../../../shared/admin/commands.ts';
import { type TargetExplanation, timeView } from '../../../shared/admin/views.ts';
import { type Profile, profileFor } from '../../../shared/controllers/profiles.ts';
import { annotationOf, answerField, answerOf, isSynced, pausedBy } from '../../../shared/controllers/state.ts';
import { pauseCovers } from '../../../shared/delivery/pauses.ts';
import type { ClusterApi } from '../../../shared/kubernetes/api.ts';
import { ClusterError } from '../../../shared/kubernetes/errors.ts';
import { LIMITS } from '../../../shared/limits.ts';
import { isExcluded } from '../../../shared/matching/identify.ts';
import { lastEditOf } from '../../../shared/model/activity.ts';
import { groupOf, type KubeObject, type Target } from '../../../shared/model/target.ts';
import { parseToken } from '../../../shared/model/token.ts';
import { type GroupAnswers, isKnownToAnswer, readAnswers } from '../../../shared/table/answers.ts';
import { type Cluster, describeScope, type Pause } from '../../../shared/table/control.ts';
import { readDeliveries } from '../../../shared/table/deliveries.ts';
import { readEntries } from '../../../shared/table/inventory.ts';
import { readWaiting } from '../../../shared/table/rows.ts';
import { type Cause, MOST_ROUNDS, type OwnWrite, readOwnWrite, recentCauses } from '../../../shared/table/schedules.ts';
import { type Admin, AT_ONCE, apiOf, isWorker, type Operation } from '../context.ts';
import { locateWithChildren } from '../lookup/composites.ts';
import type { Match } from '../lookup/locate.ts';
import { unservedAccounts } from '../lookup/reasons.ts';
import { historyOf, type LiveAnswer, withWaiting } from './explain-history.ts';
import { type ExplainPoll, pollExplainer } from './polls.ts';
import { routeViewOf } from './routes.ts';

interface Live extends Pick<TargetExplanation, 'controller' | 'synced' | 'notes'> {
  readonly answer?: LiveAnswer;
}

export const explain: Operation<'explain'> = async (admin, selector) => {
  const { keys, matches, reasons, warnings = [] } = await locateWithChildren(admin, selector);
  const shown = matches.slice(0, LIMITS.explainedTargets);
  const moreTargets = matches.length - shown.length || undefined;
  const explainPoll = pollExplainer(admin);
  const targets = await pMap(shown, (match) => explainTarget(admin, explainPoll, match), AT_ONCE);
  return { keys, reasons: [...reasons, ...warnings], moreTargets, targets };
};

async function explainTarget(admin: Admin, explainPoll: ExplainPoll, match: Match): Promise<TargetExplanation> {
  const { target, routes } = match;
  const cluster = admin.control.clusters.get(target.cluster);
  const answers = await readAnswers(admin.table, target.cluster);
  const [causes, ownWrite, [entry], records, waiting, { answer, notes, ...live }] = await Promise.all([
    recentCauses(admin.table, target),
    readOwnWrite(admin.table, target),
    readEntries(admin.table, [target]),
    readDeliveries(admin.table, target),
    readWaiting(admin.table, [target]),
    readLive(admin, cluster, target, answers),
  ]);
  return {
    target,
    routes: routes.map(routeViewOf),
    ...live,
    ...(await explainPoll(target)),
    notes: [
      ...obstaclesOf(admin, cluster, match, answers),
      ...describePermanentDiff(ownWrite, causes, lastEditOf(entry)),
      ...notes,
    ],
    ...historyOf(causes, withWaiting(records, waiting, admin.clock.now()), answer),
  };
}

/** A nudge has the account of its route. If that is unknown, it has the account of the event that caused it, if any. */
function describePause({ scope, reason, addedBy, until }: Pause, { target, routes }: Match): string | undefined {
  const accounts = routes.length > 0 ? routes.map(({ account }) => account) : [scope.account];
  if (!accounts.some((account) => pauseCovers(scope, { target, account }))) return undefined;
  const terms = `by ${addedBy}${until === undefined ? '' : ` until ${timeView(until)}`}: ${reason ?? describeScope(scope)}`;
  if (scope.account === undefined || accounts.every((account) => account === scope.account)) return `paused ${terms}`;
  return accounts.includes(undefined)
    ? `its account is unknown, so a pause parks only its events from ${scope.account}, and nudges that no event caused (${terms})`
    : `it has routes from several accounts, and a pause parks only its events from ${scope.account} (${terms})`;
}

/** What the table and the settings know to stand in a nudge's way. */
function obstaclesOf(
  admin: Admin,
  cluster: Cluster | undefined,
  match: Match,
  answers: readonly GroupAnswers[],
): string[] {
  const { target, routes, reason } = match;
  const silence = answers.find(({ group, answered }) => group === groupOf(target) && !answered);
  return [
    reason && `it has no route: ${reason}`,
    ...unservedAccounts(admin.config, routes),
    ...admin.control.pauses.flatMap((pause) => describePause(pause, match) ?? []),
    cluster?.shadow && `${cluster.name} is in shadow mode, so nudges are recorded and not sent`,
    silence && expectsAnswer(profileFor(admin.config, target), target, answers) && describeSilence(silence),
  ].filter((note) => typeof note === 'string');
}

const expectsAnswer = ({ mayNeverEcho }: Profile, target: Target, answers: readonly GroupAnswers[]): boolean =>
  !mayNeverEcho || isKnownToAnswer(answers, target);

function describeSilence({ group, reason, recovering }: GroupAnswers): string {
  const finding = recovering
    ? 'has answered too few nudges to make up for its silences'
    : 'did not answer its last nudge';
  return [`the controller of ${group} ${finding}`, reason].filter(Boolean).join(': ');
}

/** An outside event or an edit starts the rounds again, and so ends the finding. */
function describePermanentDiff(write: OwnWrite | undefined, causes: readonly Cause[], editedAt: number): string[] {
  if (!write?.rounds?.exceeded) return [];
  if (Math.max(editedAt, ...causes.map(({ arrivedAt }) => arrivedAt)) > write.arrivedAt) return [];
  const last = `${write.action} at ${timeView(write.arrivedAt)}`;
  return [
    `it never converges: its controller was still writing after ${MOST_ROUNDS} rounds in a row (last: ${last}); compare its spec with what the cloud reports`,
  ];
}

async function readLive(
  admin: Admin,
  cluster: Cluster | undefined,
  target: Target,
  answers: readonly GroupAnswers[],
): Promise<Live> {
  if (!cluster) {
    const remove = inlineCommand(admin, 'clusters', 'remove', target.cluster);
    return { notes: [`${target.cluster} is not registered; ${remove} clears its routes`] };
  }
  if (isWorker(cluster)) return { notes: [`${cluster.name} runs a worker, so this is what the table knows`] };
  const api = apiOf(admin, cluster);
  try {
    const object = await api.get(target);
    const profile = profileFor(admin.config, object);
    const pause = pausedBy(profile, object);
    return {
      controller: profile.name,
      synced: isSynced(profile, object),
      answer: await liveAnswer(admin, api, target, object, answers),
      notes: [
        ...(pause ? [`its controller leaves it alone, so nudges are skipped: ${pause}`] : []),
        ...(isExcluded(admin.config, object) ? ['it is excluded, so nudges are skipped'] : []),
      ],
    };
  } catch (error) {
    if (!(error instanceof ClusterError)) throw error;
    return { notes: [`it cannot be read now: ${error.message}`] };
  }
}

async function liveAnswer(
  { config }: Admin,
  api: ClusterApi,
  target: Target,
  object: KubeObject,
  answers: readonly GroupAnswers[],
): Promise<LiveAnswer> {
  const profile = profileFor(config, object);
  const token = parseToken(annotationOf(object, profile.annotation));
  if (!token) return undefined;
  const answer = answerOf(profile, object, config.timing.clockMargin);
  const field = answerField(profile);
  if (answer === 'unconfirmable') return answer;
  // With no field that echoes the nudge, a newer time in the status may come from the controller's own retries.
  if (field === undefined) return undefined;
  if (answer === 'confirmed') return { confirmedUpTo: token.writtenAt };
  if (answer === 'pending') return undefined;
  return expectsAnswer(profile, target, answers) && (await api.declares(target, field)) ? undefined : 'unconfirmable';
}
