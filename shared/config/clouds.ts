/** The part of kubenudge.yaml that each cloud brings along. */

import * as z from 'zod/mini';
import { AWS } from '../clouds/aws/settings.ts';
import { AZURE } from '../clouds/azure/settings.ts';
import { GOOGLE } from '../clouds/google/settings.ts';

export const CLOUD_SETTINGS = [AWS, AZURE, GOOGLE] as const;

export type CloudName = (typeof CLOUD_SETTINGS)[number]['name'];

/** The clouds that post their events to a function. The cloud, its setting and its function have one name. */
export const WEBHOOK_SETTINGS = { azure: AZURE.webhook, google: GOOGLE.webhook };

export type WebhookName = keyof typeof WEBHOOK_SETTINGS;

export const WEBHOOKS = CLOUD_SETTINGS.flatMap((cloud): WebhookName[] => ('webhook' in cloud ? [cloud.name] : []));

/** `a or b`, and `a, b or c`. */
export const anyOf = (choices: readonly string[]): string => choices.join(', ').replace(/, (?!.*, )/, ' or ');

const forms = CLOUD_SETTINGS.map(({ account }) => account);

/** The id of an account of any cloud. */
export const account = z
  .string()
  .check(
    z.trim(),
    z.toLowerCase(),
    z.regex(
      new RegExp(`^(${forms.map(({ pattern }) => pattern.source.slice(1, -1)).join('|')})$`),
      `expected ${anyOf(forms.map(({ expected }) => expected))}`,
    ),
  );
