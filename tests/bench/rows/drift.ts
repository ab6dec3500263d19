import { SECOND } from '../../../shared/clock.ts';
import { atLeast, figure, table, time, whole } from '../report/format.ts';
import { spread, timeCorrections } from '../rig/corrections.ts';
import { startManaged } from '../rig/managed.ts';
import { startStack } from '../rig/stack.ts';

export { buildProvider as compile } from '../../support/provider.ts';

const CHANGING_PER_HOUR = 0.01;

/** Nothing here can measure how long CloudTrail and EventBridge take to deliver an event. */
const ASSUMED_DELAYS = [5 * SECOND, 60 * SECOND];

export async function run({ programs, size: { resources, drifts } }) {
  await using managed = await startManaged(resources);
  await using _provider = await managed.startProvider({ poll: '12h' });
  const callsPerPoll = managed.cloud.calls.length / resources;
  await using stack = await startStack(programs, managed);
  await stack.sync();
  const timed = await timeCorrections(managed, spread(managed.ids, drifts), { stack });
  return { resources, drifts, nudged: { ...timed, callsPerPoll } };
}

/** Computed from the calls counted for a poll and for a correction. Without a nudge, the read that finds a drift is a poll, and is counted once. */
export function callsPerHour({ resources, drifts, nudged }, pollMinutes: number, isNudged = false) {
  const perChange = nudged.calls / drifts - (isNudged ? 0 : nudged.callsPerPoll);
  return resources * ((60 / pollMinutes) * nudged.callsPerPoll + CHANGING_PER_HOUR * perChange);
}

export const nudgedCallsPerHour = (result) => callsPerHour(result, 12 * 60, true);

export function findings({ resources, nudged }, { polling }) {
  if (polling?.resources !== resources) return [];
  const against = (rank: string) => `${time(polling[rank])}, polling at the limit`;
  return [
    ...['p50', 'p99'].map((rank) => ({
      measure: `Drift to correction, ${rank}, ${whole(resources)} resources`,
      ours: time(nudged[rank]),
      baseline: against(rank),
      ...atLeast(100, polling[rank] / nudged[rank], '× sooner'),
      isHeadline: true,
    })),
    ...ASSUMED_DELAYS.map((delay) => ({
      measure: `Drift to correction, p50, with an **assumed** delay of ${time(delay)}`,
      ours: time(nudged.p50 + delay),
      baseline: against('p50'),
      ratio: `${figure(polling.p50 / (nudged.p50 + delay))}× sooner`,
      isHeadline: delay === Math.max(...ASSUMED_DELAYS),
    })),
  ];
}

export const correctionsTable = (runs: object) =>
  table(
    ['', 'Drifts', 'p50', 'p99', 'Cloud calls meanwhile', 'Calls a second'],
    Object.entries(runs).map(([name, { drifts, p50, p99, calls, ms }]) => [
      ...[name, drifts, time(p50), time(p99)],
      ...[whole(calls), figure((calls / ms) * SECOND)],
    ]),
  );

export const details = ({ drifts, nudged }) =>
  correctionsTable({ 'kubenudge and a 12-hour poll': { drifts, ...nudged } });
