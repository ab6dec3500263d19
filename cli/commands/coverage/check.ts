/** `coverage --check`: whether any object that depends on its poll has been given a slow one. */
import { uniq } from 'es-toolkit';
import { SECOND } from '../../../shared/clock.ts';
import type { AssumedInterval } from '../../../shared/model/providers.ts';
import { kindId } from '../../../shared/model/target.ts';
import { BUILT_IN_INTERVALS } from '../../../shared/providers/built-in-intervals.ts';
import { assumedIntervals } from '../../../shared/providers/find.ts';
import { LONGEST_SHORT_POLL } from '../../../shared/providers/long-flags.ts';
import { type CountedObject, isCovered, type SurveyedKind } from './census.ts';
import type { Obstacle } from './obstacles.ts';
import { ownPollOf } from './reads.ts';

export interface SlowObject extends Obstacle {
  readonly kind: string;
  readonly object: string;
  readonly pollSeconds: number;
  readonly setBy: 'annotation' | 'provider';
}

export interface Check {
  /** `incomplete`: nothing was found, but a kind could not be listed. */
  readonly result: 'passed' | 'failed' | 'incomplete';
  /** The uncovered objects that poll slowly, each with its first obstacle. */
  readonly slow: readonly SlowObject[];
  /** How many other objects poll slowly, and pass only because the stack is to stand in for them. */
  readonly stoodIn: number;
  /** The providers with uncovered objects whose interval could not be read. A pass holds only if they have their default. */
  readonly assumed: readonly string[];
  /** What was taken in place of those intervals, and why. */
  readonly assumedIntervals: readonly AssumedInterval[];
  /** The controllers that ignore nudges without a feature gate, which their objects do not show. */
  readonly gated: readonly string[];
}

/** A poll is slow if it is longer than both `LONGEST_SHORT_POLL` and the kind's default, which for ACK is ten hours. */
function slowObjectsOf(kind: SurveyedKind, stoodIn: ReadonlySet<CountedObject>): SlowObject[] {
  const limit = Math.max(LONGEST_SHORT_POLL, BUILT_IN_INTERVALS.get(kindId(kind)) ?? kind.profile.defaultPoll ?? 0);
  return kind.objects.flatMap((counted) => {
    const [obstacle] = counted.obstacles;
    const own = ownPollOf(kind, counted) ?? 0;
    // Where the provider may be one that ignores annotations, a short one does not make up for a long flag.
    const poll = own > 0 && kind.hasAnswerField ? own : Math.max(own, kind.provider.poll ?? 0);
    if (!obstacle || counted.isPaused || stoodIn.has(counted) || poll <= limit) return [];
    return {
      kind: kindId(kind),
      object: counted.name,
      reason: obstacle.reason,
      about: obstacle.about,
      pollSeconds: Math.round(poll / SECOND),
      setBy: poll === own ? 'annotation' : 'provider',
    };
  });
}

/** `stoodIn` are the objects that the stack is trusted to nudge in place of their polls. */
export function check(surveyed: readonly SurveyedKind[], stoodIn: ReadonlySet<CountedObject> = new Set()): Check {
  const slow = surveyed.flatMap((kind) => slowObjectsOf(kind, stoodIn));
  const providersOf = (fits: (kind: SurveyedKind) => boolean): string[] =>
    uniq(surveyed.filter(fits).map(({ provider }) => provider.name)).sort();
  const otherwise = surveyed.some(({ error }) => error) ? 'incomplete' : 'passed';
  return {
    result: slow.length > 0 ? 'failed' : otherwise,
    slow,
    stoodIn: stoodIn.size,
    assumed: providersOf(({ provider, objects }) => provider.pollFrom === 'assumed' && !objects.every(isCovered)),
    assumedIntervals: assumedIntervals(surveyed.filter(({ objects }) => !objects.every(isCovered))),
    gated: providersOf(({ profile }) => profile.gate !== undefined),
  };
}
