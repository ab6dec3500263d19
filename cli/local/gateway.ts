import { createServer, type IncomingMessage, type Server } from 'node:http';
import { Readable } from 'node:stream';
import { cloudOfFeed } from '../../shared/clouds/index.ts';
import { WEBHOOKS } from '../../shared/config/clouds.ts';
import { InputError, messageOf } from '../../shared/errors.ts';
import { isRecord, parseJson } from '../../shared/json.ts';
import { LIMITS } from '../../shared/limits.ts';
import type { Feed } from '../../shared/model/feed.ts';
import { urlReply } from '../../shared/runtime/function-url.ts';
import { entriesIn } from '../input/events.ts';
import { parseShallowJson } from '../input/nesting.ts';
import { decode } from '../input/text.ts';
import type { LocalBus } from './bus.ts';
import { type FunctionHost, localFunctionName } from './functions.ts';
import { answerHistoryCall, type HistoryApi } from './history-api.ts';
import type { LocalIssuer } from './issuer.ts';

/** There is no IAM here, so a call whose path starts with /reader is treated as having only the reading right. */
const INVOKE_PATH = /^(\/reader)?\/2015-03-31\/functions\/([\w-]+)\/invocations$/;
const FEED_PATH = /^\/feeds\/([^/]*)\/([^/]*)\/?$/;

interface Answer {
  readonly status: number;
  /** It is sent as JSON, unless there is `text`. */
  readonly body?: unknown;
  readonly text?: string;
  readonly headers?: Record<string, string>;
}

const refuse = (status: number, message: string): Answer => ({ status, body: { message } });

const jsonIn = (body: Buffer | undefined): unknown => parseShallowJson(new TextDecoder().decode(body));

export interface Backend {
  readonly functions: FunctionHost;
  readonly cloudTrail: HistoryApi;
  readonly bus: LocalBus;
  readonly issuer: LocalIssuer;
  /** Puts these messages on the events queue. */
  accept(bodies: readonly string[]): Promise<void>;
  /** The events by which a healthy member shows that its feed works now. */
  signalsOf(feed: Feed): readonly object[];
}

/**
 * The local stack's HTTP server. It takes events and signals, serves the webhooks, and stands in for Lambda,
 * EventBridge, CloudTrail, STS and Google's token issuer.
 */
export function createGateway(backend: Backend): Server {
  return createServer({ keepAliveTimeout: 0 }, async (request, response) => {
    const { status, body, text, headers } = await answer(backend, request).catch((error) =>
      refuse(error instanceof InputError ? 400 : 500, messageOf(error)),
    );
    response.writeHead(status, { 'content-type': 'application/json', ...headers });
    response.end(body === undefined ? text : `${JSON.stringify(body)}\n`);
  });
}

async function answer(backend: Backend, request: IncomingMessage): Promise<Answer> {
  // Any web page can post to loopback, and this port leads to the kubeconfig's clusters.
  if (request.headers.origin !== undefined) return refuse(403, 'requests from web pages are not served');
  const { pathname } = new URL(request.url ?? '/', 'http://localhost');
  if (pathname === '/bus' && request.method === 'GET') return { status: 200, body: backend.bus.events };
  if (pathname === '/keys' && request.method === 'GET') return { status: 200, body: await backend.issuer.keys() };
  if (pathname === '/token' && request.method === 'POST') return sign(backend.issuer, await readBody(request));
  const webhook = WEBHOOKS.find((name) => pathname === `/${name}`);
  if (webhook) return post(backend.functions, localFunctionName(webhook), request);
  if (request.headers['x-amz-target'] === 'AWSEvents.PutEvents')
    return { status: 200, body: backend.bus.put(jsonIn(await readBody(request))) };
  if (pathname === '/' && request.method === 'POST') {
    const text = new TextDecoder().decode(await readBody(request));
    const answered = answerHistoryCall(backend.cloudTrail, request.headers, text);
    if (answered) return answered;
  }
  const [, onlyReads, functionName] = INVOKE_PATH.exec(pathname) ?? [];
  const [isFeed, account = '', region = ''] = FEED_PATH.exec(pathname) ?? [];
  if (pathname !== '/events' && pathname !== '/history' && !isFeed && functionName === undefined)
    return refuse(404, "send events to POST /events, and a feed's signals with POST /feeds/ACCOUNT/REGION");
  if (request.method !== 'POST') return { ...refuse(405, 'only POST is served'), headers: { allow: 'POST' } };

  const body = await readBody(request);
  if (body === undefined) return refuse(413, `the body is over ${LIMITS.requestBytes} bytes`);
  if (isFeed) return signal(backend, { account, region: region.toLowerCase() });
  if (functionName === undefined) return accept(backend, body, pathname === '/history');
  if (onlyReads && functionName !== localFunctionName('reader')) {
    const refusal = refuse(403, `a caller of /reader may not invoke ${functionName}`);
    return { ...refusal, headers: { 'x-amzn-errortype': 'AccessDeniedException' } };
  }
  const payload = jsonIn(body);
  if (payload === undefined)
    return refuse(400, `the body is not JSON in UTF-8, or is nested deeper than ${LIMITS.documentDepth} levels`);
  return invoke(backend.functions, functionName, payload, request.headers['x-amz-invocation-type'] === 'Event');
}

