/** What `kubenudge remove` and `serverless remove` do before they delete a stack. tests/deploy tries the whole of both. */
import { expect, it } from 'vitest';
import { removalOf } from '../../../cli/stack/removal.ts';
import { HOUR, MINUTE, systemClock } from '../../../shared/clock.ts';
import { POLL_ANNOTATION } from '../../../shared/controllers/poll-interval.ts';
import { updateProviderFacts } from '../../../shared/table/providers.ts';
import { KINDS, objectOfKind } from '../../support/kinds.ts';
import { conditions } from '../../support/objects.ts';
import { ACCOUNT, queueArn, runHere, startAdmin } from './support.ts';

const QUEUES = ['orders', 'jobs'].map((name) =>
  objectOfKind(KINDS.queue, name, {
    spec: { forProvider: { region: 'us-east-1' } },
    status: { atProvider: { arn: queueArn(name) }, conditions: conditions({ Ready: 'True', Synced: 'True' }) },
  }),
);

/** A stack that has given two long polls. While a removal sleeps, that time passes and the stack syncs once. */
async function start() {
  let ahead = 0;
  const now = () => Date.now() + ahead;
  const admin = await startAdmin({ clock: { ...systemClock, now }, settings: { polls: { after: '0s' } } });
  const prod = await admin.cluster('prod', QUEUES, { managePolls: true });
  await admin.guard(prod);
  await admin.send(...admin.signalsOf({ account: ACCOUNT, region: 'us-east-1' }));
  async function sleep(time) {
    ahead += time;
    await admin.settle({ delayed: true });
    await admin.sync('prod');
    await admin.settle({ delayed: true });
  }
  const withLongPolls = async () =>
    (await Promise.all(QUEUES.map(prod.find))).flatMap(({ metadata }) =>
      metadata.annotations?.[POLL_ANNOTATION] ? metadata.name : [],
    );
  for (let syncs = 0; syncs < 3; syncs++) await sleep(0);
  expect(await withLongPolls()).toEqual(['orders', 'jobs']);
  return { ...admin, prod, withLongPolls, plan: (call = admin.call) => removalOf(admin.table, call, { now, sleep }) };
}

it('takes every long poll back before the stack may go, and then needs no function that works', async () => {
  const { plan, withLongPolls, table } = await start();
  const provider = { name: 'provider-aws-ec2', package: 'provider-aws-ec2', poll: 12 * HOUR };
  await updateProviderFacts(table, 'prod', { providers: [provider], roles: [], conflicts: [] });
  const removal = await plan();
  expect(removal.clusters).toEqual([{ name: 'prod', managePolls: true, longPolls: 2 }]);
  expect(removal.warnings).toEqual([expect.stringContaining('provider-aws-ec2 (12h)')]);
  await removal.takePollsBack();
  expect(await withLongPolls()).toEqual([]);

  const broken = () => Promise.reject(new Error('admin is gone'));
  await (await plan(broken)).takePollsBack();
});

it('keeps the stack while a pause holds a long poll, or the stack cannot be told to take them back', async () => {
  const { plan, call, cli, withLongPolls } = await start();
  const broken = Object.assign(() => Promise.reject(new Error('admin is gone')), call);
  await expect((await plan(broken)).takePollsBack()).rejects.toThrow(
    /not removed: admin is gone.*`kubenudge remove --leave-polls/s,
  );

  await cli('pause', 'queue/jobs');
  await expect((await plan()).takePollsBack(MINUTE)).rejects.toThrow('long polls are left (1 in prod)');
  expect(await withLongPolls()).toEqual(['jobs']);
});

it('removes nothing without a terminal or --yes', async () => {
  expect(await runHere('remove')).toMatchObject({ code: 2, stderr: expect.stringContaining('give --yes') });
});
