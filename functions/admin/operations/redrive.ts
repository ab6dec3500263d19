/**
 * A dead letter is deleted only after its replay is queued. One that is not replayed stays hidden on its queue until
 * the CLI hands its receipt back, so that a run meets each message once, however many invocations it takes.
 */

import {
  ChangeMessageVisibilityBatchCommand,
  DeleteMessageBatchCommand,
  type Message,
  ReceiveMessageCommand,
} from '@aws-sdk/client-sqs';
import { chunk } from 'es-toolkit';
import pMap from 'p-map';
import type { InputOf } from '../../../shared/admin/operations.ts';
import type { DeadLetter } from '../../../shared/admin/views.ts';
import { addToBacklog } from '../../../shared/backlog/backlog.ts';
import { parseJson } from '../../../shared/json.ts';
import { LIMITS } from '../../../shared/limits.ts';
import { createEventReader } from '../../../shared/matching/read.ts';
import { fromHistory } from '../../../shared/model/history.ts';
import { remainingHits } from '../../../shared/model/hit.ts';
import { type Nudge, newNudge } from '../../../shared/model/nudge.ts';
import { isPrompt } from '../../../shared/model/purposes.ts';
import { targetId } from '../../../shared/model/target.ts';
import { parseDrainCall, parseNudge, wakeDrain } from '../../../shared/queues/nudges.ts';
import { DEAD_REPORTS, MAX_RECEIVES, type Outgoing, workerQueues } from '../../../shared/queues/queues.ts';
import {
  isDeliveryMessage,
  parseWorkerMessage,
  requestWorkerSync,
  type WorkerMessage,
} from '../../../shared/queues/workers.ts';
import { type Admin, AT_ONCE, type Operation } from '../context.ts';
import { measureQueue, queueUrl } from '../status.ts';

type DeadQueue = InputOf<'redrive.take'>['queue'];

const BATCH = 10;

/** How long messages stay hidden if the CLI is interrupted. */
const HIDDEN_SECONDS = 300;

/** Why a message died, and what replays it, if anything can. */
interface Diagnosis extends Pick<DeadLetter, 'reason' | 'subject'> {
  readonly nudge?: Nudge;
  /** The cluster whose drain is woken. */
  readonly drain?: string;
  readonly event?: string;
  /** A worker's report, to go back on the queue that it came from. */
  readonly report?: Outgoing & { readonly cluster: string };
  /** The cluster whose worker is asked to list everything again. */
  readonly relist?: string;
}

const exhausted = (consumer: string): string => `not handled in ${MAX_RECEIVES} deliveries; see the log of ${consumer}`;

/**
 * SQS names the queue that a dead letter came from, which a worker cannot forge. A message with no such name was put
 * there by an operator, since workers may not send to the dead-letter queue.
 */
function senderOf(admin: Admin, { Attributes }: Message, sent: WorkerMessage | undefined): string | undefined {
  const source = Attributes?.DeadLetterQueueSourceArn?.split(':').at(-1);
  const claimed = sent && isDeliveryMessage(sent) ? sent.nudge.target.cluster : undefined;
  return admin.config.workers.find((cluster) =>
    source === undefined ? cluster === claimed : queueUrl(admin, workerQueues(cluster).reports).endsWith(`/${source}`),
  );
}

function diagnoseReport(admin: Admin, message: Message): Diagnosis {
  const { Body: body = '', Attributes } = message;
  const sent = parseWorkerMessage(body);
  const cluster = senderOf(admin, message, sent);
  if (cluster === undefined) return { reason: "invalid: not from any of the stack's workers" };
  // A late listing would prune the routes of newer objects, so a fresh one takes its place.
  if (sent && !isDeliveryMessage(sent))
    return { reason: `a sync's report was ${exhausted('report')}`, subject: cluster, relist: cluster };
  const subject = sent ? targetId(sent.nudge.target) : cluster;
  return { reason: exhausted('report'), subject, report: { cluster, body, group: Attributes?.MessageGroupId } };
}

function diagnoser(admin: Admin, queue: DeadQueue): (message: Message) => Diagnosis {
  const { config, clock } = admin;
  if (queue === DEAD_REPORTS) return (message) => diagnoseReport(admin, message);
  if (queue === 'nudges-dead') {
    return ({ Body = '' }) => {
      const drain = parseDrainCall(Body);
      if (drain !== undefined) return { reason: `a call to a drain was ${exhausted('nudge')}`, subject: drain, drain };
      const nudge = parseNudge(Body, clock.now());
      if (!nudge) return { reason: 'invalid: not a nudge of a known format' };
      const reason = nudge.attempt.failure?.reason ?? exhausted('nudge');
      // Replays come by the thousand, so they wait behind new changes.
      const replay = newNudge({ ...nudge, class: isPrompt(nudge.class) ? 'bulk' : nudge.class }, clock.now());
      return { reason, subject: targetId(nudge.target), nudge: replay };
    };
  }
  const read = createEventReader(config);
  return ({ Body = '', MessageAttributes: { ERROR_CODE, ERROR_MESSAGE } = {} }) => {
    const json = parseJson(Body);
    if (remainingHits.safeParse(json).success || fromHistory.safeParse(json).success)
      return { reason: exhausted('route'), event: Body };
    const reading = read(json);
    if (reading.type === 'invalid') return { reason: `invalid: ${reading.reason}`, subject: reading.id };
    const refusal = [ERROR_CODE?.StringValue, ERROR_MESSAGE?.StringValue].filter(Boolean).join(': ');
    const reason = queue === 'rules-dead' ? refusal || 'EventBridge gave no reason' : exhausted('route');
    return { reason, subject: reading.id, event: Body };
  };
}

