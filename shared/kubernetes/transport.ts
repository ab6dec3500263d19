// The one place that opens connections to an API server. It is built on node:https because @kubernetes/client-node 1.x
// opens an agent for every request, follows redirects and has no aggregated discovery.
import { setMaxListeners } from 'node:events';
import type { IncomingMessage, OutgoingHttpHeaders } from 'node:http';
import { Agent, request as httpsRequest } from 'node:https';
import { type Clock, MINUTE, SECOND } from '../clock.ts';
import { collect } from '../collections.ts';
import { parseJson, textAt } from '../json.ts';
import { LIMITS } from '../limits.ts';
import type { ClusterAccess, Credentials } from '../model/connection.ts';
import { AnswerTooLargeError, ClusterError, isFault } from './errors.ts';
import { connectionError, parseRetryAfter, type RequestFacts, refusalError } from './faults.ts';

/** How kubenudge appears in audit logs and in an object's managedFields. */
export const CLIENT_NAME = 'kubenudge';

export interface ClusterRequest extends RequestFacts {
  /** GET unless given. The body of a PATCH is a merge patch, unless `patchType` says otherwise. */
  readonly method?: 'GET' | 'POST' | 'PATCH';
  /** Already escaped: see paths.ts. */
  readonly path: string;
  readonly query?: Readonly<Record<string, string | undefined>>;
  readonly body?: unknown;
  readonly accept?: string;
  /** The most bytes of an answer that are read, if that is less than `LIMITS.clusterResponseBytes`. */
  readonly maxBytes?: number;
  /** Milliseconds for the whole exchange, from connecting to the last byte. */
  readonly timeout: number;
  readonly signal?: AbortSignal;
}

/** Makes a result of the body of a successful answer. It may stop before the end. */
export type Reader<Result> = (body: AsyncIterable<Buffer>) => Promise<Result>;

export const readJson: Reader<unknown> = async (body) => parseJson(Buffer.concat(await collect(body)).toString());

async function* bounded(response: IncomingMessage, maxBytes = LIMITS.clusterResponseBytes): AsyncIterable<Buffer> {
  let bytes = 0;
  for await (const chunk of response) {
    bytes += chunk.length;
    if (bytes > maxBytes) throw new AnswerTooLargeError(maxBytes);
    yield chunk;
  }
}

function urlOf(server: string, { path, query = {} }: ClusterRequest): URL {
  const url = URL.parse(server);
  if (url?.protocol !== 'https:') throw new ClusterError('untrusted', "the cluster's address is not an https:// URL");
  // A proxy such as Rancher's serves a cluster under a path.
  url.pathname = url.pathname.replace(/\/$/, '') + path;
  for (const [name, value] of Object.entries(query)) if (value !== undefined) url.searchParams.set(name, value);
  return url;
}

function headersOf(request: ClusterRequest, { token, headers }: Credentials): OutgoingHttpHeaders {
  const { method, body, accept = 'application/json', patchType = 'merge' } = request;
  return {
    accept,
    'user-agent': CLIENT_NAME,
    ...headers,
    ...(token && { authorization: `Bearer ${token}` }),
    ...(body !== undefined && {
      'content-type': `application/${method === 'PATCH' ? `${patchType}-patch+json` : 'json'}`,
    }),
  };
}

/** Settles as `work` does, or fails as soon as `signal` is aborted. */
async function unlessAborted<Result>(signal: AbortSignal | undefined, work: () => Promise<Result>): Promise<Result> {
  if (!signal) return work();
  let giveUp = () => {};
  try {
    return await new Promise<Result>((resolve, reject) => {
      giveUp = () => reject(new ClusterError('unreachable', 'no answer before the caller ran out of time'));
      if (signal.aborted) return giveUp();
      // Every request of an invocation listens to the same signal.
      setMaxListeners(0, signal);
      signal.addEventListener('abort', giveUp);
      work().then(resolve, reject);
    });
  } finally {
    signal.removeEventListener('abort', giveUp);
  }
}

/**
 * Idle connections close well before a NAT gateway or a load balancer would forget them. There are more sockets than a
 * worker has nudges in flight, so that one kind's slow webhook cannot take them all.
 */
