/**
 * Lets a test wait out gaps, retries and timeouts in a fraction of their length. The functions, the embedded queues,
 * the stand-ins and the worker all run in the test's process, so one fake clock serves them all and they agree.
 *
 * A child process or a real server keeps the real time, so a test that has one cannot use this.
 */
import { syncBuiltinESMExports } from 'node:module';
import timers from 'node:timers/promises';
import { delay } from 'es-toolkit';
import { onTestFinished, vi } from 'vitest';
import { systemClock } from '../../shared/clock.ts';

/**
 * How far the clock moves for each real millisecond in which the process has nothing to do. It does not jump to the
 * next timer, because the process may be waiting for a thread that signs or unzips, and the next timer may be a timeout.
 */
const IDLE_STEP = 25;

// Node's own versions of these two do not go through the `setTimeout` that Vitest fakes.
const sleep = (milliseconds: number, value?: unknown, options?: { signal?: AbortSignal }) =>
  delay(milliseconds, options).then(() => value);

function timeoutSignal(milliseconds: number): AbortSignal {
  const controller = new AbortController();
  setTimeout(() => controller.abort(new DOMException('The operation timed out', 'TimeoutError')), milliseconds);
  return controller.signal;
}

/** Puts the current test on the virtual clock. It has to come before the test starts anything. */
export function useVirtualTime(): void {
  const real = {
    setInterval,
    clearInterval,
    sleep: timers.setTimeout,
    timeout: AbortSignal.timeout,
    clock: { ...systemClock },
  };
  vi.useFakeTimers({ toFake: ['Date', 'setTimeout', 'clearTimeout', 'setInterval', 'clearInterval'] });
  timers.setTimeout = sleep;
  syncBuiltinESMExports();
  // A spy on `now` may put this function back after the test, so it must not hold on to the fake `Date`.
  Object.assign(systemClock, { now: () => Date.now(), sleep });
  AbortSignal.timeout = timeoutSignal;

  // Work costs a millisecond for each turn of the event loop, however long a busy machine takes over it.
  let idleSoFar = performance.nodeTiming.idleTime;
  const driver = real.setInterval(() => {
    const { idleTime } = performance.nodeTiming;
    vi.advanceTimersByTime(idleTime - idleSoFar > 0.5 ? IDLE_STEP : 1);
    idleSoFar = idleTime;
  }, 1);

  // These hooks run in reverse, so the clock goes on until all that the test started has stopped.
  onTestFinished(() => {
    real.clearInterval(driver);
    vi.useRealTimers();
    timers.setTimeout = real.sleep;
    syncBuiltinESMExports();
    Object.assign(systemClock, real.clock);
    AbortSignal.timeout = real.timeout;
  });
}
