import { setTimeout } from 'node:timers/promises';
import type { SyncCommand } from '../shared/queues/workers.ts';

/** Waits for `milliseconds`, or until `signal` aborts. */
export const sleepUnlessAborted = (milliseconds: number, signal: AbortSignal): Promise<unknown> =>
  Promise.allSettled([setTimeout(milliseconds, undefined, { signal })]);

/** Runs one round at a time: at an interval, and at once when the hub asks. */
export class Schedule {
  #commands: SyncCommand[] = [];
  #wake = new AbortController();
  #repairing = false;

  /**
   * A second repair in a row waits for the interval. Otherwise a kind that the hub cannot store would be listed
   * nonstop.
   */
  command(command: SyncCommand): void {
    this.#commands.push(command);
    if (command.type === 'sync' || !this.#repairing) this.#wake.abort();
  }

  async run(round: (commands: SyncCommand[]) => Promise<unknown>, every: number, stop: AbortSignal): Promise<void> {
    stop.addEventListener('abort', () => this.#wake.abort(), { once: true });
    while (!stop.aborted) {
      const commands = this.#commands.splice(0);
      this.#repairing = commands.some(({ type }) => type === 'repair');
      this.#wake = new AbortController();
      await Promise.all([round(commands), sleepUnlessAborted(every, this.#wake.signal)]);
    }
  }
}
