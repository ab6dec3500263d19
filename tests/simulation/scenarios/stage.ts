import { addToBacklog, queueNudges } from '../../../shared/backlog/backlog.ts';
import { MINUTE, SECOND } from '../../../shared/clock.ts';
import { newSweep } from '../../../shared/feeds/sweep.ts';
import { directNudge, newNudge } from '../../../shared/model/nudge.ts';
import { parseNudge } from '../../../shared/queues/nudges.ts';
import { deletePause, putCluster, putPause, readControl } from '../../../shared/table/control.ts';
import { putRoutes } from '../../../shared/table/routes.ts';
import { putSweep } from '../../../shared/table/sweeps.ts';
import { ACCOUNT } from '../../fixtures/events/builders.ts';
import { changeEvent, controllerRole, type Resource, roleArn, serviceOf, TYPES, type Type } from '../world/cloud.ts';
import { Cluster, type Outage } from '../world/cluster.ts';
import { Guard } from '../world/guard.ts';
import type { SentEvent } from '../world/history.ts';
import { Managed, type State } from '../world/managed.ts';
import type { Random } from '../world/random.ts';
import { Stack } from '../world/stack.ts';
import { NO_FAULTS, stamp, type World } from '../world/world.ts';

export type Scenario = (stage: Stage) => Promise<void>;

const BY_OPERATOR = { addedBy: 'operator', addedAt: 0 };

/** What a scenario sets up, does and expects. */
export class Stage {
  readonly stack: Stack;
  readonly random: Random;
  readonly manualRoutes: { resource: Resource; target: string }[] = [];
  /** What was expected beyond the oracles, and did not come true. */
  readonly broken: { guarantee: number; detail: string }[] = [];
  #serial = 0;

  constructor(readonly world: World) {
    this.stack = new Stack(world);
    this.random = world.random;
    const { clockMargin } = this.stack.deployed.config.timing;
    world.skew = this.random.pick([0, clockMargin, clockMargin]);
  }

  cluster(name: string, { shadow = false, knowsItsRole = true, worker = this.random.chance(0.3) } = {}): Cluster {
    const cluster = new Cluster(this.world, name, shadow, knowsItsRole);
    const controllerRoles = knowsItsRole ? [controllerRole(name)] : [];
    const connection = worker ? { type: 'worker' } : { type: 'secret', secretId: name };
    if (worker) this.stack.startWorker(cluster);
    this.stack.clusters.set(name, cluster);
    putCluster(this.stack.operator.table, { name, connection, controllerRoles, shadow, ...BY_OPERATOR });
    return cluster;
  }

  /** Applies the manifests of `--manage-polls`. The guard then runs for as long as anything else is left to happen. */
  installGuard(cluster: Cluster): void {
    cluster.guard ??= new Guard(this.stack, cluster);
  }

  async managePolls(cluster: Cluster, on: boolean, { guard = on } = {}): Promise<void> {
    const { name, managed } = cluster;
    if (guard) this.installGuard(cluster);
    const { table } = this.stack.operator;
    this.world.trace?.(`${name} gets --${on ? '' : 'no-'}manage-polls`);
    managed.push({ at: this.world.now, on });
    await putCluster(table, { ...(await readControl(table)).clusters.get(name), managePolls: on });
  }

