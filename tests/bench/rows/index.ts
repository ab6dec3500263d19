import * as backlog from './backlog.ts';
import * as calls from './calls.ts';
import * as coldStart from './cold-start.ts';
import * as drain from './drain.ts';
import * as drift from './drift.ts';
import * as gap from './gap.ts';
import * as latency from './latency.ts';
import * as polling from './polling.ts';
import * as requests from './requests.ts';
import * as scale from './scale.ts';
import * as sync from './sync.ts';
import * as withdrawal from './withdrawal.ts';

/**
 * A row's `run` measures, and returns plain figures. From those, `findings` makes its lines in the tables of results, and
 * `details` makes its own tables. A row may also name a program to `compile` first, and the `fleets` that it needs.
 * sizes.ts says when each row runs.
 */
export const ROWS = {
  drift,
  polling,
  backlog,
  withdrawal,
  gap,
  calls,
  latency,
  'cold-start': coldStart,
  requests,
  sync,
  scale,
  drain,
};
