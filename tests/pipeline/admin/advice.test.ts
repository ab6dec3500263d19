import { expect, it } from 'vitest';
import { namedStack } from '../../../cli/admin/client.ts';
import { inlineCommand } from '../../../shared/admin/commands.ts';
import { PROJECT } from '../../support/google.ts';
import { KINDS } from '../../support/kinds.ts';
import { APPS, apps, queueArn, runHere, startAdmin } from './support.ts';

const SUBSCRIPTION = 'af1c2a9e-0b7d-4c35-9a41-52d8e7b3c0aa';

async function start() {
  const admin = await startAdmin();
  const cluster = await admin.context('prod');
  await cluster.install(KINDS.kustomization);
  await cluster.apply(apps);
  await admin.register('prod');
  return admin;
}

const paste = (command: string) => runHere(...command.split(' ').slice(1));

it.each([
  [{ stage: 'prod' }, '`kubenudge status`'],
  [{ stage: 'test', region: 'eu-west-1' }, '`kubenudge status --stage test --region eu-west-1`'],
  [{ stage: 'prod', profile: "kim's sandbox" }, "`kubenudge status --profile 'kim'\\''s sandbox'`"],
])('a command that is suggested for %j names the same stack', (destination, command) => {
  expect(inlineCommand(namedStack(destination), 'status')).toBe(command);
});

it('a suggested command works as it is pasted', async () => {
  const { cli, json } = await start();
  const { stdout: paused } = await cli('pause', '--cluster', 'prod');
  const [, resume] = /To lift the pause: (.*)/.exec(paused);
  expect((await cli('resume')).stderr).toContain(resume);
  expect(await paste(resume)).toMatchObject({ code: 0 });
  expect((await json('status')).pauses).toEqual([]);

  const { stdout: explained } = await cli('explain', `prod/${APPS}`);
  const [, add] = /`(kubenudge routes add [^`]+)`/.exec(explained);
  expect(await paste(add.replace('RESOURCE', queueArn('orders')))).toMatchObject({ code: 0 });
  expect(await json('routes', 'get', queueArn('orders'))).toHaveLength(1);
});

it('doctor, status and report give the fix of every cloud whose feed is not live', async () => {
  const { cli, url } = await start();
  const resources = [
    queueArn('orders', '444455556666'),
    `/subscriptions/${SUBSCRIPTION}/resourceGroups/shop`,
    `//pubsub.googleapis.com/projects/${PROJECT}/topics/orders`,
  ];
  for (const resource of resources) await cli('routes', 'add', resource, `prod/${APPS}`);
  await fetch(`${url}/feeds/123456789012/us-east-1`, { method: 'POST' });

  for (const command of [['doctor'], ['status'], ['report', '--check']]) {
    const shown = expect.poll(async () => (await cli(...command)).stdout, { timeout: 10_000 });
    await shown.toMatch(/For 444455556666\/us-east-1: run `kubenudge subscriptions template --stage local --region/);
    await shown.toContain(`For ${SUBSCRIPTION}/global: subscribe it`);
    await shown.toContain(`For ${PROJECT}/google: deploy with google.serviceAccount`);
  }
});
