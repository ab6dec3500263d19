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
  // Only a canary needs them, so a cold start does not wait for them.
  const sufficient = memoize(({ feeds }: Cloud) => feeds.canaries?.sufficientDigests(stack, config) ?? []);

  /** A signal counts by its own time, however long it has waited, but cannot vouch for the future. */
  const timeOf = ({ time = Number.POSITIVE_INFINITY }: SignOfLife): number => Math.min(time, clock.now());

  /** The request goes first: after a crash before the signal is stored, the redelivered signal still finds the gap. */
  async function arrive(of: Feed, last: Arrivals | undefined, time: number, longestWait: number): Promise<Arrivals> {
    if (isOverdue(last, time, longestWait))
      await putSweepRequest(table, { of, from: last?.at, notBefore: clock.now() });
    return withArrival(last, time, longestWait);
  }

  async function recordSignal(signal: Signal, feed: Feed, time: number): Promise<void> {
    const last = await readSignal(table, signal, feed);
    // Only a heartbeat has a schedule by which a single loss would show.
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
    // A rule's first canary follows the last through any rule, so that a gap across a change of rules shows too.
    const before = last ?? maxBy(all, ({ at }) => at);
    // A proof follows the last proof. Whatever came in between came from rules that may have let events slip.
    const previous = isProof && before?.proof && time > before.at ? { ...before, at: before.proof.at } : before;
    const arrivals = await arrive(feed, previous, time, missedAfter(silentAfter));
    const proof = isProof ? { since: last?.proof?.since ?? time, at: arrivals.at } : (last?.proof ?? null);
    // One that was overtaken can fill a gap, but says nothing of the rules as they are now.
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
      const [feed, time] = [feedOf(reading), timeOf(reading)];
      if (reading.canary) await recordCanary(feed, time, reading.path);
      if (!reading.canary || cloudOfFeed(feed).feeds.canaries?.areHeartbeats)
        await recordSignal('heartbeat', feed, time);
      return;
    }
    if (reading.signOfLife) await recordEvent(feedOf(reading.signOfLife), timeOf(reading.signOfLife));
    if (reading.oversized) await requestServiceSweep(access, reading.oversized);
  };
}

const feedOf = ({ account, region }: SignOfLife): Feed => ({ account, region });

/** An open request serves this write too. If the last was served within the hour, the new one waits for the hour's end. */
async function requestServiceSweep({ table, clock }: FeedAccess, of: FeedPart): Promise<void> {
  const last = await readSweepRequest(table, of);
  if (last && last.takenAt === undefined) return;
  const notBefore = last?.takenAt === undefined ? clock.now() : last.takenAt + SERVICE_SWEEP_INTERVAL;
  await putSweepRequest(table, { of, from: clock.now(), notBefore });
}
