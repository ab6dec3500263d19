import { once } from 'node:events';
import { createServer, request as httpRequest, type IncomingMessage, type ServerResponse } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { omit } from 'es-toolkit';
import { EventHistory } from '../../../cli/local/event-history.ts';
import { answerHistoryCall } from '../../../cli/local/history-api.ts';
import { listen, shutDown } from '../../../cli/local/loopback.ts';
import { systemClock } from '../../../shared/clock.ts';
import { LOCAL } from '../../../shared/runtime/local.ts';
import { type CallEvent, eventOf, isManagementWrite, type Signature } from './cloudtrail.ts';
import { findOperation, type HttpRequest } from './operations.ts';

export interface Call extends Signature {
  /** The API's name for the call, or its method and path if no model has it. */
  operation: string;
  write: boolean;
  request: HttpRequest;
  status: number;
}

export interface Reply {
  status: number;
  body: string;
}

export interface ProxyOptions {
  /** moto's URL. */
  upstream: string;
  /** The role that each access key acts as. Any other key is an IAM user of the same name. */
  roles?: Record<string, string>;
  /** Gets each event that is not withheld. The caller's reply does not wait for it. */
  onEvent?: (event: CallEvent, call: Call) => unknown;
  /** Returns another body to send to moto, where it would misread the real one. The event keeps the real one. */
  rewrite?: (request: HttpRequest) => string | undefined;
  /** Returns what to change in moto's reply, where moto differs from AWS. The event follows the amended reply. */
  amend?: (call: Call, body: string) => Partial<Reply> | undefined;
}

function signatureOf(authorization = ''): Signature {
  const [, accessKey = '', region = '', service = ''] =
    /Credential=([^/]+)\/\d+\/([^/]+)\/([^/]+)/.exec(authorization) ?? [];
  return { accessKey, region, service };
}

/**
 * Starts a proxy on loopback that passes AWS calls to moto, and turns each successful write into the event that
 * CloudTrail would put on EventBridge. It knows AWS's service models and nothing of kubenudge. S3 must be called
 * path-style. moto has no `LookupEvents`, so the local stack's model answers that, and keeps withheld events too.
 */
export async function startRecordingProxy({ upstream, roles = {}, onEvent, rewrite, amend }: ProxyOptions) {
  const calls: Call[] = [];
  const events: CallEvent[] = [];
  const withheld: CallEvent[] = [];
  const filters = new Set<(event: CallEvent) => boolean>();
  const faults: unknown[] = [];

  const history = new EventHistory(systemClock);
  const historyApi = { history, account: LOCAL.account, withoutRole: new Set<string>() };

  async function publish(event: CallEvent, call: Call) {
    history.record(event);
    if ([...filters].some((fits) => fits(event))) {
      withheld.push(event);
      return;
    }
    events.push(event);
    await onEvent?.(event, call);
  }

  async function forward({ method, url, headers }: HttpRequest, body: Buffer | string) {
    const path = url.pathname + url.search;
    const sent = httpRequest(upstream, { method, path, headers: omit(headers, ['expect', 'content-length']) }).end(
      body,
    );
    const [answer]: IncomingMessage[] = await once(sent, 'response');
    return { status: answer.statusCode ?? 502, headers: answer.headers, bytes: await buffer(answer) };
  }

  async function relay(incoming: IncomingMessage, outgoing: ServerResponse) {
    const { method = 'GET', url = '/', headers } = incoming;
    const sent = await buffer(incoming);
    const looked = answerHistoryCall(historyApi, headers, sent.toString());
    if (looked) return void outgoing.writeHead(looked.status, looked.headers).end(looked.text);
    // A caller that takes this for an HTTP proxy sends a whole URL. Whatever its host, the call goes to moto.
    const request = {
      method,
      url: new URL(upstream + url.replace(/^http:\/\/[^/]+/, '')),
      headers,
      body: sent.toString(),
    };
    const answer = await forward(request, rewrite?.(request) ?? sent);

    const signature = signatureOf(headers.authorization);
    const invocation = findOperation(signature.service, request);
    const operation = invocation?.operation.name ?? `${method} ${request.url.pathname}`;
    const write = invocation !== undefined && isManagementWrite(signature.service, invocation);
    const call = { ...signature, operation, write, request, status: answer.status };
    const amended = amend?.(call, answer.bytes.toString());
    call.status = amended?.status ?? call.status;
    const body = amended?.body ?? answer.bytes;
    calls.push(call);

    if (call.status < 300 && !invocation && signature.service) faults.push(new Error(`no model has ${operation}`));
    if (call.status < 300 && write) {
      const event = eventOf(invocation, body.toString(), signature, roles[signature.accessKey]);
      publish(event, call).catch((error) => faults.push(error));
    }
    const stale = amended?.body === undefined ? [] : ['content-length', 'x-amz-crc32'];
    outgoing.writeHead(call.status, omit(answer.headers, ['connection', ...stale])).end(body);
  }

  const server = createServer((incoming, outgoing) =>
    relay(incoming, outgoing).catch((error) => {
      // A caller that is stopped in the middle of a call is no fault of the proxy.
      if (incoming.complete) faults.push(error);
      outgoing.destroy();
    }),
  );
  // With a limit, a caller on a busy machine may reuse a connection just as it closes.
  server.keepAliveTimeout = 0;

  return {
    endpoint: await listen(server),
    /** Every call so far, with reads and failures. */
    calls,
    events,
    withheld,
    history,
    /** Keeps back the events that fit, until the returned function is called. */
    withhold(fits: (event: CallEvent) => boolean = () => true): () => void {
      filters.add(fits);
      return () => filters.delete(fits);
    },
    /** Throws if a call could not be recorded or an event could not be handed on. */
    async stop() {
      await shutDown(server);
      if (faults.length > 0) throw new AggregateError(faults, `the recording proxy failed: ${faults[0]}`);
    },
  };
}

export type RecordingProxy = Awaited<ReturnType<typeof startRecordingProxy>>;
