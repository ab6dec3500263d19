import * as z from 'zod/mini';
import { NOTIFICATION_SOURCE } from '../model/notification.ts';
import { deliverySettings } from './delivery.ts';
import { deploymentSettings } from './deployment.ts';
import { matchingSettings } from './matching.ts';
import { pollSettings } from './polls.ts';

/**
 * kubenudge.yaml. Every key is optional, and an unknown key is an error. What each key means is in
 * cli/settings/descriptions.ts, so that the functions, which load this schema at every cold start, do not carry that text.
 */
export const configSchema = z
  .strictObject({ ...matchingSettings, ...deliverySettings, ...pollSettings, ...deploymentSettings })
  .check(
    z.refine(({ timing }) => !(timing.firstGap > timing.longestGap), {
      path: ['timing', 'firstGap'],
      message: 'expected no more than timing.longestGap',
    }),
    z.refine(
      ({ notifications, events }) => !notifications || events.every(({ source }) => source !== NOTIFICATION_SOURCE),
      {
        path: ['events'],
        message: `expected no rule for the source ${NOTIFICATION_SOURCE}, or the stack would hear its own notifications`,
      },
    ),
  );

export type Config = z.infer<typeof configSchema>;
export type Timing = Config['timing'];
