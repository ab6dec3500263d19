import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { calledBy, queueChanged, roleArnOf } from '../../../cli/local/sample.ts';
import { MINUTE, systemClock } from '../../../shared/clock.ts';
import { scratchFolder } from '../../support/cli.ts';
import { KINDS, objectOfKind } from '../../support/kinds.ts';
import { patched } from '../../support/pipeline.ts';
import { ACCOUNT, queueArn, startAdmin } from './support.ts';

const queueInNamespace = (namespace: string, name: string, resource = name) =>
  objectOfKind(KINDS.namespacedQueue, name, {
    metadata: { namespace },
    status: { atProvider: { arn: queueArn(resource) } },
  });

/** Two clusters whose providers have a long flag. Both watch the queue `shared`. */
async function start() {
  let ahead = 0;
  const admin = await startAdmin({
    clock: { ...systemClock, now: () => Date.now() + ahead },
    settings: { polls: { providerIntervals: { '*': '10h' } }, timing: { firstGap: '1ms' } },
  });
  const registration = { controllerRoles: [roleArnOf('provider')] };
  const inProd = [queueInNamespace('shop', 'orders'), queueInNamespace('bank', 'shared')];
  const prod = await admin.cluster('prod', inProd, registration);
  const test = await admin.cluster('test', [queueInNamespace('shop', 'copy', 'shared')], registration);
  async function pass(time) {
    for (let left = time; left > 0; left -= 15 * MINUTE) {
      ahead += 15 * MINUTE;
      await admin.send(...admin.signalsOf({ account: ACCOUNT, region: 'us-east-1' }, 15 * MINUTE));
      await admin.settle();
      await admin.invoke('discover', {});
      await admin.settle();
    }
  }
  async function change(name, by) {
    await admin.send(queueChanged(name, { ...calledBy(by), eventTime: new Date(Date.now() + ahead).toISOString() }));
    await admin.settle();
  }
  return { ...admin, prod, test, pass, change };
}

it('report subtracts every patch from the savings, and narrows all its figures to a cluster or a namespace', async () => {
  const { prod, test, pass, change, cli, json, settle, measured } = await start();
  await pass(30 * MINUTE);
  await change('orders', 'deployer');
  await change('shared', 'operator');
  await cli('sweep', '--cluster', 'prod');
  await pass(30 * MINUTE);
  await settle();

  const { savings, totals } = await json('report');
  const patches = patched(prod).length + patched(test).length;
  expect(savings.totals).toMatchObject({ before: 18, spared: 18, caused: { nudges: 3, catchUps: 2 } });
  expect([savings.totals.saved, totals.changes]).toEqual([18 - patches, 2]);
  expect(measured('polls.reads-saved')).not.toEqual([]);

  async function narrowed(...flags) {
    const report = await json('report', ...flags);
    const callers = report.callers.map(({ caller }) => caller).sort();
    return [callers, report.totals.changes, report.totals.nudges, report.savings.totals.before];
  }
  expect(await narrowed('--cluster', 'prod')).toEqual([['deployer', 'operator'], 2, 2, 12]);
  expect(await narrowed('--cluster', 'test')).toEqual([['operator'], 1, 1, 6]);
  expect(await narrowed('--namespace', 'shop')).toEqual([['deployer', 'operator'], 2, 2, 12]);
  expect(await narrowed('--cluster', 'prod', '-n', 'shop')).toEqual([['deployer'], 1, 1, 6]);
  expect(await narrowed('--namespace', 'other')).toEqual([[], 0, 0, 0]);
  expect((await cli('report')).stdout).toMatch(/In the 1.0 hours watched, long polls spared 18 of 18 reads/);
});

it('report --check exits with 1 and names each next step, and --html writes a page', async () => {
  const { pass, change, cli } = await start();
  await pass(15 * MINUTE);
  await change('orders', 'deployer');
  const checked = await cli('report', '--check');
  expect(checked.code).toBe(1);
  expect(checked.stdout).toMatch(
    /Days watched: failed\n.*\n {2}Next: .*Feeds proven: passed.*Guard present: comes later/s,
  );
  const asJson = await cli('report', '--check', '--json');
  expect([asJson.code, JSON.parse(asJson.stdout).readiness.ready]).toEqual([1, false]);

  const folder = scratchFolder();
  expect(await cli('report', '--html', `${folder}/page.html`)).toMatchObject({ code: 0, stdout: '' });
  expect(readFileSync(`${folder}/page.html`, 'utf8')).toContain('aria-label="deployer: 1 change"');
  expect(await cli('report', '--html', folder)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('cannot write'),
  });
});

it('status --cluster leaves out what concerns only other clusters, and both refuse an unknown one', async () => {
  const { cli, json } = await start();
  await cli('pause', '--cluster', 'prod');
  await cli('pause', '--account', ACCOUNT);
  expect(await json('status', '--cluster', 'test')).toMatchObject({
    clusters: [{ name: 'test' }],
    pauses: [{ scope: { account: ACCOUNT } }],
    feeds: [{ routes: 1 }],
  });
  for (const command of ['status', 'report'])
    expect(await cli(command, '--cluster', 'prd')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('prod, test'),
    });
});
