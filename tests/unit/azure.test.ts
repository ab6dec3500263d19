import { GetSecretValueCommand, SecretsManagerClient } from '@aws-sdk/client-secrets-manager';
import { SendMessageBatchCommand, SQSClient } from '@aws-sdk/client-sqs';
import { mockClient } from 'aws-sdk-client-mock';
import fc from 'fast-check';
import { afterAll, describe, expect, it, vi } from 'vitest';
import { createHandler } from '../../functions/azure/handler.ts';
import { MINUTE, SECOND } from '../../shared/clock.ts';
import { configFrom } from '../../shared/config/load.ts';
import { LIMITS } from '../../shared/limits.ts';
import { createEventReader } from '../../shared/matching/read.ts';
import { cloudEvent, gridEvent, urlRequest } from '../support/azure.ts';

const OLD = 'the-old-value-of-the-secret';
const NEW = 'the-new-value-of-the-secret';
const withSecret = (value = OLD) => ({ 'x-kubenudge-secret': value });

const { config } = configFrom({ azure: { secretId: 'kubenudge/test/azure' } });
const secrets = mockClient(SecretsManagerClient);
const sqs = mockClient(SQSClient);
afterAll(() => secrets.restore());
afterAll(() => sqs.restore());
const storeSecret = (SecretString) => secrets.on(GetSecretValueCommand).resolves({ SecretString });

function setUp() {
  secrets.reset();
  sqs.reset();
  storeSecret(OLD);
  sqs.on(SendMessageBatchCommand).resolves({});
  const clock = { time: 0, now: () => clock.time };
  const telemetry = { log: vi.fn(), count: vi.fn(), begin: vi.fn(), flush: vi.fn() };
  const environment = { KUBENUDGE_QUEUE_PREFIX: 'http://127.0.0.1:9/000000000000/test-' };
  const handler = createHandler({ config, clock, telemetry, environment, aws: () => ({}) });
  const invoke = (request) => handler(request, { awsRequestId: 'request', getRemainingTimeInMillis: () => 25_000 });
  const post = (body, headers = withSecret()) => invoke(urlRequest(body, headers));
  const statusWith = async (secret) => (await post([gridEvent('a')], withSecret(secret))).statusCode;
  const queued = () =>
    sqs
      .commandCalls(SendMessageBatchCommand)
      .flatMap(({ args }) => args[0].input.Entries.map((entry) => entry.MessageBody));
  return { clock, telemetry, invoke, post, statusWith, queued };
}

describe('handshakes', () => {
  const validation = [
    { id: 'v', eventType: 'Microsoft.EventGrid.SubscriptionValidationEvent', data: { validationCode: 'code-1' } },
  ];
  const validating = { 'aeg-event-type': 'SubscriptionValidation' };

  it.each([
    ['with the secret', withSecret()],
    ['without it', {}],
  ])('answers both, %s', async (_, headers) => {
    const { invoke, post, queued } = setUp();
    const grid = await post(validation, { ...validating, ...headers });
    expect([grid.statusCode, JSON.parse(grid.body)]).toEqual([200, { validationResponse: 'code-1' }]);
    const origin = { 'webhook-request-origin': 'eventgrid.azure.net', ...headers };
    expect(await invoke(urlRequest(undefined, origin, 'OPTIONS'))).toMatchObject({
      statusCode: 200,
      headers: { 'webhook-allowed-origin': '*', 'webhook-allowed-rate': '*' },
    });
    expect(queued()).toEqual([]);
  });

  it('fails a subscription that is created with the wrong secret', async () => {
    expect((await setUp().post(validation, { ...validating, ...withSecret(NEW) })).statusCode).toBe(401);
  });

  it('lets no event in under the name of a handshake', async () => {
    const { invoke, post, queued } = setUp();
    expect((await post([gridEvent('a')], validating)).statusCode).toBe(400);
    expect((await post([...validation, gridEvent('a')], validating)).statusCode).toBe(400);
    await invoke(urlRequest([gridEvent('a')], {}, 'OPTIONS'));
    expect(queued()).toEqual([]);
  });
});

