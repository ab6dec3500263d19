/**
 * Counts stray events, whose keys lead to objects only in other accounts or regions. It keeps a sample of those keys,
 * by which `doctor` finds objects whose account or region is wrong.
 */
import { HOUR } from '../../shared/clock.ts';
import { LIMITS } from '../../shared/limits.ts';
import type { Change } from '../../shared/model/event.ts';
import type { ScopedKey } from '../../shared/model/key.ts';
import type { Ports } from '../../shared/runtime/ports.ts';
import { recordFailed } from '../../shared/runtime/telemetry.ts';
import { putStrays, type Stray, strayId } from '../../shared/table/strays.ts';

export interface Strays {
  /** Notes the stray keys of a change, if it has any. It does no I/O. */
  note(change: Pick<Change, 'action'>, keys: readonly ScopedKey[]): void;
  /** It never rejects, since no nudge depends on it. */
  write(): Promise<void>;
}

/** Make one for each process. It writes a key at most once an hour, however busy the resource of that name is. */
export function createStrays({ table, clock, telemetry }: Pick<Ports, 'table' | 'clock' | 'telemetry'>): Strays {
  const thisHour = { since: Number.NEGATIVE_INFINITY, ids: new Set<string>() };
  const unwritten: Stray[] = [];
  return {
    note({ action }, keys) {
      if (keys.length === 0) return;
      telemetry.count('route.stray');
      const at = clock.now();
      if (at - thisHour.since >= HOUR) {
        thisHour.since = at;
        thisHour.ids.clear();
      }
      for (const key of keys) {
        if (thisHour.ids.size >= LIMITS.straysPerHour) return;
        const stray = { ...key, action, at };
        const id = strayId(stray);
        if (!thisHour.ids.has(id)) unwritten.push(stray);
        thisHour.ids.add(id);
      }
    },
    async write() {
      if (unwritten.length === 0) return;
      await putStrays(table, unwritten.splice(0)).catch((error: unknown) =>
        recordFailed(telemetry, 'stray events not written', error),
      );
    },
  };
}
