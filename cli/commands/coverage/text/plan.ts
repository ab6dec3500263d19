/** One cluster's plan as text. */

import { sumBy } from 'es-toolkit';
import { andMore } from '../../../../shared/abridge.ts';
import { groupBy } from '../../../../shared/collections.ts';
import { formatAssumed } from '../../../assumed-intervals.ts';
import { counted, formatInterval, paragraphs } from '../../../output.ts';
import { runtimeConfigFor } from '../flags.ts';
import type { NextSteps } from '../next-steps.ts';
import type { Blocker, ProviderPlan } from '../plan.ts';
import { sumOfReads } from '../reads.ts';
import { fitsBudgets } from '../stand-in.ts';
import {
  describeObstacle,
  figure,
  IN_JSON,
  NO_OBJECTS,
  nowAndAfter,
  ON_FEEDS,
  ON_READS,
  SHOWN,
  section,
  someLines,
  someNames,
} from './words.ts';

const ON_NAME =
  "The cluster's name is taken from its context. If it is registered under another, give that to --cluster.";

export function formatPlan(plans: readonly ProviderPlan[], steps: NextSteps): string {
  if (plans.length === 0) return NO_OBJECTS;
  const sections = plans.map((plan) => sectionOn([plan], steps));
  const onName = steps.isNameMadeUp && sections.some((text) => text.includes(steps.connect)) ? [ON_NAME] : [];
  return paragraphs(
    ...sections,
    formatAssumed(plans.flatMap(({ assumed }) => assumed)),
    [`Reads per hour* in all: ${readsOf(plans)}.`, ...onName, ON_FEEDS, ON_READS].join('\n'),
  );
}

/** For one cluster among several. One command serves all providers that read per-object intervals, so they share a section. */
export function formatPlanBriefly(plans: readonly ProviderPlan[], steps: NextSteps): string {
  const alike = groupBy(plans, (plan) => (plan.action === 'manage-polls' ? plan.action : plan.provider));
  return paragraphs(
    ...[...alike.values()].map((group) => sectionOn(group, steps)),
    formatAssumed(plans.flatMap(({ assumed }) => assumed)),
  );
}

const readsOf = (plans: readonly ProviderPlan[]): string =>
  nowAndAfter(sumOfReads(plans.map((plan) => plan.computedReadsPerHour)));

function sectionOn(plans: readonly [ProviderPlan, ...ProviderPlan[]], steps: NextSteps): string {
  const providers = someNames(plans.map(({ provider }) => provider));
  const [covered, objects] = [sumBy(plans, (plan) => plan.covered), sumBy(plans, (plan) => plan.objects)];
  return section(`${providers}: ${figure(covered)} of ${figure(objects)} objects covered`, [
    `Kinds: ${someNames(plans.flatMap(({ kinds }) => kinds))}`,
    `Reads per hour*: ${readsOf(plans)}`,
    ...onStandingIn(plans[0]),
    ...adviceFor(plans[0], steps),
  ]);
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

function adviceFor(plan: ProviderPlan, steps: NextSteps): string[] {
  if (plan.action === 'keep')
    return ['Change nothing: its interval is long enough already, or it has no flag that kubenudge knows.'];
  if (plan.action === 'manage-polls')
    return [`It reads per-object intervals. Leave its flag short, and run \`${steps.connect}\`.`];
  if (plan.action === 'blocked')
    return [
      `These stand in the way of ${plan.covered === 0 ? 'any long poll' : 'a long flag'}:`,
      ...listBlockers(plan.blockers),
    ];
  return [
    'Nothing can take a flag back if the stack dies. Changes then wait for the long poll, until you restore the short flag.',
    ...howToSet(plan, steps),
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

const linesOf = (yaml: string): string[] => ['', ...yaml.trimEnd().split('\n')];

function howToSet(plan: ProviderPlan, { connect, check }: NextSteps): string[] {
  const { provider, controller, flag, runtimeConfig, honoursAnnotation } = plan;
  const lasting = `The flag also holds for objects that come later, so run \`${check}\` regularly.`;
  if (controller === 'ack')
    return [lasting, `Set ${flag} and the feature gate (runtime v0.62 or later) by these Helm values:`];
  const present = runtimeConfig
    ? `its DeploymentRuntimeConfig ${runtimeConfig}`
    : 'any DeploymentRuntimeConfig that it has';
  return [
    ...(honoursAnnotation === 'unknown'
      ? [`Whether it reads per-object intervals is not known. If it does, \`${connect}\` is safer than a flag.`]
      : []),
    lasting,
    `Set ${flag}: add to this all other settings of ${present}, apply it,`,
    `and set the Provider's spec.runtimeConfigRef.name to ${runtimeConfigFor(provider)}. Then run \`kubenudge routes sync\`, so that the stack learns of it at once.`,
  ];
}

function listBlockers(blockers: readonly Blocker[]): string[] {
  const groups = [...groupBy(blockers, (each) => `${each.kind} (${each.reason}): ${describeObstacle(each)}`)];
  const lines = groups.slice(0, SHOWN.lines).flatMap(([heading, group]) => {
    const names = group.flatMap(({ object }) => object ?? []);
    return [`  ${heading}`, ...someLines(names, SHOWN.names).map((name) => `    ${name}`)];
  });
  const rest = sumBy(groups.slice(SHOWN.lines), ([, group]) => group.length);
  return rest > 0 ? [...lines, `  ${andMore(rest)} of other kinds or reasons${IN_JSON}`] : lines;
}
