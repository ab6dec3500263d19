/** Whether the stack could nudge a provider's uncovered objects in place of the polls that a long flag takes away. */

import { SECOND } from '../../../shared/clock.ts';
import { sumRecords } from '../../../shared/collections.ts';
import type { Config } from '../../../shared/config/schema.ts';
import { budgetsOf, estimateDrain } from '../../../shared/delivery/budgets.ts';
import { isLongFlag } from '../../../shared/providers/long-flags.ts';
import { type CountedObject, isCovered, type SurveyedKind } from './census.ts';
import { ownPollOf } from './reads.ts';

export interface StandIn {
  /** The uncovered objects that the stack would nudge. */
  readonly objects: number;
  /** `polls.standInEvery`. */
  readonly everySeconds: number;
  /** How long the budgets take to nudge each once, with those of the providers that come before it in the plan. */
  readonly passSeconds: number;
}

export const fitsBudgets = ({ passSeconds, everySeconds }: StandIn): boolean => passSeconds <= everySeconds;

/** Whether the stack stands in for an uncovered object while its provider's flag is `poll`. */
export const canStandIn = (kind: SurveyedKind, object: CountedObject, poll: number): boolean =>
  !isCovered(object) &&
  object.canBeNudged &&
  // A credential that lapses is an outage, so it must not depend on the stack.
  !object.renewsCredential &&
  // The stack goes by the flag for all kinds, and leaves an object's own interval alone.
  !kind.provider.ignoresFlag &&
  ownPollOf(kind, object) === undefined &&
  isLongFlag(poll, kind.profile);

/** How many milliseconds one nudge of each object takes of the budgets that clusters share, by the budget's name. */
export const sharedLoadOf = (config: Config, objects: Iterable<CountedObject>): Record<string, number> =>
  sumRecords(
    [...objects]
      .flatMap(({ spender, isPaused }) => (isPaused ? [] : budgetsOf(config, spender)))
      .filter(({ of }) => of === 'service')
      .map(({ name, per, nudges }) => ({ [name]: per / nudges })),
  );

/** `others` are stood in for already, and spend the same budgets. */
export function standInFor(
  config: Config,
  objects: readonly CountedObject[],
  others: Iterable<CountedObject>,
): StandIn {
  const estimate = estimateDrain(config);
  for (const { spender, isPaused } of [...objects, ...others]) if (!isPaused) estimate.add(spender);
  return { objects: objects.length, everySeconds: config.polls.standInEvery / SECOND, passSeconds: estimate.seconds() };
}
