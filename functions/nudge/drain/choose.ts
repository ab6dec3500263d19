/**
 * Chooses the tickets that one step of a drain hands out. It only reads. Shares and lines are explained in
 * shared/table/tickets.ts.
 *
 * 1. Each caller with a lone change gets one nudge. A change is lone if its caller has had nothing else waiting.
 * 2. The classes follow in their order. Within a class, callers take turns, one nudge at a time.
 * 3. Within a caller's share, the lines take turns at going first, and each goes from its oldest ticket to its newest.
 *
 * So if a script has 5,000 changes waiting and Alice makes one, hers goes in the next step. If she makes 50, she and
 * the script get every other nudge until hers are done.
 *
 * When a ticket cannot go, all those that wait for the same thing are skipped with it. So a step reads about as many
 * pages as it has lines to serve, however long the lines are. If hundreds of callers have a backlog each, a step serves
 * those that have waited longest. The others rest unread, unless there is room for their first ticket.
 */

import { sortBy } from 'es-toolkit';
import { type Clock, SECOND } from '../../../shared/clock.ts';
import { budgetsOf, windowStart } from '../../../shared/delivery/budgets.ts';
import { pauseHolding, pauseKeyOf } from '../../../shared/delivery/pauses.ts';
import { LIMITS } from '../../../shared/limits.ts';
import { expectsToPatch, readyAt } from '../../../shared/model/nudge.ts';
import { type Cluster, type Control, hasLapsed } from '../../../shared/table/control.ts';
import type { DrainState, Turn } from '../../../shared/table/drains.ts';
import { FEW_SHARES, type Group, prefixOf, type Ticket, type TicketReader } from '../../../shared/table/tickets.ts';
import { isShadowed } from '../admit.ts';
import type { NudgeContext } from '../context.ts';
import type { Flight } from './in-flight.ts';
import { OPEN_TURN_EVERY, type Precedence, type Room } from './room.ts';
import { Share } from './share.ts';

/**
 * These bound the drain's item. A share whose turn is forgotten would count as lone again, so there is room for more
 * callers than a stack has accounts. A turn's `after` is a long key, so fewer of those are kept.
 */
const MOST_KEPT = { turns: 1.5 * LIMITS.accounts, places: 1000 };

/** A share's first ticket says nothing of its other lines, so this many shares are drawn by lot and do not rest. */
const OUT_OF_TURN = 10;

export interface Situation {
  readonly context: NudgeContext;
  /** Absent if the cluster has been removed. Its nudges then end as they are handed out. */
  readonly cluster?: Cluster;
  readonly control: Control;
  readonly reader: TicketReader;
  readonly room: Room;
  readonly flight: Flight;
  readonly turns: DrainState['turns'];
  readonly now: number;
}

export interface Chosen {
  readonly ticket: Ticket;
  /**
   * True if room in the budgets has been set aside for it. If not, it reads its object first, and asks for room if it
   * needs a patch.
   */
  readonly patches: boolean;
  readonly isLone: boolean;
}

export interface Choice extends Pick<DrainState, 'turns'> {
  readonly chosen: readonly Chosen[];
  /** The earliest time at which more could be handed out. */
  readonly nextAt: number;
}

export async function choose(situation: Situation): Promise<Choice> {
  const { context, turns, now } = situation;
  const step = new Step(situation);
  const shares = await step.openShares();
  for (const share of shares.filter(({ isLone }) => isLone)) await step.serve(share, 'lone');

  const ranks = [...new Set(shares.map(({ rank }) => rank))];
  // In an open turn the order of the classes is drawn by lot, so that none of them starves.
  const isOpenTurn = Math.floor(now / SECOND) % OPEN_TURN_EVERY === 0;
  const resting = new Set<Share>();
  for (const rank of isOpenTurn ? byLot(context.clock, ranks) : ranks) {
    const round = sortBy(
      shares.filter((share) => share.rank === rank),
      [(share) => share.servedAt ?? 0],
    );
    const long = round.filter(({ prefix }) => prefix in turns);
    const mayRest = new Set(byLot(context.clock, long.slice(FEW_SHARES)).slice(OUT_OF_TURN));
    for (const share of round) {
      if (mayRest.delete(share) && !(await step.hasRoomFor(share.first, rank))) resting.add(share);
      // A share that is served joins the end of the round again.
      else if (await step.serve(share, rank)) round.push(share);
    }
  }
  return {
    chosen: step.chosen,
    nextAt: resting.size > 0 ? Math.min(step.nextAt, now + SECOND) : step.nextAt,
    turns: bounded(shares.map((share) => [share.prefix, resting.has(share) ? turns[share.prefix] : share.nextTurn()])),
  };
}

