/**
 * The zips of a deployed stack, each under the runtime client that Lambda uses for Node.js and AWS's emulator of the
 * Runtime API. Their table, queues and secret are moto's.
 */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { CloudFormation } from '@aws-sdk/client-cloudformation';
import { DynamoDB } from '@aws-sdk/client-dynamodb';
import { SQS } from '@aws-sdk/client-sqs';
import { expect, onTestFinished } from 'vitest';
import { runEventSource } from '../../../cli/local/event-source.ts';
import { createGateway } from '../../../cli/local/gateway.ts';
import { listen, shutDown } from '../../../cli/local/loopback.ts';
import { pascalCase } from '../../../infra/cloudformation.ts';
import { runCli, scratchFolder } from '../../support/cli.ts';
import { startMoto } from '../../support/moto.ts';
import { HUB } from '../../unit/infra/settings.ts';
import { startFunction } from './lambda.ts';
import { filledIn, folderWith } from './packaged.ts';

const STACK = 'kubenudge-prod';
export const FUNCTIONS = ['route', 'nudge', 'discover', 'admin'];
const CONSUMERS = { events: 'route', nudges: 'nudge', bulk: 'nudge' };

/** On AWS, a function is deleted before its table and queues. Here it keeps running, and then fails for want of them. */
function unlessRemoved(error) {
  if (!/ResourceNotFoundException|QueueDoesNotExist/.test(String(error))) throw error;
}

/** Deploys to moto, which runs no function. So the test runs them, feeds them their queues, and serves the Invoke API. */
export async function startStack({ cwd = folderWith(), cli = runCli } = {}) {
  const moto = await startMoto();
  onTestFinished(moto.stop);
  expect(await cli(['deploy'], { cwd, env: moto.env })).toMatchObject({ code: 0 });
  const template = JSON.parse((await new CloudFormation(moto.aws).getTemplate({ StackName: STACK })).TemplateBody);
  const [table] = (await new DynamoDB(moto.aws).listTables({})).TableNames;

  const running = new Map();
  const detached = [];
  const invoke = (name, event) => running.get(name).invoke(event);
  const start = (name, event) => detached.push(invoke(name, event).catch(unlessRemoved));
  const gateway = createGateway({ functions: { has: (name) => running.has(name), invoke, start } });
  const env = { ...moto.env, AWS_ENDPOINT_URL_LAMBDA: await listen(gateway) };
  onTestFinished(() => shutDown(gateway));
  for (const name of FUNCTIONS) {
    const properties = filledIn(template.Resources[`${pascalCase(name)}LambdaFunction`].Properties, table);
    const zip = readFileSync(join(cwd, 'dist', 'stack', `${name}.zip`));
    running.set(properties.FunctionName, await startFunction(join(scratchFolder(), name), zip, properties, env));
  }

  const sqs = new SQS({ ...moto.aws, useQueueUrlAsEndpoint: false });
  const urlOf = (queue) => `${moto.aws.endpoint}/${HUB.account}/${STACK}-${queue}`;
  const failures = [];
  const stopping = new AbortController();
  const sources = [];
  for (const [queue, consumer] of Object.entries(CONSUMERS)) {
    // moto would hand the messages to the function that it does not run. A queue made anew has no such trigger.
    await sqs.deleteQueue({ QueueUrl: urlOf(queue) });
    await sqs.createQueue({ QueueName: `${STACK}-${queue}`, Attributes: { VisibilityTimeout: '300' } });
    const source = {
      client: sqs,
      queueUrl: urlOf(queue),
      queueArn: `arn:aws:sqs:${HUB.region}:${HUB.account}:${STACK}-${queue}`,
      concurrency: 1,
      invoke: (event) => invoke(`${STACK}-${consumer}`, event),
      onFailure: (error) => failures.push(error),
    };
    sources.push(runEventSource(source, stopping.signal).catch(unlessRemoved));
  }
  onTestFinished(async () => {
    stopping.abort();
    await Promise.all([...sources, ...detached]);
  });

  return {
    moto,
    env,
    failures,
    /** What the schedule does each minute. */
    tick: () => invoke(`${STACK}-discover`, {}).catch(unlessRemoved),
    send: (event) => sqs.sendMessage({ QueueUrl: urlOf('events'), MessageBody: JSON.stringify(event) }),
    linesOf: (name) => running.get(`${STACK}-${name}`).lines,
    async kubenudge(...args) {
      const { code, stdout, stderr } = await cli([...args, '--json'], { cwd, env });
      expect(code, stdout + stderr).toBe(0);
      return JSON.parse(stdout);
    },
  };
}
