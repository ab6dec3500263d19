/** The guarantees that every schedule must keep. They share no logic with the product, and restate its figures. */

import { HOUR, MINUTE, SECOND } from '../../shared/clock.ts';
import { EVENT_OUTCOMES, NUDGE_OUTCOMES, ROUTE_OUTCOMES } from '../../shared/model/outcomes.ts';
import { noChangeWaitsForALongPoll } from './no-change-waits.ts';
import type { Stage } from './scenarios/stage.ts';
import { PAYLOAD, type Resource, regionOf, serviceOf } from './world/cloud.ts';
import type { SentEvent } from './world/history.ts';
import { type Managed, POLL_ANNOTATION, resourcesOf, type State } from './world/managed.ts';
import { EPOCH, stamp } from './world/world.ts';

/** Yields what is wrong. */
type Oracle = (stage: Stage) => Iterable<string>;

/** Guarantee 4: a nudge may be picked up this long after its budgets were charged. */
const PERMIT = 5 * SECOND;
const SILENT_AFTER = 17 * MINUTE;
const WITHDRAW_AFTER = 6 * HOUR;
/** For the next tick, and for the budgets. */
const SWEEP_ALLOWANCE = 5 * MINUTE;
/** Two syncs, and their calls. */
const TWO_SYNCS = 2 * MINUTE + 15 * SECOND;
/** A lease that a crash leaves behind keeps syncs out for this long. */
const LEASE = 5.5 * MINUTE;
const ROUNDS = 10;
/** Guarantee 9: one for each caller, and this many at most. */
const MOST_WAKE_UPS = 4;
const PROMPT = 10 * SECOND;
const CONTROL_CACHE = 2 * SECOND;
const OUTCOMES = { event: EVENT_OUTCOMES, route: ROUTE_OUTCOMES, nudge: NUDGE_OUTCOMES };
const NOT_OVER = ['waiting', 'held', 'paced', 'retrying', 'parked'];

/** For how long, from `since` on, an object was in some state. */
function timeIn({ states, world }: Managed, isIn: (state: State) => unknown, since = 0): number {
  const spans = states.map(({ at, state }, index) =>
    isIn(state) ? (states[index + 1]?.at ?? world.now) - Math.max(at, since) : 0,
  );
  return spans.reduce((sum, span) => sum + Math.max(span, 0), 0);
}

const stateAt = ({ states }: Managed, time: number): State | undefined =>
  states.findLast(({ at }) => at <= time)?.state;

const nudgeLogs = ({ world }: Stage, target: string, since: number) =>
  (world.history.nudgeLogs.get(target) ?? []).filter(({ at }) => at >= since);

const routedByHand = ({ manualRoutes }: Stage, { id }: Managed): Resource[] =>
  manualRoutes.filter(({ target }) => target === id).map(({ resource }) => resource);

const everHeld = (stage: Stage, object: Managed): Resource[] => [
  ...object.states.flatMap(({ state }) => resourcesOf(state)),
  ...routedByHand(stage, object),
];

const names = (event: SentEvent, resources: Resource[]) => resources.some((each) => event.resources.has(each));
const causeOf = ({ world }: Stage, token: string) => world.history.events.get(token.split('/').at(-1));

/** Whether the work ended in a named outcome that was true. Dead letters have been replayed, so they excuse nothing. */
function isExcused(stage: Stage, object: Managed, since: number): boolean {
  const { slowestCall } = stage.world.history;
  const { holdFor, checkFor } = stage.stack.deployed.config.timing;
  const truths = {
    shadow: () => object.cluster.shadow,
    paused: () => timeIn(object, ({ paused }) => paused, since - 3 * slowestCall) > 0,
    expired: () =>
      timeIn(object, ({ creating }) => creating) > holdFor / 2 ||
      timeIn(object, ({ seen }) => seen?.busy) > checkFor / 2,
  };
  return nudgeLogs(stage, object.id, since).some(({ fields }) => truths[fields.outcome]?.());
}

