import { HOME_CLOUD } from '../../model/key.ts';
import type { CloudSettings } from '../settings.ts';

export const AWS = {
  name: HOME_CLOUD,
  title: 'AWS',
  account: { noun: 'account', pattern: /^\d{12}$/, expected: 'an AWS account id of 12 digits' },
} as const satisfies CloudSettings;
