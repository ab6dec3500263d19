/**
 * The `nudge` function takes two kinds of message. A nudge is tried at once (dispatch.ts). A call starts the drain of a
 * cluster's backlog (drain/drain.ts), which sends nudges back to this function as the budgets allow.
 */
import { memoize } from 'es-toolkit';
import pMap from 'p-map';
import type { Deadline } from '../../shared/clock.ts';
import { messageOf } from '../../shared/errors.ts';
import { parseDrainCall, parseNudge } from '../../shared/queues/nudges.ts';
import type { Message } from '../../shared/runtime/lambda.ts';
import type { Ports } from '../../shared/runtime/ports.ts';
import type { NudgeContext } from './context.ts';
import { dispatch } from './dispatch.ts';
import { drain } from './drain/drain.ts';
import { gatheringPorts } from './gather.ts';

/** Takes up a batch's nudges and drains side by side, and returns the ids of the messages to be delivered again. */
export async function nudgeBatch(
  warm: NudgeContext,
  messages: readonly Message[],
  deadline: Deadline,
): Promise<string[]> {
  const context = { ...warm, ...gatheringPorts(warm) };
  const drainOnce = memoize((cluster: string) => drain(context, cluster, deadline));
  function takeUp(message: Message): Promise<void> {
    const cluster = parseDrainCall(message.body);
    if (cluster !== undefined) return drainOnce(cluster);
    const nudge = parseNudge(message.body, context.clock.now());
    return nudge ? dispatch(context, nudge, deadline.signal) : setAside(context, message);
  }

  const failed = await pMap(messages, async (message) => {
    const { messageId } = message;
    try {
      await takeUp(message);
      return [];
    } catch (error) {
      context.telemetry.log('error', 'left for redelivery', { messageIds: [messageId], error: messageOf(error) });
      return [messageId];
    }
  });
  return failed.flat();
}

async function setAside({ queues, telemetry }: Ports, { messageId, body }: Message): Promise<void> {
  await queues.send('nudges-dead', [{ body }]);
  telemetry.count('nudge.dead-letter');
  telemetry.log('warn', 'nudge', { outcome: 'dead-letter', reason: 'not a nudge of a known format', messageId });
}
