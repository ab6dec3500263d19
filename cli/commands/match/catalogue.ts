import { type ScopedKey, sameResource } from '../../../shared/model/key.ts';
import { type KubeObject, kindId, objectName } from '../../../shared/model/target.ts';

/** A saved object, as `match` prints it. */
export interface SavedTarget {
  readonly apiVersion: string;
  readonly kind: string;
  readonly namespace?: string;
  readonly name: string;
}

/** An event and an object that share a key. */
export interface Pairing {
  readonly target: SavedTarget;
  readonly ofEvent: ScopedKey;
  readonly ofObject: ScopedKey;
}

export interface Lookup {
  /** One entry for each object that wakes. */
  readonly woken: readonly Pairing[];
  /** One entry for each object that has a key of the event, but in another account or region. */
  readonly elsewhere: readonly Pairing[];
}

export const describeTarget = (target: SavedTarget): string => `${kindId(target)} ${objectName(target)}`;

/** Saved objects by key: what the routing table is to a deployed stack. */
export class Catalogue {
  readonly #routes = new Map<string, Omit<Pairing, 'ofEvent'>[]>();

  add({ apiVersion, kind, metadata: { namespace, name } }: KubeObject, keys: readonly ScopedKey[]): void {
    const target = { apiVersion, kind, namespace: namespace || undefined, name };
    for (const ofObject of keys) {
      const routes = this.#routes.get(ofObject.key) ?? [];
      routes.push({ target, ofObject });
      this.#routes.set(ofObject.key, routes);
    }
  }

  lookUp(keys: readonly ScopedKey[]): Lookup {
    const woken = new Map<string, Pairing>();
    const elsewhere = new Map<string, Pairing>();
    for (const ofEvent of keys) {
      for (const route of this.#routes.get(ofEvent.key) ?? []) {
        const found = sameResource(ofEvent, route.ofObject) ? woken : elsewhere;
        const id = describeTarget(route.target);
        if (!found.has(id)) found.set(id, { ...route, ofEvent });
      }
    }
    for (const id of woken.keys()) elsewhere.delete(id);
    return { woken: [...woken.values()], elsewhere: [...elsewhere.values()] };
  }
}
