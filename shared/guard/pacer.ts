import { minBy } from 'es-toolkit';
import type { Clock } from '../clock.ts';
import { groupBy } from '../collections.ts';
import type { NamedBudget } from '../delivery/budgets.ts';

interface Spender {
  readonly budgets: readonly NamedBudget[];
}

/** Keeps budgets in memory, for one process that does one thing at a time. The stack keeps its own in its table. */
export class Pacer {
  readonly #clock: Clock;
  /** For each budget, the times of its latest patches. It keeps as many as the budget allows in one window. */
  readonly #spent = new Map<string, number[]>();

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  spend({ budgets }: Spender): void {
    for (const { name, nudges } of budgets) {
      this.#spent.set(name, [...(this.#spent.get(name) ?? []), this.#clock.now()].slice(-nudges));
    }
  }

  /**
   * Yields each item once all its budgets have room. Items with the same budgets share a queue, so one that has to wait
   * holds up no other queue. An item for which `skip` holds is dropped without a wait.
   */
  async *inTurn<Item extends Spender>(items: readonly Item[], skip: (item: Item) => boolean): AsyncIterable<Item> {
    const groups = groupBy(items, ({ budgets }) => budgets.map(({ name }) => name).join(' '));
    const queues = new Set([...groups.values()].map((queue) => ({ first: queue[0], waiting: queue.toReversed() })));
    for (;;) {
      const queue = minBy([...queues], ({ first }) => this.#roomAt(first));
      if (!queue) return;
      const item = queue.waiting.pop();
      if (queue.waiting.length === 0) queues.delete(queue);
      if (!item || skip(item)) continue;
      const wait = this.#roomAt(item) - this.#clock.now();
      if (wait > 0) await this.#clock.sleep(wait);
      yield item;
    }
  }

  #roomAt({ budgets }: Spender): number {
    const times = budgets.map(({ name, nudges, per }) => (this.#spent.get(name)?.at(-nudges) ?? -per) + per);
    return Math.max(0, ...times);
  }
}