const noChangeIsLost: Oracle = function* (stage) {
  const { objects } = stage.world.history;
  const events = [...stage.world.history.events.values()];
  for (const object of objects.filter(({ state }) => !state.deleted)) {
    // An event from before the object or its key counts too: that is what a catch-up is for.
    const concerns = (event: SentEvent) =>
      names(event, resourcesOf(object.state)) ||
      (names(event, routedByHand(stage, object)) && event.sentAt > object.states[0].at);
    const owed = events.filter((event) => event.by !== object.cluster.name && concerns(event));
    const lastNudge = Math.max(...object.patches.map(({ startedAt }) => startedAt));
    for (const { id, arrivedAt } of owed) {
      if (lastNudge >= arrivedAt || isExcused(stage, object, arrivedAt)) continue;
      yield `${id} arrived at ${stamp(arrivedAt)}, and no nudge of ${object.id} started after that`;
    }
    const leftUnsettled = object.type === 'instance' && object.state.seen?.busy && object.state.resource;
    if (leftUnsettled && owed.length > 0 && !isExcused(stage, object, owed[0].arrivedAt)) {
      yield `${object.id} was left showing an operation that has ended`;
    }
  }
};

/** ACK looks again by itself after a write, so only a Crossplane controller's own writes earn nudges. */
const ownWritesEarnFewNudges: Oracle = function* (stage) {
  for (const object of stage.world.history.objects) {
    const { name, knowsItsRole } = object.cluster;
    const causes = new Set(
      object.patches.map(({ token }) => causeOf(stage, token)).filter((cause) => cause?.by === name),
    );
    if (causes.size === 0) continue;
    const outside = [...stage.world.history.events.values()].filter(({ by }) => by !== name).length;
    const earned = object.type === 'cache' ? 0 : ROUNDS * (outside + 1);
    if (knowsItsRole && causes.size > earned) yield `${object.id} was woken by ${causes.size} of its own writes`;
  }
};

/**
 * Each window of a budget admits its nudges, and a nudge is picked up within its permit, by some clock, and then makes its
 * calls. So a span of time holds at most the nudges of the windows that it overlaps when widened by those.
 */
const budgetsAreKept: Oracle = function* (stage) {
  const { world, stack } = stage;
  const { budgets } = stack.deployed.config;
  const spent = new Map();
  for (const { object, startedAt, found } of world.history.patches) {
    const service = serviceOf(object.type);
    const builtIn = ['route53', 'iam'].includes(service) ? { nudges: 2, per: SECOND } : undefined;
    const spend = (name: string, budget) => {
      if (!spent.has(name)) spent.set(name, { ...budget, times: [] });
      spent.get(name).times.push(startedAt);
    };
    spend(`cluster ${object.cluster.name}`, budgets.cluster);
    spend(`service ${service}`, budgets.services[service] ?? builtIn ?? budgets.service);
    if (found.owner) spend(`owner ${found.owner}`, budgets.owner);
  }

  const { slowestCall } = world.history;
  const distance = Math.max(...[...stack.clusters.values()].map((cluster) => cluster.distance));
  const widening = PERMIT + world.skew + 4 * slowestCall + distance;
  for (const [name, { nudges, per, times }] of spent) {
    times.sort((a, b) => a - b);
    // The span that ends at a patch and is most over the budget's rate begins where the patches were furthest behind it.
    let from = 0;
    const lead = (index: number) => index - (times[index] * nudges) / per;
    for (const [to, at] of times.entries()) {
      if (lead(to) < lead(from)) from = to;
      if (to - from + 1 <= nudges * (Math.ceil((at - times[from] + widening) / per) + 1)) continue;
      yield `the budget of ${name} was exceeded from ${stamp(times[from])}`;
      break;
    }
  }
};

const onlyWhatMayBePatched: Oracle = function* (stage) {
  const { patches, operatorPauses, slowestCall } = stage.world.history;
  for (const { object, startedAt, annotation, token, found } of patches) {
    const cause = causeOf(stage, token);
    // The manual gives a pause two seconds to take hold, and a permit's five more through a worker.
    const takesHold = CONTROL_CACHE + 20 * slowestCall + (object.cluster.worker ? PERMIT + stage.world.skew : 0);
    const duringPause = ({ cluster, from, until }) =>
      cluster === object.cluster.name && startedAt > from + takesHold && startedAt < until;
    const wrong = [
      annotation !== object.annotation &&
        !(annotation === POLL_ANNOTATION && object.cluster.managed.length > 0) &&
        `with ${annotation}`,
      found.creating && 'in its create window',
      found.paused && 'while it was paused',
      object.cluster.shadow && 'in shadow mode',
      operatorPauses.some(duringPause) && "during an operator's pause",
      cause && !names(cause, everHeld(stage, object)) && `for ${cause.id}, which was meant for its namesake`,
    ].find(Boolean);
    if (wrong) yield `${object.id} was patched ${wrong} at ${stamp(startedAt)}`;
  }
};

