/**
 * Caps what a cluster has in flight, which is the nudges that have been handed out and have no result yet. One kind
 * with a slow webhook can then take up only a part of the cap, and a dead worker's inbox does not fill up.
 */
import { clamp } from 'es-toolkit';
import { SECOND } from '../../../shared/clock.ts';
import type { Config } from '../../../shared/config/schema.ts';
import { kindId } from '../../../shared/model/target.ts';
import { rowId } from '../../../shared/table/rows.ts';
import type { InFlight, Ticket } from '../../../shared/table/tickets.ts';
import { SLOW_AFTER } from '../trouble.ts';

/** A cluster may have ten seconds of its budget in flight, within these bounds. One kind may have half of that. */
const CAP = { span: 10 * SECOND, least: 200, most: 1000 };

/**
 * A kind that has this many slow calls in flight gets no more. Lone changes have a separate allowance of the same size,
 * so that a backlog cannot shut them out.
 */
const MOST_SLOW = 4;

const ASK_AGAIN = { soonest: SECOND, latest: 30 * SECOND };

interface Load {
  count: number;
  slow: number;
  slowLone: number;
  lastSentAt: number;
}

const noLoad = (): Load => ({ count: 0, slow: 0, slowLone: 0, lastSentAt: 0 });

export class Flight {
  readonly #tickets = new Set<string>();
  readonly #rows = new Set<string>();
  readonly #all = noLoad();
  readonly #kinds = new Map<string, Load>();
  readonly #cap: number;
  readonly #hasWorker: boolean;
  readonly #now: number;

  constructor({ budgets }: Config, hasWorker: boolean, marks: readonly InFlight[], now: number) {
    const inSpan = budgets.enabled ? (budgets.cluster.nudges * CAP.span) / budgets.cluster.per : CAP.most;
    this.#cap = clamp(inSpan, CAP.least, CAP.most);
    this.#hasWorker = hasWorker;
    this.#now = now;
    for (const { handedOut, isLone, sentAt } of marks) this.add(handedOut, isLone, sentAt);
  }

  add({ ticket, target }: Ticket, isLone: boolean, sentAt = this.#now): void {
    const isSlow = !this.#hasWorker && this.#now - sentAt > SLOW_AFTER;
    const kind = this.#kinds.get(kindId(target)) ?? noLoad();
    this.#kinds.set(kindId(target), kind);
    this.#tickets.add(ticket);
    this.#rows.add(rowId(target));
    for (const load of [this.#all, kind]) {
      load.count++;
      if (isSlow) load.slow++;
      if (isSlow && isLone) load.slowLone++;
      load.lastSentAt = Math.max(load.lastSentAt, sentAt);
    }
  }

  has({ ticket }: Ticket): boolean {
    return this.#tickets.has(ticket);
  }

  /** A target has one nudge in flight at a time, since that one may leave nothing for its others to do. */
  hasTargetOf({ target }: Ticket): boolean {
    return this.#rows.has(rowId(target));
  }

  /** Which cap keeps the ticket from going, if any: the cluster's or its kind's. */
  fullFor({ target }: Ticket, isLone: boolean): 'cluster' | 'kind' | undefined {
    const { count, slow, slowLone } = this.#kinds.get(kindId(target)) ?? noLoad();
    if (isLone) return slowLone >= MOST_SLOW ? 'kind' : undefined;
    if (this.#all.count >= this.#cap) return 'cluster';
    return count >= this.#cap / 2 || slow >= MOST_SLOW ? 'kind' : undefined;
  }

  /**
   * When to look again whether results have come. The longer nothing could be sent, the longer the wait is likely to
   * last.
   */
  get askAgainAt(): number {
    return this.#now + clamp((this.#now - this.#all.lastSentAt) / 4, ASK_AGAIN.soonest, ASK_AGAIN.latest);
  }
}
