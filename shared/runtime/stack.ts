import { mapValues } from 'es-toolkit';
import * as z from 'zod/mini';
import { WEBHOOK_SETTINGS } from '../config/clouds.ts';

/** Where a stack's parts are. Every function gets the same variables, whichever of them its role lets it use. */
export const environment = z.object({
  KUBENUDGE_STACK: z.string(),
  KUBENUDGE_TABLE: z.string(),
  /** A queue's URL is this, then its name within the stack: see `QUEUES`. */
  KUBENUDGE_QUEUE_PREFIX: z.string(),
  KUBENUDGE_DISCOVER_FUNCTION: z.string(),
});

export type Environment = z.infer<typeof environment>;

/** The file beside a function's code that holds kubenudge.yaml as JSON, as written: no default is filled in. */
export const SETTINGS_FILE = 'kubenudge.json';

/** The functions of a stack, with the seconds that an invocation may take. The local stack keeps to the same. */
export const FUNCTION_TIMEOUTS = {
  route: 30,
  nudge: 60,
  discover: 300,
  admin: 120,
  reader: 120,
  report: 60,
  ...mapValues(WEBHOOK_SETTINGS, () => 25),
} as const;

/**
 * The most invocations that one queue drives at once. Each worker has a reports queue of its own. A drain holds an
 * invocation for as long as its cluster has a backlog, so `bulk` allows for many clusters, and mostly uses none.
 */
export const QUEUE_CONCURRENCY = { events: 20, nudges: 20, bulk: 100, reports: 5 } as const;

export type FunctionName = keyof typeof FUNCTION_TIMEOUTS;

/**
 * The seconds after which a message that a function has not handled comes again. AWS advises six timeouts, which leaves
 * Lambda time to try a throttled batch again. A worker's later reports wait behind one that failed, so those get less.
 */
export const visibilityOf = (consumer: FunctionName): number =>
  FUNCTION_TIMEOUTS[consumer] * (consumer === 'report' ? 1.5 : 6);
