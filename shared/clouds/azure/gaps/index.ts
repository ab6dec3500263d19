import type { KnownGaps } from '../../gap.ts';
import { BY_ITSELF } from './by-itself.ts';
import { DATA_PLANE } from './data-plane.ts';
import { EXPIRY } from './expiry.ts';
import { STATUS } from './status.ts';
import { UNMATCHED } from './unmatched.ts';
import { WAITS } from './waits.ts';

export const GAPS: KnownGaps = {
  ...DATA_PLANE,
  ...UNMATCHED,
  ...WAITS,
  ...EXPIRY,
  ...BY_ITSELF,
  ...STATUS,
};
