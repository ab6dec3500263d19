/** `coverage --plan`: what to set for each provider, or what stands in the way. */

import { sortBy } from 'es-toolkit';
import { groupBy } from '../../../shared/collections.ts';
import { type Config, configSchema } from '../../../shared/config/schema.ts';
import type { AssumedInterval } from '../../../shared/model/providers.ts';
import { kindId } from '../../../shared/model/target.ts';
import { assumedIntervals } from '../../../shared/providers/find.ts';
import { type CountedObject, isCovered, type ProviderKinds, pollsMoreOften, type SurveyedKind } from './census.ts';
import { longFlagFor } from './flags.ts';
import type { Obstacle } from './obstacles.ts';
import { type Reads, readsOf, sumOfReads } from './reads.ts';
import { canStandIn, fitsBudgets, type StandIn, standInFor } from './stand-in.ts';

const DEFAULTS: Config = configSchema.parse({});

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
  /** What to add to kubenudge.yaml, if the stack cannot read the flag from the cluster. */
  readonly settings: string | null;
  /** What standing in for its uncovered objects takes under a long flag. */
  readonly standIn: StandIn | null;
  /** The DeploymentRuntimeConfig that it has today, if that is known. */
  readonly runtimeConfig: string | null;
  /** Its intervals that could not be read. */
  readonly assumed: readonly AssumedInterval[];
  /** All that stands in the way of the flag, if the action is `blocked`. */
  readonly blockers: readonly Blocker[];
  readonly computedReadsPerHour: Reads;
}

/** The provider with the most objects comes first. */
const byProvider = (surveyed: readonly SurveyedKind[]): ProviderKinds[] =>
  [...groupBy(surveyed, ({ provider }) => provider.name).values()].sort(
    (a, b) => objectsOf(b).length - objectsOf(a).length || a[0].provider.name.localeCompare(b[0].provider.name, 'en'),
  );

const objectsOf = (kinds: readonly SurveyedKind[]): CountedObject[] => kinds.flatMap(({ objects }) => objects);

/** What is decided for one provider. */
interface Verdict extends Pick<ProviderPlan, 'action' | 'blockers' | 'standIn'> {
  readonly kinds: ProviderKinds;
  /** The uncovered objects that the stack stands in for once the plan is carried out. */
  readonly stoodIn: ReadonlySet<CountedObject>;
}

/** Providers share the budgets, so each gets what those before it have left. Flags that are long already go first. */
function verdictsOf(surveyed: readonly SurveyedKind[], targetPoll: number, config: Config): Verdict[] {
  const providers = byProvider(surveyed);
  const hasLongFlag = (kinds: ProviderKinds): boolean => !hasShortFlag(kinds, targetPoll);
  const taken: CountedObject[] = [];
  return sortBy(providers, [(kinds) => !hasLongFlag(kinds)])
    .map((kinds) => {
      const verdict = verdictOn(kinds, targetPoll, config, taken);
      for (const object of verdict.stoodIn) taken.push(object);
      return verdict;
    })
    .sort((a, b) => providers.indexOf(a.kinds) - providers.indexOf(b.kinds));
}

export const plan = (surveyed: readonly SurveyedKind[], targetPoll: number, config = DEFAULTS): ProviderPlan[] =>
  verdictsOf(surveyed, targetPoll, config).map((verdict) => planProvider(verdict, targetPoll, config));

/** The reads of each kind, today and once the plan is carried out. */
export const plannedReads = (
  surveyed: readonly SurveyedKind[],
  targetPoll: number,
  config = DEFAULTS,
): Map<SurveyedKind, Reads | null> =>
  new Map(verdictsOf(surveyed, targetPoll, config).flatMap((verdict) => readsAfter(verdict, targetPoll, config)));

/** The uncovered objects that the stack stands in for once the plan is carried out. */
export const stoodInUnderPlan = (
  surveyed: readonly SurveyedKind[],
  targetPoll: number,
  config: Config,
): Set<CountedObject> => new Set(verdictsOf(surveyed, targetPoll, config).flatMap(({ stoodIn }) => [...stoodIn]));

/** The same under the flags of today. No flag is shorter than a target of 0, so that plan changes none. */
export const stoodInToday = (surveyed: readonly SurveyedKind[], config: Config): Set<CountedObject> =>
  stoodInUnderPlan(surveyed, 0, config);

function readsAfter({ kinds, action, stoodIn }: Verdict, targetPoll: number, config: Config) {
  return kinds.map((kind) => {
    const saves = action === 'manage-polls' || (action === 'set-flag' && canBeSlowed(kind));
    const after = (object: CountedObject, poll: number): number => {
      if (stoodIn.has(object)) return config.polls.standInEvery;
      return saves && isCovered(object) ? Math.max(poll, targetPoll) : poll;
    };
    return [kind, readsOf(kind, after)] as const;
  });
}

