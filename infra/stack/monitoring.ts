import { EVENT_OUTCOMES, NUDGE_OUTCOMES, ROUTE_OUTCOMES } from '../../shared/model/outcomes.ts';
import { ACCOUNT, PARTITION, pascalCase, REGION, type Resource, sub, type TemplatePart } from '../cloudformation.ts';
import { type Deployment, functionsOf } from '../deployment.ts';
import { namePrefix } from '../names.ts';
import { alarmResource, alarmsOf, locate, type Metric, oldest, unattendedMetrics, waiting } from './alarms.ts';
import { deadQueuesOf } from './queues.ts';

/** The dashboard's grid is 24 wide, and widgets without a position flow along it. */
const GRAPH = { width: 8, height: 6 };

function dashboardResource(deployment: Deployment): Resource {
  const { stage, config } = deployment;
  const prefix = namePrefix(stage);
  const graph = (title: string, metrics: readonly Metric[], statistics: readonly string[], period = 300) => ({
    type: 'metric',
    ...GRAPH,
    properties: {
      title,
      region: REGION,
      period,
      metrics: metrics.flatMap((metric) => {
        const { namespace, name, dimension, value } = locate(stage, metric);
        return statistics.map((stat) => [namespace, name, dimension, value, { stat }]);
      }),
    },
  });
  const alarms = alarmsOf(deployment).map(
    ({ name }) => `arn:${PARTITION}:cloudwatch:${REGION}:${ACCOUNT}:alarm:${prefix}-${name}`,
  );
  const events = EVENT_OUTCOMES.map((outcome) => `event.${outcome}` as const);
  const routes = ROUTE_OUTCOMES.map((outcome) => `route.${outcome}` as const);
  const nudges = NUDGE_OUTCOMES.map((outcome) => `nudge.${outcome}` as const);
  const widgets = [
    { type: 'alarm', width: 24, height: 3, properties: { title: 'Alarms', alarms } },
    graph('Events', events, ['Sum']),
    graph('Routed events, by target', routes, ['Sum']),
    graph('Nudges', nudges, ['Sum']),
    graph('From change to nudge', ['nudge.latency'], ['p50', 'p90', 'p99']),
    graph('Lateness', ['nudge.overdue', 'journal.lag', oldest('events')], ['Maximum']),
    graph('Since the last heartbeat and sync', ['heartbeat.age', 'discovery.age'], ['Maximum']),
    graph(
      'Routes whose feed is not live',
      ['feeds.silent-routes', 'feeds.unproven-routes', 'feeds.unheard-routes'],
      ['Maximum'],
    ),
    graph('Reads saved, by the hour', ['polls.reads-saved'], ['Sum'], 3600),
    graph('Corrections', ['route.own-write', 'correction.unannounced'], ['Sum']),
    graph('Queued', [waiting('events'), waiting('nudges'), waiting('bulk')], ['Maximum']),
    graph('Dead letters', deadQueuesOf(config).map(waiting), ['Maximum']),
    graph('Failed messages and records', ['message.failed', 'record.failed', 'record.unreadable'], ['Sum']),
    graph('Function errors', unattendedMetrics(config, 'Errors'), ['Sum']),
    graph('Function throttles', unattendedMetrics(config, 'Throttles'), ['Sum']),
    graph('Faults', ['cluster.unreachable', 'discovery.failing-kinds', 'target.looping'], ['Maximum']),
  ];
  return {
    Type: 'AWS::CloudWatch::Dashboard',
    // Dashboards belong to the account, not to a region.
    Properties: { DashboardName: sub(`${prefix}-${REGION}`), DashboardBody: sub(JSON.stringify({ widgets })) },
  };
}

/** The alarms, the dashboard, and the key of the log groups. */
export function monitoring(deployment: Deployment): TemplatePart {
  const { config } = deployment;
  const alarms = alarmsOf(deployment).map(
    (alarm) => [`${alarm.id ?? pascalCase(alarm.name)}Alarm`, alarmResource(deployment, alarm)] as const,
  );
  const encryptedLogs = functionsOf(config).map(
    (name) => [`${pascalCase(name)}LogGroup`, { Properties: { KmsKeyId: config.stack.kmsKeyArn } }] as const,
  );
  return {
    Resources: { ...Object.fromEntries(alarms), Dashboard: dashboardResource(deployment) },
    ...(config.stack.kmsKeyArn && { extensions: Object.fromEntries(encryptedLogs) }),
  };
}
