import { sumBy, uniq } from 'es-toolkit';
import { SECOND } from '../../../shared/clock.ts';
import { groupBy } from '../../../shared/collections.ts';
import type { Config } from '../../../shared/config/schema.ts';
import { answerField } from '../../../shared/controllers/state.ts';
import { kindId } from '../../../shared/model/target.ts';
import type { Provider } from '../../../shared/providers/find.ts';
import { type CountedKind, type CountedObject, isCovered, type SurveyedKind } from './census.ts';
import { needOf, type Obstacle } from './obstacles.ts';
import { plannedReads } from './plan.ts';
import { ownPollOf, type Reads, sumOfReads } from './reads.ts';

/** The objects of a kind that have one obstacle. */
export interface ObstacleGroup extends Obstacle {
  readonly objects: number;
  /** The name of one of them. */
  readonly example: string;
}

export interface KindCoverage {
  readonly apiVersion: string;
  readonly kind: string;
  readonly controller: string;
  readonly provider: string;
  readonly objects: number;
  readonly routable: number;
  readonly unroutable: readonly ObstacleGroup[];
  readonly covered: number;
  /** Includes the unroutable. An object for which several things have to be set up counts under each. */
  readonly uncovered: readonly ObstacleGroup[];
  /** Whether the controller shows that a nudge woke it. */
  readonly confirms: 'yes' | 'no' | 'unknown';
  readonly canPollLess: 'yes' | 'conditional' | 'partly' | 'no' | 'unknown';
  /** What has to be set up before these objects can rely on events. */
  readonly needs: readonly string[];
  /** Why some changes wake nothing, even where an object is routable. */
  readonly gap: string | null;
  /** The provider's interval. */
  readonly pollSeconds: number | null;
  readonly pollFrom: Provider['pollFrom'];
  /** Why that interval is assumed. */
  readonly pollDoubt: string | null;
  /** How many objects have an interval of their own instead. */
  readonly ownIntervals: number;
  /** Despite the name, these are reads and not calls: today, and once the plan is carried out. */
  readonly computedCallsPerHour: Reads | null;
  readonly error: string | null;
}

/** How far each kind of one cluster is covered. */
export interface Coverage {
  readonly version: 1;
  readonly targetPollSeconds: number;
  readonly totals: Pick<KindCoverage, 'objects' | 'routable' | 'covered'> & {
    readonly unknownAccount: number;
    readonly computedCallsPerHour: Reads;
  };
  readonly kinds: readonly KindCoverage[];
}

/** Whether it is covered once all that it needs is set up. */
const isCoverable = ({ obstacles }: CountedObject): boolean => obstacles.every(needOf);

/** A kind that `isShown` leaves out counts only in the total of reads, which is the plan's. */
export function assess(
  surveyed: readonly SurveyedKind[],
  targetPoll: number,
  isShown = (_: SurveyedKind) => true,
  config?: Config,
): Coverage {
  const reads = plannedReads(surveyed, targetPoll, config);
  const kinds = surveyed
    .filter(isShown)
    .map((kind) => assessKind(kind, reads.get(kind) ?? null))
    .sort((a, b) => b.objects - a.objects || kindId(a).localeCompare(kindId(b), 'en'));
  const unknown = kinds.flatMap(({ uncovered }) => uncovered).filter(({ reason }) => reason === 'unknown-account');
  const totals = {
    objects: sumBy(kinds, (kind) => kind.objects),
    routable: sumBy(kinds, (kind) => kind.routable),
    covered: sumBy(kinds, (kind) => kind.covered),
    unknownAccount: sumBy(unknown, (group) => group.objects),
    computedCallsPerHour: sumOfReads([...reads.values()]),
  };
  return { version: 1, targetPollSeconds: targetPoll / SECOND, totals, kinds };
}

function byObstacle(objects: readonly CountedObject[]): ObstacleGroup[] {
  const each = objects.flatMap(({ name, obstacles }) =>
    obstacles.map(({ reason, about }) => ({ reason, about, objects: 1, example: name })),
  );
  return [...groupBy(each, ({ reason, about }) => `${reason} ${about}`).values()]
    .map((group) => ({ ...group[0], objects: group.length }))
    .sort((a, b) => b.objects - a.objects);
}

function assessKind(surveyed: SurveyedKind, reads: Reads | null): KindCoverage {
  const { apiVersion, kind, profile, provider, objects, gap, error = null } = surveyed;
  const unroutable = objects.filter(({ isRoutable }) => !isRoutable);
  const uncovered = byObstacle(objects);
  const gate = profile.gate ? [`the controller's ${profile.gate} feature gate`] : [];
  const needs = uniq([...gate, ...uncovered.flatMap((obstacle) => needOf(obstacle) ?? [])]);
  return {
    apiVersion,
    kind,
    controller: profile.name,
    provider: provider.name,
    objects: objects.length,
    routable: objects.length - unroutable.length,
    unroutable: byObstacle(unroutable),
    covered: objects.filter(isCovered).length,
    uncovered,
    confirms: confirms(surveyed),
    canPollLess: error ? 'unknown' : canPollLess(surveyed, needs),
    needs,
    gap: gap?.reason ?? null,
    pollSeconds: provider.poll === undefined ? null : provider.poll / SECOND,
    pollFrom: provider.pollFrom,
    pollDoubt: provider.poll === undefined ? null : (provider.doubt ?? null),
    ownIntervals: objects.filter((object) => ownPollOf(surveyed, object) !== undefined).length,
    computedCallsPerHour: reads,
    error,
  };
}

function canPollLess({ objects, gap }: CountedKind, needs: readonly string[]): KindCoverage['canPollLess'] {
  if (objects.every(isCoverable)) return needs.length > 0 ? 'conditional' : 'yes';
  const missesOnlySome = gap?.misses === 'some' && objects.some(({ isRoutable }) => isRoutable);
  return missesOnlySome || objects.some(isCoverable) ? 'partly' : 'no';
}

function confirms({ profile, hasAnswerField, hasAnswered }: CountedKind): KindCoverage['confirms'] {
  if (!profile.confirmation) return 'no';
  if (answerField(profile) === undefined || hasAnswered) return 'yes';
  if (hasAnswerField === false) return 'no';
  if (profile.mayNeverEcho) return hasAnswered === false ? 'no' : 'unknown';
  return hasAnswerField ? 'yes' : 'unknown';
}
