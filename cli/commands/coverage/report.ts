/** The report, the plan and the check as text. */
import { uniq } from 'es-toolkit';
import { groupBy } from '../../../shared/collections.ts';
import { meaningOf } from '../../../shared/coverage/reasons.ts';
import { kindId } from '../../../shared/model/target.ts';
import { formatAssumed } from '../../assumed-intervals.ts';
import { type Cell, counted, formatInterval, formatTable, paint, paragraphs, plain } from '../../output.ts';
import type { Coverage, KindCoverage, ObstacleGroup } from './assess.ts';
import type { SurveyedKind } from './census.ts';
import type { Check } from './check.ts';
import { needOf, type Obstacle } from './obstacles.ts';
import { type Blocker, type ProviderPlan, runtimeConfigFor } from './plan.ts';
import { type Reads, sumOfReads } from './reads.ts';
import { fitsBudgets } from './stand-in.ts';

const HEADINGS = ['KIND', 'OBJECTS', 'ROUTABLE', 'COVERED', 'CONFIRMS', 'POLL', 'READS/H*', 'AFTER*', 'CAN POLL LESS'];

const COLORS = { yes: paint.green, conditional: paint.yellow, partly: paint.yellow, no: paint.red, unknown: paint.red };

const NO_OBJECTS = 'No objects were found.';
const ON_READS =
  '* Computed, not measured: one read for each object and poll. One read is three or four cloud calls in the kinds that were measured.';
const ON_FEEDS = 'Whether events arrive from each account and region was not checked; `kubenudge status` shows that.';

const { format: figure } = new Intl.NumberFormat('en', { maximumFractionDigits: 1 });

const section = (title: string, lines: readonly string[]): string =>
  [paint.bold(plain(title)), ...lines.map(plain)].join('\n  ');
const change = ({ now, after }: Reads): string => `${figure(now)} now, ${figure(after)} after`;

export function formatCoverage({ kinds, totals, targetPollSeconds }: Coverage): string {
  if (kinds.length === 0) return NO_OBJECTS;
  const target = formatInterval(targetPollSeconds);
  return paragraphs(
    formatTable(HEADINGS, kinds.map(row)),
    ...kinds.map(remarks),
    formatAssumed(
      kinds.flatMap(({ provider, pollSeconds, pollDoubt: because }) =>
        because && pollSeconds ? { provider, pollSeconds, because } : [],
      ),
    ),
    [
      `${figure(totals.routable)} of ${figure(totals.objects)} objects are routable, and ${figure(totals.covered)} covered.`,
      `Reads per hour*: ${change(totals.computedCallsPerHour)} the steps of \`coverage --plan\`, which lets objects poll every ${target}.`,
      ON_FEEDS,
      paint.dim(ON_READS),
    ].join('\n'),
  );
}

function row(kind: KindCoverage): Cell[] {
  const { objects, routable, covered, confirms, pollSeconds, computedCallsPerHour: reads, canPollLess } = kind;
  return [
    kindId(kind),
    ...[objects, routable, covered].map((count) => figure(count)),
    confirms,
    pollSeconds === null ? undefined : formatInterval(pollSeconds),
    reads ? figure(reads.now) : undefined,
    reads ? figure(reads.after) : undefined,
    { text: canPollLess, color: COLORS[canPollLess] },
  ];
}

function remarks(kind: KindCoverage): string {
  const isUnroutable = ({ reason }: ObstacleGroup) => kind.unroutable.some((group) => group.reason === reason);
  const lines = [
    ...(kind.error ? [`could not be listed: ${kind.error}`] : []),
    ...kind.uncovered.map((group) => `not ${isUnroutable(group) ? 'routable' : 'covered'} ${describeGroup(group)}`),
    ...kind.needs.map((need) => `needs ${need}`),
    ...(kind.ownIntervals > 0 ? [`objects with an interval of their own: ${figure(kind.ownIntervals)}`] : []),
  ];
  return lines.length > 0 ? section(kindId(kind), lines) : '';
}

/** A known gap has words of its own, which say more than those of its reason. */
const meaningOfObstacle = ({ reason, about }: Obstacle): string | undefined =>
  reason === 'known-gap' ? about : meaningOf(reason);

function describeGroup(group: ObstacleGroup): string {
  const { objects, reason, example } = group;
  const which = objects === 1 ? example : `${example} and ${figure(objects - 1)} more`;
  return [`(${reason})`, which, meaningOfObstacle(group)].filter(Boolean).join(': ');
}

function describeObstacle(obstacle: Obstacle): string {
  const { reason, about } = obstacle;
  if (reason === 'not-listed') return `it could not be listed: ${about}`;
  if (reason === 'short-interval')
    return 'its poll-interval annotation is shorter than the flag, which can stop its polls for good';
  const need = needOf(obstacle);
  return need ? `it needs ${need}` : (meaningOfObstacle(obstacle) ?? reason);
}

export function formatPlan(plans: readonly ProviderPlan[]): string {
  if (plans.length === 0) return NO_OBJECTS;
  const total = sumOfReads(plans.map((each) => each.computedReadsPerHour));
  return paragraphs(
    ...plans.map((each) =>
      section(`${each.provider}: ${figure(each.covered)} of ${figure(each.objects)} objects covered`, [
        `Kinds: ${each.kinds.join(', ')}`,
        `Reads per hour*: ${change(each.computedReadsPerHour)}`,
        ...onStandingIn(each),
        ...adviceFor(each),
      ]),
    ),
    formatAssumed(plans.flatMap(({ assumed }) => assumed)),
    [`Reads per hour* in all: ${change(total)}.`, ON_FEEDS, paint.dim(ON_READS)].join('\n'),
  );
}

