import type { Entry } from '../table/inventory.ts';
import { isOursToTakeBack, isPausedByOperator, type PollSituation } from './desired.ts';
import { longPollOf } from './entries.ts';

/** Whether a change to the object would wait for its long poll, because an operator's pause holds its nudges back. */
export const hasPausedLongPoll = (
  situation: Pick<PollSituation, 'cluster' | 'control' | 'now'>,
  entry: Entry,
): boolean =>
  longPollOf(entry) !== undefined && isOursToTakeBack(situation.cluster, entry) && isPausedByOperator(situation, entry);
