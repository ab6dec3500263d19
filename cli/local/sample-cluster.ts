import { isRecord } from '../../shared/json.ts';
import { LEASE } from '../../shared/model/lease.ts';
import { instanceObject, queueObject, recordObject } from './sample.ts';
import { type StandIn, startStandIn, type WholeObject } from './stand-in/index.ts';

export const NUDGE_ANNOTATION = 'crossplane.io/reconcile-requested-at';

export const SAMPLE = {
  queue: 'orders',
  instance: 'i-0123456789abcdef0',
  zone: 'Z0SAMPLE123456789',
  record: 'www.example.com',
} as const;

export const SAMPLE_OBJECTS = {
  queue: queueObject(SAMPLE.queue),
  instance: instanceObject('web', SAMPLE.instance),
  record: recordObject('www', SAMPLE.zone, SAMPLE.record),
} as const;

/**
 * An object as upjet leaves it after a reconcile. Its CRD declares `status.lastHandledReconcileAt`, but upjet does not
 * copy the nudge's token there.
 */
const reconciled = (object: WholeObject): WholeObject => ({
  ...object,
  status: {
    ...(isRecord(object.status) && object.status),
    conditions: ['Ready', 'Synced'].map((type) => ({ type, status: 'True' })),
  },
});

/** A stand-in with these objects and a stand-in for their provider, which reconciles when nudged. */
export async function startSampleCluster(
  objects: readonly WholeObject[],
  reconcile: (object: WholeObject) => void = () => {},
): Promise<StandIn> {
  const cluster = await startStandIn({ watchSecond: 50 });
  for (const object of objects) {
    const { apiVersion, kind } = object;
    const served = { apiVersion, kind, plural: `${kind.toLowerCase()}s`, namespaced: false, categories: ['managed'] };
    cluster.install(served, { declares: ['status.lastHandledReconcileAt'] });
  }
  for (const object of objects) cluster.apply(reconciled(object));
  cluster.onPatch(({ object }) => {
    if (object.kind === LEASE.kind) return;
    reconcile(object);
    cluster.apply(reconciled(object));
  });
  return cluster;
}
