import { DynamoDBClient } from '@aws-sdk/client-dynamodb';
import type { Clock } from '../clock.ts';
import type { Config } from '../config/schema.ts';
import type { Queues } from '../queues/queues.ts';
import { sqsClient, sqsQueues } from '../queues/sqs.ts';
import { dynamoTable } from '../table/dynamo.ts';
import type { Table } from '../table/table.ts';
import type { Runtime } from './runtime.ts';
import type { Telemetry } from './telemetry.ts';

/**
 * The settings and the I/O of a function, other than its calls to clusters. Lambda, the local stack and the simulation
 * run the same code, and differ only in what they put behind these interfaces.
 */
export interface Ports {
  readonly config: Config;
  readonly table: Table;
  readonly queues: Queues;
  readonly clock: Clock;
  readonly telemetry: Telemetry;
  /** The stack's own region. */
  readonly region: string;
}

/** This uses the plain client, because the document client cannot cache its middleware and builds it for every call. */
export const stackTable = ({ aws, environment }: Runtime): Table =>
  dynamoTable(new DynamoDBClient({ ...aws('dynamodb'), cacheMiddleware: true }), environment.KUBENUDGE_TABLE);

export const stackQueues = ({ aws, environment }: Runtime): Queues =>
  sqsQueues(sqsClient(aws('sqs')), environment.KUBENUDGE_QUEUE_PREFIX);
