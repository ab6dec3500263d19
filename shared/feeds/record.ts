/** What `route` writes down about feeds: the arrival of their signals, and requests to make up for lost events. */

import { maxBy, memoize } from 'es-toolkit';
import { HOUR, MINUTE } from '../clock.ts';
import type { Cloud } from '../clouds/cloud.ts';
import { cloudOfFeed } from '../clouds/index.ts';
import { LIMITS } from '../limits.ts';
import type { Reading, SignOfLife } from '../model/event.ts';
import { type CanaryPath, type Feed, type FeedPart, feedId } from '../model/feed.ts';
import { type Arrivals, putCanary, putSignal, readCanaries, readSignal, type Signal } from '../table/signals.ts';
import { putSweepRequest, readSweepRequest } from '../table/sweeps.ts';
import { isOverdue, missedAfter, withArrival } from './arrivals.ts';
import type { FeedAccess } from './state.ts';

/** The least time between two sweeps of one service in one feed. */
export const SERVICE_SWEEP_INTERVAL = HOUR;

/** Records what an event says about its feed. Most events say nothing new, and cost no call. */
export type RecordFeed = (reading: Reading) => Promise<void>;

/** `stack` is the name of the hub's stack. */
export function createFeedRecorder(access: FeedAccess, stack: string): RecordFeed {
  const { table, clock, config } = access;
  const { silentAfter } = config.timing;
  // The digests of rules that forward all that the hub needs. They are worked out at the first canary, so that a cold
  // start does not wait for them.
  const sufficient = memoize(({ feeds }: Cloud) => feeds.canaries?.sufficientDigests(stack, config) ?? []);

  /**
   * A signal counts by when it was sent, so a backlog in the hub leaves no gap and a replayed signal proves nothing. A
   * time in the future counts as now.
   */
  const timeOf = ({ time = Number.POSITIVE_INFINITY }: SignOfLife): number => Math.min(time, clock.now());

  /**
   * Adds a signal, and requests a sweep if it ends a gap. The request is stored before the signal. In the other order,
   * a crash between the two would lose the sweep, since the redelivered signal would find no gap.
   */
  async function arrive(of: Feed, last: Arrivals | undefined, time: number, longestWait: number): Promise<Arrivals> {
    if (isOverdue(last, time, longestWait))
      await putSweepRequest(table, { of, from: last?.at, notBefore: clock.now() });
    return withArrival(last, time, longestWait);
  }

  async function recordSignal(signal: Signal, feed: Feed, time: number): Promise<void> {
    const last = await readSignal(table, signal, feed);
    // A heartbeat has a schedule, so even one missing heartbeat is a gap. Ordinary events have none.
    const arrivals = await arrive(feed, last, time, signal === 'heartbeat' ? missedAfter(silentAfter) : silentAfter);
    const hasReceipts = signal === 'heartbeat' && config.timing.historyEvery > 0;
    const receiptsSince = hasReceipts ? (last?.receiptsSince ?? clock.now()) : undefined;
    const isStored = await putSignal(table, signal, { ...last, ...feed, ...arrivals, receiptsSince });
    if (!isStored) await recordSignal(signal, feed, time);
  }

  async function recordCanary(feed: Feed, time: number, path: CanaryPath | undefined): Promise<void> {
    const all = await readCanaries(table, feed);
    const last = all.find(({ rule }) => rule === path?.rule);
    const isProof = path !== undefined && sufficient(cloudOfFeed(feed)).includes(path.digest);
    // A rule's first canary is compared with the last canary of any rule, so that a gap across a change of rules is
    // found.
    const before = last ?? maxBy(all, ({ at }) => at);
    // A proof is compared with the last proof, since any canaries in between came from rules that may have dropped
    // events.
    const previous = isProof && before?.proof && time > before.at ? { ...before, at: before.proof.at } : before;
    const arrivals = await arrive(feed, previous, time, missedAfter(silentAfter));
    const proof = isProof ? { since: last?.proof?.since ?? time, at: arrivals.at } : (last?.proof ?? null);
    // A canary that arrives after a newer one can fill a gap, but says nothing of the rules as they are now.
    const news = last && time < last.at ? {} : { rule: path?.rule, rules: path && [...path.rules], proof };
    const isStored = await putCanary(table, { ...last, ...feed, ...arrivals, ...news });
    if (!isStored) await recordCanary(feed, time, path);
  }

  // Every event of a feed without heartbeats is a sign of life. A process records one of them in each interval.
  const interval = Math.min(MINUTE, silentAfter / 10);
  const recorded = new Map<string, number>();

  async function recordEvent(feed: Feed, time: number): Promise<void> {
    const id = feedId(feed);
    const last = recorded.get(id);
    if (last !== undefined && Math.abs(time - last) < interval) return;
    if (recorded.size >= LIMITS.feeds) recorded.clear();
    recorded.set(id, time);
    await recordSignal('event', feed, time).catch((error: unknown) => {
      recorded.delete(id);
      throw error;
    });
  }

  return async (reading) => {
    if (reading.type === 'heartbeat') {
      const [feed, time] = [senderOf(reading), timeOf(reading)];
      if (reading.canary) await recordCanary(feed, time, reading.path);
      if (!reading.canary || cloudOfFeed(feed).feeds.canaries?.areHeartbeats)
        await recordSignal('heartbeat', feed, time);
      return;
    }
    if (reading.signOfLife) await recordEvent(senderOf(reading.signOfLife), timeOf(reading.signOfLife));
    if (reading.oversized) await requestServiceSweep(access, reading.oversized);
  };
}

const senderOf = ({ account, region }: SignOfLife): Feed => ({ account, region });

/**
 * Requests a sweep of one service, for a write that was too large to report its resources. A request that is still open
 * serves this write too. If the last one was served within the hour, the new one waits until that hour is over.
 */
async function requestServiceSweep({ table, clock }: FeedAccess, of: FeedPart): Promise<void> {
  const last = await readSweepRequest(table, of);
  if (last && last.takenAt === undefined) return;
  const notBefore = last?.takenAt === undefined ? clock.now() : last.takenAt + SERVICE_SWEEP_INTERVAL;
  await putSweepRequest(table, { of, from: clock.now(), notBefore });
}
