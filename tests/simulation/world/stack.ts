/** The real route, nudge, discover and report logic, wired to the simulated world as the handlers wire it to AWS. */

import { healthyMember } from '../../../cli/local/signals.ts';
import { tendBacklog } from '../../../functions/discover/backlog.ts';
import { discover } from '../../../functions/discover/discover.ts';
import { nudgeBatch } from '../../../functions/nudge/batch.ts';
import { nudgeContext } from '../../../functions/nudge/context.ts';
import { reportBatch } from '../../../functions/report/batch.ts';
import { routeBatch } from '../../../functions/route/batch.ts';
import { createJournal } from '../../../functions/route/journal.ts';
import { createStrays } from '../../../functions/route/strays.ts';
import { DEFAULT_STAGE, stackName } from '../../../infra/names.ts';
import { MINUTE, SECOND } from '../../../shared/clock.ts';
import { type Config, configSchema } from '../../../shared/config/schema.ts';
import { createScanner } from '../../../shared/discovery/scan.ts';
import { createFeedRecorder } from '../../../shared/feeds/record.ts';
import { rulesFingerprint } from '../../../shared/matching/identify.ts';
import { createEventReader } from '../../../shared/matching/read.ts';
import { targetId } from '../../../shared/model/target.ts';
import type { Queues } from '../../../shared/queues/queues.ts';
import type { Ports } from '../../../shared/runtime/ports.ts';
import {
  FUNCTION_TIMEOUTS,
  type FunctionName,
  QUEUE_CONCURRENCY,
  visibilityOf,
} from '../../../shared/runtime/stack.ts';
import { cacheControl } from '../../../shared/table/control.ts';
import type { Item, Table } from '../../../shared/table/table.ts';
import { ACCOUNT } from '../../fixtures/events/builders.ts';
import { CloudTrail, PAYLOAD } from './cloud.ts';
import type { Cluster } from './cluster.ts';
import type { SentEvent } from './history.ts';
import { type Call, Process } from './process.ts';
import { Queue } from './queue.ts';
import { memoryTable, type Partitions } from './table.ts';
import { Worker } from './worker.ts';
import type { World } from './world.ts';

/** The world that is being played. Schedules run one at a time. */
let playing: World;

/** What takes long to make and holds no state, so that schedules can share it. A scanner only dates and names listings. */
export function deployment(settings: object = {}) {
  const config: Config = configSchema.parse({
    providerConfigs: { default: ACCOUNT },
    workers: ['east', 'west'],
    ...settings,
    // Reading history costs calls, so it is off unless a scenario asks for it.
    timing: { historyEvery: '0s', ...settings.timing },
  });
  const clock = { now: () => playing.now, random: () => playing.random.next() };
  const environment = { KUBENUDGE_QUEUE_PREFIX: 'queues/' };
  return {
    config,
    environment,
    rules: rulesFingerprint(config),
    member: healthyMember(DEFAULT_STAGE, config),
    read: createEventReader(config),
    scan: createScanner(config, clock),
  };
}

const DEFAULTS = deployment();

const routeOf = ({ key, target, origin }: Item) => ({ key, target: targetId(target), manual: origin === 'manual' });
const isRoute = ({ pk }: Item) => pk.startsWith('key#');

export class Stack {
  deployed = DEFAULTS;
  readonly clusters = new Map<string, Cluster>();
  readonly partitions: Partitions = new Map();
  /** What fails outright at present. A function that is down ends each invocation before it has done anything. */
  readonly down = new Set<FunctionName | 'table' | 'table writes' | 'queues'>();
  readonly cloudTrail: CloudTrail;
  readonly events: Queue;
  readonly nudges: Queue;
  readonly bulk: Queue;
  readonly #queues = new Map<string, Queue>();
  /** The events that `route` has yet to see, by their text. */
  readonly #onTheirWay = new Map<string, SentEvent>();
  /** The table and queues as an operator reaches them: at once, and without fail. */
  readonly operator: Ports;
  readonly #world: World;
  #idle = { route: [], nudge: [], discover: [], report: [] };
  readonly #running = new Set<Process>();
  #started = 0;

