import { someOf as abridged } from '../../../shared/abridge.ts';
import type { Check } from '../../../shared/admin/views.ts';

const NAMES_SHOWN = 5;

export const passed = (stage: string, detail: string): Check => ({ stage, result: 'passed', detail });
export const skipped = (stage: string, detail: string): Check => ({ stage, result: 'skipped', detail });
export const warning = (stage: string, detail: string, fix: string): Check => ({
  stage,
  result: 'warning',
  detail,
  fix,
});
export const failed = (stage: string, detail: string, fix: string): Check => ({ stage, result: 'failed', detail, fix });

/** A few of many, on one line. */
export const someOf = (all: readonly string[], separator?: string): string => abridged(all, NAMES_SHOWN, separator);
