import { chunk } from 'es-toolkit';
import { SECOND } from '../../shared/clock.ts';
import { SWEEP_STUCK_AFTER } from '../../shared/feeds/sweep.ts';
import { type QueueName, workerQueues } from '../../shared/queues/queues.ts';
import type { FunctionName } from '../../shared/runtime/stack.ts';
import { type Counter, type Gauge, METRIC_DIMENSION, METRIC_NAMESPACE } from '../../shared/runtime/telemetry.ts';
import type { Resource } from '../cloudformation.ts';
import { type Deployment, functionsOf } from '../deployment.ts';
import { functionName, namePrefix, stackName } from '../names.ts';
import { clusterId, deadQueuesOf } from './queues.ts';

/** One of the stack's own metrics, or one that SQS or Lambda keeps for one of its queues or functions. */
export type Metric =
  | Counter
  | Gauge
  | {
      readonly queue: QueueName;
      readonly name: 'ApproximateNumberOfMessagesVisible' | 'ApproximateAgeOfOldestMessage';
    }
  | { readonly function: FunctionName; readonly name: 'Errors' | 'Throttles' };

/** Where CloudWatch keeps a metric. `value` is that of its one dimension. */
export function locate(stage: string, metric: Metric): Record<'namespace' | 'name' | 'dimension' | 'value', string> {
  if (typeof metric === 'string')
    return { namespace: METRIC_NAMESPACE, name: metric, dimension: METRIC_DIMENSION, value: stackName(stage) };
  const { name } = metric;
  return 'queue' in metric
    ? { namespace: 'AWS/SQS', name, dimension: 'QueueName', value: `${namePrefix(stage)}-${metric.queue}` }
    : { namespace: 'AWS/Lambda', name, dimension: 'FunctionName', value: functionName(stage, metric.function) };
}

export const waiting = (queue: QueueName): Metric => ({ queue, name: 'ApproximateNumberOfMessagesVisible' });
export const oldest = (queue: QueueName): Metric => ({ queue, name: 'ApproximateAgeOfOldestMessage' });

export interface Alarm {
  readonly name: string;
  /** The start of its logical id, where that cannot be made from its name. */
  readonly id?: string;
  /** Its heading in docs/operating.md, if that differs from its name. */
  readonly runbook?: string;
  readonly means: string;
  /** The command that shows more. It is `doctor` by default. */
  readonly command?: string;
  /** Of several metrics, ten at most, the highest counts. That saves some of a stack's 500 resources. */
  readonly metric: Metric | Metric[];
  /** It fires when the metric's maximum is above this in `periods` periods of five minutes out of `outOf`. */
  readonly above: number;
  readonly periods: number;
  readonly outOf?: number;
  /** Missing data then fires the alarm, since it means that the stack itself has stopped. */
  readonly writtenEveryMinute?: boolean;
}

const PERIOD_SECONDS = 300;
const minutes = (count: number): number => count * 60;

