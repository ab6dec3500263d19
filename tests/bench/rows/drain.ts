import { atLeast, cpuTable, figure, table, whole } from '../report/format.ts';
import { timed } from '../rig/measure.ts';
import { startStack } from '../rig/stack.ts';

/** Budgets and gaps are off, so no nudge waits. The checks that follow an instance's nudge go into the backlog, and come due after the run. */
const UNPACED = {
  budgets: { enabled: false },
  timing: { firstGap: '1ms', longestGap: '15m', firstCheck: '15m' },
};

export const fleets = ['small'];

export async function run({ programs, fleets: { small: cluster }, size: { backlogs, warmUps } }) {
  await using bare = await programs.startBare(cluster);
  await using stack = await startStack(programs, cluster, UNPACED);
  await stack.sync();

  async function drain(targets: number) {
    const members = cluster.members.slice(0, targets);
    const patch = members.map(({ path }) => path);
    const direct = { targets: patch.length, ...(await timed(() => bare.invoke({ patch }))) };

    // Each function is timed alone on its whole backlog, since on Lambda the two would not share a processor.
    const [startRoute, startNudge] = [stack.hold('route'), stack.hold('nudge')];
    await stack.send(members.map(({ change }) => change()));
    async function work(start: () => void, outcome: string) {
      const total = stack.count(outcome) + targets;
      return { targets, ...(await timed(() => Promise.all([start(), stack.reach(outcome, total)]))) };
    }
    const route = await work(startRoute, 'route.scheduled');
    return { targets, direct, route, nudge: await work(startNudge, 'nudge.sent') };
  }

  await drain(Math.min(10 * warmUps, backlogs[0]));
  const drains = [];
  for (const targets of backlogs) drains.push(await drain(targets));
  return { drains };
}

const rate = ({ targets, ms }) => (targets / ms) * 1000;
const bothRate = ({ targets, route, nudge }) => rate({ targets, ms: route.ms + nudge.ms });

export function findings({ drains }) {
  const [first, last] = [drains[0], drains.at(-1)];
  return [
    ...drains.map((each) => ({
      measure: `Drain rate, ${whole(each.targets)} events, routing included`,
      ours: `${figure(bothRate(each))}/s`,
      baseline: `${figure(rate(each.direct))}/s, bare GET and PATCH`,
      ...atLeast(0.5, bothRate(each) / rate(each.direct)),
    })),
    {
      measure: 'Drain rate as the backlog grows',
      ours: `${figure(rate(last.nudge))}/s at ${whole(last.targets)}`,
      baseline: `${figure(rate(first.nudge))}/s at ${whole(first.targets)}`,
      ...atLeast(0.8, rate(last.nudge) / rate(first.nudge)),
    },
  ];
}

export function details({ drains }) {
  const [first, last] = [drains[0], drains.at(-1)];
  const runs = {
    Bare: last.direct,
    [`\`route\`, ${whole(last.targets)}`]: last.route,
    [`\`nudge\`, ${whole(first.targets)}`]: first.nudge,
    [`\`nudge\`, ${whole(last.targets)}`]: last.nudge,
  };
  return [
    table(
      ['Targets', 'Bare, a second', '`route`', '`nudge`', 'One after the other'],
      drains.map((each) => [
        whole(each.targets),
        ...[rate(each.direct), rate(each.route), rate(each.nudge), bothRate(each)].map(figure),
      ]),
    ),
    'Milliseconds of CPU time for each target:',
    cpuTable(runs, ({ targets }) => targets),
  ].join('\n\n');
}
