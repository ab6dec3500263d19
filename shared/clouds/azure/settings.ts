import * as z from 'zod/mini';
import { secretId } from '../../config/ids.ts';
import type { CloudSettings } from '../settings.ts';

export const AZURE = {
  name: 'azure',
  title: 'Azure',
  account: {
    noun: 'subscription',
    pattern: /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/,
    expected: 'an Azure subscription id',
  },
  webhook: z.optional(z.strictObject({ secretId })),
} as const satisfies CloudSettings;
