import { expect, it } from 'vitest';
import { MAXIMUM } from '../../../infra/stack/conflicts.ts';
import { monitoring } from '../../../infra/stack/monitoring.ts';
import { times } from '../../support/objects.ts';
import { ALL_OPTIONS, deploymentOf } from './settings.ts';

const alarmsWith = (settings) =>
  Object.values(monitoring(deploymentOf(settings)).Resources)
    .filter(({ Type }) => Type === 'AWS::CloudWatch::Alarm')
    .map(({ Properties }) => Properties);

it.each([
  [{}, ['route', 'nudge', 'discover']],
  [ALL_OPTIONS, ['route', 'nudge', 'discover', 'report', 'azure', 'google']],
])("every function that runs unattended has alarms on Lambda's errors and throttles: %#", (settings, functions) => {
  const watched = alarmsWith(settings).flatMap(({ Metrics }) =>
    Metrics
      ? [
          Metrics.map(
            ({ Expression, MetricStat }) =>
              Expression ?? `${MetricStat.Metric.Dimensions[0].Value} ${MetricStat.Metric.MetricName}`,
          ),
        ]
      : [],
  );
  expect(watched).toEqual(
    ['Errors', 'Throttles'].map((metric) => [
      ...functions.map((name) => `kubenudge-prod-${name} ${metric}`),
      'MAX(METRICS())',
    ]),
  );
});

it('tallying that has stopped measuring its lag raises the alarm, and a stack with no failed message raises none', () => {
  const missingData = (metric) => alarmsWith({}).find(({ MetricName }) => MetricName === metric).TreatMissingData;
  expect([missingData('journal.lag'), missingData('message.failed')]).toEqual(['breaching', 'notBreaching']);
});

it("the largest stack watches every worker's inbox, with no more than ten metrics in an alarm", () => {
  const workers = times(MAXIMUM.workers, (n) => `w${n}`);
  const watched = alarmsWith({ ...ALL_OPTIONS, workers }).map(
    (alarm) => alarm.Metrics?.flatMap(({ MetricStat }) => MetricStat?.Metric ?? []) ?? [alarm],
  );
  expect(Math.max(...watched.map((metrics) => metrics.length))).toBeLessThanOrEqual(10);
  expect(watched.flat().map(({ Dimensions }) => Dimensions[0].Value)).toEqual(
    expect.arrayContaining(times(60, (n) => `kubenudge-prod-w-w${n}`)),
  );
});

it("all alarms fit the dashboard's widget, which holds 100", () => {
  const workers = times(MAXIMUM.workers, (n) => `w${n}`);
  expect(alarmsWith({ ...ALL_OPTIONS, workers }).length).toBeLessThanOrEqual(100);
});
