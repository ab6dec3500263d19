/**
 * The order of a cluster's backlog. Each nudge that waits in a row also has a ticket, which is a copy of it under this
 * sort key:
 *
 *   class / caller / pause / need  / account.service  / kind                     / time.id
 *   1     / Xk3…   /       / patch / 111122223333.sqs / Queue.sqs.aws.upbound.io / 001933135628000.h7f…
 *   └──── share ─────────┘
 *   └──── line ────────────────────────────────────────────────────────────────┘
 *
 * A share is one caller's work of one class, and shares take turns. A line is the part of a share that waits for one
 * kind and service, oldest first. The need is `patch` if the nudge waits for room in its budgets. Otherwise it reads its
 * object first, and the need is `failed` if its last attempt failed, or else `look`.
 *
 * Whatever keeps one ticket waiting keeps all those with some prefix waiting too. If the budget of SQS is full, the
 * drain skips to the end of that service's prefix, and does not read the tickets in between.
 *
 * Tickets are only an index of the rows. The drain clears away a ticket that its row does not hold.
 *
 * The same partition has a mark for each ticket that is in flight: handed out, with no result yet. Marks sort first.
 */
import { uniqBy } from 'es-toolkit';
import pMap from 'p-map';
import * as z from 'zod/mini';
import { expectsToPatch, nudge, readyAt } from '../model/nudge.ts';
import { WORK_CLASSES } from '../model/purposes.ts';
import { kindId } from '../model/target.ts';
import { fromItem, itemKey, readItems, sortableTime, toItem } from './items.ts';
import { PARTITIONS } from './partitions.ts';
import { type ItemKey, itemId, type Table } from './table.ts';

export const ticket = z.extend(nudge, { ticket: z.string() });

export type Ticket = z.infer<typeof ticket>;

/** The mark of a ticket that was handed out at `sentAt`. With no result by `until`, the attempt counts as failed. */
const inFlight = z.object({
  handedOut: ticket,
  sentAt: z.number(),
  until: z.number(),
  toWorker: z.boolean(),
  /** It went ahead of all classes as a lone change, which is one whose caller had nothing else waiting. */
  isLone: z.boolean(),
});

export type InFlight = z.infer<typeof inFlight>;

/** The groups of tickets, each with the number of leading parts of the key that its tickets have in common. */
export const GROUPS = { share: 3, need: 4, service: 5, line: 6 } as const;

export type Group = keyof typeof GROUPS;

const IN_FLIGHT = '-/';
const PAGE_ITEMS = 100;

/**
 * A share is long if it has been served and has more waiting. Up to this many long shares, a page is read of each. With
 * more, that would take most of a drain's step.
 */
export const FEW_SHARES = 25;

function needOf(of: Ticket): 'failed' | 'look' | 'patch' {
  if (expectsToPatch(of)) return 'patch';
  return of.attempt.failure ? 'failed' : 'look';
}

/** The start of the keys of all tickets in the same group as this one. */
export function prefixOf(of: Ticket, group: Group): string {
  const parts = [
    String(WORK_CLASSES.indexOf(of.class)),
    of.caller ?? '',
    of.attempt.parkedBy ?? '',
    needOf(of),
    `${of.account ?? ''}.${of.service}`,
    kindId(of.target),
  ];
  return `${parts.slice(0, GROUPS[group]).map(encodeURIComponent).join('/')}/`;
}

/** A text that sorts just past every key with this prefix, since `0` follows `/`. */
export const endOf = (prefix: string): string => `${prefix.slice(0, -1)}0`;

const ticketKey = (of: Ticket): ItemKey => ({
  pk: PARTITIONS.backlog(of.target.cluster),
  sk: `${prefixOf(of, 'line')}${sortableTime(readyAt(of))}.${of.ticket}`,
});

const inFlightKey = (cluster: string, id: string): ItemKey => ({ pk: PARTITIONS.backlog(cluster), sk: IN_FLIGHT + id });

