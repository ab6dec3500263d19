import { MINUTE, SECOND } from '../../../shared/clock.ts';
import { type KubeObject, type Target, targetId } from '../../../shared/model/target.ts';
import { arn } from '../../fixtures/events/builders.ts';
import { PAYLOAD, type Resource, TYPES, type Type } from './cloud.ts';
import type { Cluster } from './cluster.ts';
import type { Patch } from './history.ts';
import type { World } from './world.ts';

export interface State {
  /** None until its controller has created it. */
  readonly resource?: Resource;
  /** A queue that its watch annotation names. */
  readonly watches?: Resource;
  readonly owner?: string;
  readonly paused?: boolean;
  /** In Crossplane's create window. */
  readonly creating?: boolean;
  readonly deleted?: boolean;
  readonly token?: string;
  /** Only an object that has this shows Crossplane's parameters and conditions, and so can get a long poll. */
  readonly ready?: { readonly status: boolean; readonly since: number };
  readonly readsSecret?: boolean;
  /** Its poll interval, and who wrote that value first. */
  readonly poll?: { readonly value: string; readonly by: 'kubenudge' | 'user' };
  /** What its controller found when it last looked. */
  readonly seen?: { readonly at: number; readonly busy: boolean; readonly token?: string };
}

export const POLL_ANNOTATION = 'crossplane.io/poll-interval';

export const resourcesOf = ({ resource, watches, deleted }: State): Resource[] =>
  deleted ? [] : [resource, watches].filter((each) => each !== undefined);

/** Crossplane's default for `--poll` in the upjet providers. */
const SHORT_POLL = 10 * MINUTE;

const UNITS = { h: 60 * MINUTE, m: MINUTE, s: SECOND, ns: 0 };

const intervalOf = ({ poll }: State): number =>
  poll
    ? [...poll.value.matchAll(/(\d+)(\D+)/g)].reduce((sum, [, count, unit]) => sum + count * UNITS[unit], 0)
    : SHORT_POLL;

/**
 * A Kubernetes object and its controller. Its polls are worked out and not played, so they hide no lost nudge, and a
 * schedule still comes to an end.
 */
export class Managed {
  readonly uid: string;
  readonly target: Target;
  readonly id: string;
  readonly annotation: string;
  /** Every state that it has had, the present one last. */
  readonly states: { readonly at: number; readonly state: State }[] = [];
  state: State = {};
  version = 0;
  readonly patches: Patch[] = [];
  /** When it was created, and each time that it was woken. */
  readonly #looks: number[];
  onReconcile = () => {};

  constructor(
    readonly world: World,
    readonly cluster: Cluster,
    readonly type: Type,
    name: string,
    state: State,
  ) {
    const { apiVersion, kind, plural, namespaced } = TYPES[type].kind;
    this.uid = `uid-${world.history.objects.push(this)}`;
    this.target = { cluster: cluster.name, apiVersion, kind, plural, name, ...(namespaced && { namespace: 'apps' }) };
    this.id = targetId(this.target);
    this.annotation = `${type === 'cache' ? 'kubenudge' : 'crossplane'}.io/reconcile-requested-at`;
    this.#looks = [world.now];
    this.update(state);
  }

  update(change: State): void {
    if (this.state.deleted) return;
    this.world.trace?.(`${this.id} (${this.uid}) becomes ${JSON.stringify(change)}`);
    this.state = { ...this.state, ...change };
    this.states.push({ at: this.world.now, state: this.state });
    this.version = this.cluster.commit(this);
  }

  revertTo(state: State, version: number): void {
    this.state = state;
    this.states.push({ at: this.world.now, state });
    this.version = version;
  }

  wake(delay = this.cluster.controllerLag + this.world.random.between(5, 400)): void {
    const { world } = this;
    world.after(delay, () => {
      const { resource, token, paused, deleted } = this.state;
      if (paused || deleted) return;
      this.#looks.push(world.now);
      const left = (resource?.busyUntil ?? 0) - world.now;
      this.update({ seen: { at: world.now, busy: left > 0, token } });
      // ACK goes on looking by itself until the resource has settled.
      if (left > 0 && this.type === 'cache') this.wake(left + world.random.between(0, 30 * SECOND));
      this.onReconcile();
    });
  }

  /** When its controller first looks from some time on, woken or polling. Each look sets the time of the next poll. */
  firstLookAfter(time: number): number {
    const woken = this.#looks.find((at) => at >= time) ?? Number.POSITIVE_INFINITY;
    let polled = this.#looks.findLast((at) => at < time) ?? woken;
    while (polled < time) polled += intervalOf(this.states.findLast(({ at }) => at <= polled).state);
    return Math.min(woken, polled);
  }

  /** The object as the API server gives it, now or as it was. */
  render(state = this.state, version = this.version): KubeObject {
    const { resource, watches, owner, paused, creating, token, seen, ready, readsSecret, poll } = state;
    const { apiVersion, kind } = this.cluster.served(this.type);
    const { name, namespace } = this.target;
    const annotations = {};
    if (token) annotations[this.annotation] = token;
    if (poll) annotations[POLL_ANNOTATION] = poll.value;
    if (paused) annotations['crossplane.io/paused'] = 'true';
    if (watches) annotations['kubenudge.io/watch'] = arn('sqs', watches.id);
    if (creating) annotations['crossplane.io/external-create-pending'] = '2031-01-01T00:00:00Z';
    const ownerReferences = owner ? [{ uid: owner, controller: true }] : [];
    const metadata = { name, namespace, uid: this.uid, resourceVersion: String(version), annotations, ownerReferences };
    const status = resource ? TYPES[this.type].status(resource.id, seen?.busy) : {};
    if (seen && this.type === 'cache') {
      const lastTransitionTime = new Date(seen.at - (seen.at % SECOND)).toISOString();
      status.conditions = [{ type: 'ACK.ResourceSynced', status: seen.busy ? 'False' : 'True', lastTransitionTime }];
    } else if (this.cluster.echoes) status.lastHandledReconcileAt = seen?.token;
    if (!ready) return { apiVersion, kind, metadata, spec: { description: PAYLOAD }, status };
    status.conditions = [
      {
        type: 'Ready',
        status: ready.status ? 'True' : 'False',
        lastTransitionTime: new Date(ready.since).toISOString(),
      },
      { type: 'Synced', status: 'True' },
    ];
    const forProvider = { description: PAYLOAD, ...(readsSecret && { keySecretRef: { name: PAYLOAD } }) };
    return { apiVersion, kind, metadata, spec: { forProvider }, status };
  }
}