  constructor(world: World) {
    playing = world;
    this.#world = world;
    this.cloudTrail = new CloudTrail(world);
    const { clock, telemetry } = new Process(world, 'operator');
    const reach = this.#reach(async (_, effect) => effect());
    const stack = this;
    this.operator = {
      ...reach,
      clock,
      telemetry,
      get config() {
        return stack.deployed.config;
      },
    };
    this.events = new Queue(world, (batch, done) => {
      for (const { body } of batch) {
        const event = this.#onTheirWay.get(body);
        if (this.#onTheirWay.delete(body)) event.arrivedAt = world.now;
      }
      this.#invoke('route', (context, deadline) => routeBatch(context, batch, deadline), done);
    });
    this.events.visibilityTimeout = visibilityOf('route') * SECOND;
    const toNudge = (batch, done) =>
      this.#invoke('nudge', (context, deadline) => nudgeBatch(context, batch, deadline), done);
    this.nudges = new Queue(world, toNudge, { holdsNudges: true });
    this.bulk = new Queue(world, toNudge, { holdsNudges: true });
    this.bulk.concurrency = QUEUE_CONCURRENCY.bulk;
    world.onIdle = () => this.#tickIfWorkWaits();
    this.#queues.set('events', this.events).set('nudges', this.nudges).set('bulk', this.bulk);
  }

  queues = (): Queue[] => [...this.#queues.values()];

  /** If the stack reads history, the event's call goes there too. */
  accept(event: SentEvent): void {
    if (this.deployed.config.timing.historyEvery > 0)
      event.body = JSON.stringify(this.cloudTrail.record(JSON.parse(event.body)));
    this.#onTheirWay.set(event.body, event);
    this.events.send(event.body);
  }

  /** Gives a cluster a worker, with its two queues. */
  startWorker(cluster: Cluster): void {
    const name = `r-${cluster.name}.fifo`;
    const toReport = (batch, done) => {
      const messages = batch.map((message) => ({ ...message, eventSourceARN: `arn:${name}` }));
      this.#invoke('report', (context, deadline) => reportBatch(context, messages, deadline), done);
    };
    cluster.worker = new Worker(this, cluster);
    this.#queues.set(`w-${cluster.name}`, cluster.worker.inbox);
    const reports = new Queue(this.#world, toReport, { fifo: true });
    reports.visibilityTimeout = visibilityOf('report') * SECOND;
    this.#queues.set(name, reports);
  }

  /** Replaces the settings, and with them every warm process. */
  deploy(deployed: typeof DEFAULTS): void {
    this.deployed = deployed;
    this.#idle = { route: [], nudge: [], discover: [], report: [] };
  }

  /** Invokes `discover`, and has the cluster's worker run a round. Without a cluster, this is the schedule's tick. */
  sync(request = {}): void {
    if (request.cluster && this.down.size > 0) this.#world.history.syncsWhileDown++;
    this.clusters.get(request.cluster)?.worker?.sync();
    const { random } = this.#world;
    const hurried = this.#world.suffers('listing') ? 3 * SECOND + random.between(20, 200) : undefined;
    this.#invoke('discover', (context, deadline) => discover(context, request, deadline), undefined, hurried);
  }

  /** The clusters that have anything in their backlog. */
  backlogged = (): string[] =>
    [...this.clusters.keys()].filter((name) => this.partitions.get(`backlog#${name}`)?.keys.length);

  /** Most scenarios run no schedule. They get its care of the backlog only when nothing else is left to happen. */
  #tickIfWorkWaits(): void {
    const world = this.#world;
    const clusters = this.backlogged();
    if (clusters.length === 0) return;
    world.history.stalls.push(world.now);
    for (const name of clusters) world.after(MINUTE, () => this.tend(name));
  }

  /** The part of the schedule's tick that cares for a cluster's backlog. */
  tend(cluster: string): void {
    this.#invoke('discover', (context, deadline) => tendBacklog(context, cluster, deadline));
  }

  /** Kills every running invocation of a function. */
  crash(name: FunctionName): void {
    for (const process of this.#running) if (process.name.startsWith(name)) process.die('by a scenario');
  }

  items = (): Item[] => [...this.partitions.values()].flatMap((partition) => [...partition.items.values()]);
  routes = () => this.items().filter(isRoute).map(routeOf);

  #invoke(name: FunctionName, work, done = (_) => {}, timeout = FUNCTION_TIMEOUTS[name] * SECOND) {
    if (this.down.has(name)) return void this.#world.after(SECOND, () => done(undefined));
    const { random } = this.#world;
    const idle = this.#idle[name];
    const warm = idle.length > 1 || (idle.length === 1 && random.chance(0.5)) ? random.draw(idle) : undefined;
    const { process, context } = warm && !warm.process.dead ? warm : this.#start(name);
    this.#running.add(process);
    process.invoke(
      timeout,
      (deadline) => work(context, deadline),
      (result) => {
        this.#running.delete(process);
        idle.push({ process, context });
        done(result);
      },
    );
  }

  #start(name: string) {
    const process = new Process(this.#world, `${name}#${++this.#started}`);
    const { clock, telemetry, call } = process;
    const { table, queues } = this.ports(call);
    const ports = { ...this.deployed, table, queues, clock, telemetry };
    const apiOf = ({ name }, signal) => this.clusters.get(name).api(call, signal);
    if (name === 'nudge') return { process, context: nudgeContext(ports, apiOf) };
    const context = {
      ...ports,
      apiOf,
      control: cacheControl(table, clock),
      ...(name === 'route' && {
        recordFeed: createFeedRecorder(ports, stackName(DEFAULT_STAGE)),
        journal: createJournal(ports),
        strays: createStrays(ports),
      }),
      ...(name === 'discover' && { history: this.cloudTrail.port(ports.config, call) }),
      requestSync: (request) => call('invokes discover', () => this.sync(request)),
    };
    return { process, context };
  }

  ports(call: Call): { table: Table; queues: Queues } {
    const { down } = this;
    const isRefused = (what: string) =>
      what.startsWith('sends')
        ? down.has('queues')
        : down.has('table') || (down.has('table writes') && !/^(gets|queries) /.test(what));
    const refuse = () => {
      throw new Error('injected fault');
    };
    return this.#reach((what, effect, options) =>
      down.size > 0 && isRefused(what) ? call(what, refuse) : call(what, effect, options),
    );
  }

  #reach(call: Call): { table: Table; queues: Queues } {
    const world = this.#world;
    const { history } = world;
    const watcher = {
      onDelete: (item: Item) => isRoute(item) && history.prunedRoutes.push({ at: world.now, ...routeOf(item) }),
      onPut: ({ waiting }: Item) => waiting && history.rowWritten(waiting, world.now),
      onQuery(pk: string, items: number) {
        if (pk.startsWith('backlog#')) history.ticketsRead += items;
      },
    };
    const send: Queues['send'] = (queue, messages) => {
      const put = (some: typeof messages) => {
        for (const { body, delay, group } of some) {
          world.trace?.(`${queue} gets ${body}`);
          // A recovered event is an event like any other.
          const isEvent = queue === 'events-dead' || (queue === 'events' && body.startsWith('{"v":1,"recovered":'));
          history.leaked ||= !isEvent && body.includes(PAYLOAD);
          if (this.#queues.has(queue)) this.#queues.get(queue).send(body, delay, group);
          else history.deadLetters.push({ body });
        }
      };
      const partly = () => put(messages.filter(() => world.random.chance(0.5)));
      return call(`sends ${messages.length} to ${queue}`, () => put(messages), { partly });
    };
    return { table: memoryTable(world, this.partitions, call, watcher), queues: { send } };
  }
}