const AGENT_OPTIONS = { keepAlive: true, maxSockets: 256, timeout: MINUTE };

/** Requests to one cluster, over connections that are kept alive between them. */
export class Transport {
  readonly #access: ClusterAccess;
  readonly #clock: Clock;
  /** Made at the first request, since an access may not know its proxy until it has given credentials. */
  #agent: Agent | undefined;

  constructor(access: ClusterAccess, clock: Clock) {
    this.#access = access;
    this.#clock = clock;
  }

  async send<Result>(request: ClusterRequest, read: Reader<Result>): Promise<Result> {
    const credentials = (refresh: boolean) =>
      unlessAborted(request.signal, () => this.#access.credentials({ refresh }));
    const first = await credentials(false);
    try {
      return await this.#exchange(request, first, read);
    } catch (error) {
      if (!isFault(error, 'unauthenticated')) throw error;
      // Another request that was refused at the same time may have renewed them already.
      const current = await credentials(false);
      const renewed = current.token !== first.token || current.cert !== first.cert;
      return this.#exchange(request, renewed ? current : await credentials(true), read);
    }
  }

  close(): void {
    this.#agent?.destroy();
  }

  async #exchange<Result>(request: ClusterRequest, credentials: Credentials, read: Reader<Result>): Promise<Result> {
    const url = urlOf(credentials.server, request);
    const { proxy } = this.#access;
    const peer = proxy ? `${url.host} through the proxy ${proxy.host}` : url.host;
    const cutOff = new AbortController();
    const timer = setTimeout(() => cutOff.abort(), request.timeout);
    const ask = async () => {
      const response = await this.#open(url, request, credentials, cutOff.signal);
      const code = response.statusCode ?? 0;
      if (code >= 200 && code < 300) return read(bounded(response, request.maxBytes));
      const retryAfter = parseRetryAfter(response.headers['retry-after'], this.#clock.now());
      const audited = 'audit-id' in response.headers;
      throw refusalError({ code, body: await readJson(bounded(response)), audited, retryAfter }, request);
    };
    try {
      // Aborting is not enough by itself: a request that waits for a free connection notices only when it gets one.
      return await unlessAborted(request.signal, () => unlessAborted(cutOff.signal, ask));
    } catch (error) {
      if (cutOff.signal.aborted) {
        throw new ClusterError('unreachable', `no answer from ${peer} within ${request.timeout / SECOND} s`);
      }
      if (request.signal?.aborted) cutOff.abort();
      throw error instanceof ClusterError ? error : connectionError(peer, error);
    } finally {
      clearTimeout(timer);
    }
  }

  #open(
    url: URL,
    request: ClusterRequest,
    credentials: Credentials,
    signal: AbortSignal,
    again = true,
  ): Promise<IncomingMessage> {
    this.#agent ??= this.#access.proxy?.createAgent({ ...AGENT_OPTIONS }) ?? new Agent(AGENT_OPTIONS);
    const agent = this.#agent;
    return new Promise((resolve, reject) => {
      const { ca, cert, key, serverName } = credentials;
      const outgoing = httpsRequest(url, {
        method: request.method,
        headers: headersOf(request, credentials),
        agent,
        signal,
        ca,
        cert,
        key,
        servername: serverName,
        // This is set explicitly, so that NODE_TLS_REJECT_UNAUTHORIZED cannot turn verification off.
        rejectUnauthorized: true,
      });
      let answered = false;
      outgoing.on('response', (response) => {
        answered = true;
        resolve(response);
      });
      outgoing.on('error', (error) => {
        const stale = outgoing.reusedSocket && ['ECONNRESET', 'EPIPE'].includes(textAt(error, 'code') ?? '');
        if (answered || !stale || !again) return reject(error);
        // The server closed this connection while it was idle, as happens when Lambda freezes a process, so the other
        // idle ones are probably closed too. Sending again is safe: each write has preconditions, creates an object
        // under a fixed name, or sets the same values again.
        for (const idle of Object.values(agent.freeSockets).flat()) idle?.destroy();
        resolve(this.#open(url, request, credentials, signal, false));
      });
      outgoing.end(request.body === undefined ? undefined : JSON.stringify(request.body));
    });
  }
}
