/** Brings a cluster's objects into line with the manifests. */

import { isEqual, omit } from 'es-toolkit';
import * as z from 'zod/mini';
import type { Manifest } from '../../../infra/cluster/subject.ts';
import { IRSA_ANNOTATION } from '../../../infra/cluster/worker.ts';
import { InputError, OperationError } from '../../../shared/errors.ts';
import type { ClusterClient } from '../../../shared/kubernetes/client.ts';
import { ClusterError, isFault } from '../../../shared/kubernetes/errors.ts';
import { parseAnswer } from '../../../shared/kubernetes/faults.ts';
import { collectionPath, objectPath } from '../../../shared/kubernetes/paths.ts';
import { objectName, type Target } from '../../../shared/model/target.ts';
import type { Step } from './step.ts';

/** This differs from the field manager of nudges, so that an audit log tells them apart. */
const FIELD_MANAGER = 'kubenudge-connect';

const liveObject = z.looseObject({ metadata: z.record(z.string(), z.unknown()) });

/** An object with all its fields. `ClusterApi` keeps only those that managed resources have. */
export type LiveObject = z.infer<typeof liveObject>;

/** Every kind in the manifests has a regular plural. */
function targetOf({ apiVersion, kind, metadata: { name, namespace } }: Manifest): Target {
  return { cluster: '', apiVersion, kind, plural: `${kind.toLowerCase().replace(/y$/, 'ie')}s`, name, namespace };
}

const nameOf = ({ kind, metadata }: Manifest): string => `${kind} ${objectName(metadata)}`;

function explain(verb: string, manifest: Manifest, cause: unknown): unknown {
  if (!(cause instanceof ClusterError)) return cause;
  const advice = {
    forbidden: "the context's user has to be a cluster admin",
    'not-served': 'kubenudge needs Kubernetes 1.30 or later',
  };
  const [, fix] = Object.entries(advice).find(([fault]) => fault === cause.fault) ?? [];
  const lines = [`cannot ${verb} ${nameOf(manifest)}: ${cause.message}`, fix];
  return new OperationError(lines.filter(Boolean).join('\n  '), { cause });
}

export async function findObject(client: ClusterClient, manifest: Manifest): Promise<LiveObject | undefined> {
  try {
    const object = targetOf(manifest);
    return parseAnswer(liveObject, await client.request({ path: objectPath(object), object }), 'an object');
  } catch (error) {
    if (isFault(error, 'gone')) return undefined;
    throw explain('read', manifest, error);
  }
}

/** A merge patch removes only what it sets to null. The worker's role is the one field that the manifests may drop. */
function patchOf(manifest: Manifest): object {
  const { kind, metadata } = manifest;
  if (kind !== 'ServiceAccount' || metadata.annotations) return manifest;
  return { ...manifest, metadata: { ...metadata, annotations: { [IRSA_ANNOTATION]: null } } };
}

/**
 * An object that exists gets a merge patch. That replaces each of our lists whole, and keeps what others have added, such
 * as a Lease's renewals and a Secret's token.
 */
async function write(client: ClusterClient, manifest: Manifest, exists: boolean, dryRun?: 'All'): Promise<LiveObject> {
  const target = targetOf(manifest);
  const answer = await client.request({
    method: exists ? 'PATCH' : 'POST',
    path: exists ? objectPath(target) : collectionPath(target, target.namespace),
    query: { fieldManager: FIELD_MANAGER, dryRun },
    body: exists ? patchOf(manifest) : manifest,
  });
  return parseAnswer(liveObject, answer, 'an object');
}

const comparable = (object: LiveObject): object => ({
  ...object,
  metadata: omit(object.metadata, ['managedFields', 'resourceVersion']),
  status: undefined,
});

/** Each object is tried in a dry run, so that a cluster which would refuse one gets none. */
export async function planObjects(client: ClusterClient, manifests: readonly Manifest[]): Promise<Step[]> {
  const ownNamespaces = manifests.filter(({ kind }) => kind === 'Namespace').map(({ metadata }) => metadata.name);
  async function plan(manifest: Manifest): Promise<Step> {
    const live = await findObject(client, manifest);
    const { namespace } = manifest.metadata;
    const tried = await write(client, manifest, live !== undefined, 'All').catch((error: unknown) => {
      // The kind is served, as the read has shown, so it is the namespace that the API server lacks.
      if (namespace === undefined || !isFault(error, 'not-served')) throw explain('apply', manifest, error);
      if (!ownNamespaces.includes(namespace)) throw new InputError(`the cluster has no namespace ${namespace}`);
    });
    const isCurrent = live && tried && isEqual(comparable(live), comparable(tried));
    return {
      change: live ? (isCurrent ? 'keep' : 'change') : 'add',
      what: nameOf(manifest),
      run: () =>
        write(client, manifest, live !== undefined).catch((error: unknown) => {
          throw explain('apply', manifest, error);
        }),
    };
  }
  return Promise.all(manifests.map(plan));
}
