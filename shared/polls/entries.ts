/** What an inventory entry says of its object's poll. */

import { parseOwnPoll } from '../controllers/poll-interval.ts';
import type { Entry } from '../table/inventory.ts';

/** The long poll that an object has from us, as discovery last saw it. */
export const longPollOf = (entry: Entry | undefined): number | undefined => parseOwnPoll(entry?.poll);

/** The long poll that it will have once what is queued for it has been done. */
export const comingPollOf = (entry: Entry | undefined): number | undefined =>
  entry?.decided ? entry.decided.interval : longPollOf(entry);

export const hasOrGetsLongPoll = (entry: Entry | undefined): boolean =>
  longPollOf(entry) !== undefined || comingPollOf(entry) !== undefined;

const LEFT_OUT = ['other-account', 'excluded-account', 'excluded-namespace', 'excluded-kind'];

/** Whether this stack's settings leave the object out. Another stack may then serve it. */
export const isLeftOut = ({ reason = '' }: Pick<Entry, 'reason'>): boolean => LEFT_OUT.includes(reason);

/** An object with no key can still be nudged, unless kubenudge has been told to leave it alone. */
export const canBeNudged = (entry: Pick<Entry, 'reason'>): boolean => !isLeftOut(entry) && entry.reason !== 'ignored';