const ALARMS: readonly Alarm[] = [
  {
    name: 'silence',
    means: 'Routes depend on a feed that has stopped, so their changes are not arriving. The value is how many.',
    metric: 'feeds.silent-routes',
    above: 0,
    periods: 2,
    writtenEveryMinute: true,
  },
  {
    name: 'unproven-feeds',
    means: 'Routes depend on a feed whose trail or rules no canary has proven. The value is how many.',
    metric: 'feeds.unproven-routes',
    above: 0,
    periods: 6,
  },
  {
    name: 'unheard-feeds',
    means: 'Routes depend on an account and region that has never been heard. The value is how many.',
    metric: 'feeds.unheard-routes',
    above: 0,
    periods: 6,
  },
  {
    name: 'paused-long-polls',
    means: 'A pause covers objects that have a long poll, so their changes can wait for hours.',
    command: 'status',
    metric: 'polls.paused',
    above: 0,
    periods: 3,
  },
  {
    name: 'missing-guard',
    means: "A cluster's guard has not checked in within the hour, so the cluster gets no long polls.",
    metric: 'guard.missing',
    above: 0,
    periods: 3,
  },
  {
    name: 'stuck-sweep',
    means: 'A sweep or a round of standing in keeps failing, so lost events are not being made up for.',
    metric: 'sweep.age',
    above: SWEEP_STUCK_AFTER / SECOND,
    periods: 1,
    // A sweep that crashes holds its lease for five minutes, in which nothing is measured.
    outOf: 2,
  },
  {
    name: 'events-stalled',
    runbook: 'stalled',
    means: 'Events are waiting to be routed.',
    metric: oldest('events'),
    above: minutes(5),
    periods: 2,
  },
  ...(['nudges', 'bulk'] as const).map((queue) => ({
    name: `${queue}-stalled`,
    runbook: 'stalled',
    means: 'Nudges are not being taken from their queue.',
    metric: oldest(queue),
    // A message's age can include its delay, of up to 15 minutes.
    above: minutes(25),
    periods: 2,
  })),
  {
    name: 'long-backlog',
    means: 'Nudges are waiting for a budget, and the last of them is over three hours away.',
    command: 'status',
    metric: 'backlog.remaining',
    above: minutes(180),
    periods: 2,
  },
  {
    name: 'overdue-nudges',
    means: 'A nudge is more than ten minutes late.',
    metric: 'nudge.overdue',
    above: minutes(10),
    periods: 1,
    // A failing nudge is retried at growing gaps, and the alarm should not clear between them.
    outOf: 4,
  },
  {
    name: 'stale-discovery',
    means: 'A cluster has not completed a sync for 15 minutes, so its new objects have no routes.',
    metric: 'discovery.age',
    above: minutes(15),
    periods: 2,
    writtenEveryMinute: true,
  },
  {
    name: 'failing-kinds',
    means: 'A kind cannot be listed, so its new objects have no routes.',
    metric: 'discovery.failing-kinds',
    above: 0,
    periods: 6,
  },
  {
    name: 'unreachable-cluster',
    means: 'Calls to a cluster keep failing.',
    metric: 'cluster.unreachable',
    above: 0,
    periods: 3,
  },
  {
    name: 'unannounced-corrections',
    means: 'A controller found or corrected drift that no event announced, so a long poll would have hidden it.',
    command: 'report --since 24h',
    metric: 'correction.unannounced',
    above: 0,
    periods: 1,
    // What events miss is found a poll at a time, and the alarm should not clear between polls.
    outOf: 12,
  },
  {
    name: 'never-converging',
    means: 'A controller keeps writing to one resource, as it does for a field that always differs.',
    command: 'report --since 1h',
    metric: 'target.never-converges',
    above: 0,
    periods: 1,
    outOf: 12,
  },
  {
    name: 'tallying-lags',
    means: 'The journal is not being tallied, so corrections that no event announced go unnoticed.',
    metric: 'journal.lag',
    above: minutes(30),
    periods: 3,
    writtenEveryMinute: true,
  },
  {
    name: 'looping-targets',
    means: 'A resource keeps changing, and is being nudged at the longest gap.',
    command: 'changes --since 1h',
    metric: 'target.looping',
    above: 0,
    periods: 4,
    outOf: 12,
  },
];

/**
 * SQS leaves a message that was received three times out of its queue's age, so the `stalled` alarms miss a function
 * that keeps failing. Such a message comes again only after its visibility timeout, which can skip a period.
 */
const KEEPS_FAILING = { runbook: 'failing-functions', above: 0, periods: 2, outOf: 3 };

/** `admin` and `reader` are left out, since whoever runs a command sees it fail. */
export const unattendedMetrics = (config: Deployment['config'], name: 'Errors' | 'Throttles'): Metric[] =>
  functionsOf(config).flatMap((each) => (each === 'admin' || each === 'reader' ? [] : { function: each, name }));

