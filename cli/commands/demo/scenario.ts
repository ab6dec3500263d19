import { setTimeout as sleep } from 'node:timers/promises';
import { SECOND } from '../../../shared/clock.ts';
import { configFrom } from '../../../shared/config/load.ts';
import { OperationError } from '../../../shared/errors.ts';
import { valueAt } from '../../../shared/json.ts';
import type { LogLine } from '../../local/observer.ts';
import { registerContext } from '../../local/register.ts';
import { apiCall, calledBy, instanceTagged, queueChanged, recordsChanged, roleArnOf } from '../../local/sample.ts';
import { SAMPLE, SAMPLE_OBJECTS, startSampleCluster } from '../../local/sample-cluster.ts';
import { type LocalStack, startLocalStack } from '../../local/stack.ts';

/** Shorter than the default of 10 s, so that the reader does not wait for the trailing nudge. */
export const DEMO_GAP = '3s';

export const SCENE_TIMEOUT = 30 * SECOND;

/** What the pipeline logged, and what the clusters saw, after some events. */
export interface Scene {
  readonly title: string;
  readonly logs: readonly LogLine[];
  /** `cluster Kind/name` for each patch. */
  readonly patches: readonly string[];
  /** In a scene about polls, each object's interval afterwards. An object with none polls at the provider's `--poll`. */
  readonly polls?: readonly { readonly object: string; readonly interval?: string }[];
  readonly remark?: string;
}

export async function postEvents({ url }: LocalStack, events: readonly object[], path = '/events'): Promise<void> {
  const response = await fetch(url + path, { method: 'POST', body: JSON.stringify(events) });
  if (!response.ok) throw new OperationError(`the local stack refused the events: ${await response.text()}`);
}

export async function until(title: string, isDone: () => boolean): Promise<void> {
  for (const began = Date.now(); !isDone(); await sleep(20)) {
    if (Date.now() - began > SCENE_TIMEOUT) throw new OperationError(`the pipeline did not finish with: ${title}`);
  }
}

/** Plays events on the local stack, against two stand-in clusters and a cloud that has only one queue's timeout. */
export async function* playScenario(): AsyncGenerator<Scene> {
  const cloud = { visibilityTimeout: 30 };
  const logs: LogLine[] = [];
  const patches: string[] = [];
  const prod = await startSampleCluster(Object.values(SAMPLE_OBJECTS), (object) => {
    const wanted = valueAt(object, 'spec.forProvider.visibilityTimeoutSeconds');
    if (typeof wanted === 'number') cloud.visibilityTimeout = wanted;
  });
  const standby = await startSampleCluster([SAMPLE_OBJECTS.record]);
  for (const [name, cluster] of Object.entries({ prod, standby })) {
    cluster.onPatch(({ object }) => patches.push(`${name} ${object.kind}/${object.metadata.name}`));
  }
  const stack = await startLocalStack({
    config: configFrom({ timing: { firstGap: DEMO_GAP, clockMargin: '100ms' } }).config,
    kubeconfig: (context) => (context === 'prod' ? prod : standby).access,
    onLog: (line) => logs.push(line),
  });

  async function play(title: string, events: readonly object[]): Promise<Scene> {
    logs.length = 0;
    patches.length = 0;
    await postEvents(stack, events);
    await until(title, () => isOver(logs, events.length));
    return { title, logs: [...logs], patches: [...patches] };
  }

  try {
    await registerContext(stack, 'prod', 'prod', { controllerRoles: [roleArnOf('crossplane')] });
    await registerContext(stack, 'standby', 'standby');

    cloud.visibilityTimeout = 5;
    const drift = queueChanged(SAMPLE.queue);
    const corrected = await play("Drift: someone cuts a queue's visibility timeout from 30 s to 5 s", [drift]);
    yield { ...corrected, remark: `the timeout is now ${cloud.visibilityTimeout} s` };
    yield await play('A duplicate: EventBridge delivers that event again', [drift]);
    yield await play(
      'A burst: a script tags one instance 100 times',
      Array.from({ length: 100 }, () => instanceTagged(SAMPLE.instance)),
    );
    const noise = await play(
      "Noise: a read, a failed call, a queue that no cluster manages, the provider's own write",
      [
        apiCall('ec2', 'DescribeInstances', null, { readOnly: true }),
        queueChanged(SAMPLE.queue, { errorCode: 'AccessDenied' }),
        queueChanged('scratch'),
        queueChanged(SAMPLE.queue, calledBy('crossplane')),
      ],
    );
    yield { ...noise, remark: 'an own write earns a nudge within a minute, which this scene does not wait for' };
    yield await play('One resource, two clusters: a DNS record that both watch is changed', [
      recordsChanged(SAMPLE.zone, [SAMPLE.record]),
    ]);
  } finally {
    await stack.close();
    await Promise.all([prod.close(), standby.close()]);
  }
}

/** Whether every event has its outcome, for each of its targets too, and every nudge that they caused has ended. */
function isOver(logs: readonly LogLine[], events: number): boolean {
  const lines = (message: string, ...outcomes: string[]): LogLine[] =>
    logs.filter(
      (line) => line.message === message && (outcomes.length === 0 || outcomes.includes(String(line.fields.outcome))),
    );
  const targets = lines('event').reduce((sum, { fields }) => sum + Number(fields.targets ?? 0), 0);
  return (
    lines('event').length >= events &&
    lines('route').length >= targets &&
    lines('nudge', 'sent', 'already-sent').length >= lines('route', 'scheduled', 'duplicate').length
  );
}
