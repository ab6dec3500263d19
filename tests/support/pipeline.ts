import { appendFileSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { GetQueueAttributesCommand } from '@aws-sdk/client-sqs';
import { once } from 'es-toolkit';
import { onTestFinished } from 'vitest';
import { installGuard } from '../../cli/local/guard.ts';
import type { AwsCall, LogLine } from '../../cli/local/observer.ts';
import { registerContext } from '../../cli/local/register.ts';
import { type LocalStackOptions, startLocalStack } from '../../cli/local/stack.ts';
import { configFrom } from '../../shared/config/load.ts';
import { sqsClient } from '../../shared/queues/sqs.ts';
import { stackQueues, stackTable } from '../../shared/runtime/ports.ts';
import { KINDS } from './kinds.ts';
import { standInCluster, type TestCluster } from './test-cluster.ts';

/** The protocol's times, shortened so that a test can wait them out. All parts share one clock here. */
const QUICK = { clockMargin: '100ms', firstGap: '2s', followUp: '2s', firstCheck: '1s', confirmWithin: '12s' };

/** Waits until `check` stops throwing, and returns what it gives. Unlike `vi.waitFor`, it goes by a virtual clock too. */
export async function eventually<T>(check: () => T | Promise<T>, timeout = 40_000): Promise<T> {
  for (const until = Date.now() + timeout; Date.now() < until; await sleep(50)) {
    const [result] = await Promise.allSettled([(async () => check())()]);
    if (result.status === 'fulfilled') return result.value;
  }
  return check();
}

/** Leaves the calls for the least-privilege test, which evaluates them against the packaged roles. */
function keepForAudit(calls: AwsCall[]) {
  const folder = process.env.KUBENUDGE_RECORD_CALLS;
  if (!folder) return;
  mkdirSync(folder, { recursive: true });
  appendFileSync(join(folder, `${process.pid}.jsonl`), calls.map((call) => `${JSON.stringify(call)}\n`).join(''));
}

type Options = Partial<Omit<LocalStackOptions, 'config'>> & {
  /** As kubenudge.yaml would have them. Times are `QUICK` unless given. */
  settings?: { timing?: object; [key: string]: unknown };
};

/** A local stack that ends with the current test, and keeps its logs, metrics and AWS calls. No schedule runs. */
export async function startPipeline({ settings = {}, ...options }: Options = {}) {
  const logs: LogLine[] = [];
  const calls: AwsCall[] = [];
  const metrics = new Map<string, number[]>();
  const contexts = new Map<string, TestCluster>();
  const { config } = configFrom({ ...settings, timing: { ...QUICK, ...settings.timing } });
  const stack = await startLocalStack({
    config,
    visibility: 20,
    kubeconfig(context) {
      const cluster = contexts.get(context);
      if (!cluster) throw new Error(`no context is named ${context}`);
      return cluster.access;
    },
    onLog: (line) => logs.push(line),
    onAwsCall: (call) => calls.push(call),
    onMetric: (metric, value) =>
      metrics
        .set(metric, metrics.get(metric) ?? [])
        .get(metric)
        ?.push(value),
    ...options,
  });
  // A test may stop the stack itself.
  const close = once(stack.close);
  const owned: TestCluster[] = [];
  onTestFinished(async () => {
    // The clusters go first, which ends any call that a test has left hanging.
    await Promise.all(owned.map((cluster) => cluster.close()));
    await close();
    keepForAudit(calls);
  });

  const sqs = sqsClient(stack.runtime.aws('sqs'));
  /** Messages that can be received or are being handled, and those that are still delayed. */
  async function depth(queue: string) {
    const QueueUrl = stack.runtime.environment.KUBENUDGE_QUEUE_PREFIX + queue;
    const { Attributes } = await sqs.send(new GetQueueAttributesCommand({ QueueUrl, AttributeNames: ['All'] }));
    return {
      ready: Number(Attributes?.ApproximateNumberOfMessages),
      delayed: Number(Attributes?.ApproximateNumberOfMessagesDelayed),
    };
  }

  /** Waits until all is handled, and with `delayed` also all that was put off. Then what has not happened will not. */
  async function settle({ delayed = false } = {}) {
    for (let quiet = 0; quiet < 2; await sleep(30)) {
      await stack.functions.idle();
      const depths = await Promise.all(['events', 'nudges', 'bulk'].map(depth));
      const busy = stack.functions.busy || depths.some((each) => each.ready > 0 || (delayed && each.delayed > 0));
      quiet = busy ? 0 : quiet + 1;
      // Asking costs more than anything else that happens while messages are only delayed.
      if (delayed && depths.some((each) => each.delayed > 0)) await sleep(150);
    }
  }

  /** Makes a cluster reachable as the kubeconfig context `name`: by default a stand-in with every kind of `KINDS`. */
  async function context(name: string) {
    const cluster = await standInCluster();
    owned.push(cluster);
    for (const kind of Object.values(KINDS))
      await cluster.install(kind, { declares: ['status.lastHandledReconcileAt'] });
    contexts.set(name, cluster);
    return cluster;
  }

  const register = (name: string, clusterSettings = {}) => registerContext(stack, name, name, clusterSettings);

  return {
    ...stack,
    close,
    table: stackTable(stack.runtime),
    queues: stackQueues(stack.runtime),
    logs,
    calls,
    contexts,
    depth,
    settle,
    context,
    register,
    /** Gives a stand-in its Lease, and runs its guard once. Returns the way to run it again. */
    async guard({ server }) {
      const run = installGuard(server, config, stack.runtime.clock);
      await run();
      return run;
    },
    /** A stand-in that holds `objects`, registered and synced. */
    async cluster(name: string, objects = [], clusterSettings = {}) {
      const cluster = await context(name);
      for (const object of objects) await cluster.apply(object);
      await register(name, clusterSettings);
      return cluster;
    },
    sync: (cluster: string) => stack.invoke('discover', { cluster }),
    async send(...events: unknown[]) {
      const response = await fetch(`${stack.url}/events`, { method: 'POST', body: JSON.stringify(events) });
      if (response.status !== 202) throw new Error(`POST /events: ${response.status} ${await response.text()}`);
    },
    /** How often a counter was counted. */
    count: (metric: string) => metrics.get(metric)?.length ?? 0,
    measured: (metric: string) => metrics.get(metric) ?? [],
  };
}

/** The names of the objects that a cluster has had patched, in order. */
export const patched = (cluster: TestCluster) => cluster.patches.map(({ object }) => object.metadata.name);
