/**
 * Why some objects of each cloud must keep polling although they have keys. Only cover reads these lists. They are no
 * part of `Cloud`, so that `route` does not load them at each cold start.
 */
import type { CLOUD_SETTINGS } from '../config/clouds.ts';
import { GAPS as aws } from './aws/gaps/index.ts';
import { GAPS as azure } from './azure/gaps/index.ts';
import type { KnownGaps } from './gap.ts';
import { GAPS as google } from './google/gaps.ts';

/** An object has the first gap that fits it. */
export const GAPS_BY_CLOUD: Record<(typeof CLOUD_SETTINGS)[number]['name'], KnownGaps> = { aws, azure, google };
