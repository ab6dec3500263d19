import type { LogFields } from '../../../shared/runtime/telemetry.ts';
import type { Resource } from './cloud.ts';
import type { Managed, State } from './managed.ts';
import type { Queue } from './queue.ts';

export interface SentEvent {
  readonly id: string;
  body: string;
  readonly resources: ReadonlySet<Resource>;
  /** The cluster whose controller made the call. */
  readonly by?: string;
  readonly sentAt: number;
  /** When `route` first got it. */
  arrivedAt?: number;
}

/** What happened in the cloud, whether or not its event came. */
export interface Change {
  readonly resource: Resource;
  readonly at: number;
}

export interface Patch {
  readonly object: Managed;
  readonly startedAt: number;
  readonly annotation: string;
  /** Empty if the annotation was removed. */
  readonly token: string;
  /** The object as the patch found it. */
  readonly found: State;
}

interface LogLine {
  readonly at: number;
  readonly message: string;
  readonly fields: LogFields;
}

/** What the queues have held for one object, or for one drain. */
export interface Queued {
  messages: number;
  mostMessages: number;
}

/** What the world saw. The oracles judge by this alone. */
export class History {
  /** Every object there ever was. A recreated one is another. */
  readonly objects: Managed[] = [];
  /** By id. */
  readonly events = new Map<string, SentEvent>();
  readonly changes: Change[] = [];
  readonly patches: Patch[] = [];
  readonly logs: LogLine[] = [];
  /** Those of the logs that tell of a nudge, by target. */
  readonly nudgeLogs = new Map<unknown, LogLine[]>();
  readonly metrics = new Map<string, number>();
  /** With the queue that each would be replayed on. A nudge's may lack one. */
  readonly deadLetters: { queue?: Queue; body: string; group?: string }[] = [];
  readonly operatorPauses: { cluster: string; from: number; until: number }[] = [];
  /** When a region's events were dropped. One with no region is of the hub, and so of every feed. */
  readonly feedGaps: {
    cause: 'forwarding' | 'trail' | 'rule' | 'hub';
    region?: string;
    /** History can be read all through it, so only what has changed is owed a nudge. */
    hasHistory?: boolean;
    /** Other parts fail too, and the schedule ends once every change has been seen. So no sweep is owed. */
    isAmongFailures?: boolean;
    from: number;
    until: number;
  }[] = [];
  /** When calls could fail and processes die. */
  readonly faultySpans: { from: number; until: number }[] = [];
  readonly prunedRoutes: { at: number; key: string; target: string; manual: boolean }[] = [];
  /** By the object's name. */
  readonly queued = new Map<string, Queued>();
  /** When a withdrawal was put into the backlog, by the object's name. */
  readonly withdrawals = new Map<string, number[]>();
  /** The most wake-ups that one target has had waiting at once. */
  mostWakeUps = 0;
  /** How many syncs began while a part of the stack was down. */
  syncsWhileDown = 0;
  /** How many tickets of the backlog have been read. */
  ticketsRead = 0;
  /** When work was left with nothing but the minute's tick to carry it on. */
  readonly stalls: number[] = [];
  /** Work that no backlog may delay, when it was asked for, and how long it may take if that is not 10 s. */
  readonly prompt: { object: Managed; at: number; what: string; within?: number }[] = [];
  /** Whether anything that was logged, stored or queued held a payload or a spec. */
  leaked = false;
  slowestCall = 0;
  calls = 0;
  /** How often things happened, to show what a run covered. */
  readonly tally = new Map<string, number>();

  log(line: LogLine): void {
    this.logs.push(line);
    const { target } = line.fields;
    if (line.message === 'nudge')
      this.nudgeLogs
        .set(target, this.nudgeLogs.get(target) ?? [])
        .get(target)
        .push(line);
  }

  /** Notes a message for the `nudge` function or a worker, and returns the name of its object or its drain. */
  messageQueued(body: string): string | undefined {
    const name = /"(?:name|drain)":"([^"]+)"/.exec(body)?.[1];
    if (!name) return undefined;
    const queued = this.queued.get(name) ?? { messages: 0, mostMessages: 0 };
    this.queued.set(name, queued);
    queued.mostMessages = Math.max(queued.mostMessages, ++queued.messages);
    return name;
  }

  /** Notes what waits for one target. */
  rowWritten(waiting, now: number): void {
    const wakeUps = waiting
      .filter((each) => each.class !== 'urgent')
      .filter(({ purpose, due }) => ['change', 'catch-up', 'stand-in'].includes(purpose) && due <= now);
    this.mostWakeUps = Math.max(this.mostWakeUps, wakeUps.length);
    const { name } = waiting.find(({ purpose }) => purpose === 'withdrawal')?.target ?? {};
    if (name) this.withdrawals.set(name, [...(this.withdrawals.get(name) ?? []), now]);
  }

  messageLeft(name: string | undefined): void {
    if (name) this.queued.get(name).messages--;
  }
}

export const addTo = (counts: Map<string, number>, name: string, amount = 1): void =>
  void counts.set(name, (counts.get(name) ?? 0) + amount);
