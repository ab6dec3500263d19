import pMap from 'p-map';
import { inlineCommand } from '../../../shared/admin/commands.ts';
import { type Check, type QueueView, timeView } from '../../../shared/admin/views.ts';
import { MINUTE } from '../../../shared/clock.ts';
import { workerQueues } from '../../../shared/queues/queues.ts';
import { readBacklogs } from '../../../shared/table/budgets.ts';
import { type Admin, AT_ONCE } from '../context.ts';
import { isDeadQueue, measureQueue, queuesOf } from '../status.ts';
import { failed, passed, someOf, warning } from './checks.ts';

const STAGE = 'queues';

/** A queue that holds more messages than this is falling behind. A worker gets its nudges no faster than the budgets. */
const MANY = { anywhere: 1000, inInbox: 100 };

/** A backlog that ends sooner than this needs no attention. */
const LONG_BACKLOG = 15 * MINUTE;

const holding = (queues: readonly QueueView[]): string =>
  someOf(queues.map(({ name, ready }) => `${name} holds ${ready}`));

/** Looks for dead letters, for messages that nobody takes, and for a long backlog. */
export async function checkQueues(admin: Admin): Promise<Check> {
  const now = admin.clock.now();
  const queues = await pMap(queuesOf(admin), (name) => measureQueue(admin, name), AT_ONCE);
  const dead = queues.filter(({ name, ready }) => isDeadQueue(name) && ready > 0);
  if (dead.length > 0) {
    return failed(
      STAGE,
      holding(dead),
      `${inlineCommand(admin, 'redrive', '--dry-run')} shows why; mend that, then run ${inlineCommand(admin, 'redrive')}`,
    );
  }

  const inboxes: string[] = admin.config.workers.map((cluster) => workerQueues(cluster).inbox);
  const behind = queues.filter(({ name, ready }) => ready > (inboxes.includes(name) ? MANY.inInbox : MANY.anywhere));
  if (behind.length > 0) {
    return warning(
      STAGE,
      holding(behind),
      'if that does not fall, read the log of the function or worker that takes them',
    );
  }

  const [longest] = await readBacklogs(admin.table, admin.control, now);
  if (!longest) return passed(STAGE, 'no dead letters and no backlog');
  const whose = [longest.cluster, longest.account, longest.service].filter(Boolean).join('/');
  const detail = `the longest backlog, of ${whose}, ends at about ${timeView(longest.endsAt)}`;
  return longest.endsAt - now > LONG_BACKLOG
    ? warning(STAGE, detail, "wait, or raise that budget if the cloud's limits leave room")
    : passed(STAGE, detail);
}
