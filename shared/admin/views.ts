/** What the admin function answers with. `--json` prints these, so a field can be added but never changed. */

import * as z from 'zod/mini';
import { HISTORY_STANDINGS } from '../feeds/history.ts';
import { VIAS } from '../model/caller.ts';
import { connection } from '../model/connection.ts';
import { FEED_STATES, feed } from '../model/feed.ts';
import { scopedKey } from '../model/key.ts';
import { GUARD_STATES } from '../model/lease.ts';
import { NUDGE_OUTCOMES, ROUTE_OUTCOMES } from '../model/outcomes.ts';
import { assumedInterval } from '../model/providers.ts';
import { PURPOSE_NAMES } from '../model/purposes.ts';
import { target } from '../model/target.ts';
import { pauseScope } from '../table/control.ts';

const time = z.iso.datetime();
const maybeText = z.optional(z.string());

export const timeView = (at: number): string => new Date(at).toISOString();
export const maybeTimeView = (at: number | undefined): string | undefined =>
  at === undefined ? undefined : timeView(at);

/** A target's owner only picks a budget, so answers and exported routes leave it out. */
export const targetView = z.omit(target, { owner: true });

export const routeView = z.extend(scopedKey, {
  target: targetView,
  origin: z.enum(['discovered', 'manual']),
  addedBy: maybeText,
  addedAt: z.optional(time),
  /** Adding or removing this manual route was interrupted, so it may not be in effect. */
  incomplete: z.optional(z.boolean()),
});

/** Where a cluster's polls stand, by the last review of each kind. */
const pollsView = z.object({
  /** Objects on a long poll, those whose withdrawal is under way included. */
  long: z.number(),
  granting: z.number(),
  withdrawing: z.number(),
  /** The rest, by why they have none. The commonest reason comes first. */
  short: z.array(z.object({ reason: z.string(), objects: z.number() })),
  /** `polls.after`. */
  afterSeconds: z.number(),
  /** While no object has or is getting a long poll, the earliest time at which one of them stops `settling`. */
  firstAt: z.optional(time),
  /** Against the providers' own intervals. */
  readsSavedPerDay: z.number(),
  /** Those of the intervals that could not be read. */
  assumedIntervals: z.array(assumedInterval),
});

/** A cluster's guard, as the renewals of its Lease have seen it. */
const guardView = z.object({
  state: z.enum(GUARD_STATES),
  checkedInAt: z.optional(time),
  renewedAt: z.optional(time),
  /** What was wrong at the last renewal. */
  error: maybeText,
  /** The objects and kinds whose long polls it is asked to take back, since nudges do not reach them. */
  unreached: z.optional(z.array(z.string())),
});

export const clusterView = z.object({
  name: z.string(),
  connection,
  controllerRoles: z.array(z.string()),
  shadow: z.boolean(),
  managePolls: z.optional(z.boolean()),
  events: z.optional(z.boolean()),
  /** Absent if the cluster is not managed and has no long poll left. */
  polls: z.optional(pollsView),
  /** Absent unless the cluster is to get long polls. */
  guard: z.optional(guardView),
  addedBy: z.string(),
  addedAt: time,
  objects: z.number(),
  discoveredRoutes: z.number(),
  manualRoutes: z.number(),
  parked: z.number(),
  /** Present if counting stopped early, so that more may be parked. */
  parkedIsPartial: z.optional(z.boolean()),
  syncedAt: z.optional(time),
  syncError: maybeText,
  failingKinds: z.array(z.object({ kind: z.string(), error: z.string() })),
});

export const pauseView = z.object({
  scope: pauseScope,
  reason: maybeText,
  addedBy: z.string(),
  addedAt: time,
  until: z.optional(time),
});

const queueView = z.object({ name: z.string(), ready: z.number(), inFlight: z.number(), delayed: z.number() });

