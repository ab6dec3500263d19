/** How often an object is polled, and how often it would be without kubenudge. No I/O. */
import { DAY } from '../clock.ts';
import type { ReadsLine } from '../model/reads.ts';
import { kindId } from '../model/target.ts';
import { isLeftOut, longPollOf } from '../polls/entries.ts';
import type { KindWithProvider } from '../polls/stand-in.ts';
import { parseGoDuration } from '../providers/durations.ts';
import { isLongFlag } from '../providers/long-flags.ts';
import type { Cluster } from '../table/control.ts';
import type { Entry } from '../table/inventory.ts';

/** An object's reads a day. Undefined if it does not poll, if its interval is unknown, or if another stack serves it. */
export function pollingOf({ shadow }: Cluster, kind: KindWithProvider, entry: Entry): ReadsLine | undefined {
  const { sync, profile, provider } = kind;
  if (provider.poll === undefined || entry.frozen === 'paused' || isLeftOut(entry)) return undefined;
  const ours = longPollOf(entry);
  const users = sync.honoursPoll && ours === undefined ? parseGoDuration(entry.poll ?? '') || undefined : undefined;
  // What a long flag saves is credited to kubenudge only where it may nudge the object.
  const isMadeUpFor = isLongFlag(provider.poll, profile) && !shadow && entry.reason !== 'ignored';
  const before = users ?? (isMadeUpFor ? profile.defaultPoll : undefined) ?? provider.poll;
  const after = users ?? ours ?? provider.poll;
  const { target, keys } = entry;
  return {
    cluster: target.cluster,
    kind: kindId(target),
    account: keys[0]?.account,
    namespace: target.namespace,
    counts: { baseline: DAY / before, spared: DAY / before - DAY / after },
  };
}