const failureAlarms = (config: Deployment['config']): Alarm[] => [
  {
    ...KEEPS_FAILING,
    name: 'failing-messages',
    means: 'A function keeps leaving messages to be delivered again.',
    metric: 'message.failed',
  },
  {
    ...KEEPS_FAILING,
    name: 'function-errors',
    means: 'A function keeps crashing or timing out. The dashboard shows which.',
    metric: unattendedMetrics(config, 'Errors'),
  },
  {
    ...KEEPS_FAILING,
    name: 'function-throttles',
    means: 'Lambda keeps throttling a function. The dashboard shows which.',
    metric: unattendedMetrics(config, 'Throttles'),
  },
];

/** A stack has no room for an alarm for every worker that it can have, so those after this many share them. */
const WORKERS_WITH_OWN_ALARM = 30;
const METRICS_IN_AN_ALARM = 10;

function workerAlarms({ workers }: Deployment['config']): Alarm[] {
  const stalled = { runbook: 'stalled', above: minutes(5), periods: 2 };
  const inboxAge = (cluster: string): Metric => oldest(workerQueues(cluster).inbox);
  const own = workers.slice(0, WORKERS_WITH_OWN_ALARM).map((cluster) => ({
    ...stalled,
    id: `Inbox${clusterId(cluster)}`,
    name: `w-${cluster}-stalled`,
    means: `The worker of ${cluster} is not taking its nudges.`,
    metric: inboxAge(cluster),
  }));
  const shared = chunk(workers.slice(WORKERS_WITH_OWN_ALARM), METRICS_IN_AN_ALARM).map((some, index) => ({
    ...stalled,
    name: `workers-stalled-${index + 1}`,
    means: `The worker of one of ${some.join(', ')} is not taking its nudges.`,
    metric: some.map(inboxAge),
  }));
  return [...own, ...shared];
}

export const alarmsOf = ({ config }: Deployment): Alarm[] => [
  ...ALARMS,
  ...failureAlarms(config),
  ...workerAlarms(config),
  ...deadQueuesOf(config).map((queue) => ({
    name: queue.replace('.fifo', ''),
    runbook: 'dead-letters',
    means: `The queue ${queue} holds work that was given up on.`,
    command: 'redrive --dry-run',
    metric: waiting(queue),
    above: 0,
    periods: 1,
  })),
];

function metricProperties(stage: string, metric: Metric) {
  const { namespace, name, dimension, value } = locate(stage, metric);
  return { Namespace: namespace, MetricName: name, Dimensions: [{ Name: dimension, Value: value }] };
}

function watchedBy(stage: string, { metric }: Alarm) {
  if (!Array.isArray(metric))
    return { ...metricProperties(stage, metric), Statistic: 'Maximum', Period: PERIOD_SECONDS };
  const terms = metric.map((each, index) => ({
    Id: `m${index}`,
    MetricStat: { Metric: metricProperties(stage, each), Stat: 'Maximum', Period: PERIOD_SECONDS },
    ReturnData: false,
  }));
  return { Metrics: [...terms, { Id: 'highest', Expression: 'MAX(METRICS())', ReturnData: true }] };
}

export function alarmResource({ stage, region, config }: Deployment, alarm: Alarm): Resource {
  const topic = config.stack.alarmTopicArn;
  const command = `kubenudge ${alarm.command ?? 'doctor'} --stage ${stage} --region ${region}`;
  return {
    Type: 'AWS::CloudWatch::Alarm',
    Properties: {
      AlarmName: `${namePrefix(stage)}-${alarm.name}`,
      AlarmDescription: `${alarm.means} Run \`${command}\`, and see docs/operating.md#${alarm.runbook ?? alarm.name}`,
      ...watchedBy(stage, alarm),
      ComparisonOperator: 'GreaterThanThreshold',
      Threshold: alarm.above,
      DatapointsToAlarm: alarm.periods,
      EvaluationPeriods: alarm.outOf ?? alarm.periods,
      TreatMissingData: alarm.writtenEveryMinute ? 'breaching' : 'notBreaching',
      ...(topic && { AlarmActions: [topic], OKActions: [topic] }),
    },
  };
}
