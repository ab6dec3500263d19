import { DynamoDBClient, ScanCommand } from '@aws-sdk/client-dynamodb';
import { expect, it } from 'vitest';
import { apiCall, queueChanged, queueObject, roleArnOf } from '../../../cli/local/sample.ts';
import { runCli } from '../../support/cli.ts';
import { eventually, patched } from '../../support/pipeline.ts';
import { APPS, ackGroup, answerNudges, apps, queueArn, startAdmin } from './support.ts';

it("an operator's day, through the real CLI", { timeout: 300_000, tags: ['real-time'] }, async () => {
  const admin = await startAdmin({ settings: { timing: { retryFor: '1s' } } });
  const { context, send, settle, table, runtime, call, url } = admin;
  async function kubenudge(command: string, input?: string) {
    const { code, stdout, stderr } = await runCli([...command.split(' '), '--endpoint', url], { input });
    expect(code, `${command}\n${stderr}`).toBe(0);
    return stdout;
  }
  const [prod, standby] = [await context('prod'), await context('standby')];
  for (const object of [queueObject('orders'), queueObject('jobs'), ackGroup('sessions', 'modifying'), apps])
    await prod.apply(object);
  await standby.apply(queueObject('orders'));
  answerNudges(prod);

  // Register one cluster by hand and one from Git, sync, add a manual route, export.
  const fromGit = 'version: 1\nclusters: [{ name: standby, context: standby }]';
  await Promise.all([
    kubenudge(`clusters add prod --context prod --controller-role ${roleArnOf('crossplane')}`),
    kubenudge('clusters import -', fromGit),
  ]);
  expect(await kubenudge('routes sync')).toMatch(/prod +synced .*\nstandby +synced/);
  expect(await kubenudge(`routes add ${queueArn('config')} kustomization/apps -n flux-system`)).toContain(
    `prod/${APPS}`,
  );
  const [exported, registrations] = await Promise.all([kubenudge('routes export'), kubenudge('clusters export')]);
  const before = await call('routes.list', {});

  // Wipe every cluster and route, rebuild and import: all is as it was, and nothing has been nudged.
  await settle();
  const scan = new ScanCommand({ TableName: runtime.environment.KUBENUDGE_TABLE });
  const { Items } = await new DynamoDBClient(runtime.aws('dynamodb')).send(scan);
  const keys = Items.map(({ pk, sk }) => ({ pk: pk.S, sk: sk.S }));
  await table.deleteMany(keys.filter(({ pk }) => /^(control$|key#|kind#|manual#)/.test(pk)));
  expect((await call('routes.list', {})).routes).toEqual([]);
  expect(await kubenudge('clusters import -', registrations)).toContain('2 added');
  await kubenudge('routes sync --rebuild');
  expect(await kubenudge('routes import -', exported)).toContain('1 added');
  expect(await call('routes.list', {})).toEqual(before);
  await settle();
  expect([patched(prod), patched(standby)]).toEqual([[], []]);

  // Explain a merged nudge and a held one.
  await send(...Array.from({ length: 8 }, () => queueChanged('orders')));
  await settle({ delayed: true });
  expect(await kubenudge(`explain ${queueArn('orders')} --cluster prod`)).toMatch(
    /SetQueueAttributes +\S+operator \(session\) +merged +confirmed/,
  );
  await send(apiCall('elasticache', 'ModifyReplicationGroup', { replicationGroupId: 'sessions' }));
  await settle();
  expect(await kubenudge('explain replicationgroup/sessions')).toMatch(/scheduled +held +status.status is modifying/);

  // Pause, and resume.
  await kubenudge('pause --cluster prod --reason upgrade');
  await eventually(async () => {
    // A warm function may go on for a moment without seeing the pause.
    const { id, targets } = await call('nudge.start', { resource: 'queue/orders', cluster: 'prod' });
    await settle();
    expect((await call('nudge.progress', { id, targets })).nudges).toMatchObject([{ outcome: 'parked' }]);
  });
  await send(queueChanged('config'));
  await settle();
  expect(await kubenudge('status')).toMatch(/cluster prod .* upgrade/);
  expect(patched(prod)).not.toContain('apps');
  expect(await kubenudge('resume --cluster prod')).toContain('resumed cluster prod');
  await eventually(() => expect(patched(prod)).toContain('apps'));

  // Protect a hotfix to one resource in one cluster, for a time.
  expect(await kubenudge(`pause ${queueArn('orders')} --cluster standby --for 4h --reason hotfix`)).toContain(
    'in standby: kubectl annotate queue.sqs.aws.upbound.io/orders --overwrite crossplane.io/paused=true',
  );
  expect(await kubenudge('status')).toMatch(/standby\/Queue.sqs.aws.upbound.io\/orders .* in 4h .* hotfix/);
  await eventually(async () => {
    const { id, targets } = await call('nudge.start', { resource: 'queue/orders', cluster: 'standby' });
    await settle();
    expect((await call('nudge.progress', { id, targets })).nudges).toMatchObject([{ outcome: 'parked' }]);
  });
  const whilePaused = patched(standby).length;
  expect(await kubenudge('resume orders')).toContain('resumed orders: 1 nudge released');
  await eventually(() => expect(patched(standby).length).toBeGreaterThan(whilePaused));

  // An outage outlasts the retries, and redrive makes up for it.
  prod.server.intercept(({ path }) => (path.endsWith('/jobs') ? { status: 503 } : undefined));
  await send(queueChanged('jobs'));
  await eventually(async () => expect((await call('status', {})).deadLetters).toBeGreaterThan(0));
  prod.server.intercept();
  await eventually(async () => {
    expect((await call('explain', { resource: 'jobs' })).targets[0].events[0].nudge.outcome).toBe('dead-letter');
  });
  expect(patched(prod)).not.toContain('jobs');
  expect(await kubenudge('redrive')).toMatch(/nudges-dead +\d+ +replayed +unreachable: the API server failed/);
  await eventually(() => expect(patched(prod)).toContain('jobs'));
});
