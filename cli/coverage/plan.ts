/** `coverage --plan`: what to set for each provider, or what stands in the way. */

import { sumBy } from 'es-toolkit';
import { stringify } from 'yaml';
import { SECOND } from '../../shared/clock.ts';
import { groupBy } from '../../shared/collections.ts';
import type { AssumedInterval } from '../../shared/model/providers.ts';
import { kindId } from '../../shared/model/target.ts';
import { DEFAULT_RESYNC_FLAG, KIND_RESYNC_FLAG } from '../../shared/providers/ack.ts';
import { assumedIntervals } from '../../shared/providers/find.ts';
import { formatInterval } from '../output.ts';
import { isCovered, type SurveyedKind } from './census.ts';
import type { Obstacle } from './obstacles.ts';
import { type Reads, readsOf, sumOfReads } from './reads.ts';

export interface Blocker extends Obstacle {
  readonly kind: string;
  /** Absent for a kind that could not be listed. */
  readonly object?: string;
}

export interface ProviderPlan {
  readonly provider: string;
  readonly controller: string;
  readonly kinds: readonly string[];
  readonly objects: number;
  readonly covered: number;
  /** Whether it reads an object's poll-interval annotation. Saved objects seldom tell. */
  readonly honoursAnnotation: 'yes' | 'no' | 'unknown';
  /** `keep`: its interval is long enough already, or it has no flag that kubenudge knows. */
  readonly action: 'manage-polls' | 'set-flag' | 'blocked' | 'keep';
  readonly flag: string | null;
  readonly yaml: string | null;
  /** The DeploymentRuntimeConfig that it has today, if that is known. */
  readonly runtimeConfig: string | null;
  /** Its intervals that could not be read. */
  readonly assumed: readonly AssumedInterval[];
  /** All that stands in the way of the flag, if the action is `blocked`. */
  readonly blockers: readonly Blocker[];
  readonly computedReadsPerHour: Reads;
}

type Kinds = readonly [SurveyedKind, ...SurveyedKind[]];

const byProvider = (surveyed: readonly SurveyedKind[]): Kinds[] => [
  ...groupBy(surveyed, ({ provider }) => provider.name).values(),
];

export function plan(surveyed: readonly SurveyedKind[], targetPoll: number): ProviderPlan[] {
  return byProvider(surveyed)
    .map((kinds) => planProvider(kinds, targetPoll))
    .sort((a, b) => b.objects - a.objects || a.provider.localeCompare(b.provider, 'en'));
}

/** The reads of each kind, today and once the plan is carried out. */
export function plannedReads(surveyed: readonly SurveyedKind[], targetPoll: number): Map<SurveyedKind, Reads | null> {
  return new Map(
    byProvider(surveyed).flatMap((kinds) => {
      const action = actionFor(kinds, targetPoll);
      return kinds.map((kind) => {
        const saves = action === 'manage-polls' || (action === 'set-flag' && canBeSlowed(kind));
        return [kind, readsOf(kind, targetPoll, (object) => saves && isCovered(object))];
      });
    }),
  );
}

/** Only ACK has a flag for a kind that has an interval of its own. */
const canBeSlowed = ({ provider, profile }: SurveyedKind): boolean => !provider.ignoresFlag || profile.name === 'ack';

const isShorter = ({ provider }: SurveyedKind, targetPoll: number): boolean => (provider.poll ?? 0) < targetPoll;

function actionFor(kinds: Kinds, targetPoll: number): ProviderPlan['action'] {
  if (!['crossplane', 'ack'].includes(kinds[0].profile.name)) return 'keep';
  const isShort = kinds.some((kind) => canBeSlowed(kind) && isShorter(kind, targetPoll));
  const coversAny = kinds.some(({ objects }) => objects.some(isCovered));
  if (isShort && coversAny && honours(kinds) === 'yes') return 'manage-polls';
  if (kinds.some((kind) => blockersOf(kind, targetPoll).length > 0)) return 'blocked';
  return isShort ? 'set-flag' : 'keep';
}

