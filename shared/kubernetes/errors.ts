/** Each way that a call to a cluster fails, in the order of the stages that the call passes. */
export type ClusterFault =
  | 'no-credentials'
  | 'unreachable'
  | 'untrusted'
  | 'throttled'
  | 'unauthenticated'
  | 'forbidden'
  | 'denied'
  /** A 404 that says nothing about one object: the kind or its version is not served, or a proxy answered. */
  | 'not-served'
  /** The API server itself says that this very object does not exist. */
  | 'gone'
  | 'recreated'
  | 'conflict'
  | 'too-old'
  | 'unexpected';

interface FaultOptions extends ErrorOptions {
  readonly retryAfter?: number;
  readonly fromApiServer?: boolean;
}

export class ClusterError extends Error {
  override name = 'ClusterError';
  readonly fault: ClusterFault;
  /** How long the server asked us to stay away, in milliseconds. */
  readonly retryAfter: number | undefined;
  /** Whether the refusal is known to be the API server's own, and not that of a proxy in front of it. */
  readonly fromApiServer: boolean;

  constructor(fault: ClusterFault, detail: string, options: FaultOptions = {}) {
    super(`${fault}: ${detail}`, options);
    this.fault = fault;
    this.retryAfter = options.retryAfter;
    this.fromApiServer = options.fromApiServer ?? false;
  }
}

export class AnswerTooLargeError extends ClusterError {
  constructor(maxBytes: number) {
    super('unexpected', `the answer is over the limit of ${maxBytes} bytes`);
  }
}

export const isFault = (error: unknown, ...faults: ClusterFault[]): error is ClusterError =>
  error instanceof ClusterError && faults.includes(error.fault);

/** Whether RBAC or admission control turned the call down. Trying again does not help until someone changes those. */
export const isRefusal = (error: unknown): boolean => isFault(error, 'forbidden', 'denied');

/** What a call gives, or the cluster's fault that it ends in. */
export const orFault = <Result>(call: Promise<Result>): Promise<Result | ClusterError> =>
  call.catch((error: unknown) => (error instanceof ClusterError ? error : Promise.reject(error)));
