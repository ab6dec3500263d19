/**
 * Keeps the times of an object's recent edits in its entry. An edit in the cluster explains a controller's write to the
 * cloud, which would otherwise count as drift that events missed (`shared/evidence/judge.ts`). No I/O.
 */
import { DAY } from '../clock.ts';
import { LIMITS } from '../limits.ts';
import type { Edit, Lifecycle } from '../model/activity.ts';
import type { KubeObject } from '../model/target.ts';
import type { Comparison } from './diff.ts';

/** A correction is judged within two days, or not at all. */
const KEEP_EDITS = 2 * DAY;

export function lifecycleOf({ metadata: { generation = 0, creationTimestamp } }: KubeObject): Lifecycle {
  const createdAt = Date.parse(creationTimestamp ?? '');
  return { generation, ...(createdAt > 0 && { createdAt }) };
}

/** What was edited since the last sync, if anything. */
export function editedPart({ before, after }: Comparison): Edit['of'] | undefined {
  if (before?.generation === undefined || before.target.uid !== after?.target.uid) return undefined;
  const pauseChanged = (before.frozen === 'paused') !== (after?.frozen === 'paused');
  if (before.generation !== after?.generation || pauseChanged) return 'spec';
  return before.poll === after?.poll ? undefined : 'poll';
}

/** Hands an object's edits on to its new entry, along with the one that was made in this span, if any. */
export function withEdits(compared: Comparison, span: Omit<Edit, 'of'>): Comparison {
  const { before, after } = compared;
  if (!before || !after || before.target.uid !== after.target.uid) return compared;
  const of = editedPart(compared);
  if (!of) return { ...compared, after: { ...after, edits: before.edits } };
  const edits = [...(before.edits ?? []).filter(({ until }) => span.until - until < KEEP_EDITS), { of, ...span }];
  // Past the limit, the two oldest are joined and not dropped, so that an object which is edited all the time raises no
  // false alarm.
  const [first, second, ...rest] = edits;
  const tooMany = first && second && edits.length > LIMITS.editsPerObject;
  return { ...compared, after: { ...after, edits: tooMany ? [{ ...second, from: first.from }, ...rest] : edits } };
}
