import { History } from './history.ts';
import { Random } from './random.ts';

export const EPOCH = Date.UTC(2031, 0, 1);

export class NeverEndsError extends Error {}

/** The probability of each fault, for each call or message that it can befall. */
export const NO_FAULTS = {
  /** The process dies, before the call or after it took effect. */
  crash: 0,
  /** The call fails: throttled, applied in part, or applied with its answer lost. */
  error: 0,
  /** The call or message takes seconds, so others overtake it. */
  stall: 0,
  /** The SDK sends a call twice, or SQS delivers a message twice. */
  repeat: 0,
  /** A listing or watch fails, expires or is cut short, or a sync runs out of time. */
  listing: 0,
  /** A controller writes status just after the object was read. */
  conflict: 0,
  /** The table refuses a write, and still serves reads. */
  tableWrites: 0,
};

/** Virtual time, chance, and the record of what happened. */
export class World {
  now = EPOCH;
  faults = NO_FAULTS;
  /** The most that two processes' clocks differ. */
  skew = 0;
  /** The longest that a call usually takes each way. */
  latency = 10;
  /** Something that takes more steps than this is taken never to end. */
  mostSteps = 200_000;
  /** Called when nothing is left to happen. It may set further timers. */
  onIdle = () => {};
  readonly history = new History();
  readonly random: Random;
  /** Present only on a replay, so that `trace?.(…)` otherwise costs nothing. */
  readonly trace?: (line: string) => void;
  /** The next is last. */
  readonly #timers: { at: number; run?: () => void; wakesNobody?: boolean }[] = [];
  readonly #schedules: { at: number; period: number; run: () => void }[] = [];

  constructor(seed: number, lines?: string[]) {
    this.random = new Random(seed);
    this.trace = lines && ((line) => lines.push(`${stamp(this.now).padStart(11)}  ${line}`));
  }

  suffers(fault: keyof typeof NO_FAULTS): boolean {
    return this.random.chance(this.faults[fault]);
  }

  /** Returns the way to cancel it. `wakesNobody` promises that it settles no promise, which makes it cheaper. */
  after(delay: number, run: () => void, wakesNobody = false): () => void {
    const at = this.now + Math.ceil(delay);
    let [index, end] = [0, this.#timers.length];
    while (index < end) {
      const middle = (index + end) >> 1;
      if (this.#timers[middle].at > at) index = middle + 1;
      else end = middle;
    }
    const timer = { at, run, wakesNobody };
    this.#timers.splice(index, 0, timer);
    return () => {
      timer.run = undefined;
    };
  }

  /** Repeats for as long as anything else is left to happen. It does not keep the world going by itself. */
  every(period: number, run: () => void): void {
    this.#schedules.push({ at: this.now + this.random.between(1, period), period, run });
  }

  /**
   * Runs until nothing is left to happen. Node settles every promise between two immediates, so each step sees the
   * product at rest. They are queued by the hundred to save turns of the event loop.
   */
  settle(): Promise<void> {
    return new Promise((resolve, reject) => {
      let steps = 0;
      let over = false;
      const step = () => {
        if (over) return;
        let timer;
        do {
          timer = this.#next();
          over = !timer || steps > this.mostSteps;
          if (over) return timer ? reject(new NeverEndsError('the work never ends')) : resolve();
          this.now = timer.at;
          timer.run();
        } while (timer.wakesNobody);
        if (++steps % 100 === 0) queueSteps();
      };
      const queueSteps = () => {
        for (let count = 0; count < 100; count++) setImmediate(step);
      };
      queueSteps();
    });
  }

  #next() {
    const timers = this.#timers;
    while (timers.length > 0 && !timers.at(-1).run) timers.pop();
    if (timers.length === 0) this.onIdle();
    let due;
    for (const each of this.#schedules) if (each.at < (due ?? timers.at(-1))?.at) due = each;
    if (!due) return timers.pop();
    const { at, run } = due;
    due.at += due.period;
    return { at, run };
  }
}

/** A time as a trace shows it. */
export const stamp = (at: number): string => `${((at - EPOCH) / 1000).toFixed(3)}s`;
