import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { CloudFormation } from '@aws-sdk/client-cloudformation';
import { DynamoDB } from '@aws-sdk/client-dynamodb';
import { EventBridge, PutEventsCommand } from '@aws-sdk/client-eventbridge';
import { CreateSecretCommand, SecretsManagerClient } from '@aws-sdk/client-secrets-manager';
import { SQS } from '@aws-sdk/client-sqs';
import { unzipSync } from 'fflate';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { stringify } from 'yaml';
import { healthyMember } from '../../cli/local/signals.ts';
import { pascalCase } from '../../infra/cloudformation.ts';
import { sourceRules } from '../../infra/clouds/aws/subscriptions/rules.ts';
import { VERSION } from '../../shared/admin/protocol.ts';
import { DEAD_REPORTS, QUEUES } from '../../shared/queues/queues.ts';
import { AWS_EVENTS, callEvent } from '../fixtures/events/index.ts';
import { gridEvent, urlRequest } from '../support/azure.ts';
import { runCli } from '../support/cli.ts';
import { pushOf, topicUpdated, WITH_GOOGLE } from '../support/google.ts';
import { startMoto } from '../support/moto.ts';
import { matches } from '../unit/infra/event-pattern.ts';
import { deploymentOf, HUB } from '../unit/infra/settings.ts';
import { filledIn } from './support/packaged.ts';
import { node24, succeed } from './support/programs.ts';

const SECRET = 'a-secret-that-is-long-enough';
const SETTINGS = {
  workers: ['aks'],
  azure: { secretId: 'kubenudge/azure' },
  ...WITH_GOOGLE,
  exclude: { accounts: ['999988887777'] },
};

const signalsNow = () => healthyMember('prod', deploymentOf(SETTINGS).config)(HUB, Date.now());

/** What Lambda does with a function: import it, and call its handler with an event and a context. */
const INVOKE = `
  const { handler } = await import('./index.mjs');
  const result = await handler(JSON.parse(process.argv[1]), { awsRequestId: 'test', getRemainingTimeInMillis: () => 60_000 });
  console.log(JSON.stringify({ result }));`;

const cwd = mkdtempSync(join(tmpdir(), 'kubenudge-moto-'));
let moto;
let sqs;
let template;
let table;

const queueUrl = (name) => `${moto.aws.endpoint}/${HUB.account}/kubenudge-prod-${name}`;
const batchOf = (queue, ...bodies) => ({
  Records: bodies.map((body, index) => ({
    messageId: `m${index}`,
    body: JSON.stringify(body),
    eventSourceARN: `arn:aws:sqs:${HUB.region}:${HUB.account}:kubenudge-prod-${queue}`,
    attributes: { MessageGroupId: 'group' },
  })),
});

async function drain(name) {
  const QueueUrl = queueUrl(name);
  const { Messages = [] } = await sqs.receiveMessage({ QueueUrl, MaxNumberOfMessages: 10, VisibilityTimeout: 3600 });
  return Messages.length > 0 ? [...Messages.map(({ Body }) => JSON.parse(Body)), ...(await drain(name))] : [];
}

/** Unlike AWS, moto lets anyone send as a service. */
const putEvent = (event, EventBusName = 'default', region = HUB.region) =>
  new EventBridge({ ...moto.aws, region }).send(
    new PutEventsCommand({
      Entries: [
        {
          EventBusName,
          Source: event.source,
          DetailType: event['detail-type'],
          Resources: event.resources,
          Detail: JSON.stringify(event.detail),
        },
      ],
    }),
  );

