import { once } from 'es-toolkit';
import { createHandler as admin } from '../../functions/admin/handler.ts';
import { createHandler as discover } from '../../functions/discover/handler.ts';
import { createHandler as google } from '../../functions/google/handler.ts';
import { createHandler as nudge } from '../../functions/nudge/handler.ts';
import { createHandler as reader } from '../../functions/reader/handler.ts';
import { createHandler as report } from '../../functions/report/handler.ts';
import { createHandler as route } from '../../functions/route/handler.ts';
import { type Clock, systemClock } from '../../shared/clock.ts';
import type { Config } from '../../shared/config/schema.ts';
import { messageOf } from '../../shared/errors.ts';
import type { Feed } from '../../shared/model/feed.ts';
import { DEAD_LETTERS, DEAD_REPORTS, QUEUES, type QueueName, workerQueues } from '../../shared/queues/queues.ts';
import { sqsClient } from '../../shared/queues/sqs.ts';
import type { Handler } from '../../shared/runtime/lambda.ts';
import { LOCAL, localClient } from '../../shared/runtime/local.ts';
import { stackQueues } from '../../shared/runtime/ports.ts';
import type { AwsService, Runtime } from '../../shared/runtime/runtime.ts';
import { FUNCTION_TIMEOUTS, type FunctionName } from '../../shared/runtime/stack.ts';
import { LocalBus } from './bus.ts';
import { type QueueSpec, queueArn, startEmbedded } from './embedded.ts';
import { EventHistory } from './event-history.ts';
import { runEventSource } from './event-source.ts';
import { FunctionHost, localFunctionName } from './functions.ts';
import { createGateway } from './gateway.ts';
import type { HistoryApi } from './history-api.ts';
import { createIssuer } from './issuer.ts';
import { listen, shutDown } from './loopback.ts';
import { callLogger, type Observer, telemetryFor } from './observer.ts';
import { healthyMember } from './signals.ts';

interface LocalFunction {
  readonly name: FunctionName;
  readonly create: (runtime: Runtime) => Handler;
  readonly consumes?: readonly QueueName[];
}

/** `azure` is missing, since no Secrets Manager is embedded. */
const functionsOf = (config: Config): LocalFunction[] => [
  { name: 'route', create: route, consumes: ['events'] },
  { name: 'nudge', create: nudge, consumes: ['nudges', 'bulk'] },
  { name: 'discover', create: discover },
  { name: 'admin', create: admin },
  { name: 'reader', create: reader },
  { name: 'report', create: report, consumes: config.workers.map((cluster) => workerQueues(cluster).reports) },
  ...(config.google ? [{ name: 'google', create: google } as const] : []),
];

const queueSpecs = ({ workers }: Config): QueueSpec[] => [
  ...QUEUES.map((name) => ({ name, deadLetters: DEAD_LETTERS[name] })),
  ...(workers.length > 0 ? [{ name: DEAD_REPORTS } as const] : []),
  ...workers.map(workerQueues).flatMap(({ inbox, reports }): QueueSpec[] => [
    { name: inbox, deadLetters: 'nudges-dead' },
    { name: reports, deadLetters: DEAD_REPORTS },
  ]),
];

export interface LocalStackOptions extends Observer {
  readonly config: Config;
  readonly kubeconfig: Runtime['kubeconfig'];
  readonly port?: number;
  /** Milliseconds between the schedule's invocations of `discover`. Without it there is no schedule. */
  readonly discoverEvery?: number;
  /** Invocations at a time for each queue. */
  readonly concurrency?: number;
  /** Seconds before a message that was not handled comes again. */
  readonly visibility?: number;
  readonly timeouts?: Partial<Record<FunctionName, number>>;
  readonly clock?: Clock;
  /** Servers on loopback for the services that are not embedded. Without one, the gateway refuses the call. */
  readonly endpoints?: Partial<Record<AwsService, string>>;
}

