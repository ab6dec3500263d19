/** Stands in for the stack's bus. It has no rules, and keeps the latest events for `GET /bus`. */
import { randomUUID } from 'node:crypto';
import * as z from 'zod/mini';
import { SECOND } from '../../shared/clock.ts';
import { parseInput } from '../../shared/errors.ts';
import { LOCAL } from '../../shared/runtime/local.ts';
import { parseShallowJson } from '../input/nesting.ts';

const KEPT = 1000;

const entry = z.object({
  EventBusName: z.literal(LOCAL.stack),
  Source: z.string(),
  DetailType: z.string(),
  Time: z.number(),
  Detail: z.string(),
});

const putEvents = z.object({ Entries: z.array(entry).check(z.minLength(1), z.maxLength(10)) });

export class LocalBus {
  /** Oldest first, each as a rule's target would get it. */
  readonly events: object[] = [];

  /** Serves EventBridge's PutEvents. */
  put(request: unknown): object {
    const added = parseInput(putEvents, request, 'the request').Entries.map(({ Source, DetailType, Time, Detail }) => ({
      version: '0',
      id: randomUUID(),
      'detail-type': DetailType,
      source: Source,
      account: LOCAL.account,
      time: new Date(Time * SECOND).toISOString().replace(/\.\d+Z$/, 'Z'),
      region: LOCAL.region,
      resources: [],
      detail: parseShallowJson(Detail),
    }));
    this.events.splice(0, this.events.push(...added) - KEPT);
    return { FailedEntryCount: 0, Entries: added.map(({ id }) => ({ EventId: id })) };
  }
}