/** Runs a function's zip on Lambda's Node, with nothing beside it, in the environment that the stack gave it. */
async function invoke(name, event) {
  const folder = join(cwd, 'unzipped', name);
  mkdirSync(folder, { recursive: true });
  for (const [file, bytes] of Object.entries(unzipSync(readFileSync(join(cwd, 'dist', 'stack', `${name}.zip`)))))
    writeFileSync(join(folder, file), bytes);
  const { Variables } = template.Resources[`${pascalCase(name)}LambdaFunction`].Properties.Environment;
  const env = { ...filledIn(Variables, table), ...moto.env };
  const output = await succeed(node24(), ['--input-type=module', '-e', INVOKE, JSON.stringify(event)], {
    cwd: folder,
    env,
  });
  const lines = output
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  return { result: lines.at(-1).result, metrics: Object.assign({}, ...lines.filter((line) => line._aws)) };
}

/** moto runs no schedule, and takes a rule with one to match every event. */
async function removeSchedules(region) {
  const events = new EventBridge({ ...moto.aws, region });
  const { Rules = [] } = await events.listRules({});
  for (const { Name } of Rules.filter((rule) => rule.ScheduleExpression)) {
    const { Targets = [] } = await events.listTargetsByRule({ Rule: Name });
    await events.removeTargets({ Rule: Name, Ids: Targets.map(({ Id }) => Id) });
  }
}

beforeAll(async () => {
  moto = await startMoto();
  sqs = new SQS({ ...moto.aws, useQueueUrlAsEndpoint: false });
  writeFileSync(join(cwd, 'kubenudge.yaml'), stringify(SETTINGS));
  const deployed = await runCli(['deploy'], { cwd, env: moto.env });
  expect(deployed).toMatchObject({ code: 0, stderr: expect.stringContaining('only once us-east-1 forwards them') });
  template = JSON.parse((await new CloudFormation(moto.aws).getTemplate({ StackName: 'kubenudge-prod' })).TemplateBody);
  [table] = (await new DynamoDB(moto.aws).listTables({})).TableNames;
  await removeSchedules(HUB.region);
  // moto hands a queue's messages to a function that it does not run. A queue made anew has no such trigger.
  await sqs.deleteQueue({ QueueUrl: queueUrl('events') });
  await sqs.createQueue({ QueueName: 'kubenudge-prod-events' });
});

afterAll(async () => {
  await moto?.stop();
  rmSync(cwd, { recursive: true, force: true });
});

describe('the rules of a stack deployed to moto', () => {
  const stopped = callEvent('ec2:StopInstances', { instancesSet: { items: [{ instanceId: 'i-0aa11bb22cc33dd44' }] } });

  it("pass into the queue exactly the events that the tests' own matcher says they do", async () => {
    const patterns = sourceRules('prod', deploymentOf().config).flatMap((rule) => rule.pattern ?? []);
    const events = AWS_EVENTS.map(({ event }, index) => ({ ...event, detail: { ...event.detail, index } }));
    const expected = events.filter((event) => patterns.some((pattern) => matches(pattern, event)));
    for (const event of events) await putEvent(event);
    expect((await drain('events')).map(({ detail }) => detail)).toEqual(expected.map(({ detail }) => detail));
    expect(expected.length).toBeGreaterThan(20);
    expect(expected.length).toBeLessThan(events.length - 5);
  });

  it('pass each canary once, and not that of a rule which leads nowhere', async () => {
    const events = new EventBridge(moto.aws);
    const canaries = signalsNow().slice(1);
    const tagsOf = (some) => some.map(({ detail }) => detail.requestParameters.tags);
    for (const { rule } of canaries) {
      // moto goes on matching a rule that is disabled.
      const Rule = `kubenudge-prod-${rule}`;
      const { Targets = [] } = await events.listTargetsByRule({ Rule });
      await events.removeTargets({ Rule, Ids: Targets.map(({ Id }) => Id) });
      for (const { event } of canaries) await putEvent(event);
      await events.putTargets({ Rule, Targets });
      const others = canaries.filter((each) => each.rule !== rule).map(({ event }) => event);
      expect(tagsOf(await drain('events'))).toEqual(tagsOf(others));
    }
  });

  it("pass a heartbeat from the hub's bus", async () => {
    await putEvent(AWS_EVENTS.find(({ type }) => type === 'heartbeat')?.event, 'kubenudge-prod');
    expect(await drain('events')).toMatchObject([{ 'detail-type': 'Scheduled Event' }]);
  });

  it("get a change from another region, once that has the members' template", async () => {
    const { stdout } = await runCli([
      'subscriptions',
      'template',
      '--region',
      HUB.region,
      '--account',
      HUB.account,
      '--json',
    ]);
    await putEvent(stopped, 'default', 'us-east-1');
    expect(await drain('events')).toEqual([]);
    await new CloudFormation({ ...moto.aws, region: 'us-east-1' }).createStack({
      StackName: 'member',
      TemplateBody: stdout,
      Capabilities: ['CAPABILITY_NAMED_IAM'],
    });
    await removeSchedules('us-east-1');
    await putEvent(stopped, 'default', 'us-east-1');
    expect(await drain('events')).toMatchObject([{ detail: { eventID: stopped.detail.eventID } }]);
  });
});

