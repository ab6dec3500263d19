import { createServer } from 'node:http';
import { SendMessageBatchCommand, SQSClient } from '@aws-sdk/client-sqs';
import { mockClient } from 'aws-sdk-client-mock';
import fc from 'fast-check';
import { SignJWT, UnsecuredJWT } from 'jose';
import { afterAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import { createIssuer } from '../../cli/local/issuer.ts';
import { listen, shutDown } from '../../cli/local/loopback.ts';
import { createHandler } from '../../functions/google/handler.ts';
import { HOUR, MINUTE, SECOND } from '../../shared/clock.ts';
import { configFrom } from '../../shared/config/load.ts';
import { LIMITS } from '../../shared/limits.ts';
import { createEventReader } from '../../shared/matching/read.ts';
import { gridEvent, urlRequest } from '../support/azure.ts';
import { CLAIMS, PRIVATE, PUSHER, pushOf, topicUpdated, WITH_GOOGLE } from '../support/google.ts';

const { config } = configFrom(WITH_GOOGLE);
const read = createEventReader(config);
const sqs = mockClient(SQSClient);
afterAll(() => sqs.restore());

const NOW = Date.UTC(2026, 2, 4);
const clock = { now: () => NOW };
const secondsAt = (offset) => (NOW + offset) / SECOND;
const issuer = createIssuer(clock, 'current');
const next = createIssuer(clock, 'next');
const PUSH = pushOf(topicUpdated('orders'));

/** The deployed handler, with its keys on loopback. */
async function setUp() {
  sqs.reset();
  sqs.on(SendMessageBatchCommand).resolves({});
  const keys = { status: 200, body: await issuer.keys(), reads: 0 };
  const server = createServer((_, response) => {
    keys.reads++;
    response.writeHead(keys.status).end(JSON.stringify(keys.body));
  });
  const url = await listen(server);
  onTestFinished(() => shutDown(server));
  const telemetry = { log: vi.fn(), count: vi.fn(), begin: vi.fn(), flush: vi.fn() };
  const environment = { KUBENUDGE_STACK: CLAIMS.aud, KUBENUDGE_QUEUE_PREFIX: 'http://127.0.0.1:9/000000000000/test-' };
  const handler = createHandler({ config, clock, telemetry, environment, aws: () => ({}), signingKeysAt: () => url });
  const invoke = async (request) =>
    (await handler(request, { awsRequestId: 'request', getRemainingTimeInMillis: () => 25_000 })).statusCode;
  const valid = await issuer.sign(CLAIMS);
  const post = (body, token = valid) => invoke(urlRequest(body, { authorization: `Bearer ${token}` }));
  const sent = (queue = '') =>
    sqs
      .commandCalls(SendMessageBatchCommand)
      .map(({ args }) => args[0].input)
      .filter(({ QueueUrl }) => QueueUrl.endsWith(queue))
      .flatMap(({ Entries }) => Entries.map(({ MessageBody }) => JSON.parse(MessageBody)));
  return { keys, telemetry, invoke, post, sent, valid };
}

describe('a token', () => {
  it.each([
    ['as Pub/Sub sends it', {}],
    ['whose issuer lacks the scheme', { iss: 'accounts.google.com' }],
    ['that ran out within the skew of clocks', { exp: secondsAt(-4 * MINUTE) }],
  ])('is accepted %s', async (_, claims) => {
    const { post, sent } = await setUp();
    expect(await post(PUSH, await issuer.sign({ ...CLAIMS, ...claims }))).toBe(202);
    expect(sent('events')).toHaveLength(1);
  });

  const withClaims = (claims) => () => issuer.sign({ ...CLAIMS, ...claims });
  const lasting = { ...CLAIMS, exp: secondsAt(HOUR) };
  it.each([
    ['another audience', withClaims({ aud: 'kubenudge-other' }), 'aud'],
    ['no audience', withClaims({ aud: undefined }), 'aud'],
    ['another issuer', withClaims({ iss: 'https://accounts.example.com' }), 'iss'],
    ['another e-mail', withClaims({ email: `x${PUSHER}` }), 'e-mail is not google.serviceAccount'],
    ['no e-mail', withClaims({ email: undefined }), 'e-mail is not google.serviceAccount'],
    ['an e-mail that is not verified', withClaims({ email_verified: false }), 'not verified'],
    ['no word on that', withClaims({ email_verified: undefined }), 'not verified'],
    ['an end that has passed', withClaims({ exp: secondsAt(-6 * MINUTE) }), 'EXPIRED'],
    ['no end', withClaims({ exp: undefined }), 'exp'],
    ['a key that is not published', () => next.sign(CLAIMS), 'NO_MATCHING_KEY'],
    ["another key under the published one's id", () => createIssuer(clock, 'current').sign(CLAIMS), 'SIGNATURE'],
    ['no signature', () => new UnsecuredJWT(lasting).encode(), 'ALG_NOT_ALLOWED'],
    [
      'a shared secret for a key',
      () => new SignJWT(lasting).setProtectedHeader({ alg: 'HS256', kid: 'current' }).sign(new Uint8Array(32)),
      'ALG_NOT_ALLOWED',
    ],
    ['no form', () => 'not.a.token', 'INVALID'],
  ])('with %s is refused, and nothing is queued or set aside', async (_, tokenOf, reason) => {
    const { post, sent, telemetry } = await setUp();
    const token = await tokenOf();
    expect([await post(PUSH, token), await post('junk', token)]).toEqual([401, 401]);
    expect(sent()).toEqual([]);
    const logged = { status: 401, reason: expect.stringContaining(reason) };
    expect(telemetry.log).toHaveBeenCalledWith('warn', 'request refused', logged);
  });

  it('is needed, and only with POST', async () => {
    const { invoke, sent, keys, valid } = await setUp();
    expect(await invoke(urlRequest(PUSH, {}))).toBe(401);
    expect(await invoke(urlRequest(PUSH, { authorization: `Basic ${valid}` }))).toBe(401);
    expect(await invoke(urlRequest(PUSH, { authorization: `Bearer ${valid}` }, 'PUT'))).toBe(405);
    expect([sent(), keys.reads]).toEqual([[], 0]);
  });
});

describe('the keys', () => {
  it('are read once for many pushes, and again for a new key after half a minute', async () => {
    const { post, keys } = await setUp();
    const rotated = await next.sign(CLAIMS);
    expect([await post(PUSH), await post(PUSH), await post(PUSH, rotated), keys.reads]).toEqual([202, 202, 401, 1]);
    keys.body = await next.keys();
    const later = vi.spyOn(Date, 'now').mockReturnValue(Date.now() + 31 * SECOND);
    onTestFinished(() => later.mockRestore());
    expect([await post(PUSH, rotated), keys.reads]).toEqual([202, 2]);
  });

  it.each([{ status: 500 }, { body: { keys: 'none' } }])(
    'being out of reach (%j) has the push come again',
    async (fault) => {
      const { post, keys, sent, telemetry } = await setUp();
      const sound = { ...keys };
      Object.assign(keys, fault);
      expect([await post(PUSH), sent()]).toEqual([503, []]);
      expect(telemetry.count).toHaveBeenCalledWith('message.failed');
      Object.assign(keys, sound);
      expect(await post(PUSH)).toBe(202);
    },
  );
});

describe('a signed push', () => {
  const entry = topicUpdated('orders');

  it.each([
    ['wrapped', pushOf(entry)],
    ['unwrapped', entry],
  ])('that is %s is queued with all that matching needs, and nothing private', async (_, body) => {
    const { post, sent } = await setUp();
    expect(await post(body)).toBe(202);
    expect(sent('events').map(read)).toEqual([{ ...read(entry), type: 'change' }]);
    for (const text of PRIVATE) expect(JSON.stringify(sent())).not.toContain(text);
  });

  it("cannot pass for another cloud's event or heartbeat", async () => {
    const { post, sent } = await setUp();
    const heartbeat = { source: 'aws.events', 'detail-type': 'Scheduled Event', account: '111122223333' };
    await post(pushOf({ ...heartbeat, ...gridEvent('a'), ...entry }));
    expect(sent('events').map(read)).toEqual([read(entry)]);
  });

  const id = { id: PUSH.message.messageId };
  const huge = { ...entry, insertId: 'x'.repeat(LIMITS.eventBytes) };
  it.each([
    ['a body that is no JSON', `password=${PRIVATE[0]}`, { reason: 'not-json' }],
    ['data that is no JSON', pushOf(`password=${PRIVATE[0]}`), { reason: 'not-json', ...id }],
    ['no data', { message: { messageId: id.id } }, { reason: 'not-json', ...id }],
    ['data that is no log entry', pushOf({ password: PRIVATE[0] }), { reason: 'not-a-log-entry', ...id }],
    ['an entry that no queue would take', pushOf(huge), { reason: 'too-large', ...id }],
    ['a body over the limit', ' '.repeat(LIMITS.requestBytes + 1), { reason: 'too-large' }],
  ])('with %s is set aside without its content, and acknowledged', async (_, body, junk) => {
    const { post, sent, telemetry } = await setUp();
    expect(await post(body)).toBe(202);
    expect(sent('events')).toEqual([]);
    expect(sent('events-dead')).toEqual([{ ...junk, bytes: expect.any(Number) }]);
    expect(telemetry.count.mock.calls).toEqual([['event.invalid']]);
    expect(JSON.stringify(telemetry.log.mock.calls)).not.toContain(PRIVATE[0]);
  });

  it.each([PUSH, 'junk'])('is not acknowledged if it cannot be stored (%#)', async (body) => {
    const { post } = await setUp();
    sqs.on(SendMessageBatchCommand).rejects(new Error('SQS is down'));
    expect(await post(body)).toBe(503);
  });

  it('is acknowledged and stored once, whatever it holds', async () => {
    const { post, sent } = await setUp();
    const bodies = fc.oneof(
      fc.jsonValue(),
      fc.jsonValue().map((protoPayload) => ({ ...entry, protoPayload })),
    );
    const samples = fc.sample(bodies, { seed: 1, numRuns: 100 });
    for (const data of samples) expect(await post(pushOf(data))).toBe(202);
    expect(sent()).toHaveLength(samples.length);
  });
});