/** Only ACK has a flag for a kind that has an interval of its own. */
const canBeSlowed = ({ provider, profile }: SurveyedKind): boolean => !provider.ignoresFlag || profile.name === 'ack';

/** Whether a flag of `targetPoll` would slow any of these kinds. */
const hasShortFlag = (kinds: ProviderKinds, targetPoll: number): boolean =>
  kinds.some((kind) => canBeSlowed(kind) && pollsMoreOften(kind, targetPoll));

/**
 * Per-object intervals come first, because the guard can take them back and nothing can take back a flag. A flag is
 * advised only if the stack can stand in for every uncovered object under it. `others` spend the same budgets.
 */
function verdictOn(
  kinds: ProviderKinds,
  targetPoll: number,
  config: Config,
  others: readonly CountedObject[],
): Verdict {
  const none = new Set<CountedObject>();
  const only = (action: Verdict['action']): Verdict => ({ kinds, action, blockers: [], standIn: null, stoodIn: none });
  if (!['crossplane', 'ack'].includes(kinds[0].profile.name)) return only('keep');
  const getsFlag = hasShortFlag(kinds, targetPoll);
  const coversAny = objectsOf(kinds).some(isCovered);
  if (getsFlag && coversAny && honoursAnnotation(kinds) === 'yes') return only('manage-polls');

  const stoodIn = new Set(
    kinds.flatMap((kind) => {
      const { poll = 0, pollFrom } = kind.provider;
      // The stack reads no Deployments, so it knows ACK's interval only from the settings.
      if (!getsFlag && kind.profile.name === 'ack' && pollFrom !== 'setting') return [];
      return kind.objects.filter((object) => canStandIn(kind, object, Math.max(poll, targetPoll)));
    }),
  );
  const standIn = stoodIn.size > 0 ? standInFor(config, [...stoodIn], others) : null;
  const ifUnblocked: Verdict = { ...only(getsFlag ? 'set-flag' : 'keep'), standIn, stoodIn };
  const { now, after } = sumOfReads(readsAfter(ifUnblocked, targetPoll, config).map(([, reads]) => reads));
  // A flag that spares no covered object a poll, or that costs more nudges than it spares polls, would only add a risk.
  const pays = coversAny && after < now;
  const isWorthIt = !standIn || (fitsBudgets(standIn) && (!getsFlag || pays));
  const blockers = kinds.flatMap((kind) => blockersOf(kind, targetPoll, isWorthIt ? stoodIn : none));
  if (blockers.length === 0) return ifUnblocked;
  return { ...ifUnblocked, action: 'blocked', blockers, stoodIn: isWorthIt && !getsFlag ? stoodIn : none };
}

function planProvider(verdict: Verdict, targetPoll: number, config: Config): ProviderPlan {
  const { kinds, action, blockers, standIn } = verdict;
  const [{ provider, profile }] = kinds;
  return {
    provider: provider.name,
    controller: profile.name,
    kinds: kinds.map(kindId).sort(),
    objects: objectsOf(kinds).length,
    covered: objectsOf(kinds).filter(isCovered).length,
    honoursAnnotation: honoursAnnotation(kinds),
    action,
    ...(action === 'set-flag' ? longFlagFor(kinds, targetPoll) : { flag: null, yaml: null, settings: null }),
    runtimeConfig: provider.runtimeConfig ?? null,
    assumed: assumedIntervals(kinds),
    standIn,
    blockers,
    computedReadsPerHour: sumOfReads(readsAfter(verdict, targetPoll, config).map(([, reads]) => reads)),
  };
}

/** One program serves all these kinds, so what one of them shows holds for the rest. */
function honoursAnnotation(kinds: ProviderKinds): ProviderPlan['honoursAnnotation'] {
  if (kinds[0].profile.name !== 'crossplane' || kinds.some((kind) => kind.hasAnswerField === false)) return 'no';
  return kinds.some((kind) => kind.hasAnswerField) ? 'yes' : 'unknown';
}

function blockersOf(surveyed: SurveyedKind, targetPoll: number, stoodIn: ReadonlySet<CountedObject>): Blocker[] {
  const kind = kindId(surveyed);
  if (surveyed.error) return [{ kind, reason: 'not-listed', about: surveyed.error }];
  return surveyed.objects.flatMap((counted) => {
    const { name: object, obstacles, annotatedPoll = targetPoll } = counted;
    const isSafe = stoodIn.has(counted) || !canBeSlowed(surveyed);
    return [
      ...(isSafe ? [] : obstacles.map(({ reason, about }) => ({ kind, object, reason, about }))),
      // upjet adds up to 5% of the flag to an annotation or takes it off, and never polls again if the sum is negative.
      // The annotation blocks even where the provider ignores it today, since an upgrade would make it count.
      ...(annotatedPoll < targetPoll ? [{ kind, object, reason: 'short-interval' }] : []),
    ];
  });
}