const feedView = z.extend(feed, {
  state: z.enum(FEED_STATES),
  routes: z.number(),
  heardAt: z.optional(time),
  canaryAt: z.optional(time),
  /** The rules through which no canary has come lately. */
  quietRules: z.optional(z.readonly(z.array(z.string()))),
  /** Whether its last canary came from rules that may lack some of the hub's. */
  rulesDiffer: z.optional(z.boolean()),
  liveSince: z.optional(time),
  /** Absent if its history has not been tried, as when it has none or has no routes. */
  history: z.optional(
    z.object({
      state: z.enum(HISTORY_STANDINGS),
      routedUntil: z.optional(time),
      /** The last span that was never read. */
      skipped: z.optional(z.object({ from: time, until: time })),
      error: maybeText,
    }),
  ),
  /** How many gaps it has had in the last seven days. */
  gaps: z.number(),
  /** What to do about it, if anything is wrong. */
  fix: maybeText,
});

export const statusView = z.object({
  /** The version of kubenudge that the stack runs. */
  version: z.string(),
  clusters: z.array(clusterView),
  pauses: z.array(pauseView),
  queues: z.array(queueView),
  deadLetters: z.number(),
  heartbeats: z.array(z.object({ account: z.string(), region: z.string(), at: time })),
  feeds: z.array(feedView),
  /** Routes whose account or region is unknown, so that they count for no feed. */
  unplacedRoutes: z.number(),
  /** Where nudges wait for a budget, and when the last of them is due. The longest comes first. */
  backlogs: z.array(z.object({ cluster: z.string(), account: maybeText, service: z.string(), endsAt: time })),
  /** The last round, while kubenudge is standing in for long polls. */
  standingIn: z.optional(z.object({ at: time, reason: z.string(), queued: z.number() })),
  /** Those that have nudges left to queue. */
  sweeps: z.array(z.object({ id: z.string(), reason: z.string(), startedAt: time, queued: z.number() })),
});

export const syncView = z.object({
  cluster: z.string(),
  state: z.enum(['running', 'synced', 'failed']),
  kinds: z.number(),
  /** Kinds that have been listed in full since they were first seen, or since a rebuild began. */
  listedKinds: z.number(),
  objects: z.number(),
  routes: z.number(),
  error: maybeText,
  failingKinds: clusterView.shape.failingKinds,
});

/** What has become of one nudge, with its controller's answer where there is one. */
const nudgeView = z.object({
  purpose: z.enum(PURPOSE_NAMES),
  outcome: z.enum(NUDGE_OUTCOMES),
  reason: maybeText,
  due: time,
  at: z.optional(time),
  nextAt: z.optional(time),
});

const eventView = z.object({
  id: z.string(),
  action: z.string(),
  principal: maybeText,
  session: maybeText,
  changedAt: z.optional(time),
  arrivedAt: time,
  outcome: z.enum(ROUTE_OUTCOMES),
  nudge: z.optional(nudgeView),
});

const coverView = z.object({ covered: z.boolean(), reason: maybeText, about: maybeText });

const pollView = z.object({
  state: z.enum(['long', 'short', 'granting', 'withdrawing', 'set-by-user']),
  /** Its annotation, as discovery last saw it. */
  interval: maybeText,
  /** Why it gets no long poll, or why its interval stays as it is. */
  reason: maybeText,
  /** When the wait for `polls.after` ends. */
  from: z.optional(time),
  /** Its provider's flag, if that is long, and whether it is nudged every `polls.standInEvery` for want of cover. */
  longFlag: z.optional(z.object({ pollSeconds: z.number(), standsIn: z.boolean() })),
});

/** One change, as it reached one target. */
export const changeView = z.extend(z.omit(eventView, { nudge: true }), {
  target: targetView,
  sourceIdentity: maybeText,
  via: z.enum(VIAS),
  /** The caller's short name. */
  caller: z.string(),
  feed: z.string(),
  changedAt: time,
  /** Its event had not come, and it was found in history. */
  recovered: z.boolean(),
  /** When the target's controller wrote to the cloud because of it, if that is known. */
  correctedAt: z.optional(time),
});

