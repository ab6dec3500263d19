import { once } from 'node:events';
import { createServer } from 'node:http';
import { DynamoDBClient } from '@aws-sdk/client-dynamodb';
import { GetQueueAttributesCommand } from '@aws-sdk/client-sqs';
import { queueArn } from '../../../cli/local/embedded.ts';
import { runEventSource } from '../../../cli/local/event-source.ts';
import { listen, shutDown } from '../../../cli/local/loopback.ts';
import { roleArnOf } from '../../../cli/local/sample.ts';
import { sqsClient, sqsQueues } from '../../../shared/queues/sqs.ts';
import { LOCAL, localClient } from '../../../shared/runtime/local.ts';
import { putCluster } from '../../../shared/table/control.ts';
import { dynamoTable } from '../../../shared/table/dynamo.ts';
import { PROVIDER_ROLE } from '../../support/fake-cloud.ts';
import { until } from './measure.ts';
import type { Programs } from './programs.ts';

export const CLUSTER = 'bench';

/** Batches in flight for each queue: the number that Lambda starts with. */
const CONCURRENCY = 5;
const CONSUMERS = { events: 'route', nudges: 'nudge', bulk: 'nudge' } as const;

/**
 * The deployed bundles, each in a process of its own, on one cluster that is registered but not yet synced. The two
 * emulators have separate processes too, so that each one's share of the CPU is known.
 */
export async function startStack(programs: Programs, { credentials }, settings: object = {}) {
  const emulators = await Promise.all(['dynalite', 'local-aws-sqs'].map(programs.startEmulator));
  const [{ dynamodb }, { sqs, queuePrefix }] = await Promise.all(emulators.map((each) => each.call('addresses')));
  const table = dynamoTable(new DynamoDBClient(localClient(dynamodb)), LOCAL.stack);
  const client = sqsClient(localClient(sqs));
  const queues = sqsQueues(client, queuePrefix);

  // One server stands for Secrets Manager and for Lambda. It answers with the cluster's secret, and drops invocations.
  const secret = JSON.stringify({ SecretString: JSON.stringify(credentials) });
  const others = createServer((_, response) => response.end(secret));
  const env = {
    AWS_ENDPOINT_URL: await listen(others),
    AWS_ENDPOINT_URL_DYNAMODB: dynamodb,
    AWS_ENDPOINT_URL_SQS: sqs,
    KUBENUDGE_QUEUE_PREFIX: queuePrefix,
  };
  await putCluster(table, {
    name: CLUSTER,
    connection: { type: 'secret', secretId: CLUSTER },
    controllerRoles: [roleArnOf(PROVIDER_ROLE)],
    shadow: false,
    addedBy: 'bench',
    addedAt: Date.now(),
  });

  const outcomes = new Map<string, number>();
  const invocations: { name: string; began: number; ended: number }[] = [];
  const metrics = new Set<string>();
  const failures = [];
  let logBytes = 0;
  let running = 0;

  async function startFunction(name: string) {
    const started = await programs.start(name, { settings, env });
    started.output.on('line', ({ message, outcome, _aws }, bytes) => {
      for (const { Dimensions, Metrics } of _aws?.CloudWatchMetrics ?? []) {
        for (const { Name } of Metrics) for (const each of Dimensions) metrics.add(`${Name} by ${each}`);
      }
      outcomes.set(`${message}.${outcome}`, (outcomes.get(`${message}.${outcome}`) ?? 0) + 1);
      logBytes += bytes;
    });
    async function invoke(event: unknown) {
      const began = performance.now();
      running++;
      const result = await started.invoke(event).finally(() => running--);
      invocations.push({ name, began, ended: performance.now() });
      return result;
    }
    return { ...started, invoke };
  }
  const functions = {
    route: await startFunction('route'),
    nudge: await startFunction('nudge'),
    discover: await startFunction('discover'),
  };

  const stopping = new AbortController();
  const gates = new Map<string, Promise<unknown>>();
  const sources = Object.entries(CONSUMERS).map(([queue, name]) =>
    runEventSource(
      {
        client,
        queueUrl: queuePrefix + queue,
        queueArn: queueArn(queue),
        concurrency: CONCURRENCY,
        async invoke(event) {
          await gates.get(name);
          return stopping.signal.aborted ? { batchItemFailures: [] } : functions[name].invoke(event);
        },
        onFailure: (error) => failures.push(error),
      },
      stopping.signal,
    ),
  );

  const count = (outcome: string) => outcomes.get(outcome) ?? 0;
  async function isEmpty(queue: string) {
    const command = new GetQueueAttributesCommand({ QueueUrl: queuePrefix + queue, AttributeNames: ['All'] });
    const { Attributes } = await client.send(command);
    return ['', 'Delayed', 'NotVisible'].every((state) => Attributes[`ApproximateNumberOfMessages${state}`] === '0');
  }
  const meters = async (on: boolean) =>
    Object.assign({}, ...(await Promise.all(emulators.map((each) => each.call('meter', on)))));

  return {
    ...functions,
    table,
    invocations,
    /** The metrics that the functions have written so far. */
    metrics,
    count,
    /** Starts another process of a function, which no queue feeds. */
    startFunction,
    /** Lets a function's queues back up, until the returned function is called. */
    hold(name: 'route' | 'nudge') {
      const gate = new AbortController();
      gates.set(name, once(AbortSignal.any([gate.signal, stopping.signal]), 'abort'));
      return () => gate.abort();
    },
    send: (events: readonly object[]) =>
      queues.send(
        'events',
        events.map((event) => ({ body: JSON.stringify(event) })),
      ),
    /** Waits until an outcome has been logged `total` times in all, and no invocation is under way. */
    reach: (outcome: string, total: number) =>
      until(`${total} times ${outcome}`, () => {
        if (failures.length > 0) throw failures[0];
        return count(outcome) >= total && running === 0;
      }),
    /** Waits until no message is left. A call that wakes a drain may come after the work that it was sent for. */
    async settle() {
      const areEmpty = async () => (await Promise.all(Object.keys(CONSUMERS).map(isEmpty))).every(Boolean);
      await until('the queues to empty', async () => running === 0 && (await areEmpty()) && running === 0, {
        every: 100,
      });
    },
    async sync() {
      const result = await functions.discover.invoke({ cluster: CLUSTER });
      if (result !== 'synced') throw new Error(`the sync ended as ${result}`);
    },
    /** All that AWS would bill for `work`. */
    async metered(work: () => Promise<unknown>) {
      const [first, bytesBefore] = [invocations.length, logBytes];
      await meters(true);
      await work();
      const counted = await meters(false);
      const made = invocations.slice(first);
      const lambdaMs = made.reduce((sum, { began, ended }) => sum + ended - began, 0);
      return { ...counted, invocations: made.length, lambdaMs, logBytes: logBytes - bytesBefore };
    },
    async [Symbol.asyncDispose]() {
      stopping.abort();
      // The functions go first, since a drain would hold its invocation for as long as its backlog lasts.
      await Promise.all(Object.values(functions).map((each) => each[Symbol.asyncDispose]()));
      await Promise.all(sources);
      await Promise.all([...emulators.map((each) => each.stop()), shutDown(others)]);
    },
  };
}
