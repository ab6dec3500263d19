/** When a provider polls so seldom that kubenudge stands in for it. `coverage` and the stack both go by this. */
import { MINUTE } from '../clock.ts';
import type { Config } from '../config/schema.ts';
import type { Profile } from '../controllers/profiles.ts';
import type { ProviderFacts } from '../model/providers.ts';

/** A poll of up to this length finds a change soon enough by itself. */
export const LONGEST_SHORT_POLL = 30 * MINUTE;

/** A controller's default is never a long flag. ACK's is ten hours, and kubenudge did not take those polls away. */
export const isLongFlag = (poll: number | undefined, { defaultPoll = 0 }: Profile): boolean =>
  poll !== undefined && poll > Math.max(LONGEST_SHORT_POLL, defaultPoll);

/** Whether any kind of a cluster may be under a long flag. It needs no list of the kinds. */
export const mayHaveLongFlag = ({ polls }: Config, facts: ProviderFacts | undefined): boolean =>
  [...Object.values(polls.providerIntervals), ...(facts?.providers.map(({ poll = 0 }) => poll) ?? [])].some(
    (poll) => poll > LONGEST_SHORT_POLL,
  );
