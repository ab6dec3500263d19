import { SECOND } from '../../../shared/clock.ts';
import type { ClusterApi } from '../../../shared/kubernetes/api.ts';
import { ClusterError, type ClusterFault } from '../../../shared/kubernetes/errors.ts';
import type { KindRef, Target } from '../../../shared/model/target.ts';
import { TYPES, type Type } from './cloud.ts';
import type { Guard } from './guard.ts';
import { addTo } from './history.ts';
import { type Managed, POLL_ANNOTATION, type State } from './managed.ts';
import type { Call } from './process.ts';
import type { Worker } from './worker.ts';
import type { World } from './world.ts';

/** How a cluster, or with `type` one kind in it, fails. */
export interface Outage {
  readonly fault: ClusterFault;
  readonly type?: Type;
  /** By default every call fails. */
  readonly only?: 'patches' | 'real patches';
  readonly retryAfter?: number;
  /** How long a call hangs before it fails. */
  readonly takes?: number;
}

export const OUTAGES: readonly Outage[] = [
  { fault: 'unreachable' },
  { fault: 'unreachable', takes: 15 * SECOND },
  { fault: 'throttled', retryAfter: 5 * SECOND },
  { fault: 'unauthenticated' },
  { fault: 'denied', only: 'patches' },
];

const refusal = (fault: ClusterFault, retryAfter?: number) => new ClusterError(fault, 'simulated', { retryAfter });
const isOfKind = ({ target }: Managed, { kind }: KindRef) => target.kind === kind;

/** An API server: versions, preconditions, listings from a snapshot, and watches. */
export class Cluster {
  outage?: Outage;
  worker?: Worker;
  /** Absent for a cluster whose manifests have no guard and no Lease. */
  guard?: Guard;
  /** Whether it has --manage-polls, from each time on. */
  readonly managed: { at: number; on: boolean }[] = [];
  /** How long each answer takes. */
  distance = 0;
  /** Whether its Crossplane providers echo a token. upjet's do not. */
  echoes = false;
  /** How long a woken object waits for its controller. */
  controllerLag = 0;
  /** How long the patches of one kind take. */
  webhook?: { type: Type; takes: number };
  #upgraded = false;
  readonly types = new Set<Type>();
  readonly #objects = new Map<string, Managed>();
  /** Every write. Its place, counted from 1, is its resource version. */
  readonly #log: { object: Managed; state: State; version: number }[] = [];

  constructor(
    readonly world: World,
    readonly name: string,
    readonly shadow: boolean,
    readonly knowsItsRole: boolean,
  ) {}

  /** A kind at the one version that is served. */
  served(type: Type) {
    const { kind } = TYPES[type];
    return this.#upgraded ? { ...kind, apiVersion: kind.apiVersion.replace(/\/.*/, '/v9') } : kind;
  }

  /** Serves every kind at a new version, and no longer at the old one. */
  upgrade(): void {
    this.#upgraded = true;
  }

  /** Returns the way to restore etcd to now. What was created since is then gone, and no watch says so. */
  backUp(): () => void {
    const { length } = this.#log;
    return () => {
      for (const { object } of this.#log.splice(length)) {
        const { state = { deleted: true }, version } = this.#log.findLast((write) => write.object === object) ?? {};
        object.revertTo(state, version);
        if (state.deleted) this.#objects.delete(object.target.name);
      }
    };
  }

  commit(object: Managed): number {
    if (object.state.deleted) this.#objects.delete(object.target.name);
    else this.#objects.set(object.target.name, object);
    return this.#log.push({ object, state: object.state, version: this.#log.length + 1 });
  }

