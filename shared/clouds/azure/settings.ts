import type { CloudSettings } from '../settings.ts';

export const AZURE = {
  name: 'azure',
  title: 'Azure',
  account: {
    noun: 'subscription',
    pattern: /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/,
    expected: 'an Azure subscription id',
  },
} as const satisfies CloudSettings;
