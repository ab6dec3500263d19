/** Monthly bills, worked out from the requests that the rows counted. */
import { sum } from 'es-toolkit';
import {
  costOfCanary,
  countAlarms,
  countCanaries,
  EMPTY_RECEIVES_AN_HOUR,
  HEARTBEAT_METRICS,
  HOURS_A_MONTH,
} from '../../../cli/commands/report/cost.ts';
import { costOf, GIGABYTES, PRICES } from '../../../cli/commands/report/prices.ts';
import { HOUR, SECOND } from '../../../shared/clock.ts';
import { configFrom } from '../../../shared/config/load.ts';
import { LIMITS } from '../../../shared/limits.ts';
import { SIGNAL_INTERVAL } from '../../../shared/model/feed.ts';
import { WAITING } from '../rows/requests.ts';
import { dollars, figure, table, whole } from './format.ts';

/** The organisation of the estimate. tests/bench/README.md states the same assumptions. */
const ASSUMED = {
  feeds: 1000 * 4,
  clusters: 50,
  resources: 1e6,
  changingEachHour: 0.01,
  otherWritesPerChange: 100,
  feedsWithGapEachDay: 0.01,
};
/** How often a feed sends its heartbeat, and a canary through each of its rules. */
const ROUNDS_A_MONTH = (HOUR / SIGNAL_INTERVAL) * HOURS_A_MONTH;
const CANARIES = countCanaries();

const monthly = (billed, timesAnHour: number) => costOf(billed, GIGABYTES.discover) * timesAnHour * HOURS_A_MONTH;

const discovery = ({ tick, unchanged, hourly }) => ({
  'Discovery, every minute': monthly(tick, 60) + monthly(unchanged.billed, 59),
  'A full listing, every hour': monthly(hourly.billed, 1),
});

/** A feed's item of history is about 250 bytes, and a read unit holds 4 KB. */
const HISTORIES_PER_READ_UNIT = 16;
/** An invocation starts its feeds over five seconds, and the last feed then reads two pages. */
const HISTORY_INVOCATION = 7 * SECOND;

/** CloudTrail's lookups are free. Each call in history costs the reads of an unrouted event, and one more if it is routed. */
function historyBill({ Unrouted }, calls: number, routed: number) {
  const { feeds, clusters } = ASSUMED;
  const reads = (feeds * HOURS_A_MONTH * HOUR) / configFrom({}).config.timing.historyEvery;
  const invocations = reads / LIMITS.historiesPerInvocation;
  // Every minute, the tick and each cluster's review read all the cursors.
  const cursors = ((clusters + 1) * 60 * HOURS_A_MONTH * feeds) / HISTORIES_PER_READ_UNIT;
  const billed = {
    readUnits: reads + calls * Unrouted.readUnits + routed + cursors,
    writeUnits: 2 * reads,
    invocations,
    lambdaMs: invocations * HISTORY_INVOCATION + calls * Unrouted.lambdaMs,
    logBytes: 0,
  };
  return ['Reads of history', reads, costOf(billed, GIGABYTES.discover)];
}

export function idleBill({ single }, { large }) {
  const [alarms, metrics] = [countAlarms(), large.metrics + HEARTBEAT_METRICS];
  const items = {
    ...discovery(large),
    [`The hub's own heartbeat and ${CANARIES} canaries`]:
      ROUNDS_A_MONTH * (costOf(single.Heartbeat, GIGABYTES.route) + CANARIES * costOfCanary(single.Canary)),
    'Empty receives on the three queues': EMPTY_RECEIVES_AN_HOUR * HOURS_A_MONTH * PRICES.sqsRequest,
    [`${alarms} alarms and ${metrics} metrics`]: alarms * PRICES.alarmMonth + metrics * PRICES.metricMonth,
  };
  return {
    total: sum(Object.values(items)),
    table: table(
      [`Idle, one cluster of ${whole(large.objects)} objects (computed)`, 'A month'],
      Object.entries(items).map(([name, cost]) => [name, dollars(cost)]),
    ),
  };
}

export function organisationBill({ single, batched }, { large }) {
  const { feeds, resources, changingEachHour, otherWritesPerChange, feedsWithGapEachDay } = ASSUMED;
  const forwarded = (billed) => PRICES.forwardedEvent + costOf(billed, GIGABYTES.route);
  const signals = feeds * ROUNDS_A_MONTH;
  const changes = resources * changingEachHour * HOURS_A_MONTH;
  const inGaps = (resources * feedsWithGapEachDay * HOURS_A_MONTH) / 24;
  // Sweeps and grants have no event to route, so pricing them as waiting nudges overstates their cost a little.
  const bulk = costOf(single[WAITING], GIGABYTES.route);
  const counted = (name: string, times: number, each: number) => [name, times, times * each];
  const items = [
    counted('Heartbeats', signals, forwarded(single.Heartbeat)),
    counted(
      `Canaries, ${CANARIES} for each heartbeat`,
      signals * CANARIES,
      PRICES.forwardedEvent + costOfCanary(single.Canary),
    ),
    counted('Changes, each nudged and checked', changes, forwarded(single['Nudged and checked'])),
    counted("Controllers' corrections, each priced as a nudged event", changes, forwarded(single.Nudged)),
    counted(
      'Other writes, forwarded and dropped in full batches',
      changes * otherWritesPerChange,
      forwarded(batched.Unrouted),
    ),
    historyBill(single, changes * (2 + otherWritesPerChange), 2 * changes),
    counted('A round of standing in and a sweep for each gap, as if there were no history', 2 * inGaps, bulk),
    [
      'Discovery, in proportion to the idle cluster',
      undefined,
      (sum(Object.values(discovery(large))) * resources) / large.objects,
    ],
  ];
  const lines = [...items, counted('Only once, and not in the total: granting every long poll', resources, bulk)];
  return {
    total: sum(items.map(([, , cost]) => cost)),
    table: table(
      ['A month (computed)', 'Millions', 'Cost'],
      lines.map(([name, times, cost]) => [name, times ? figure(times / 1e6) : '', `$${whole(cost)}`]),
    ),
  };
}
