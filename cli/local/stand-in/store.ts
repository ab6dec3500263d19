import { randomUUID } from 'node:crypto';
import { EventEmitter } from 'node:events';
import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod/mini';
import { InputError } from '../../../shared/errors.ts';
import { kindId, kubeObject, objectName, type ServedKind } from '../../../shared/model/target.ts';

/** An object with all its fields, also those that kubenudge does not read. */
export const wholeObject = z.looseObject({
  ...kubeObject.shape,
  metadata: z.looseObject(kubeObject.shape.metadata.shape),
});

export type WholeObject = z.infer<typeof wholeObject>;

export interface InstallOptions {
  /** More versions at which the kind is served. They are preferred to its own, which is the stored one. */
  readonly alsoServedAt?: readonly string[];
  /** Dotted paths of the fields that its schema declares. Objects may hold any others too. */
  readonly declares?: readonly string[];
}

export interface Change {
  readonly type: 'ADDED' | 'MODIFIED' | 'DELETED';
  readonly object: WholeObject;
  readonly revision: number;
}

/** One installed kind. Objects are replaced and never changed in place, so a list of them is a snapshot. */
export interface Collection {
  readonly kind: ServedKind;
  readonly options: InstallOptions;
  readonly objects: Map<string, WholeObject>;
  /** Every change after `horizon`, oldest first. */
  history: Change[];
  horizon: number;
}

/** The most changes kept for one kind, so that memory stays bounded when a stand-in runs for days. */
const HISTORY = 50_000;

/** What etcd is to an API server: objects by kind and name, and their recent changes under one counter. */
export class Store extends EventEmitter<{ change: [Collection, Change] }> {
  readonly collections = new Map<string, Collection>();
  revision = 1;

  install(kind: ServedKind, options: InstallOptions): void {
    const kept = this.collections.get(kindId(kind)) ?? { objects: new Map(), history: [], horizon: ++this.revision };
    this.collections.set(kindId(kind), { ...kept, kind, options });
  }

  uninstall(kind: ServedKind): void {
    this.collections.delete(kindId(kind));
  }

  collection(typed: Pick<ServedKind, 'apiVersion' | 'kind'>): Collection {
    const collection = this.collections.get(kindId(typed));
    if (!collection) throw new InputError(`the stand-in has no kind ${kindId(typed)}; install it first`);
    return collection;
  }

  put(object: WholeObject): WholeObject {
    const collection = this.collection(object);
    const { name } = object.metadata;
    const namespace = collection.kind.namespaced ? (object.metadata.namespace ?? 'default') : undefined;
    const old = collection.objects.get(objectName({ namespace, name }));
    const { generation: given = old?.metadata.generation } = object.metadata;
    const isEdited = old && given === old.metadata.generation && !isDeepStrictEqual(old.spec, object.spec);
    const generation = isEdited ? (given ?? 0) + 1 : given;
    const metadata = { ...object.metadata, namespace, generation, uid: old?.metadata.uid ?? randomUUID() };
    return this.#record(collection, old ? 'MODIFIED' : 'ADDED', { ...object, metadata });
  }

  delete(object: WholeObject): void {
    this.#record(this.collection(object), 'DELETED', object);
  }

  changesSince({ history, horizon }: Collection, revision: number): Change[] {
    if (revision < horizon) throw new Refusal(410, `too old resource version: ${revision} (${horizon})`);
    return history.filter((change) => change.revision > revision);
  }

  #record(collection: Collection, type: Change['type'], source: WholeObject): WholeObject {
    const revision = ++this.revision;
    const object = { ...source, metadata: { ...source.metadata, resourceVersion: String(revision) } };
    if (type === 'DELETED') collection.objects.delete(objectName(object.metadata));
    else collection.objects.set(objectName(object.metadata), object);
    const change = { type, object, revision };
    if (collection.history.push(change) > HISTORY) {
      collection.horizon = collection.history.splice(0, HISTORY / 2).at(-1)?.revision ?? revision;
    }
    this.emit('change', collection, change);
    return object;
  }
}

/** A request that the stand-in refuses, with the Status object that an API server would send. */
export class Refusal extends Error {
  override name = 'Refusal';
  readonly code: number;
  readonly details: object;

  constructor(code: number, message: string, details: object = {}) {
    super(message);
    this.code = code;
    this.details = details;
  }

  get status() {
    const { code, message, details } = this;
    return { apiVersion: 'v1', kind: 'Status', status: 'Failure', code, message, details };
  }
}