function byLot<Item>(clock: Clock, items: readonly Item[]): Item[] {
  const lots = items.map((item) => ({ item, lot: clock.random() }));
  return sortBy(lots, ['lot']).map(({ item }) => item);
}

function bounded(turns: readonly (readonly [prefix: string, turn: Turn | undefined])[]): DrainState['turns'] {
  const latestFirst = turns
    .flatMap(([prefix, turn]) => (turn ? { prefix, ...turn } : []))
    .sort((a, b) => b.servedAt - a.servedAt);
  return Object.fromEntries(
    latestFirst
      .slice(0, MOST_KEPT.turns)
      .map(({ prefix, servedAt, after }, index) => [
        prefix,
        index < MOST_KEPT.places ? { servedAt, after } : { servedAt },
      ]),
  );
}

/** Why a ticket cannot go now: until when, and for which group of tickets the same holds. */
interface Obstacle {
  readonly until: number;
  readonly group?: Group;
}

/**
 * The group of tickets that spend the same budget. A composite is no part of a ticket's key, so its children form no
 * group.
 */
const GROUP_SHARING = { cluster: 'need', service: 'service', owner: undefined } as const;

class Step {
  readonly chosen: Chosen[] = [];
  nextAt = Number.POSITIVE_INFINITY;
  readonly #situation: Situation;

  constructor(situation: Situation) {
    this.#situation = situation;
  }

  /** The shares that no pause holds back. */
  async openShares(): Promise<Share[]> {
    const { reader, cluster, control, turns, now } = this.#situation;
    const inForce = cluster ? control.pauses.filter((pause) => !hasLapsed(pause, now)) : [];
    return (await reader.shares(Object.keys(turns))).flatMap((first) => {
      const { parkedBy } = first.attempt;
      const pause = parkedBy === undefined ? undefined : inForce.find((each) => pauseKeyOf(each) === parkedBy);
      if (pause) {
        this.#wakeBy(pause.until ?? this.nextAt);
        return [];
      }
      return new Share(reader, first, turns[prefixOf(first, 'share')]);
    });
  }

  /**
   * Goes on through a share until it has chosen one ticket to patch, and also chooses those on the way that only read.
   * False if the share has nothing more that can go.
   */
  async serve(share: Share, precedence: Precedence): Promise<boolean> {
    const { flight, now } = this.#situation;
    for (let ticket = await share.next(); ticket; ticket = await share.next()) {
      const isReady = readyAt(ticket) <= now;
      const patches = isReady && (await this.#patches(ticket));
      const obstacle: Obstacle | undefined = isReady
        ? await this.#obstacleTo(ticket, patches, precedence)
        : { until: readyAt(ticket), group: 'line' };
      if (obstacle) {
        share.passOver(ticket, obstacle.group, patches && !flight.hasTargetOf(ticket));
        this.#wakeBy(share.isCutShort ? now + SECOND : obstacle.until);
        continue;
      }
      const isLone = patches && precedence === 'lone';
      this.chosen.push({ ticket, patches, isLone });
      flight.add(ticket, isLone);
      if (!patches) continue;
      share.served(ticket, now);
      return true;
    }
    return false;
  }

  async hasRoomFor(ticket: Ticket, precedence: Precedence): Promise<boolean> {
    const { context, room, flight } = this.#situation;
    return !flight.fullFor(ticket, false) && !(await room.firstFull(budgetsOf(context.config, ticket), precedence));
  }

  /** A ticket that is about to be parked, or whose cluster is in trouble, must not be charged to a budget. */
  async #patches(ticket: Ticket): Promise<boolean> {
    const { context, cluster, control, now } = this.#situation;
    if (!cluster || !expectsToPatch(ticket) || isShadowed(cluster, ticket) || pauseHolding(control, ticket, now))
      return false;
    return ticket.attempt.paced === true || context.isHealthy(cluster, ticket.target);
  }

  /** Why the ticket cannot go now. If nothing is in its way and it `patches`, this sets room aside for it. */
  async #obstacleTo(ticket: Ticket, patches: boolean, precedence: Precedence): Promise<Obstacle | undefined> {
    const { context, room, flight, now } = this.#situation;
    if (flight.has(ticket)) return { until: Number.POSITIVE_INFINITY };
    if (flight.hasTargetOf(ticket)) return { until: flight.askAgainAt };
    const full = flight.fullFor(ticket, patches && precedence === 'lone');
    if (full) return { until: flight.askAgainAt, group: full === 'cluster' ? 'need' : 'line' };
    const budget = patches ? await room.take(budgetsOf(context.config, ticket), precedence) : undefined;
    return budget && { until: windowStart(budget, now) + budget.per, group: GROUP_SHARING[budget.of] };
  }

  #wakeBy(time: number): void {
    this.nextAt = Math.min(this.nextAt, time);
  }
}
