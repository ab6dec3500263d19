import { MINUTE, systemClock } from '../../../shared/clock.ts';
import { configFrom } from '../../../shared/config/load.ts';
import { valueAt } from '../../../shared/json.ts';
import { LOCAL } from '../../../shared/runtime/local.ts';
import type { LogLine } from '../../local/observer.ts';
import { registerContext } from '../../local/register.ts';
import { queueChanged } from '../../local/sample.ts';
import { SAMPLE, SAMPLE_OBJECTS, startSampleCluster } from '../../local/sample-cluster.ts';
import { startLocalStack } from '../../local/stack.ts';
import { postEvents, type Scene, until } from './scenario.ts';

/** Loses an event on a live feed, and lets the time pass until history is read. It has the default settings. */
export async function playHistoryScene(): Promise<Scene> {
  const title = "A lost event: a queue's timeout is cut, and EventBridge drops that call";
  const cloud = { visibilityTimeout: 30 };
  const logs: LogLine[] = [];
  const patches: string[] = [];
  const prod = await startSampleCluster([SAMPLE_OBJECTS.queue], (object) => {
    cloud.visibilityTimeout = Number(valueAt(object, 'spec.forProvider.visibilityTimeoutSeconds'));
  });
  prod.onPatch(({ object }) => patches.push(`prod ${object.kind}/${object.metadata.name}`));
  let ahead = 0;
  const clock = { ...systemClock, now: () => Date.now() + ahead };
  const { config } = configFrom({});
  const stack = await startLocalStack({
    config,
    clock,
    kubeconfig: () => prod.access,
    onLog: (line) => logs.push(line),
  });
  const outcomes = (...names: string[]): LogLine[] => logs.filter(({ fields }) => names.includes(`${fields.outcome}`));

  /** Moves the clock on by `time`, delivers the feed's signals for that span, and runs `discover` once. */
  async function pass(time: number): Promise<void> {
    ahead += time;
    const signals = stack.signalsOf(LOCAL, time);
    const heard = outcomes('heartbeat').length + signals.length;
    await postEvents(stack, signals);
    await until(title, () => outcomes('heartbeat').length >= heard);
    await stack.invoke('discover', {});
    await stack.functions.idle();
  }

  try {
    await registerContext(stack, 'prod', 'prod');
    await pass(0);
    cloud.visibilityTimeout = 5;
    await postEvents(stack, [queueChanged(SAMPLE.queue)], '/history');
    await pass(config.timing.historyLag + MINUTE);
    await until(title, () => outcomes('sent').length > 0);
    const remark = `16 minutes later the timeout is ${cloud.visibilityTimeout} s again; CloudTrail's history is a model here`;
    return { title, logs: logs.filter(({ fields }) => fields.outcome !== 'heartbeat'), patches, remark };
  } finally {
    await stack.close();
    await prod.close();
  }
}
