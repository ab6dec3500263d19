/** Changes instances behind the provider's back, and times each until the provider's call that puts it right. */
import { setTimeout as sleep } from 'node:timers/promises';
import { percentile, until } from './measure.ts';

export const CALLS_PER_SECOND = 5;

/** A correction takes two calls and the read after it takes a third, so drift at this pace is just within the cloud's limit. */
const DRIFT_EVERY_MS = 700;
const GOLDEN_RATIO = (1 + Math.sqrt(5)) / 2;

/** Picks evenly spaced ids, so that drifts fall all over a round of polls, and shuffles them, so that they do not keep step with it. */
export const spread = (ids: readonly string[], count: number) =>
  Array.from({ length: count }, (_, index) => index)
    .sort((a, b) => ((a * GOLDEN_RATIO) % 1) - ((b * GOLDEN_RATIO) % 1))
    .map((index) => ids[Math.floor((index * ids.length) / count)]);

/** The cloud's events go to `stack`, if there is one. */
export async function timeCorrections(
  { cloud, nextCall },
  ids: readonly string[],
  { stack, every = DRIFT_EVERY_MS } = {},
) {
  cloud.behaviour.callsPerSecond = CALLS_PER_SECOND;
  const sending = [];
  const forward = (event) => sending.push(stack?.send([event]));
  cloud.on('event', forward);

  const [began, callsBefore] = [performance.now(), cloud.calls.length];
  const waits = [];
  for (const id of ids) {
    const at = performance.now();
    void nextCall('ModifyInstanceAttribute', id).then((corrected) => waits.push(corrected - at));
    cloud.modify(id, 'm5.large');
    await sleep(every);
  }
  await until('every drift to be corrected', () => waits.length === ids.length);
  const [calls, ms] = [cloud.calls.length - callsBefore, performance.now() - began];

  cloud.off('event', forward);
  await Promise.all(sending);
  return { drifts: ids.length, p50: percentile(waits, 0.5), p99: percentile(waits, 0.99), calls, ms };
}
