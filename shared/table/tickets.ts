/**
 * The order of a cluster's backlog. Each waiting nudge has a ticket here: a copy under a key that sorts it into its line.
 *
 *   class / caller / pause / what it needs / account and service / kind / time and id
 *
 * So whatever keeps one ticket waiting keeps all with the same prefix waiting too, and the drain skips them unread.
 * Before the tickets stand the marks of the nudges that have been handed out and have no result yet.
 */
import { uniqBy } from 'es-toolkit';
import * as z from 'zod/mini';
import { expectsToPatch, nudge, readyAt } from '../model/nudge.ts';
import { WORK_CLASSES } from '../model/purposes.ts';
import { kindId } from '../model/target.ts';
import { fromItem, itemKey, readItems, sortableTime, toItem } from './items.ts';
import { PARTITIONS } from './partitions.ts';
import { type ItemKey, itemId, type Table } from './table.ts';

export const ticket = z.extend(nudge, { ticket: z.string() });

export type Ticket = z.infer<typeof ticket>;

/** A ticket that has been handed out at `sentAt`. If it has no result by `until`, the attempt counts as failed. */
const inFlight = z.object({
  handedOut: ticket,
  sentAt: z.number(),
  until: z.number(),
  toWorker: z.boolean(),
  /** It went ahead of the classes, as a lone change. */
  isLone: z.boolean(),
});

export type InFlight = z.infer<typeof inFlight>;

/** How many parts of the key a group of tickets has in common. A share is one caller's work of one class. */
export const GROUPS = { share: 3, need: 4, service: 5, line: 6 } as const;

export type Group = keyof typeof GROUPS;

const IN_FLIGHT = '-/';
const PAGE_ITEMS = 100;

/** The start of the keys of all tickets in the same group as this one. */
export function prefixOf(of: Ticket, group: Group): string {
  const parts = [
    String(WORK_CLASSES.indexOf(of.class)),
    of.caller ?? '',
    of.attempt.parkedBy ?? '',
    expectsToPatch(of) ? 'patch' : 'look',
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

/** The tickets of a share, given by any of them, that wait to be patched. */
export const patchesOf = (table: Table, share: Ticket): AsyncIterable<Ticket> =>
  ticketsOf(table, share.target.cluster, `${prefixOf(share, 'share')}patch/`);

interface Page {
  readonly after: string;
  readonly items: readonly { readonly sk: string; readonly item: unknown }[];
}

/** Reads a cluster's tickets at any key, a page at a time and no page twice. A small backlog takes a single query. */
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

  /** The first ticket of each share, in the order of their classes. */
  async shares(): Promise<Ticket[]> {
    const firsts: Ticket[] = [];
    for (let at = await this.next(endOf(IN_FLIGHT)); at; at = await this.next(endOf(prefixOf(at.ticket, 'share'))))
      firsts.push(at.ticket);
    return firsts;
  }

  async #next(after: string): Promise<Page['items'][number] | undefined> {
    const reachesPast = ({ items }: Page): boolean => items.length < PAGE_ITEMS || items.some(({ sk }) => sk > after);
    const page = this.#pages.findLast((each) => each.after <= after && reachesPast(each)) ?? (await this.#read(after));
    return page.items.find(({ sk }) => sk > after);
  }

  async #read(after: string): Promise<Page> {
    const items: Page['items'][number][] = [];
    for await (const item of this.#table.query(this.#partition, { after, pageSize: PAGE_ITEMS }))
      if (items.push({ sk: itemKey.parse(item).sk, item }) === PAGE_ITEMS) break;
    this.#pages.push({ after, items });
    return { after, items };
  }
}
