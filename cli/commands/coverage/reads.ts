/** How often objects are read, today and with longer polls. */
import { sumBy } from 'es-toolkit';
import { HOUR } from '../../../shared/clock.ts';
import type { CountedKind, CountedObject, SurveyedKind } from './census.ts';

/** Reads of the cloud in an hour, computed as one for each object and poll. Nothing here is measured. */
export interface Reads {
  readonly now: number;
  readonly after: number;
}

export const sumOfReads = (reads: readonly (Reads | null)[]): Reads => ({
  now: Number(sumBy(reads, (each) => each?.now ?? 0).toFixed(2)),
  after: Number(sumBy(reads, (each) => each?.after ?? 0).toFixed(2)),
});

/** An object's own interval. A provider reads the annotation only if it also has the field to answer a nudge in. */
export const ownPollOf = ({ hasAnswerField }: CountedKind, { annotatedPoll }: CountedObject): number | undefined =>
  hasAnswerField === false ? undefined : annotatedPoll;

/** The reads of a kind today, and once each object is woken as often as `after` says, given its provider's present interval. */
export function readsOf(kind: SurveyedKind, after: (object: CountedObject, poll: number) => number): Reads | null {
  const { poll } = kind.provider;
  if (poll === undefined || kind.error) return null;
  const polling = kind.objects.filter(({ isPaused }) => !isPaused);
  return sumOfReads(
    polling.map((object) => {
      const own = ownPollOf(kind, object);
      // Neither a flag nor kubenudge overrides an interval that someone gave the object.
      return { now: HOUR / (own ?? poll), after: HOUR / (own ?? after(object, poll)) };
    }),
  );
}
