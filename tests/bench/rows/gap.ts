/** A feed loses its events for 20 minutes, with history and without. That takes hours, so it runs on the simulation's virtual clock. */
import { HOUR, MINUTE } from '../../../shared/clock.ts';
import { formatOwnPoll, spreadInterval } from '../../../shared/controllers/poll-interval.ts';
import { gap, run as runFeeds } from '../../simulation/scenarios/feeds.ts';
import { lose } from '../../simulation/scenarios/history.ts';
import { Stage } from '../../simulation/scenarios/stage.ts';
import { deployment } from '../../simulation/world/stack.ts';
import { World } from '../../simulation/world/world.ts';
import { figure, time, whole } from '../report/format.ts';

const ROUTE_53_FEED = 'us-east-1';
const GAP = 20 * MINUTE;
const TARGET = { within: 20 * MINUTE, patchesForEachChange: 1.5 };

/** The feed is live when the records get their long polls. The end leaves time for any sweep after the gap to start. */
const AT = { longPolls: 10 * MINUTE, gap: 40 * MINUTE, end: 100 * MINUTE };

async function play({ records, lost }, historyEvery: string) {
  const stage = new Stage(new World(1));
  const { world, random } = stage;
  world.mostSteps = Number.POSITIVE_INFINITY;
  stage.stack.deploy(deployment({ timing: { historyEvery } }));
  const cluster = stage.cluster('east', { worker: false });
  const objects = stage.objects(records, cluster, 'record', { ready: { status: true, since: 0 } });
  world.after(AT.longPolls, () => {
    for (const object of objects)
      object.update({ poll: { value: formatOwnPoll(spreadInterval(12 * HOUR, object.target)), by: 'kubenudge' } });
    stage.managePolls(cluster, true);
  });
  const untouched = [...objects];
  const losses = Array.from({ length: lost }, () => {
    const [object, after] = [random.draw(untouched), AT.gap + random.between(0, GAP - 1)];
    world.after(after, () => lose(stage, object.state.resource));
    return { object, at: world.now + after };
  });
  gap(stage, 'forwarding', ROUTE_53_FEED, AT.gap, GAP);
  const stop = runFeeds(stage, 12 * HOUR);
  const stopOnceDrained = () => (stage.stack.backlogged().length > 0 ? world.after(MINUTE, stopOnceDrained) : stop());
  world.after(AT.end, stopOnceDrained);
  await world.settle();

  if (objects.some(({ state }) => !state.poll)) throw new Error('a record lost its long poll');
  const waits = losses.map(({ object, at }) => object.patches.find(({ startedAt }) => startedAt >= at).startedAt - at);
  return { patches: world.history.patches.length, longestWait: Math.max(...waits) };
}

export const run = async ({ size }) => ({
  ...size.gap,
  withHistory: await play(size.gap, '15m'),
  without: await play(size.gap, '0s'),
});

export const findings = ({ records, lost, withHistory, without }) => [
  {
    measure: `The longest wait of ${whole(lost)} changes that a gap of 20 minutes lost, among ${whole(records)} records (**simulated**)`,
    ours: time(withHistory.longestWait),
    baseline: `${time(without.longestWait)}, with no history`,
    target: 'within 20 minutes',
    met: withHistory.longestWait <= TARGET.within,
    counted: true,
  },
  {
    measure: 'The patches that made up for that gap (**simulated**)',
    ours: whole(withHistory.patches),
    baseline: `${whole(without.patches)}, with no history`,
    ratio: `${figure(without.patches / withHistory.patches)}× fewer`,
    target: `at most ${whole(lost * TARGET.patchesForEachChange)}`,
    met: withHistory.patches <= lost * TARGET.patchesForEachChange,
    counted: true,
  },
];

export const details = ({ lost, withHistory, without }) =>
  `With history, ${whole(lost)} lost changes cost ${whole(withHistory.patches)} patches and waited ${time(withHistory.longestWait)} at most. ` +
  `Without it they cost ${whole(without.patches)} and waited ${time(without.longestWait)}.`;
