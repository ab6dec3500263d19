/**
 * How much room the budgets have for one step of a drain.
 *
 * A service's budget is shared by all clusters, and each cluster has a drain of its own. So a drain that finds a budget
 * full publishes a claim on it, and leaves room for the claims of others that come before its own work. If `prod` has
 * changes waiting for SQS and `staging` has only a sweep, `staging` leaves the budget to `prod`. If both have changes,
 * they take the budget's windows in turn.
 */
import { sumBy } from 'es-toolkit';
import { type NamedBudget, windowStart } from '../../../shared/delivery/budgets.ts';
import { readCharged } from '../../../shared/table/budgets.ts';
import { type Claim, claiming, type DrainState } from '../../../shared/table/drains.ts';
import type { Table } from '../../../shared/table/table.ts';

/**
 * One turn in this many is open, which means that class does not count in it, so no class starves. The number is prime,
 * so that open turns do not fall into step with the period of a usual budget.
 */
export const OPEN_TURN_EVERY = 31;

/** The most claims that one drain publishes. They are found in order of precedence, so those left out matter least. */
const MOST_CLAIMS = 50;

/** A lone change comes before every class. Other work goes by the index of its class in `WORK_CLASSES`. */
export type Precedence = 'lone' | number;

/**
 * The budgets' windows that were found full. A window stays full, so remembering it spares a read for each composite at
 * every step.
 */
export type FullWindows = Set<string>;

export class Room {
  readonly claims = new Map<string, Claim>();
  readonly #used = new Map<string, number>();
  readonly #table: Table;
  readonly #cluster: string;
  readonly #rivals: readonly DrainState[];
  readonly #full: FullWindows;
  readonly #now: number;

  constructor(table: Table, cluster: string, drains: readonly DrainState[], full: FullWindows, now: number) {
    this.#table = table;
    this.#cluster = cluster;
    this.#rivals = claiming(drains, now).filter((each) => each.cluster !== cluster);
    this.#full = full;
    this.#now = now;
  }

  /** Sets room aside in all of these budgets. If one has none, it claims that budget and returns it. */
  async take(budgets: readonly NamedBudget[], precedence: Precedence): Promise<NamedBudget | undefined> {
    const budget = await this.firstFull(budgets, precedence);
    if (budget) this.#claim(budget, precedence);
    else for (const { name } of budgets) this.#used.set(name, (this.#used.get(name) ?? 0) + 1);
    return budget;
  }

  /** The service's budget is asked last, so that other clusters leave room only for work that nothing else holds up. */
  async firstFull(budgets: readonly NamedBudget[], precedence: Precedence): Promise<NamedBudget | undefined> {
    for (const budget of ['cluster', 'owner', 'service'].flatMap((level) => budgets.filter(({ of }) => of === level)))
      if ((await this.#usedOf(budget)) + this.#leftToOthers(budget, precedence) >= budget.nudges) return budget;
    return undefined;
  }

  async #usedOf(budget: NamedBudget): Promise<number> {
    const known = this.#used.get(budget.name);
    if (known !== undefined) return known;
    const start = windowStart(budget, this.#now);
    const window = `${budget.name}#${start}`;
    const used = this.#full.has(window) ? budget.nudges : await readCharged(this.#table, budget.name, start);
    if (used >= budget.nudges) this.#full.add(window);
    this.#used.set(budget.name, used);
    return used;
  }

  /**
   * How much of a budget's window is left to other clusters. That is all of it if it is another's turn, and otherwise
   * enough for their lone changes. The clusters with the most urgent class of work take the windows in turn.
   */
  #leftToOthers({ name, nudges, per }: NamedBudget, precedence: Precedence): number {
    if (precedence === 'lone') return 0;
    const claims = this.#rivals.map(({ cluster, claims }) => ({ cluster, lone: 0, ...claims[name] }));
    const waiting = [{ cluster: this.#cluster, rank: precedence }, ...claims].flatMap(({ cluster, rank }) =>
      rank === undefined ? [] : { cluster, rank },
    );
    const window = Math.floor(this.#now / per);
    const isOpen = window % OPEN_TURN_EVERY === 0;
    const first = Math.min(...waiting.map(({ rank }) => rank));
    const equals = waiting.filter(({ rank }) => rank === first || isOpen);
    const turn = isOpen ? window / OPEN_TURN_EVERY : window;
    const isOurTurn = equals.map(({ cluster }) => cluster).sort()[turn % equals.length] === this.#cluster;
    return isOurTurn ? sumBy(claims, ({ lone }) => lone) : nudges;
  }

  #claim({ name }: NamedBudget, precedence: Precedence): void {
    if (this.claims.size >= MOST_CLAIMS && !this.claims.has(name)) return;
    const { lone = 0, rank } = this.claims.get(name) ?? {};
    const isLone = precedence === 'lone';
    this.claims.set(name, isLone ? { lone: lone + 1, rank } : { lone, rank: Math.min(rank ?? precedence, precedence) });
  }
}
