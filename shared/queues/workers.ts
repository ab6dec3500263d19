/** All that a worker and the hub say to each other. Each message has a format version. */

import * as z from 'zod/mini';
import manifest from '../../package.json' with { type: 'json' };
import { type Clock, uniqueId } from '../clock.ts';
import { parseJson, valueAt } from '../json.ts';
import { type ObjectEvent, objectEvent } from '../model/notification.ts';
import { type Nudge, nudge, type Result, result } from '../model/nudge.ts';
import { nudgeOfFormat1, storedNudge } from '../model/nudge-format.ts';
import { providerFacts } from '../model/providers.ts';
import { report } from '../model/scan.ts';
import { kindRef, targetId } from '../model/target.ts';
import type { ClusterSync } from '../table/syncs.ts';
import { type Queues, workerQueues } from './queues.ts';

const inFormat = <T>(v: number, schema: z.ZodMiniType<T>): z.ZodMiniType<T> =>
  z.pipe(
    z.custom((json) => valueAt(json, 'v') === v),
    schema,
  );

const syncCommand = z.discriminatedUnion('type', [
  /** List everything again, now. */
  z.object({ type: z.literal('sync'), requestedAt: z.optional(z.number()) }),
  /** The hub disagrees about the kinds in `relist`, and has routes for those in `missing`, which were not mentioned. */
  z.object({
    type: z.literal('repair'),
    relist: z.array(z.string()),
    missing: z.array(kindRef),
    /** Those of `missing` that have long polls. They are listed, wanted or not, until the hub has dropped them. */
    keep: z.optional(z.array(z.string())),
  }),
  /** The hub gives this worker no nudges, and says why. */
  z.object({ type: z.literal('refused'), reason: z.string() }),
]);

/** Kubernetes Events for a worker to record. */
const eventsCommand = z.object({ type: z.literal('events'), events: z.array(objectEvent) });

/**
 * Raise it with any change to what the two say to each other. The hub gives nudges only to a worker of its own
 * protocol.
 */
export const WORKER_PROTOCOL = 4;

/**
 * Why the worker that reported last gets no nudges, if it is of another version. One that names no protocol speaks 1.
 * `connect` is the command that upgrades it.
 */
export function otherVersionOf(
  last: Pick<ClusterSync, 'cluster' | 'workerProtocol'> | undefined,
  connect = `\`kubenudge connect ${last?.cluster}\``,
): string | undefined {
  const { workerProtocol = 1 } = last ?? {};
  if (!last || workerProtocol === WORKER_PROTOCOL) return undefined;
  const which = `protocol ${workerProtocol}, where the stack has ${WORKER_PROTOCOL}`;
  const fix = `run ${connect} with version ${manifest.version} of the CLI`;
  return `the worker is of another version (${which}); its nudges wait until you ${fix}`;
}

/** A round is one sync of a worker. This message ends it, and lets the hub check that it has had every report. */
const round = z.object({
  type: z.literal('round'),
  protocol: z.optional(z.number()),
  startedAt: z.number(),
  /** Every kind has been listed afresh since this time: the worker's start, or the last `requestedAt` it was sent. */
  listedSince: z.optional(z.number()),
  /** The fingerprint of the worker's key rules. */
  rules: z.string(),
  /** The `kindDigest` of every kind that the worker knows, by `kindId`. */
  kinds: z.record(z.string(), z.string()),
});

const discoveryMessage = z.discriminatedUnion('type', [
  /** `follows` is the `positionOf` the cursor before this report. A listing's first page has none. */
  z.object({ type: z.literal('scan'), report, follows: z.optional(z.string()) }),
  /** A kind has begun to fail, or with no `error` has ceased to. */
  z.object({ type: z.literal('health'), kind: kindRef, error: z.optional(z.string()) }),
  /** A kind is uninstalled, or else no longer wanted. */
  z.object({ type: z.literal('retired'), kind: kindRef, isUninstalled: z.optional(z.boolean()) }),
  z.object({ type: z.literal('providers'), facts: providerFacts }),
  round,
  /** Is sent in place of a round if the worker could not even learn the cluster's kinds. */
  z.object({
    type: z.literal('unreachable'),
    protocol: z.optional(z.number()),
    startedAt: z.number(),
    error: z.string(),
  }),
]);