  /** An outage lies on the stack's way to the cluster, so the guard does not meet it. */
  api(call: Call, signal: AbortSignal, { byGuard = false } = {}): ClusterApi {
    const { world } = this;
    const { random, history } = world;
    const request = <T>(verb: string, of: Partial<Target>, effect: () => T): Promise<T> => {
      const outage = byGuard ? undefined : this.outage;
      const verbs = { patches: ['patches', 'dry-runs'], 'real patches': ['patches'] }[outage?.only] ?? [verb];
      const spared = (outage?.type && TYPES[outage.type].kind.kind !== of.kind) || !verbs.includes(verb);
      const hit = spared ? undefined : outage;
      const answer = () => {
        if (hit || signal.aborted) throw refusal(hit?.fault ?? 'unreachable', hit?.retryAfter);
        if (this.#upgraded && of.kind !== 'Lease' && of.apiVersion?.endsWith('/v9') === false)
          throw refusal('not-served');
        return effect();
      };
      const { webhook } = this;
      const hooked =
        webhook && verb !== 'reads' && of.name && TYPES[webhook.type].kind.kind === of.kind ? webhook.takes : undefined;
      const what = `${verb} ${this.name}/${of.name ?? of.kind ?? ''}${hit ? `: ${hit.fault}` : ''}`;
      return call(what, answer, {
        failure: () => refusal('unreachable'),
        takes: hit?.takes ?? hooked ?? this.distance,
      });
    };
    const scan = <T>(verb: string, kind: KindRef, canExpire: boolean, effect: () => T) =>
      request(verb, kind, () => {
        if (!world.suffers('listing')) return effect();
        addTo(history.tally, 'failed listings');
        const fault = random.pick(['unreachable', 'forbidden']);
        throw refusal(canExpire && random.chance(0.5) ? 'too-old' : fault);
      });

    return {
      // A server can leave a kind out of its list for a while.
      kinds: (wanted) =>
        request('surveys', {}, () => {
          const served = [...this.types].map((type) => this.served(type));
          return served.filter((each) => !world.suffers('listing') && wanted(each));
        }),
      list: (kind, next) => scan('lists', kind, next !== undefined, () => this.#page(kind, next)),
      watch: (kind, since) => scan('watches', kind, true, () => this.#changes(kind, Number(since))),
      declares: async () => true,

      get: (target) =>
        request('reads', target, () => {
          if (target.kind === 'Lease') return this.#guard().lease;
          const object = this.#find(target);
          if (world.suffers('conflict')) world.after(1, () => object.update({}));
          return object.render();
        }),

      merge: (target, patch) => request('patches', target, () => this.#guard().merge(patch)),

      annotate: (target, { object: { metadata }, annotation, value, dryRun, unchanged }) => {
        const startedAt = world.now;
        return request(dryRun ? 'dry-runs' : 'patches', target, () => {
          const object = this.#find(target);
          if (metadata.uid !== object.uid) throw refusal('recreated');
          const { annotations, resourceVersion } = object.render().metadata;
          const holds =
            unchanged?.every((name) => annotations[name] === metadata.annotations[name]) ??
            metadata.resourceVersion === resourceVersion;
          if (!holds) {
            addTo(history.tally, 'conflicts');
            throw refusal('conflict');
          }
          // Writing the value that is there already wakes no one.
          if (dryRun || value === (annotations[annotation] ?? null)) return;
          const patch = { object, startedAt, annotation, token: value ?? '', found: object.state, byGuard };
          history.patches.push(patch);
          object.patches.push(patch);
          const poll = value === null ? undefined : ({ value, by: 'kubenudge' } as const);
          object.update(annotation === POLL_ANNOTATION ? { poll } : { token: value });
          object.wake();
        });
      },
    };
  }

  #guard(): Guard {
    if (!this.guard) throw refusal('forbidden');
    return this.guard;
  }

  #find({ name }: Target): Managed {
    const object = this.#objects.get(name);
    if (!object) throw refusal('gone');
    return object;
  }

  #page(kind: KindRef, next = `${this.#log.length}:0`) {
    const [version, from] = next.split(':').map(Number);
    const writes = this.#log.slice(0, version).filter(({ object }) => isOfKind(object, kind));
    const all = [...new Map(writes.map((write) => [write.object, write])).values()].filter(
      ({ state }) => !state.deleted,
    );
    const to = from + Math.max(Math.ceil(all.length / this.world.random.between(1, 3)), 1);
    return {
      objects: all.slice(from, to).map(({ object, state, version }) => object.render(state, version)),
      resourceVersion: String(version),
      next: to < all.length ? `${version}:${to}` : undefined,
    };
  }

  #changes(kind: KindRef, since: number) {
    const { world } = this;
    const until = world.suffers('listing') ? world.random.between(since, this.#log.length) : this.#log.length;
    const events = this.#log
      .slice(since, until)
      .filter(({ object }) => isOfKind(object, kind))
      .map(({ object, state, version }) => ({
        created: object.states[0].state === state,
        deleted: !!state.deleted,
        object: object.render(state, version),
      }));
    return { events, resourceVersion: String(until) };
  }
}
