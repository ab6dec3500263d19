/** List prices in us-east-1, in dollars. tests/bench/README.md says how far each was checked. */
export const PRICES = {
  sqsRequest: 0.4e-6,
  /** The surcharge of a fair queue, for a request whose message has a group. */
  fairRequest: 0.1e-6,
  forwardedEvent: 1e-6,
  scheduledCall: 1e-6,
  invocation: 0.2e-6,
  gigabyteSecond: 0.0000133334,
  readUnit: 0.125e-6,
  writeUnit: 0.625e-6,
  logByte: 0.5 / 2 ** 30,
  metricMonth: 0.3,
  alarmMonth: 0.1,
};

/** The functions' memory, as serverless.yml has it. */
export const GIGABYTES = { route: 0.5, discover: 1 };

/** The requests that the benchmark counted for one piece of work. */
export interface Billed {
  readonly sqsRequests?: number;
  readonly fairRequests?: number;
  readonly readUnits?: number;
  readonly writeUnits?: number;
  readonly invocations: number;
  readonly lambdaMs: number;
  readonly logBytes: number;
}

/** In dollars. */
export const costOf = (
  { sqsRequests = 0, fairRequests = 0, readUnits = 0, writeUnits = 0, invocations, lambdaMs, logBytes }: Billed,
  gigabytes: number,
): number =>
  sqsRequests * PRICES.sqsRequest +
  fairRequests * PRICES.fairRequest +
  readUnits * PRICES.readUnit +
  writeUnits * PRICES.writeUnit +
  invocations * PRICES.invocation +
  (lambdaMs / 1000) * gigabytes * PRICES.gigabyteSecond +
  logBytes * PRICES.logByte;
