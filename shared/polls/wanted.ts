/** A change of a poll interval can wait for hours, so each attempt asks whether it is still wanted. No I/O. */
import { DECIDED_ANEW } from '../backlog/backlog.ts';
import { MINUTE } from '../clock.ts';
import { COVERED } from '../coverage/object.ts';
import { hold } from '../delivery/transitions.ts';
import type { Nudge, Result } from '../model/nudge.ts';
import type { Cluster } from '../table/control.ts';
import type { Entry } from '../table/inventory.ts';

/** A review queues a change before it stores its decision. If that has not followed by now, the review has crashed. */
const DECISION_FOLLOWS_WITHIN = 2 * MINUTE;

/** The result that ends the change or puts it off, or undefined if it may go on. */
export function stopPollChange(
  cluster: Cluster,
  entry: Entry | undefined,
  nudge: Nudge,
  now: number,
): Result | undefined {
  const { at = 0, interval } = entry?.decided ?? {};
  if (at > nudge.due && interval !== nudge.interval) return DECIDED_ANEW;
  if (nudge.purpose === 'withdrawal') return undefined;

  // A grant is held and not ended, since the obstacle may pass. If it stays, the next review calls the grant off.
  const held = (reason: string): Result => ({ outcome: 'held', reason, next: hold(nudge, now) });
  if (interval !== nudge.interval)
    return now - nudge.due > DECISION_FOLLOWS_WITHIN ? DECIDED_ANEW : held('its decision has not been stored yet');
  if (entry?.ownCover !== COVERED) return held('its object has lost its cover');
  return cluster.managePolls && !cluster.shadow ? undefined : held('its cluster takes no long polls now');
}
