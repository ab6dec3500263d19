import * as z from 'zod/mini';
import { secretId } from '../../config/ids.ts';
import { described } from '../../fields.ts';
import type { CloudSettings } from '../settings.ts';

export const AZURE = {
  name: 'azure',
  title: 'Azure',
  account: {
    noun: 'subscription',
    pattern: /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/,
    expected: 'an Azure subscription id',
  },
  webhook: described(
    'Adds the function that takes events from Azure Event Grid.',
    z.optional(z.strictObject({ secretId: described('The secret that Event Grid has to present.', secretId) })),
  ),
} as const satisfies CloudSettings;