const isReplayable = ({ nudge, drain, event, report, relist }: Diagnosis): boolean =>
  (nudge ?? drain ?? event ?? report ?? relist) !== undefined;

async function replay(admin: Admin, diagnoses: readonly Diagnosis[]): Promise<void> {
  const { queues } = admin;
  await addToBacklog(
    admin,
    diagnoses.flatMap(({ nudge }) => nudge ?? []),
  );
  for (const cluster of new Set(diagnoses.flatMap(({ drain }) => drain ?? []))) await wakeDrain(queues, cluster);
  await queues.send(
    'events',
    diagnoses.flatMap(({ event }) => (event ? { body: event } : [])),
  );
  for (const { report } of diagnoses) if (report) await queues.send(workerQueues(report.cluster).reports, [report]);
  for (const cluster of new Set(diagnoses.flatMap(({ relist }) => relist ?? [])))
    await requestWorkerSync(queues, cluster);
}

const entriesFor = (receipts: readonly (string | undefined)[]) =>
  receipts.map((ReceiptHandle, index) => ({ Id: String(index), ReceiptHandle }));

/** SQS's figures lag by up to a minute, so those that a dry run has just looked at may still count as in flight. */
export const countDeadLetters: Operation<'redrive.count'> = async (admin, { queue }) => {
  if (queue === DEAD_REPORTS && admin.config.workers.length === 0) return { messages: 0 };
  const { ready, inFlight } = await measureQueue(admin, queue);
  return { messages: ready + inFlight };
};

export const takeDeadLetters: Operation<'redrive.take'> = async (admin, { queue, dryRun, most }) => {
  const { sqs } = admin;
  const QueueUrl = queueUrl(admin, queue);
  const diagnose = diagnoser(admin, queue);
  const messages: DeadLetter[] = [];
  do {
    const { Messages = [] } = await sqs.send(
      new ReceiveMessageCommand({
        QueueUrl,
        MaxNumberOfMessages: Math.min(BATCH, most - messages.length),
        MessageAttributeNames: ['All'],
        // The embedded SQS knows only this older name of MessageSystemAttributeNames.
        AttributeNames: ['All'],
        VisibilityTimeout: HIDDEN_SECONDS,
        // A short poll asks only some of SQS's servers, and can come back empty from a queue that is not.
        WaitTimeSeconds: 1,
      }),
    );
    if (Messages.length === 0) break;
    const batch = Messages.map((message) => {
      const diagnosis = diagnose(message);
      return { ...diagnosis, message, replayable: isReplayable(diagnosis) };
    });

    const replayed = dryRun ? [] : batch.filter(({ replayable }) => replayable);
    if (replayed.length > 0) {
      await replay(admin, replayed);
      // A message whose deletion fails shows up again later, and replaying it twice costs at most one nudge.
      const Entries = entriesFor(replayed.map(({ message }) => message.ReceiptHandle));
      await sqs.send(new DeleteMessageBatchCommand({ QueueUrl, Entries }));
    }
    for (const each of batch) {
      const { message, reason, subject, replayable } = each;
      const receipt = replayed.includes(each) ? undefined : message.ReceiptHandle;
      messages.push({
        id: message.MessageId ?? '',
        reason: reason.slice(0, 2 * LIMITS.identifierLength),
        subject,
        replayable,
        receipt,
      });
    }
  } while (messages.length < most && !admin.softDeadline.aborted);
  return { messages };
};

/** A receipt that has lapsed is refused, and its message is already back in view. */
export const releaseDeadLetters: Operation<'redrive.release'> = async (admin, { queue, receipts }) => {
  const release = (some: string[]): Promise<unknown> => {
    const Entries = entriesFor(some).map((entry) => ({ ...entry, VisibilityTimeout: 0 }));
    return admin.sqs.send(new ChangeMessageVisibilityBatchCommand({ QueueUrl: queueUrl(admin, queue), Entries }));
  };
  await pMap(chunk(receipts, BATCH), release, AT_ONCE);
  return {};
};
