/**
 * The README's way from nothing to a long poll, on moto and a real API server. The test does what they do not: it runs the
 * schedules and the guard's pod, and sends the signals that a healthy account would. It also sets `polls.after` to zero,
 * so as not to wait an hour.
 */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { CloudFormation } from '@aws-sdk/client-cloudformation';
import { CloudTrail } from '@aws-sdk/client-cloudtrail';
import { S3 } from '@aws-sdk/client-s3';
import { expect, onTestFinished } from 'vitest';
import { healthyMember } from '../../../cli/local/signals.ts';
import { configFrom } from '../../../shared/config/load.ts';
import { POLL_ANNOTATION, parseOwnPoll } from '../../../shared/controllers/poll-interval.ts';
import { startApiServer } from '../../support/api-server.ts';
import { scratchFolder } from '../../support/cli.ts';
import { guardIn } from '../../support/guard.ts';
import { KINDS, objectOfKind } from '../../support/kinds.ts';
import { conditions } from '../../support/objects.ts';
import { HUB } from '../../unit/infra/settings.ts';
import { startStack } from './stack.ts';

const ORDERS = objectOfKind(KINDS.queue, 'orders', {
  spec: { forProvider: { region: HUB.region } },
  status: {
    atProvider: { arn: `arn:aws:sqs:${HUB.region}:${HUB.account}:orders` },
    conditions: conditions({ Ready: 'True', Synced: 'True' }),
  },
});

async function startCluster() {
  const server = await startApiServer();
  onTestFinished(server.close);
  server.startTokenController();
  await server.install(KINDS.queue, { declares: ['status.lastHandledReconcileAt'] });
  await server.apply(ORDERS);
  return server;
}

/** The README asks for an account that has a trail. */
async function startTrail(aws) {
  const bucket = { Bucket: 'audit', CreateBucketConfiguration: { LocationConstraint: HUB.region } };
  await new S3({ ...aws, forcePathStyle: true }).createBucket(bucket);
  const cloudTrail = new CloudTrail(aws);
  await cloudTrail.createTrail({ Name: 'audit', S3BucketName: 'audit', IsMultiRegionTrail: true });
  await cloudTrail.putEventSelectors({
    TrailName: 'audit',
    EventSelectors: [{ ReadWriteType: 'All', IncludeManagementEvents: true }],
  });
  await cloudTrail.startLogging({ Name: 'audit' });
}

/** `cli` runs kubenudge in `cwd`, and `remove` runs a command that deletes the stack. */
export async function followReadme({ cwd, cli, remove }) {
  writeFileSync(join(cwd, 'kubenudge.yaml'), 'polls: { after: 0s }\n');
  const [stack, server] = await Promise.all([startStack({ cwd, cli }), startCluster()]);
  await startTrail(stack.moto.aws);
  const KUBECONFIG = join(scratchFolder({ config: server.kubeconfig('prod') }), 'config');
  const shell = { cwd, env: { ...stack.env, KUBECONFIG } };
  const longPoll = async () => parseOwnPoll((await server.find(ORDERS)).metadata.annotations?.[POLL_ANNOTATION]);
  async function tickUntil(isDone) {
    for (let ticks = 0; !(await isDone()); ticks++) {
      if (ticks === 60) throw new Error(`the stack stands still: ${(await cli(['status'], shell)).stdout}`);
      await stack.tick();
      await sleep(2000);
    }
  }

  const connected = await cli(['connect', 'prod', '--manage-polls', '--json'], shell);
  expect(connected.code, connected.stdout + connected.stderr).toBe(0);
  const { connection, checks } = JSON.parse(connected.stdout);
  expect(connection).toEqual({ type: 'secret', secretId: 'kubenudge/prod/prod' });
  const ofCluster = Object.fromEntries(
    checks.flatMap(({ cluster, stage, result }) => (cluster ? [[stage, result]] : [])),
  );
  expect(ofCluster).toMatchObject({
    rbac: 'passed',
    admission: 'passed',
    'poll-policy': 'passed',
    discovery: 'passed',
  });

  for (const { event } of healthyMember('prod', configFrom({}).config)(HUB, Date.now())) await stack.send(event);
  expect(await (await guardIn(server)).run()).toMatchObject({ code: 0, stale: false });
  await tickUntil(longPoll);
  await tickUntil(async () => (await stack.kubenudge('status')).clusters[0].polls.long === 1);

  let removed;
  const removing = remove(shell).then((result) => (removed = result));
  await tickUntil(() => removed);
  const { code, stderr } = await removing;
  expect(code, stderr).toBe(0);
  expect(await longPoll()).toBeUndefined();
  await expect(new CloudFormation(stack.moto.aws).describeStacks({ StackName: 'kubenudge-prod' })).rejects.toThrow(
    'does not exist',
  );
}
