import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { arnOf, type Request, TABLE } from './iam.ts';

/** The AWS calls that the pipeline tests saw each function make. */
export function recordedCalls() {
  const folder = process.env.KUBENUDGE_RECORD_CALLS;
  if (!folder) throw new Error('set KUBENUDGE_RECORD_CALLS to a folder, run `npm test`, and then this with the same');
  return readdirSync(folder)
    .flatMap((file) => readFileSync(join(folder, file), 'utf8').split('\n'))
    .filter(Boolean)
    .map((line) => JSON.parse(line));
}

/** The partition keys anywhere in a DynamoDB call's input. */
const partitionsIn = (value): string[] =>
  Object.entries(typeof value === 'object' ? (value ?? {}) : {}).flatMap(([key, inner]) =>
    key === 'pk' || key === ':pk' ? [inner.S] : partitionsIn(inner),
  );

const RESOURCES = {
  sqs: ({ QueueUrl }) => arnOf('sqs', QueueUrl.split('/').at(-1)),
  lambda: ({ FunctionName }) => (FunctionName ? arnOf('lambda', `function:${FunctionName}`) : '*'),
  eks: ({ name }) => arnOf('eks', `cluster/${name}`),
  sts: ({ RoleArn }) => RoleArn,
  secretsmanager: ({ SecretId }) => arnOf('secretsmanager', `secret:${SecretId}-AbC123`),
  events: ({ Rule, EventBusName }) =>
    Rule ? arnOf('events', `rule/${EventBusName}/${Rule}`.replace('/default/', '/')) : '*',
  cloudtrail: ({ Name, TrailName = Name }) => TrailName ?? '*',
};

/** What IAM would be asked about a call. */
function requestsOf({ service, command, input }): Request[] {
  const operation = command.replace(/Command$/, '');
  if (service === 'dynamodb')
    return partitionsIn(input).map((partition) => ({ action: `dynamodb:${operation}`, resource: TABLE, partition }));
  if (operation === 'PutEvents')
    return input.Entries.map(({ EventBusName, Source }) => ({
      action: 'events:PutEvents',
      resource: arnOf('events', `event-bus/${EventBusName}`),
      context: { 'events:source': [Source] },
    }));
  // SQS authorises a batch as the single call, and Lambda has its own name for Invoke.
  const action = operation === 'Invoke' ? 'InvokeFunction' : operation.replace(/Batch$/, '');
  return [{ action: `${service}:${action}`, resource: RESOURCES[service](input) }];
}

/** One request for each action, resource and kind of partition among these calls. */
export const distinctRequests = (calls): Request[] => [
  ...new Map(
    calls.flatMap(requestsOf).map((one) => [`${one.action} ${one.resource} ${one.partition?.split('#')[0]}`, one]),
  ).values(),
];
