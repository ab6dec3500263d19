import { HOUR, MINUTE } from '../clock.ts';
import type { ControllerProfile } from '../config/delivery.ts';
import type { Config } from '../config/schema.ts';
import { fitsGlob } from '../glob.ts';
import { valueAt } from '../json.ts';
import { groupOf, type KubeObject } from '../model/target.ts';

/** What wakes a controller and how it answers. A user's profile has only the fields of `ControllerProfile`. */
export interface Profile extends ControllerProfile {
  /** Its poll interval out of the box, in milliseconds. */
  readonly defaultPoll?: number;
  /** The feature gate without which it ignores annotations. */
  readonly gate?: string;
  /** Only some providers echo, whatever their CRDs declare. So an echo is expected only of a kind that has given one. */
  readonly mayNeverEcho?: boolean;
  /** The condition that is True while the object matches the cloud. */
  readonly syncedCondition?: string;
  /** While not synced, it looks again within seconds by itself, unless this condition is True. */
  readonly retriesUnless?: string;
  /**
   * What it does after a write to the cloud, which decides whether that write needs a nudge. `waits`: it sleeps for a whole
   * poll, with its status stale and perhaps more steps to apply. `reads-again`: it reconciles that object, but no other.
   */
  readonly afterWrite?: 'waits' | 'reads-again';
  /** A field that stops it when true. */
  readonly suspendedBy?: string;
}

const OWN_ANNOTATION = 'kubenudge.io/reconcile-requested-at';

const crossplane: Profile = {
  name: 'crossplane',
  groups: ['*.crossplane.io'],
  annotation: 'crossplane.io/reconcile-requested-at',
  confirmation: { echo: 'status.lastHandledReconcileAt' },
  // The runtime echoes only for types that have two methods, which upjet does not generate.
  mayNeverEcho: true,
  syncedCondition: 'Synced',
  afterWrite: 'waits',
  defaultPoll: 10 * MINUTE,
};

const BUILT_IN: readonly Profile[] = [
  { ...crossplane, groups: ['*.aws.crossplane.io'], defaultPoll: MINUTE },
  // upjet updates in the background, and requeues the object when that ends.
  { ...crossplane, groups: ['*.upbound.io'], afterWrite: 'reads-again' },
  crossplane,
  {
    name: 'ack',
    groups: ['*.services.k8s.aws'],
    annotation: OWN_ANNOTATION,
    confirmation: { condition: 'ACK.ResourceSynced' },
    syncedCondition: 'ACK.ResourceSynced',
    retriesUnless: 'ACK.Terminal',
    gate: 'IgnoreFieldDrift',
    defaultPoll: 10 * HOUR,
  },
  ...[
    { name: 'flux', groups: ['*.toolkit.fluxcd.io'] },
    { name: 'tofu-controller', groups: ['infra.contrib.fluxcd.io'] },
  ].map((named) => ({
    ...named,
    annotation: 'reconcile.fluxcd.io/requestedAt',
    confirmation: { echo: 'status.lastHandledReconcileAt' },
    syncedCondition: 'Ready',
    suspendedBy: 'spec.suspend',
  })),
  {
    name: 'external-secrets',
    groups: ['external-secrets.io'],
    // An ExternalSecret wakes for any annotation, and a ClusterExternalSecret passes this one on to its children.
    annotation: 'external-secrets.io/force-sync',
    confirmation: { timestamp: 'status.refreshTime' },
    syncedCondition: 'Ready',
  },
];

const OTHER: Profile = { name: 'other', groups: ['*'], annotation: OWN_ANNOTATION };

export function profileFor(config: Config, object: Pick<KubeObject, 'apiVersion' | 'spec'>): Profile {
  const serves = ({ groups }: Profile): boolean => groups.some((group) => fitsGlob(group, groupOf(object)));
  // A Crossplane provider may use any API group, but its objects all have the same spec.
  const byShape = valueAt(object.spec, 'forProvider') === undefined ? OTHER : crossplane;
  return config.controllers.find(serves) ?? BUILT_IN.find(serves) ?? byShape;
}

/** Every annotation that a nudge may write. */
export const nudgeAnnotations = (config: Config): string[] => [
  ...new Set([...config.controllers, ...BUILT_IN, OTHER].map(({ annotation }) => annotation)),
];
