import {
  type AttributeValue,
  BatchGetItemCommand,
  BatchWriteItemCommand,
  ConditionalCheckFailedException,
  DeleteItemCommand,
  type DynamoDBClient,
  GetItemCommand,
  PutItemCommand,
  QueryCommand,
  type QueryCommandOutput,
  UpdateItemCommand,
  type WriteRequest,
} from '@aws-sdk/client-dynamodb';
import { marshall, unmarshall } from '@aws-sdk/util-dynamodb';
import { chunk } from 'es-toolkit';
import pMap from 'p-map';
import pRetry from 'p-retry';
import * as z from 'zod/mini';
import type { Condition, Table } from './table.ts';

const BATCH = { reads: 100, writes: 25, concurrency: 8 };

type Attributes = Record<string, AttributeValue>;

const toWire = (value: object): Attributes => marshall(value, { removeUndefinedValues: true });
const fromWire = (items: readonly Attributes[] = []): unknown[] => items.map((item) => unmarshall(item));

export class UnprocessedError extends Error {
  override name = 'UnprocessedError';
}

export function dynamoTable(client: DynamoDBClient, TableName: string): Table {
  const writeAll = (requests: readonly WriteRequest[]): Promise<void> =>
    inBatches(requests, BATCH.writes, async (batch) => {
      const result = await client.send(new BatchWriteItemCommand({ RequestItems: { [TableName]: batch } }));
      return result.UnprocessedItems?.[TableName] ?? [];
    });

  return {
    async get(key) {
      const { Item } = await client.send(new GetItemCommand({ TableName, Key: toWire(key), ConsistentRead: true }));
      return Item && unmarshall(Item);
    },

    async getMany(keys) {
      const items: unknown[] = [];
      await inBatches(keys.map(toWire), BATCH.reads, async (Keys) => {
        const RequestItems = { [TableName]: { Keys, ConsistentRead: true } };
        const { Responses, UnprocessedKeys } = await client.send(new BatchGetItemCommand({ RequestItems }));
        items.push(...fromWire(Responses?.[TableName]));
        return UnprocessedKeys?.[TableName]?.Keys ?? [];
      });
      return items;
    },

    async *query(pk, { prefix, after, until, descending, pageSize } = {}) {
      const bound = prefix || until;
      const clause = prefix ? 'begins_with(sk, :bound)' : `sk ${descending ? '>' : '<'} :bound`;
      let ExclusiveStartKey = after === undefined ? undefined : toWire({ pk, sk: after });
      do {
        const page: QueryCommandOutput = await client.send(
          new QueryCommand({
            TableName,
            ConsistentRead: true,
            KeyConditionExpression: bound ? `pk = :pk AND ${clause}` : 'pk = :pk',
            ExpressionAttributeValues: toWire(bound ? { ':pk': pk, ':bound': bound } : { ':pk': pk }),
            ScanIndexForward: descending ? false : undefined,
            Limit: pageSize,
            ExclusiveStartKey,
          }),
        );
        yield* fromWire(page.Items);
        ExclusiveStartKey = page.LastEvaluatedKey;
      } while (ExclusiveStartKey);
    },

    put: (item, condition) =>
      conditionHeld(client.send(new PutItemCommand({ TableName, Item: toWire(item), ...expression(condition) }))),
    delete: (key, condition) =>
      conditionHeld(client.send(new DeleteItemCommand({ TableName, Key: toWire(key), ...expression(condition) }))),
    putMany: (items) => writeAll(items.map((item) => ({ PutRequest: { Item: toWire(item) } }))),
    deleteMany: (keys) => writeAll(keys.map((key) => ({ DeleteRequest: { Key: toWire(key) } }))),

    async increment({ pk, sk, ...fields }, by) {
      const AttributeUpdates = {
        ...Object.fromEntries(Object.entries(toWire(fields)).map(([name, Value]) => [name, { Value }])),
        count: { Action: 'ADD', Value: { N: String(by) } },
      } as const;
      const { Attributes = {} } = await client.send(
        new UpdateItemCommand({ TableName, Key: toWire({ pk, sk }), AttributeUpdates, ReturnValues: 'UPDATED_NEW' }),
      );
      return z.number().parse(unmarshall(Attributes).count);
    },
  };
}

/**
 * DynamoDB leaves items unprocessed if it throttles a part of a batch. If it throttles all of it, it throws one of the
 * other errors.
 */
const THROTTLED = [
  'UnprocessedError',
  'ThrottlingException',
  'ProvisionedThroughputExceededException',
  'RequestLimitExceeded',
];

/**
 * The SDK does not retry a batch that was throttled in part, and gives up on a whole one before a partition recovers.
 */
async function inBatches<T>(requests: readonly T[], size: number, send: (batch: T[]) => Promise<T[]>): Promise<void> {
  const sendWhole = async (batch: T[]): Promise<void> => {
    let left = batch;
    await pRetry(
      async () => {
        left = await send(left);
        if (left.length > 0) throw new UnprocessedError(`DynamoDB left ${left.length} items of a batch unprocessed`);
      },
      { retries: 7, minTimeout: 25, randomize: true, shouldRetry: ({ error }) => THROTTLED.includes(error.name) },
    );
  };
  await pMap(chunk(requests, size), sendWhole, { concurrency: BATCH.concurrency });
}

function expression(condition: Condition | undefined): object {
  if (condition === undefined) return {};
  const missing = 'attribute_not_exists(#field)';
  const [ConditionExpression, value] =
    'below' in condition
      ? [`${missing} OR #field < :value`, condition.below]
      : [condition.equals === undefined ? missing : '#field = :value', condition.equals];
  return {
    ConditionExpression,
    ExpressionAttributeNames: { '#field': condition.field },
    ExpressionAttributeValues: value === undefined ? undefined : toWire({ ':value': value }),
  };
}

async function conditionHeld(write: Promise<unknown>): Promise<boolean> {
  try {
    await write;
    return true;
  } catch (error) {
    if (error instanceof ConditionalCheckFailedException) return false;
    throw error;
  }
}
