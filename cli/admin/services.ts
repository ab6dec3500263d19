/** `kubenudge subscriptions services`: the services in use, the setting that keeps only those, and what it saves. */

import { CloudWatchLogsClient, GetQueryResultsCommand, StartQueryCommand } from '@aws-sdk/client-cloudwatch-logs';
import { sumBy } from 'es-toolkit';
import { stringify } from 'yaml';
import { serviceOfAction } from '../../infra/clouds/aws/subscriptions/services.ts';
import { functionName, stageName } from '../../infra/names.ts';
import type { OutputOf } from '../../shared/admin/operations.ts';
import { type Clock, DAY, MINUTE, SECOND, systemClock } from '../../shared/clock.ts';
import { messageOf, OperationError, parseInput } from '../../shared/errors.ts';
import { paragraphs, tableOf, warn } from '../output.ts';
import { connect } from './client.ts';
import { show } from './format.ts';
import type { AdminOptions } from './options.ts';

/** List prices in us-east-1: $1 to forward a million events, and about $0.80 for the hub to drop them in batches. */
const DOLLARS_A_MILLION = 1.8;
const DAYS_A_MONTH = 30;

/** `route` logs one line for each event. An AWS event's action is `service:name`. */
const QUERY = [
  'filter message = "event" and outcome != "routed" and action like /:/',
  'stats count(*) as events by action',
  'sort events desc',
  'limit 10000',
].join(' | ');
const QUERY_TIMEOUT = 5 * MINUTE;

export interface Savings {
  readonly eventsADay: number;
  readonly dollarsAMonth: number;
}

/** Counts, in the log of `route`, the last day's events that subscribing only to `include` would have saved. */
export async function measureSavings(
  logs: CloudWatchLogsClient,
  stage: string,
  include: readonly string[],
  clock: Clock,
): Promise<Savings> {
  const now = clock.now();
  const { queryId } = await logs.send(
    new StartQueryCommand({
      logGroupName: `/aws/lambda/${functionName(stage, 'route')}`,
      startTime: Math.floor((now - DAY) / SECOND),
      endTime: Math.floor(now / SECOND),
      queryString: QUERY,
    }),
  );
  for (;;) {
    const { status, results = [] } = await logs.send(new GetQueryResultsCommand({ queryId }));
    if (status === 'Complete') {
      const rows = results.map((row) => new Map(row.map(({ field, value }) => [field, value])));
      const spared = rows.filter((row) => !include.includes(serviceOfAction(row.get('action') ?? '')));
      const eventsADay = sumBy(spared, (row) => Number(row.get('events') ?? 0));
      return { eventsADay, dollarsAMonth: Math.round((eventsADay * DAYS_A_MONTH * DOLLARS_A_MILLION) / 1e4) / 100 };
    }
    if ((status !== 'Scheduled' && status !== 'Running') || clock.now() - now > QUERY_TIMEOUT)
      throw new OperationError(`the query of the log did not complete: its status is ${status}`);
    await clock.sleep(SECOND);
  }
}

async function savingsOf({ stage, region, profile, endpoint }: AdminOptions, include: readonly string[]) {
  try {
    if (endpoint !== undefined) throw new OperationError('the local stack has no CloudWatch log');
    const logs = new CloudWatchLogsClient({ region, profile });
    return await measureSavings(logs, parseInput(stageName, stage, '--stage'), include, systemClock);
  } catch (error) {
    warn(`the savings could not be measured: ${messageOf(error)}`);
    return undefined;
  }
}

function describe({ services, include }: OutputOf<'services.list'>, savings?: Savings): string {
  if (!include) return 'No route leads from an AWS service, so there is no setting to suggest.';
  return paragraphs(
    tableOf(
      ['SERVICE', 'SUBSCRIBED', 'KINDS'],
      services.map(({ service, subscribed, kinds }) => [service, subscribed ? 'yes' : 'no', kinds.length]),
    ),
    "Put this in the settings, deploy, and apply the members' template again:",
    stringify({ subscriptions: { services: { include } } }).trimEnd(),
    savings
      ? `In the last day it would have spared ${savings.eventsADay.toLocaleString('en')} events: ` +
          `about $${savings.dollarsAMonth.toFixed(2)} a month at list prices.`
      : '',
  );
}

export async function showServices(options: AdminOptions): Promise<void> {
  const view = await connect(options)('services.list', {});
  if (view.unsynced.length > 0)
    warn(`a service may be missing, since discovery has not finished in ${view.unsynced.join(', ')}`);
  const savings = view.include && (await savingsOf(options, view.include));
  await show(options, { ...view, savings }, () => describe(view, savings));
}
