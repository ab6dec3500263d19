/** Counts stray events, and keeps a sample of their keys, by which `doctor` finds objects that have the wrong account or region. */
import { HOUR } from '../../shared/clock.ts';
import { LIMITS } from '../../shared/limits.ts';
import type { Change } from '../../shared/model/event.ts';
import type { ScopedKey } from '../../shared/model/key.ts';
import type { Ports } from '../../shared/runtime/ports.ts';
import { recordFailed } from '../../shared/runtime/telemetry.ts';
import { putStrays, type Stray, strayId } from '../../shared/table/strays.ts';

export interface Strays {
  /** Notes a change with those of its keys that are stray, if it has any. It makes no call. */
  note(change: Pick<Change, 'action'>, keys: readonly ScopedKey[]): void;
  /** It never rejects, since no nudge depends on it. */
  write(): Promise<void>;
}

/** Make one for each process. It writes a key at most once an hour, so a busy namesake costs one write. */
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
