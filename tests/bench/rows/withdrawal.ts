/** A feed dies while its records get their long polls. That takes hours, so it runs on the simulation's virtual clock. */
import { range } from 'es-toolkit';
import { MINUTE } from '../../../shared/clock.ts';
import { gap, run as runFeeds } from '../../simulation/scenarios/feeds.ts';
import { Stage } from '../../simulation/scenarios/stage.ts';
import { POLL_ANNOTATION } from '../../simulation/world/managed.ts';
import { deployment } from '../../simulation/world/stack.ts';
import { World } from '../../simulation/world/world.ts';
import { time, whole } from '../report/format.ts';

const ROUTE_53_FEED = 'us-east-1';

/** The feed has been live for an hour when the records appear, so their grants begin at once. Its silence is noticed within 18 minutes. */
const AT = { recordsAppear: 65 * MINUTE, feedDies: 80 * MINUTE, end: 102 * MINUTE };

export async function run({ size: { granted } }) {
  const { records, budget } = granted;
  const stage = new Stage(new World(1));
  const { world } = stage;
  const diesAt = world.now + AT.feedDies;
  world.mostSteps = Number.POSITIVE_INFINITY;
  stage.stack.deploy(deployment(budget && { budgets: { services: { route53: budget } } }));
  const cluster = stage.cluster('east', { worker: false });
  world.after(AT.recordsAppear, () => {
    for (const n of range(records))
      stage.object(cluster, 'record', { ready: { status: true, since: 0 } }, `record-${n}`);
    stage.managePolls(cluster, true);
  });
  gap(stage, 'forwarding', ROUTE_53_FEED, AT.feedDies, AT.end);
  runFeeds(stage, AT.end);
  await world.settle();

  const { logs, patches } = world.history;
  const noticedAt = logs.find(({ at, message }) => at > diesAt && message === 'feeds not live').at;
  const changes = patches.filter(({ annotation }) => annotation === POLL_ANNOTATION);
  const waiting = records - changes.filter(({ token, startedAt }) => token && startedAt < noticedAt).length;
  const first = patches.find(({ token, startedAt }) => token?.includes('stand-in') && startedAt > diesAt);
  if (!first || waiting === 0) throw new Error('no nudge of standing in had grants ahead of it');
  return { records, waiting, ms: first.startedAt - noticedAt };
}

export const findings = ({ records, ms }) => [
  {
    measure: `The start of standing in, during ${whole(records)} grants (**simulated**, on a virtual clock)`,
    ours: time(ms),
    target: 'under a minute',
    met: ms < MINUTE,
    counted: true,
  },
];

export const details = ({ records, waiting, ms }) =>
  `Of ${whole(records)} grants, ${whole(waiting)} were waiting when the feed's silence was noticed. ` +
  `The first nudge of standing in started ${time(ms)} later.`;