  resource(type: Type): Resource {
    return { type, id: TYPES[type].prefix + String(++this.#serial).padStart(17, '0'), busyUntil: 0 };
  }

  object(cluster: Cluster, type: Type, state: State = {}, name = `object-${++this.#serial}`): Managed {
    cluster.types.add(type);
    return new Managed(this.world, cluster, type, name, { resource: this.resource(type), ...state });
  }

  objects(count: number, cluster: Cluster, type: Type, state?: State): Managed[] {
    return Array.from({ length: count }, () => this.object(cluster, type, state));
  }

  /** Routes a queue to an object by hand. */
  routeByHand({ target, id }: Managed): Resource {
    const resource = this.resource('queue');
    putRoutes(this.stack.operator.table, [{ key: `aws:sqs:${resource.id}`, target, origin: 'manual' }]);
    this.manualRoutes.push({ resource, target: id });
    return resource;
  }

  /** Runs discovery over every cluster, and all that follows from it. */
  async sync(delay = 0): Promise<void> {
    for (const cluster of this.stack.clusters.keys()) this.world.after(delay, () => this.stack.sync({ cluster }));
    await this.world.settle();
  }

  /** Runs an action `count` times, at any moments of the coming `span`. */
  scatter(count: number, span: number, action: () => void): void {
    for (let each = 0; each < count; each++) this.world.after(this.random.between(0, span), action);
  }

  send(build: (id: string) => object, resources: readonly Resource[] = [], by?: string): SentEvent {
    const id = `event-${++this.#serial}`;
    const event = { id, body: JSON.stringify(build(id)), resources: new Set(resources), by, sentAt: this.world.now };
    this.world.trace?.(`${id} reports ${resources.map(({ id }) => id).join(', ') || 'noise'} by ${by ?? 'a person'}`);
    this.world.history.events.set(id, event);
    if (!by) for (const resource of resources) this.world.history.changes.push({ resource, at: this.world.now });
    this.stack.accept(event);
    return event;
  }

  change(resources: Resource | readonly Resource[], by?: string): SentEvent {
    const all = [resources].flat();
    return this.send((id) => changeEvent(id, all, by && controllerRole(by)), all, by);
  }

  /** One call by the usual person that changes all these objects' resources. */
  changeAll(objects: readonly Managed[]): SentEvent {
    return this.change(objects.map(({ state }) => state.resource));
  }

  /** A change by somebody else. */
  changeAs(role: string, resource: Resource): SentEvent {
    return this.send((id) => changeEvent(id, [resource], roleArn(role)), [resource]);
  }

  nudgeByHand({ target, type }: Managed): void {
    const key = { key: `aws:${serviceOf(type)}:any`, account: ACCOUNT };
    const { operator } = this.stack;
    queueNudges(operator, [directNudge('manual', target, key, `manual-${++this.#serial}`, operator.clock.now())]);
  }

  /** Puts a catch-up for one object in the backlog. */
  catchUpOn({ target, type }: Managed): void {
    const key = { key: `aws:${serviceOf(type)}:any`, account: ACCOUNT };
    const { operator } = this.stack;
    addToBacklog(operator, [directNudge('catch-up', target, key, `catch-up-${++this.#serial}`, operator.clock.now())]);
  }

  /** Starts a sweep of everything, as `kubenudge sweep` does. */
  async sweep(): Promise<void> {
    const { table, clock } = this.stack.operator;
    await putSweep(table, newSweep(clock, { automatic: false, reason: 'the operator asked for it', filter: {} }));
    this.stack.sync();
  }

  /** Replays the dead letters as `kubenudge redrive` does. So a dead letter excuses no lost change: it has to make up for it. */
  async redrive(): Promise<void> {
    const { world, stack } = this;
    const replayable = world.history.deadLetters.splice(0).flatMap(({ queue, body, group }) => {
      const nudge = parseNudge(body, world.now);
      if (nudge) return () => addToBacklog(stack.operator, [newNudge(nudge, stack.operator.clock.now())]);
      if (group === 'discovery') return () => stack.sync();
      return queue ? () => queue.send(body, 0, group) : [];
    });
    if (replayable.length === 0) return;
    for (const replay of replayable) world.after(0, replay);
    await world.settle();
  }

  /** Turns on a random choice of faults for a while. Few at a time find more than all at once. */
  injectFaults(span: number): void {
    const { random, stack } = this;
    const sometimes = (...rates: number[]) => random.pick([0, ...rates]);
    const faults = {
      crash: sometimes(0.005, 0.02, 0.05),
      error: sometimes(0.01, 0.08),
      stall: sometimes(0.02, 0.1),
      repeat: sometimes(0, 0.1),
      listing: sometimes(0.1, 0.25),
      conflict: sometimes(0.2, 0.8),
      tableWrites: sometimes(0, 0, 0.3),
    };
    for (const queue of stack.queues()) {
      queue.concurrency = random.pick([1, 3, 20]);
      queue.visibilityTimeout = random.pick([5 * SECOND, 3 * MINUTE]);
    }
    this.suffer(faults, span);
  }

  suffer(faults: Partial<typeof NO_FAULTS>, span: number): void {
    const { world } = this;
    world.faults = { ...NO_FAULTS, ...faults };
    world.history.faultySpans.push({ from: world.now, until: world.now + span });
    world.trace?.(`faults: ${JSON.stringify(world.faults)}`);
    world.after(span, () => {
      world.faults = NO_FAULTS;
    });
  }

  outage(cluster: Cluster, outage: Outage, span: number): void {
    this.world.trace?.(`${cluster.name} fails for ${span / SECOND} s: ${JSON.stringify(outage)}`);
    cluster.outage = outage;
    this.world.after(span, () => {
      cluster.outage = undefined;
    });
  }

  /** An operator's pause. The resume only lifts it, as one that was interrupted would: discovery must do the rest. */
  pause({ name }: Cluster, span: number): void {
    const { world, stack } = this;
    if (world.history.operatorPauses.some(({ cluster, until }) => cluster === name && until >= world.now)) return;
    world.trace?.(`${name} is paused for ${span / SECOND} s`);
    world.history.operatorPauses.push({ cluster: name, from: world.now, until: world.now + span });
    putPause(stack.operator.table, { scope: { cluster: name }, ...BY_OPERATOR });
    world.after(span, () =>
      deletePause(stack.operator.table, { cluster: name }).then(() => stack.sync({ cluster: name })),
    );
  }

  expect(guarantee: number, holds: boolean, detail: string): void {
    if (!holds) this.broken.push({ guarantee, detail });
  }

  expectPatches(guarantee: number, object: Managed, count: number): void {
    const { length } = object.patches;
    this.expect(guarantee, length === count, `${object.id} got ${length} nudges, not ${count}`);
  }

  /** "At once" allows for the calls, and for a clock that is behind and has to wait whole seconds. A worker adds a clock. */
  expectAtOnce(guarantee: number, object: Managed, { id, sentAt }: SentEvent, allowance = 0): void {
    const by = sentAt + SECOND + this.world.skew * (object.cluster.worker ? 2 : 1) + allowance;
    const inTime = object.patches.some(({ startedAt }) => startedAt >= sentAt && startedAt <= by);
    this.expect(guarantee, inTime, `${object.id} was not nudged for ${id} by ${stamp(by)}`);
  }
}
