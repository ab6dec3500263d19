import type { KnownGaps } from '../../gap.ts';
import { BY_ITSELF } from './by-itself.ts';
import { CREDENTIALS } from './credentials.ts';
import { DATA_PLANE } from './data-plane.ts';
import { ELSEWHERE } from './elsewhere.ts';
import { EXPIRY } from './expiry.ts';
import { STATUS } from './status.ts';
import { UNMATCHED } from './unmatched.ts';
import { WAITS } from './waits.ts';

export const GAPS: KnownGaps = {
  ...CREDENTIALS,
  ...DATA_PLANE,
  ...UNMATCHED,
  ...WAITS,
  ...EXPIRY,
  ...BY_ITSELF,
  ...STATUS,
  ...ELSEWHERE,
};
