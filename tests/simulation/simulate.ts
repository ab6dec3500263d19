import { judge } from './oracles.ts';
import { backlog, contention, lateChecks, longOutage, outage } from './scenarios/backlogs.ts';
import {
  busyObject,
  failingPatches,
  lateCopy,
  lateReports,
  overtaking,
  repeats,
  retiredVersion,
  slowCluster,
  troubledHold,
} from './scenarios/bulk.ts';
import { catchUp, checks, delivery, discovery, install, lateLook, restore } from './scenarios/churn.ts';
import { briefReturn, deadStack, lostThenFailure, oneFailure, twoFailures } from './scenarios/failures.ts';
import { briefLoss, flapping, hubGap, silence, troubledReturn } from './scenarios/feeds.ts';
import { lostEvent, recoveredGap } from './scenarios/history.ts';
import { burst, feedback, flood, lostRoute, storm, urgent } from './scenarios/merging.ts';
import {
  changeInFlight,
  classes,
  composite,
  crashedHolder,
  lastMoment,
  lateWorker,
  sharedBudget,
  slowTrickle,
  slowWebhook,
  troubledBacklog,
} from './scenarios/order.ts';
import {
  abandonedFeed,
  changedMind,
  largeKind,
  lostCover,
  lostFeed,
  slowPolls,
  troubledWithdrawal,
} from './scenarios/polls.ts';
import { Stage } from './scenarios/stage.ts';
import { addTo } from './world/history.ts';
import { NeverEndsError, World } from './world/world.ts';

/** Each scenario, and its share of the seeds. The costly ones get few. */
const MIX = {
  storm: [storm, 750],
  flood: [flood, 60],
  delivery: [delivery, 600],
  discovery: [discovery, 390],
  'catch-up': [catchUp, 390],
  checks: [checks, 450],
  'late-look': [lateLook, 60],
  burst: [burst, 300],
  urgent: [urgent, 240],
  feedback: [feedback, 18],
  install: [install, 36],
  outage: [outage, 9],
  backlog: [backlog, 6],
  contention: [contention, 6],
  'late-checks': [lateChecks, 12],
  'long-outage': [longOutage, 1],
  'lost-route': [lostRoute, 270],
  'slow-cluster': [slowCluster, 12],
  repeats: [repeats, 3],
  overtaking: [overtaking, 6],
  'troubled-hold': [troubledHold, 9],
  'late-copy': [lateCopy, 6],
  'late-reports': [lateReports, 6],
  'failing-patches': [failingPatches, 15],
  'retired-version': [retiredVersion, 210],
  restore: [restore, 36],
  'busy-object': [busyObject, 300],
  silence: [silence, 1],
  'brief-loss': [briefLoss, 1],
  'troubled-return': [troubledReturn, 2],
  'hub-gap': [hubGap, 1],
  flapping: [flapping, 1],
  'lost-event': [lostEvent, 1],
  'recovered-gap': [recoveredGap, 1],
  'lost-feed': [lostFeed, 1],
  'abandoned-feed': [abandonedFeed, 1],
  'lost-cover': [lostCover, 4],
  'slow-polls': [slowPolls, 2],
  'troubled-withdrawal': [troubledWithdrawal, 4],
  classes: [classes, 120],
  composite: [composite, 90],
  'shared-budget': [sharedBudget, 45],
  'troubled-backlog': [troubledBacklog, 240],
  'slow-webhook': [slowWebhook, 1],
  'slow-trickle': [slowTrickle, 1],
  'change-in-flight': [changeInFlight, 360],
  'late-worker': [lateWorker, 90],
  'crashed-holder': [crashedHolder, 45],
  'last-moment': [lastMoment, 360],
  'changed-mind': [changedMind, 240],
  'large-kind': [largeKind, 1],
  'dead-stack': [deadStack, 200],
  'one-failure': [oneFailure, 42],
  'two-failures': [twoFailures, 21],
  'lost-then-failure': [lostThenFailure, 12],
  'brief-return': [briefReturn, 6],
} as const;

export type ScenarioName = keyof typeof MIX;

const BY_SHARE = Object.entries(MIX).flatMap(([name, [, share]]) => Array(share).fill(name));

/** A large prime step mixes the scenarios even in a short run. */
const scenarioOf = (seed: number): ScenarioName => BY_SHARE[(seed * 7919) % BY_SHARE.length];

export interface Run {
  readonly seed: number;
  readonly schedules: number;
  /** By default, the seed picks it. */
  readonly scenario?: ScenarioName;
}

/** Plays one schedule and judges it. The same seed and scenario always give the same schedule. */
export async function play(seed: number, scenario: ScenarioName = scenarioOf(seed), trace?: string[]) {
  const stage = new Stage(new World(seed, trace));
  const { history } = stage.world;
  try {
    await MIX[scenario][0](stage);
    await stage.redrive();
  } catch (error) {
    if (!(error instanceof NeverEndsError)) throw error;
    return { scenario, history, broken: [{ guarantee: 9, detail: error.message }] };
  }
  return { scenario, history, broken: judge(stage) };
}

/** Plays the schedules of consecutive seeds, up to the first that breaks a guarantee. */
export async function simulate({ seed: first, schedules, scenario: only }: Run, onPlayed = (_count: number) => {}) {
  const tally = new Map<string, number>();
  for (let seed = first; seed < first + schedules; seed++) {
    const { scenario, history, broken } = await play(seed, only);
    if (broken.length > 0) return { tally, failure: { seed, scenario, broken, report: await replay(seed, scenario) } };
    addTo(tally, `scenario.${scenario}`);
    addTo(tally, 'calls', history.calls);
    addTo(tally, 'events', history.events.size);
    addTo(tally, 'patches', history.patches.length);
    for (const [name, count] of [...history.tally, ...history.metrics]) addTo(tally, name, count);
    onPlayed(seed - first + 1);
  }
  return { tally };
}

/** All that happened in a schedule, then what it broke and how to see it again. */
export async function replay(seed: number, scenario?: ScenarioName): Promise<string> {
  const trace: string[] = [];
  const played = await play(seed, scenario, trace);
  return [
    ...trace,
    ...played.broken.map(({ guarantee, detail }) => `Guarantee ${guarantee} is broken: ${detail}`),
    `Replay: npm run simulate -- --seed ${seed} --scenario ${played.scenario} --trace`,
  ].join('\n');
}

export const SCENARIOS = Object.keys(MIX);
