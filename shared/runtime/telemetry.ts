import { messageOf } from '../errors.ts';
import type { EventOutcome, NudgeOutcome, RouteOutcome } from '../model/outcomes.ts';

/** Log fields are flat, so that no one can log an event's payload or an object's spec by accident. */
export type LogFields = Readonly<Record<string, string | number | boolean | readonly string[] | undefined>>;

export interface Telemetry {
  log(level: 'debug' | 'info' | 'warn' | 'error', message: string, fields?: LogFields): void;
  /** Give `cluster` whenever the figure concerns one cluster. */
  count(metric: Counter, cluster?: string): void;
  measure(metric: Gauge, value: number, cluster?: string): void;
}

/** Telemetry that knows where an invocation starts and ends. */
export interface FunctionTelemetry extends Telemetry {
  begin(requestId: string): void;
  flush(): void;
}

/** Counts and logs the failure of a write that no nudge depends on, so that its caller can go on. */
export function recordFailed(
  telemetry: Telemetry,
  message: string,
  error: unknown,
  about: LogFields & { readonly cluster?: string } = {},
): void {
  telemetry.count('record.failed', about.cluster);
  telemetry.log('error', message, { ...about, error: messageOf(error) });
}

export const METRIC_NAMESPACE = 'kubenudge';

/** Every metric has this dimension, which holds the stack's name. Those in `BY_CLUSTER` also come with `cluster`. */
export const METRIC_DIMENSION = 'service';

/** Metrics that count. An outcome's metric is spelled as the logs spell the outcome. */
export type Counter =
  | `event.${EventOutcome}`
  | `route.${RouteOutcome}`
  | `nudge.${NudgeOutcome}`
  /** An event had a key that leads to objects only in other accounts or regions. */
  | 'route.stray'
  /** A nudge was put off by the longest gap. */
  | 'target.looping'
  /** A controller was still writing after the last round of nudges that its own writes earn. */
  | 'target.never-converges'
  /** An object was given a long poll, or had it taken back. Each also counts as `nudge.sent`. */
  | 'polls.granted'
  | 'polls.withdrawn'
  /** An object was nudged in place of a poll. That also counts as `nudge.sent`. */
  | 'polls.stood-in'
  /** A controller wrote to the cloud, and no event, nudge or edit explains why. */
  | 'correction.unannounced'
  /** A nudge was picked up too long after its budgets were charged, and has to be charged again. */
  | 'slot.missed'
  /** A record or a notification could not be written. No nudge depends on it. See `recordFailed`. */
  | 'record.failed'
  /** Tallying, `changes` or `report` passed over an item that it could not read. */
  | 'record.unreadable'
  /** A function left a message to be delivered again, or a step of the drain that a message woke has failed. */
  | 'message.failed'
  /** A call failed for a reason that concerns the whole cluster: network, TLS, credentials or throttling. */
  | 'cluster.unreachable';

/** Metrics that measure, with their units. */
export const GAUGES = {
  /** From the change in the cloud to the patch. */
  'nudge.latency': 'Milliseconds',
  /** How long after its time a queued nudge was taken up, or for how long it has been failing. */
  'nudge.overdue': 'Seconds',
  /** Until the longest backlog has drained. Written every minute. */
  'backlog.remaining': 'Seconds',
  /** Since the cluster that has waited longest completed a sync. Written every minute. */
  'discovery.age': 'Seconds',
  /** Kinds whose last listing failed, over all clusters. Written every minute. */
  'discovery.failing-kinds': 'Count',
  /** Since the account and region that has been silent longest sent a heartbeat. Written every minute, once any has. */
  'heartbeat.age': 'Seconds',
  /** Routes that depend, or may depend, on a feed that is `silent` or `no-calls`. Written every minute. */
  'feeds.silent-routes': 'Count',
  /** Routes that depend on a feed that has never been heard. Written every minute. */
  'feeds.unheard-routes': 'Count',
  /** The same for a feed that is `unproven`. */
  'feeds.unproven-routes': 'Count',
  /**
   * Objects of one cluster that have a long poll while a pause holds their nudges back. Written while there are any.
   */
  'polls.paused': 'Count',
  /** 1 while a cluster is to get long polls and its guard has not checked in within the hour. */
  'guard.missing': 'Count',
  /**
   * The reads that long polls spared in one cluster since the last value, less those that nudges caused. Written while
   * any are spared.
   */
  'polls.reads-saved': 'Count',
  /** Since the oldest sweep that has nudges left to queue was started. Written while there is one. */
  'sweep.age': 'Seconds',
  /** How far tallying is behind the journal. Written every minute. */
  'journal.lag': 'Seconds',
} as const;

export type Gauge = keyof typeof GAUGES;

/**
 * The metrics that CloudWatch also keeps for each cluster. They are few, since it bills each one of each cluster.
 * - `adds-up`: a cluster's value is a value of the stack's metric too.
 * - `apart`: the stack's metric sums up all clusters, and is written by a call of its own.
 */
export const BY_CLUSTER: Partial<Record<Counter | Gauge, 'adds-up' | 'apart'>> = {
  'nudge.sent': 'adds-up',
  'nudge.retrying': 'adds-up',
  'nudge.dead-letter': 'adds-up',
  'nudge.latency': 'adds-up',
  'nudge.overdue': 'adds-up',
  'cluster.unreachable': 'adds-up',
  'discovery.age': 'apart',
  'discovery.failing-kinds': 'apart',
};

export const countsForStack = (metric: Counter | Gauge, cluster: string | undefined): boolean =>
  cluster === undefined || BY_CLUSTER[metric] !== 'apart';
