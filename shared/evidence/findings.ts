/**
 * Decides what findings mean for an object's cover. A finding is a stored sign that an object needs its poll: an
 * unannounced correction or change of status, or a controller that never stops writing. No I/O.
 */
import { countBy } from 'es-toolkit';
import { lastEditOf } from '../model/activity.ts';
import { kindId, targetId } from '../model/target.ts';
import type { Entry } from '../table/inventory.ts';
import type { KindSync } from '../table/syncs.ts';
import type { Findings } from '../table/unannounced.ts';

/** Once events have missed changes to this many of a kind's objects, they are taken to miss them for the rest too. */
const WHOLE_KIND = { objects: 3, share: 0.05 };

/** The reason, if any, why what has been seen of an object or its kind costs it its cover. */
export type FindingOf = (sync: Pick<KindSync, 'objects'>, entry: Entry) => string | undefined;

/** How many of a cluster's objects have had a change that events missed, by `kindId`. */
export function missesByKind(findings: Findings): Partial<Record<string, number>> {
  const missed = [...findings].filter(([, all]) => all.some(({ of }) => of !== 'never-converges'));
  return countBy(missed, ([id]) => id.split('/')[1] ?? '');
}

export const isKindMissed = (misses: number | undefined, { objects }: Pick<KindSync, 'objects'>): boolean =>
  (misses ?? 0) >= Math.max(WHOLE_KIND.objects, objects * WHOLE_KIND.share);

/** For the findings of one cluster. */
export function weighFindings(findings: Findings): FindingOf {
  const misses = missesByKind(findings);
  return (sync, entry) => {
    // An edit of the spec may have ended a controller's loop, so it clears `never-converges`. If the loop goes on, it
    // is found again.
    const own = findings
      .get(targetId(entry.target))
      ?.find(({ of, at }) => of !== 'never-converges' || at > lastEditOf(entry));
    return own?.of ?? (isKindMissed(misses[kindId(entry.target)], sync) ? 'unannounced-in-kind' : undefined);
  };
}