describe("each function's zip, against that stack", () => {
  it('route records a heartbeat and obeys the settings, and discover then reports its age', async () => {
    const [{ event: heartbeat }] = signalsNow();
    const routed = await invoke(
      'route',
      batchOf('events', heartbeat, { ...heartbeat, id: 'other', account: '999988887777' }),
    );
    expect(routed).toMatchObject({
      result: { batchItemFailures: [] },
      metrics: { 'event.heartbeat': 1, 'event.excluded': 1 },
    });
    const { Items } = await new DynamoDB(moto.aws).scan({ TableName: table });
    expect(Items).toMatchObject([{ pk: { S: 'heartbeats' } }]);

    const { metrics } = await invoke('discover', {});
    expect(metrics).toMatchObject({
      'heartbeat.age': expect.any(Number),
      'discovery.age': 0,
      service: 'kubenudge-prod',
    });
    expect(metrics._aws.CloudWatchMetrics).toMatchObject([{ Namespace: 'kubenudge', Dimensions: [['service']] }]);
  });

  it('nudge sets aside what is not a nudge', async () => {
    const { result } = await invoke('nudge', batchOf('nudges', { junk: true }));
    expect(result).toEqual({ batchItemFailures: [] });
    expect(await drain('nudges-dead')).toEqual([{ junk: true }]);
  });

  it.each(['admin', 'reader'])('%s finds every queue, and gives the version that the stack records', async (each) => {
    const { result } = await invoke(each, { version: VERSION, operation: 'status', input: {} });
    expect(result.output.version).toBe(template.Metadata.kubenudge.version);
    expect(result.output.queues.map(({ name }) => name)).toEqual(
      expect.arrayContaining([...QUEUES, 'w-aks', 'r-aks.fifo', DEAD_REPORTS]),
    );
  });

  it('report sets aside what is not a report', async () => {
    const { result } = await invoke('report', batchOf('r-aks.fifo', { junk: true }));
    expect(result).toEqual({ batchItemFailures: [] });
    expect(await drain('nudges-dead')).toMatchObject([{ start: '{"junk":true}' }]);
  });

  it('azure queues an event that comes with the secret', async () => {
    await new SecretsManagerClient(moto.aws).send(
      new CreateSecretCommand({ Name: SETTINGS.azure.secretId, SecretString: SECRET }),
    );
    const { result } = await invoke('azure', urlRequest([gridEvent('pay')], { 'x-kubenudge-secret': SECRET }));
    expect(result.statusCode).toBeLessThan(300);
    expect(await drain('events')).toMatchObject([{ id: 'write-pay' }]);
  });

  // The zip would ask Google for the keys of a well-formed token, so only the local stack is given those.
  it('google refuses a push that has no token', async () => {
    const { result } = await invoke('google', urlRequest(pushOf(topicUpdated('orders')), {}));
    expect([result.statusCode, await drain('events')]).toEqual([401, []]);
  });
});
