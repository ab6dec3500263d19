import { pauseOver } from '../delivery/pauses.ts';
import type { Entry } from '../table/inventory.ts';
import { isOursToTakeBack, type PollSituation } from './desired.ts';
import { longPollOf } from './entries.ts';

/** Whether a change to the object would wait for its long poll, because an operator's pause holds its nudges back. */
export const hasPausedLongPoll = (
  { cluster, control, now }: Pick<PollSituation, 'cluster' | 'control' | 'now'>,
  entry: Entry,
): boolean =>
  longPollOf(entry) !== undefined &&
  isOursToTakeBack(cluster, entry) &&
  pauseOver(control, { target: entry.target, account: entry.keys[0]?.account }, now) !== undefined;
