import { EventBridgeClient, PutEventsCommand } from '@aws-sdk/client-eventbridge';
import { chunk } from 'es-toolkit';
import { SECOND } from '../../../shared/clock.ts';
import { messageOf } from '../../../shared/errors.ts';
import { NOTIFICATION_SOURCE } from '../../../shared/model/notification.ts';
import type { Runtime } from '../../../shared/runtime/runtime.ts';
import { recordFailed } from '../../../shared/runtime/telemetry.ts';
import type { Notification } from '../../../shared/table/outbox.ts';

/** The most that EventBridge takes in one call. */
const ENTRIES_PER_CALL = 10;
const GIVE_UP_AFTER = 15 * SECOND;

/** Puts notifications on the stack's bus, and gives back those that it did not take. It never rejects. */
export type Publish = (notifications: readonly Notification[]) => Promise<Notification[]>;

export function createPublisher({ aws, environment, telemetry }: Runtime): Publish {
  const client = new EventBridgeClient(aws('events'));
  // The bus's name is the prefix that all names in the stack have.
  const EventBusName = environment.KUBENUDGE_DISCOVER_FUNCTION.replace(/-discover$/, '');

  /** For each notification, why the bus did not take it. */
  async function put(some: readonly Notification[], abortSignal: AbortSignal): Promise<(string | undefined)[]> {
    const Entries = some.map(({ type, at, detail }) => ({
      EventBusName,
      Source: NOTIFICATION_SOURCE,
      DetailType: type,
      Time: new Date(at),
      Detail: detail,
    }));
    try {
      const answer = await client.send(new PutEventsCommand({ Entries }), { abortSignal });
      return some.map((_, index) => answer.Entries?.[index]?.ErrorCode);
    } catch (error) {
      return some.map(() => messageOf(error) || 'no answer');
    }
  }

  return async (notifications) => {
    const signal = AbortSignal.timeout(GIVE_UP_AFTER);
    const errors: (string | undefined)[] = [];
    for (const some of chunk(notifications, ENTRIES_PER_CALL)) errors.push(...(await put(some, signal)));
    const unsent = notifications.filter((_, index) => errors[index] !== undefined);
    if (unsent.length > 0)
      recordFailed(telemetry, 'notifications left for the next tick', errors.find(Boolean), { left: unsent.length });
    return unsent;
  };
}