const noLiveRouteIsPruned: Oracle = function* ({ world }) {
  for (const { at, key, target, manual } of world.history.prunedRoutes) {
    // Discovery may act on any state since the first sync: a watch that is repeated and cut short ends in an older one.
    const states = world.history.objects
      .filter(({ id }) => id === target)
      .flatMap(({ states }) => states.filter((each, index) => each.at <= at && states[index + 1]?.at !== EPOCH));
    const alwaysHeld = states.every(({ state }) => resourcesOf(state).some(({ id }) => key.includes(id)));
    if (manual || alwaysHeld) yield `the route from ${key} to ${target} was pruned at ${stamp(at)}`;
  }
};

const everythingHasAnOutcome: Oracle = function* (stage) {
  const { events, logs, metrics, leaked } = stage.world.history;
  const logged = new Map<string, number>();
  const concluded = new Set();
  for (const { at, message, fields } of logs) {
    const { outcome, event, target, error } = fields;
    if (error && !/injected fault|simulated|aborted|still writing the routes/.test(error)) yield `${message}: ${error}`;
    if (!(message in OUTCOMES)) continue;
    if (!OUTCOMES[message].includes(outcome)) yield `${message} ${event} has the unknown outcome ${outcome}`;
    logged.set(`${message}.${outcome}`, (logged.get(`${message}.${outcome}`) ?? 0) + 1);
    if (message === 'event') concluded.add(event);

    if (outcome !== 'scheduled' || stage.world.history.prunedRoutes.length > 0) continue;
    const ends = nudgeLogs(stage, target, at).some((log) => !NOT_OVER.includes(log.fields.outcome));
    if (!ends) yield `the nudge of ${target} for ${event} has no final outcome`;
  }
  for (const { id } of events.values()) if (!concluded.has(id)) yield `${id} has no outcome`;
  for (const [name, count] of logged) if (metrics.get(name) !== count) yield `logs and metrics disagree on ${name}`;
  if (leaked || JSON.stringify(stage.stack.items()).includes(PAYLOAD)) yield 'a payload or a spec was kept';
};

/**
 * A fault may leave a copy of a message, but copies must not beget copies. Each event may leave a call for the drain. So
 * may each sync and its renewal, while the stack is too broken to take those calls.
 */
const workIsBounded: Oracle = function* ({ world, stack }) {
  const { queued, events, objects, mostWakeUps, stalls, faultySpans } = world.history;
  for (const [name, { mostMessages }] of queued) {
    const most =
      20 + 4 * events.size + (stack.clusters.has(name) ? 2 * (objects.length + world.history.syncsWhileDown) : 0);
    if (mostMessages > most) yield `${mostMessages} messages were queued for ${name} at once`;
  }
  if (mostWakeUps > MOST_WAKE_UPS) yield `a target had ${mostWakeUps} wake-ups waiting`;
  const unexplained = stalls.find((at) => !faultySpans.some(({ from }) => from <= at));
  if (unexplained) yield `work was left to the tick at ${stamp(unexplained)}, although nothing had failed`;
};

const promptWorkOvertakes: Oracle = function* ({ world }) {
  for (const { object, at, what, within = PROMPT } of world.history.prompt) {
    const inTime = object.patches.some(({ startedAt }) => startedAt >= at && startedAt <= at + within);
    if (!inTime) yield `${what} for ${object.id} at ${stamp(at)} did not start within ${within / SECOND} s`;
  }
};

/** Any resource may have changed in a gap, so each has to be nudged after it. Only a running hub can sweep during one. */
const gapsAreMadeUpFor: Oracle = function* (stage) {
  const { world } = stage;
  for (const { cause, region, from, until, hasHistory } of world.history.feedGaps.filter(
    (gap) => !gap.isAmongFailures,
  )) {
    for (const object of world.history.objects.filter(({ type }) => regionOf(type) === (region ?? regionOf(type)))) {
      const times = object.patches.map(({ startedAt }) => startedAt);
      if (hasHistory) {
        for (const { resource, at } of world.history.changes.filter(({ at }) => from <= at && at < until))
          if (resource === object.state.resource && !times.some((time) => at <= time && time <= at + 35 * MINUTE))
            yield `${object.id} was not nudged within 35 minutes of its change at ${stamp(at)}, which history had`;
        continue;
      }
      // One whose long poll was withdrawn polls by itself, through the gap and after it.
      const withdrawn = object.patches.some(({ token, startedAt }) => !token && startedAt > from);
      const pollsByItself = withdrawn && !stateAt(object, until)?.poll;
      if (object.state.deleted || pollsByItself || isExcused(stage, object, until)) continue;
      if (!times.some((at) => at >= until))
        yield `${object.id} was not nudged after its feed returned at ${stamp(until)}`;
      if (cause === 'hub') continue;
      const during = [from + SILENT_AFTER, ...times.filter((at) => at > from + SILENT_AFTER && at < until), until];
      const late = during.find((at, index) => during[index + 1] - at > HOUR + SWEEP_ALLOWANCE);
      if (late) yield `${object.id} was not nudged for over an hour from ${stamp(late)}, while its feed was silent`;
    }
  }
};

