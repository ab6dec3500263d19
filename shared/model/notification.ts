import * as z from 'zod/mini';
import { target } from './target.ts';

/** The `source` of the events that kubenudge puts on its bus. The rules that feed kubenudge never pass it. */
export const NOTIFICATION_SOURCE = 'kubenudge';

/** Each `detail` has this. A field may be added under one version, and none is changed or removed. */
export const NOTIFICATION_VERSION = 1;

/** What a Kubernetes Event says. `change` is the id of the cloud's event, and `at` its time. */
export const objectEvent = z.object({ target, change: z.string(), at: z.number(), message: z.string() });

export type ObjectEvent = z.infer<typeof objectEvent>;
