/** The table of one cluster's kinds, with what keeps the objects of each from being covered. */
import { kindId } from '../../../../shared/model/target.ts';
import { formatAssumed } from '../../../assumed-intervals.ts';
import { type Cell, formatInterval, formatTable, paint, paragraphs } from '../../../output.ts';
import type { Coverage, KindCoverage, ObstacleGroup } from '../assess.ts';
import { figure, meaningOfObstacle, NO_OBJECTS, nowAndAfter, ON_FEEDS, ON_READS, section } from './words.ts';

const HEADINGS = ['KIND', 'OBJECTS', 'ROUTABLE', 'COVERED', 'CONFIRMS', 'POLL', 'READS/H*', 'AFTER*', 'CAN POLL LESS'];

const COLORS = { yes: paint.green, conditional: paint.yellow, partly: paint.yellow, no: paint.red, unknown: paint.red };

export function formatCoverage({ kinds, totals, targetPollSeconds }: Coverage): string {
  if (kinds.length === 0) return NO_OBJECTS;
  const target = formatInterval(targetPollSeconds);
  return paragraphs(
    formatTable(HEADINGS, kinds.map(row)),
    ...kinds.map(remarks),
    formatAssumed(
      kinds.flatMap(({ provider, pollSeconds, pollDoubt: because }) =>
        because && pollSeconds ? { provider, pollSeconds, because } : [],
      ),
    ),
    [
      `${figure(totals.routable)} of ${figure(totals.objects)} objects are routable, and ${figure(totals.covered)} covered.`,
      `Reads per hour*: ${nowAndAfter(totals.computedCallsPerHour)} the steps of \`coverage --plan\`, which lets objects poll every ${target}.`,
      ON_FEEDS,
      ON_READS,
    ].join('\n'),
  );
}

function row(kind: KindCoverage): Cell[] {
  const { objects, routable, covered, confirms, pollSeconds, computedCallsPerHour: reads, canPollLess } = kind;
  return [
    kindId(kind),
    ...[objects, routable, covered].map((count) => figure(count)),
    confirms,
    pollSeconds === null ? undefined : formatInterval(pollSeconds),
    reads ? figure(reads.now) : undefined,
    reads ? figure(reads.after) : undefined,
    { text: canPollLess, color: COLORS[canPollLess] },
  ];
}

function remarks(kind: KindCoverage): string {
  const isUnroutable = ({ reason }: ObstacleGroup) => kind.unroutable.some((group) => group.reason === reason);
  const lines = [
    ...(kind.error ? [`could not be listed: ${kind.error}`] : []),
    ...kind.uncovered.map((group) => `not ${isUnroutable(group) ? 'routable' : 'covered'} ${describeGroup(group)}`),
    ...kind.needs.map((need) => `needs ${need}`),
    ...(kind.ownIntervals > 0 ? [`objects with an interval of their own: ${figure(kind.ownIntervals)}`] : []),
  ];
  return lines.length > 0 ? section(kindId(kind), lines) : '';
}

function describeGroup(group: ObstacleGroup): string {
  const { objects, reason, example } = group;
  const which = objects === 1 ? example : `${example} and ${figure(objects - 1)} more`;
  return [`(${reason})`, which, meaningOfObstacle(group)].filter(Boolean).join(': ');
}