/** Whether an object had no right to a long poll at some time, while nothing kept the stack from finding that out. */
function isPlainlyUnfit(object: Managed, time: number, longestGap = SILENT_AFTER): boolean {
  const { feedGaps, faultySpans } = object.world.history;
  const state = stateAt(object, time);
  if (!state || state.deleted || faultySpans.some(({ from, until }) => from <= time && time <= until + LEASE))
    return false;
  const inGap = feedGaps.some(
    ({ region, from, until }) => region === regionOf(object.type) && from + longestGap < time && time < until,
  );
  const managed = object.cluster.managed.findLast(({ at }) => at <= time)?.on;
  return inGap || !managed || !state.ready?.status || state.readsSecret === true;
}

/** Whether it also had a long poll then, which nothing forbade taking back. */
function isExposed(object: Managed, time: number): boolean {
  const { poll, paused, creating } = stateAt(object, time) ?? {};
  const pausedByOperator = object.world.history.operatorPauses.some(
    ({ cluster, from, until }) => cluster === object.cluster.name && from <= time && time <= until,
  );
  const mayBeTakenBack = poll?.by === 'kubenudge' && !paused && !creating && !pausedByOperator;
  return mayBeTakenBack && isPlainlyUnfit(object, time, WITHDRAW_AFTER);
}

/** Whether something held all through the two syncs before a time. It is sampled each second. */
function heldForTwoSyncs(holds: (object: Managed, time: number) => boolean, object: Managed, until: number): boolean {
  for (let time = until; time >= until - TWO_SYNCS; time -= SECOND) if (!holds(object, time)) return false;
  return true;
}

const longPollsNeedCover: Oracle = function* ({ world }) {
  const { objects } = world.history;
  for (const object of objects.filter(({ states }) => states.some(({ state }) => state.poll))) {
    const changes = object.patches.filter(({ annotation }) => annotation === POLL_ANNOTATION);
    for (const { token, startedAt } of changes) {
      const unfit = heldForTwoSyncs(isPlainlyUnfit, object, startedAt);
      if (token && unfit) yield `${object.id} got a long poll at ${stamp(startedAt)}, long after it had lost its cover`;
    }

    const withdrawals = world.history.withdrawals.get(object.target.name) ?? [];
    for (let time = object.states[0].at; time < world.now; time += 15 * SECOND) {
      const givenAt = changes.findLast(({ token, startedAt }) => token && startedAt <= time)?.startedAt ?? 0;
      if (withdrawals.some((at) => givenAt <= at && at <= time) || !heldForTwoSyncs(isExposed, object, time)) continue;
      yield `no withdrawal was queued for ${object.id} by ${stamp(time)}, two syncs after it lost its cover`;
      break;
    }
    if (heldForTwoSyncs(isExposed, object, world.now)) yield `${object.id} was left with a long poll and no cover`;
  }
};

/**
 * By guarantee. The counts and times of 2 and 6 hold only without faults, so scenarios state those themselves.
 * Work that never ends breaks guarantee 9 before any oracle is asked.
 */
const ORACLES: Record<number, Oracle> = {
  1: noChangeIsLost,
  3: ownWritesEarnFewNudges,
  4: budgetsAreKept,
  5: onlyWhatMayBePatched,
  7: noLiveRouteIsPruned,
  8: everythingHasAnOutcome,
  9: workIsBounded,
  10: promptWorkOvertakes,
  11: gapsAreMadeUpFor,
  12: noChangeWaitsForALongPoll,
  13: longPollsNeedCover,
};

export const judge = (stage: Stage) => [
  ...Object.entries(ORACLES).flatMap(([guarantee, oracle]) =>
    [...oracle(stage)].map((detail) => ({ guarantee: Number(guarantee), detail })),
  ),
  ...stage.broken,
];
