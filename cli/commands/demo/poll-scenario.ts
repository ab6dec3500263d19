import { setTimeout as sleep } from 'node:timers/promises';
import type { PollsView, StatusView } from '../../../shared/admin/views.ts';
import { DAY, MINUTE, systemClock } from '../../../shared/clock.ts';
import { configFrom } from '../../../shared/config/load.ts';
import { POLL_ANNOTATION } from '../../../shared/controllers/poll-interval.ts';
import { OperationError } from '../../../shared/errors.ts';
import { LEASE_PERIOD } from '../../../shared/model/lease.ts';
import { meaningOfPollReason } from '../../../shared/polls/desired.ts';
import { LOCAL } from '../../../shared/runtime/local.ts';
import { connect } from '../../admin/client.ts';
import { installGuard } from '../../local/guard.ts';
import type { LogLine } from '../../local/observer.ts';
import { registerContext } from '../../local/register.ts';
import { calledBy, databaseObject, queueChanged, queueObject, roleArnOf } from '../../local/sample.ts';
import { NUDGE_ANNOTATION, startSampleCluster } from '../../local/sample-cluster.ts';
import { startLocalStack } from '../../local/stack.ts';
import type { WholeObject } from '../../local/stand-in/index.ts';
import { type Facts, gather } from '../report/gather.ts';
import { postEvents, SCENE_TIMEOUT, type Scene, until } from './scenario.ts';

/** The most that the clock skips at a time. A longer skip would look to the stack like an outage of its own. */
const LONGEST_SKIP = LEASE_PERIOD;

const QUARTER = 15 * MINUTE;

const OBJECTS = [queueObject('orders'), queueObject('invoices'), databaseObject('shop-db')];

const PROVIDER_ROLE = 'crossplane';

const ADMIN = { ...calledBy('admin'), userAgent: 'aws-cli/2' };
const PIPELINE = { ...calledBy('old-pipeline'), userAgent: 'Terraform/1' };
const SCRIPT = { ...calledBy('cleanup-script'), userAgent: 'Boto3/1' };

/** Who changes a queue in each quarter of an hour. */
const MORNING = [[PIPELINE], [], [PIPELINE, ADMIN], [SCRIPT], [PIPELINE], [], [ADMIN, PIPELINE], [PIPELINE]];

const nameOf = ({ kind, metadata }: WholeObject): string => `${kind}/${metadata.name}`;

const isAtRest = (polls: PollsView | undefined): polls is PollsView =>
  polls !== undefined &&
  polls.granting + polls.withdrawing === 0 &&
  !polls.short.some(({ reason }) => reason === 'awaiting-guard');

/**
 * Plays a cluster's polls through the loss of its feed, with the default settings and a clock that skips the waits.
 * With `onReport` it goes on through a working morning, and then hands over the stack's report.
 */
export async function* playPollScenario(onReport?: (facts: Facts) => void): AsyncGenerator<Scene> {
  const logs: LogLine[] = [];
  const patches: string[] = [];
  const prod = await startSampleCluster(OBJECTS);
  prod.onPatch(({ object, annotations }) => {
    if (NUDGE_ANNOTATION in annotations) patches.push(`prod ${nameOf(object)}`);
  });
  let skipped = 0;
  const { config } = configFrom({});
  const clock = { ...systemClock, now: () => Date.now() + skipped };
  const runGuard = installGuard(prod, config, clock);
  const stack = await startLocalStack({
    config,
    clock,
    kubeconfig: () => prod.access,
    onLog: (line) => logs.push(line),
  });
  const call = connect({ stage: 'local', endpoint: stack.url });

  /** The status, once no function runs and no message is due. */
  async function quiet(): Promise<StatusView> {
    for (const began = Date.now(); Date.now() - began < SCENE_TIMEOUT; await sleep(20)) {
      await stack.functions.idle();
      const status = await call('status', {});
      if (status.queues.every(({ ready, inFlight }) => ready + inFlight === 0)) return status;
    }
    throw new OperationError('the pipeline did not come to rest');
  }

  async function tick(): Promise<PollsView | undefined> {
    await runGuard();
    await stack.invoke('discover', {});
    return (await quiet()).clusters[0]?.polls;
  }

  async function beat(span?: number): Promise<void> {
    await postEvents(stack, stack.signalsOf(LOCAL, span));
    await quiet();
  }

  async function pass(time: number, heard: boolean): Promise<PollsView | undefined> {
    let polls: PollsView | undefined;
    for (let left = time; left > 0; left -= LONGEST_SKIP) {
      const skip = Math.min(left, LONGEST_SKIP);
      skipped += skip;
      if (heard) await beat(skip);
      polls = await tick();
    }
    return polls;
  }

  /** Lets some time pass, with or without the feed's signals, and reads what has become of the polls. */
  async function play(title: string, time: number, heard: boolean): Promise<Scene> {
    if (heard) await beat();
    let polls = await pass(time, heard);
    for (const began = Date.now(); !isAtRest(polls); polls = await tick()) {
      if (Date.now() - began > SCENE_TIMEOUT) throw new OperationError(`the pipeline did not finish with: ${title}`);
    }
    return {
      title,
      logs: logs.splice(0),
      patches: patches.splice(0),
      polls: OBJECTS.map((object) => ({
        object: nameOf(object),
        interval: prod.find(object)?.metadata.annotations?.[POLL_ANNOTATION],
      })),
      remark: polls.short.map(({ objects, reason }) => `${objects} short (${meaningOfPollReason(reason)})`).join('; '),
    };
  }

  /** The stand-in provider has no cloud, so its correction is played here, once it has been nudged. */
  async function driftAndCorrect(queue: string, caller: object): Promise<void> {
    const write = (by: object) =>
      postEvents(stack, [queueChanged(queue, { ...by, eventTime: new Date(clock.now()).toISOString() })]);
    const { length } = patches;
    await write(caller);
    await until('a change by hand', () => patches.slice(length).includes(`prod Queue/${queue}`));
    await write(calledBy(PROVIDER_ROLE));
  }

  async function playMorning(): Promise<Scene> {
    for (const callers of MORNING) {
      for (const [index, caller] of callers.entries()) await driftAndCorrect(index ? 'invoices' : 'orders', caller);
      await quiet();
      await pass(QUARTER, true);
    }
    return play('A working morning: three callers keep changing the queues, and the provider corrects them', 0, true);
  }

  try {
    await runGuard();
    await registerContext(stack, 'prod', 'prod', { managePolls: true, controllerRoles: [roleArnOf(PROVIDER_ROLE)] });
    const { polls, timing } = config;
    yield await play(
      'Fewer polls: with --manage-polls, two queues and a database are healthy for an hour',
      polls.after,
      true,
    );
    yield await play(
      "A silent feed: the account's heartbeats stop for 18 minutes. History makes up for it, so the long polls stay",
      timing.silentAfter + MINUTE,
      false,
    );
    yield await play(
      'The feed returns. Only the database is swept, since history lacks the notices of RDS',
      QUARTER,
      true,
    );
    if (!onReport) return;
    yield await playMorning();
    onReport(await gather(call, DAY));
  } finally {
    await stack.close();
    await prod.close();
  }
}