/** The deployed handlers on embedded servers, driven as Lambda drives them. */
export interface LocalStack {
  readonly url: string;
  readonly functions: FunctionHost;
  /** The functions' runtime, for reaching their table and queues without being observed. */
  readonly runtime: Runtime;
  /** The model of CloudTrail's event history that the functions read. */
  readonly cloudTrail: HistoryApi;
  invoke(name: FunctionName, event: unknown): Promise<unknown>;
  /** The signals that a healthy member sends now, and those of the `span` that the clock has skipped. */
  signalsOf(feed: Feed, span?: number): object[];
  close(): Promise<void>;
}

export async function startLocalStack(options: LocalStackOptions): Promise<LocalStack> {
  const { config, kubeconfig, concurrency = 5, visibility = FUNCTION_TIMEOUTS.nudge, clock = systemClock } = options;
  const member = once(() => healthyMember(LOCAL.stage, config));
  const signalsOf = (feed: Feed, span?: number): object[] =>
    member()(feed, clock.now(), span).map(({ event }) => event);
  const embedded = await startEmbedded(queueSpecs(config), visibility);
  const functions = new FunctionHost();
  const accept = (bodies: readonly string[]): Promise<void> =>
    queues.send(
      'events',
      bodies.map((body) => ({ body })),
    );
  const history = new EventHistory(clock);
  history.longestDelay = config.timing.historyLag;
  const cloudTrail = { history, account: LOCAL.account, withoutRole: new Set<string>() };
  const gateway = createGateway({
    cloudTrail,
    functions,
    bus: new LocalBus(),
    issuer: createIssuer(clock),
    accept,
    signalsOf,
  });
  const url = await listen(gateway, options.port).catch(async (error: unknown) => {
    await embedded.close();
    throw error;
  });

  const stopping = new AbortController();
  const endpoints = { dynamodb: embedded.dynamodb, sqs: embedded.sqs, ...options.endpoints };
  const runtimeOf = (name: FunctionName, observer: Observer): Runtime => ({
    config,
    clock,
    kubeconfig,
    stopping: stopping.signal,
    region: LOCAL.region,
    environment: {
      KUBENUDGE_STACK: LOCAL.stack,
      KUBENUDGE_TABLE: LOCAL.stack,
      KUBENUDGE_QUEUE_PREFIX: embedded.queuePrefix,
      KUBENUDGE_DISCOVER_FUNCTION: localFunctionName('discover'),
    },
    telemetry: telemetryFor(name, observer),
    signingKeysAt: () => `${url}/keys`,
    aws: (service) => ({ ...localClient(endpoints[service] ?? url), logger: callLogger(name, service, observer) }),
  });
  const runtime = runtimeOf('admin', {});
  const queues = stackQueues(runtime);
  const invoke = (name: FunctionName, event: unknown): Promise<unknown> =>
    functions.invoke(localFunctionName(name), event);

  const sources = functionsOf(config).flatMap(({ name, create, consumes = [] }) => {
    const own = runtimeOf(name, options);
    functions.deploy(name, {
      handler: create(own),
      timeoutSeconds: options.timeouts?.[name] ?? FUNCTION_TIMEOUTS[name],
    });
    return consumes.map((queue) =>
      runEventSource(
        {
          client: sqsClient(runtime.aws('sqs')),
          queueUrl: embedded.queuePrefix + queue,
          queueArn: queueArn(queue),
          // The embedded server does not hold a group back while one of its messages is in flight.
          concurrency: queue.endsWith('.fifo') ? 1 : concurrency,
          invoke: (event) => invoke(name, event),
          onFailure: (error) => own.telemetry.log('error', 'batch left for redelivery', { error: messageOf(error) }),
        },
        stopping.signal,
      ),
    );
  });
  for (const cluster of config.workers) {
    telemetryFor('report', options).log('info', 'worker queues', { cluster, endpoint: embedded.sqs });
  }
  const tick = (): void => functions.start(localFunctionName('discover'), {});
  const schedule = options.discoverEvery === undefined ? undefined : setInterval(tick, options.discoverEvery);

  return {
    url,
    functions,
    runtime,
    cloudTrail,
    invoke,
    signalsOf,
    async close() {
      clearInterval(schedule);
      stopping.abort();
      await Promise.all(sources);
      await functions.idle();
      await Promise.all([shutDown(gateway), embedded.close()]);
    },
  };
}
