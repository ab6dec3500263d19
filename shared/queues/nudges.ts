/** The two messages that the `nudge` function takes: a nudge to try now, and a call that wakes a cluster's drain. */
import * as z from 'zod/mini';
import { parseJson } from '../json.ts';
import { type Nudge, withAttempt } from '../model/nudge.ts';
import { encodeNudge, storedNudge } from '../model/nudge-format.ts';
import type { QueueName, Queues } from './queues.ts';

const drainCall = z.object({ v: z.literal(1), drain: z.string() });

/** The cluster whose drain a message wakes, or undefined if it holds something else. */
export const parseDrainCall = (body: string): string | undefined => drainCall.safeParse(parseJson(body)).data?.drain;

/**
 * The call only names the cluster, so a duplicate is harmless. If one is lost, the next tick of `discover` sends
 * another.
 */
export const wakeDrain = (queues: Queues, cluster: string, delay = 0): Promise<void> =>
  queues.send('bulk', [{ body: JSON.stringify({ v: 1, drain: cluster }), delay }]);

/** The nudge that a message holds, or undefined if it holds something else. */
export function parseNudge(body: string, now: number): Nudge | undefined {
  const nudge = storedNudge.safeParse(parseJson(body)).data;
  if (!nudge?.attempt.paced || nudge.ticket !== undefined) return nudge;
  // A nudge of format 1 that waited for its budgets holds the time that it had booked, which may be hours ahead. The
  // backlog books no times, so the nudge is ready now.
  return withAttempt({ ...nudge, due: Math.min(nudge.due, now) }, { ...nudge.attempt, notBefore: now });
}

/** SQS serves tenants fairly, so the messages of one cluster, service or caller cannot hold up those of the others. */
const tenantOf = ({ target, service, caller = '' }: Nudge): string => `${target.cluster}/${service}/${caller}`;

export async function sendNudges(queues: Queues, queue: QueueName, nudges: readonly Nudge[]): Promise<void> {
  if (nudges.length === 0) return;
  await queues.send(
    queue,
    nudges.map((nudge) => ({ body: JSON.stringify(encodeNudge(nudge)), group: tenantOf(nudge) })),
  );
}
