/** The savings that `report` computes, against the reads that upjet really makes. */
import { setTimeout as sleep } from 'node:timers/promises';
import { sum } from 'es-toolkit';
import { expect } from 'vitest';
import { gather } from '../../../cli/commands/report/gather.ts';
import { savingsOf } from '../../../cli/commands/report/savings.ts';
import { DAY } from '../../../shared/clock.ts';
import { CLUSTER } from '../../stock/support/world.ts';
import { times } from '../../support/objects.ts';
import { QUEUE } from '../support/kinds.ts';
import { longPollOf } from '../support/kubenudge.ts';
import { QUIET, test } from '../support/scene.ts';

/** upjet waits this long after each read, so a poll has to be long beside the time that a read takes on a busy machine. */
const POLL = 8000;
const LONG_POLLS_FOR = 150_000;
const OBJECTS = 4;

test('the savings agree within a tenth with the reads that a control group made and the others did not', async ({
  scene,
  annotate,
}) => {
  scene.startProvider({ poll: `${POLL}ms` });
  // Objects that poll in step would all be counted, or all be missed, at either end of the measurement.
  const createInTurn = (name, index, options?) =>
    sleep((index * POLL) / OBJECTS).then(() => scene.create(QUEUE, `${name}${index}`, options));
  const createGroup = (name, options?) => Promise.all(times(OBJECTS, (index) => createInTurn(name, index, options)));
  const [managed, control] = await Promise.all([createGroup('managed'), createGroup('control', { ignored: true })]);
  const settings = { polls: { after: '1s', providerIntervals: { '*': `${POLL}ms` } } };
  const kubenudge = await scene.startKubenudge({ settings, discoverEvery: 2000 });
  await sleep(QUIET);

  const readsOf = async (group) => sum(await Promise.all(group.map(scene.readsOf)));
  async function measure() {
    const [facts, ofManaged, ofControl] = await Promise.all([
      gather(kubenudge.admin, DAY),
      readsOf(managed),
      readsOf(control),
    ]);
    return { ...savingsOf(facts).totals, reallySaved: ofControl - ofManaged };
  }
  const untilAll = (what, holds) => Promise.all(managed.map((queue) => queue.until(what, () => holds(queue))));

  const start = await measure();
  await kubenudge.managePolls();
  await untilAll('to have a long poll', longPollOf);
  const object = await managed[0].read();
  await QUEUE.drift(scene.cloud.console, QUEUE.id(object), object);
  await sleep(LONG_POLLS_FOR);
  await kubenudge.cli('clusters', 'add', CLUSTER, '--no-manage-polls');
  await untilAll('to lose its long poll', async (queue) => !(await longPollOf(queue)));
  // The withdrawals have put the polls in step again, so the end lies between two of them.
  await sleep(1.3 * POLL);
  const end = await measure();

  const [reported, real] = [end.saved - start.saved, end.reallySaved - start.reallySaved];
  await annotate(`reported ${reported} reads saved, and really ${real}; caused ${JSON.stringify(end.caused)}`);
  expect(end.caused).toMatchObject({ grants: OBJECTS, withdrawals: OBJECTS });
  expect(end.caused.nudges).toBeGreaterThan(0);
  expect(Math.abs(reported - real)).toBeLessThanOrEqual(real / 10);
});