/** Undefined past the limit. The rest is read and dropped, so that the client is still there to hear why. */
async function readBody(request: AsyncIterable<Buffer>): Promise<Buffer | undefined> {
  const parts: Buffer[] = [];
  let bytes = 0;
  for await (const part of request) {
    bytes += part.length;
    if (bytes <= LIMITS.requestBytes) parts.push(part);
  }
  return bytes > LIMITS.requestBytes ? undefined : Buffer.concat(parts);
}

/**
 * Accepts events in any form that `match` reads. If one cannot be parsed or is too large, none is accepted. With
 * `isLost` they go only into history, as if EventBridge had dropped them.
 */
async function accept(backend: Backend, body: Buffer, isLost: boolean): Promise<Answer> {
  if (body.length === 0) return refuse(400, 'the body is empty; send one event or several');
  const allowance = { bytes: LIMITS.unzippedRequestBytes };
  async function* text(): AsyncGenerator<string> {
    for await (const chunk of decode(Readable.from([body]), 'the body')) {
      allowance.bytes -= chunk.length;
      if (allowance.bytes < 0) throw new InputError(`the body unzips to over ${LIMITS.unzippedRequestBytes} bytes`);
      yield chunk;
    }
  }
  const messages: string[] = [];
  let warning: string | undefined;
  const warn = (said: string) => {
    warning = said;
  };
  const tooDeep = refuse(400, `an event is nested deeper than ${LIMITS.eventDepth} levels`);
  const tooLarge = () =>
    refuse(413, `event ${messages.length + 1} is over ${LIMITS.eventBytes} bytes; none was queued`);
  try {
    for await (const entry of entriesIn(text(), 'the body', { warn, allowance })) {
      if ('fault' in entry) {
        if (entry.fault === 'not-json') return refuse(400, `line ${entry.line} is not JSON; no event was queued`);
        return entry.fault === 'too-deep' ? tooDeep : tooLarge();
      }
      const message = JSON.stringify(entry.value);
      if (Buffer.byteLength(message) > LIMITS.eventBytes) return tooLarge();
      messages.push(message);
    }
  } catch (error) {
    // JSON.stringify overflows the stack on a deeply nested entry.
    if (error instanceof RangeError) return tooDeep;
    throw error;
  }
  const recorded = messages.filter((message) => backend.cloudTrail.history.record(parseJson(message))).length;
  if (isLost) return { status: 202, body: { recorded, warning } };
  await backend.accept(messages);
  return { status: 202, body: { queued: messages.length, warning } };
}

async function signal(backend: Backend, feed: Feed): Promise<Answer> {
  const { account, feeds } = cloudOfFeed(feed);
  if (feed.account.length > LIMITS.identifierLength || !account.pattern.test(feed.account))
    return refuse(400, `the account must be ${account.expected}`);
  if (feeds.isRegion?.(feed.region) === false)
    return refuse(400, 'the region must be an AWS region, such as eu-west-1');
  const messages = backend.signalsOf(feed).map((event) => JSON.stringify(event));
  if (messages.length === 0) return refuse(400, 'with these settings, such a feed sends no signals');
  await backend.accept(messages);
  return { status: 202, body: { queued: messages.length } };
}

async function sign(issuer: LocalIssuer, body: Buffer | undefined): Promise<Answer> {
  const claims = jsonIn(body);
  if (!isRecord(claims)) return refuse(400, "the body must be the token's claims, as a JSON object");
  return { status: 200, body: { token: await issuer.sign(claims) } };
}

/** Passes a request on as a Lambda Function URL does. */
async function post(functions: FunctionHost, name: string, request: IncomingMessage): Promise<Answer> {
  if (!functions.has(name)) return refuse(404, `the local stack has no function ${name}`);
  const bytes = await readBody(request);
  if (bytes === undefined) return refuse(413, `the body is over ${LIMITS.requestBytes} bytes`);
  const { method, headers } = request;
  const event = {
    requestContext: { http: { method } },
    headers,
    body: bytes.toString('base64'),
    isBase64Encoded: true,
  };
  const reply = urlReply.parse(await functions.invoke(name, event));
  return { status: reply.statusCode, headers: reply.headers, body: parseJson(reply.body) };
}

async function invoke(functions: FunctionHost, name: string, event: unknown, detached: boolean): Promise<Answer> {
  if (!functions.has(name)) {
    return {
      ...refuse(404, `Function not found: ${name}`),
      headers: { 'x-amzn-errortype': 'ResourceNotFoundException' },
    };
  }
  if (detached) {
    functions.start(name, event);
    return { status: 202 };
  }
  try {
    return { status: 200, body: await functions.invoke(name, event) };
  } catch (error) {
    const body = { errorType: error instanceof Error ? error.name : 'Error', errorMessage: messageOf(error) };
    return { status: 200, body, headers: { 'x-amz-function-error': 'Unhandled' } };
  }
}
