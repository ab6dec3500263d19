import type { Reading } from '../../../shared/model/event.ts';
import type { ScopedKey } from '../../../shared/model/key.ts';
import type { Catalogue, Lookup } from './catalogue.ts';

export const OUTCOMES = ['routed', 'unrouted', 'ignored', 'invalid'] as const;
export type Outcome = (typeof OUTCOMES)[number];

/** What the pipeline would make of one event. */
export interface EventMatch extends Lookup {
  /** Empty if the event has none. */
  readonly id: string;
  readonly action?: string;
  readonly outcome: Outcome;
  readonly reason: string;
  readonly keys: readonly ScopedKey[];
}

/**
 * The stack logs more outcomes than `match` reports. Each extra one is reported as the nearest, with its own name in
 * the reason: `excluded` becomes `ignored`, with the reason `excluded: …`.
 */
const NEAREST = { ignored: 'ignored', excluded: 'ignored', unnamed: 'unrouted', invalid: 'invalid' } as const;

const NOTHING = { keys: [], woken: [], elsewhere: [] };

export function matchEvent(reading: Reading, catalogue: Catalogue): EventMatch {
  if (reading.type === 'heartbeat') return { id: reading.id, outcome: 'ignored', reason: 'heartbeat', ...NOTHING };
  const { id = '', action, type } = reading;
  if (type !== 'change') {
    const outcome = NEAREST[type];
    return {
      id,
      action,
      outcome,
      reason: outcome === type ? reading.reason : `${type}: ${reading.reason}`,
      ...NOTHING,
    };
  }
  const found = { id, action, keys: reading.keys, ...catalogue.lookUp(reading.keys) };
  if (found.woken.length > 0) return { ...found, outcome: 'routed', reason: 'matched' };
  return { ...found, outcome: 'unrouted', reason: found.elsewhere.length > 0 ? 'other-account-or-region' : 'no-route' };
}