export const putTickets = (table: Table, tickets: readonly Ticket[]): Promise<void> =>
  table.putMany(tickets.map((each) => toItem(ticketKey(each), each)));

export const deleteTickets = (table: Table, tickets: readonly Ticket[]): Promise<void> =>
  table.deleteMany(uniqBy(tickets.map(ticketKey), itemId));

export const putInFlight = (table: Table, marks: readonly InFlight[]): Promise<void> =>
  table.putMany(marks.map((mark) => toItem(inFlightKey(mark.handedOut.target.cluster, mark.handedOut.ticket), mark)));

export const deleteInFlight = (table: Table, cluster: string, id: string): Promise<void> =>
  table.deleteMany([inFlightKey(cluster, id)]);

/** Every ticket of a cluster, or those of one group. */
export const ticketsOf = (table: Table, cluster: string, prefix?: string): AsyncIterable<Ticket> =>
  readItems(
    table,
    ticket,
    PARTITIONS.backlog(cluster),
    prefix === undefined ? { after: endOf(IN_FLIGHT) } : { prefix },
  );

/** The tickets of one share that wait for room in their budgets. `share` is any ticket of that share. */
export const patchesOf = (table: Table, share: Ticket): AsyncIterable<Ticket> =>
  ticketsOf(table, share.target.cluster, `${prefixOf(share, 'share')}patch/`);

interface Page {
  readonly after: string;
  readonly isLast: boolean;
  readonly items: readonly { readonly sk: string; readonly item: unknown }[];
}

/**
 * Reads a cluster's tickets from any key on. It keeps the pages that it has read, so a small backlog takes one query.
 */
export class TicketReader {
  readonly #table: Table;
  readonly #partition: string;
  readonly #pages: Page[] = [];

  constructor(table: Table, cluster: string) {
    this.#table = table;
    this.#partition = PARTITIONS.backlog(cluster);
  }

  /** The first ticket past `after`, with its key. */
  async next(after: string): Promise<{ key: string; ticket: Ticket } | undefined> {
    const found = await this.#next(after);
    return found && { key: found.sk, ticket: fromItem(ticket, found.item) };
  }

  async isEmpty(): Promise<boolean> {
    return (await this.#next(IN_FLIGHT)) === undefined;
  }

  async inFlight(): Promise<InFlight[]> {
    const marks: InFlight[] = [];
    for (let at = await this.#next(IN_FLIGHT); at?.sk.startsWith(IN_FLIGHT); at = await this.#next(at.sk))
      marks.push(fromItem(inFlight, at.item));
    return marks;
  }

  /**
   * The first ticket of each share, in the order of their classes. `long` has the prefixes of the long shares. If
   * they are many, the one ticket that follows each is read ahead, side by side.
   */
  async shares(long: readonly string[] = []): Promise<Ticket[]> {
    if (long.length > FEW_SHARES) await pMap(long, (prefix) => this.#read(endOf(prefix), 1), { concurrency: 32 });
    const firsts: Ticket[] = [];
    for (let at = await this.next(endOf(IN_FLIGHT)); at; at = await this.next(endOf(prefixOf(at.ticket, 'share'))))
      firsts.push(at.ticket);
    return firsts;
  }

  async #next(after: string): Promise<Page['items'][number] | undefined> {
    const reachesPast = ({ items, isLast }: Page): boolean => isLast || items.some(({ sk }) => sk > after);
    const page = this.#pages.findLast((each) => each.after <= after && reachesPast(each)) ?? (await this.#read(after));
    return page.items.find(({ sk }) => sk > after);
  }

  async #read(after: string, pageSize = PAGE_ITEMS): Promise<Page> {
    const items: Page['items'][number][] = [];
    for await (const item of this.#table.query(this.#partition, { after, pageSize }))
      if (items.push({ sk: itemKey.parse(item).sk, item }) === pageSize) break;
    const page = { after, items, isLast: items.length < pageSize };
    this.#pages.push(page);
    return page;
  }
}
