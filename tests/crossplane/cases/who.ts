/** What people get to see of one change by hand. */
import { readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect } from 'vitest';
import { CLUSTER } from '../../stock/support/world.ts';
import { runCli } from '../../support/cli.ts';
import { QUEUE } from '../support/kinds.ts';
import { QUIET, test } from '../support/scene.ts';

test('a drift from the console shows everywhere, with the name of the person', async ({ scene, onTestFinished }) => {
  scene.startProvider();
  const queue = await scene.create(QUEUE, 'orders');
  await queue.untilQuietFor(QUIET);
  const kubenudge = await scene.startKubenudge({ settings: { notifications: true } });
  await kubenudge.cli('clusters', 'add', CLUSTER, '--events');
  await queue.untilQuietFor(QUIET);

  const object = await queue.read();
  const { name, namespace, uid } = object.metadata;
  await QUEUE.drift(scene.cloud.console, QUEUE.id(object), object);
  await queue.until('to be corrected', queue.isAsAsked);
  await queue.until('to have its write heard', async () => (await kubenudge.cli('changes')).length > 1);
  await kubenudge.invoke('discover', {});

  const path = `/api/v1/namespaces/${namespace}/events?fieldSelector=involvedObject.uid=${uid},source=kubenudge`;
  const recorded = async () => (await scene.server.call('GET', path)).body.items;
  const announced = async () =>
    (await (await fetch(`${kubenudge.url}/bus`)).json()).filter((each) => each['detail-type'] === 'Outside Change');
  await queue.until('to be told of', async () => (await recorded()).length > 0 && (await announced()).length > 0);
  expect(await recorded()).toMatchObject([
    { reason: 'OutsideChange', message: 'dana (via console) changed its cloud resource: sqs:SetQueueAttributes' },
  ]);
  expect(await announced()).toMatchObject([
    { source: 'kubenudge', detail: { caller: { name: 'dana', via: 'console' }, targets: [{ namespace, name }] } },
  ]);

  await queue.until('to be known not to have been edited', async () => {
    await kubenudge.invoke('discover', {});
    return (await kubenudge.cli('changes')).some(({ correctedAt }) => correctedAt);
  });
  const { stdout } = await runCli(['changes', '--outside', '--endpoint', kubenudge.url]);
  expect(stdout.trimEnd().split('\n').slice(1)).toEqual([
    expect.stringMatching(new RegExp(`${name} +sqs:SetQueueAttributes +console +dana +corrected$`)),
  ]);

  const page = join(tmpdir(), `kubenudge-${uid}.html`);
  onTestFinished(() => rmSync(page, { force: true }));
  await kubenudge.cli('report', '--html', page);
  expect(readFileSync(page, 'utf8')).toMatch(/<(rect|path) [^>]*aria-label="dana: 1 change"/);
});
