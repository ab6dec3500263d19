/** What a stack costs, computed from list prices and from the requests that the benchmark counted. No bill is read. */
import { sum, sumBy } from 'es-toolkit';
import measured from '../../../docs/performance.json' with { type: 'json' };
import { canariesOf } from '../../../infra/clouds/aws/subscriptions/canary.ts';
import { DEFAULT_STAGE } from '../../../infra/names.ts';
import { alarmsOf } from '../../../infra/stack/alarms.ts';
import { HOUR } from '../../../shared/clock.ts';
import { configFrom } from '../../../shared/config/load.ts';
import { SIGNAL_INTERVAL } from '../../../shared/model/feed.ts';
import { type Billed, costOf, GIGABYTES, PRICES } from './prices.ts';

export const HOURS_A_MONTH = 730;

/** Lambda keeps five 20-second long polls open on each of the three queues. */
export const EMPTY_RECEIVES_AN_HOUR = 3 * 5 * 180;

/** `event.heartbeat` and `heartbeat.age`, which the benchmark's stack lacks because it gets no heartbeats. */
export const HEARTBEAT_METRICS = 2;

/** Alarms and canaries are counted for the default settings, since the report does not know the stack's own. */
export const countAlarms = (): number =>
  alarmsOf({ ...configFrom({}), stage: DEFAULT_STAGE, region: 'us-east-1' }).length;
export const countCanaries = (): number => canariesOf(DEFAULT_STAGE, configFrom({}).config).length;

/** A canary begins as a scheduled call that tags a queue. */
export const costOfCanary = (billed: Billed): number =>
  PRICES.scheduledCall + PRICES.sqsRequest + costOf(billed, GIGABYTES.route);

export interface Usage {
  /** For how many milliseconds each cluster was watched. The stack is taken to have run for the longest. */
  readonly clusters: readonly { readonly watched: number; readonly objects: number }[];
  /** The feeds that send heartbeats and canaries. */
  readonly feeds: number;
  /** The events that reached a target. */
  readonly events: number;
  /** Patches that no event asked for. */
  readonly bulkNudges: number;
}

export interface Cost {
  readonly dollars: number;
  /** What a month would cost at the period's rate. */
  readonly dollarsPerMonth: number;
  readonly parts: Readonly<Record<'standing' | 'discovery' | 'signals' | 'events' | 'bulkNudges', number>>;
}

/** Undefined if no time was watched. */
export function computeCost({ clusters, feeds, events, bulkNudges }: Usage): Cost | undefined {
  const hours = Math.max(0, ...clusters.map(({ watched }) => watched)) / HOUR;
  if (hours === 0) return undefined;
  const { single } = measured.requests.figures;
  const { tick, unchanged, hourly, objects: listed, metrics } = measured.sync.figures.large;
  const discovering = (billed: Billed): number => costOf(billed, GIGABYTES.discover);
  const routing = (billed: Billed): number => costOf(billed, GIGABYTES.route);

  const monitoring = countAlarms() * PRICES.alarmMonth + (metrics + HEARTBEAT_METRICS) * PRICES.metricMonth;
  const signals = PRICES.forwardedEvent * (1 + countCanaries()) + routing(single.Heartbeat);
  const parts = {
    standing:
      hours * (monitoring / HOURS_A_MONTH + EMPTY_RECEIVES_AN_HOUR * PRICES.sqsRequest + 60 * discovering(tick)),
    discovery: sumBy(
      clusters,
      ({ watched, objects }) =>
        (watched / HOUR) * (60 * discovering(unchanged.billed) + (discovering(hourly.billed) * objects) / listed),
    ),
    signals: feeds * hours * (HOUR / SIGNAL_INTERVAL) * (signals + countCanaries() * costOfCanary(single.Canary)),
    events: events * (PRICES.forwardedEvent + routing(single.Nudged)),
    bulkNudges: bulkNudges * routing(single['Nudged after a wait in the backlog']),
  };
  const dollars = sum(Object.values(parts));
  return { dollars, dollarsPerMonth: (dollars * HOURS_A_MONTH) / hours, parts };
}
