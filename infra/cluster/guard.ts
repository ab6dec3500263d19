/** The Lease, and the CronJob that takes long polls back when no stack renews it. */
import { HOUR, MINUTE, SECOND } from '../../shared/clock.ts';
import { LEASE, LEASE_PERIOD } from '../../shared/model/lease.ts';
import { serviceAccountManifest } from './access.ts';
import { guardPolicy } from './admission.ts';
import { CONTAINER_SECURITY, mountedProgram, NODE_IMAGE, POD_SECURITY } from './pod.ts';
import { guardRights } from './rbac.ts';
import { GUARD, type Manifest, manifest, NAME, type ServiceAccount, type Subject } from './subject.ts';

/** This ends a stuck Job, which would block all later runs. The next run continues an unfinished release. */
const LONGEST_RUN = 6 * HOUR;

export interface GuardSetup {
  /** Who the stack is to the cluster. It gets the right to renew the Lease. */
  readonly stack: Subject;
  /** Where the guard's pod runs. */
  readonly namespace: string;
  readonly groups: readonly string[];
  readonly image?: string;
  readonly bundle: Uint8Array;
  /** What the stack's kubenudge.yaml says. The guard keeps to its budgets. */
  readonly settings: unknown;
}

/** The policy comes before the rights, and the CronJob last, so that its first pod finds all that it needs. */
export function guardManifests(setup: GuardSetup): Manifest[] {
  const { stack, namespace, groups, image = NODE_IMAGE, bundle, settings } = setup;
  const metadata = { name: GUARD, namespace };
  const guard: ServiceAccount = { kind: 'ServiceAccount', ...metadata };
  const { configMaps, container, volumes } = mountedProgram(metadata, bundle, settings);
  const resources = { requests: { cpu: '50m', memory: '128Mi' }, limits: { memory: '1Gi' } };
  const pod = {
    serviceAccountName: GUARD,
    restartPolicy: 'Never',
    nodeSelector: { 'kubernetes.io/os': 'linux' },
    securityContext: POD_SECURITY,
    containers: [{ name: 'guard', image, ...container, resources, securityContext: CONTAINER_SECURITY }],
    volumes,
  };
  const labels = { 'app.kubernetes.io/name': NAME, 'app.kubernetes.io/component': 'guard' };
  const job = {
    backoffLimit: 0,
    activeDeadlineSeconds: LONGEST_RUN / SECOND,
    template: { metadata: { labels }, spec: pod },
  };
  const spec = {
    schedule: `*/${LEASE_PERIOD / MINUTE} * * * *`,
    // Two releases at once would spend each budget twice.
    concurrencyPolicy: 'Forbid',
    startingDeadlineSeconds: LEASE_PERIOD / SECOND,
    successfulJobsHistoryLimit: 1,
    jobTemplate: { spec: job },
  };
  return [
    manifest(LEASE.apiVersion, LEASE.kind, { name: LEASE.name, namespace: LEASE.namespace }),
    ...guardPolicy(guard),
    ...guardRights(guard, stack, groups),
    serviceAccountManifest(guard),
    ...configMaps,
    manifest('batch/v1', 'CronJob', metadata, { spec }),
  ];
}
