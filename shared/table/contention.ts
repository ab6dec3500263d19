import type { Clock } from '../clock.ts';

/**
 * A lost race means that another invocation has won and is done, so this many tries cover any concurrency that a stack
 * has.
 */
const RACES = { most: 30, longestPause: 100 };

export class ContentionError extends Error {
  override name = 'ContentionError';
}

/** Repeats a read and its conditional write. `attempt` returns undefined if another invocation wrote in between. */
export async function untilUncontended<T>(
  clock: Clock,
  item: string,
  attempt: () => Promise<T | undefined>,
): Promise<T> {
  for (let race = 0; race < RACES.most; race++) {
    const result = await attempt();
    if (result !== undefined) return result;
    await clock.sleep(clock.random() * RACES.longestPause);
  }
  throw new ContentionError(`lost ${RACES.most} races for ${item}`);
}