function planProvider(kinds: Kinds, targetPoll: number): ProviderPlan {
  const [{ provider, profile }] = kinds;
  const action = actionFor(kinds, targetPoll);
  return {
    provider: provider.name,
    controller: profile.name,
    kinds: kinds.map(kindId).sort(),
    objects: sumBy(kinds, ({ objects }) => objects.length),
    covered: sumBy(kinds, ({ objects }) => objects.filter(isCovered).length),
    honoursAnnotation: honours(kinds),
    action,
    ...(action === 'set-flag' ? settingOf(kinds, targetPoll) : { flag: null, yaml: null }),
    runtimeConfig: provider.runtimeConfig ?? null,
    assumed: assumedIntervals(kinds),
    blockers: action === 'blocked' ? kinds.flatMap((kind) => blockersOf(kind, targetPoll)) : [],
    computedReadsPerHour: sumOfReads([...plannedReads(kinds, targetPoll).values()]),
  };
}

/** One program serves all these kinds, so what one of them shows holds for the rest. */
function honours(kinds: Kinds): ProviderPlan['honoursAnnotation'] {
  if (kinds[0].profile.name !== 'crossplane' || kinds.some((kind) => kind.hasAnswerField === false)) return 'no';
  return kinds.some((kind) => kind.hasAnswerField) ? 'yes' : 'unknown';
}

function blockersOf(surveyed: SurveyedKind, targetPoll: number): Blocker[] {
  const kind = kindId(surveyed);
  if (surveyed.error) return [{ kind, reason: 'not-listed', about: surveyed.error }];
  return surveyed.objects.flatMap(({ name: object, obstacles, annotatedPoll = targetPoll }) => [
    ...obstacles.map(({ reason, about }) => ({ kind, object, reason, about })),
    // Even if the provider ignores the annotation today, since an upgrade would bring it to life under the long flag.
    ...(annotatedPoll < targetPoll ? [{ kind, object, reason: 'short-interval' }] : []),
  ]);
}

export const runtimeConfigFor = (provider: string): string => `${provider}-long-poll`;

type Setting = Pick<ProviderPlan, 'flag' | 'yaml'>;

function helmValuesFor(kinds: Kinds, targetPoll: number, gate: string): Setting {
  const seconds = Math.ceil(targetPoll / SECOND);
  const apart = kinds
    .filter((kind) => kind.provider.ignoresFlag && isShorter(kind, targetPoll))
    .map(({ kind }) => kind);
  const resourceResyncPeriods = apart.length > 0 ? Object.fromEntries(apart.map((kind) => [kind, seconds])) : undefined;
  // A default that is longer already stays as it is.
  const defaultResyncPeriod = Math.max(
    seconds,
    ...kinds.map(({ provider }) => (provider.ignoresFlag ? 0 : (provider.poll ?? 0) / SECOND)),
  );
  const flags = [
    `${DEFAULT_RESYNC_FLAG}=${defaultResyncPeriod}`,
    ...apart.map((kind) => `${KIND_RESYNC_FLAG}=${kind}=${seconds}`),
  ];
  const values = { reconcile: { defaultResyncPeriod, resourceResyncPeriods }, featureGates: { [gate]: true } };
  return { flag: flags.join(' '), yaml: stringify(values) };
}

function settingOf(kinds: Kinds, targetPoll: number): Setting {
  const [{ provider, profile }] = kinds;
  if (profile.gate) return helmValuesFor(kinds, targetPoll, profile.gate);
  const flag = `--poll=${formatInterval(Math.ceil(targetPoll / SECOND))}`;
  const template = { spec: { containers: [{ name: 'package-runtime', args: [flag] }] } };
  const yaml = stringify({
    apiVersion: 'pkg.crossplane.io/v1beta1',
    kind: 'DeploymentRuntimeConfig',
    metadata: { name: runtimeConfigFor(provider.name) },
    spec: { deploymentTemplate: { spec: { selector: {}, template } } },
  });
  return { flag, yaml };
}