describe('deliveries', () => {
  it('queues one message for each event of a batch', async () => {
    const { post, queued } = setUp();
    const events = Array.from({ length: 25 }, (_, index) => (index % 2 ? gridEvent : cloudEvent)(`n${index}`));
    expect((await post(events)).statusCode).toBe(202);
    expect(queued().map((body) => JSON.parse(body).id)).toEqual(events.map(({ id }) => id));
    expect(sqs.call(0).args[0].input.QueueUrl).toMatch(/test-events$/);
  });

  it('takes a lone CloudEvent, which Lambda passes on in base64', async () => {
    const { invoke, queued } = setUp();
    const body = Buffer.from(JSON.stringify(cloudEvent('größe'))).toString('base64');
    expect((await invoke({ ...urlRequest(body, withSecret()), isBase64Encoded: true })).statusCode).toBe(202);
    expect(JSON.parse(queued()[0]).id).toBe('write-größe');
  });

  it.each([gridEvent('a'), cloudEvent('a')])(
    'stores nothing personal, and what it stores reads the same',
    async (event) => {
      const { post, queued } = setUp();
      const read = createEventReader(config);
      await post([event]);
      expect(queued()[0]).not.toMatch(/example\.com|192\.0\.2\.7/);
      expect(read(JSON.parse(queued()[0]))).toEqual({ ...read(event), type: 'change' });
    },
  );

  it('cannot be used to inject an AWS event or a heartbeat', async () => {
    const { post, queued } = setUp();
    const aws = { id: 'x', source: 'aws.ec2', 'detail-type': 'Scheduled Event', account: '111122223333', detail: {} };
    const record = { eventSource: 'ec2.amazonaws.com', eventName: 'StopInstances', eventID: 'x' };
    expect((await post([aws, record, { ...cloudEvent('a'), ...aws }])).statusCode).toBe(400);
    await post([gridEvent('a'), { ...aws, ...record, ...gridEvent('a') }]);
    const [clean, disguised] = queued();
    expect(disguised).toBe(clean);
  });

  it('counts a bad event and queues the rest of its batch', async () => {
    const { post, queued, telemetry } = setUp();
    const oversized = { ...gridEvent('b'), subject: 'x'.repeat(LIMITS.eventBytes) };
    const reply = await post([null, gridEvent('a'), oversized]);
    expect([reply.statusCode, JSON.parse(reply.body)]).toEqual([202, { queued: 1, invalid: 2 }]);
    expect(queued()).toHaveLength(1);
    expect(telemetry.count.mock.calls).toEqual([['event.invalid'], ['event.invalid']]);
  });

  it.each([
    [401, urlRequest([gridEvent('a')], {})],
    [401, urlRequest([gridEvent('a')], withSecret(''))],
    [401, urlRequest([gridEvent('a')], withSecret(OLD.slice(0, -1)))],
    [405, urlRequest(undefined, withSecret(), 'GET')],
    [400, urlRequest('[{"id":', withSecret())],
    [400, urlRequest(`${'['.repeat(100_000)}${']'.repeat(100_000)}`, withSecret())],
    [413, urlRequest(' '.repeat(LIMITS.requestBytes + 1), withSecret())],
  ])('answers %i to what a retry cannot mend (%#)', async (status, request) => {
    const { invoke, queued } = setUp();
    expect((await invoke(request)).statusCode).toBe(status);
    expect(queued()).toEqual([]);
  });

  it('asks for a retry unless every event was queued', async () => {
    const { post } = setUp();
    sqs.on(SendMessageBatchCommand).resolves({ Failed: [{ Id: '1', Code: 'InternalError' }] });
    expect((await post([gridEvent('a'), gridEvent('b')])).statusCode).toBe(503);
  });

  it('takes no JSON value for a fault of its own', async () => {
    const { post } = setUp();
    const answered = async (body) => [202, 400].includes((await post(body)).statusCode);
    await fc.assert(fc.asyncProperty(fc.json(), answered), { seed: 1 });
  });
});

describe('the secret', () => {
  it('is read once for many requests, wrong ones included', async () => {
    const { statusWith } = setUp();
    expect([await statusWith(OLD), await statusWith(NEW), await statusWith(OLD)]).toEqual([202, 401, 202]);
    expect(secrets.calls()).toHaveLength(1);
  });

  it('can be rotated without a refused delivery, and the old value then stops working', async () => {
    const { clock, statusWith } = setUp();
    await statusWith(OLD);
    storeSecret(`${OLD}\r\n${NEW}\r\n`);
    clock.time += 10 * SECOND;
    expect([await statusWith(NEW), await statusWith(OLD)]).toEqual([202, 202]);
    storeSecret(NEW);
    clock.time += 5 * MINUTE;
    expect([await statusWith(OLD), await statusWith(NEW)]).toEqual([401, 202]);
  });

  it("costs no event while it cannot be read, and is read again in time for Event Grid's first retry", async () => {
    const { clock, statusWith } = setUp();
    secrets.on(GetSecretValueCommand).rejects(new Error('AccessDenied'));
    expect([await statusWith(OLD), await statusWith(NEW), secrets.calls().length]).toEqual([503, 503, 1]);
    storeSecret(OLD);
    clock.time += 10 * SECOND;
    expect(await statusWith(OLD)).toBe(202);
  });

  it.each(['', 'short', `{"a-long-name-of-a-key":"${OLD}"}`])('admits nobody if it holds %j', async (stored) => {
    const { statusWith, telemetry } = setUp();
    storeSecret(stored);
    expect(await statusWith(stored)).toBe(503);
    expect(JSON.stringify(telemetry.log.mock.calls)).toContain('must hold plain text');
  });

  it('is never logged', async () => {
    const { statusWith, telemetry } = setUp();
    expect([await statusWith(OLD), await statusWith(NEW)]).toEqual([202, 401]);
    expect(JSON.stringify(telemetry.log.mock.calls)).not.toContain('value-of-the-secret');
  });
});