/** What `report` says of its period and its clusters, besides their figures. */
export const reportPeriod = z.object({
  since: time,
  until: time,
  clusters: z.array(
    z.object({
      name: z.string(),
      addedAt: time,
      shadow: z.boolean(),
      hasControllerRole: z.boolean(),
      managePolls: z.boolean(),
      guard: z.enum(GUARD_STATES),
      unreached: guardView.shape.unreached,
      objects: z.number(),
      syncedAt: z.optional(time),
      /** For how many milliseconds of the period it kept syncing. */
      watched: z.number(),
      /** Kinds whose polls the savings leave out. */
      uncountedKinds: z.number(),
      assumedIntervals: z.array(assumedInterval),
    }),
  ),
});

/** A feed, with the parts of its gaps that lie in a report's period. */
export const reportedFeed = z.object({
  feed: z.string(),
  state: z.enum(FEED_STATES),
  routes: z.number(),
  /** What to do about it, if anything is wrong. */
  fix: maybeText,
  /** `none`: its cloud keeps no history. `off`: the settings turn it off. */
  history: z.enum([...HISTORY_STANDINGS, 'untried', 'off', 'none']),
  /** Its first signal. */
  heardSince: z.optional(z.number()),
  gaps: z.array(z.object({ from: z.number(), until: z.number() })),
});

const targetExplanation = z.object({
  target: targetView,
  routes: z.array(routeView),
  controller: maybeText,
  synced: z.optional(z.boolean()),
  /** Both are absent for an object that discovery does not list. */
  cover: z.optional(coverView),
  poll: z.optional(pollView),
  /** Whatever stands between an event and this target's controller. */
  notes: z.array(z.string()),
  events: z.array(eventView),
  /** Those that no event in `events` accounts for. */
  nudges: z.array(nudgeView),
});

export const explanation = z.object({
  keys: z.array(scopedKey),
  targets: z.array(targetExplanation),
  /** How many further targets were left out, if any. */
  moreTargets: z.optional(z.number()),
  /** With no target, why that may be: the likeliest first. */
  reasons: z.array(z.string()),
});

/** How far a nudge that an operator asked for is. */
export const requestedNudge = z.object({
  target: targetView,
  outcome: z.enum(NUDGE_OUTCOMES),
  reason: maybeText,
  synced: z.optional(z.boolean()),
  /** Waiting longer would tell nothing more. */
  final: z.boolean(),
});

export const check = z.object({
  stage: z.string(),
  cluster: maybeText,
  result: z.enum(['passed', 'warning', 'failed', 'skipped']),
  detail: z.string(),
  fix: maybeText,
});

export const deadLetter = z.object({
  id: z.string(),
  reason: z.string(),
  /** The target or event that it concerns. */
  subject: maybeText,
  replayable: z.boolean(),
  /** Of a message that was left on its queue, where it stays hidden until this is handed back. */
  receipt: maybeText,
});

export type RouteView = z.infer<typeof routeView>;
export type ClusterView = z.infer<typeof clusterView>;
export type GuardView = z.infer<typeof guardView>;
export type PollsView = z.infer<typeof pollsView>;
export type PollView = z.infer<typeof pollView>;
export type PauseView = z.infer<typeof pauseView>;
export type QueueView = z.infer<typeof queueView>;
export type FeedView = z.infer<typeof feedView>;
export type ReportedFeed = z.infer<typeof reportedFeed>;
export type StatusView = z.infer<typeof statusView>;
export type SyncView = z.infer<typeof syncView>;
export type NudgeView = z.infer<typeof nudgeView>;
export type EventView = z.infer<typeof eventView>;
export type ChangeView = z.infer<typeof changeView>;
export type TargetExplanation = z.infer<typeof targetExplanation>;
export type Explanation = z.infer<typeof explanation>;
export type RequestedNudge = z.infer<typeof requestedNudge>;
export type Check = z.infer<typeof check>;
export type DeadLetter = z.infer<typeof deadLetter>;
