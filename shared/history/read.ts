/** Reads one feed's history, and sends `route` the calls whose events never came. `plan.ts` explains the design. */
import { memoize } from 'es-toolkit';
import pMap from 'p-map';
import { type Deadline, SECOND, uniqueId } from '../clock.ts';
import { type History, type HistoryPage, NoRoleError, ThrottledError } from '../clouds/history.ts';
import { messageOf } from '../errors.ts';
import { LIMITS } from '../limits.ts';
import type { Reading } from '../model/event.ts';
import { feedId } from '../model/feed.ts';
import { type FromHistory, type HistoryOrder, recoverableId } from '../model/history.ts';
import { type ScopedKey, sameResource } from '../model/key.ts';
import type { Ports } from '../runtime/ports.ts';
import { type FeedHistory, readHistory, replaceHistory } from '../table/history.ts';
import { readReceipts } from '../table/receipts.ts';
import { type Route, routesFrom } from '../table/routes.ts';
import { afterRun, afterSetback, begun, isHeldUp, type Progress, type Span, spanOf } from './plan.ts';

export interface HistoryContext extends Ports {
  readonly history: History;
  readonly read: (event: unknown) => Reading;
}

/** No page is begun after this, so that the next tick finds the run ended and can order another. */
const RUN_FOR = 50 * SECOND;

/** What the last page of a run may take, if each of its calls has to time out. */
const WIND_DOWN = 40 * SECOND;

const AT_ONCE = { concurrency: 8 };

class NotRoutedError extends Error {
  override name = 'NotRoutedError';
}

export async function readFeedHistory(context: HistoryContext, order: HistoryOrder, deadline: Deadline): Promise<void> {
  const { table, clock, config, telemetry } = context;
  const stored = await readHistory(table, order);
  if ((stored?.revision ?? 0) !== order.revision) return;
  const now = clock.now();
  // The write is conditional, so only one run reads a feed at a time, and the feed's rate limit is kept.
  const history = await replaceHistory(table, begun(stored, order, now, now + RUN_FOR + WIND_DOWN));
  if (!history) return;

  const next = await attempt(context, history, order, Math.min(now + RUN_FOR, deadline.at)).catch((error: unknown) =>
    afterSetback(history, setbackOf(error), config.timing),
  );
  await replaceHistory(table, next);
  const { state, error } = next;
  if (state !== stored?.state || state === 'failing')
    telemetry.log(state === 'read' ? 'info' : 'warn', 'history', { feed: feedId(order), state, reason: error });
}

const setbackOf = (error: unknown): Pick<FeedHistory, 'state' | 'error'> => ({
  state: error instanceof NoRoleError ? 'no-role' : 'failing',
  error: messageOf(error).slice(0, LIMITS.identifierLength),
});

/**
 * A mark is a message for which `route` only writes a receipt. One is sent after the recovered calls, and nothing more
 * is read until it has its receipt. So the same calls are not sent again and again while `route` is dead or behind. A
 * hurried read always sends a mark, since a dead `route` may be the reason why the feed's signals are missing.
 */
async function attempt(
  context: HistoryContext,
  history: FeedHistory,
  order: HistoryOrder,
  stopAt: number,
): Promise<FeedHistory> {
  const { table, clock, config } = context;
  const { awaited } = history;
  if (awaited !== undefined && (await readReceipts(table, [awaited])).size === 0) {
    await send(context, [{ mark: awaited }]);
    throw new NotRoutedError('the route function has not taken what was last read');
  }
  const span = spanOf(history, order, config.timing);
  const progress = await run(context, order, span, stopAt);
  const mark = order.hurried || progress.oldestSent !== undefined ? `mark-${uniqueId(clock)}` : undefined;
  if (mark !== undefined) await send(context, [{ mark }]);
  const next = { ...afterRun(history, span, progress, clock.now()), awaited: mark };
  if (!isHeldUp(history, progress) || next.state !== 'read') return next;
  const heldUp = setbackOf(new NotRoutedError('the route function keeps failing on a recovered event'));
  return afterSetback({ ...next, setbacks: history.setbacks }, heldUp, config.timing);
}