function onStandingIn({ standIn, action }: ProviderPlan): string[] {
  if (!standIn) return [];
  const { objects, everySeconds, passSeconds } = standIn;
  const [every, pass] = [everySeconds, Math.max(passSeconds, 1)].map(formatInterval);
  const cost = `${counted(objects, 'uncovered object')} every ${every}, and the budgets take ${pass} for that`;
  if (action !== 'blocked') return [`Under the long flag, kubenudge nudges ${cost}.`];
  const advice = fitsBudgets(standIn) ? '' : ' Raise the budgets or polls.standInEvery, or cover more objects.';
  return [`Under a long flag, kubenudge would have to nudge ${cost}.${advice}`];
}

function adviceFor(plan: ProviderPlan): string[] {
  switch (plan.action) {
    case 'keep':
      return ['Change nothing: its interval is long enough already, or it has no flag that kubenudge knows.'];
    case 'manage-polls':
      return [
        'It reads per-object intervals. Leave its flag short, and run `kubenudge clusters add NAME --manage-polls`.',
      ];
    case 'blocked':
      return [
        `These stand in the way of ${plan.covered === 0 ? 'any long poll' : 'a long flag'}:`,
        ...listBlockers(plan.blockers),
      ];
    case 'set-flag':
      return [
        'Nothing can take a flag back if the stack dies. Changes then wait for the long poll, until you restore the short flag.',
        ...howToSet(plan),
        ...linesOf(plan.yaml ?? ''),
        ...(plan.settings
          ? [
              '',
              'The stack cannot read that flag, so first add this to kubenudge.yaml and deploy:',
              ...linesOf(plan.settings),
            ]
          : []),
      ];
  }
}

const linesOf = (yaml: string): string[] => ['', ...yaml.trimEnd().split('\n')];

function howToSet({ provider, controller, flag, runtimeConfig, honoursAnnotation }: ProviderPlan): string[] {
  const lasting =
    'The flag also holds for objects that come later, so run `kubenudge coverage --check --standing-in` regularly.';
  if (controller === 'ack')
    return [lasting, `Set ${flag} and the feature gate (runtime v0.62 or later) by these Helm values:`];
  const present = runtimeConfig
    ? `its DeploymentRuntimeConfig ${runtimeConfig}`
    : 'any DeploymentRuntimeConfig that it has';
  return [
    ...(honoursAnnotation === 'unknown'
      ? ['Whether it reads per-object intervals is not known. If it does, `--manage-polls` is safer than a flag.']
      : []),
    lasting,
    `Set ${flag}: add to this all other settings of ${present}, apply it,`,
    `and set the Provider's spec.runtimeConfigRef.name to ${runtimeConfigFor(provider)}. Then run \`kubenudge routes sync\`, so that the stack learns of it at once.`,
  ];
}

const listBlockers = (blockers: readonly Blocker[]): string[] =>
  [...groupBy(blockers, (each) => `${each.kind} (${each.reason}): ${describeObstacle(each)}`)].flatMap(
    ([heading, group]) => [`  ${heading}`, ...group.flatMap(({ object }) => (object ? `    ${object}` : []))],
  );

export function formatCheck({ result, slow, stoodIn, assumedIntervals, gated }: Check): string {
  const rows = slow.map((each) => {
    const poll = `${formatInterval(Math.round(each.pollSeconds / 60) * 60)}, by its ${each.setBy}`;
    return [each.kind, each.object, poll, `${each.reason}: ${describeObstacle(each)}`];
  });
  const proviso = assumedIntervals.length > 0 ? ', if what is assumed below holds' : '';
  const found =
    result === 'passed'
      ? `No ${stoodIn > 0 ? 'other ' : ''}uncovered object polls slowly${proviso}.`
      : 'Some kinds could not be checked.';
  return paragraphs(
    stoodIn > 0
      ? `The stack is to stand in for ${counted(stoodIn, 'uncovered object')}. Whether it does was not checked; \`kubenudge status\` shows that.`
      : '',
    rows.length > 0 ? formatTable(['KIND', 'OBJECT', 'POLL', 'NOT COVERED'], rows) : found,
    formatAssumed(assumedIntervals),
    [
      ...gated.map((name) => `Whether ${plain(name)} has the feature gate that lets it be woken was not checked.`),
      ON_FEEDS,
    ].join('\n'),
  );
}

const KEYS_SHOWN = 50;

/** Names the very keys to set, since a namespace's ProviderConfig needs one of its own. */
export function adviceOnAccounts(kinds: readonly SurveyedKind[]): string {
  const unplaced = kinds
    .flatMap(({ objects }) => objects)
    .filter(({ obstacles }) => obstacles.some(({ reason }) => reason === 'unknown-account'));
  const keys = uniq(unplaced.flatMap(({ providerConfig }) => providerConfig ?? [])).sort();
  const problem = `the account of ${unplaced.length} of these objects is unknown, so a namesake in any account wakes them, and they are not covered.`;
  if (keys.length === 0) return problem;
  const more = keys.length > KEYS_SHOWN ? ` and ${keys.length - KEYS_SHOWN} more` : '';
  return `${problem} These ProviderConfigs show no role or project, so give each its account under providerConfigs: ${keys.slice(0, KEYS_SHOWN).join(', ')}${more}. A key holds in every cluster, unless it is written CLUSTER:KEY.`;
}