/** What a worker tells the hub about one nudge. */
export interface DeliveryMessage {
  readonly type: 'result';
  readonly nudge: Nudge;
  readonly result: Result;
}

/** Format 1 has two messages: `sequels` holds a patch's next steps, and `verdict` holds the result. */
const deliveryOfFormat1 = z.pipe(
  z.object({
    type: z.enum(['sequels', 'verdict']),
    nudge: nudgeOfFormat1,
    sequels: z.optional(z.array(nudgeOfFormat1)),
    verdict: z.optional(z.extend(z.omit(result, { steps: true }), { next: z.optional(nudgeOfFormat1) })),
  }),
  z.transform(
    ({ nudge, sequels, verdict }): DeliveryMessage => ({
      type: 'result',
      nudge,
      result: verdict ?? { outcome: 'waiting', steps: sequels },
    }),
  ),
);

const deliveryMessage = z.union([
  inFormat(2, z.object({ type: z.literal('result'), nudge, result })),
  inFormat(1, deliveryOfFormat1),
]);

export type SyncCommand = z.infer<typeof syncCommand>;
export type DiscoveryMessage = z.infer<typeof discoveryMessage>;
export type Round = z.infer<typeof round>;
export type WorkerMessage = DeliveryMessage | DiscoveryMessage;

function parser<T>(schema: z.ZodMiniType<T>): (body: string) => T | undefined {
  return (body) => schema.safeParse(parseJson(body)).data;
}

/** What a message in an inbox holds, or undefined if it is of no known format. */
export const parseInboxMessage = parser(z.union([inFormat(1, syncCommand), inFormat(1, eventsCommand), storedNudge]));

/** What a message in a reports queue holds, or undefined if it is of no known format. */
export const parseWorkerMessage = parser<WorkerMessage>(z.union([deliveryMessage, inFormat(1, discoveryMessage)]));

export const isDeliveryMessage = (message: WorkerMessage): message is DeliveryMessage => 'nudge' in message;

/**
 * The FIFO group of a message. All of discovery is one group, so a round arrives after every report that it sums up,
 * and the hub can tell a lost report from a late one. Results are grouped by target, so they do not wait behind
 * discovery.
 */
export const messageGroupOf = (message: WorkerMessage): string =>
  isDeliveryMessage(message) ? targetId(message.nudge.target) : 'discovery';

export const sendSyncCommand = (queues: Queues, cluster: string, command: SyncCommand): Promise<void> =>
  queues.send(workerQueues(cluster).inbox, [{ body: JSON.stringify({ v: 1, ...command }), group: 'discovery' }]);

export const sendObjectEvents = (queues: Queues, cluster: string, events: readonly ObjectEvent[]): Promise<void> =>
  queues.send(workerQueues(cluster).inbox, [
    { body: JSON.stringify({ v: 1, type: 'events', events }), group: 'events' },
  ]);

/** Has a cluster's worker list everything again now. The cluster's `syncedAt` moves once that is applied. */
export const requestWorkerSync = (queues: Queues, cluster: string, requestedAt?: number): Promise<void> =>
  sendSyncCommand(queues, cluster, { type: 'sync', requestedAt });

/** Resolves once the hub is sure to get the message. */
export type SendToHub = (message: WorkerMessage) => Promise<void>;

/** The queue drops a message that has the same text as a recent one, so each message gets a unique id. */
export const hubSender =
  (queues: Queues, cluster: string, clock: Clock): SendToHub =>
  (message) =>
    queues.send(workerQueues(cluster).reports, [
      {
        body: JSON.stringify({ v: isDeliveryMessage(message) ? 2 : 1, id: uniqueId(clock), ...message }),
        group: messageGroupOf(message),
      },
    ]);