/** A failure after the first page only ends the run, so that the next goes on from there. */
async function run(context: HistoryContext, order: HistoryOrder, span: Span, stopAt: number): Promise<Progress> {
  const { clock, history, telemetry } = context;
  const ended = new AbortController();
  const nextPage = history.open(order, span, ended.signal);
  let progress: Progress | undefined;
  try {
    for (;;) {
      const { page, askedAt } = await patiently(context, nextPage, stopAt);
      const oldestSent = (await recover(context, page)) ?? progress?.oldestSent;
      progress = { isDone: page.isLast, oldest: page.oldest ?? progress?.oldest, oldestSent };
      if (page.isLast || Math.max(askedAt + history.interval, clock.now()) >= stopAt) return progress;
      await clock.sleep(Math.max(askedAt + history.interval - clock.now(), 0));
    }
  } catch (error) {
    if (!progress) throw error;
    telemetry.log('warn', 'history left for the next tick', { feed: feedId(order), error: messageOf(error) });
    return progress;
  } finally {
    ended.abort();
  }
}

/** Asks again while it is throttled, each time after about twice as long. */
async function patiently(
  { clock, history }: HistoryContext,
  nextPage: () => Promise<HistoryPage>,
  stopAt: number,
): Promise<{ page: HistoryPage; askedAt: number }> {
  for (let wait = 2 * history.interval; ; wait *= 2) {
    const askedAt = clock.now();
    try {
      return { page: await nextPage(), askedAt };
    } catch (error) {
      if (!(error instanceof ThrottledError) || clock.now() + wait >= stopAt) throw error;
      await clock.sleep(wait * (1 - clock.random() / 4));
    }
  }
}

/**
 * Whether an event would have reached a target if it had come at once. An event that reaches nothing gets no receipt,
 * which saves a write for most events. A controller's own Create is such an event, since it comes before its route. So
 * only routes that are older than the call count, and discovery's catch-up nudge makes up for earlier calls.
 */
async function hadTarget(
  reading: Reading,
  time: number,
  routesOf: (key: string) => Promise<Route[]>,
): Promise<boolean> {
  if (reading.type !== 'change' || reading.oversized) return true;
  const madeAt = reading.time ?? time;
  const leadsAnywhere = async (key: ScopedKey): Promise<boolean> =>
    (await routesOf(key.key)).some((route) => sameResource(key, route) && (route.addedAt ?? 0) <= madeAt);
  return (await pMap(reading.keys, leadsAnywhere, AT_ONCE)).includes(true);
}

/** Sends the page's calls that had a target and have no receipt, and returns the time of the oldest. */
async function recover(context: HistoryContext, { events }: HistoryPage): Promise<number | undefined> {
  const routesOf = memoize((key: string) => routesFrom(context.table, key));
  const found = await pMap(
    events,
    async (each) => {
      const reading = context.read(each.event);
      const id = recoverableId(reading);
      return id !== undefined && (await hadTarget(reading, each.time, routesOf)) ? { ...each, id } : [];
    },
    AT_ONCE,
  );
  const calls = found.flat();
  const ids = calls.map(({ id }) => id);
  const receipts = await readReceipts(context.table, ids);
  const lost = calls.filter(({ id }) => !receipts.has(id));
  if (lost.length === 0) return undefined;
  await send(
    context,
    lost.map(({ event }) => ({ recovered: event })),
  );
  return Math.min(...lost.map(({ time }) => time));
}

const send = ({ queues }: Ports, messages: readonly Omit<FromHistory, 'v'>[]): Promise<void> =>
  queues.send(
    'events',
    messages.map((message) => ({ body: JSON.stringify({ v: 1, ...message }) })),
  );
