import { Logger } from '@aws-lambda-powertools/logger';
import { Metrics } from '@aws-lambda-powertools/metrics';
import {
  BY_CLUSTER,
  type Counter,
  countsForStack,
  type FunctionTelemetry,
  GAUGES,
  type Gauge,
  METRIC_NAMESPACE,
} from './telemetry.ts';

/** The metrics that share a line of the log. Counts are added up until they are flushed. */
interface Series {
  readonly metrics: Metrics;
  /** CloudWatch keeps each value once for each of these sets. All of them also have the stack's dimension. */
  readonly dimensionSets: readonly Record<string, string>[];
  readonly counts: Map<Counter, number>;
}

/**
 * A value that counts for both its cluster and the stack is logged once with two sets, since CloudWatch bills every
 * byte.
 */
function dimensionSetsOf(metric: Counter | Gauge, cluster: string | undefined): Series['dimensionSets'] {
  if (cluster === undefined || !(metric in BY_CLUSTER)) return [{}];
  return countsForStack(metric, cluster) ? [{}, { cluster }] : [{ cluster }];
}

function add({ metrics, dimensionSets }: Series, ...metric: Parameters<Metrics['addMetric']>): void {
  // Powertools forgets the dimensions whenever it publishes, which it also does by itself at a metric's 100th value.
  if (!metrics.hasStoredMetrics()) for (const dimensions of dimensionSets) metrics.addDimensions(dimensions);
  metrics.addMetric(...metric);
}

/** JSON logs and embedded metrics on standard output, from where CloudWatch takes both. */
export function powertoolsTelemetry(stack: string): FunctionTelemetry {
  const logger = new Logger({ serviceName: stack });
  const allSeries = new Map<string, Series>();

  function seriesOf(metric: Counter | Gauge, cluster: string | undefined): Series {
    const dimensionSets = dimensionSetsOf(metric, cluster);
    const key = JSON.stringify(dimensionSets);
    const series = allSeries.get(key) ?? {
      metrics: new Metrics({ namespace: METRIC_NAMESPACE, serviceName: stack }),
      dimensionSets,
      counts: new Map(),
    };
    allSeries.set(key, series);
    return series;
  }

  return {
    log: (level, message, fields = {}) => logger[level](message, fields),
    count(metric, cluster) {
      const { counts } = seriesOf(metric, cluster);
      counts.set(metric, (counts.get(metric) ?? 0) + 1);
    },
    measure: (metric, value, cluster) => add(seriesOf(metric, cluster), metric, GAUGES[metric], value),
    begin: (requestId) => logger.appendKeys({ requestId }),
    flush() {
      for (const series of allSeries.values()) {
        const { metrics, counts } = series;
        for (const [metric, count] of counts) add(series, metric, 'Count', count);
        counts.clear();
        if (metrics.hasStoredMetrics()) metrics.publishStoredMetrics();
      }
    },
  };
}
