import { SecretsManager } from '@aws-sdk/client-secrets-manager';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { queueChanged, queueObject } from '../../cli/local/sample.ts';
import { startSampleCluster } from '../../cli/local/sample-cluster.ts';
import { parseToken } from '../../shared/model/token.ts';
import { runCli } from '../support/cli.ts';
import { CROSSPLANE_ANNOTATION } from '../support/objects.ts';
import { eventually } from '../support/pipeline.ts';
import { followReadme } from './support/first-poll.ts';
import { buildRuntime } from './support/lambda.ts';
import { folderWith } from './support/packaged.ts';
import { FUNCTIONS, startStack } from './support/stack.ts';

const PATIENCE = 120_000;

beforeAll(buildRuntime, 900_000);

test("under Lambda's runtime client, a cluster is discovered, an event wakes its object, and the CLI tells of it", async () => {
  const { moto, failures, send, linesOf, kubenudge } = await startStack();
  const woken = [];
  const cluster = await startSampleCluster([queueObject('orders'), queueObject('jobs')], ({ metadata }) =>
    woken.push([metadata.name, parseToken(metadata.annotations[CROSSPLANE_ANNOTATION]).cause]),
  );
  onTestFinished(cluster.close);
  const secret = { Name: 'kubenudge/prod', SecretString: JSON.stringify(cluster.credentials) };
  await new SecretsManager(moto.aws).createSecret(secret);

  await kubenudge('clusters', 'add', 'prod', '--secret', secret.Name);
  await kubenudge('routes', 'sync');
  const event = queueChanged('orders');
  await send(event);

  await eventually(() => expect([woken, failures]).toEqual([[['orders', event.detail.eventID]], []]), PATIENCE);
  expect(await kubenudge('nudge', 'jobs', '--wait')).toMatchObject([{ outcome: 'unconfirmable' }]);
  const { targets } = await kubenudge('explain', 'orders');
  expect(targets).toMatchObject([{ events: [{ id: event.detail.eventID, outcome: 'scheduled' }] }]);

  // The client rewrites what goes through `console`. CloudWatch finds logs and metrics only in lines that stay whole JSON.
  expect(linesOf('nudge')).toContainEqual(expect.objectContaining({ message: 'nudge', outcome: 'sent' }));
  expect(linesOf('nudge')).toContainEqual(expect.objectContaining({ _aws: expect.anything(), 'nudge.sent': 1 }));
  expect(FUNCTIONS.flatMap(linesOf).filter(({ level }) => level === 'ERROR')).toEqual([]);
  expect(failures).toEqual([]);
});

test('from a checkout, deploy, connect and status lead to a long poll, and remove takes it back', () =>
  followReadme({ cwd: folderWith(), cli: runCli, remove: (options) => runCli(['remove', '--yes'], options) }));
