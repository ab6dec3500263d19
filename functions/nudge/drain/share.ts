import { isPrompt, WORK_CLASSES } from '../../../shared/model/purposes.ts';
import type { Turn } from '../../../shared/table/drains.ts';
import { endOf, type Group, prefixOf, type Ticket, type TicketReader } from '../../../shared/table/tickets.ts';

/**
 * The children of a composite whose budget is full have to be passed over one by one. After this many tickets a share
 * stops, and the next step goes on from there.
 */
const MOST_PASSED_OVER = 2000;

/**
 * A cursor over one caller's tickets of one class. It starts where the share's last turn left off, wraps around at the
 * end, and stops when it is back at its start.
 */
export class Share {
  readonly prefix: string;
  readonly first: Ticket;
  /** The index of its class in `WORK_CLASSES`. */
  readonly rank: number;
  /** True for warnings, manual nudges and changes whose share has not been served since it began to wait. */
  readonly isLone: boolean;
  servedAt: number | undefined;
  readonly #reader: TicketReader;
  readonly #start: string;
  #at: string;
  #hasWrapped = false;
  #passedOver = 0;
  #hasMore = false;
  /** The first line that wanted a patch. The next turn begins past it, so that each line goes first in turn. */
  #firstLine: string | undefined;

  constructor(reader: TicketReader, first: Ticket, turn: Turn | undefined) {
    this.prefix = prefixOf(first, 'share');
    this.first = first;
    this.rank = WORK_CLASSES.indexOf(first.class);
    this.isLone = !turn && isPrompt(first.class);
    this.servedAt = turn?.servedAt;
    this.#reader = reader;
    this.#start = turn?.after ?? this.prefix;
    this.#at = this.#start;
  }

  get isCutShort(): boolean {
    return this.#passedOver >= MOST_PASSED_OVER;
  }

  /** The next ticket, or undefined once the cursor is back at its start or has been cut short. */
  async next(): Promise<Ticket | undefined> {
    const end = this.#hasWrapped ? this.#start : endOf(this.prefix);
    if (this.isCutShort) return undefined;
    const found = this.#at < end ? await this.#reader.next(this.#at) : undefined;
    if (found && found.key < end) {
      this.#at = found.key;
      return found.ticket;
    }
    if (this.#hasWrapped) return undefined;
    this.#hasWrapped = true;
    this.#at = this.prefix;
    return this.next();
  }

  served(ticket: Ticket, now: number): void {
    this.#firstLine ??= prefixOf(ticket, 'line');
    this.servedAt = now;
  }

  /**
   * Skips a ticket that cannot go, with the rest of its `group`. `lacksRoom` says that it was ready to be patched, and
   * was kept back only by a budget or by the cap on what is in flight.
   */
  passOver(ticket: Ticket, group: Group | undefined, lacksRoom: boolean): void {
    if (lacksRoom) this.#firstLine ??= prefixOf(ticket, 'line');
    if (group) this.#at = endOf(prefixOf(ticket, group));
    this.#hasMore ||= lacksRoom;
    this.#passedOver++;
  }

  /**
   * What the next step has to know. Undefined if nothing waits for room, so that the caller's next change is lone
   * again.
   */
  nextTurn(): Turn | undefined {
    const { servedAt } = this;
    if (this.isCutShort) return { servedAt: servedAt ?? 0, after: this.#at };
    if (!this.#hasMore || servedAt === undefined) return undefined;
    return { servedAt, after: this.#firstLine ? endOf(this.#firstLine) : this.#start };
  }
}
